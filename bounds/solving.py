"""Solves an equation for a name by undoing one operation at a time.

A solution may be undefined at some values, or be one of several, so the caller checks it where it is used.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, names, substitute, walk

_HALF, _ONE, _TWO = Number(Fraction(1, 2)), Number(Fraction(1)), Number(Fraction(2))
_RATIONAL = ("+", "-", "*", "/", "neg")


def solve(equality: Comparison, name: str, positive: bool = False) -> Expression | None:
    """Invert + - * / around the only occurrence of `name`. For a `positive` one, also exp, log and its own powers."""
    unknown = Name(name)
    if sum(part == unknown for part in walk(equality)) != 1:
        return None
    side, value = equality.left, equality.right
    if name in names(value):
        side, value = value, side
    invertible = (*_RATIONAL, "exp", "log") if positive else _RATIONAL
    while isinstance(side, Call):
        if positive and side.op in ("sqrt", "**") and side.args[0] == unknown:
            power = side.args[1] if side.op == "**" else _HALF
            return _call("exp", _call("/", _call("log", value), power))  # undefined where no root is positive
        if side.op not in invertible:
            return None
        side, value = next((inner, needed) for inner, needed in _undo(side, value) if name in names(inner))
    return value


def solutions(given: Sequence[Comparison], near: Mapping[str, Fraction]) -> dict[str, Expression]:
    """For each equation, one of the names in `near` in terms of the others. `near` also picks the sign of a root."""
    solved: dict[str, Expression] = {}
    for equation in given:
        if equation.op == "==":
            left, right = substitute(equation.left, solved), substitute(equation.right, solved)
            if ways := [*_isolate(left, right, near), *_isolate(right, left, near)]:
                name, value = min(ways, key=lambda way: _irrational_steps(way[1]))
                solved[name] = value
    return solved


def _irrational_steps(node: Expression) -> int:
    calls = [part for part in walk(node) if isinstance(part, Call)]
    functions = sum(call.op in ("sqrt", "exp", "log") for call in calls)
    powers = sum(call.op == "**" and not isinstance(call.args[1], Number) for call in calls)
    return functions + powers


def _isolate(side: Expression, target: Expression, near: Mapping[str, Fraction]) -> Iterator[tuple[str, Expression]]:
    """Each name that `side == target` can be solved for, with its value."""
    match side:
        case Name(name) if name in near and name not in names(target):
            yield name, target
        case Call(op, (base, other)) if (op, other) in (("*", base), ("**", _TWO)):
            root = _call("sqrt", target)
            negative = isinstance(base, Name) and near.get(base.name, 0) < 0
            yield from _isolate(base, _call("neg", root) if negative else root, near)
        case Call():
            for inner, needed in _undo(side, target):
                yield from _isolate(inner, needed, near)


def _undo(call: Call, target: Expression) -> list[tuple[Expression, Expression]]:
    """Pairs of an argument and the value that it must have for `call` to equal `target`."""
    first, last = call.args[0], call.args[-1]
    match call.op:
        case "+":
            return [(first, _call("-", target, last)), (last, _call("-", target, first))]
        case "-":
            return [(first, _call("+", target, last)), (last, _call("-", first, target))]
        case "*":
            return [(first, _call("/", target, last)), (last, _call("/", target, first))]
        case "/":
            return [(first, _call("*", target, last)), (last, _call("/", first, target))]
        case "**":
            root = _call("**", target, _call("/", _ONE, last))
            return [(first, root), (last, _call("/", _call("log", target), _call("log", first)))]
        case "neg":
            return [(first, _call("neg", target))]
        case "sqrt":
            return [(first, _call("**", target, _TWO))]
        case "exp":
            return [(first, _call("log", target))]
        case "log":
            return [(first, _call("exp", target))]
    return []


def _call(op: str, *arguments: Expression) -> Expression:
    return Call(op, arguments)
