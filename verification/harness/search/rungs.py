"""The search on one shape of large instances. The shares below affect only how much is found."""

from __future__ import annotations

import math

import numpy as np

from lemmacheck.verification.harness.arrays import Floats
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import WRITTEN_OUT
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS, Sizes
from lemmacheck.verification.harness.search.driver import Aim, Search, SpaceSearch
from lemmacheck.verification.harness.search.evolution import PATIENCE
from lemmacheck.verification.harness.search.shapes import allowed_sizes, priced_space
from lemmacheck.verification.harness.search.trial import Trial, is_a_sign

PATTERNED = WRITTEN_OUT + 4  # from this size on, an instance has the same genes at every size
LEAST_SHARE = 2000  # a shape is not worth setting up for less
_STEP_COST = 12  # of one step of a run, whatever the batch: NumPy's overhead, in tiny instances
_BATCH_COST, _GENERATIONS = 40_000, 6  # a batch costs at most this, or what its steps do; a rung wants so many
_LEAST_CHILDREN, _MOST_CHILDREN, _ISLANDS = 3, 100, 4
_SHRUNK_BY = (0.4, 0.7, 0.9)
_SUSPECTS = 16  # that are taken to smaller sizes together
_MOST_PROMISING = 300  # instances that a rung keeps, to deal their genes to new ones


class Rung(SpaceSearch):
    """A search on large instances. Half of its islands start from the records, and all choose from the whole batch."""

    def __init__(self, search: Search, space: Space, budget: float, below: Rung | None = None) -> None:
        """`below` is the rung before it on a ladder."""
        batch = max(min(_BATCH_COST, budget / _GENERATIONS), _step_cost(space)) / space.cost
        children = int(np.clip(batch / _ISLANDS, _LEAST_CHILDREN, _MOST_CHILDREN))
        smallest = priced_space(search.goals, {name: min(size, PATTERNED) for name, size in space.sizes.items()})
        super().__init__(search, space, (_ISLANDS, children), probe_space=smallest)
        self.tightest: dict[Goal, tuple[float, Floats]] = {}  # the ratio, and the genes
        self.feasible = False
        if below and below.columns == self.columns:
            self.islands.admitted = below.islands.admitted
        if not is_a_sign(goal := self.aims[0].goal):
            self.aims[0] = Aim(goal, None)
        for island, aim in enumerate(self.aims[: _ISLANDS // 2]):
            if aim in search.records:
                self.arrivals[island] = self.heirs(search.records[aim])

    @property
    def batch_cost(self) -> float:
        return super().batch_cost + _step_cost(self.space)

    @property
    def is_patterned(self) -> bool:
        """Whether some array is filled from a core, and so has the same structure at other sizes."""
        return any(size > WRITTEN_OUT for name, size in self.space.sizes.items() if name != STEPS)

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
        islands, goal = self.islands, self.search.goals[0]
        promising = trial.closing_in(goal) if self.space.run_cost else None
        newest = table[trial.excess(goal) == 0 if promising is None else promising]
        islands.admitted = np.concatenate([newest, islands.admitted])[:_MOST_PROMISING]
        for island, aim in enumerate(self.aims):
            if islands.idle[island] < PATIENCE:
                self.choose(island, aim, trial, table, slice(None))
            else:
                self.restart(island, trial, table)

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


def space_for(search: Search, sizes: Sizes) -> Space:
    return search.kind.priced(search.goals[0], priced_space(search.goals, sizes))


def _step_cost(space: Space) -> float:
    return _STEP_COST * space.overhead * space.sizes.get(STEPS, 0) if space.run_cost else 0


def least_batch_cost(space: Space, instances: int = _ISLANDS * _LEAST_CHILDREN) -> float:
    return instances * space.cost + _step_cost(space)
