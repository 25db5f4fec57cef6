"""Lemma 2: few neurons of a Gaussian W1 start near any input's kink."""

from lemmacheck.bounds.claim import Binomial, Claim
from lemmacheck.bounds.notation import one_input


def count_law(radius: str, copies: str) -> Binomial:
    """Twins count twice, so there are m/2 independent trials. Orthogonal inputs give independent copies."""
    return Binomial(f"kink_count({radius})", "m/2", f"erf({radius}/sqrt(2))", times="2", copies=copies)


lemma = Claim(
    "lemma-2",
    "Few neurons start near a kink",
    over="initialisations",
    show="kink_count(R1) <= C_R",
    probability="1 - delta",
    law=count_law("R1", "n"),
    uses=["eq-4.1"],
    note="The law is exact for orthogonal inputs; eq-4.1 and a union bound cover all others. The lemma does not list "
    "Assumption 2, but needs it.",
)

eq_4_1 = Claim(
    "eq-4.1",
    "The count for one input, which the union bound adds up",
    over="initialisations",
    given=[one_input],
    show="kink_count(R1) <= C_R",
    probability="1 - delta/n",
    law=count_law("R1", "1"),
    part_of="lemma-2",
)
