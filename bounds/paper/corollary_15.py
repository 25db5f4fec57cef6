"""Corollary 15: fast rates with high probability."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Listed
from lemmacheck.bounds.paper import corollary_7, theorem_14

corollary = Claim(
    "corollary-15",
    "Fast rates with high probability",
    where=notation.OF_REALISABILITY,
    free=notation.FREE_G,
    given=[*corollary_7.HYPOTHESES, notation.independent_reference, "eta*T == n"],
    show="mean_t(population_risk) <= L*g**2/n",
    probability="1 - delta",
    up_to="log(n)**3",
    uses=["theorem-14", "corollary-7"],
    erratum="The factor L should be 1 + L, as in the last display of the proof. Only the dependence on L is wrong; for "
    "a fixed loss nothing changes.",
)

repaired = replace(
    corollary,
    id="corollary-15-repaired",
    title="Fast rates, with 1 + L for L",
    given=[*corollary.given, theorem_14.lipschitz_loss],
    show="mean_t(population_risk) <= (1 + L)*g**2/n",
    erratum="",
    repairs="corollary-15",
    note="It also lists the Lipschitz hypothesis of Theorem 14, which the proof invokes.",
)

eq_5_29 = Listed("eq-5.29", "The choice of R2", "definition", part_of="corollary-15")
probability = Listed(
    "corollary-15-probability",
    "The union bound",
    "gap",
    "The statement has 1 - delta and the proof gives 1 - 4 delta. Rescaling delta, also in the width, closes the gap.",
    "corollary-15",
)
