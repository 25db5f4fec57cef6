"""Exact descriptions of irrational coordinates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce

import z3
from z3.z3num import Numeral

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name
from lemmacheck.verification.harness.balls.ball import Undecided, Undefined
from lemmacheck.verification.harness.prover.point import Point, Root, Value, written

BISECTIONS = 80  # the root is then known to more digits than are printed
BRACKET_DIGITS = 100
STEP_EXPONENTS = (-16, -4, -1, 1)  # a change of sign is sought at these powers of 2, relative to the start


def algebraic(name: str, number: Numeral) -> Value:
    """An irrational number of z3's, in radicals if it is quadratic or a pure root."""
    coefficients = [coefficient.as_fraction() for coefficient in z3.AlgebraicNumRef(number.as_ast(), number.ctx).poly()]
    degree = len(coefficients) - 1
    low, high = number.lower(BRACKET_DIGITS).as_fraction(), number.upper(BRACKET_DIGITS).as_fraction()
    centre = -coefficients[1] / coefficients[2] / 2 if degree == 2 else Fraction(0)
    if degree == 2 or not any(coefficients[1:-1]):
        power = written(abs(centre**2 - coefficients[0] / coefficients[-1]))
        root = Call("sqrt", (power,)) if degree == 2 else Call("**", (power, written(Fraction(1, degree))))
        if centre:
            return Call("+" if low > centre else "-", (written(centre), root))
        return root if low > 0 else Call("neg", (root,))
    return Root(_polynomial_equation(Name(name), coefficients), low, high)


def _polynomial_equation(unknown: Name, coefficients: Sequence[Fraction]) -> Comparison:
    """With the highest power first, and with a positive sign."""
    parts = []
    for exponent, coefficient in reversed(list(enumerate(coefficients))):
        factors = [written(abs(coefficient))] if abs(coefficient) != 1 or not exponent else []
        factors += [Call("**", (unknown, written(exponent))) if exponent > 1 else unknown] if exponent else []
        if coefficient:
            parts.append(("+" if coefficient * coefficients[-1] > 0 else "-", reduce(_product, factors)))
    left = reduce(lambda total, part: Call(part[0], (total, part[1])), parts[1:], parts[0][1])
    return Comparison("==", left, written(0))


def _product(left: Expression, right: Expression) -> Expression:
    return Call("*", (left, right))


def crossing(values: Mapping[str, Value], name: str, equation: Comparison) -> Root | None:
    """A solution for `name` near its present value, by the intermediate value theorem."""

    def below(number: Fraction) -> bool | None:
        return Point({**values, name: number}).truth(Comparison("<=", equation.left, equation.right))

    start = Point(values).midpoint(name)
    side = below(start)
    steps = (start + way * (abs(start) or 1) * Fraction(2) ** size for size in STEP_EXPONENTS for way in (1, -1))
    end = next((step for step in steps if below(step) is (not side)), None)
    if end is None:
        return None
    for _ in range(BISECTIONS):
        middle = (start + end) / 2
        start, end = (middle, end) if below(middle) is side else (start, middle)
    low, high = sorted((start, end))
    point = Point({**values, name: Root(equation, low, high)})
    try:  # Ball raises at a pole or a jump, so sides that it can evaluate on the whole interval are continuous there
        point.ball(Call("-", (equation.left, equation.right)))
    except (Undefined, Undecided):
        return None
    return Root(equation.map(point.closed), low, high) if {below(low), below(high)} == {True, False} else None
