"""Takes a search to larger sizes, from the tightest instances so far: each size alone, all but one, and all together.

A ladder is climbed as far as the budget allows, and beyond that for as long as the ratio rises. The shares of
the budget below affect only how much is found.
"""

from __future__ import annotations

import numpy as np

from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS, Sizes
from lemmacheck.verification.harness.search.driver import Record, Search, SpaceSearch
from lemmacheck.verification.harness.search.ladders import (
    Ladder,
    growing_sizes,
    ladders,
    named_shapes,
    neighbour,
    shapes_between,
    stops_midway,
)
from lemmacheck.verification.harness.search.resizing import best_sizes
from lemmacheck.verification.harness.search.rungs import PATTERNED, Rung, least_batch_cost
from lemmacheck.verification.harness.search.shapes import allowed_sizes, priced_space
from lemmacheck.verification.harness.search.trend import RISE, Trend, is_rising

_BETWEEN_SHARE, _LADDERS_SHARE = 0.1, 0.8  # of the budget. The longest runs overdraw theirs
_LEADERS_SHARE, _TURNS = 0.6, 16  # for the shapes that did best and their neighbours, in so many turns
_NEIGHBOUR_CHANCE, _NEIGHBOURS_TRIED = 0.5, 8  # that a turn goes to a new shape, and how many are drawn for it
_FURTHER_ROUNDS, _LONG_TURNS = 2, 4  # for as long as the last round raised a ratio
_NEAR, _FEW_GENERATIONS, _PRESSINGS = 0.7, 8, 4  # a run with this ratio after so few gets up to so many more turns
_RESIZING_SHARE = 0.04  # for finding the best shape for one instance
_LEAST_BATCHES = 10  # a new shape on which a turn does not buy so many small batches gets none
_OVERDRAFT = 1.5  # times a turn: the most that one batch may cost on a shape that holds a record
_TIGHTEST = 3  # so many rungs lead by their ratio
_LEAST_SHARE = 2000  # a shape is not worth setting up for less
_DEAREST_SHARE = 0.4  # a rung on which one small batch costs more of the budget is left out
_LARGEST_BATCH = 260_000  # and one on which it costs more than this always is: it would take a gigabyte
_RISING_BONUS = 2  # times its share, for a rung on which the ratio has risen


def _space(search: Search, sizes: Sizes) -> Space:
    return search.kind.priced(search.goals[0], priced_space(search.goals, sizes))


def _is_affordable(space: Space, share: float) -> bool:
    return _LEAST_BATCHES * least_batch_cost(space) <= share


class Growth:
    def __init__(self, search: Search, budget: float) -> None:
        self.search, self.budget = search, budget
        self.others: list[Rung] = []  # on no ladder
        self.below = {finding.goal: finding.tightness for finding in search.own_findings}
        self.ladders = [ladder for ladder in ladders(search) if ladder.plan]
        self.share = _LADDERS_SHARE * budget / max(sum(len(ladder.plan) for ladder in self.ladders), 1)

    def run(self) -> None:
        """Level by level, so that a violation is met at about its smallest size."""
        self._between()
        for level in range(max((len(ladder.plan) for ladder in self.ladders), default=0)):
            for ladder in self.ladders:
                if len(ladder.rungs) == level < len(ladder.plan) and not (ladder.ended or self.search.refuted):
                    self._climb(ladder)
        self._resize()
        self._follow_while_rising()
        for goal in self.search.goals:
            self._run_longer(goal)
            self._press(goal)
        for finding in self.search.own_findings if not self.search.refuted else ():
            finding.trends = [self._trend(ladder, finding.goal) for ladder in self.ladders if ladder.rungs]

    def _between(self) -> None:
        search, budget = self.search, _BETWEEN_SHARE * self.budget
        between = list(shapes_between(search))[: int(budget / _LEAST_SHARE)]
        tried = [home.space.sizes for home in search.homes]
        for sizes in (allowed_sizes(search.goals[0], each) for each in (*between, *named_shapes(search))):
            if sizes not in tried and not search.refuted:
                tried.append(sizes)
                share = max(budget / (PATTERNED + 1), _LEAST_SHARE)
                self.others.append(rung := Rung(search, _space(search, sizes), share))
                search.spend(rung, share)

    def _rising(self, ladder: Ladder) -> bool:
        return any(is_rising(ladder.worst(goal, below)) for goal, below in self.below.items())

    def _climb(self, ladder: Ladder) -> None:
        search = self.search
        space = _space(search, ladder.plan[len(ladder.rungs)])
        reached = any(finding.met for finding in search.own_findings)
        cost = least_batch_cost(space)
        is_wanted = cost <= _DEAREST_SHARE * self.budget or not reached or self._rising(ladder)
        if is_wanted and cost <= _LARGEST_BATCH:
            self.add_rung(ladder)

    def add_rung(self, ladder: Ladder) -> None:
        search = self.search
        space = _space(search, ladder.plan[len(ladder.rungs)])
        reached = any(finding.met for finding in search.own_findings)
        ladder.rungs.append(rung := Rung(search, space, self.share, below=ladder.rungs[-1] if ladder.rungs else None))
        search.spend(rung, self.share)
        if self._rising(ladder) and rung.batch_cost <= _RISING_BONUS * self.share:
            search.spend(rung, _RISING_BONUS * self.share)
        ladder.ended = reached and not rung.feasible

    def _follow_while_rising(self) -> None:
        before = self._tightness()
        self._follow_leaders()
        if any(finding.met and finding.is_thin for finding in self.search.own_findings):
            self._follow_leaders()
        for _ in range(_FURTHER_ROUNDS):
            if not any(map(is_rising, zip(before, self._tightness(), strict=True))):
                return
            before = self._tightness()
            self._resize()
            self._follow_leaders(_LONG_TURNS)

    def _run_longer(self, goal: Goal) -> None:
        """If a run of some other shape beats the longest ladder of steps, that shape is taken to longer runs too."""
        over_time = [ladder for ladder in self.ladders if ladder.names == (STEPS,)]
        longest = max(over_time, key=lambda ladder: len(ladder.plan), default=None)
        best = max(self._rungs(), key=lambda rung: rung.ratio(goal), default=None)
        if not (longest and best and is_rising([longest.worst(goal, self.below[goal])[-1], best.ratio(goal)])):
            return
        home = next((ladder for ladder in over_time if best in ladder.rungs), None)
        if home is None:
            self.ladders.append(home := Ladder((STEPS,), []))
        home.plan = [{**best.space.sizes, STEPS: step[STEPS]} for step in longest.plan]
        for level in range(len(home.rungs), len(home.plan)):
            if len(home.rungs) == level and not (home.ended or self.search.refuted):
                self._climb(home)

    def _press(self, goal: Goal) -> None:
        """A long run gets few generations. If one has come near the bound, the cheapest such gets more."""
        long_runs = [rung for rung in self._rungs() if rung.generations < _FEW_GENERATIONS and rung.space.run_cost]
        best = max((rung.ratio(goal) for rung in long_runs), default=0)
        if not (_NEAR < best < 1 - RISE and is_rising([self.below[goal], best])):
            return
        near = (rung for rung in long_runs if rung.ratio(goal) >= _NEAR * best and rung.ratio(goal) > self.below[goal])
        rung = min(near, key=lambda rung: (rung.ratio(goal) < _NEAR, rung.batch_cost))
        for _ in range(_PRESSINGS):
            before = rung.ratio(goal)
            self.search.spend(rung, self.budget / 2)
            if not is_rising([before, rung.ratio(goal)]):
                return

    def _tightness(self) -> list[float]:
        return [finding.tightness for finding in self.search.own_findings]

    def _rungs(self) -> list[Rung]:
        return [*self.others, *(rung for ladder in self.ladders for rung in ladder.rungs)]

    def _resize(self) -> None:
        """Takes the tightest instances to the shapes that suit them best, and searches on from there."""
        search, share = self.search, _LEADERS_SHARE * self.budget / _TURNS
        for goal in search.goals:
            tightest = sorted(self._rungs(), key=lambda rung: -rung.ratio(goal))
            for rung in [rung for rung in tightest if rung.is_patterned and rung.ratio(goal) > 0][:_TIGHTEST]:
                if search.refuted or share < _LEAST_SHARE:
                    return
                sizes = best_sizes(rung, goal, _RESIZING_SHARE * self.budget / len(search.goals))
                if sizes != rung.space.sizes:
                    self.others.append(there := Rung(search, _space(search, sizes), share))
                    there.arrivals[len(there.aims) - 1] = there.heirs(Record(0, rung, rung.tightest[goal][1]))
                    search.spend(there, share)

    def _follow_leaders(self, most_turns: int = _TURNS) -> None:
        """Each turn goes to a shape that leads, or to a neighbour of one. So several sizes can grow together."""
        search, turns = self.search, min(most_turns, int(_LEADERS_SHARE * self.budget / _LEAST_SHARE))
        for _ in range(turns if growing_sizes(search) else 0):
            share = _LEADERS_SHARE * self.budget / turns
            if search.refuted or not (leaders := self._leaders(share)):
                return
            home = search.pick(leaders)
            if not isinstance(home, Rung) or search.rng.random() < _NEIGHBOUR_CHANCE:
                home = self._beside(home, share)
            search.spend(home, share)

    def _beside(self, home: SpaceSearch, share: float) -> SpaceSearch:
        """A search on a neighbouring shape, if one is affordable."""
        for _ in range(_NEIGHBOURS_TRIED):
            space = _space(self.search, neighbour(self.search, home.space.sizes))
            if _is_affordable(space, share) and space.sizes != home.space.sizes:
                self.others.append(Rung(self.search, space, share / 2))
                return self.others[-1]
        return home

    def _leaders(self, share: float) -> list[SpaceSearch]:
        """The shapes that hold a record, and those with the largest ratios."""
        search = self.search
        rungs = [rung for rung in self._rungs() if rung.feasible and rung.batch_cost <= _OVERDRAFT * share]
        holders = [record.home for record in search.records.values() if record.home in (*rungs, *search.homes)]
        goal = search.pick(search.goals)
        cheap = [rung for rung in rungs if _is_affordable(rung.space, share) and rung.ratio(goal) > 0]
        tightest = sorted(cheap, key=lambda rung: -rung.ratio(goal))[:_TIGHTEST]
        return [*dict.fromkeys(holders), *tightest]

    def _trend(self, ladder: Ladder, goal: Goal) -> Trend:
        sizes = [max(rung.space.sizes[name] for name in ladder.names) for rung in ladder.rungs]
        worst, top = ladder.worst(goal, self.below[goal])[1:], ladder.rungs[-1]
        at_limit = top.feasible and any(top.space.sizes[name] >= goal.domain.sizes[name].most for name in ladder.names)
        at_limit &= not any(stops_midway(ladder, name) for name in ladder.names)
        own: list[float] = []
        if at_limit and is_rising(worst) and all(size >= PATTERNED for size in sizes[-3:]):
            ratio, genes = top.tightest[goal]
            own = [float(top.rebuilt(genes[None], rung.space.sizes).tightness(goal)[0]) for rung in ladder.rungs[-3:-1]]
            worst[-3:-1] = np.maximum(worst[-3:-1], own).tolist()
            own.append(ratio)
        return Trend(ladder.names, sizes, worst, own, at_limit)


class GrowthWhileRising(Growth):
    """For a search beside the main one, which has covered the sizes. A ladder ends where its ratio stops rising."""

    def _climb(self, ladder: Ladder) -> None:
        if not ladder.rungs or self._rising(ladder):
            super()._climb(ladder)


def grow(search: Search, budget: float, how: type[Growth] = Growth) -> None:
    """After `search.run`. It sets the trends of the claim's own findings."""
    if not search.refuted and search.homes:
        with np.errstate(all="ignore"):
            how(search.only(search.goals), budget).run()
