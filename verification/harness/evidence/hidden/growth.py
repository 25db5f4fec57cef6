"""The worst ratio against each size, on the search's own ladders."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.evidence.hidden.trends import FITTED, LEVEL, keeps_rising
from lemmacheck.verification.harness.search.growth import Growth
from lemmacheck.verification.harness.search.ladders import Ladder
from lemmacheck.verification.harness.search.rungs import Rung
from lemmacheck.verification.harness.search.shapes import allowed_sizes, is_cut_short
from lemmacheck.verification.harness.search.trend import is_rising

_STEEP = 1.2  # after such a gain over the last two rungs, a last rung that gains less may only have been searched less


class Curve(NamedTuple):
    """The worst ratio that was found at each value of something that grows."""

    along: str
    x: Floats
    worst: Floats
    rising: bool
    instance: Values | None = None  # at its last point

    def __str__(self) -> str:
        listed = ", ".join(f"{ratio:.3g}" for ratio in self.worst)
        return f"{listed} as {self.along} goes from {self.x[0]:.3g} to {self.x[-1]:.3g}"


class RateGrowth(Growth):
    """A ratio that rises is the only sign of a false rate."""

    def curves(self, goal: Goal, constant: int) -> Iterator[Curve]:
        """A short branch gives none: it starts where a ratio has risen, and could not show it to level off."""
        for ladder in self.ladders:
            rungs = [rung for rung in ladder.rungs if rung.ratio(goal) > 0]
            if len(rungs) >= (FITTED if ladder.is_branch else 1):
                curve = self._curve(goal, ladder, rungs, constant)
                if curve.rising and goal is self.search.goals[0] and not self.search.refuted:
                    self.look_again(goal, rungs)
                    curve = self._curve(goal, ladder, rungs, constant)
                yield curve

    def _curve(self, goal: Goal, ladder: Ladder, rungs: list[Rung], constant: int) -> Curve:
        """It ends at the ladder's worst instance if that is on one of the last two rungs: the last is searched least.

        That instance is rebuilt on the rungs below, so that a lucky find makes no rise.
        """
        best = max(rungs, key=lambda rung: rung.ratio(goal))
        rungs = rungs[:-1] if rungs[-2:-1] == [best] and len(rungs) > FITTED else rungs
        top = rungs[-1]
        rebuilt = [top.tightest_at(goal, rung.space.sizes) for rung in rungs[-FITTED:]]
        ratios = np.array([rung.ratio(goal) for rung in rungs])
        again = [trial.tightness(goal)[0] if trial.outcome(goal).passed[0] else 0 for trial in rebuilt]
        ratios[-FITTED:] = np.maximum(ratios[-FITTED:], again)
        worst = np.maximum.accumulate(ratios)
        x = np.array([max(rung.space.sizes[name] for name in ladder.names) for rung in rungs], float)

        last_gain = is_rising([max([self.below[goal], *worst[-2:-1]]), worst[-1]])
        # Beneath a greater ratio of some small instance, only a rise on every one of the last rungs counts.
        steady = len(worst) >= FITTED and is_rising(worst[:-1].tolist()) and is_rising(worst.tolist())
        at_the_top = len(ladder.rungs) == len(ladder.plan) and ladder.rungs[-1].feasible
        was_steady = len(worst) > FITTED and is_rising(worst[:-2].tolist()) and is_rising(worst[:-1].tolist())
        steep = (steady or was_steady) and worst[-1] > _STEEP * worst[-FITTED]
        unsettled = (steady or (last_gain and at_the_top)) and keeps_rising(x, worst)
        rising = _is_open(goal, ladder) and bool(steep or unsettled)
        if rising and len(x) == FITTED and np.allclose(again, worst, rtol=LEVEL):
            x, worst = _finer(goal, top, ladder, x)
        return Curve(" and ".join(ladder.names), x, constant * worst, rising, rebuilt[-1].values(0))


def _finer(goal: Goal, top: Rung, ladder: Ladder, x: Floats) -> tuple[Floats, Floats]:
    """One instance that is the worst on every rung, also between them. More points tell a power from a logarithm."""
    sizes = np.geomspace(x[0], x[-1], 2 * len(x) - 1).round().astype(int).tolist()
    shapes = [allowed_sizes(goal, {**top.space.sizes, **dict.fromkeys(ladder.names, size)}) for size in sizes]
    ratios = [top.tightest_at(goal, shape).tightness(goal)[0] for shape in shapes]
    return np.array([max(shape[name] for name in ladder.names) for shape in shapes], float), np.array(ratios)


def _is_open(goal: Goal, ladder: Ladder) -> bool:
    """Whether it is the search that ends the ladder. A ratio may well rise up to a size that a hypothesis sets."""
    return any(is_cut_short(goal, name, ladder.plan[-1][name]) for name in ladder.names)
