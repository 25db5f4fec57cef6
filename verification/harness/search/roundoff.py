"""How much round-off a formula can carry in floats, so that the search does not take it for a violation."""

from __future__ import annotations

import sys

import numpy as np

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.reductions import ALONG_TIME
from lemmacheck.verification.harness.claims.scope import FLOATS, Scope
from lemmacheck.verification.harness.claims.symbols import AXES, UNIT

SMALLEST = 1e-140  # below this, a square underflows
_LAST_DIGITS = 2e-15  # an argument nearer to a jump may be on its other side. UNIT would hide real violations there
_UNDERFLOW = 1e-308 / UNIT  # a value may be lost altogether below the least float, and then be multiplied up again
_MOST_GROWTH = 1e100  # keeps the error of (1 - 1/n)**n at n = 1e16 from overflowing, which would count as none at all


def roundoff(scope: Scope, comparison: Comparison, distrustful: bool = False) -> Numbers:
    """On the indices of the comparison's gap.

    When `distrustful`, a user's quantity may also cancel inside, and a run may have gone astray at an earlier step.
    """
    total = UNIT * (_scale(scope, comparison.left, distrustful) + _scale(scope, comparison.right, distrustful))
    steps = scope.gap(comparison).shape[1]
    return np.nan_to_num(total[:, :steps], nan=0, posinf=0) + SMALLEST


def _scale(scope: Scope, node: Expression, distrustful: bool) -> Numbers:
    """First-order error propagation: the node's absolute error is at most about UNIT times this."""
    value = abs(scope.value(node))
    if isinstance(node, Number):
        return value
    symbol = scope.domain.symbols.get(node.name if isinstance(node, Name) else node.op)
    if symbol and (inherited := symbol.inherited) and distrustful:
        value = value * (1 + scope.remember(inherited, lambda: inherited(scope)))
    if symbol and (cancelled := symbol.cancelled) and (distrustful or not symbol.custom):
        value = value + scope.remember(cancelled, lambda: cancelled(scope))
    if isinstance(node, Name):
        return value + _UNDERFLOW
    errors = [_scale(scope, arg, distrustful) for arg in node.args]
    sizes = [abs(scope.value(arg)) for arg in node.args]
    if node.op in FLOATS:
        return _through_operation(scope, node, value, errors, sizes)
    assert symbol is not None
    if symbol.reduces or node.op in ALONG_TIME:
        axes = tuple(AXES.index(axis) + 1 for axis in symbol.reduces)
        return value + abs(symbol.measure(scope, errors[0], *sizes[1:])) + errors[0].max(axes, keepdims=True)
    return value * (1 + errors[0] * symbol.passes_on_error) + _UNDERFLOW


def _through_operation(
    scope: Scope, node: Call, value: Numbers, errors: list[Numbers], sizes: list[Numbers]
) -> Numbers:
    match node.op:
        case "*":
            return errors[0] * (sizes[1] + UNIT * errors[1]) + sizes[0] * errors[1]
        case "/":
            return (errors[0] + value * errors[1]) / sizes[1]
        case "exp":
            return np.minimum(value * (1 + errors[0]), sys.float_info.max) + _UNDERFLOW
        case "log":
            return value + errors[0] / sizes[0]
        case "sqrt" | "**":
            power = scope.value(node.args[1]) if node.op == "**" else 0.5
            shifted = (sizes[0] + UNIT * errors[0]) ** power
            return value + np.minimum(abs(shifted - value) / UNIT, _MOST_GROWTH * (1 + value))
        case "step" | "floor" | "ceil":  # round-off may take the argument across a jump, unless it is exactly there
            argument = scope.value(node.args[0])
            to_a_jump = abs(argument if node.op == "step" else argument - np.round(argument))
            return value + ((to_a_jump > 0) & (to_a_jump <= _LAST_DIGITS * errors[0])) / UNIT
        case "arccos":  # it has a square root's slope at 1 and -1
            return value + errors[0] / np.sqrt(np.maximum(1 - sizes[0] ** 2, UNIT))
        case "min" | "max":
            errors = [np.where(size == value, error, 0) for size, error in zip(sizes, errors, strict=True)]
    return sum(errors[1:], errors[0])
