"""Theorem 6: Theorem 3 for a reference model that nearly interpolates."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Hypothesis, Listed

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
    uses=["theorem-3"],
)

range_of_t = Listed(
    "theorem-6-range",
    "The range of t",
    "typo",
    "None is printed. It is t <= T+1, as in Theorem 3; the bounds fail on a run that goes on past T.",
    "theorem-6",
    weight="slip",
)

eq_4_7 = replace(
    theorem,
    id="eq-4.7",
    title="The distance and the mean risk",
    show={name: CONCLUSIONS[name] for name in ("distance", "mean risk")},
    part_of="theorem-6",
    uses=["theorem-6-distance-algebra"],
)

eq_4_8 = replace(
    eq_4_7, id="eq-4.8", title="The drift", show=CONCLUSIONS["drift"], trivial={}, uses=["theorem-6-drift-algebra"]
)

_FROM_THEOREM_3 = ("eta > 0", "T >= 1", "m > 0", "C_S <= 3*eta + g**2")

distance_algebra = Claim(
    "theorem-6-distance-algebra",
    "Distance and mean risk, from (4.4)",
    over="scalars",
    given=[*_FROM_THEOREM_3, "gap**2 <= C_S", "eta*risk_sum <= C_S"],
    show="gap**2 <= 3*eta + g**2 and risk_sum/T <= (3*eta + g**2)/(eta*T)",
    part_of="theorem-6",
    uses=["eq-4.4", "eq-5.14"],
    printed=False,
)

drift_algebra = Claim(
    "theorem-6-drift-algebra",
    "Drift, from (4.5)",
    over="scalars",
    given=[*_FROM_THEOREM_3, "drift <= C_S/sqrt(m)"],
    show="drift <= (3*eta + g**2)/sqrt(m)",
    part_of="theorem-6",
    uses=["eq-4.5", "eq-5.14"],
    printed=False,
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
