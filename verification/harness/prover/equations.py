"""Solves equations for variables by undoing one operation at a time. The answers are guesses, for a caller to check."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, names, substitute, walk

_ONE, _TWO = Number(Fraction(1)), Number(Fraction(2))


def solutions(given: Sequence[Comparison], near: Mapping[str, Fraction]) -> dict[str, Expression]:
    """A variable for each equation that has a suitable one, in terms of the others. `near` picks the sign of a root."""
    solved: dict[str, Expression] = {}
    for equation in given:
        if equation.op == "==":
            left, right = substitute(equation.left, solved), substitute(equation.right, solved)
            if ways := [*_isolate(left, right, near), *_isolate(right, left, near)]:
                name, value = min(ways, key=lambda way: _irrational_steps(way[1]))
                solved[name] = value
    return solved


def _irrational_steps(node: Expression) -> int:
    calls = (part for part in walk(node) if isinstance(part, Call))
    return sum(c.op in ("sqrt", "exp", "log") or (c.op == "**" and not isinstance(c.args[1], Number)) for c in calls)


def _isolate(side: Expression, target: Expression, near: Mapping[str, Fraction]) -> Iterator[tuple[str, Expression]]:
    if isinstance(side, Name) and side.name in near and side.name not in names(target):
        yield side.name, target
    if isinstance(side, Call):
        for inner, value in _undo(side, target, near):
            yield from _isolate(inner, value, near)


def _undo(call: Call, target: Expression, near: Mapping[str, Fraction]) -> list[tuple[Expression, Expression]]:
    """Pairs of an argument and the value that it must have for `call` to equal `target`."""

    def make(op: str, *arguments: Expression) -> Expression:
        return Call(op, arguments)

    first, last = call.args[0], call.args[-1]
    if (call.op == "*" and first == last) or (call.op == "**" and last == _TWO):
        negative = isinstance(first, Name) and near.get(first.name, 0) < 0
        return [(first, make("neg", make("sqrt", target)) if negative else make("sqrt", target))]
    return {
        "+": [(first, make("-", target, last)), (last, make("-", target, first))],
        "-": [(first, make("+", target, last)), (last, make("-", first, target))],
        "*": [(first, make("/", target, last)), (last, make("/", target, first))],
        "/": [(first, make("*", target, last)), (last, make("/", first, target))],
        "**": [
            (first, make("**", target, make("/", _ONE, last))),
            (last, make("/", make("log", target), make("log", first))),
        ],
        "neg": [(first, make("neg", target))],
        "sqrt": [(first, make("**", target, _TWO))],
        "exp": [(first, make("log", target))],
        "log": [(first, make("exp", target))],
    }.get(call.op, [])
