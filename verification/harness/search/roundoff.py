"""How much round-off a formula can carry in floats, so that the search does not take it for a violation."""

from __future__ import annotations

from typing import Any

import numpy as np

from lemmacheck.bounds.formula import Comparison, Expression, Name, Number
from lemmacheck.verification.harness.claims.domain import AXES
from lemmacheck.verification.harness.claims.scope import FLOATS, Scope
from lemmacheck.verification.models.shallow.cancelling import UNIT


def _scale(scope: Scope, node: Expression, wary: bool) -> Any:
    """First-order error propagation: the node's absolute error is at most about UNIT times this."""
    value = abs(scope.value(node))
    if isinstance(node, Number):
        return value
    symbol = scope.domain.symbols.get(node.name if isinstance(node, Name) else node.op)
    if symbol and symbol.size and (wary or not symbol.custom):
        value = value + scope.remember(symbol.size, lambda: symbol.size(scope))
    if isinstance(node, Name):
        return value
    errors, sizes = [_scale(scope, arg, wary) for arg in node.args], [abs(scope.value(arg)) for arg in node.args]
    match node.op:
        case "*":
            return errors[0] * (sizes[1] + UNIT * errors[1]) + sizes[0] * errors[1]
        case "/":
            return (errors[0] + value * errors[1]) / sizes[1]
        case "exp":
            return value * (1 + errors[0])
        case "log":
            return value + errors[0] / sizes[0]
        case "sqrt" | "**":
            power = scope.value(node.args[1]) if node.op == "**" else 0.5
            # The cap keeps (1 - 1/n)**n at n = 1e16 from overflowing, which would count as no round-off at all.
            return value + np.minimum(abs((sizes[0] + UNIT * errors[0]) ** power - value) / UNIT, 1e100 * (1 + value))
        case "step":
            return value
    if node.op in ("min", "max"):
        return sum(
            np.where(size == abs(scope.value(node)), error, 0) for size, error in zip(sizes, errors, strict=True)
        )
    if node.op in FLOATS:
        return sum(errors)
    assert symbol is not None
    if symbol.reduces or node.op in ("next", "sum_before", "max_before"):
        axes = tuple(AXES.index(axis) + 1 for axis in symbol.reduces)
        return value + abs(symbol.measure(scope, errors[0], *sizes[1:])) + errors[0].max(axes, keepdims=True)
    return value * (1 + errors[0] * (node.op in ("ell", "dell")))


def roundoff(scope: Scope, comparison: Comparison, wary: bool = False) -> Any:
    """On the indices of the comparison's gap. When `wary`, a user's quantity may also cancel inside."""
    total = UNIT * (_scale(scope, comparison.left, wary) + _scale(scope, comparison.right, wary))
    steps = scope.gap(comparison).shape[1]
    return np.nan_to_num(total[:, :steps], nan=0, posinf=0) + 1e-140  # below that, a square underflows
