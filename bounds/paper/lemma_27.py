"""Lemma 27: optimistic generalisation for a smooth loss."""

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Free, Hypothesis, Listed

lemma = Claim(
    "lemma-27",
    "Optimistic bounds for smooth losses",
    free={"C": Free(latex=r"\mathfrak{C}", meaning="the squared radius of the set (4.12)")},
    where={
        "R": Definition("rademacher_lower(C)", r"\mathfrak{R}"),
        "b": Definition("loss_sup", r"\tilde{b}", "at most the largest loss on the set"),
    },
    given=[Hypothesis("W_t is in the set", "gap**2 <= C and drift <= C/sqrt(m)"), notation.independent_reference],
    show="population_risk - risk <= sqrt(risk)*(sqrt(L*log(n)**3)*R + sqrt(b*log(2/delta)/n)) + L*log(n)**3*R**2 "
    "+ b*log(2/delta)/n",
    probability="1 - delta/2",
    up_to="1",
    note="Cited from Srebro et al. (2010). It is checked at iterates that overfit random labels, and with lower "
    "bounds for R and b, which make it harder to pass.",
)

root = Listed(
    "lemma-27-root",
    "The complexity under the root",
    "typo",
    "As transcribed the root covers the complexity too, and then (5.20) does not follow. This is almost surely the "
    "transcription's slip; the checks put it outside.",
    "lemma-27",
    weight="transcription",
)
