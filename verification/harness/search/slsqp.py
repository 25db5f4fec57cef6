"""Takes one instance to a nearby worst case with SciPy's SLSQP. Evolution is slow to follow many tight constraints."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from lemmacheck.bounds.formula import Comparison, Expression
from lemmacheck.verification.harness.arrays import Floats, Values
from lemmacheck.verification.harness.claims.coordinates import Coordinates
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import Trial

MOST_NUMBERS = 100  # of an instance that is polished
_STEP = 1e-7  # of a finite difference
_MARGINS = (1e-7, 1e-13)  # by which inequalities are to be met, first and near a tie: SLSQP comes from outside
_NEAR_A_TIE, _PLAINLY_VIOLATED = 1e-5, -1e-3  # the conclusion's slack
_MOST_ENTRIES = 12  # a hypothesis with more is one constraint, its worst entry
_LEAST_UNIT = 1e-3  # an entry is measured against at least this share of the hypothesis's largest
_FAR = 1e3  # stands for a value that is not finite
_ASIDE = (1e-2, -1e-2, 1e-3, -1e-3)  # long and short steps along a coordinate
_TOUCHING, _PARTED, _GRADUAL = 1e-12, 1e-8, 0.5  # the slack before, after a long one, and a short one's share
_FLAT = 1e-16  # SLSQP's tolerance: a violation may be no larger


class Measured(NamedTuple):
    """At a point in row 0, and a small step along each coordinate in the other rows."""

    objective: Floats
    inequalities: Floats
    equalities: Floats


class Finished(Exception):
    """The evaluations are spent, a violation has been found, or there are more equalities than unknowns."""


def _flat(values: Floats, count: int) -> Floats:
    return np.broadcast_to(values, (count, *values.shape[1:])).reshape(count, -1)


def _constraint(hypothesis: Comparison, start: Trial) -> Callable[[Trial], Floats]:
    """Nonnegative where an inequality holds, and zero where an equality does."""
    if hypothesis.is_logical:
        return lambda trial: -trial.excess_of(hypothesis)[:, None]
    sizes = _flat(start.scope.magnitude(hypothesis) + 0 * start.scope.gap(hypothesis), 1)
    units = np.maximum(sizes, _LEAST_UNIT * sizes.max(initial=0)) if sizes.any() else 1

    def measure(trial: Trial) -> Floats:
        small, great = trial.scope.aligned(hypothesis, *hypothesis.sides)
        signed = great - small if hypothesis.op == "==" else trial.scope.gap(hypothesis)
        gaps = np.arcsinh(_flat(signed, trial.scope.size) / units)
        return gaps if hypothesis.op == "==" or gaps.shape[1] <= _MOST_ENTRIES else gaps.min(1, keepdims=True)

    return measure


def _objective(goal: Goal, divisor: Expression, start: Trial) -> Callable[[Trial], Floats]:
    """The gap over the divisor, at the step and index where that is least at the start."""

    def shares(trial: Trial, over: Expression | None) -> Floats:
        gap, _, size = trial.informative(goal, slice(None), divisor)
        return _flat(gap / (abs(size) if over else 1 + 0 * size), trial.scope.size)

    relative = shares(start, divisor)[0]
    # A divisor that is zero, or is the whole gap, tells nothing. The gap itself is then minimised.
    over = divisor if (np.isfinite(relative) & (abs(relative) != 1)).any() else None
    first = shares(start, over)[0]
    if not len(first):  # the run is too short for the conclusion to speak of any step
        return lambda trial: np.zeros(trial.scope.size)
    place = int(np.argmin(np.where(np.isfinite(first) & (first != 0), first, np.inf)))
    unit = abs(first[place]) or 1
    return lambda trial: np.arcsinh(shares(trial, over)[:, place] / (max(unit, _LEAST_UNIT) if over else unit))


def touches(goal: Goal, values: Values) -> bool:
    """Whether the sides agree to round-off here, and part on both sides of some number, inside the hypotheses.

    No float need lie on such a tie. Sides that only approach each other in a limit part on one side at most,
    and a jump of the instance itself does not part them gradually.
    """
    coordinates = Coordinates(goal, values)
    axes = np.eye(len(coordinates.slots))
    trial = Trial(Scope.of(goal, coordinates.at(np.vstack([0 * axes[:1], *(step * axes for step in _ASIDE)]))))
    slack = np.where(trial.excess(goal) == 0, trial.slack(goal), np.nan)
    far, near = slack[1:].reshape(2, 2, -1)
    parted = (far > _PARTED) & (near < _GRADUAL * far)
    return bool(abs(slack[0]) < _TOUCHING and parted.all(0).any())


class Polish:
    """One batch gives the values at a point and all the finite differences there. `best` meets the hypotheses."""

    def __init__(self, goal: Goal, values: Values, divisor: Expression, batches: int) -> None:
        self.goal, self.left, self.coordinates = goal, batches, Coordinates(goal, values)
        self.lows, self.highs = (ends[0] for ends in self.coordinates.bounds())
        start = Trial(Scope.of(goal, values))
        hypotheses = [part for part in goal.comparisons if part not in goal.solved]
        self._objective = _objective(goal, divisor, start)
        self._equalities = [_constraint(part, start) for part in hypotheses if part in goal.equalities]
        self._inequalities = [_constraint(part, start) for part in hypotheses if part not in goal.equalities]
        self.best: Values | None = None
        self.slack = self._least = np.inf
        self._point = np.zeros(len(self.lows))
        self._steps = self._point
        self._measured: Measured | None = None

    def run(self) -> None:
        import scipy.optimize  # noqa: F401, which loads a BLAS of its own. Threads only slow such small problems down

        with suppress(Finished), threadpool_limits(1, "blas"):
            for margin in _MARGINS:
                self._minimise(margin)
                if self.slack > _NEAR_A_TIE:
                    return

    def _minimise(self, margin: float) -> None:
        from scipy.optimize import Bounds, minimize

        def constraint(kind: str, part: Callable[[Measured], Floats], room: float) -> list[dict[str, object]]:
            """Without the entries that no coordinate moves, which would leave SLSQP's subproblem no solution."""
            first = part(self._at(self._point))
            moved = (first != first[0]).any(0)
            if kind == "eq" and moved.sum() > len(self._point):
                raise Finished  # SLSQP cannot solve that, and corrupts the heap on it: scipy/scipy#25665
            values, slopes = self._with_slopes(lambda measured: part(measured)[:, moved] - room)
            return [{"type": kind, "fun": values, "jac": slopes}] * bool(moved.any())

        constraints = constraint("ineq", lambda measured: measured.inequalities, margin)
        constraints += constraint("eq", lambda measured: measured.equalities, 0)
        value, slopes = self._with_slopes(lambda measured: measured.objective)
        limits, options = Bounds(self.lows, self.highs), {"ftol": _FLAT, "maxiter": self.left}
        minimize(
            value, self._point, jac=slopes, method="SLSQP", bounds=limits, constraints=constraints, options=options
        )

    def _with_slopes(
        self, part: Callable[[Measured], Floats]
    ) -> tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]:
        def slopes(point: Floats) -> Floats:
            table = part(self._at(point))
            return np.ascontiguousarray((table[1:] - table[0]).T / self._steps)

        return lambda point: part(self._at(point))[0], slopes

    def _at(self, point: Floats) -> Measured:
        if self._measured is None or (point != self._point).any():
            if self.left <= 0 or self.slack < _PLAINLY_VIOLATED or not np.isfinite(point).all():
                raise Finished
            self.left -= 1
            self._point, self._steps = point.copy(), np.where(point + _STEP <= self.highs, _STEP, -_STEP)
            self._measured = self._measure(self.coordinates.at(np.vstack([point, point + np.diag(self._steps)])))
        return self._measured

    def _measure(self, values: Values) -> Measured:
        trial = Trial(Scope.of(self.goal, values), lenient=False)
        objective, none = np.nan_to_num(self._objective(trial), nan=_FAR, posinf=_FAR), np.zeros((trial.scope.size, 0))
        inequalities, equalities = (
            np.nan_to_num(np.hstack([none, *(part(trial) for part in parts)]), nan=-_FAR).clip(-_FAR, _FAR)
            for parts in (self._inequalities, self._equalities)
        )
        if objective[0] < self._least and trial.excess(self.goal)[0] == 0:
            self._least, self.slack = objective[0], trial.slack(self.goal)[0]
            self.best = {name: entries[:1].copy() for name, entries in values.items()}
        trial.release()
        return Measured(objective.clip(-_FAR, _FAR), inequalities, equalities)
