"""Theorem 18: the rate 1/(n gamma^2) under NTK separability."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Hypothesis, Listed
from lemmacheck.bounds.paper import facts, lemma_16, theorem_3, theorem_6, theorem_12, theorem_14
from lemmacheck.bounds.proof import Apply, Line, Therefore, Use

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
    uses=["lemma-16", "theorem-14", "theorem-18-core", "theorem-18-rate"],
    note="The hypotheses on R1 and the kinks are the events of the proof, and the independence of W* is what it takes "
    "for granted. For how O~ is read, see hidden-constants.",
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

# What does not depend on the width.
OF_THE_MODEL = (
    Line("smoothness", "L == 1/4", Use(facts.logistic, a="0")),
    Line("steps", "T >= 16 and eta <= 4/(5*L)", "smoothness", "Enough steps", "Step size"),
    Line("forward", "alpha > 0", "steps", "alpha"),
    Line("Lemma 16", "risk_star <= 1/T", "steps", Apply("mean_i", Use(lemma_16.core, eps="1/T")), "risk"),
    Line("norms", "D == alpha and D_inf <= alpha*beta", "steps", Use(lemma_16.norms, eps="1/T")),
    Line("(4.22)", "C_S <= 3*eta + alpha**2 <= K", "Lemma 16", "norms", "steps", "C_S", "K"),
)
# The hypotheses of Theorem 6, with alpha for g.
_INTO_THEOREM_6 = (
    *OF_THE_MODEL,
    Line("(4.26)", "max(K/sqrt(m), alpha*beta)*K <= sqrt(pi)/16", "(4.24)", "(4.25)", "forward"),
    Line("E1", "max(C_S/sqrt(m), D_inf) <= R1 <= sqrt(pi)/(16*C_S)", "(4.26)", "(4.22)", "norms", "Choice of R1"),
)
_FOR_THEOREM_6 = ("steps", "forward", "Lemma 16", "norms", "E1")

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
    printed=False,
    proof=[*_INTO_THEOREM_6, Therefore(*_FOR_THEOREM_6, Use(theorem_6.theorem, g="alpha"))],
)

descent = replace(
    lemma_16.core,
    id="theorem-18-descent",
    title="Gradient descent against the model of Lemma 16, at any eps",
    given=[*lemma_16.core.given, *theorem_3.HYPOTHESES],
    show={"distance": "gap**2 <= 3*eta*T*eps + alpha**2", "loss sum": "eta*risk_sum <= 3*eta*T*eps + alpha**2"},
    trivial={"loss sum": "eta*T*ell(0)"},
    part_of="theorem-18",
    proof=[
        Line("Lemma 16", "risk_star <= eps", Apply("mean_i", lemma_16.core), "risk"),
        Line("budget", "C_S <= 3*eta*T*eps + alpha**2", "Lemma 16", lemma_16.norms, "C_S"),
        Therefore(theorem_3.eq_4_4, "budget"),
    ],
)


_LG = "log(2/delta)"

rate = Claim(
    "theorem-18-rate",
    "Theorem 18 inside its events, with every constant",
    where={
        **theorem_14.OF_THE_CORE,
        **WHERE,
        "g": Definition("alpha", "g(1/T)"),
        "b_star": Definition("alpha + log(2)", "b_*", "(5.26)"),
        "R2": Definition("B/sqrt(m)", "R_2", "(4.23)"),
    },
    free={**notation.FREE_MARGIN, "kappa": theorem_12.FREE_OF_THE_CORE["kappa"]},
    given=[*HYPOTHESES, *EVENTS, notation.event_2[0], *theorem_12.EVENT_3],
    show=f"mean_t(population_risk) <= 120*(k + 1)*(1 + log(n)**3)*{_LG}**3*(12 + 4*log(T)**2/gamma**2)/n",
    proof=[
        *_INTO_THEOREM_6,
        Line("(5.26)", "loss_sup_star <= b_star", "forward", "norms", theorem_14.eq_5_26_logistic, "b_star"),
        Line("positive", "b_star > 0 and B > 0 and R2 > 0", "forward", "b_star", "B", "R2"),
        Line(
            "(5.27)",
            f"population_risk_star <= 2/T + 10*b_star*{_LG}/(3*n)",
            "positive",
            "Lemma 16",
            Use(theorem_14.eq_5_27, **theorem_12.OF_THE_REFERENCE),
        ),
        Line("(5.28)", "C <= B", "(5.27)", "positive", "norms", "Step size", "C", "B"),
        Line("radius", "R2 >= C/sqrt(m) and sqrt(m)*R2 == B", "(5.28)", "R2"),
        Line("Theorem 14", theorem_14.EXPLICIT_BOUND, *_FOR_THEOREM_6, "(5.26)", "positive", "radius", theorem_14.core),
        Line("size of K", "K == 12 + 4*log(T)**2/gamma**2", "smoothness", "K", "alpha"),
        Line("size of b_*", "b_star <= 0.18*K", "smoothness", "b_star", "K"),
        Line("logarithm", f"{_LG} >= 0.693"),
        Line("size of B", f"B <= 9*{_LG}*K", "size of b_*", "smoothness", "logarithm", "Step size", "B", "K"),
        Line("main term", f"M <= 117*{_LG}**3*K", "M", "size of B", "radius", "positive", "logarithm"),
        Line(
            "other terms",
            f"(2*b_star + L*B)*{_LG} <= 120*{_LG}**3*K and 2*B <= 120*{_LG}**3*K",
            "size of B",
            "size of b_*",
            "smoothness",
            "logarithm",
        ),
        Line(
            "rate",
            f"mean_t(population_risk) <= 120*(k + 1)*(1 + log(n)**3)*{_LG}**3*K/n",
            "Theorem 14",
            "main term",
            "other terms",
            "smoothness",
            "logarithm",
        ),
        Therefore("rate", "size of K"),
    ],
    part_of="theorem-18",
    uses=["lemma-26", "lemma-27"],
    printed=False,
    note="This is the rate 1/(n gamma^2), with its logarithms. k depends only on the universal constant of Lemma 27.",
)

probability = Listed(
    "theorem-18-probability",
    "The union bound",
    "gap",
    "The statement has 1 - delta, and the events of the proof add up to 6 delta; Corollary 20 adds one more. Rescaling "
    "delta, also in the conditions on m and beta, closes the gap.",
    "theorem-18",
)
