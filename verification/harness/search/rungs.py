"""The search on one shape of large instances. The shares below affect only how much is found."""

from __future__ import annotations

import math

import numpy as np

from lemmacheck.verification.harness.arrays import Floats
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import WRITTEN_OUT
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS, Sizes
from lemmacheck.verification.harness.search.driver import Aim, Record, Search, SpaceSearch
from lemmacheck.verification.harness.search.evolution import PATIENCE
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.shapes import allowed_sizes, priced_space, step_cost
from lemmacheck.verification.harness.search.trial import Trial, is_a_sign

PATTERNED = WRITTEN_OUT + 4  # from this size on, an instance has the same genes at every size
LEAST_SHARE = 2000  # a shape is not worth setting up for less
_DEAREST_BATCH, _GENERATIONS = 40_000, 6  # a batch costs at most this, or what its steps do; a rung wants so many
_LEAST_CHILDREN, _MOST_CHILDREN, _ISLANDS = 3, 100, 4
_SHRUNK_BY = (0.4, 0.7, 0.9)
_SUSPECTS = 16  # that are taken to smaller sizes together
_COPIES, _REDRAWS = 8, 4  # a ratio on fresh draws is the mean over so many batches of so many copies
_MOST_PROMISING = 300  # instances that a rung keeps, to deal their genes to new ones


class Rung(SpaceSearch):
    """A search on large instances. Its islands all choose from the whole batch."""

    def __init__(self, search: Search, space: Space, budget: float, origin: SpaceSearch | None = None) -> None:
        """`origin` is the shape that it grows out of, such as the rung before it on a ladder."""
        smallest = priced_space(search.goals, {name: min(size, PATTERNED) for name, size in space.sizes.items()})
        super().__init__(search, space, self._layout(space, budget), probe_space=smallest)
        self.ratios: dict[Goal, float] = {}  # the largest
        if isinstance(origin, Rung) and origin.columns == self.columns:
            self.islands.admitted = origin.islands.admitted
        if not is_a_sign(goal := self.aims[0].goal):
            self.aims[0] = Aim(goal, None)
        self._inherit(origin)

    def _layout(self, space: Space, budget: float) -> tuple[int, int]:
        batch = max(min(_DEAREST_BATCH, budget / _GENERATIONS), step_cost(space)) / space.cost
        return _ISLANDS, int(np.clip(batch / _ISLANDS, _LEAST_CHILDREN, _MOST_CHILDREN))

    def _inherit(self, origin: SpaceSearch | None) -> None:
        """Two islands start from the origin's best, one from the best of any shape, and the last from nothing.

        What grows with the size is often not yet the best of all, which a tiny instance may be.
        """
        near = origin.records if origin else {}
        if others := [aim for aim in near if aim != self.aims[0] and aim.goal in self.search.goals]:
            self.aims[1] = self.search.pick(others)
        for island, aim in enumerate(self.aims[:-1]):
            records = near if island < _ISLANDS // 2 and aim in near else self.search.records
            if aim in records:
                self.settle(island, aim, records[aim])

    @property
    def batch_cost(self) -> float:
        return super().batch_cost + step_cost(self.space)

    @property
    def is_patterned(self) -> bool:
        """Whether some array is filled from a core, and so has the same structure at other sizes."""
        return any(size > WRITTEN_OUT for name, size in self.space.sizes.items() if name != STEPS)

    def ratio(self, goal: Goal) -> float:
        return self.ratios.get(goal, -math.inf)

    def tightest(self, goal: Goal) -> Record:
        return self.records[Aim(goal, None)]

    def tightest_at(self, goal: Goal, sizes: Sizes) -> Trial:
        """Its tightest instance, rebuilt at other sizes."""
        return self._rebuilt(self.tightest(goal).genes[None], sizes)

    def ratio_at(self, goal: Goal, sizes: Sizes) -> float:
        """That of its tightest instance at these sizes. Any draws are fresh, as it owes its place to lucky ones."""
        if self.search.kind.exact:
            return float(self.tightest_at(goal, sizes).tightness(goal)[0])
        copies = np.tile(self.tightest(goal).genes, (_COPIES, 1))
        ratios = np.concatenate([self._rebuilt(copies, sizes, 1 + turn).tightness(goal) for turn in range(_REDRAWS)])
        measured = ratios[np.isfinite(ratios)]
        return float(measured.mean()) if len(measured) else -math.inf

    def examine(self, trial: Trial, table: Floats) -> None:
        search = self.search
        for finding in (finding for finding in search.own_findings if not finding.violation):
            goal, outcome = finding.goal, trial.outcome(finding.goal)
            finding.record(trial, self.space.kind, large=max(self.space.sizes.values()) > WRITTEN_OUT)
            if outcome.passed.any():
                trial.mind_roundoff(goal)
                ratios = np.where(outcome.passed, trial.tightness(goal), -np.inf)
                if ratios.max() > self.ratio(goal):
                    row = ratios.argmax(0, keepdims=True)
                    self.ratios[goal] = ratios[row].item()
                    self.records[Aim(goal, None)] = Record(trial.score(goal, None, row).item(), self, table[row][0])
            if flagged := finding.flagged(trial):
                reason, rows = next(iter(flagged.items()))
                smallest = self._smallest(finding, reason, table[rows[:_SUSPECTS]])
                finding.examine(smallest or trial, self.space.kind, search.rng)

    def select(self, trial: Trial, children: Floats, table: Floats) -> None:
        islands, goal = self.islands, self.search.goals[0]
        promising = trial.closing_in(goal) if self.space.run_cost else None
        newest = table[trial.excess(goal) == 0 if promising is None else promising]
        islands.admitted = np.concatenate([newest, islands.admitted])[:_MOST_PROMISING]
        for island, aim in enumerate(self.aims):
            if islands.idle[island] < PATIENCE:
                self.choose(island, aim, trial, table, slice(None))
            else:
                self.restart(island, trial, table)

    def _rebuilt(self, table: Floats, sizes: Sizes, redraw: int = 0) -> Trial:
        """The instances with these genes, at other sizes."""
        goals = self.search.goals
        return self.trial(goals[:1], np.zeros(len(table), int), table, priced_space(goals, sizes), redraw)

    def _smallest(self, finding: Finding, reason: str, suspects: Floats) -> Trial | None:
        """The suspects at smaller sizes, for as long as floats still flag one for this reason: balls are slow."""
        sizes, found = self.space.sizes, None
        for factor in _SHRUNK_BY:
            for name in sorted(sizes, key=sizes.__getitem__, reverse=True):
                while sizes[name] > PATTERNED:
                    smaller = allowed_sizes(finding.goal, {**sizes, name: max(int(factor * sizes[name]), PATTERNED)})
                    if smaller == sizes or reason not in finding.flagged(trial := self._rebuilt(suspects, smaller)):
                        break
                    sizes, found = smaller, trial
                    if factor != _SHRUNK_BY[0]:
                        break
        return found


class FreshRung(Rung):
    """It inherits nothing, since the best small instances lead to a peak of their own."""

    def _inherit(self, origin: SpaceSearch | None) -> None:
        pass


class Scout(Rung):
    """One inherited instance alone, on a shape that is too dear for a search."""

    def __init__(self, search: Search, space: Space, goal: Goal, record: Record) -> None:
        super().__init__(search, space, 0)
        self.settle(0, Aim(goal, None), record)

    def _layout(self, space: Space, budget: float) -> tuple[int, int]:
        return 1, 1


def space_for(search: Search, sizes: Sizes) -> Space:
    return search.kind.priced(search.goals[0], priced_space(search.goals, sizes))


def least_batch_cost(space: Space, instances: int = _ISLANDS * _LEAST_CHILDREN) -> float:
    return instances * space.cost + step_cost(space)
