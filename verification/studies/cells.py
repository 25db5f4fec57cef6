"""One cell of a sweep: whether a claim's conclusions held on one run, and whether the claim promised it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from lemmacheck.bounds import Claim
from lemmacheck.bounds.printing import text
from lemmacheck.network import Sample, logistic
from lemmacheck.network.memory import require_memory
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.evidence.demands import demands
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.checking import read
from lemmacheck.verification.models.dense.examples import OnAnyNetwork, require_room
from lemmacheck.verification.models.setting import Setting
from lemmacheck.verification.models.shallow.measured import Measurement
from lemmacheck.verification.studies import infinite_width
from lemmacheck.verification.studies.release import fingerprint
from lemmacheck.verification.studies.separable import SUPPORT, SeparableRun, limiting_margin

AXES = ("m", "n", "gamma", "eta")
Place: TypeAlias = tuple[int, int, float, float, int]  # the AXES, then the seed

ROUND_OFF = 1e-9  # relative; well above what a change in the order of a float64 sum does to a cell
NARROWEST = 2.0  # one pair of neurons
STRATA_ROWS = 400  # at most: SUPPORT hyperplanes, 3 radii and 4 pairs of rows for each make 384
ARRAYS_AT_ONCE = 4  # the pre-activations at W1, their change, the gates, and one temporary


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
    def place(self) -> Place:
        return (self.m, self.n, self.gamma, self.eta, self.seed)

    def differences(self, other: Cell) -> list[str]:
        """The fields in which two cells differ by more than round-off."""

        def same(mine: object, theirs: object) -> bool:
            if isinstance(mine, float) and isinstance(theirs, float):
                return math.isclose(mine, theirs, rel_tol=ROUND_OFF)
            return mine == theirs

        return [name for name in self.__dataclass_fields__ if not same(getattr(self, name), getattr(other, name))]


class Task(NamedTuple):
    """A cell that is yet to be computed."""

    run: SeparableRun
    seed: int

    @property
    def place(self) -> Place:
        return (self.run.m, self.run.n, self.run.gamma, self.run.eta, self.seed)


@dataclass(frozen=True)
class Experiment:
    """What all cells share. It travels to each worker, and takes the user's quantities along."""

    claim: Claim
    setting: Setting
    measurements: Sequence[Measurement]
    delta: float
    gaussian_up_to: int
    release: str  # the fingerprint of the code where the sweep was started

    @property
    def goals(self) -> list[Goal]:
        return read(self.claim, self.setting)

    def require_memory(self, run: SeparableRun, at_once: int) -> None:
        """A symbol with a value for each step and neuron is held whole. Any other needs two steps at a time."""
        if self.setting.structure:
            require_room(self.setting, run.m, run.d, SUPPORT, run.T, at_once)
            return
        goals = self.goals
        known = goals[0].domain.symbols
        used = [known[name] for goal in goals for name in goal.symbols if name in known]
        steps = run.T if any({"t", "j"} <= {*symbol.per} for symbol in used) else 2
        rows = run.m if run.m <= self.gaussian_up_to else 2 * run.bulk + STRATA_ROWS
        require_memory(
            ARRAYS_AT_ONCE * at_once * steps * rows * max(SUPPORT, run.d),
            f"m = {run.m:g} with T = {run.T}, {at_once} at a time,",
            "lower gaussian_up_to, T or jobs",
        )

    def cell(self, run: SeparableRun, seed: int) -> Cell:
        if fingerprint() != self.release:
            raise ValueError(
                "A worker has another release of lemmacheck, NumPy or SciPy than the process that started the sweep. "
                "Install the same ones everywhere, and start both again."
            )
        for measurement in self.measurements:
            measurement.register()
        self.require_memory(run, 1)
        goals = self.goals
        # With more threads a sum has another order, and so other last digits, on another machine.
        with threadpool_limits(1), np.errstate(all="ignore"):
            example = run.example([seed], self.delta, math.inf if self.setting.structure else self.gaussian_up_to)
            trial = Trial(OnAnyNetwork(example).scope(goals[0], seed))
            held, failed = _conclusions(goals, trial)
            unmet = [part.hypothesis.name for part in goals[0].conditions if trial.excess_of(part.comparison)[0] > 0]
            ratio = max(float(trial.tightness(goal)[0]) for goal in goals)
            eta_used, reach = trial.scope["eta"].item(), trial.scope["reach"].item()
            width = self._promised_from(goals[0], run, example.sample, eta_used, reach)
        return Cell(
            *Task(run, seed).place,
            T=run.T,
            eta_used=eta_used,
            network=example.net.kind,
            held=held,
            ratio=ratio if math.isfinite(ratio) else None,
            failed=failed,
            unmet=list(dict.fromkeys(unmet)),
            promised_from=width if math.isfinite(width) else None,
        )

    def _promised_from(self, goal: Goal, run: SeparableRun, sample: Sample, eta: float, g: float) -> float:
        """The values at infinite width are known for the paper's network alone."""
        if self.setting.structure:
            return math.inf
        asked = demands(goal, self._at_infinite_width(run, sample, eta, g))
        return asked[0].width if asked else NARROWEST

    def _at_infinite_width(self, run: SeparableRun, sample: Sample, eta: float, g: float) -> infinite_width.Symbols:
        """For W* = W1 + g W_*. Every point has the same margin along W_*, so one point stands for all."""
        loss = self.setting.loss or logistic
        margins = np.array([limiting_margin(sample, self.setting.activation)])
        return (
            infinite_width.of_run(run.n, run.d, run.T, eta, self.delta, loss)
            | infinite_width.of_separator(run.gamma)
            | infinite_width.of_reference(g, norm=1.0, longest_row=1.0, margins=margins, shares=np.ones(1), loss=loss)
            | {"g": g}
        )


def _conclusions(goals: Sequence[Goal], trial: Trial) -> tuple[bool | None, list[str]]:
    """Whether all held, whatever the hypotheses, and which failed. None if none failed, but a side was not finite."""
    failed, undecided = [], False
    for goal in goals:
        passed, violated, _ = trial.outcome(replace(goal, given=()))
        if violated[0]:
            failed.append(goal.name or text(goal.show))
        elif not passed[0]:
            undecided = True
    if failed:
        return False, failed
    return None if undecided else True, failed
