"""Theorem 18: the rate 1/(n gamma^2) under NTK separability."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Hypothesis, Listed
from lemmacheck.bounds.paper import lemma_16, theorem_3, theorem_12

eq_4_23 = Listed("eq-4.23", "The choice of R2", "definition", part_of="theorem-18")
eq_4_24 = Listed("eq-4.24", "The condition on beta", "definition", "A hypothesis.", "theorem-18")
eq_4_25 = Listed("eq-4.25", "The condition on the width", "definition", "A hypothesis.", "theorem-18")

WHERE = {
    "alpha": Definition("2*log(T)/gamma", r"\alpha_\epsilon", "the step along W_* for eps = 1/T"),
    "K": Definition("3/L + alpha**2", "K", "the bound on C_S"),
    **lemma_16.C_BETA,
}
WIDTH = (Hypothesis("(4.24)", "alpha*K*beta <= sqrt(pi)/16"), Hypothesis("(4.25)", notation.polylog_width.formula))
SCHEDULE = (Hypothesis("Step size", "eta <= 16/5 and eta*T == n"), notation.enough_steps)
HYPOTHESES = (*lemma_16.HYPOTHESES, *WIDTH, *SCHEDULE)
EVENTS = (
    Hypothesis("Choice of R1", "R1 == max(K/sqrt(m), alpha*beta)"),
    notation.few_near_kink,
    lemma_16.few_near_kink,
)

theorem = Claim(
    "theorem-18",
    "Risk bounds under NTK separability",
    where=WHERE,
    free=notation.FREE_MARGIN,
    given=[*HYPOTHESES, notation.independent_reference, *EVENTS],
    show="mean_t(population_risk) <= 1/(n*gamma**2)",
    probability="1 - delta",
    up_to=notation.LOGS_OF_THE_MARGIN_RATE,
    uses=["lemma-16", "theorem-14", "theorem-18-core"],
    note="The rows about R1 and the kinks are the events of the proof, and the independence of W* is what it takes for "
    "granted. The row hidden-constants says how O~ is read.",
)

core = Claim(
    "theorem-18-core",
    "The training half of Theorem 18, on any W1 inside its events",
    where=WHERE,
    free=notation.FREE_MARGIN,
    given=[*HYPOTHESES, *EVENTS],
    show={
        "reference": "risk_star <= 1/T",
        "distance": "gap**2 <= 3*eta + alpha**2",
        "mean risk": "mean_t(risk) <= (3*eta + alpha**2)/(eta*T)",
        "drift": "drift <= (3*eta + alpha**2)/sqrt(m)",
    },
    trivial={"mean risk": "ell(0)"},
    part_of="theorem-18",
    uses=["lemma-16-core", "theorem-6", "eq-4.26"],
    printed=False,
)

descent = replace(
    lemma_16.core,
    id="theorem-18-descent",
    title="Gradient descent against the model of Lemma 16, at any eps",
    given=[*lemma_16.core.given, *theorem_3.HYPOTHESES],
    show={"distance": "gap**2 <= 3*eta*T*eps + alpha**2", "loss sum": "eta*risk_sum <= 3*eta*T*eps + alpha**2"},
    trivial={"loss sum": "eta*T*ell(0)"},
    part_of="theorem-18",
    uses=["lemma-16-core", "theorem-3"],
)

eq_4_22 = Claim(
    "eq-4.22",
    "C_S and C of the model of Lemma 16",
    over="scalars",
    given=[theorem_12.BERNSTEIN, "eta > 0", "T >= 1", "eta*T == n", "F_S <= 1/T"],
    show="3*eta*T*F_S + alpha**2 <= 3*eta + alpha**2 and 3*eta*T*(2*F + 7*b_star*lg/(6*n)) + alpha**2 <= 12*eta + "
    "24*b_star*lg + alpha**2",
    part_of="theorem-18",
    uses=["eq-5.28"],
    note="E3 needs W* to be independent of the sample: see lemma-16-independence.",
)

eq_4_26 = Claim(
    "eq-4.26",
    "The chosen R1 is below the upper end of the window (4.3)",
    over="scalars",
    where={"K": "3/L + alpha**2", "R1": "max(K/sqrt(m), alpha*beta)"},
    given=[
        "L > 0",
        "0 < eta <= 1/L",
        "alpha > 0",
        "beta > 0",
        "0 < C_S <= 3*eta + alpha**2",
        "alpha*K*beta <= sqrt(pi)/16",
        "m >= 256/pi*K**4",
    ],
    show="R1*C_S <= R1*K <= sqrt(pi)/16",
    part_of="theorem-18",
    uses=["eq-4.22"],
)

probability = Listed(
    "theorem-18-probability",
    "The union bound",
    "gap",
    "The statement has 1 - delta, and the events of the proof add up to 6 delta; Corollary 20 adds one more. Rescaling "
    "delta, also in the conditions on m and beta, closes the gap.",
    "theorem-18",
)
