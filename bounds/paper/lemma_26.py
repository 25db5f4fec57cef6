"""Lemma 26: Bernstein's inequality."""

from lemmacheck.bounds.claim import Binomial, Claim, Definition, Hypothesis

lemma = Claim(
    "lemma-26",
    "Bernstein's inequality",
    over="scalars",
    where={
        "variance": Definition(
            "4*b**2*p*(1 - p)", r"\operatorname{Var}(\xi)", "for xi = b with probability p, and -b otherwise"
        )
    },
    given=[
        Hypothesis(
            "Parameters",
            "n >= 1 and b > 0 and 0 < p < 1 and 0 < delta < 1",
            "n >= 1 and b > 0, and p and delta are in (0, 1).",
            "construction",
        )
    ],
    show="deviation <= 2*b*log(2/delta)/(3*n) + sqrt(2*variance*log(2/delta)/n)",
    probability="1 - delta",
    law=Binomial("deviation", "n", "p", times="2*b/n", centred=True),
    note="deviation is the distance of the sample mean from the mean. The law is exact for two-valued variables, which "
    "are the extreme case.",
)
