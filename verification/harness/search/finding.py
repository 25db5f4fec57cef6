"""What is known about one goal so far, and how a suspect instance is settled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Indices, Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.search.close_calls import CloseCalls, difficulty
from lemmacheck.verification.harness.search.coverage import Span, joined, spans
from lemmacheck.verification.harness.search.trend import Trend, is_near
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses.judge import STRICT, Ruling, judge

# What one goal may spend on suspects that come to nothing, by why floats flagged them. A mutant gets a third.
CONFIRMATIONS = {"violation": 12, "near tie": 12, "tie": 6, "not finite": 4}
_THIN = 0.01  # of the instances
_DECADES = 400  # more than a float has


class Violation(NamedTuple):
    values: Values
    ruling: Ruling
    kind: str  # of the instance, as in Space


@dataclass
class Finding:
    goal: Goal
    evaluations: int = 0
    met: Counter[str] = field(default_factory=Counter)  # kind -> instances inside the hypotheses that passed
    max_width: float | None = None
    tightness: float = -np.inf
    tightest: Values | None = None
    by_width: dict[int, float] = field(default_factory=dict)  # decade of the width -> the largest ratio there
    nearest: Values | None = None  # while none has met the hypotheses, the instance that came closest
    nearest_excess: float = np.inf
    violation: Violation | None = None
    doubt: Ruling | None = None  # a suspect that ball arithmetic could not clear
    cleared: Counter[str] = field(default_factory=Counter)  # suspects that it did clear, by why floats flagged them
    forgiven: Counter[str] = field(default_factory=Counter)  # those of them that were an earlier stage's
    overflowed: int = 0
    tightest_kind: str = ""
    tightest_is_large: bool = False
    coverage: dict[str, Span] = field(default_factory=dict)
    trends: list[Trend] = field(default_factory=list)
    close_calls: CloseCalls = field(default_factory=CloseCalls)
    has_room: bool = False  # whether some instance that passed was no tie
    stands_for: Goal | None = None  # the goal that judges its suspects, if this one only leads the search there
    tested: bool = False  # whether some instance that passed had an index at which the bound was not excused

    def record(self, trial: Trial, kind: str, large: bool = False) -> None:
        """A `large` instance is slow in balls, so it is kept as the tightest only while no small one has passed."""
        goal, outcome = self.goal, trial.outcome(self.goal)
        self.evaluations += trial.evaluations
        self.overflowed += int(outcome.broken.sum())
        if trial.exact:
            self.close_calls.note(trial, goal, kind)
        if not outcome.passed.any():
            excess = trial.excess(goal)
            if not self.met and excess.min() < self.nearest_excess:
                self.nearest, self.nearest_excess = trial.values(int(excess.argmin())), excess.min()
            return
        rows = np.flatnonzero(outcome.passed)
        self.met[kind] += trial.count(goal, rows)
        self.has_room = self.has_room or (trial.exact and bool(trial.untied(goal)[rows].any()))
        tested = rows[trial.put_to_the_test(goal)[rows]]
        self.tested = self.tested or bool(len(tested))
        ratios = np.minimum(trial.tightness(goal, rows), 1)
        if ratios.max() > self.tightness:
            trial.mind_roundoff(goal)
            ratios = np.minimum(trial.tightness(goal, rows), 1)
        if self.tightest is None or ratios.max() > self.tightness:
            self.tightness = float(ratios.max())
            if self.tightest is None or self.tightest_is_large or not large:
                self.tightest, self.tightest_kind = trial.values(rows[ratios.argmax()]), kind
                self.tightest_is_large = large
        if len(tested):
            self.coverage = joined(self.coverage, spans(goal, trial.scope, tested))
        if (widths := trial.widths()) is not None:
            self._record_widths(widths[rows], ratios)

    def _record_widths(self, widths: Floats, ratios: Floats) -> None:
        self.max_width = max(self.max_width or 0, float(widths.max()))
        best = np.full(_DECADES, -np.inf)
        np.maximum.at(best, np.log10(widths).astype(int), ratios)
        for decade in np.flatnonzero(best > 0).tolist():
            self.by_width[decade] = max(self.by_width.get(decade, 0), float(best[decade]))

    @property
    def is_thin(self) -> bool:
        """Whether hardly any instance has met the hypotheses."""
        return self.met.total() < _THIN * self.evaluations

    @property
    def is_near(self) -> bool:
        return not self.violation and is_near(self.tightness)

    def _may_confirm(self, reason: str) -> bool:
        """Whether it has not yet given up on such suspects, as it does once many have come to nothing."""
        return self.cleared[reason] - self.forgiven[reason] < CONFIRMATIONS[reason] // (3 if self.goal.change else 1)

    def renew(self) -> None:
        """For a new stage. The first suspects are mostly ties by underflow, which must not blind it to true ones."""
        self.forgiven = Counter({reason: self.cleared[reason] for reason in ("near tie", "tie")})

    def flagged(self, trial: Trial) -> dict[str, Indices]:
        """The rows of a batch that fail in floats and may be confirmed, by why. The plainest failures come first."""
        goal = self.goal
        if not len(rows := np.flatnonzero(trial.outcome(goal).violated)):
            return {}
        rows = rows[np.argsort(trial.slack(goal)[rows], kind="stable")]
        clear = trial.clearly_violated(goal)[rows] if goal.bound.op in STRICT else np.ones(len(rows), bool)
        plain = trial.plainly_violated(goal)[rows]
        kinds = {"violation": clear & plain, "near tie": clear & ~plain, "tie": ~clear}
        return {reason: rows[which] for reason, which in kinds.items() if which.any() and self._may_confirm(reason)}

    def examine(self, trial: Trial, kind: str, rng: np.random.Generator) -> None:
        """Send the most promising suspects of a batch to the confirmer."""
        for reason, row in [*self._violating(trial), *self._not_finite(trial, rng)]:
            if self.violation is None and self._may_confirm(reason):
                self.settle(*trial.confirm(self.stands_for or self.goal, row), kind, reason)

    def _violating(self, trial: Trial) -> Iterator[tuple[str, int]]:
        """The plainest tie. Of the others the worst and a middling one, since the worst may be too wild to confirm."""
        for reason, rows in self.flagged(trial).items():
            if reason == "tie":
                yield reason, int(rows[difficulty(trial.scope)[rows].argmin()])
            else:
                yield from ((reason, int(row)) for row in rows[:: len(rows) // 2 + 1])

    def _not_finite(self, trial: Trial, rng: np.random.Generator) -> list[tuple[str, int]]:
        rows = np.flatnonzero(trial.outcome(self.goal).broken)
        if not len(rows) or self.goal.change or not self._may_confirm("not finite"):
            return []
        moderate = trial.moderate(self.goal)[rows]
        if self.met and not moderate.any():
            return []
        return [("not finite", int(rng.choice(rows[moderate == moderate.max()])))]

    def is_refuted_by(self, values: Values, kind: str) -> bool:
        """Judges one instance, and keeps it if it is a violation."""
        if (ruling := judge(self.stands_for or self.goal, values)).outcome == "violated":
            self.violation = Violation(values, ruling, kind)
        return self.violation is not None

    def adopt(self, other: Finding) -> None:
        """From another search for the same claim, whatever speaks against a pass."""
        self.violation, self.doubt = self.violation or other.violation, self.doubt or other.doubt
        self.cleared["violation"] = max(self.cleared["violation"], other.cleared["violation"])

    def settle(self, values: Values, ruling: Ruling, kind: str, flagged_as: str = "violation") -> None:
        if ruling.outcome == "violated":
            self.violation = Violation(values, ruling, kind)
            return
        if ruling.outcome == "undefined" or (ruling.outcome == "undecided" and flagged_as != "not finite"):
            self.doubt = self.doubt or ruling
        self.cleared[flagged_as] += 1
