from dataclasses import replace

import pytest

from lemmacheck.bounds import Claim
from lemmacheck.bounds.paper import theorem_18
from lemmacheck.network import Network, Sample
from lemmacheck.verification import Example, Family, Hypothesis, Rate
from lemmacheck.verification.models.checking import check
from lemmacheck.verification.studies import paper_runs as instances

ROWS = Claim("rows", show="row_norm_1 <= sqrt(d)", up_to="log(2*m)")
LONG_ROWS = Family({"m": "2*k", "d": "1"}, at=[1, 2], lower="k")


@pytest.mark.parametrize(
    ("fields", "evidence", "cause"),
    [
        ({"random": ["init"]}, {}, "add probability='1 - delta'"),
        ({"random": ["sample"]}, {}, "add probability='1 - delta'"),
        ({"random": ["init"]}, {"family": LONG_ROWS}, "add probability='1 - delta'"),
        ({"over": "initialisations"}, {"family": LONG_ROWS}, "nothing is random"),
        ({"random": ["init"], "show": "E(max_j(row_norm_1)) <= sqrt(d)"}, {}, "state a constant"),
        ({"random": ["weights"], "probability": "0.9"}, {}, "`random` holds 'weights'"),
        ({"random": ["batches"], "probability": "0.9"}, {}, "batch_size"),
    ],
)
def test_a_rate_is_never_judged_as_if_nothing_were_random(fields, evidence, cause):
    with pytest.raises(ValueError, match=cause):
        check(replace(ROWS, **fields), **evidence)


def test_a_hidden_constant_takes_no_equality():
    with pytest.raises(ValueError, match="must be an inequality"):
        check(Claim("equal", show="risk == 1", up_to="1"), rates=lambda seed, effort: [])


@pytest.mark.parametrize(
    ("bound", "control", "verdict"),
    [("1/n", "1/n**2", "consistent"), ("1/n**1.5", "1/n**2", "inconclusive"), ("1/n", "1", "inconclusive")],
)
def test_rate_needs_no_growth_and_a_rejected_control(bound, control, verdict):
    claim = replace(theorem_18.theorem, show=f"mean_t(population_risk) <= {bound}", up_to="log(n)**2")
    rate = Rate("n", instances.growing_sample(0, "quick"), f"mean_t(population_risk) <= {control}")
    assert check(claim, rates=lambda seed, effort: [rate]).verdict == verdict


@pytest.mark.parametrize(("r", "verdict"), [("1/k", "refuted"), ("1 + 1/k", "inconclusive"), ("-1/k", "inconclusive")])
def test_only_an_infinite_limit_inside_the_hypotheses_refutes_a_hidden_constant(r, verdict):
    """(5.20) with the complexity r under the root, as Lemma 27 is transcribed."""
    given = ["r > 0", "F - F_S <= sqrt(F_S*r) + r**2"]
    claim = Claim("root", over="scalars", given=given, show="F - 2*F_S <= r**2", up_to="1")
    family = Family({"r": r, "F_S": "abs(r)/4", "F": "0.7*abs(r)"}, at=(10, 1000))
    assert check(claim, family=family).verdict == verdict


def test_a_family_that_leaves_the_hypotheses_after_its_last_member_refutes_nothing():
    claim = Claim("bounded", over="scalars", given=["1 <= x <= 1e6"], show="x**2 <= x", up_to="1")
    result = check(claim, family=Family({"x": "k"}, at=(10, 1000)))
    assert result.verdict == "inconclusive" and "leaves the hypothesis x <= 1000000" in result.summary


@pytest.mark.parametrize("bound", ["log(log(x)) <= 10", "x <= exp(exp(exp(10)))", "1/x >= exp(-1e100)"])
def test_nor_does_one_that_leaves_them_however_late(bound):
    claim = Claim("bounded", over="scalars", given=["x >= 3", bound], show="x <= 1", up_to="1")
    assert check(claim, family=Family({"x": "k"}, [10, 100])).verdict == "inconclusive"
    assert check(replace(claim, given=["x >= 3"]), family=Family({"x": "k"}, [10, 100])).verdict == "refuted"


def long_runs(**changes):
    def member(values):
        fields = {"step_size": 1, "steps": round(values["T"]), "direction": [1], "reach": 0}
        fields |= {name: change(values["T"]) for name, change in changes.items()}
        return Example("long", Network([[9.0], [9.0]], [1, -1]), Sample([[1.0]], [1]), **fields)

    return Family({"T": "k", "eta": "1"}, [10, 20], member=member)


@pytest.mark.parametrize(
    ("given", "family", "cause"),
    [
        (["margin <= 100"], long_runs(), "nothing shows that the members that were not run meet 'margin <= 100'"),
        ([Hypothesis("Short", words="The run is short.")], long_runs(), "meet 'Short'"),
        (["eta <= 1"], long_runs(step_size=lambda T: T / 100), "eta = 0.1, against its formula"),
        ([], long_runs(loss_scale=lambda T: 1 / T), "loss_scale changes along the family"),
    ],
)
def test_a_family_of_runs_must_stay_inside_the_hypotheses_and_keep_its_loss(given, family, cause):
    claim = Claim("short", show="T <= 1", up_to="1")
    assert check(claim, family=long_runs()).verdict == "refuted"
    result = check(replace(claim, given=given), family=family)
    assert result.verdict == "inconclusive" and cause in result.summary


def test_a_family_may_argue_for_a_hypothesis():
    family = replace(long_runs(), reason="Every step raises the margin.", meets=["margin >= 0"])
    result = check(Claim("short", given=["margin >= 0"], show="T <= 1", up_to="1"), family=family)
    assert result.verdict == "refuted" and "margin >= 0" in result.trusted[-1]
