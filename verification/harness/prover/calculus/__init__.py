"""Proves inequalities by derivatives, limits and subdivision (docs/prover.md).

regions.py cuts the hypotheses into regions. On each, reading.py writes the difference of the two sides as a Function,
which is the normal form of functions.py. rules.py then proves its sign, where choices.py suggests.
"""

from lemmacheck.verification.harness.prover.calculus.regions import by_calculus

__all__ = ["by_calculus"]
