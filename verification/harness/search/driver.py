"""The one counterexample search. It minimises a conclusion's slack subject to the hypotheses, for any claim.

A batch of candidates is measured once, and judged against the claim and its open mutants.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lemmacheck.bounds.formula import Expression
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.search.evolution import PATIENCE, Islands
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.trial import INFEASIBLE, UNSCORED, Trial, divisors

Aim = tuple[Goal, Expression | None]  # a goal, and what its gap is divided by; None aims at its tightness
_MAX_GENES = 6000
_ROUNDS = 12


class Record(NamedTuple):
    score: float
    colony: Colony
    genes: Any


class Colony:
    """The islands on one space, each with its own aim. Its first two generations are random."""

    def __init__(self, search: Search, space: Space, budget: float) -> None:
        self.search, self.space, self.columns = search, space, dict[str, slice]()
        rng, goals = search.rng, search.open_goals()
        self.seed = int(rng.integers(2**63))
        probe = self.trial(goals, np.arange(len(goals)), rng.random((len(goals), _MAX_GENES)))
        for goal in goals:
            probe.outcome(goal)
        sizes = np.array([part.stop - part.start for part in self.columns.values()] + [1])
        weights = np.repeat(np.maximum(sizes, 1) ** -0.7, sizes)  # a lone switch jumps more often than a table's entry

        # Large batches spread NumPy's overhead, but leave a small budget few generations.
        rows = np.clip(budget / 60, 500, 1600) / space.cost ** (0.3 if space.cost < 10 else 0.8)
        brood = int(np.clip(rows / 12, 12, 96))
        self.islands = Islands(int(np.clip(rows / brood, 2, 16)), brood, weights / weights.sum(), rng)
        self.aims = [search.aim() for _ in self.islands.idle]
        self.promising = True  # some random members meet the hypotheses, or nearly
        self.generations, self.arrivals = 0, dict[int, Any]()

    def trial(self, goals: Sequence[Goal], owners: Any, table: Any) -> Trial:
        search = self.search
        trial = search.kind.drawn(goals, owners, self.space, Genes(table, self.columns), self.seed)
        trial.wary = any(search.findings[goal].cleared.total() > 2 for goal in search.goals)
        return trial

    def step(self) -> float:
        """One generation. Returns its cost."""
        search, islands = self.search, self.islands
        children = islands.offspring()
        while self.arrivals:
            index, children[index] = self.arrivals.popitem()
        table, owners = children.reshape(-1, children.shape[2]), [goal for goal, _ in self.aims]
        trial = self.trial([search.goals[0], *owners], 1 + np.repeat(np.arange(len(owners)), islands.brood), table)
        for goal in search.open_goals():
            if not goal.change:
                search.findings[goal].record(trial, self.space.kind)
            elif any(search.findings[own].violation for own in search.goals):
                break
            if not goal.change or goal in owners or self.generations % 6 == 1:
                search.findings[goal].examine(trial, search.rng)
        if not self.generations:
            self.promising = bool(np.quantile(trial.excess(search.goals[0]), 0.01) < 0.3)
            islands.admitted = table[trial.excess(search.goals[0]) == 0]
        elif still_open := set(search.open_goals()):
            for index, aim in enumerate(self.aims):
                rows = slice(index * islands.brood, (index + 1) * islands.brood)
                if aim[0] in still_open and islands.idle[index] < PATIENCE and self.generations > 1:
                    islands.select(index, children[index], self._scores(trial, aim, rows))
                    search.note(aim, Record(islands.scores[index, 0], self, islands.genes[index, 0].copy()))
                else:
                    self._restart(index, trial, table)
        self.generations += 1
        trial.release()
        return len(table) * self.space.cost

    def _restart(self, index: int, trial: Trial, table: Any) -> None:
        """With a new aim: from the best instance known for it in any space, from this batch's best, or from nothing."""
        search = self.search
        aim = self.aims[index] = search.aim()
        self.islands.clear(index)
        if aim in search.records and search.rng.random() < 0.4:
            self.arrivals[index] = self._translated(search.records[aim])
        elif self.generations == 1 or search.rng.random() < 0.4:
            self.islands.select(index, table, self._scores(trial, aim, slice(None)))

    def refine(self, aims: Sequence[Aim]) -> None:
        """Turn every island to these aims, from their records."""
        for index in range(len(self.aims)):
            aim = self.aims[index] = aims[index % len(aims)]
            self.islands.clear(index)
            self.arrivals[index] = self._translated(self.search.records[aim])

    def _translated(self, record: Record) -> Any:
        """A brood that inherits most of these genes, by name, from an instance of any shape."""
        rng = self.search.rng
        brood = rng.random((self.islands.brood, self.islands.genes.shape[2]))
        kept = rng.random((len(brood), len(self.columns))) > rng.random((len(brood), 1)) ** 2 / 3
        for rows, (name, part) in zip(kept.T, self.columns.items(), strict=True):
            if len(inherited := record.genes[record.colony.columns.get(name, slice(0))]):
                brood[rows, part] = np.resize(inherited, part.stop - part.start)
        return brood

    @staticmethod
    def _scores(trial: Trial, aim: Aim, rows: slice) -> Any:
        """A suspect that is still here came to nothing, and must not draw the island after it."""
        _, violated, broken = trial.outcome(aim[0])
        return np.where((broken | (violated & trial.exact))[rows], 10 * INFEASIBLE, trial.score(*aim, rows))


class Search:
    """`mutants` are groups of goals; a group closes when one of its goals is refuted, and all do when the claim is."""

    def __init__(
        self, goals: Sequence[Goal], mutants: Sequence[Sequence[Goal]], seed: Any, kind: type[Trial] = Trial
    ) -> None:
        self.goals, self.mutants, self.kind = goals, mutants, kind
        self.rng = np.random.default_rng(seed)
        self.findings = {goal: Finding(goal) for group in (goals, *mutants) for goal in group}
        self.records: dict[Aim, Record] = {}
        self._divisors: dict[Goal, list[Expression]] = {}
        self._attention = 0.25  # the share of new islands that aim at a mutant

    def _open_mutants(self) -> list[Sequence[Goal]]:
        if any(self.findings[goal].violation for goal in self.goals):
            return []
        return [group for group in self.mutants if not any(self.findings[goal].violation for goal in group)]

    def open_goals(self) -> list[Goal]:
        own = [goal for goal in self.goals if not self.findings[goal].violation]
        return own + [goal for group in self._open_mutants() for goal in group]

    def aim(self) -> Aim:
        rng, mutants = self.rng, self._open_mutants()
        group = [goal for goal in self.goals if not self.findings[goal].violation]
        if mutants and rng.random() < self._attention:
            group = list(mutants[rng.integers(len(mutants))])
        goal = group[rng.integers(len(group))]
        options = self._divisors.get(goal) or self._divisors.setdefault(goal, divisors(goal))
        return goal, None if rng.random() < 0.4 or not options else options[rng.integers(len(options))]

    def note(self, aim: Aim, record: Record) -> None:
        if record.score != UNSCORED and (aim not in self.records or record.score < self.records[aim].score):
            self.records[aim] = record

    def run(self, spaces: Sequence[Space], budget: float) -> None:
        """Every promising space gets a like share of a third of the budget; then the records lead."""
        with np.errstate(all="ignore"):
            colonies = []
            for space in spaces:
                if self.open_goals():
                    colonies.append(Colony(self, space, budget / len(spaces) ** 0.3))
                    self._spend(colonies[-1], 1)
            colonies = [colony for colony in colonies if colony.promising] or colonies
            for colony in colonies:
                self._spend(colony, 0.3 * budget / len(colonies))
            self._attention, left = 0.5, 0.37 * budget
            while left > 0 and (still_open := set(self.open_goals())):
                leaders = [record.colony for (goal, _), record in self.records.items() if goal in still_open]
                pool = leaders if len(leaders) > 2 and self.rng.random() < 0.7 else colonies
                left -= self._spend(pool[self.rng.integers(len(pool))], 0.37 * budget / _ROUNDS)
            own = [aim for aim, record in self.records.items() if not aim[0].change and record.score < UNSCORED]
            others = [aim for aim in own if aim[1]]
            self._refine([aim for aim in own if not aim[1] and self.records[aim].score > 1e-3], colonies, 0.25 * budget)
            self._refine([others[index] for index in self.rng.permutation(len(others))[:2]], [], 0.08 * budget)

    def _refine(self, aims: Sequence[Aim], colonies: Sequence[Colony], budget: float) -> None:
        """Climb from these aims' records: in their own spaces, and in the last of `colonies`, the longest."""
        aims = [aim for aim in aims if not self.findings[aim[0]].violation]
        homes = {colony: list(aims) for colony in colonies[-1:] if aims}
        for aim in aims:
            if aim not in (residents := homes.setdefault(self.records[aim].colony, [])):
                residents.append(aim)
        for colony, residents in reversed(homes.items()):
            colony.refine(residents)
            self._spend(colony, budget * colony.space.cost / sum(home.space.cost for home in homes))

    def _spend(self, colony: Colony, budget: float) -> float:
        spent = 0.0
        while spent < budget and self.open_goals():
            spent += colony.step()
        return spent
