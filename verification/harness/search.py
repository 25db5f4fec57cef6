"""The one counterexample search. It minimises a conclusion's slack subject to the hypotheses, for any claim.

A batch of candidates is measured once, and judged against the claim and its open mutants.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import Expression
from lemmacheck.verification.harness.domains.domain import Space
from lemmacheck.verification.harness.domains.genes import Genes
from lemmacheck.verification.harness.evolution import PATIENCE, Islands
from lemmacheck.verification.harness.finding import Finding
from lemmacheck.verification.harness.goal import Goal
from lemmacheck.verification.harness.trial import INFEASIBLE, STRICT, UNSCORED, Trial, divisors

Aim = tuple[Goal, Expression | None]
MEMBERS = 24
_MAX_GENES = 2000
# Confirmations that one goal may spend on suspects that come to nothing, by why floats flagged them.
CONFIRMATIONS = {"violation": 12, "tie": 6, "not finite": 3}


class Colony:
    """The islands on one space, each with its own aim."""

    def __init__(self, search: Search, space: Space) -> None:
        self.search, self.space, self.columns = search, space, dict[str, slice]()
        rng, goals = search.rng, search.open_goals()
        self.seed = int(rng.integers(2**63))
        probe = self.trial(goals, np.arange(len(goals)), rng.random((len(goals), _MAX_GENES)))
        for goal in goals:
            probe.outcome(goal)
        width = max((part.stop for part in self.columns.values()), default=1)
        count = int(np.clip(40 / space.cost**0.75, 2, 28))
        self.islands = Islands(count, MEMBERS if space.draws == 1 else MEMBERS // 2, width, rng)
        self.aims = [search.aim() for _ in range(count)]
        self.generations = 0

    def trial(self, goals: Sequence[Goal], owners: Any, table: Any) -> Trial:
        search = self.search
        trial = search.kind.drawn(goals, owners, self.space, Genes(table, self.columns), self.seed)
        trial.wary = any(search.findings[goal].cleared["violation"] > 2 for goal in search.goals)
        return trial

    def step(self) -> float:
        """One generation. Returns its cost."""
        search, islands = self.search, self.islands
        children = islands.offspring()
        members, table = children.shape[1], children.reshape(-1, children.shape[2])
        owners = [goal for goal, _ in self.aims]
        trial = self.trial([search.goals[0], *owners], 1 + np.repeat(np.arange(len(owners)), members), table)
        for goal in search.goals:
            if search.findings[goal].violation is None:
                search.findings[goal].record(trial, self.space.kind)
        for goal in search.open_goals():
            if not goal.change or goal in owners or self.generations % 6 == 0:
                self._examine(goal, trial)
        still_open = set(search.open_goals())
        for index, aim in enumerate(self.aims if still_open else ()):
            rows = slice(index * members, (index + 1) * members)
            if aim[0] in still_open and islands.idle[index] < PATIENCE and self.generations:
                islands.select(index, children[index], self._scores(trial, aim, rows))
                search.note(aim, self, islands.scores[index].min())
                continue
            if self.generations or aim[0] not in still_open:
                aim = self.aims[index] = search.aim()
            if self.generations and search.rng.random() < 0.4:
                islands.clear(index)
            else:
                islands.settle(index, table, self._scores(trial, aim, slice(None)))
        self.generations += 1
        return len(table) * self.space.cost

    @staticmethod
    def _scores(trial: Trial, aim: Aim, rows: slice) -> Any:
        """A suspect that is still here came to nothing, and must not draw the island after it."""
        _, violated, broken = trial.outcome(aim[0])
        return np.where((broken | (violated & trial.exact))[rows], 10 * INFEASIBLE, trial.score(*aim, rows))

    def _examine(self, goal: Goal, trial: Trial) -> None:
        """Send the most promising suspects to the confirmer."""
        finding = self.search.findings[goal]
        _, violated, broken = trial.outcome(goal)
        suspects: list[tuple[str, int]] = []
        if violated.any():
            rows = np.flatnonzero(violated)
            rows = rows[np.argsort(trial.slack(goal)[rows], kind="stable")]
            clear = trial.clearly_violated(goal)[rows] if goal.conclusion.op in STRICT else np.ones(len(rows), bool)
            # The worst may be too wild to confirm, so a middling one is next.
            suspects += [("violation", row) for row in rows[clear][:: clear.sum() // 2 + 1]]
            suspects += [("tie", self.search.rng.choice(rows[~clear]))] if not clear.all() else []
        if broken.any() and not goal.change:
            rows = np.flatnonzero(broken)
            tame = trial.tame(goal)[rows]
            suspects += [("not finite", rows[tame.argmax()])] if tame.any() or not finding.met else []
        for reason, row in suspects:
            if finding.violation is None and finding.cleared[reason] < CONFIRMATIONS[reason]:
                finding.settle(*trial.confirm(goal, int(row)), reason)


class Search:
    """`mutants` are groups of goals; a group closes when one of its goals is refuted, and all do when the claim is."""

    def __init__(
        self,
        goals: Sequence[Goal],
        mutants: Sequence[Sequence[Goal]],
        seed: Any,
        kind: type[Trial] = Trial,
        attention: float = 0.5,
    ) -> None:
        self.goals, self.mutants, self.kind, self.attention = goals, mutants, kind, attention
        self.rng = np.random.default_rng(seed)
        self.findings = {goal: Finding(goal) for group in (goals, *mutants) for goal in group}
        self._divisors = {goal: divisors(goal) for goal in self.findings}
        self._best: dict[Aim, tuple[float, Colony]] = {}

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
        if mutants and rng.random() < self.attention:
            group = list(mutants[rng.integers(len(mutants))])
        goal = group[rng.integers(len(group))]
        options = self._divisors[goal]
        return goal, None if rng.random() < 0.4 or not options else options[rng.integers(len(options))]

    def note(self, aim: Aim, colony: Colony, score: float) -> None:
        if score < self._best.get(aim, (np.inf,))[0] and score != UNSCORED:
            self._best[aim] = (score, colony)

    def run(self, spaces: Sequence[Space], budget: float) -> None:
        """Every space gets a like share of half the budget; the rest goes where the aims came closest."""
        with np.errstate(all="ignore"):
            colonies = []
            for space in spaces:
                if self.open_goals():
                    colonies.append(Colony(self, space))
                    self._spend(colonies[-1], budget / 20 / len(spaces))
            for colony in colonies:
                self._spend(colony, 0.45 * budget / len(spaces))
            for _ in range(10):
                still_open = set(self.open_goals())
                leaders = [colony for (goal, _), (_, colony) in self._best.items() if goal in still_open]
                leaders += 3 * [colony for (goal, by), (_, colony) in self._best.items() if not goal.change and not by]
                pool = leaders + colonies[: len(colonies) * (len(leaders) < 3 or self.rng.random() < 0.3)]
                self._spend(pool[self.rng.integers(len(pool))], budget / 20)

    def _spend(self, colony: Colony, budget: float) -> None:
        while budget > 0 and self.open_goals():
            budget -= colony.step()
