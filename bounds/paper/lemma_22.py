"""Lemma 22 and Remark 23: the training risk is nearly convex around W1."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Hypothesis, Listed
from lemmacheck.bounds.paper import facts, model
from lemmacheck.bounds.proof import Apply, Line, Schwarz, Step, Therefore, Use

eq_5_1 = Listed("eq-5.1", "The ball B_R", "definition", part_of="lemma-22")
eq_5_2 = Listed("eq-5.2", "The neurons near an input's kink", "definition", part_of="lemma-22")

IN_THE_BALL = Hypothesis("Both in the ball B_R1", "drift <= R1 and drift_prime <= R1")
HYPOTHESES = (notation.few_near_kink, IN_THE_BALL)
NEAR = "step(R1 - abs(preactivation_1))"  # 1 for the neurons in S_i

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

eq_5_3 = Claim(
    "eq-5.3",
    "Euler's identity for the ReLU",
    over="pairs",
    show="euler == output",
    part_of="lemma-22",
    proof=[Therefore("euler", "output", "preactivation")],
)

eq_5_4 = Claim(
    "eq-5.4",
    "The tangent between two models",
    over="pairs",
    show="y*slope_prime*tangent_prime == y*slope_prime*(output_prime - output + cross_kink_prime)",
    part_of="lemma-22",
    proof=[Therefore("tangent", "output", "cross_kink")],
)


eq_5_5 = Claim(
    "eq-5.5",
    "Convexity for one example, up to the kink term",
    over="pairs",
    show="y*slope_prime*tangent_prime >= loss_prime - loss + (slope_prime - slope)**2/(2*L) "
    "+ y*slope_prime*cross_kink_prime",
    part_of="lemma-22",
    proof=[Therefore(eq_5_4, Use(facts.co_coercivity, a="margin", b="margin_prime"))],
)

eq_5_6 = Claim(
    "eq-5.6",
    "The kink term is a sum over flipped neurons",
    over="pairs",
    show="y*slope_prime*cross_kink_prime == y*sum_j(a_j*(active - active_prime)*slope_prime*preactivation)",
    part_of="lemma-22",
    proof=[Therefore("cross_kink")],
)

no_flip = Claim(
    "lemma-22-no-flip",
    "A neuron flips only if it moves past its kink",
    over="scalars",
    given=["abs(z - z2) <= r < abs(z)"],
    show="step(z2) == step(z)",
    part_of="lemma-22",
    note="z and z2 are the two pre-activations, and r the distance between the rows.",
)

eq_5_7 = Claim(
    "eq-5.7",
    "A neuron that is farther from its kink than from its other value adds nothing",
    over="pairs",
    where={
        "far": Definition(
            "1 - step(row_gap - abs(preactivation))",
            r"\mathbb{I}_{\mathrm{far}}",
            "1 in the case that (5.7) is about, else 0",
        )
    },
    show="far*(active_prime - active)*slope_prime*preactivation == 0",
    part_of="lemma-22",
    proof=[Therefore(model.row_lipschitz, "far")],
)

eq_5_8 = Claim(
    "eq-5.8",
    "Inside the ball a pre-activation moves by at most R1",
    over="pairs",
    given=["drift <= R1"],
    show="abs(preactivation - preactivation_1) <= x_norm*move <= R1",
    part_of="lemma-22",
    note="Its last member, R1 < |w_1 . x|, is the definition of a neuron outside S_i.",
    proof=[Therefore(Use(model.row_lipschitz, w_prime="w_1"), "drift <= R1", "drift", "Assumption 2")],
)

flips = Claim(
    "lemma-22-flips",
    "Inside the ball only neurons near a kink flip",
    over="pairs",
    given=["drift <= R1"],
    show="flipped*abs(preactivation_1) <= R1",
    part_of="lemma-22",
    proof=[Therefore(eq_5_8, "flipped")],
)

eq_5_9 = Claim(
    "eq-5.9",
    "Cauchy-Schwarz over the neurons near a kink",
    over="pairs",
    show=f"sum_j({NEAR}*row_gap) <= sqrt(kink_count(R1))*gap",
    part_of="lemma-22",
    proof=[
        Line("indicator", f"{NEAR}**2 == {NEAR}"),
        Therefore(Schwarz("sum_j", NEAR, "row_gap"), Apply("sum_j", "indicator"), "kink_count", "gap"),
    ],
)

one_neuron = Claim(
    "lemma-22-one-neuron",
    "A neuron adds to the kink term only if it is near the kink, and then at most its distance",
    over="pairs",
    given=[IN_THE_BALL],
    show=f"0 <= (active - active_prime)*preactivation <= (1 - leak)*{NEAR}*row_gap",
    proof=[Therefore(model.row_lipschitz, eq_5_8, Use(eq_5_8, w="w_prime"))],
    part_of="lemma-22",
    printed=False,
    note="leak is 0 for the ReLU.",
)

kink_term = Claim(
    "lemma-22-kink-term",
    "The kink term is bounded by the neurons near the kink",
    over="pairs",
    given=[IN_THE_BALL],
    show=f"abs(cross_kink_prime) <= sum_j({NEAR}*row_gap)/sqrt(m)",
    proof=[
        Line(
            "summand",
            f"-{NEAR}*row_gap/sqrt(m) <= a_j*(active - active_prime)*preactivation <= {NEAR}*row_gap/sqrt(m)",
            one_neuron,
        ),
        Therefore(Apply("sum_j", "summand"), "cross_kink"),
    ],
    part_of="lemma-22",
)


def from_the_kink_term(bound: str) -> list[Step]:
    """The end of the proof, after a line "kink" that has |cross_kink_prime| <= bound."""
    return [
        Line(
            "times the slope",
            f"y*slope_prime*cross_kink_prime >= -({bound})*loss_prime",
            "kink",
            Use(facts.self_bounding, a="margin_prime"),
        ),
        Line(
            "one example",
            f"y*slope_prime*tangent_prime >= loss_prime - loss + (slope - slope_prime)**2/(2*L) - ({bound})*loss_prime",
            eq_5_5,
            "times the slope",
        ),
        Therefore(Apply("mean_i", "one example"), "alignment", "gradient", "tangent", "preactivation", "risk"),
    ]


NEAR_THE_KINK = Line("near the kink", f"sum_j({NEAR}*row_gap) <= sqrt(C_R)*gap", eq_5_9, "E1, (4.1)")

lemma = replace(
    lemma,
    proof=[
        NEAR_THE_KINK,
        Line("kink", "abs(cross_kink_prime) <= sqrt(C_R)*gap/sqrt(m)", kink_term, "near the kink"),
        *from_the_kink_term("sqrt(C_R)*gap/sqrt(m)"),
    ],
)

_ERROR_INF = "C_R*gap_inf*risk_prime/sqrt(m)"

remark_23 = replace(
    lemma,
    id="remark-23",
    title="Weak convexity in the (2, inf) norm",
    show=f"{_CONVEXITY} - {_ERROR_INF}",
    error=_ERROR_INF,
    note="",
    proof=[
        Line("one row", f"{NEAR}*row_gap <= {NEAR}*gap_inf", "gap_inf"),
        Line(
            "near the kink",
            f"sum_j({NEAR}*row_gap) <= C_R*gap_inf",
            Apply("sum_j", "one row"),
            "E1, (4.1)",
            "kink_count",
        ),
        Line("kink", "abs(cross_kink_prime) <= C_R*gap_inf/sqrt(m)", kink_term, "near the kink"),
        *from_the_kink_term("C_R*gap_inf/sqrt(m)"),
    ],
)
