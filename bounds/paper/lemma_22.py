"""Lemma 22 and Remark 23: the training risk is nearly convex around W1."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Hypothesis, Listed

eq_5_1 = Listed("eq-5.1", "The ball B_R", "definition", part_of="lemma-22")
eq_5_2 = Listed("eq-5.2", "The neurons near an input's kink", "definition", part_of="lemma-22")

HYPOTHESES = (notation.few_near_kink, Hypothesis("Both in the ball B_R1", "drift <= R1 and drift_prime <= R1"))
_CONVEXITY = "alignment_prime >= risk_prime - risk + mean_i((slope - slope_prime)**2)/(2*L)"
_ERROR = "sqrt(C_R)*gap*risk_prime/sqrt(m)"

lemma = Claim(
    "lemma-22",
    "Weak convexity near the initialisation",
    over="pairs",
    given=HYPOTHESES,
    show=f"{_CONVEXITY} - {_ERROR}",
    error=_ERROR,
    uses=["lemma-2"],
    note="Of the event E1 only (4.1) is used. The lemma does not list Assumptions 1 and 2, but needs them.",
)

eq_5_3 = Claim("eq-5.3", "Euler's identity for the ReLU", over="pairs", show="euler == output", part_of="lemma-22")

eq_5_4 = Claim(
    "eq-5.4",
    "The tangent between two models",
    over="pairs",
    show="tangent_prime == output_prime - output + cross_kink_prime",
    part_of="lemma-22",
    uses=["eq-5.3"],
    note="Both sides are divided by y l'.",
)

eq_5_5 = Claim(
    "eq-5.5",
    "Co-coercivity of the loss",
    over="losses",
    show="ell(a) >= ell(b) + (a - b)*dell(b) + (dell(a) - dell(b))**2/(2*L)",
    part_of="lemma-22",
)

eq_5_6 = Claim(
    "eq-5.6",
    "The kink term is a sum over flipped neurons",
    over="pairs",
    show="cross_kink_prime == sum_j(a_j*(active - active_prime)*preactivation)",
    part_of="lemma-22",
)

eq_5_7 = Claim(
    "eq-5.7",
    "A neuron flips only if it moves past its kink",
    over="scalars",
    given=["abs(z - z2) <= r < abs(z)"],
    show="step(z2) == step(z)",
    part_of="lemma-22",
    note="z and z2 are the two pre-activations, and r the distance between the rows.",
)

eq_5_8 = Claim(
    "eq-5.8",
    "Inside the ball only neurons near a kink flip",
    over="pairs",
    given=["drift <= R1"],
    show={"movement": "abs(preactivation - preactivation_1) <= move", "flips": "flipped*abs(preactivation_1) <= R1"},
    part_of="lemma-22",
)

eq_5_9 = Claim(
    "eq-5.9",
    "Cauchy-Schwarz over the neurons near a kink",
    over="pairs",
    show="sum_j(step(R1 - abs(preactivation_1))*row_gap) <= sqrt(kink_count(R1))*gap",
    part_of="lemma-22",
)

_ERROR_INF = "C_R*gap_inf*risk_prime/sqrt(m)"

remark_23 = replace(
    lemma,
    id="remark-23",
    title="Weak convexity in the (2, inf) norm",
    show=f"{_CONVEXITY} - {_ERROR_INF}",
    error=_ERROR_INF,
    uses=["lemma-22"],
    note="",
)
