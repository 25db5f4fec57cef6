"""Encloses an instance that meets equalities exactly, beside one that meets them only to the last digits.

Each equation gets one number of the instance, which becomes a tiny interval. If each residual has opposite signs at the
two ends of its own interval, whatever the others do within theirs, the box holds a common root (Poincaré-Miranda). The
residuals are continuous there, since ball arithmetic takes a branch only where the whole ball takes it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat

from lemmacheck.bounds.formula import Comparison
from lemmacheck.verification.harness.arrays import Floats, Mask, Numbers, Values
from lemmacheck.verification.harness.balls.ball import Ball, Undecided, Undefined
from lemmacheck.verification.harness.balls.legality import IllegalInstance
from lemmacheck.verification.harness.claims.coordinates import Coordinates, Slot
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope

_NEAR = 1e-9  # as a share of its terms, how well floats must meet an equality, and how far the root may then be
_PROBE, _INFLUENCE = 1e-6, 1e-11  # a step of a number, and the change of a residual from which that number matters
_MOST_EQUATIONS, _MOST_NUMBERS = 4, 400
_CHOICES = 3  # of the numbers that move
_MOST_EVALUATIONS = 200  # in balls, for one such choice
_NEWTON_STEPS, _DIFFERENCE, _CONVERGED = 5, 2.0**-130, 2.0**-125  # the step after one so short is below the radius
_RADIUS, _WIDENING = 2.0**-220, 2.0**28  # an interval is far wider than the blur that those before it cause


class Equation(NamedTuple):
    """An equality at one step and index."""

    equality: Comparison
    entry: int  # in the flattened residuals


def _residuals(scope: Scope, equality: Comparison) -> Numbers:
    left, right = scope.aligned(equality, equality.left, equality.right)
    residuals = left - right
    return residuals.reshape(len(residuals), -1)


def _shares(scope: Scope, equality: Comparison) -> Floats:
    """The residuals over the terms of the first instance, or over their slopes, since a side may cancel to zero."""
    residuals = _residuals(scope, equality) + np.zeros((scope.size, 1))
    terms = np.broadcast_to(scope.magnitude(equality), scope.gap(equality).shape)[0].ravel()
    sizes = np.fmax(terms, np.fmax.reduce(abs(residuals - residuals[0])) / _PROBE)
    return np.asarray(residuals / np.where(sizes > 0, sizes, 1))


def with_balls(values: Values, replaced: Mapping[Slot, Ball]) -> Values:
    found = dict(values)
    for slot, ball in replaced.items():
        found[slot.name] = np.array(found[slot.name], dtype=object)
        found[slot.name].flat[slot.entry] = ball
    return found


def _unsolved(goal: Goal) -> list[Comparison]:
    return [equality for equality in goal.equalities if equality not in goal.solved]


def _inexact(scope: Scope, equalities: Sequence[Comparison]) -> list[Equation]:
    every = [(equality, *entry) for equality in equalities for entry in enumerate(_residuals(scope, equality)[0])]
    return [Equation(equality, index) for equality, index, residual in every if not residual.is_zero]


def boxes(goal: Goal, values: Values) -> Iterator[Mapping[Slot, Ball]]:
    """Intervals for a few numbers, somewhere within which every equality of the goal holds exactly."""
    equalities = _unsolved(goal)
    if not equalities or sum(map(np.size, values.values())) > _MOST_NUMBERS:
        return
    nearest = np.vectorize(lambda entry: float(Ball(entry)), otypes=[float])
    floats = {name: nearest(entries) if entries.dtype == object else entries for name, entries in values.items()}
    coordinates = Coordinates(goal, floats)
    steps = _PROBE * np.eye(len(coordinates.slots) + 1, len(coordinates.slots), -1)
    scope = Scope.of(goal, coordinates.at(steps))
    shares = {equality: _shares(scope, equality) for equality in equalities}
    if not all((abs(table[0]) <= _NEAR).all() for table in shares.values()):
        return
    equations = _inexact(Scope.of(goal, values, exact=True), equalities)
    if not 0 < len(equations) <= _MOST_EQUATIONS:
        return
    slopes = np.array(
        [shares[each.equality][1:, each.entry] - shares[each.equality][0, each.entry] for each in equations]
    )
    in_arrays = np.array([floats[slot.name].ndim > 1 for slot in coordinates.slots])
    for equation_order, columns, triangular in _choices(np.nan_to_num(slopes, posinf=0, neginf=0), in_arrays):
        pivots = [coordinates.slots[column] for column in columns]
        sizes = [float(coordinates.scales[0, column]) for column in columns]
        system = System(goal, values, [equations[row] for row in equation_order], pivots, sizes)
        try:
            if box := system.enclosure(triangular):
                yield box
        except (Undecided, Undefined, IllegalInstance, ZeroDivisionError):
            continue


def _choices(slopes: Floats, in_arrays: Mask) -> Iterator[tuple[Sequence[int], Sequence[int], bool]]:
    """An order of the equations, a number for each, and whether none of those moves an earlier equation."""
    matters = abs(slopes) > _INFLUENCE
    order = np.argsort(matters.sum(1), kind="stable").tolist()
    for choice in range(_CHOICES):
        free, columns = np.ones(len(in_arrays), bool), []
        for row in order:
            lone_numbers_first = np.lexsort((-abs(slopes[row]), in_arrays))
            options = [int(column) for column in lone_numbers_first if free[column] and matters[row, column]]
            columns += options[choice : choice + 1] or options[:1]
            free &= ~matters[row]
        if len(columns) == len(order):
            yield order, columns, True
    if 1 < len(order) <= len(in_arrays):
        from scipy.linalg import qr

        yield order, qr(slopes, pivoting=True)[2][: len(order)].tolist(), False


@dataclass
class System:
    """As many equations as numbers that move."""

    goal: Goal
    values: Values
    equations: Sequence[Equation]
    pivots: Sequence[Slot]
    sizes: Sequence[float]  # of those numbers
    left: int = _MOST_EVALUATIONS

    def _scope(self, point: Sequence[arb]) -> Scope:
        return Scope.of(self.goal, with_balls(self.values, self._box(point)), exact=True)

    def _box(self, point: Sequence[arb]) -> dict[Slot, Ball]:
        return {slot: Ball(number) for slot, number in zip(self.pivots, point, strict=True)}

    def _at(self, point: Sequence[arb]) -> arb_mat:
        """The residuals, as a column."""
        if self.left <= 0:
            raise Undecided
        self.left -= 1
        scope = self._scope(point)
        return arb_mat([[Ball(_residuals(scope, each.equality)[0, each.entry]).enclosure] for each in self.equations])

    def _newton(self) -> tuple[list[arb], arb_mat]:
        """A root to many digits, and the inverse of the Jacobian there. Neither has to be rigorous."""
        point = [Ball(self.values[slot.name].flat[slot.entry]).enclosure.mid() for slot in self.pivots]
        for _ in range(_NEWTON_STEPS):
            here, columns = self._at(point), []
            for index, size in enumerate(self.sizes):
                beside = self._at(_replaced(point, index, point[index] + size * _DIFFERENCE))
                columns.append(((beside - here) / arb(size * _DIFFERENCE)).entries())
            inverse = arb_mat(columns).transpose().mid().inv().mid()
            steps = (inverse * here).entries()
            if not all(abs(step) < _PROBE * size for step, size in zip(steps, self.sizes, strict=True)):
                break
            point = [(number - step).mid() for number, step in zip(point, steps, strict=True)]
            if all(abs(step) < _CONVERGED * size for step, size in zip(steps, self.sizes, strict=True)):
                return point, inverse
        raise Undecided

    def enclosure(self, triangular: bool) -> dict[Slot, Ball] | None:
        """Equations that are coupled are first recombined, so that each speaks of nearly one number alone."""
        point, inverse = self._newton()
        count, widening = len(point), _WIDENING if triangular else 1
        mixing = arb_mat(np.eye(count, dtype=int).tolist()) if triangular else inverse
        radii = [size * _RADIUS * widening**index for index, size in enumerate(self.sizes)]
        box = [arb(number, radius) for number, radius in zip(point, radii, strict=True)]
        others = set(_inexact(self._scope(box), _unsolved(self.goal))) - set(self.equations)
        if others or not all(residual.is_finite() for residual in self._at(box).entries()) or mixing.det().contains(0):
            return None
        inner = [arb(number, radius / 2) for number, radius in zip(point, radii, strict=True)]
        for index, radius in enumerate(radii):
            faces = (_replaced(inner, index, point[index] + side * radius / 4) for side in (-1, 1))
            if math.prod(self._sign(face, mixing, index) for face in faces) >= 0:
                return None
        return self._box(box)

    def _sign(self, face: Sequence[arb], mixing: arb_mat, index: int) -> int:
        """Of one equation on a whole face of the box, which is halved until balls show it. 0 if it has both."""
        residual = (mixing * self._at(face))[index, 0]
        if residual > 0 or residual < 0:
            return 1 if residual > 0 else -1
        widths = {other: float(face[other].rad()) / size for other, size in enumerate(self.sizes) if other != index}
        if not widths:
            raise Undecided
        widest = max(widths, key=widths.__getitem__)
        middle, ends = face[widest].mid(), (face[widest].lower(), face[widest].upper())
        first, second = (self._sign(_replaced(face, widest, middle.union(end)), mixing, index) for end in ends)
        return first if first == second else 0


def _replaced(point: Sequence[arb], index: int, number: arb) -> list[arb]:
    return [*point[:index], number, *point[index + 1 :]]
