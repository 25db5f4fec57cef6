"""Keeps instances on which floats cannot tell whether the conclusion holds, for ball arithmetic to look at."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import TOLERANCE, Trial

_MOST_NUMBERS = 150  # of an instance that is kept
_PER_BATCH, _BATCHES = 6, 40  # the latest so many batches of each shape are kept


class Shape(NamedTuple):
    kind: str  # as in Space
    arrays: tuple[tuple[str, tuple[int, ...]], ...]
    sizes: tuple[int, ...]


class CloseCall(NamedTuple):
    rank: float  # lower is more suspect
    kind: str
    batch: Values
    row: int

    @property
    def values(self) -> Values:
        return {name: entries[self.row : self.row + 1] for name, entries in self.batch.items()}


@dataclass
class CloseCalls:
    batches: dict[Shape, list[Values]] = field(default_factory=dict)

    def note(self, trial: Trial, goal: Goal, kind: str) -> None:
        """A few of the batch's, evenly from the least slack to the largest."""
        slack, parameters = trial.slack(goal), trial.scope.parameters
        rows = np.flatnonzero((slack <= TOLERANCE) & (trial.excess(goal) == 0))
        if not len(rows) or not 0 < sum(entries[0].size for entries in parameters.values()) <= _MOST_NUMBERS:
            return
        rows = rows[np.argsort(slack[rows], kind="stable")]
        rows = rows[np.unique(((len(rows) - 1) * np.linspace(0, 1, _PER_BATCH) ** 2).astype(int))]
        arrays = tuple(sorted((name, entries.shape[1:]) for name, entries in parameters.items()))
        kept = self.batches.setdefault(Shape(kind, arrays, tuple(goal.domain.sizes_of(parameters).values())), [])
        kept.append({name: entries[rows] for name, entries in parameters.items()})
        del kept[:-_BATCHES]

    def most_suspect(self, goal: Goal) -> Iterator[CloseCall]:
        """In turn, the one whose violation stands out most from round-off, and the one with the plainest numbers."""
        standing_out, plainest = list[CloseCall](), list[CloseCall]()
        for shape, kept in self.batches.items():
            batch = {name: np.concatenate([each[name] for each in kept]) for name in kept[0]}
            trial = Trial(Scope.of(goal, batch))
            depth = trial.gap_over_roundoff(goal)
            for calls, ranks in ((standing_out, depth), (plainest, difficulty(trial.scope))):
                rows = np.unique(ranks, return_index=True)[1]  # copies of one instance count once
                calls += [CloseCall(ranks[row], shape.kind, batch, row) for row in rows if depth[row] <= 1]
        orders = (sorted(calls, key=lambda call: call.rank) for calls in (standing_out, plainest))
        return filter(None, chain.from_iterable(zip_longest(*orders)))


def difficulty(scope: Scope) -> Floats:
    """How far an instance's numbers are from 1, in powers of two, and one more for each that is no such power."""
    tables = (entries.reshape(scope.size, -1) for entries in scope.parameters.values())
    numbers = np.hstack([np.ones((scope.size, 1)), *tables])
    powers = np.log2(abs(np.where(numbers == 0, 1, numbers)))
    return np.asarray((abs(powers) + (powers % 1 > 0)).sum(1))
