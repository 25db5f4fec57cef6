"""Walks at random among the instances that refute a slightly stronger claim.

A bound on a count is often met exactly, and then the gap between its sides gives evolution no slope. Such instances are
the nearest to failing that are known. The numbers below affect only how much is found.
"""

from __future__ import annotations

import numpy as np

from lemmacheck.verification.harness.arrays import Floats
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.search.driver import Aim, Record, Search, SpaceSearch
from lemmacheck.verification.harness.search.trial import UNSCORED, Trial

_LAYOUT = (4, 100)  # islands, and children on each
_WALKS = 4  # from the mutants that were refuted last, which are mostly the nearest to the claim


class Walk(SpaceSearch):
    """The parents of each generation are any members of the last that refute the mutant."""

    def __init__(self, search: Search, mutant: Goal, start: Record) -> None:
        super().__init__(search, start.home.space, _LAYOUT)
        self.aims = [Aim(mutant, None)] * len(self.aims)
        self.arrivals = {island: self.heirs(start) for island in range(len(self.aims))}

    def select(self, trial: Trial, children: Floats, table: Floats) -> None:
        refuting = trial.outcome(self.aims[0].goal).violated.reshape(len(children), -1)
        for island, rows in enumerate(refuting):
            newest_first = self.search.rng.random(len(rows)) - self.generations
            self.islands.select(island, children[island], np.where(rows, newest_first, UNSCORED))


def walk_near_misses(search: Search, budget: float) -> None:
    starts = list(search.near_misses.items())[-_WALKS:]
    for mutant, start in starts:
        if not search.refuted:
            alone = search.only(search.goals)
            alone.spend(Walk(alone, mutant, start), budget / len(starts))
