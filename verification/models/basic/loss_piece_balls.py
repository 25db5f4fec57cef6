"""A convex piecewise-quadratic shape phi, written out again in balls: from left to right, knot by knot."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate

from lemmacheck.verification.harness.balls.ball import Ball, maximum, minimum
from lemmacheck.verification.harness.balls.legality import require


class BallPieces:
    """`widths` and `rises` list the left side and then the right one, each from the minimiser outwards."""

    def __init__(self, widths: Sequence[list[Ball]], rises: Sequence[list[Ball]]) -> None:
        steepest = maximum(*(sum(side, Ball(0)) for side in rises))
        self.widths = widths[0][::-1] + widths[1]
        legal = all(width > 0 for width in self.widths) and all(rise >= 0 for side in rises for rise in side)
        require(legal and steepest > 0, "the loss needs positive widths, and rises that are >= 0 and not all 0")
        self.rises = [rise / steepest for rise in rises[0][::-1] + rises[1]]
        self.knots = list(accumulate(self.widths, initial=Ball(0)))
        self.slopes = list(accumulate(self.rises, initial=-sum(rises[0], Ball(0)) / steepest))
        self.smoothness = reduce(maximum, (rise / width for rise, width in zip(self.rises, self.widths, strict=True)))
        self.at_zero = reduce(maximum, (abs(self.slope(a)) - self._integral(a) for a in self._critical_points()))
        self.least = self.value(self.knots[len(widths[0])])

    def _critical_points(self) -> list[Ball]:
        """|phi'| - phi is largest at a knot, or where phi' = +-phi''."""
        points = list(self.knots)
        for knot, slope, width, rise in zip(self.knots, self.slopes, self.widths, self.rises, strict=False):
            points += [knot - slope * width / rise + sign for sign in (-1, 1) if rise > 0]
        return points

    def _integral(self, a: Ball) -> Ball:
        """Of phi' from 0 to a."""
        total = self.slopes[0] * minimum(a, 0) + self.slopes[-1] * maximum(a - self.knots[-1], 0)
        for knot, slope, width, rise in zip(self.knots, self.slopes, self.widths, self.rises, strict=False):
            covered = minimum(maximum(a - knot, 0), width)
            total += covered * (slope + rise * covered / (2 * width))
        return total

    def value(self, a: Ball) -> Ball:
        return self.at_zero + self._integral(a)

    def slope(self, a: Ball) -> Ball:
        pieces = zip(self.knots, self.widths, self.rises, strict=False)
        return sum((rise * minimum(maximum((a - knot) / width, 0), 1) for knot, width, rise in pieces), self.slopes[0])
