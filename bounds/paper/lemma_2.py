"""Lemma 2: few neurons of a Gaussian W1 start near any input's kink."""

from dataclasses import replace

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
    uses=["lemma-2-one-input"],
    note="The law is exact for orthogonal inputs; lemma-2-one-input and a union bound cover all others. The lemma "
    "does not list Assumption 2, but needs it.",
)

eq_4_1 = replace(lemma, id="eq-4.1", title="The count for all inputs at once", part_of="lemma-2", note="")

for_one_input = Claim(
    "lemma-2-one-input",
    "The count for one input, which the union bound adds up",
    over="initialisations",
    given=[one_input],
    show="kink_count(R1) <= C_R",
    probability="1 - delta/n",
    law=count_law("R1", "1"),
    part_of="lemma-2",
    printed=False,
)
