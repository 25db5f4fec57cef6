"""Spends a growth's last budget on the shapes that did best. The numbers below affect only how much is found."""

from __future__ import annotations

from dataclasses import dataclass

from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.search.driver import Aim, Search, SpaceSearch
from lemmacheck.verification.harness.search.ladders import (
    Ladder,
    growing_sizes,
    neighbour,
)
from lemmacheck.verification.harness.search.resizing import best_sizes
from lemmacheck.verification.harness.search.rungs import LEAST_SHARE, Rung, least_batch_cost, space_for
from lemmacheck.verification.harness.search.trend import NEAR, is_near, is_rising

_LEADERS_SHARE, _TURNS = 0.6, 16  # for the shapes that did best and their neighbours, in so many turns
_NEIGHBOUR_CHANCE, _NEIGHBOURS_TRIED = 0.5, 8  # that a turn goes to a new shape, and how many are drawn for it
_FURTHER_ROUNDS, _LONG_TURNS = 2, 4  # for as long as the last round raised a ratio
_FEW_GENERATIONS, _PRESSINGS = 8, 4  # a run that is near its bound after so few gets up to so many more turns
_RESIZING_SHARE = 0.04  # for finding the best shape for one instance
_LEAST_BATCHES = 10  # a new shape on which a turn does not buy so many small batches gets none
_OVERDRAFT = 1.5  # times a turn: the most that one batch may cost on a shape that holds a record
_TIGHTEST = 3  # so many rungs lead by their ratio


def _is_affordable(space: Space, share: float) -> bool:
    return _LEAST_BATCHES * least_batch_cost(space) <= share


@dataclass
class Leaders:
    search: Search
    budget: float
    below: dict[Goal, float]  # the tightness of the small instances
    ladders: list[Ladder]
    others: list[Rung]  # on no ladder; new shapes join these

    def rungs(self) -> list[Rung]:
        return [*self.others, *(rung for ladder in self.ladders for rung in ladder.rungs)]

    def resize(self) -> None:
        """Takes the tightest instances to the shapes that suit them best, and searches on from there."""
        search, share = self.search, _LEADERS_SHARE * self.budget / _TURNS
        for goal in search.goals:
            tightest = sorted(self.rungs(), key=lambda rung: -rung.ratio(goal))
            for rung in [rung for rung in tightest if rung.is_patterned and rung.ratio(goal) > 0][:_TIGHTEST]:
                if search.refuted or share < LEAST_SHARE:
                    return
                sizes = best_sizes(rung, goal, _RESIZING_SHARE * self.budget / len(search.goals))
                if sizes != rung.space.sizes:
                    self.others.append(there := Rung(search, space_for(search, sizes), share, origin=rung))
                    there.settle(0, Aim(goal, None), rung.tightest(goal))
                    search.spend(there, share)

    def follow_while_rising(self) -> None:
        before = self._tightness()
        self._follow_leaders()
        if any(finding.met and finding.is_thin for finding in self.search.own_findings):
            self._follow_leaders()
        for _ in range(_FURTHER_ROUNDS):
            if not any(map(is_rising, zip(before, self._tightness(), strict=True))):
                return
            before = self._tightness()
            self.resize()
            self._follow_leaders(_LONG_TURNS)

    def press(self, goal: Goal) -> None:
        """A long run gets few generations. If one has come near the bound, the cheapest such gets more.

        If it then still lags behind dearer ones, its run is too short, and the cheapest of those gets more too.
        """
        long_runs = [rung for rung in self.rungs() if rung.generations < _FEW_GENERATIONS and rung.space.run_cost]
        best = max((rung.ratio(goal) for rung in long_runs), default=0)
        if not (is_near(best) and is_rising([self.below[goal], best])):
            return
        near = [rung for rung in long_runs if rung.ratio(goal) >= NEAR * best and rung.ratio(goal) > self.below[goal]]
        self._press(cheapest := min(near, key=lambda rung: (rung.ratio(goal) < NEAR, rung.batch_cost)), goal)
        if ahead := [rung for rung in near if is_rising([cheapest.ratio(goal), rung.ratio(goal)])]:
            self._press(min(ahead, key=lambda rung: rung.batch_cost), goal)

    def _press(self, rung: Rung, goal: Goal) -> None:
        for _ in range(_PRESSINGS):
            before = rung.ratio(goal)
            self.search.spend(rung, self.budget / 2)
            if not is_rising([before, rung.ratio(goal)]):
                return

    def _tightness(self) -> list[float]:
        return [finding.tightness for finding in self.search.own_findings]

    def _follow_leaders(self, most_turns: int = _TURNS) -> None:
        """Each turn goes to a shape that leads, or to a neighbour of one. So several sizes can grow together."""
        search, turns = self.search, min(most_turns, int(_LEADERS_SHARE * self.budget / LEAST_SHARE))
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
            space = space_for(self.search, neighbour(self.search, home.space.sizes))
            if _is_affordable(space, share) and space.sizes != home.space.sizes:
                self.others.append(Rung(self.search, space, share / 2, origin=home))
                return self.others[-1]
        return home

    def _leaders(self, share: float) -> list[SpaceSearch]:
        """The shapes that hold a record, and those with the largest ratios."""
        search = self.search
        rungs = [rung for rung in self.rungs() if rung.feasible and rung.batch_cost <= _OVERDRAFT * share]
        holders = [record.home for record in search.records.values() if record.home in (*rungs, *search.homes)]
        goal = search.pick(search.goals)
        cheap = [rung for rung in rungs if _is_affordable(rung.space, share) and rung.ratio(goal) > 0]
        tightest = sorted(cheap, key=lambda rung: -rung.ratio(goal))[:_TIGHTEST]
        return [*dict.fromkeys(holders), *tightest]
