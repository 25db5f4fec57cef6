"""What the tightest ratios at growing sizes say about the sizes beyond them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

RISE = 0.02  # of the last ratio: a smaller gain from one size to the next is the search's own noise
NEAR, MET = 0.7, 0.995  # the ratios from which a bound is worth more search, and from which it is met
_LUCKIEST = 1.1  # where lucky draws took a ratio above 1, a projection may err by as much, up to this
_FEW_RUNGS = 3  # a ratio is near 1 if its last growth would take it there in so many


def is_rising(ratios: Sequence[float]) -> bool:
    return len(ratios) >= 2 and ratios[-1] > 0 and ratios[-1] - ratios[-2] > RISE * ratios[-1]


def is_near(ratio: float) -> bool:
    """Whether it is what a search finds that has just missed a slip. A bound that is met exactly is seldom one."""
    return NEAR < ratio < MET


def projected(ratios: Sequence[float]) -> float:
    """Where ratios at evenly multiplied sizes end, if their gains go on shrinking as the last two did."""
    if len(ratios) < 3 or not is_rising(ratios) or not ratios[-2] - max(ratios[-3], 0) > RISE * ratios[-1]:
        return ratios[-1]
    earlier, later = ratios[-2] - max(ratios[-3], 0), ratios[-1] - ratios[-2]
    return math.inf if later >= earlier else ratios[-1] + later * later / (earlier - later)


@dataclass(frozen=True)
class Trend:
    """The tightness of one goal as some sizes grow together."""

    names: tuple[str, ...]
    sizes: Sequence[int]  # the largest of them, at each rung
    worst: Sequence[float]  # the largest ratio found at that rung or below
    of_the_tightest: Sequence[float]  # the last rung's tightest instance, rebuilt at the last rungs; only if rising
    at_limit: bool  # whether the search ended there, and not the hypotheses
    below: float  # the largest ratio of the small instances

    @property
    def rising(self) -> bool:
        return self.at_limit and is_rising(self.worst)

    @property
    def overtakes(self) -> bool:
        """Whether it heads past 1 by more than a projection errs. A sampled ratio may be above 1 with no trend."""
        if not (self.rising and self.of_the_tightest):
            return False
        limit = min(projected(self.worst), projected(self.of_the_tightest))  # one lucky find makes no trend
        by_luck = min(self.worst[-1], _LUCKIEST)
        passes_one = limit > max(1 + RISE / 2, by_luck, self.of_the_tightest[-1])
        return passes_one and self._stands_out(self.worst) and self._stands_out(self.of_the_tightest)

    def _stands_out(self, ratios: Sequence[float]) -> bool:
        """A rise far beneath the ratio of some small instance may be only the search's catching up."""
        last, before = ratios[-1], ratios[-2]
        return last > self.below or (before > 0 and last * (last / before) ** _FEW_RUNGS > 1)
