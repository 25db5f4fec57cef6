"""Corollary 20: the rate d^2/n on noisy 2-XOR."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Definition, Hypothesis
from lemmacheck.bounds.paper import facts, lemma_16, theorem_18
from lemmacheck.bounds.proof import Line, Therefore, Use

_WHERE = {**theorem_18.WHERE, "gamma": Definition("1/(120*d)"), "beta": Definition("1/sqrt(m)")}
noisy_xor = (
    Hypothesis(
        "Noisy 2-XOR",
        words="The sample is drawn from the noisy 2-XOR distribution in dimension d.",
        known="construction",
    ),
    Hypothesis("Dimension", "d >= 3", "The margin (4.27) is known from this dimension on."),
)

_HYPOTHESES = (
    notation.logistic_loss,
    notation.ntk_separable,
    notation.along_separator,
    *theorem_18.WIDTH,
    Hypothesis("Width", "m >= (120*d)**2*max(256*(120*d)**2*log(T)**2/pi, 16*log(n/delta))"),
    *theorem_18.SCHEDULE,
    *theorem_18.EVENTS,
)

corollary = replace(
    theorem_18.theorem,
    id="corollary-20",
    title="Risk bounds on noisy 2-XOR",
    where=_WHERE,
    free={},
    given=[*noisy_xor, *_HYPOTHESES],
    show="mean_t(population_risk) <= d**2/n",
    uses=["theorem-18", "example-xor", "corollary-20-core"],
    note="beta = 1/sqrt(m) is not printed; it comes from the example. Assumption 4 and the hypotheses on R1 and the "
    "kinks are the events of the proof.",
)

core = replace(
    theorem_18.core,
    id="corollary-20-core",
    title="The training half of Corollary 20, on any W1 inside its events",
    where=_WHERE,
    free={},
    given=_HYPOTHESES,
    part_of="corollary-20",
    note="Of 2-XOR it uses only the margin, so it holds for any data that has that margin.",
    proof=[
        Line("smoothness", "L == 1/4", Use(facts.logistic, a="0")),
        Line("logarithms", "log(T) > 0 and log(n/delta) > 0", "smoothness", "Enough steps"),
        Line("short rows", lemma_16.HYPOTHESES[-1].formula, "logarithms", "Width", "alpha", "beta", "gamma"),
        Therefore("short rows", theorem_18.core),
    ],
)
