"""Theorem 6: Theorem 3 for a reference model that nearly interpolates."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Hypothesis, Listed
from lemmacheck.bounds.paper import theorem_3
from lemmacheck.bounds.proof import Apply, Line, Therefore, Use

assumption_3 = Listed("assumption-3", "Realisability", "definition", "The proofs use it at eps = 1/T only.")

CONCLUSIONS = {
    "distance": "gap**2 <= 3*eta + g**2",
    "mean risk": "mean_t(risk) <= (3*eta + g**2)/(eta*T)",
    "drift": "drift <= (3*eta + g**2)/sqrt(m)",
}

theorem = Claim(
    "theorem-6",
    "Optimisation under realisability",
    where=notation.OF_REALISABILITY,
    free=notation.FREE_G,
    given=[
        notation.realisable,
        notation.enough_steps,
        notation.small_step,
        *notation.event_1,
        Hypothesis("Width", "m >= 64*log(n/delta)*K**2"),
    ],
    show=CONCLUSIONS,
    trivial={"mean risk": "ell(0)"},
)

range_of_t = Listed(
    "theorem-6-range",
    "The range of t",
    "typo",
    "None is printed. It is t <= T+1, as in Theorem 3; the bounds fail on a run that goes on past T.",
    "theorem-6",
    weight="slip",
)


eq_5_14 = Claim(
    "eq-5.14",
    "C_S of the interpolating model",
    over="scalars",
    given=["L > 0", "0 < eta <= 1/L", "T >= 1", "F_star <= 1/T", "0 <= D <= g"],
    show="3*eta*T*F_star + D**2 <= 3*eta + g**2 <= 3/L + g**2",
    part_of="theorem-6",
)

step_size = Claim(
    "theorem-6-step-size",
    "With enough steps, one bound on the step size implies the other",
    over="scalars",
    given=["L > 0", "T >= 4/L", "0 < C_tilde <= 1/T"],
    show="min(4/(5*L), T/5) == 4/(5*L) <= 1/(5*C_tilde)",
    part_of="theorem-6",
)

BUDGET = Line(
    "(5.14)",
    "C_S <= 3*eta + g**2 <= K",
    "Assumption 3 at eps = 1/T",
    "Step size",
    Use(eq_5_14, F_star="risk_star"),
    "C_S",
    "K",
)
# The hypotheses of Theorem 3 that this theorem does not state.
INTO_THEOREM_3 = (
    BUDGET,
    theorem_3.REFERENCE_SLOPES,
    Line(
        "second step size",
        "5*eta*C_tilde <= 1",
        "slopes of W*",
        "Assumption 3 at eps = 1/T",
        "Enough steps",
        "Step size",
    ),
    Line("wide enough", "m >= 64*log(n/delta)*C_S**2", "(5.14)", "Width"),
)

theorem = replace(
    theorem,
    proof=[
        *INTO_THEOREM_3,
        Line(
            "Theorem 3",
            "gap**2 <= C_S and eta*risk_sum <= C_S and drift <= C_S/sqrt(m)",
            "second step size",
            "wide enough",
            theorem_3.theorem,
        ),
        Line("whole run", "eta*T*mean_t(risk) <= C_S", Apply("last", "Theorem 3"), "risk_sum"),
        Therefore("Theorem 3", "whole run", "(5.14)"),
    ],
)

eq_4_7 = replace(
    theorem,
    id="eq-4.7",
    title="The distance and the mean risk",
    show={name: CONCLUSIONS[name] for name in ("distance", "mean risk")},
    part_of="theorem-6",
)

eq_4_8 = replace(
    eq_4_7,
    id="eq-4.8",
    title="The drift",
    show=CONCLUSIONS["drift"],
    trivial={},
)
