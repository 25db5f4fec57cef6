"""Instances made of round numbers, and exactly on the bounds of their hypotheses. That is where exact ties are."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lemmacheck.bounds.formula import Comparison, Expression, names
from lemmacheck.bounds.solving import solve
from lemmacheck.verification.harness.arrays import Floats, Indices, Numbers, Values
from lemmacheck.verification.harness.claims.coordinates import is_movable
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Circular, Scope, Supply
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.search.variables import decoder

_AT_A_BOUND = 1e-6  # as a share of it. The search keeps 1e-11 away, and SciPy somewhat more.
_POWERS = (1, 2, 3, 7)  # an instance's numbers are rounded to within so many powers of two from 1
_HALVES_SHARE = 0.25  # of the instances, whose larger numbers become multiples of 1/2 instead
_LAST_DIGITS = 4e-16


@lru_cache(maxsize=256)
def _edges(goal: Goal, name: str) -> list[Expression]:
    """The values of a parameter at which a hypothesis that allows equality has it."""
    parameter = goal.parameters[name]
    closed = [part for part in goal.comparisons if part.op in ("<=", ">=") and not part.is_logical]
    equalities = [Comparison("==", part.left, part.right) for part in closed if name in names(part)]
    solutions = [solve(equality, name, parameter.positive) for equality in equalities] if parameter.solvable else []
    return [solution for solution in solutions if solution and not goal.axes(solution)]


def has_closed_bounds(goal: Goal) -> bool:
    return any(_edges(goal, name) for name in goal.parameters if is_movable(goal, name))


def _on_edge(goal: Goal, name: str, scope: Scope, drawn: Floats, otherwise: Floats) -> Floats:
    for formula in _edges(goal, name):
        try:
            edge = scope.value(formula)[:, 0, 0, 0]
        except Circular:
            continue
        otherwise = np.where(abs(drawn - edge) <= _AT_A_BOUND * abs(edge), edge, otherwise)
    return otherwise


def on_bounds(goal: Goal, values: Values) -> list[Values]:
    """The instance with a number moved to a bound that it is beside, and to the floats on both sides of that."""
    scope, found = Scope.of(goal, values), list[Values]()
    for name in (name for name in values if is_movable(goal, name)):
        edge = _on_edge(goal, name, scope, values[name], values[name])
        if (edge != values[name]).any():
            found += [{**values, name: edge * (1 + share)} for share in (0, -_LAST_DIGITS, _LAST_DIGITS)]
    return found


def _rounding(goal: Goal, genes: Genes, supply: Supply) -> Supply:
    def rounded(name: str, scope: Scope) -> Numbers:
        drawn = supply(name, scope)
        if not is_movable(goal, name) or drawn.dtype.kind != "f":
            return drawn
        each = (-1, *[1] * (drawn.ndim - 1))
        most = genes.choice("round within", _POWERS).reshape(each)
        plain = np.sign(drawn) * 2 ** np.round(np.log2(abs(drawn))).clip(-most, most)
        in_halves = (genes.uniform("round to halves") < _HALVES_SHARE).reshape(each) & (abs(drawn) > 1)
        plain = np.where(in_halves, np.round(2 * drawn.clip(-(2**most), 2**most)) / 2, plain)
        parameter = goal.parameters[name]
        if parameter.least is not None or parameter.most is not None:
            plain = plain.clip(parameter.least, parameter.most)
        return _on_edge(goal, name, scope, drawn, plain)

    return rounded


class RoundTrial(Trial):
    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        return cls(Scope(goals, _rounding(goals[0], genes, decoder(goals[0], space, genes)), owners))
