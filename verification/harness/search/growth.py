"""Takes a search to larger sizes, from the tightest instances so far: each size alone, all but one, and all together.

A ladder is climbed as far as the budget allows, and beyond that for as long as the ratio rises. The shares of
the budget below affect only how much is found.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS
from lemmacheck.verification.harness.search.driver import Aim, Record, Search
from lemmacheck.verification.harness.search.ladders import (
    FACTOR,
    Ladder,
    above,
    growing_sizes,
    ladders,
    long_shapes,
    middling_shapes,
    named_shapes,
    shapes_between,
    stops_midway,
)
from lemmacheck.verification.harness.search.leaders import Leaders
from lemmacheck.verification.harness.search.restarts import start_afresh
from lemmacheck.verification.harness.search.rungs import (
    LEAST_SHARE,
    PATTERNED,
    Rung,
    Scout,
    least_batch_cost,
    space_for,
)
from lemmacheck.verification.harness.search.shapes import allowed_sizes, is_cut_short, step_cost
from lemmacheck.verification.harness.search.trend import MET, Trend, is_rising
from lemmacheck.verification.harness.search.trial import INFEASIBLE

_BETWEEN_SHARE, _LADDERS_SHARE = 0.1, 0.8  # of the budget. The longest runs overdraw theirs
_FRESH_SHARE, _LONG_SHARE = 1.25, 0.5  # for fresh starts at middling sizes, and on a long run
_DEAREST_SHARE = 0.4  # a rung on which one small batch costs more of the budget is left out
_LARGEST_BATCH = 260_000  # and one on which it costs more than this always is: it would take a gigabyte
_LARGEST_DRAWS = 80_000  # the same for its random instances, which take more memory for their cost
_LAST_RUNGS, _SECOND_LOOK = 3, 2  # a trend rests on so many, and each may get so many times its share again
_RISING_BONUS = 2  # times its share, for a rung on which the ratio has risen


def _is_too_large(space: Space, cost: float) -> bool:
    return cost > _LARGEST_BATCH or (space.draws > 1 and cost - step_cost(space) > _LARGEST_DRAWS)


class Growth:
    def __init__(self, search: Search, budget: float) -> None:
        self.search, self.budget = search, budget
        self.others: list[Rung] = []  # on no ladder
        self.below = {finding.goal: finding.tightness for finding in search.own_findings}
        self.ladders = [ladder for ladder in ladders(search) if ladder.plan]
        self.leaders = Leaders(search, budget, self.below, self.ladders, self.others)
        self.share = _LADDERS_SHARE * budget / max(sum(len(ladder.plan) for ladder in self.ladders), 1)

    def run(self) -> None:
        """Level by level, so that a violation is met at about its smallest size."""
        self._between()
        for level in range(max((len(ladder.plan) for ladder in self.ladders), default=0)):
            for ladder in self.ladders:
                if len(ladder.rungs) == level < len(ladder.plan) and not (ladder.ended or self.search.refuted):
                    self._climb(ladder)
        self._start_afresh()
        self.leaders.resize()
        self.leaders.follow_while_rising()
        for goal in self.search.goals:
            self._climb_from_the_best(goal)
            self.leaders.press(goal)
            self._scout(goal)
        for finding in self.search.own_findings if not self.search.refuted else ():
            finding.trends += [self._trend(ladder, finding.goal) for ladder in self.ladders if ladder.rungs]

    def _between(self) -> None:
        search, budget = self.search, _BETWEEN_SHARE * self.budget
        between = list(shapes_between(search))[: int(budget / LEAST_SHARE)]
        tried = [home.space.sizes for home in search.homes]
        for sizes in (allowed_sizes(search.goals[0], each) for each in (*between, *named_shapes(search))):
            if sizes not in tried and not search.refuted:
                tried.append(sizes)
                share = max(budget / (PATTERNED + 1), LEAST_SHARE)
                self.others.append(rung := Rung(search, space_for(search, sizes), share))
                search.spend(rung, share)

    def _start_afresh(self) -> None:
        search = self.search
        for _ in search.tries():
            self.others += start_afresh(search, list(middling_shapes(search)), _FRESH_SHARE * self.budget)
        self.others += start_afresh(search, list(long_shapes(search)), _LONG_SHARE * self.budget)

    def _rising(self, ladder: Ladder) -> bool:
        """From the rung before, or on the first rung from the small instances."""
        return any(is_rising([below, *ladder.worst(goal)]) for goal, below in self.below.items())

    def _climb(self, ladder: Ladder) -> None:
        search = self.search
        space = space_for(search, ladder.plan[len(ladder.rungs)])
        reached = any(finding.met for finding in search.own_findings)
        cost = least_batch_cost(space)
        is_wanted = cost <= _DEAREST_SHARE * self.budget or not reached or self._rising(ladder)
        if not is_wanted or _is_too_large(space, cost):
            return
        ladder.rungs.append(rung := Rung(search, space, self.share, origin=ladder.rungs[-1] if ladder.rungs else None))
        search.spend(rung, self.share)
        if self._rising(ladder) and rung.batch_cost <= _RISING_BONUS * self.share:
            search.spend(rung, _RISING_BONUS * self.share)
        ladder.ended = reached and not rung.feasible

    def _climb_from_the_best(self, goal: Goal) -> None:
        """A slip may need sizes in some relation. So a shape that beats the small ones grows in each, and in all."""
        growing = tuple(growing_sizes(self.search))
        for names in dict.fromkeys([*((name,) for name in growing), growing]) if growing else ():
            best = max(self.leaders.rungs(), key=lambda rung: rung.ratio(goal), default=None)
            if best and is_rising([self.below[goal], best.ratio(goal)]) and best.ratio(goal) < MET:
                self._climb_on(best, names, goal)

    def _climb_on(self, start: Rung, names: tuple[str, ...], goal: Goal) -> None:
        """On the shapes that are new, until the ratio falls."""
        tried = [rung.space.sizes for rung in self.leaders.rungs()]
        plan = [sizes for sizes in above(goal, start.space.sizes, names) if sizes not in tried]
        self.ladders.append(ladder := Ladder(names, [start.space.sizes, *plan], [start], is_branch=True))
        for level in range(1, len(ladder.plan)):
            has_fallen = is_rising([ladder.rungs[-1].ratio(goal), ladder.worst(goal)[-1]])
            if len(ladder.rungs) == level and not (has_fallen or self.search.refuted):
                self._climb(ladder)

    def _scout(self, goal: Goal) -> None:
        """Where cost has ended every ladder of a size early, two of the furthest instances go on alone."""
        aim, homes = Aim(goal, None), [*self.search.homes, *self.leaders.rungs()]
        records = [home.records[aim] for home in homes if aim in home.records and home.records[aim].score < INFEASIBLE]
        for name in (name for name in growing_sizes(self.search) if name != STEPS and records):
            furthest = max(record.home.space.sizes[name] for record in records)
            if allowed_sizes(goal, {name: FACTOR * furthest})[name] > furthest:
                far = [record for record in records if FACTOR * record.home.space.sizes[name] >= furthest]
                tightest = min(far, key=lambda record: record.score)
                cheapest = min(far, key=lambda record: record.home.space.cost)
                for record in [tightest] if tightest is cheapest else [tightest, cheapest]:
                    self._scout_along(name, goal, record)

    def _scout_along(self, name: str, goal: Goal, record: Record) -> None:
        search, start = self.search, record.home.space.sizes
        self.ladders.append(ladder := Ladder((name,), [start, *above(goal, start, [name])], is_branch=True))
        for space in (space_for(search, sizes) for sizes in ladder.plan):
            cost = least_batch_cost(space, 1)
            if search.refuted or cost > _DEAREST_SHARE * self.budget or _is_too_large(space, cost):
                return
            ladder.rungs.append(scout := Scout(search, space, goal, record))
            scout.step()

    def look_again(self, goal: Goal, rungs: Sequence[Rung]) -> None:
        """Each of the last rungs is searched from the ladder's worst instance, so that none is behind by bad luck."""
        for rung in rungs[-_LAST_RUNGS:]:
            best = max(rungs, key=lambda each: each.ratio(goal))
            if rung is not best:
                for island in range(len(rung.aims)):
                    rung.settle(island, Aim(goal, None), best.tightest(goal))
                self.search.spend(rung, _SECOND_LOOK * self.share)

    def _trend(self, ladder: Ladder, goal: Goal) -> Trend:
        if self._trend_so_far(ladder, goal).overtakes:
            self.look_again(goal, ladder.rungs)
        return self._trend_so_far(ladder, goal)

    def _is_as_tight_at_half(self, ladder: Ladder, goal: Goal) -> bool:
        """Then the rungs below were behind only since their sizes do not divide evenly, as an odd n does not by 2."""
        top = ladder.rungs[-1]
        if not self.search.kind.exact or top.ratio(goal) < ladder.worst(goal)[-1]:
            return False
        half = allowed_sizes(goal, {**top.space.sizes, **{name: top.space.sizes[name] // 2 for name in ladder.names}})
        is_smaller = all(PATTERNED <= half[name] < top.space.sizes[name] for name in ladder.names)
        return is_smaller and math.isclose(top.ratio_at(goal, half), top.ratio(goal))

    def _trend_so_far(self, ladder: Ladder, goal: Goal) -> Trend:
        """The ratios of a few draws are too noisy for any rise to count beneath that of the small instances."""
        sizes = [max(rung.space.sizes[name] for name in ladder.names) for rung in ladder.rungs]
        worst, top, below = ladder.worst(goal), ladder.rungs[-1], self.below[goal]
        if not self.search.kind.exact:
            worst = [max(ratio, below) for ratio in worst]
        at_limit = top.feasible and any(is_cut_short(goal, name, top.space.sizes[name]) for name in ladder.names)
        at_limit &= not any(stops_midway(ladder, name) for name in ladder.names)
        if at_limit and is_rising(worst) and self._is_as_tight_at_half(ladder, goal):
            worst[-2] = worst[-1]
        own: list[float] = []
        if at_limit and is_rising(worst) and all(size >= PATTERNED for size in sizes[-_LAST_RUNGS:]):
            own = [top.ratio_at(goal, rung.space.sizes) for rung in ladder.rungs[-_LAST_RUNGS:]]
            worst[-_LAST_RUNGS:-1] = np.maximum(worst[-_LAST_RUNGS:-1], own[:-1]).tolist()
        return Trend(ladder.names, sizes, worst, own, at_limit, below)


class GrowthWhileRising(Growth):
    """For a search beside the main one, which has covered the sizes. A ladder ends where its ratio stops rising."""

    def _climb(self, ladder: Ladder) -> None:
        if not ladder.rungs or self._rising(ladder):
            super()._climb(ladder)

    def _start_afresh(self) -> None:
        pass

    def _scout(self, goal: Goal) -> None:
        pass


def grow(search: Search, budget: float, how: type[Growth] = Growth) -> None:
    """After `search.run`. It adds to the trends of the claim's own findings."""
    if not search.refuted and search.homes:
        with np.errstate(all="ignore"):
            how(search.only(search.goals), budget).run()
