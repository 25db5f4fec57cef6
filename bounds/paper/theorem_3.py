"""Theorem 3: gradient descent stays near any good reference model, and its summed training risk is bounded."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Hypothesis, Listed
from lemmacheck.bounds.paper import facts, lemma_21, lemma_24
from lemmacheck.bounds.proof import Apply, Induction, Line, Step, Therefore, Use

eq_4_2 = Listed("eq-4.2", "The quantities C_S and C~_S", "definition", part_of="theorem-3")
eq_4_3 = Listed(
    "eq-4.3", "The event E1", "definition", "Its window for R1 is empty unless m >= (256/pi) C_S^4.", "theorem-3"
)

STEP_SIZE = Hypothesis("Step size", "eta <= 4/(5*L) and 5*eta*C_tilde <= 1")
HYPOTHESES = (*notation.event_1, Hypothesis("Width", "m >= 64*log(n/delta)*C_S**2"), STEP_SIZE)

theorem = Claim(
    "theorem-3",
    "Gradient descent stays near a reference model",
    given=HYPOTHESES,
    show={"distance": "gap**2 <= C_S", "loss sum": "eta*risk_sum <= C_S", "drift": "drift <= C_S/sqrt(m)"},
    trivial={"loss sum": "eta*T*ell(0)"},
)

eq_5_13 = Claim(
    "eq-5.13",
    "The width absorbs the kink term",
    over="scalars",
    where={"C_R": notation.C_R},
    given=["C_S > 0", "n >= 1", "0 < delta < 1", "0 < R1 <= sqrt(pi)/(16*C_S)", "m >= 64*log(n/delta)*C_S**2"],
    show="m >= 8*C_S*R1*m/sqrt(pi) + 4*sqrt(m*log(n/delta))*C_S == 4*C_R*C_S",
    part_of="theorem-3",
)


REFERENCE_SLOPES = Line(
    "slopes of W*",
    "C_tilde <= risk_star",
    Apply("mean_i", Use(facts.self_bounding, a="margin_star")),
    "C_tilde",
    "risk",
)
_INVARIANT = "gap**2 + eta*risk_sum <= 3*eta*(t - 1)*risk_star + D**2"

# What the induction hypothesis gives at the step t.
IN_THE_BALL = (
    Line("so far", "gap**2 <= C_S and eta*risk_sum <= C_S", "invariant", "C_S"),
    Line("in the ball", "drift <= R1 and D_inf <= R1", lemma_21.lemma, "so far", "E1, (4.3)"),
)
KINK_TERM = Line("kink term", "2*sqrt(C_R)*gap <= sqrt(m)", "so far", "width")


def by_induction(one_step: Claim, kink_term: Line) -> list[Step]:
    """The proof of the invariant from a form of Lemma 24, whose error term `kink_term` absorbs."""
    return [
        REFERENCE_SLOPES,
        Line("last term", "5*eta**2*C_tilde**2 <= eta*risk_star", "slopes of W*", "Step size"),
        Induction(
            "invariant",
            _INVARIANT,
            first=["risk_sum"],
            step=[
                *IN_THE_BALL,
                kink_term,
                Line(
                    "one step",
                    "next(gap)**2 + eta*risk <= gap**2 + 3*eta*risk_star",
                    *("in the ball", one_step, kink_term.name, "last term"),
                    *("gap_after", "gap", "row_gap"),
                ),
                Therefore("invariant", "one step", "risk_sum"),
            ],
        ),
        Therefore("invariant"),
    ]


invariant = Claim(
    "theorem-3-invariant",
    "The induction bounds the sum of both left sides",
    given=HYPOTHESES,
    show=_INVARIANT,
    part_of="theorem-3",
    proof=[Line("width", "m >= 4*C_R*C_S", eq_5_13), *by_induction(lemma_24.lemma, KINK_TERM)],
)

eq_4_4 = Claim(
    "eq-4.4",
    "The distance and the loss sum",
    given=HYPOTHESES,
    show="gap**2 <= C_S and eta*risk_sum <= C_S",
    part_of="theorem-3",
    proof=[Therefore(invariant, "C_S")],
)

eq_4_5 = Claim(
    "eq-4.5",
    "The drift",
    given=HYPOTHESES,
    show="drift <= C_S/sqrt(m)",
    part_of="theorem-3",
    proof=[Therefore(lemma_21.lemma, eq_4_4)],
)

eq_5_11 = Claim(
    "eq-5.11",
    "The iterates stay in the ball of radius R1",
    given=HYPOTHESES,
    show="drift <= eta*risk_sum/sqrt(m) <= C_S/sqrt(m)",
    part_of="theorem-3",
    proof=[Therefore(lemma_21.lemma, eq_4_4)],
)

eq_5_12 = Claim(
    "eq-5.12",
    "Lemma 24, summed along the run",
    given=["kink_count(R1) <= C_R", "drift <= R1", "D_inf <= R1", notation.small_step],
    show="gap**2 + 2*eta*risk_sum*(1 - sqrt(C_R)*max_before(gap)/sqrt(m)) <= (2 + 5*eta*C_tilde)*eta*(t - 1)*risk_star "
    "+ D**2",
    part_of="theorem-3",
    proof=[
        REFERENCE_SLOPES,
        Line("last term", "5*eta**2*C_tilde**2 <= 5*eta**2*C_tilde*risk_star", "slopes of W*"),
        Line(
            "one step",
            "next(gap)**2 <= gap**2 - 2*eta*(risk - risk_star) + 2*eta*sqrt(C_R)*gap*risk/sqrt(m) "
            "+ 5*eta**2*C_tilde**2",
            lemma_24.lemma,
            "gap_after",
            "gap",
            "row_gap",
        ),
        Induction(
            "weighted sum",
            "sum_before(gap*risk) <= max_before(gap)*risk_sum",
            first=["risk_sum"],
            step=[Therefore("weighted sum", "risk_sum")],
        ),
        Induction(
            "summed",
            "gap**2 + 2*eta*risk_sum <= D**2 + 2*eta*sqrt(C_R)*sum_before(gap*risk)/sqrt(m) "
            "+ (2 + 5*eta*C_tilde)*eta*(t - 1)*risk_star",
            first=["risk_sum"],
            step=[Therefore("summed", "one step", "last term", "risk_sum")],
        ),
        Therefore("summed", "weighted sum"),
    ],
)


theorem = replace(theorem, proof=[Therefore(eq_4_4, eq_4_5)])

remark_4 = Listed("remark-4", "The iterates stay in two balls", "prose", "It restates Theorem 3.")
