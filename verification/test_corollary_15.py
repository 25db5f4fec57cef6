from lemmacheck.bounds.paper import corollary_15
from lemmacheck.network import Network, Sample
from lemmacheck.verification import Example, Family
from lemmacheck.verification.studies.paper_rates import in_n_and_margin


def member(values):
    """One repeated input, and a logistic loss that is scaled down as the sample grows."""
    n, sample = round(values["n"]), Sample([[1.0]], [1], [round(values["n"])])
    net = Network.stratified(2 * round(1e4 * n**4), sample.inputs, [1 / n**2], seed=n, bulk=64)
    return Example(
        f"a flat loss, n = {n}",
        net,
        sample,
        step_size=1,
        steps=n,
        direction=[1],
        reach=11,
        loss_scale=16 / n,
        values={"g": values["g"]},
    )


FLAT_LOSS = Family(
    {"n": "k", "L": "4/k", "g": "12"},
    at=(100, 400, 1600),
    lower="16/k*log(1 + exp(-8))",
    reason="The loss is (16/n) log(1 + exp(-a)), with eta = 1 and T = n. For every W1 the margin stays nonnegative and "
    "gains at most 8/n a step, so it never passes 8.",
    member=member,
)


def test_corollary(verify):
    verify(corollary_15.corollary, family=FLAT_LOSS)


def test_repaired(verify):
    verify(corollary_15.repaired, rates=in_n_and_margin(corollary_15.repaired))
