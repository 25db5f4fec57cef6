"""Shows that a Function of one variable is positive on a closed interval, by halving the interval."""

from __future__ import annotations

from flint import arb, fmpq

from lemmacheck.verification.harness.prover.calculus.balls import Box
from lemmacheck.verification.harness.prover.calculus.elementary import derivative
from lemmacheck.verification.harness.prover.calculus.functions import Atom, Function

MAX_PIECES = 1500


def positive_between(function: Function, variable: Atom, low: fmpq, high: fmpq) -> bool:
    """On each piece it is enclosed by Taylor's formula about the middle, with a remainder of order 2."""
    slope = derivative(function, variable)
    curvature = derivative(slope, variable)
    pieces = [(low, high)]
    for _ in range(MAX_PIECES):
        start, end = pieces.pop()
        middle = (start + end) / 2
        centre, whole = Box({variable: arb(middle)}), Box({variable: arb(start).union(arb(end))})
        value, offset = centre.enclose(function), whole.values[variable] - arb(middle)
        if not value > 0:
            return False
        if not value + centre.enclose(slope) * offset + whole.enclose(curvature) * offset * offset / 2 > 0:
            pieces += [(start, middle), (middle, end)]
        if not pieces:
            return True
    return False
