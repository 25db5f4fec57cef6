"""Corollary 15: fast rates with high probability."""

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Listed
from lemmacheck.bounds.paper import corollary_7

corollary = Claim(
    "corollary-15",
    "Fast rates with high probability",
    where=notation.OF_REALISABILITY,
    free=notation.FREE_G,
    given=[*corollary_7.HYPOTHESES, notation.independent_reference, "eta*T == n", notation.large_sample],
    show="mean_t(population_risk) <= L*g**2/n",
    probability="1 - delta",
    up_to="log(2*n)**3*log(2/delta)**3",
    uses=["theorem-14", "corollary-7"],
    note="The row hidden-constants says how O~ is read.",
)

dependence = Listed(
    "corollary-15-dependence",
    "The factor L is not the whole dependence on the loss",
    "prose",
    "The hidden constant depends on the loss too, through the 12 eta of (5.28) and the l(0) of (5.26). If the loss "
    "varied with n, neither L nor 1 + L would bound it, here or in Theorem 14. For a fixed loss nothing is wrong.",
    "corollary-15",
)
lipschitz = Listed(
    "corollary-15-lipschitz",
    "Theorem 14 is invoked without its Lipschitz hypothesis",
    "gap",
    "Theorem 14 assumes a Lipschitz loss, and Corollary 15 does not. Assuming it closes the gap, and so does "
    "b_* = 2 l(0) + L g^2 from eq-5.26-repaired, which needs no such hypothesis.",
    "corollary-15",
)

eq_5_29 = Listed("eq-5.29", "The choice of R2", "definition", part_of="corollary-15")
probability = Listed(
    "corollary-15-probability",
    "The union bound",
    "gap",
    "The statement has 1 - delta and the proof gives 1 - 4 delta. Rescaling delta, also in the width, closes the gap.",
    "corollary-15",
)
