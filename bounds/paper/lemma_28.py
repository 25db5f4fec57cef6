"""Lemma 28: solving a quadratic inequality."""

from lemmacheck.bounds.claim import Claim

lemma = Claim(
    "lemma-28",
    "Solving a quadratic inequality",
    over="scalars",
    given=["a >= 0", "b >= 0", "x**2 <= a*x + b"],
    show="x**2 <= a**2 + 2*b",
)
