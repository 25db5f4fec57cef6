"""One cell of a sweep: whether a claim's conclusions held on one run, and whether the claim promised it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from lemmacheck.bounds import Claim
from lemmacheck.bounds.printing import text
from lemmacheck.network import logistic
from lemmacheck.network.validation import require_memory
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.demands import demands
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.checking import read
from lemmacheck.verification.models.setting import Setting
from lemmacheck.verification.models.shallow.examples import Example
from lemmacheck.verification.models.shallow.measured import Measurement
from lemmacheck.verification.studies.separable import SUPPORT, SeparableRun, limiting_margin

AXES = ("m", "n", "gamma", "eta")


@dataclass(frozen=True)
class Cell:
    """docs/sweep.md describes each field."""

    m: int
    n: int
    gamma: float
    eta: float
    seed: int
    T: int
    eta_used: float
    network: str
    held: bool | None
    ratio: float | None
    failed: list[str]
    unmet: list[str]
    promised_from: float | None

    @property
    def place(self) -> tuple[Any, ...]:
        return (self.m, self.n, self.gamma, self.eta, self.seed)


@dataclass(frozen=True)
class Experiment:
    """What all cells share. It travels to each worker, and takes the user's quantities along."""

    claim: Claim
    setting: Setting
    measurements: Sequence[Measurement]
    delta: float
    gaussian_up_to: int

    @property
    def goals(self) -> list[Goal]:
        return read(self.claim, self.setting)

    def require_memory(self, run: SeparableRun, at_once: int) -> None:
        """A symbol with a value for each step and neuron is held whole."""
        goal, rows = self.goals[0], run.m if run.m <= self.gaussian_up_to else 2 * run.bulk + 400
        used = [
            goal.domain.symbols[name] for each in self.goals for name in each.symbols if name in goal.domain.symbols
        ]
        steps = run.T if any({"t", "j"} <= {*symbol.per} for symbol in used) else 2
        subject = f"m = {run.m:g} with T = {run.T}, {at_once} at a time,"
        require_memory(4 * at_once * steps * rows * max(SUPPORT, run.d), subject, "lower gaussian_up_to, T or jobs")

    def cell(self, run: SeparableRun, seed: int) -> Cell:
        for measurement in self.measurements:
            measurement.register()
        self.require_memory(run, 1)
        goals = self.goals
        # With more threads a sum has another order, and so other last digits, on another machine.
        with threadpool_limits(1), np.errstate(all="ignore"):
            example = run.example([seed], self.delta, self.gaussian_up_to)
            trial = Trial(example.scope(goals[0]))
            outcomes = [trial.outcome(replace(goal, given=())) for goal in goals]
            failed = [goal.name or text(goal.show) for goal, (_, bad, _) in zip(goals, outcomes, strict=True) if bad[0]]
            unmet = [part.hypothesis.name for part in goals[0].conditions if trial.excess_of(part.comparison)[0] > 0]
            ratio = max(float(trial.tightness(goal)[0]) for goal in goals)
            asked = demands(goals[0], self._at_infinite_width(run, example, trial.scope))
        width = asked[0].width if asked else 2.0
        return Cell(
            *(run.m, run.n, run.gamma, run.eta, seed, run.T, trial.scope["eta"].item(), example.net.kind),
            held=False if failed else all(passed[0] for passed, _, _ in outcomes) or None,
            ratio=ratio if math.isfinite(ratio) else None,
            failed=failed,
            unmet=list(dict.fromkeys(unmet)),
            promised_from=width if math.isfinite(width) else None,
        )

    def _at_infinite_width(self, run: SeparableRun, example: Example, scope: Scope) -> dict[str, float | str]:
        """The symbols that hypotheses on the width are made of. There the network is linear along W_*."""
        loss, reach = self.setting.loss or logistic, scope["reach"].item()
        margin = np.float64(reach * limiting_margin(example.sample, self.setting.activation))
        return {
            **{"n": run.n, "d": run.d, "T": run.T, "eta": scope["eta"].item(), "L": loss.smoothness},
            **{"delta": self.delta, "gamma": run.gamma, "eps": 1 / run.T, "g": reach, "distance_star": reach},
            **{"beta": "1/sqrt(m)", "drift_star": "distance_star/sqrt(m)"},
            "risk_star": float(loss.value(margin)),
            "C_tilde": float(abs(loss.slope(margin))),
        }
