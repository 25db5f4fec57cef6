"""Lemma 27: optimistic generalisation for a smooth loss."""

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Free, Hypothesis, Listed

IN_THE_SET = Hypothesis("W_t is in the set", "gap**2 <= C and drift <= C/sqrt(m)")
_BOUND = "sqrt(risk)*(sqrt(L*log(n)**3)*R + sqrt(b*log(2/delta)/n)) + L*log(n)**3*R**2 + b*log(2/delta)/n"

lemma = Claim(
    "lemma-27",
    "Optimistic bounds for smooth losses",
    free={"C": Free(latex=r"\mathfrak{C}", meaning="the squared radius of the set (4.12)")},
    where={
        "R": Definition("rademacher_lower(C)", r"\mathfrak{R}"),
        "b": Definition("loss_sup", r"\tilde{b}", "at most the largest loss on the set"),
    },
    given=[IN_THE_SET, notation.independent_reference],
    show=f"population_risk - risk <= {_BOUND}",
    probability="1 - delta/2",
    up_to="1",
    note="Cited from Srebro et al. (2010). It is checked at iterates that overfit random labels, and with lower "
    "bounds for R and b, which make it harder to pass.",
)

sampled = Claim(
    "lemma-27-sampled",
    "The probability of Lemma 27, with 3 for its hidden constant",
    free={"C": Free("max(gap**2, sqrt(m)*drift)", r"\mathfrak{C}", "the squared radius of the set (4.12)")},
    where={**lemma.where, "R": Definition("rademacher_upper(C)", r"\mathfrak{R}")},
    given=[IN_THE_SET],
    show=f"population_risk - risk <= 3*({_BOUND})",
    probability="1 - delta/2",
    random=["sample"],
    part_of="lemma-27",
    note="Only a stated constant has a probability that draws can test, and 3 is our choice. It is tested at the "
    "iterates, with an upper bound for R.",
    printed=False,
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
