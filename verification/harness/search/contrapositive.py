"""Searches from the other side: among the instances that break a bound, for one that meets the hypotheses.

A bound on a count or a sign is flat, and gives evolution no slope towards a failure. Its hypotheses and its premise
mostly have one, as `eta*t >= 300` has for an error rate that rises at an earlier step.
"""

from __future__ import annotations

from functools import reduce

import numpy as np

from lemmacheck.bounds.formula import Expression, negation
from lemmacheck.verification.harness.arrays import Floats, Rows
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.search.trial import INFEASIBLE, TOLERANCE, UNSCORED, Outcome, Trial
from lemmacheck.verification.harness.witnesses.judge import STRICT

_NEAREST = 1e-4  # in e-folds: coming nearer to a hypothesis than this is no progress


class ContrapositiveTrial(Trial):
    """A candidate is admitted where the bound fails, and is the tighter the less it misses the hypotheses by."""

    def _missed_by(self, goal: Goal) -> Floats:
        """In e-folds, at the best index where the bound fails. Infinite if there is none."""
        scope, bound = self.scope, goal.bound

        def compute() -> Floats:
            gap, allowance = scope.gap(bound), TOLERANCE * scope.magnitude(bound)
            room = self._within(goal.conclusion, bound, gap if bound.op in STRICT else gap + allowance)
            fails = room <= 0 if bound.op in STRICT else room < 0
            premise = self._misses(negation(goal.excuse), goal.conclusion) if goal.excuse else 0
            least = np.where(fails, premise, np.inf).min((1, 2, 3), initial=np.inf)
            return reduce(np.add, map(self.excess_of, goal.comparisons), least + self._impossible(goal))

        return scope.remember(("missed by", goal.conclusion), compute)

    def excess(self, goal: Goal) -> Floats:
        return np.where(self._missed_by(goal) < np.inf, 0, 1.0)

    def outcome(self, goal: Goal) -> Outcome:
        if goal not in self._outcomes:
            violated = (self._missed_by(goal) == 0) & super().outcome(goal).violated
            self._outcomes[goal] = Outcome((self.excess(goal) == 0) & ~violated, violated, np.zeros_like(violated))
        return self._outcomes[goal]

    def closing_in(self, goal: Goal) -> None:
        return None

    def tightness(self, goal: Goal, rows: Rows = slice(None)) -> Floats:
        return np.exp(-self._missed_by(goal)[rows])

    def score(self, goal: Goal, divisor: Expression | None, rows: Rows) -> Floats:
        """A miss of zero that is no violation is round-off."""
        missed = self._missed_by(goal)[rows]
        admitted = np.where(missed > 0, np.log(np.maximum(missed, _NEAREST)), UNSCORED)
        return np.where(missed < np.inf, admitted, INFEASIBLE + np.nan_to_num(self.slack(goal)[rows], nan=1))
