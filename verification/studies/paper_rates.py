"""The rate checks of the paper's bounds on the population risk."""

from __future__ import annotations

from lemmacheck.bounds import Claim
from lemmacheck.bounds.paper import lemma_27
from lemmacheck.verification.harness.evidence.hidden.rates import Rate, Rates
from lemmacheck.verification.studies import paper_runs


def stopped_early(claim: Claim) -> str:
    """The same bound for a run that ends after sqrt(T) steps, whose risk is of the earlier order 1/sqrt(n)."""
    return str(claim.show).replace("mean_t(population_risk)", "mean_until(population_risk, sqrt(T))")


def divided(claim: Claim, factor: str) -> str:
    """The same bound, smaller by a factor."""
    left, right = str(claim.show).split("<=")
    return f"{left}<= ({right.strip()})/({factor})"


def in_n_and_margin(claim: Claim) -> Rates:
    """The distance D of the reference model is proportional to 1/gamma."""
    margin = "1/gamma" if "gamma" in claim.free else "D"
    return lambda seed, effort: [
        Rate("n", paper_runs.growing_sample(seed, effort), stopped_early(claim)),
        Rate(margin, paper_runs.shrinking_margin(seed, effort), divided(claim, margin)),
    ]


def of_lemma_27(seed: int, effort: str) -> list[Rate]:
    lemma = lemma_27.lemma
    without_complexity = "population_risk - risk <= sqrt(risk*b*log(2/delta)/n) + b*log(2/delta)/n"
    return [
        Rate("n", paper_runs.random_labels(seed, effort), divided(lemma, "n**(3/2)"), "n, in a fixed set"),
        Rate("n", paper_runs.memorised_labels(seed, effort), without_complexity, "n, in a set that fits any labels"),
    ]
