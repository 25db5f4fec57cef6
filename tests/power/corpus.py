"""Bare claims of known truth, with no witness and no hint. They are model-labelled, by an argument or a run.

VARIANTS are near misses of the paper's statements. CONJECTURES (false) and FACTS (true) are about runs.
"""

from dataclasses import replace

from lemmacheck.bounds import Claim, assumption_1, logistic_loss, notation
from lemmacheck.bounds.paper import (
    lemma_2,
    lemma_9,
    lemma_16,
    lemma_21,
    lemma_22,
    lemma_24,
    lemma_26,
    lemma_28,
    model,
    theorem_3,
    theorem_12,
)


def variant(claim, name, *edits, show=None, drop="", also=(), **fields):
    """`edits` are pairs of old and new text in the conclusion; `drop` is a comparison that leaves the hypotheses."""
    formula = show or claim.show
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in formula
        formula = formula.replace(old, new)
    given = claim.given
    if drop:
        parts = [part for entry in given for part in getattr(entry, "formula", entry).split(" and ")]
        assert any(drop in part for part in parts)
        given = [part.replace(drop, "") for part in parts if part != drop]
    fields = {"part_of": "", "error": "", "trivial": {}, **fields}
    return replace(claim, id=f"{claim.id}: {name}", show=formula, given=[*given, *also], **fields)


def count(name, bound):
    return variant(lemma_2.lemma, name, "C_R", bound)


def step_factor(factor):
    return variant(
        lemma_16.core,
        f"alpha with {factor}",
        show=LOSS,
        where={**lemma_16.core.where, "alpha": f"{factor}*log(1/eps)/gamma"},
    )


def with_c_s(name, part, formula, **fields):
    return variant(theorem_3.theorem, f"{part}, {name}", show=THEOREM_3[part], where={"C_S": formula}, **fields)


def without(part, comparison):
    return variant(theorem_3.theorem, f"{part}, without {comparison}", show=THEOREM_3[part], drop=comparison)


THEOREM_3, LOSS, GRADIENT = theorem_3.theorem.show, lemma_16.core.show["loss"], model.eq_3_4.show["gradient"]
DEVIATION, ERROR_22, ERROR_23 = "sqrt(m*log(n/delta))", lemma_22.lemma.error, lemma_22.remark_23.error
LOGISTIC = {"also": [logistic_loss]}

VARIANTS = [
    count("0.79", f"0.79*R1*m + {DEVIATION}"),
    count("1/sqrt(pi)", f"R1*m/sqrt(pi) + {DEVIATION}"),
    count("no deviation", "2*R1*m/sqrt(pi)"),
    count("no n", "2*R1*m/sqrt(pi) + sqrt(m*log(1/delta))"),
    count("independent neurons", "2*R1*m/sqrt(pi) + sqrt(m*log(n/delta)/2)"),
    variant(lemma_9.lemma, "second term halved", "+ sqrt(C)/sqrt(n)", "+ sqrt(C)/sqrt(n)/2"),
    variant(lemma_9.lemma, "sqrt(C)/n", "+ sqrt(C)/sqrt(n)", "+ sqrt(C)/n"),
    variant(lemma_9.lemma, "C^(1/4)", "+ sqrt(C)/sqrt(n)", "+ C**(1/4)/sqrt(n)"),
    variant(lemma_9.lemma, "no second term", "+ sqrt(C)/sqrt(n)", ""),
    step_factor(1),
    step_factor(1.3),
    variant(lemma_16.core, "eps^2", show="loss_star <= eps**2"),
    variant(lemma_16.core, "eps/2", show="loss_star <= eps/2"),
    variant(lemma_16.core, "no bound on beta", show=LOSS, drop="beta <= gamma/(4*sqrt(log(n/delta)))"),
    variant(lemma_16.repaired, "no bound on alpha beta^2", drop="alpha*beta**2 <= gamma*sqrt(pi)/(8*sqrt(m))"),
    variant(lemma_21.lemma, "0.999", "eta*", "0.999*eta*"),
    variant(lemma_21.lemma, "1/m", "sqrt(m)", "m"),
    variant(lemma_21.lemma, "any L~", without=[assumption_1]),
    variant(lemma_22.lemma, "no error", f"- {ERROR_22}", ""),
    variant(lemma_22.lemma, "1/m", "sqrt(m)", "m"),
    variant(lemma_22.lemma, "C_R^(1/4)", "sqrt(C_R)", "C_R**(1/4)"),
    variant(lemma_22.lemma, "risk squared", "gap*risk_prime", "gap*risk_prime**2"),
    variant(lemma_22.lemma, "1/L", "(2*L)", "L"),
    variant(lemma_22.remark_23, "no error", f"- {ERROR_23}", ""),
    variant(lemma_22.remark_23, "sqrt(C_R)", "C_R", "sqrt(C_R)"),
    variant(lemma_22.remark_23, "0.49", "C_R", "0.49*C_R"),
    variant(lemma_24.lemma, "4.9", "5*eta**2", "4.9*eta**2"),
    variant(lemma_24.lemma, "no last term", "+ 5*eta**2*C_tilde**2", ""),
    variant(lemma_24.lemma, "0.9/L", drop="eta <= 4/(5*L)", also=["eta <= 0.9/L"]),
    variant(lemma_24.lemma, "no kink term", "+ 2*eta*sqrt(C_R)*gap*risk/sqrt(m)", ""),
    with_c_s("1.9", "distance", "1.9*eta*T*risk_star + D**2"),
    with_c_s("0.9, logistic", "distance", "0.9*eta*T*risk_star + D**2", **LOGISTIC),
    variant(theorem_3.theorem, "distance, 0.99 D^2", show="gap**2 <= 3*eta*T*risk_star + 0.99*D**2"),
    without("distance", "eta <= 4/(5*L)"),
    with_c_s("1, logistic", "loss sum", "eta*T*risk_star + D**2", **LOGISTIC),
    with_c_s("no D^2", "loss sum", "3*eta*T*risk_star"),
    without("loss sum", "eta <= 4/(5*L)"),
    without("loss sum", "kink_count(R1) <= C_R"),
    without("loss sum", "m >= 64*log(n/delta)*C_S**2"),
    without("loss sum", " <= sqrt(pi)/(16*C_S)"),
    variant(theorem_3.theorem, "drift, 1/3", show="drift <= C_S/(3*sqrt(m))"),
    variant(theorem_3.theorem, "drift, 1/m", show="drift <= C_S/m"),
    without("drift", "eta <= 4/(5*L)"),
    variant(lemma_26.lemma, "no b term", "2*b*log(2/delta)/(3*n) +", ""),
    variant(lemma_26.lemma, "variance once", "2*variance", "variance"),
    variant(lemma_26.lemma, "log(1/delta)", "2/delta", "1/delta"),
    variant(lemma_26.lemma, "b/(3n)", "2*b*log", "b*log"),
    variant(lemma_28.lemma, "b once", "2*b", "b"),
    variant(lemma_28.lemma, "1.9 b", "2*b", "1.9*b"),
    variant(lemma_28.lemma, "0.9 a^2", "a**2", "0.9*a**2"),
    variant(model.eq_3_4, "0.999", "<= loss", "<= 0.999*loss", show=GRADIENT),
    variant(model.eq_3_4, "squared", "<= loss", "<= loss**2", show=GRADIENT),
    variant(model.eq_3_4, "any L~", show=GRADIENT, without=[assumption_1]),
    variant(theorem_12.eq_5_22, "sqrt(L l), logistic", "2*L", "L", **LOGISTIC),
    variant(theorem_12.eq_5_22, "1.9", "2*L", "1.9*L"),
    variant(theorem_12.eq_5_22, "no root, logistic", "sqrt(", "(", **LOGISTIC),
    variant(theorem_12.eq_5_23, "1 for 2, logistic", "2*loss_prime", "loss_prime", **LOGISTIC),
    variant(theorem_12.eq_5_23, "L/2, logistic", "L*", "L/2*", **LOGISTIC),
    variant(theorem_12.eq_5_23, "L/4, logistic", "L*", "L/4*", **LOGISTIC),
]


def about_runs(*rows):
    return [
        Claim(" if ".join(getattr(part, "name", part) for part in (show, *given)), show=show, given=given)
        for show, *given in rows
    ]


SAFE = "eta <= 1/L"

CONJECTURES = about_runs(
    ("next(risk) <= risk", logistic_loss, "eta <= 0.01"),
    ("next(grad_norm) <= grad_norm", SAFE),
    ("distance <= next(distance)", logistic_loss, SAFE),
    ("drift <= next(drift)", logistic_loss, "eta <= 1"),
    ("drift*sqrt(m) <= 10*distance",),
    ("flips <= kink_count(0.9*drift)",),
    ("flips <= next(flips)", SAFE),
    ("min_i(margin) <= next(min_i(margin)) + 0.1", logistic_loss, SAFE),
    ("(t - 1)*next(error_rate) <= (t - 1)*error_rate", logistic_loss, SAFE),
    ("abs(output) <= 0.999*distance",),
    ("abs(margin - linearised) <= 10*distance**2/sqrt(m)", notation.few_near_kink, "drift <= R1"),
    ("next(gram_min) >= gram_min/2", "m >= 1e6", SAFE),
    ("stability <= 4*eta*t/n", logistic_loss, "eta <= 1"),
    ("risk <= 1.001*ell(0)", logistic_loss, SAFE),
    ("distance**2 <= 2*eta*(t - 1)*(risk_1 - risk)", SAFE),
    ("grad_norm**2 <= 1.99*L*risk",),
    ("grad_norm**2 >= 1.01*gram_min*mean_i(slope**2)/n", "n >= 2"),
    ("weight_norm <= next(weight_norm)", logistic_loss, SAFE),
    ("next(gap) <= gap", "risk_star <= risk/2", SAFE),
    ("population_risk <= risk + 0.99*distance", logistic_loss),
    ("last(risk) <= mean_t(risk)", logistic_loss, "eta <= 1", "T >= 4"),
    ("margin <= log(1 + eta*t)", logistic_loss, "eta <= 2"),
    ("step_length <= eta*risk", logistic_loss, "eta <= 1"),
    ("risk >= 1/(1/log(2) + 0.9*eta*(t - 1))", logistic_loss, "eta <= 1/2"),
    ("drift <= 0.999999*eta*risk_sum/sqrt(m)", "m >= 1e30", "n >= 100"),
)

FACTS = about_runs(
    ("abs(output) <= distance",),
    ("distance <= eta*risk_sum",),
    ("distance <= sqrt(m)*drift",),
    ("drift <= distance",),
    ("grad_norm <= risk",),
    ("grad_norm**2 <= 2*L*risk",),
    ("flips <= kink_count(drift)",),
    ("next(step_length) == eta*grad_norm",),
    ("abs(next(output) - output) <= eta*grad_norm",),
    ("0 <= gram_min <= 1",),
    ("grad_norm**2 >= gram_min*mean_i(slope**2)/n",),
    ("abs(population_risk - risk) <= distance", logistic_loss),
    ("error_rate <= risk/log(2)", logistic_loss),
    ("euler == output",),
    ("abs(margin - linearised) <= flips*drift/sqrt(m)",),
    ("stability <= 2*eta*(t - 1)", logistic_loss),
    ("risk >= ell(distance)", logistic_loss),
    ("next(risk) >= risk*exp(-eta*risk)",),
    ("abs(weight_norm - weight_norm_1) <= distance",),
    ("gap <= distance + D",),
    ("risk > 0",),
    ("row_grad_norm <= risk/sqrt(m)",),
    ("first(output) == 0",),
    ("next(risk) <= risk - eta*grad_norm**2/2", SAFE, "flips <= 0"),
    ("next(distance)**2 <= distance**2 + 2*eta*distance*grad_norm + eta**2*grad_norm**2",),
)
