"""Interval arithmetic on formulas, in floats and with infinite ends, for bounds on an expectation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.formula import Call, Expression, Name
from lemmacheck.verification.harness.arrays import Floats, Mask
from lemmacheck.verification.harness.claims.rewriting import lookahead
from lemmacheck.verification.harness.claims.scope import FLOATS, Scope, without_last_steps

_INCREASING = ("+", "exp", "erf", "step", "min", "max", "floor", "ceil")
_SUMS = ("sum_i", "sum_j", "sum_before")
_AVERAGES = ("mean_i", "mean_t", "first", "last", "next", "max_before")
_EXTREMES = tuple(f"{end}_{axis}" for end in ("max", "min") for axis in "tji")


class Interval(NamedTuple):
    low: Floats
    high: Floats


def between(low: float, high: float) -> Interval:
    return Interval(np.full((1, 1, 1, 1), low), np.full((1, 1, 1, 1), high))


ANYTHING = between(-np.inf, np.inf)


def enclose(node: Expression, scope: Scope, known: Callable[[Expression], Interval | None]) -> Interval:
    """`known` gives the interval of a part, or None for one that is to be taken apart."""
    if (found := known(node)) is not None:
        return found
    if not isinstance(node, Call):
        return ANYTHING
    low, high = _through(node, scope, [enclose(arg, scope, known) for arg in node.args])
    return Interval(np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high))


def declared_range(node: Expression, scope: Scope) -> Interval | None:
    """What the domain says of a symbol's values, if anything. That need not hold for a user's loss or activation."""
    domain, name = scope.domain, node.name if isinstance(node, Name) else getattr(node, "op", "")
    if name in domain.chance.ranges and not scope.setting.own:
        return between(*domain.chance.ranges[name])
    if not (parameter := domain.parameters.get(name)):
        return None
    if options := (0, 1) if scope[name].dtype == bool else parameter.among:
        return between(min(options), max(options))
    least = parameter.least if parameter.least is not None else 0 if parameter.positive else -np.inf
    return between(least, np.inf if parameter.most is None else parameter.most)


def _hull(corners: Sequence[Floats]) -> Interval:
    return Interval(reduce(np.minimum, corners), reduce(np.maximum, corners))


def _product(first: Interval, second: Interval) -> Interval:
    return _hull([np.where((a == 0) | (b == 0), 0, a * b) for a in first for b in second])


def _size(x: Interval) -> Interval:
    return Interval(np.maximum(np.maximum(x.low, -x.high), 0), np.maximum(-x.low, x.high))


def _only_where(defined: Mask, x: Interval) -> Interval:
    return Interval(np.where(defined, x.low, -np.inf), np.where(defined, x.high, np.inf))


def _power(base: Interval, exponent: Interval) -> Interval:
    even = (exponent.low == exponent.high) & (exponent.low % 2 == 0)
    base = Interval(*(np.where(even, unsigned, signed) for unsigned, signed in zip(_size(base), base, strict=True)))
    return _only_where(base.low >= 0, _hull([a**b for a in base for b in exponent]))


def _through(node: Call, scope: Scope, args: Sequence[Interval]) -> Interval:
    x, y = args[0], args[-1]
    if node.op in _INCREASING:
        return Interval(*(FLOATS[node.op](*ends) for ends in zip(*args, strict=True)))
    if node.op in (*_SUMS, *_AVERAGES, *_EXTREMES):
        symbol = scope.domain.symbols[node.op]
        ahead = lookahead(node.args[0]) if "t" in symbol.reduces else 0
        return Interval(*(symbol.measure(scope, without_last_steps(end, ahead)) for end in x))
    match node.op:
        case "-":
            return Interval(x.low - y.high, x.high - y.low)
        case "neg":
            return Interval(-x.high, -x.low)
        case "*":
            return _product(x, y)
        case "/":  # wherever it is defined, the divisor is not zero
            return _only_where(
                (y.low >= 0) | (y.high < 0), _product(x, Interval(1 / (y.high + 0.0), 1 / (y.low + 0.0)))
            )
        case "abs":
            return _size(x)
        case "sqrt" | "log":
            return Interval(*(FLOATS[node.op](np.maximum(end, 0)) for end in x))
        case "**":
            return _power(x, y)
    return ANYTHING
