"""The rate checks that the paper's bounds on the mean population risk share."""

from __future__ import annotations

from collections.abc import Callable

from lemmacheck.bounds import Claim
from lemmacheck.verification.harness.evidence.rates import Rate
from lemmacheck.verification.studies import paper_runs

Rates = Callable[[int, str], list[Rate]]


def stopped_early(claim: Claim) -> str:
    """The same bound for a run that ends after T^(1/4) steps."""
    return str(claim.show).replace("mean_t(population_risk)", "mean_until(population_risk, T**(1/4))")


def divided(claim: Claim, factor: str) -> str:
    """The same bound, smaller by a factor."""
    left, right = str(claim.show).split("<=")
    return f"{left}<= ({right.strip()})/({factor})"


def in_n_and_margin(claim: Claim) -> Rates:
    """The distance D of the reference model is proportional to 1/gamma."""
    margin = "1/gamma" if "gamma" in claim.free else "D"
    return lambda seed, effort: [
        Rate("n", paper_runs.growing_sample(seed, effort), stopped_early(claim)),
        Rate("n", paper_runs.unseen_support(seed, effort), divided(claim, "n**(3/2)"), "n, on a far larger support"),
        Rate(margin, paper_runs.shrinking_margin(seed, effort), divided(claim, f"({margin})**2")),
    ]
