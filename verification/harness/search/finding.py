"""What is known about one goal so far, and how a suspect instance is settled."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Instance
from lemmacheck.verification.harness.search.trial import STRICT, Trial
from lemmacheck.verification.harness.witnesses.judge import Ruling

_PLAIN = 1e-4  # floats that are wrong by this share of the terms, time and again, leave a claim inconclusive
# What one goal may spend on suspects that come to nothing, by why floats flagged them.
CONFIRMATIONS = {"violation": 12, "near tie": 12, "tie": 6, "not finite": 4}


@dataclass
class Finding:
    goal: Goal
    evaluations: int = 0
    met: Counter[str] = field(default_factory=Counter)  # kind of W1 -> instances inside the hypotheses that passed
    max_width: float | None = None
    tightness: float = -np.inf
    tightest: Instance | None = None
    by_width: dict[int, float] = field(default_factory=dict)  # decade of m -> the largest ratio there
    nearest: tuple[float, Instance | None] = (np.inf, None)  # the instance that comes closest to the hypotheses

    violation: tuple[Instance, Ruling] | None = None
    doubt: Ruling | None = None  # a suspect that ball arithmetic could not clear
    cleared: Counter[str] = field(default_factory=Counter)  # suspects that it did clear, by why floats flagged them
    overflowed: int = 0

    def record(self, trial: Trial, kind: str) -> None:
        goal = self.goal
        passed, _, broken = trial.outcome(goal)
        self.evaluations += trial.evaluations
        self.overflowed += int(broken.sum())
        if not passed.any():
            excess = trial.excess(goal)
            if not self.met and excess.min() < self.nearest[0]:
                self.nearest = (excess.min(), trial.instance(int(excess.argmin())))
            return
        rows = np.flatnonzero(passed)
        self.met[kind] += trial.count(goal, rows)
        ratios = np.minimum(trial.tightness(goal, rows), 1)
        if ratios.max() > self.tightness:
            trial.mind_roundoff(goal)
            ratios = np.minimum(trial.tightness(goal, rows), 1)
        if self.tightest is None or ratios.max() > self.tightness:
            self.tightness, self.tightest = float(ratios.max()), trial.instance(rows[ratios.argmax()])
        if (widths := trial.widths()) is not None:
            self.max_width = max(self.max_width or 0, float(widths[rows].max()))
            best = np.full(400, -np.inf)
            np.maximum.at(best, np.log10(widths[rows]).astype(int), ratios)
            for decade in np.flatnonzero(best > 0).tolist():
                self.by_width[decade] = max(self.by_width.get(decade, 0), float(best[decade]))

    def examine(self, trial: Trial, rng: np.random.Generator) -> None:
        """Send the most promising suspects of a batch to the confirmer."""
        goal = self.goal
        _, violated, broken = trial.outcome(goal)
        suspects: list[tuple[str, int]] = []
        if violated.any():
            rows = np.flatnonzero(violated)
            rows = rows[np.argsort(trial.slack(goal)[rows], kind="stable")]
            clear = trial.clearly_violated(goal)[rows] if goal.conclusion.op in STRICT else np.ones(len(rows), bool)
            # The worst may be too wild to confirm, so a middling one is next.
            suspects += [
                ("violation" if trial.slack(goal)[row] < -_PLAIN else "near tie", row)
                for row in rows[clear][:: clear.sum() // 2 + 1]
            ]
            suspects += [] if clear.all() else [("tie", rng.choice(rows[~clear]))]
        if broken.any() and not goal.change and self.cleared["not finite"] < CONFIRMATIONS["not finite"]:
            rows = np.flatnonzero(broken)
            tame = trial.tame(goal)[rows]
            suspects += [("not finite", rng.choice(rows[tame == tame.max()]))] if tame.any() or not self.met else []
        for reason, row in suspects:
            if self.violation is None and self.cleared[reason] < CONFIRMATIONS[reason] // (3 if goal.change else 1):
                self.settle(*trial.confirm(goal, int(row)), reason)

    def settle(self, instance: Instance, ruling: Ruling, flagged_as: str) -> None:
        if ruling.outcome == "violated":
            self.violation = (instance, ruling)
        elif ruling.outcome == "undefined" or (ruling.outcome == "undecided" and flagged_as != "not finite"):
            self.doubt = self.doubt or ruling
        if ruling.outcome != "violated":
            self.cleared[flagged_as] += 1
