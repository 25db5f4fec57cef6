"""Whole numbers. That t is one is the hypothesis floor(t) == t, so every witness is checked against it."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, names


def whole_number(name: str) -> Comparison:
    return Comparison("==", Call("floor", (Name(name),)), Name(name))


def integers_of(given: Iterable[Comparison]) -> list[str]:
    """The names that a hypothesis declares to be whole numbers."""
    return [name for hypothesis in given for name in names(hypothesis.right) if hypothesis == whole_number(name)]


def is_whole(node: Expression, integers: Collection[str]) -> bool:
    """Whether its form shows that it is a whole number wherever it is defined."""
    match node:
        case Number(value):
            return value.denominator == 1
        case Name(name):
            return name in integers
        case Call("floor" | "ceil" | "step"):
            return True
        case Call("+" | "-" | "*" | "neg" | "abs" | "min" | "max", arguments):
            return all(is_whole(argument, integers) for argument in arguments)
        case Call("**", (base, Number(power))):
            return power >= 0 and power.denominator == 1 and is_whole(base, integers)
    return False
