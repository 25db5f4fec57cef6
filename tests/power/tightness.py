"""Ratios that instances are known to reach, which the search should come within 5% of."""

from dataclasses import replace

from lemmacheck.bounds import logistic_loss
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


def logistic(claim):
    return replace(claim, id=f"{claim.id}, logistic", given=[*claim.given, logistic_loss], part_of="")


# claim, then the known ratio of each conclusion, or of each row of the table of an exact law
KNOWN = [
    (lemma_2.lemma, {"failure probability / allowed": 0.60, "quantile / bound": 0.86}),
    (lemma_9.lemma, {"": 0.99998}),
    (lemma_16.core, {"loss": 0.693, "margin": 2 / 3}),
    (lemma_21.lemma, {"": 1}),
    (logistic(lemma_21.lemma), {"": 0.934}),
    (lemma_22.lemma, {"": 0.70711}),
    (logistic(lemma_22.lemma), {"": 0.70696}),
    (lemma_22.remark_23, {"": 0.5}),
    (logistic(lemma_22.remark_23), {"": 0.49989}),
    (lemma_24.lemma, {"": 1}),
    (theorem_3.theorem, {"distance": 0.9999, "loss sum": 0.497, "drift": 0.397}),
    (logistic(theorem_3.theorem), {"loss sum": 0.389, "drift": 0.306}),
    (lemma_26.lemma, {"failure probability / allowed": 0.28, "quantile / bound": 0.97}),
    (lemma_28.lemma, {"": 1}),
    (model.eq_3_4, {"gradient": 1}),
    (logistic(model.eq_3_4), {"gradient": 0.99998}),
    (theorem_12.eq_5_22, {"": 0.99995}),
    (logistic(theorem_12.eq_5_22), {"": 0.9025}),
    (theorem_12.eq_5_23, {"": 0.99998}),
    (logistic(theorem_12.eq_5_23), {"": 0.892}),
]


def ratios(result):
    of_a_law = {row[0]: row[1] for table in result.tables if table.columns[0] == "ratio" for row in table.rows}
    return of_a_law or {conclusion.name: conclusion.tightness for conclusion in result.conclusions}
