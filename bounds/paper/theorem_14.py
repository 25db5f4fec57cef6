"""Theorem 14: fast rates under realisability."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Hypothesis, Listed
from lemmacheck.bounds.paper import theorem_6, theorem_12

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
    uses=["theorem-12", "lemma-28"],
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
)

step_size_repaired = replace(
    step_size,
    id="theorem-14-step-size-repaired",
    title="Theorem 3 applies at eta <= 4/(5L)",
    given=theorem_6.theorem.given,
    erratum="",
    repairs="theorem-14-step-size",
    weight="",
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

eq_5_26_repaired = replace(
    eq_5_26,
    id="eq-5.26-repaired",
    title="A bound for every loss",
    given=["D <= g"],
    show="loss_sup_star <= 2*ell(0) + L*g**2",
    erratum="",
    repairs="eq-5.26",
    uses=["eq-5.23"],
    weight="",
)

eq_5_26_logistic = replace(
    eq_5_26,
    id="eq-5.26-logistic",
    title="As printed, for the logistic loss",
    given=["D <= g", notation.logistic_loss],
    erratum="",
    weight="",
    printed=False,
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
    "fixed loss. The O~ of Theorem 14 and Remark 13 hides that factor, and both stand.",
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

main_term = Claim(
    "theorem-14-main-term",
    "Theorem 12's main term, once C^2 is of order sqrt(m)",
    over="scalars",
    given=["m > 0", "k > 0", "lg > 0", "R2 > 0", "0 < C <= sqrt(m)*R2", "C**2 <= k*sqrt(m)"],
    show="C**2*(sqrt(m)*R2 + sqrt(lg))/sqrt(m) + C <= (k + 1)*sqrt(m)*R2 + k*sqrt(lg)",
    part_of="theorem-14",
    uses=["theorem-14-width-step-repaired"],
    note="lg is log(n/delta).",
    printed=False,
)
