import math

from lemmacheck.bounds.paper import theorem_12
from lemmacheck.network import Distribution, Network, Sample
from lemmacheck.verification import Example, Family
from lemmacheck.verification.plugin.cases import each_claim
from lemmacheck.verification.studies.paper_rates import in_n_and_margin


def member(values):
    """Two almost equal inputs with opposite labels are all of the sample, and half of the distribution is elsewhere."""
    s, half = values["eta"] ** -0.5 * values["T"] ** -0.5, round(values["n"]) // 2
    inputs, labels = [[math.sqrt(1 - s * s), s], [math.sqrt(1 - s * s), -s], [0, 1]], [1, -1, -1]
    return Example(
        "a sample that misses half of the distribution",
        Network([[1, 1], [1, 1]], [1, -1], [round(values["m"]) // 2] * 2, kind="adversarial"),
        Sample(inputs[:2], labels[:2], [half, half]),
        step_size=values["eta"],
        steps=round(values["T"]),
        direction=[1, 0],
        reach=0,
        population=Distribution(inputs, labels, [1 / 4, 1 / 4, 1 / 2]),
        values={"log_inv_delta": values["log_inv_delta"]},
    )


UNSEEN_POINT = Family(
    {
        "eta": "1/4",
        "T": "4*k**2",
        "n": "k**6",
        "m": "1e12*k**24",
        "log_inv_delta": "n",
        "L": "1/4",
        "distance_star": "0",
        "population_risk_star": "log(2)",
        "drift_star": "0",
        "risk_star": "log(2)",
        "loss_sup_star": "log(2)",
        "b_star": "1.000001*log(2)",
        "R1": "1.000001*3*k**2*log(2)/sqrt(m)",
        "R2": "1.000001*3*k**2*(2*log(2) + 7*b_star*(log(2) + n)/(6*n))/sqrt(m)",
    },
    at=(10, 20, 40),
    lower="(T - 1)/(16*k*(1 + exp(1/2)))",
    reason="Every neuron stays active, so the network is linear. With s = 1/k, the training margin u grows by eta s^2 "
    "|l'(u)| a step and stays below 1/2, "
    "where |l'| >= 1/(1 + sqrt(e)). The unseen point has margin -u/s and probability 1/2. The first display of E3 "
    "holds with constant 1, since the risk is at most b and log(2/delta) >= n. No neuron starts within 1/2 of "
    "a kink, which gives (4.1) at R1 and R2. W* is W1, whatever the sample, and its slope is 1/2 on every example.",
    member=member,
    meets=["E1, (4.1)", "E2", "Step size", "Independence", "E3, first display"],
)
SMALL_DELTA = Family({"L": "1", "b_star": "1", "C": "k", "tau": "k", "n": "k**2", "lg": "k**2"}, at=(1e2, 1e3, 1e4))


def test_theorem(verify):
    verify(theorem_12.theorem, family=UNSEEN_POINT)


def test_repaired(verify):
    verify(theorem_12.repaired, rates=in_n_and_margin(theorem_12.repaired))


def test_last_step(verify):
    verify(theorem_12.last_step, family=SMALL_DELTA)


@each_claim(theorem_12, theorem_12.theorem, theorem_12.repaired, theorem_12.last_step)
def test_claim(verify, claim):
    verify(claim)
