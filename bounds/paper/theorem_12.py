"""Theorem 12: the mean population risk of the iterates."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Free, Hypothesis, Listed
from lemmacheck.bounds.paper import facts, lemma_9, lemma_27, model, theorem_3
from lemmacheck.bounds.proof import Apply, Line, Schwarz, Therefore, Use

event_3 = Listed(
    "event-3",
    "The event E3",
    "definition",
    "It holds a hidden constant, and is an event once that is fixed.",
    "theorem-12",
)

HYPOTHESES = (
    *theorem_3.HYPOTHESES,
    notation.independent_reference,
    notation.bounded_reference,
    *notation.event_2,
    *notation.event_3,
)
_COMPLEXITY = "L*log(n)**3/n*(C**2*(sqrt(m)*R2 + sqrt(log(n/delta)))/sqrt(m) + C)"

theorem = Claim(
    "theorem-12",
    "Risk bounds",
    where={
        **notation.OF_GENERALISATION,
        "b": Definition("2*b_star + L*C", meaning="a bound on the loss over the set (4.12)"),
    },
    free=notation.FREE_OF_GENERALISATION,
    given=HYPOTHESES,
    show=f"mean_t(population_risk) <= {_COMPLEXITY} + b_star*log(2/delta)/n + C/(eta*T)",
    up_to="1",
    uses=["theorem-3", "lemma-9", "lemma-26", "lemma-27"],
    erratum="The proof has b log(2/delta)/n with b = 2 b_* + L C, and the statement keeps only b_*. It matters when "
    "log(2/delta) exceeds log^3 n, and the family that refutes it is extreme: delta = exp(-n), with a W1 and a sample "
    "that are constructed. The later results hide log(1/delta), and are not affected.",
    weight="argument",
)

repaired = replace(
    theorem,
    id="theorem-12-repaired",
    title="Risk bounds, with b for b_*",
    show=f"mean_t(population_risk) <= {_COMPLEXITY} + b*log(2/delta)/n + C/(eta*T)",
    erratum="",
    repairs="theorem-12",
    weight="",
    uses=["theorem-12-core", "lemma-2", "lemma-9", "lemma-26", "lemma-27"],
)

_BERNSTEIN = (
    "b_star > 0",
    "lg > 0",
    "n >= 1",
    "F >= 0",
    "F_S >= 0",
    "abs(F_S - F) <= 2*b_star*lg/(3*n) + sqrt(2*b_star*F*lg/n)",
)
BERNSTEIN = Hypothesis(
    "E3, second display", " and ".join(_BERNSTEIN), "F and F_S are the risks of W*, and lg is log(2/delta)."
)

eq_5_19 = Claim(
    "eq-5.19",
    "The variance of a bounded loss",
    free={"b_star": notation.FREE_OF_GENERALISATION["b_star"]},
    given=[notation.bounded_reference],
    show="loss_variance_star <= b_star*population_risk_star",
    part_of="theorem-12",
    proof=[
        Line(
            "one point", "population_loss_star**2 <= b_star*population_loss_star", "Bound on the reference", "loss_sup"
        ),
        Therefore(Apply("mean_z", "one point"), "loss_variance", "population_risk"),
    ],
)

eq_5_20 = Claim(
    "eq-5.20",
    "The optimistic bound without its root",
    over="scalars",
    given=[
        "k > 0",
        "F_S >= 0",
        Hypothesis(
            "E3, first display",
            "F - F_S <= k*(sqrt(F_S)*(sqrt(L*log(n)**3)*R + sqrt(b*lg/n)) + L*log(n)**3*R**2 + b*lg/n)",
        ),
    ],
    show="F - 2*F_S <= (k**2/2 + k)*(L*log(n)**3*R**2 + b*lg/n)",
    part_of="theorem-12",
    uses=["lemma-27"],
    printed=False,
    note="The display, with our value for its hidden constant. k is the constant of E3, R is the complexity, read "
    "as outside the root, and lg is log(2/delta).",
)

eq_5_21 = Claim(
    "eq-5.21",
    "The training risk of W* from its population risk",
    over="scalars",
    given=[BERNSTEIN],
    show="F_S <= 2*F + 7*b_star*lg/(6*n)",
    part_of="theorem-12",
    uses=["lemma-26"],
)

smoothness = Claim(
    "theorem-12-smoothness",
    "A smooth loss is below its tangent plus a square",
    over="losses",
    show="ell(a) <= ell(b) + (a - b)*dell(b) + L/2*(a - b)**2",
    proof=[Therefore(Use(facts.co_coercivity, a="b", b="a"))],
    part_of="theorem-12",
    note="The first inequality of (5.23).",
)

eq_5_22 = Claim(
    "eq-5.22",
    "A smooth, nonnegative loss bounds its slope",
    over="losses",
    show="abs(dell(a)) <= sqrt(2*L*ell(a))",
    part_of="theorem-12",
    proof=[Therefore(Use(smoothness, a="a - dell(a)/L", b="a"))],
)

two_margins = Claim(
    "theorem-12-two-margins",
    "The loss at one margin from that at another",
    over="losses",
    show="ell(a) <= 2*ell(b) + L*(a - b)**2",
    proof=[Therefore(smoothness, Use(eq_5_22, a="b"))],
    part_of="theorem-12",
    note="The chain (5.23), before the outputs are bounded by the weights.",
)

lipschitz = Claim(
    "theorem-12-lipschitz",
    "The output is 1-Lipschitz in the weights",
    over="pairs",
    show="abs(output - output_prime) <= gap",
    part_of="theorem-12",
    proof=[
        Line(
            "one neuron",
            "(active*preactivation - active_prime*preactivation_prime)**2 <= row_gap**2",
            model.row_lipschitz,
        ),
        Therefore(
            Schwarz("sum_j", "a_j", "active*preactivation - active_prime*preactivation_prime"),
            Apply("sum_j", "Output weights"),
            Apply("sum_j", "one neuron"),
            "output",
            "gap",
        ),
    ],
)

eq_5_23 = Claim(
    "eq-5.23",
    "The loss of one model from that of another",
    over="pairs",
    show="loss <= 2*loss_prime + L*gap**2",
    part_of="theorem-12",
    proof=[Therefore(Use(two_margins, a="margin", b="margin_prime"), lipschitz)],
)

training_risk = Claim(
    "theorem-12-training-risk",
    "The same for the training risk",
    over="pairs",
    given=["eta <= 1/L"],
    show="risk <= 2*risk_prime + gap**2/eta",
    part_of="theorem-12",
    note="The paper derives it and does not use it.",
    proof=[Therefore(Apply("mean_i", eq_5_23), "eta <= 1/L", "risk")],
)


# The variables of the scalar steps about W*.
OF_THE_REFERENCE = {"F": "population_risk_star", "F_S": "risk_star", "lg": "log(2/delta)"}
_BUDGETS = Line("budgets", "C_S <= C", Use(eq_5_21, **OF_THE_REFERENCE), "C_S", "C")
eq_5_24 = Claim(
    "eq-5.24",
    "The iterates are in the set (4.12)",
    where={"C": notation.OF_GENERALISATION["C"]},
    free={"b_star": notation.FREE_OF_GENERALISATION["b_star"]},
    given=[*theorem_3.HYPOTHESES, notation.bounded_reference, notation.event_3[1]],
    show="gap**2 <= C and drift <= C/sqrt(m)",
    part_of="theorem-12",
    proof=[_BUDGETS, Therefore(theorem_3.theorem, "budgets")],
)

loss_bound = Claim(
    "theorem-12-loss-bound",
    "The loss is at most b on the set (4.12)",
    over="scalars",
    given=["L > 0", "f <= 2*f_star + L*gap**2", "f_star <= b_star", "gap**2 <= C"],
    show="f <= 2*b_star + L*C",
    part_of="theorem-12",
    uses=["eq-5.23"],
)

eq_5_25 = replace(lemma_9.eq_4_13, id="eq-5.25", title="Lemma 9, repeated", part_of="theorem-12", uses=["lemma-9"])

squared = Claim(
    "theorem-12-squared",
    "Lemma 9, squared",
    over="scalars",
    given=[
        "C > 0",
        "n >= 1",
        "m > 0",
        "R2 > 0",
        "lg > 0",
        "0 <= R <= C*(m**(1/4)*sqrt(2*R2) + lg**(1/4))/(sqrt(n)*m**(1/4)) + sqrt(C)/sqrt(n)",
    ],
    show="R**2 <= 4/n*(C**2*(sqrt(m)*R2 + sqrt(lg))/sqrt(m) + C)",
    part_of="theorem-12",
    uses=["lemma-9"],
    note="This is the use that the proof makes of (5.25); lg is log(n/delta).",
    printed=False,
)

OF_THE_CORE = {
    **theorem.where,
    "R": Definition("rademacher_upper(C)", r"\mathfrak{R}", "the upper bound of lemma-9-bracket on the complexity"),
    "Q": Definition("C**2*(sqrt(m)*R2 + sqrt(log(n/delta)))/sqrt(m) + C", meaning="the main term of Theorem 12"),
    "U": Definition(
        "sqrt(risk)*(sqrt(L*log(n)**3)*R + sqrt(b*log(2/delta)/n)) + L*log(n)**3*R**2 + b*log(2/delta)/n",
        meaning="the right side of Lemma 27",
    ),
    "k": Definition("kappa**2/2 + kappa", meaning="the constant of (5.20)"),
}
FREE_OF_THE_CORE = {
    **notation.FREE_OF_GENERALISATION,
    "kappa": Free(meaning="the universal constant of Lemma 27, and so of E3"),
}
uniform_bound = Hypothesis(
    "E3, first display",
    "step(C - gap**2)*step(C/sqrt(m) - drift)*(population_risk - risk) <= kappa*U",
    "Lemma 27, with its constant. It is asked only of those iterates that are in the set (4.12).",
)
EVENT_3 = (uniform_bound, notation.event_3[1])

core = Claim(
    "theorem-12-core",
    "The repaired Theorem 12 inside its events, with every constant",
    where=OF_THE_CORE,
    free=FREE_OF_THE_CORE,
    given=[*theorem_3.HYPOTHESES, notation.bounded_reference, *notation.event_2, *EVENT_3],
    show="mean_t(population_risk) <= k*(4*L*log(n)**3*Q/n + b*log(2/delta)/n) + 2*C/(eta*T)",
    proof=[
        lemma_9.POSITIVE,
        Line("nonnegative", "R >= 0", "positive", "R", "rademacher_upper"),
        Line("in the set", "gap**2 <= C and drift <= C/sqrt(m)", eq_5_24),
        Line(
            "E3",
            "population_risk - risk <= kappa*U",
            "in the set",
            uniform_bound.name,
        ),
        Line(
            "(5.20)",
            "population_risk - 2*risk <= k*(L*log(n)**3*R**2 + b*log(2/delta)/n)",
            "E3",
            Use(eq_5_20, F="population_risk", F_S="risk", lg="log(2/delta)", k="kappa"),
            "k",
            "U",
        ),
        Line(
            "complexity",
            "R**2 <= 4*Q/n",
            "positive",
            "nonnegative",
            lemma_9.eq_4_13,
            Use(squared, lg="log(n/delta)"),
            "R",
            "Q",
        ),
        Line("its term", "L*log(n)**3*R**2 <= 4*L*log(n)**3*Q/n", "complexity"),
        _BUDGETS,
        Line("training risk", "mean_t(risk) <= C/(eta*T)", Apply("last", theorem_3.eq_4_4), "budgets", "risk_sum"),
        Therefore(Apply("mean_t", "(5.20)"), "its term", "training risk"),
    ],
    part_of="theorem-12-repaired",
    uses=["lemma-26", "lemma-27"],
    printed=False,
    note="Lemmas 26 and 27 give the probability of E3, which is a hypothesis here.",
)

last_step = Claim(
    "theorem-12-last-step",
    "The term in b is absorbed by the others",
    over="scalars",
    given=["L > 0", "C > 0", "b_star > 0", "n >= 1", "lg > 0", "tau > 0"],
    show="(2*b_star + L*C)*lg/n <= L*log(n)**3*C/n + b_star*lg/n + C/tau",
    up_to="1",
    part_of="theorem-12",
    note="lg is log(2/delta), and tau is eta T.",
    erratum="The term L C log(2/delta)/n is dropped. This is the step that makes Theorem 12 false as printed.",
    weight="argument",
    same_error="theorem-12",
)

last_step_repaired = replace(
    last_step,
    id="theorem-12-last-step-repaired",
    title="It is absorbed when log(2/delta) <= log^3 n",
    given=[*last_step.given, "lg <= log(n)**3"],
    show="(2*b_star + L*C)*lg/n <= 2*(L*log(n)**3*C/n + b_star*lg/n + C/tau)",
    up_to="",
    erratum="",
    repairs="theorem-12-last-step",
    weight="",
    same_error="",
)

bernstein_sampled = Claim(
    "event-3-bernstein",
    "The second display of E3 has probability 1 - delta",
    free={"b_star": notation.FREE_OF_GENERALISATION["b_star"]},
    given=[notation.bounded_reference],
    show=notation.event_3[1].formula,
    probability="1 - delta",
    random=["sample"],
    part_of="theorem-12",
    uses=["lemma-26"],
)

event_3_sampled = replace(
    lemma_27.sampled,
    id="event-3-sampled",
    title="Both displays of E3 at once, with 3 for the hidden constant",
    free={**lemma_27.sampled.free, **bernstein_sampled.free},
    given=[*lemma_27.sampled.given, *bernstein_sampled.given],
    show=[str(lemma_27.sampled.show), notation.event_3[1].formula],
    probability="1 - delta",
    part_of="theorem-12",
    uses=["lemma-27-sampled", "event-3-bernstein"],
    note="The proof gives only 1 - 3 delta/2: see event-3-probability. The draws test the printed 1 - delta.",
)

probability = Listed(
    "event-3-probability",
    "The probability of E3",
    "gap",
    "E3 is claimed with probability 1 - delta. Lemmas 26 and 27 give 1 - 3 delta/2, and later proofs use 1 - 2 delta. "
    "Rescaling delta closes the gap.",
    "theorem-12",
)
