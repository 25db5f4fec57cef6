"""Turns genes into an instance: the domain's parameters, and the variables that a claim itself quantifies over.

The knots and shares were tuned with `make measure`; they affect power, and never a verdict's truth.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, names
from lemmacheck.bounds.solving import solve
from lemmacheck.verification.harness.arrays import Floats, Numbers
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA, without_underflow
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.draws import as_declared
from lemmacheck.verification.harness.claims.genes import ABOVE, BELOW, Genes, Knots, signed
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import axis_length
from lemmacheck.verification.harness.claims.scope import Circular, Scope, Supply

_AROUND = (1e-60, 1e-8, 1e-2, 0.3, 0.8, BELOW, BELOW, ABOVE, ABOVE, 1.25, 3, 1e2, 1e8)  # a free variable's `near`
_UNDER, _OVER = (0.03, 0.5, BELOW, BELOW, BELOW), (ABOVE, ABOVE, 2, 100)  # an upper bound, and a lower one
_BESIDE = (0.3, BELOW, BELOW, ABOVE, ABOVE, 3)  # one that was solved for, and may be either
_AT_BOUND_SHARE, _FREE_AT_BOUND_SHARE = 0.5, 0.7  # for the first bound; the k-th gets 1/k of that
_EXACTLY, _EQUAL_SHARE = (1, 1), 0.95  # for a whole number that an equality fixes
_DISTANCE = (0, 0, 1e-12, 1e-4, 0.01, 0.1, 0.5, 1, 1, 2, 2, 5, 20, 300, 1e5, 1e12, 1e30)  # from a real variable's bound
_FRACTION = (0, 1e-300, 1e-30, 1e-9, 1e-4, 0.01, 0.1, 0.3, 0.5, 0.5, 0.7, 0.9, 0.99, 1 - 1e-6, 1, 1)  # between two
_STRAY_SHARE = 0.05  # of real variables that ignore their bounds, for the mutants that drop those
_DELTA = without_underflow(Name("delta"))
_FINITE = 1e300


def decoder(goal: Goal, space: Space, genes: Genes) -> Supply:
    def supply(name: str, scope: Scope) -> Numbers:
        if name in goal.free and goal.free[name] is None:
            return _real_variable(goal, name, genes)
        values = _near_bounds(goal, name, genes, scope, as_drawn(name, scope))
        return np.ceil(values) if name in goal.whole and name in goal.free else values

    def as_drawn(name: str, scope: Scope) -> Numbers:
        if near := goal.free.get(name):
            anchor = np.abs(scope.value(goal.expand(near))).max((1, 2, 3))
            return np.where(_is_positive(anchor), anchor, 1) * genes.spread(f"free {name}", _AROUND)
        if name not in goal.domain.parameters:
            raise ValueError(f"The domain {goal.domain.name!r} declares no parameter {name!r}. Add it to `parameters`.")
        parameter = goal.domain.parameters[name]
        if draw := space.draw.get(name, parameter.draw):
            return draw(genes, scope)
        if name in space.sizes:
            return np.full(scope.size, space.sizes[name])

        def length(size: str) -> int:
            """A size that no array shows, as with an axis "m/2", is a parameter. Reading it puts it in the instance."""
            return scope.length(size) if size in goal.domain.parameters else space.sizes[size]

        shape = tuple(axis_length(axis, length) for axis in parameter.axes)
        return as_declared(name, parameter, shape)(genes, scope)

    return supply


def _is_positive(values: Floats) -> Numbers:
    return (values > 0) & (values < np.inf)


def _near_bounds(goal: Goal, name: str, genes: Genes, scope: Scope, values: Numbers) -> Numbers:
    """Worst cases sit at the bounds that the hypotheses put beside a parameter, so many instances are moved there."""
    share = _FREE_AT_BOUND_SHARE if name in goal.free else _AT_BOUND_SHARE
    for index, (bound, factors) in enumerate(_bounds(goal, name)):
        try:
            edge = scope.value(bound).max((1, 2, 3)) * genes.spread(f"{name} room {index}", factors)
        except Circular:
            continue
        chosen = genes.uniform(f"{name} at bound {index}") < (
            _EQUAL_SHARE if factors is _EXACTLY else share / (1 + index)
        )
        if unit := goal.parameters[name].multiple_of:
            edge = unit * np.round(edge / unit)
        values = np.where(chosen & _is_positive(edge), edge, values)
    return values


@lru_cache(maxsize=256)
def _bounds(goal: Goal, name: str) -> list[tuple[Expression, Knots]]:
    """Each bound on a positive parameter, with the factors that keep to it."""
    parameter, near = goal.parameters[name], goal.free.get(name)
    if not parameter.positive or parameter.axes or name in goal.domain.sizes:
        return []
    found: list[tuple[Expression, Knots]] = []
    for part in map(_in_logarithms, goal.comparisons) if name == LOG_INV_DELTA else goal.comparisons:
        small, great = part.sides
        if part.is_logical or part.op == "!=" or (part.op == "==" and parameter.solvable):
            continue
        bound = solve(Comparison("==", small, great), name, positive=True)
        if bound is None or (Name(name) not in (small, great) and (part.op == "==" or goal.axes(bound))):
            continue
        factors = _EXACTLY if part.op == "==" else {small: _UNDER, great: _OVER}.get(Name(name), _BESIDE)
        used = set(names(bound))
        if near:
            usable = bound == goal.expand(near)
        elif parameter.auxiliary:
            usable = not used & {name, *goal.free}
        else:  # the run may depend on it
            chosen_later = {other for other, entry in goal.parameters.items() if entry.auxiliary}
            usable = not used & {name, *goal.free, *goal.solutions, *chosen_later}
            usable &= not any("t" in goal.domain.symbols[other].per for other in used - goal.free.keys())
        found += [(bound, factors)] if usable else []
    return found


def _in_logarithms(hypothesis: Comparison) -> Comparison:
    """A bound such as delta <= 0.01, as one on the parameter log(1/delta)."""
    small, great = hypothesis.sides
    if hypothesis.op in ("==", "!=") or _DELTA not in (small, great):
        return hypothesis
    low, high = (
        Name(LOG_INV_DELTA) if side == _DELTA else Call("neg", (Call("log", (side,)),)) for side in (great, small)
    )
    return Comparison("<=", low, high)


def _real_variable(goal: Goal, name: str, genes: Genes) -> Numbers:
    """Mostly within the numbers that the hypotheses put beside it."""
    low = high = None
    for small, great in (part.comparison.sides for part in goal.given if part.comparison.op not in ("==", "!=")):
        if isinstance(small, Number) and great == Name(name) and abs(small.value) < _FINITE:
            low = float(small.value)
        if isinstance(great, Number) and small == Name(name) and abs(great.value) < _FINITE:
            high = float(great.value)
    anywhere = genes.spread(f"any {name}", signed(*_DISTANCE[1:]))
    if low is not None and high is not None:
        inside = low + (high - low) * genes.spread(name, _FRACTION)
    elif low is not None:
        inside = low + genes.spread(name, _DISTANCE)
    elif high is not None:
        inside = high - genes.spread(name, _DISTANCE)
    else:
        inside = anywhere
    values = np.where(genes.uniform(f"stray {name}") < _STRAY_SHARE, anywhere, inside)
    return np.round(values) if name in goal.whole else values
