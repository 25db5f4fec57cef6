"""Remark 10: Lemma 9 against the earlier bound C/sqrt(n)."""

from dataclasses import replace

from lemmacheck.bounds.claim import Claim, Definition, Free
from lemmacheck.bounds.paper import lemma_9
from lemmacheck.bounds.proof import Therefore, Use

_SIMPLIFIED = {
    "B": Definition(
        "C*(sqrt(C) + lg**(1/4))/(sqrt(n)*m**(1/4)) + sqrt(C)/sqrt(n)",
        meaning="the right side of (4.14), where lg is log(n/delta)",
    )
}

remark = Claim(
    "remark-10",
    "The gain over the earlier bound",
    over="scalars",
    where=_SIMPLIFIED,
    given=["C > 0", "n >= 1", "m > 0", "0 <= lg <= C**2"],
    show="B <= 3*max(sqrt(C)/m**(1/4), 1/sqrt(C))*C/sqrt(n)",
    uses=["lemma-9"],
    note="The hidden constant is 3. The remark ignores the term lg^(1/4), which is fair when lg <= C^2; the factor is "
    "a gain only for 1 < C < sqrt(m).",
    printed=False,
)

algebra = Claim(
    "remark-10-algebra",
    "The right side of (4.13) is within a constant of that of (4.14)",
    over="scalars",
    where=_SIMPLIFIED,
    given=["C > 0", "n >= 1", "m > 0", "lg >= 0", "k >= 1", "0 < R2 <= k*C/sqrt(m)"],
    show="C*(m**(1/4)*sqrt(2*R2) + lg**(1/4))/(sqrt(n)*m**(1/4)) + sqrt(C)/sqrt(n) <= sqrt(2*k)*B",
    part_of="remark-10",
    note="The hidden constant is sqrt(2k).",
    printed=False,
)

eq_4_14 = replace(
    lemma_9.eq_4_13,
    id="eq-4.14",
    title="Lemma 9 when R2 is of order C/sqrt(m)",
    free={**lemma_9.lemma.free, "kappa": Free("2", meaning="the constant in the order of R2")},
    given=[*lemma_9.lemma.given, "R2 <= kappa*C/sqrt(m)"],
    show="rademacher_upper(C) <= sqrt(2*kappa)*(C*(sqrt(C) + log(n/delta)**(1/4))/(sqrt(n)*m**(1/4)) "
    "+ sqrt(C)/sqrt(n))",
    part_of="remark-10",
    printed=False,
    note="The display, with our value sqrt(2 kappa) for its hidden constant.",
    proof=[lemma_9.POSITIVE, Therefore("positive", lemma_9.eq_4_13, Use(algebra, lg="log(n/delta)", k="kappa"), "B")],
)
