"""Remark 11: the two terms of the Rademacher complexity."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Hypothesis
from lemmacheck.bounds.paper import lemma_9
from lemmacheck.bounds.proof import Therefore

remark = replace(
    lemma_9.lemma,
    id="remark-11",
    title="The bound on the linear term I2",
    given=[
        notation.bounded_reference,
        "R2 >= C/sqrt(m)",
        Hypothesis("No neuron near a kink, so that I1 = 0", "kink_count(R2) <= 0"),
    ],
    show="n*rademacher_lower(C) <= sqrt(C)/sqrt(n)",
    uses=["lemma-9"],
    note="",
    erratum="I1 and I2 are sums over the sample, and the bounds quoted are those of I1/n and I2/n. The proof of Lemma "
    "9 has the right factor.",
    weight="slip",
    proof=(),
)

repaired = replace(
    lemma_9.lemma,
    id="remark-11-repaired",
    title="The bounds on I1/n and I2/n",
    show={
        "from below": "rademacher_lower(C) <= C*sqrt(C_R2/m)/sqrt(n) + sqrt(C)/sqrt(n)",
        "from above": "rademacher_upper(C) <= C*sqrt(C_R2/m)/sqrt(n) + sqrt(C)/sqrt(n)",
    },
    repairs="remark-11",
    part_of="remark-11",
    uses=["lemma-9"],
    note="C_R2/m is of order R2, up to the logarithm, so this is the remark's O~ with its constant.",
    proof=[*lemma_9.TWO_TERMS, lemma_9.HOLDS_W1, Therefore("positive", "two terms", "holds W1", lemma_9.bracket)],
)

eq_4_15 = Claim(
    "eq-4.15",
    "A supremum of a sum is at most the sum of the suprema",
    over="arrays",
    show="rademacher(f + h) <= rademacher(f) + rademacher(h)",
    part_of="remark-11",
    note="For any finite class, whose members have the two parts f and h.",
)
