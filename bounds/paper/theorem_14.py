"""Theorem 14: fast rates under realisability."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Hypothesis, Listed
from lemmacheck.bounds.paper import facts, theorem_3, theorem_6, theorem_12
from lemmacheck.bounds.proof import Apply, Line, Schwarz, Therefore, Use

lipschitz_loss = Hypothesis(
    "Lipschitz loss", "loss_kind != 2", "Every loss of the family but the quadratic one.", "construction"
)

theorem = Claim(
    "theorem-14",
    "Risk bounds under realisability",
    where={**notation.OF_GENERALISATION, **notation.OF_REALISABILITY},
    free={**notation.FREE_OF_GENERALISATION, **notation.FREE_G},
    given=[
        notation.realisable,
        notation.independent_reference,
        lipschitz_loss,
        notation.enough_steps,
        notation.small_step,
        "eta*T == n",
        notation.polylog_width,
        notation.bounded_reference,
        Hypothesis("Choice of b_*", "b_star <= 2*ell(0) + L*g**2", "The proof takes b_* from (5.26)."),
        *notation.event_1,
        *notation.event_2,
        *notation.event_3,
    ],
    show="mean_t(population_risk) <= L*sqrt(m)*R2/n + g**2/n",
    up_to="log(2*n)**3*log(2/delta)**2",
    uses=["theorem-12", "lemma-28", "theorem-14-core"],
    note="The step size is printed as 4L/5 and read as 4/(5L). The row hidden-constants says how O~ is read.",
)

eq_4_17 = Listed(
    "eq-4.17", "The fast rate", "prose", "It is the conclusion of theorem-14, and is checked there.", "theorem-14"
)

step_size = replace(
    theorem_6.theorem,
    id="theorem-14-step-size",
    title="Theorem 3 applies at the printed step size",
    given=[*(entry for entry in theorem_6.theorem.given if entry != notation.small_step), "eta <= 4*L/5"],
    show="gap**2 <= C_S",
    trivial={},
    part_of="theorem-14",
    uses=[],
    erratum="eta <= 4L/5 is printed for 4/(5L), by the authors or by the transcription. For L > 1 it is too weak for "
    "Theorem 3. The conclusion of Theorem 14 is not refuted.",
    weight="slip",
    proof=(),
)

step_size_repaired = replace(
    step_size,
    id="theorem-14-step-size-repaired",
    title="Theorem 3 applies at eta <= 4/(5L)",
    given=theorem_6.theorem.given,
    erratum="",
    repairs="theorem-14-step-size",
    weight="",
    proof=[*theorem_6.INTO_THEOREM_3, Therefore("second step size", "wide enough", theorem_3.eq_4_4)],
)

eq_5_26 = Claim(
    "eq-5.26",
    "The loss of the reference model is at most g + log 2",
    free=notation.FREE_G,
    given=["D <= g", lipschitz_loss],
    show="loss_sup_star <= g + log(2)",
    part_of="theorem-14",
    erratum="It assumes a 1-Lipschitz loss with l(0) = log 2. It is right for the logistic loss; in general b_* = 2 "
    "l(0) + L g^2 serves, and changes constants only.",
    weight="argument",
)

_CHANGE = (
    "step(population_preactivation_star)*population_preactivation_star "
    "- step(population_preactivation_1)*population_preactivation_1"
)
# theorem-12-lipschitz, for the points of the support in the place of the sample's.
_ON_THE_SUPPORT = (
    Line(
        "one input",
        "abs(population_preactivation_star - population_preactivation_1) <= move_star",
        Schwarz("sum_k", "w_star - w_1", "x_z"),
        "Support",
        "population_preactivation",
        "move",
    ),
    Line("one neuron", f"({_CHANGE})**2 <= move_star**2", "one input"),
    Line(
        "outputs",
        "abs(population_output_star - population_output_1) <= D",
        Schwarz("sum_j", "a_j", _CHANGE),
        Apply("sum_j", "Output weights"),
        Apply("sum_j", "one neuron"),
        "population_output",
        "distance",
    ),
    Line("at W1", "population_loss_1 <= ell(0)", facts.twins_cancel, "loss_sup"),
)
_MARGINS = {"a": "y_z*population_output_star", "b": "y_z*population_output_1"}

eq_5_26_repaired = replace(
    eq_5_26,
    id="eq-5.26-repaired",
    title="A bound for every loss",
    given=["D <= g"],
    show="loss_sup_star <= 2*ell(0) + L*g**2",
    erratum="",
    repairs="eq-5.26",
    weight="",
    proof=[
        *_ON_THE_SUPPORT,
        Line(
            "one point",
            "population_loss_star <= 2*ell(0) + L*g**2",
            Use(theorem_12.two_margins, **_MARGINS),
            "outputs",
            "at W1",
            "D <= g",
        ),
        Therefore(Apply("max_z", "one point"), "loss_sup"),
    ],
)

eq_5_26_logistic = replace(
    eq_5_26,
    id="eq-5.26-logistic",
    title="As printed, for the logistic loss",
    given=["D <= g", notation.logistic_loss],
    erratum="",
    weight="",
    printed=False,
    proof=[
        *_ON_THE_SUPPORT,
        Line("slope", "abs(dell(y_z*population_output_star)) <= 1", Use(facts.logistic, a=_MARGINS["a"])),
        Line(
            "Lipschitz",
            "population_loss_star <= population_loss_1 + D",
            Use(facts.co_coercivity, a=_MARGINS["b"], b=_MARGINS["a"]),
            "slope",
            "outputs",
        ),
        Line(
            "one point",
            "population_loss_star <= g + log(2)",
            "Lipschitz",
            "at W1",
            "D <= g",
            Use(facts.logistic, a="0"),
        ),
        Therefore(Apply("max_z", "one point"), "loss_sup"),
    ],
)

eq_5_27 = Claim(
    "eq-5.27",
    "The population risk of W* from its training risk",
    over="scalars",
    given=[theorem_12.BERNSTEIN, "T >= 1", "F_S <= 1/T"],
    show="F <= 2*F_S + 4*b_star*lg/(3*n) + 2*b_star*lg/n <= 2/T + 10*b_star*lg/(3*n)",
    part_of="theorem-14",
    uses=["lemma-28"],
)

eq_5_28 = Claim(
    "eq-5.28",
    "C of the interpolating model",
    over="scalars",
    given=["eta > 0", "T >= 1", "n >= 1", "b_star > 0", "lg > 0", "F <= 2/T + 10*b_star*lg/(3*n)"],
    show="3*eta*T*(2*F + 7*b_star*lg/(6*n)) + D**2 <= 3*eta*T*(4/T + 20*b_star*lg/(3*n) + 7*b_star*lg/(6*n)) + D**2 <= "
    "12*eta + 24*b_star*eta*T*lg/n + D**2",
    part_of="theorem-14",
    uses=["eq-5.27"],
    note="lg is log(2/delta). The final <~ is eq-5.28-last-step.",
)

_B_STAR = {"b_star": Definition("g + log(2)", meaning="(5.26)")}

last_step = Claim(
    "eq-5.28-last-step",
    "The last step of (5.28), with a constant that depends on the loss",
    over="scalars",
    where=_B_STAR,
    given=["L > 0", "0 < eta <= 1/L", "g > 0", "0 < delta <= 1/2"],
    show="12*eta + 24*b_star*log(2/delta) + g**2 <= (48 + 25/L)*(b_star*log(1/delta) + g**2)",
    part_of="theorem-14",
    printed=False,
    note="The constant is ours. It grows with 1/L, which a fixed loss allows, and needs delta to stay away from 1.",
)


width_step = Claim(
    "theorem-14-width-step",
    "The width absorbs b_*^2 log^2(1/delta)",
    over="scalars",
    where={**_B_STAR, **notation.OF_REALISABILITY},
    given=["L > 0", "g > 0", "n >= 1", "lg > 0", "m >= 64*(log(n) + lg)*K**2", "m >= 256/pi*K**4"],
    show="b_star**2*lg**2/sqrt(m) <= 1",
    up_to="1",
    part_of="theorem-14",
    note="lg is log(1/delta).",
    erratum="It has <~ where O~ is meant: at the least legal width the left side grows with log(1/delta), even for a "
    "fixed loss. The O~ of Theorem 14 and Remark 13 hides that factor, so neither is affected.",
    weight="slip",
)

width_step_repaired = replace(
    width_step,
    id="theorem-14-width-step-repaired",
    title="Up to the factor log^2(1/delta)",
    given=[*width_step.given, "g >= 1"],
    show="b_star**2*lg**2/sqrt(m) <= lg**2",
    up_to="",
    erratum="",
    repairs="theorem-14-width-step",
    weight="",
)

OF_THE_CORE = {
    **theorem_12.OF_THE_CORE,
    **notation.OF_REALISABILITY,
    "B": Definition("12*eta + 24*b_star*log(2/delta) + g**2", meaning="the bound (5.28) on C"),
    "M": Definition("(B/K)**2*(sqrt(m)*R2/9 + K/8) + B", meaning="a bound on the main term of Theorem 12"),
}

main_term = Claim(
    "theorem-14-main-term",
    "Theorem 12's main term at the stated width",
    over="scalars",
    given=["K > 0", "lg > 0", "R2 > 0", "0 < C <= B", "m >= 64*lg*K**2", "m >= 256/pi*K**4"],
    show="C**2*(sqrt(m)*R2 + sqrt(lg))/sqrt(m) + C <= (B/K)**2*(sqrt(m)*R2/9 + K/8) + B",
    proof=[
        Line("roots", "sqrt(m) >= 9*K**2 and sqrt(m) >= 8*sqrt(lg)*K", "m >= 64*lg*K**2", "m >= 256/pi*K**4"),
        Line("bracket", "(sqrt(m)*R2 + sqrt(lg))/sqrt(m) <= (sqrt(m)*R2/9 + K/8)/K**2", "roots"),
        Therefore("bracket", "0 < C <= B"),
    ],
    part_of="theorem-14",
    printed=False,
    note="lg is log(n/delta).",
)

BOUND_ON_C = (
    Line("D <= g", "D <= g", notation.realisable.name),
    Line(
        "(5.27)",
        "population_risk_star <= 2/T + 10*b_star*log(2/delta)/(3*n)",
        Use(eq_5_27, **theorem_12.OF_THE_REFERENCE),
    ),
    Line(
        "(5.28)",
        "0 < C <= B",
        "(5.27)",
        Use(eq_5_28, F="population_risk_star", lg="log(2/delta)"),
        "eta*T == n",
        "D <= g",
        "C",
        "B",
    ),
)


EXPLICIT_BOUND = "mean_t(population_risk) <= (k*(4*L*log(n)**3*M + (2*b_star + L*B)*log(2/delta)) + 2*B)/n"

core = Claim(
    "theorem-14-core",
    "Theorem 14 inside its events, with every constant",
    where=OF_THE_CORE,
    free={**theorem_12.FREE_OF_THE_CORE, **notation.FREE_G},
    given=[
        notation.realisable,
        notation.enough_steps,
        notation.small_step,
        "eta*T == n",
        notation.polylog_width,
        notation.bounded_reference,
        *notation.event_1,
        *notation.event_2,
        *theorem_12.EVENT_3,
    ],
    show=EXPLICIT_BOUND,
    proof=[
        *theorem_6.INTO_THEOREM_3,
        *BOUND_ON_C,
        Line("main term", "Q <= M", "(5.28)", Use(main_term, lg="log(n/delta)"), "Q", "M"),
        Line("first term", "L*log(n)**3*Q <= L*log(n)**3*M", "main term"),
        Line("second term", "b*log(2/delta) <= (2*b_star + L*B)*log(2/delta)", "(5.28)", "b"),
        Line(
            "Theorem 12",
            "n*mean_t(population_risk) <= k*(4*L*log(n)**3*Q + b*log(2/delta)) + 2*C",
            "second step size",
            "wide enough",
            theorem_12.core,
            "eta*T == n",
        ),
        Line(
            "both terms",
            "k*(4*L*log(n)**3*Q + b*log(2/delta)) <= k*(4*L*log(n)**3*M + (2*b_star + L*B)*log(2/delta))",
            "first term",
            "second term",
        ),
        Therefore("Theorem 12", "both terms", "(5.28)"),
    ],
    part_of="theorem-14",
    printed=False,
    note="For a fixed loss B/K is of the order of log(2/delta), by (5.26), and B <= sqrt(m) R2 at the choice (5.29). "
    "So this is (4.17). It needs no Lipschitz loss.",
)
