"""Takes a search to larger sizes: each size alone and all together, up a ladder, from the tightest instances so far.

A ladder is climbed as far as the budget allows, and beyond that for as long as the ratio rises. The shares of
the budget below affect only how much is found.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from lemmacheck.bounds.formula import Number, names, walk
from lemmacheck.verification.harness.arrays import Floats
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import WRITTEN_OUT
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS, Sizes
from lemmacheck.verification.harness.search.driver import Aim, Search, SpaceSearch
from lemmacheck.verification.harness.search.shapes import allowed_sizes, priced_space
from lemmacheck.verification.harness.search.trend import Trend, is_rising
from lemmacheck.verification.harness.search.trial import Trial

FACTOR = 3  # from one rung of a ladder to the next
PATTERNED = WRITTEN_OUT + 4  # from this size on, an instance has the same genes at every size
_BESIDE_LARGE = 48  # steps of the one run on which everything is large
_BETWEEN_SHARE, _LADDERS_SHARE = 0.1, 0.65  # of the budget; the rest goes to the shapes that did best
_LEAST_SHARE = 2000  # a shape is not worth setting up for less
_DEAREST_SHARE = 0.4  # a rung on which one small batch costs more of the budget is left out
_RISING_BONUS = 2  # times its share, for a rung on which the ratio has risen
_STEP_COST = 12  # of one step of a run, whatever the batch: NumPy's overhead, in tiny instances
_BATCH_COST, _GENERATIONS = 40_000, 6  # a batch costs at most this, or what its steps do; a rung wants so many
_LEAST_CHILDREN, _MOST_CHILDREN, _ISLANDS = 3, 100, 4
_SHRUNK_BY = (0.4, 0.7, 0.9)
_SUSPECTS = 16  # that are taken to smaller sizes together


class Rung(SpaceSearch):
    """A search on large instances. Half of its islands start from the records, and all choose from the whole batch."""

    def __init__(self, search: Search, space: Space, budget: float) -> None:
        batch = max(min(_BATCH_COST, budget / _GENERATIONS), _step_cost(space)) / space.cost
        children = int(np.clip(batch / _ISLANDS, _LEAST_CHILDREN, _MOST_CHILDREN))
        smallest = priced_space(search.goals, {name: min(size, PATTERNED) for name, size in space.sizes.items()})
        super().__init__(search, space, (_ISLANDS, children), probe_space=smallest)
        self.tightest: dict[Goal, tuple[float, Floats]] = {}  # the ratio, and the genes
        self.feasible = False
        self.aims[0] = Aim(self.aims[0].goal, None)
        for island, aim in enumerate(self.aims[: _ISLANDS // 2]):
            if aim in search.records:
                self.arrivals[island] = self.heirs(search.records[aim])

    @property
    def batch_cost(self) -> float:
        return super().batch_cost + _step_cost(self.space)

    def ratio(self, goal: Goal) -> float:
        return self.tightest[goal][0] if goal in self.tightest else -math.inf

    def examine(self, trial: Trial, table: Floats) -> None:
        search = self.search
        for finding in (finding for finding in search.own_findings if not finding.violation):
            goal, outcome = finding.goal, trial.outcome(finding.goal)
            finding.record(trial, self.space.kind, large=True)
            self.feasible |= bool((trial.excess(goal) == 0).any())
            if outcome.passed.any():
                trial.mind_roundoff(goal)
                ratios = np.where(outcome.passed, trial.tightness(goal), -np.inf)
                if ratios.max() > self.ratio(goal):
                    self.tightest[goal] = float(ratios.max()), table[ratios.argmax()].copy()
            if outcome.violated.any() and finding.may_confirm:
                suspects = table[np.flatnonzero(outcome.violated)[:_SUSPECTS]]
                finding.examine(self._smallest(goal, suspects) or trial, self.space.kind, search.rng)

    def select(self, trial: Trial, children: Floats, table: Floats) -> None:
        for island, aim in enumerate(self.aims):
            self.choose(island, aim, trial, table, slice(None))

    def rebuilt(self, table: Floats, sizes: Sizes) -> Trial:
        """The instances with these genes, at other sizes."""
        goals = self.search.goals
        return self.trial(goals[:1], np.zeros(len(table), int), table, priced_space(goals, sizes))

    def _smallest(self, goal: Goal, suspects: Floats) -> Trial | None:
        """The suspects at smaller sizes, for as long as floats still see a violation: balls are slow."""
        sizes, found = self.space.sizes, None
        for factor in _SHRUNK_BY:
            for name in sorted(sizes, key=sizes.__getitem__, reverse=True):
                while sizes[name] > PATTERNED:
                    smaller = allowed_sizes(goal, {**sizes, name: max(int(factor * sizes[name]), PATTERNED)})
                    if smaller == sizes or not (trial := self.rebuilt(suspects, smaller)).outcome(goal).violated.any():
                        break
                    sizes, found = smaller, trial
                    if factor != _SHRUNK_BY[0]:
                        break
        return found


def _space(search: Search, sizes: Sizes) -> Space:
    return search.kind.priced(search.goals[0], priced_space(search.goals, sizes))


def _step_cost(space: Space) -> float:
    return _STEP_COST * space.sizes.get(STEPS, 0) if space.run_cost else 0


@dataclass
class Ladder:
    """Some sizes that grow together from one shape."""

    names: tuple[str, ...]
    plan: list[Sizes]
    rungs: list[Rung] = field(default_factory=list)
    ended: bool = False  # by the hypotheses

    def worst(self, goal: Goal, below: float) -> list[float]:
        """The largest ratio up to each rung, beginning with that of the small instances `below`."""
        return np.maximum.accumulate([below, *(rung.ratio(goal) for rung in self.rungs)]).tolist()


def _stops_midway(ladder: Ladder, name: str) -> bool:
    """Whether a hypothesis held this size back during the last rungs. Its gains then do not go on."""
    last = [rung.space.sizes for rung in ladder.rungs[-3:]]
    return last[0][name] < last[-1][name] < max(last[-1][other] for other in ladder.names)


def _rungs(goal: Goal, name: str, tried: int) -> list[int]:
    most = goal.domain.sizes[name].most
    sizes = (round(most / FACTOR**k) for k in reversed(range(math.ceil(math.log(most, FACTOR)))))
    return [size for size in sizes if size >= max(2 * tried, PATTERNED) or size == most > tried]


def _growing(search: Search) -> list[str]:
    """The sizes that the claim depends on, and that its setting leaves open."""
    goal = search.goals[0]
    fixed = {axis for name in goal.setting.fixed for axis in goal.parameters[name].axes}
    return [name for name in search.homes[0].space.sizes if name in search.sizes_read and name not in fixed]


def _richest(search: Search) -> Sizes:
    """The small shape with most room in every direction, among those that suit the hypotheses."""
    lengths = [name for name in _growing(search) if name != STEPS]
    return max((home.space.sizes for home in search.homes), key=lambda sizes: sorted(sizes[name] for name in lengths))


def _named_shapes(search: Search) -> Iterator[Sizes]:
    """A whole number beside a count, as in n == 20 or T <= 600, is tried as a size, and so is the next one."""
    goal, growing, start = search.goals[0], _growing(search), _richest(search)
    for part in (*goal.comparisons, *(each.conclusion for each in search.goals)):
        used = names(part)
        if len(used) != 1 or used[0] not in goal.domain.symbols or not goal.domain.symbols[used[0]].is_count:
            continue
        moved = used if used[0] in growing else [name for name in growing if name != STEPS]
        for number in (node.value for node in walk(part) if isinstance(node, Number) and node.value.denominator == 1):
            for name in (name for name in moved if start[name] < number < goal.domain.sizes[name].most):
                yield {**start, name: int(number)}
                yield from [{**start, name: int(number) + 1}] if name in used else []


def _shapes_between(search: Search) -> Iterator[Sizes]:
    """Each size takes every value below the ladders once, in an order of its own. A slip may show only at odd sizes."""
    start = _richest(search)
    orders = {name: 1 + search.rng.permutation(PATTERNED + 1) for name in _growing(search)}
    for index in range(PATTERNED + 1 if orders else 0):
        yield {**start, **{name: int(order[index]) for name, order in orders.items()}}


def _ladders(search: Search) -> Iterator[Ladder]:
    goal, shapes, richest = search.goals[0], [home.space.sizes for home in search.homes], _richest(search)
    lengths = [name for name in _growing(search) if name != STEPS]

    def ladder(names: Sequence[str], start: Sizes, sizes: Sequence[int]) -> Ladder:
        plan = [allowed_sizes(goal, {**start, **dict.fromkeys(names, size)}) for size in sizes]
        new = [step for index, step in enumerate(plan) if step not in (*shapes, *plan[:index])]
        return Ladder(tuple(names), new)

    if len(lengths) > 1:
        shortest = min(lengths, key=lambda name: goal.domain.sizes[name].most)
        together = _rungs(goal, shortest, richest[shortest])
        yield ladder(lengths, richest, together)
    for name in lengths:
        yield ladder([name], richest, _rungs(goal, name, max(sizes[name] for sizes in shapes)))
    if STEPS in _growing(search):
        steps = _rungs(goal, STEPS, max(sizes[STEPS] for sizes in shapes))
        leader = (
            min(search.records.values(), key=lambda record: record.score).home if search.records else search.homes[0]
        )
        if lengths:
            longer = {**richest, STEPS: max(richest[STEPS], _BESIDE_LARGE)}
            yield ladder(lengths, longer, [PATTERNED])
            yield from (ladder([name], longer, [FACTOR * PATTERNED]) for name in lengths)
        if any(leader.space.sizes[name] != richest[name] for name in lengths):
            yield ladder([STEPS], richest, steps[:2])
        yield ladder([STEPS], leader.space.sizes, steps)


class Growth:
    def __init__(self, search: Search, budget: float) -> None:
        self.search, self.budget, self.left = search, budget, budget
        self.others: list[Rung] = []  # on no ladder
        self.below = {finding.goal: finding.tightness for finding in search.own_findings}
        self.ladders = [ladder for ladder in _ladders(search) if ladder.plan]
        self.share = _LADDERS_SHARE * budget / max(sum(len(ladder.plan) for ladder in self.ladders), 1)

    def run(self) -> None:
        """Level by level, so that a violation is met at about its smallest size."""
        self._between()
        for level in range(max((len(ladder.plan) for ladder in self.ladders), default=0)):
            for ladder in self.ladders:
                if len(ladder.rungs) == level < len(ladder.plan) and not (ladder.ended or self.search.refuted):
                    self._climb(ladder)
        self._follow_leaders()
        for finding in self.search.own_findings if not self.search.refuted else ():
            finding.trends = [self._trend(ladder, finding.goal) for ladder in self.ladders if ladder.rungs]

    def _between(self) -> None:
        search, budget = self.search, _BETWEEN_SHARE * self.budget
        between = list(_shapes_between(search))[: int(budget / _LEAST_SHARE)]
        tried = [home.space.sizes for home in search.homes]
        for sizes in (allowed_sizes(search.goals[0], each) for each in (*between, *_named_shapes(search))):
            if sizes not in tried and not search.refuted:
                tried.append(sizes)
                share = max(budget / (PATTERNED + 1), _LEAST_SHARE)
                self.others.append(rung := Rung(search, _space(search, sizes), share))
                self.left -= search.spend(rung, share)

    def _rising(self, ladder: Ladder) -> bool:
        return any(is_rising(ladder.worst(goal, below)) for goal, below in self.below.items())

    def _climb(self, ladder: Ladder) -> None:
        search = self.search
        space = _space(search, ladder.plan[len(ladder.rungs)])
        reached = any(finding.met for finding in search.own_findings)
        least_cost = _ISLANDS * _LEAST_CHILDREN * space.cost + _step_cost(space)
        if least_cost > _DEAREST_SHARE * self.budget and reached and not self._rising(ladder):
            return
        self.add_rung(ladder)

    def add_rung(self, ladder: Ladder) -> None:
        search = self.search
        space = priced_space(search.goals, ladder.plan[len(ladder.rungs)])
        reached = any(finding.met for finding in search.own_findings)
        ladder.rungs.append(rung := Rung(search, space, self.share))
        self.left -= search.spend(rung, self.share)
        if self._rising(ladder) and rung.batch_cost <= _RISING_BONUS * self.share:
            self.left -= search.spend(rung, _RISING_BONUS * self.share)
        ladder.ended = reached and not rung.feasible

    def _follow_leaders(self) -> None:
        """The rungs that hold a record come first."""
        search, rungs = self.search, [*self.others, *(rung for ladder in self.ladders for rung in ladder.rungs)]
        while search.open_goals():
            affordable = [rung for rung in rungs if rung.batch_cost <= self.left]
            leaders = [record.home for record in search.records.values() if record.home in affordable]
            cheap = [rung for rung in affordable if rung.feasible and rung.batch_cost <= self.share]
            if not (leaders or cheap):
                return
            home = search.pick([*leaders, *leaders, *cheap])
            self.left -= search.spend(home, min(self.share, self.left))

    def _trend(self, ladder: Ladder, goal: Goal) -> Trend:
        sizes = [max(rung.space.sizes[name] for name in ladder.names) for rung in ladder.rungs]
        worst, top = ladder.worst(goal, self.below[goal])[1:], ladder.rungs[-1]
        at_limit = top.feasible and any(top.space.sizes[name] >= goal.domain.sizes[name].most for name in ladder.names)
        at_limit &= not any(_stops_midway(ladder, name) for name in ladder.names)
        own: list[float] = []
        if at_limit and is_rising(worst) and all(size >= PATTERNED for size in sizes[-3:]):
            ratio, genes = top.tightest[goal]
            own = [float(top.rebuilt(genes[None], rung.space.sizes).tightness(goal)[0]) for rung in ladder.rungs[-3:-1]]
            worst[-3:-1] = np.maximum(worst[-3:-1], own).tolist()
            own.append(ratio)
        return Trend(ladder.names, sizes, worst, own, at_limit)


def grow(search: Search, budget: float) -> None:
    """After `search.run`. It sets the trends of the claim's own findings."""
    if not search.refuted and search.homes:
        with np.errstate(all="ignore"):
            Growth(search.only(search.goals), budget).run()
