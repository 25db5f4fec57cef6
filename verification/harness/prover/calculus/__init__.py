"""Proves inequalities by derivatives, limits and subdivision (docs/prover.md)."""

from lemmacheck.verification.harness.prover.calculus.regions import by_calculus

__all__ = ["by_calculus"]
