"""A point with exact coordinates, and the value of a formula there."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from flint import arb

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, alternatives, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.balls import ball
from lemmacheck.verification.harness.balls.ball import Ball
from lemmacheck.verification.harness.prover.rationals import fraction

# These only suggest where a witness may be.
NEAR_SHARE = Fraction(1, 10**6)
NEAR_ZERO = Fraction(1, 10**50)
LARGEST = 1e300


@dataclass(frozen=True)
class Root:
    """A solution of an equation in one name, known to lie between two close rationals."""

    equation: Comparison
    low: Fraction
    high: Fraction


Value = Fraction | Expression | Root  # an Expression may use the other names


def written(number: Fraction | int) -> Expression:
    """A rational as a formula that prints as 16/5."""
    top: Expression = Number(Fraction(abs(number.numerator)))
    top = Call("neg", (top,)) if number < 0 else top
    return top if number.denominator == 1 else Call("/", (top, Number(Fraction(number.denominator))))


def _between(low: Fraction, high: Fraction) -> Ball:
    return Ball(arb.union(Ball(low).enclosure, Ball(high).enclosure))


@dataclass(frozen=True)
class Point:
    values: Mapping[str, Value]
    _balls: dict[Expression, Ball] = field(default_factory=dict, compare=False, repr=False)

    @staticmethod
    def anywhere_in(box: Mapping[str, tuple[Fraction, Fraction]]) -> Point:
        """A point of which only these bounds are known. So what `truth` says of it holds throughout the box."""
        return Point({}, {Name(name): _between(low, high) for name, (low, high) in box.items()})

    def ball(self, node: Expression) -> Ball:
        """Equal terms give the same object, which Ball knows to be equal to itself."""
        if (known := self._balls.get(node)) is None:
            if isinstance(node, Call):
                known = ball.OPERATIONS[node.op](*map(self.ball, node.args))
            elif isinstance(node, Name) and node.name == "pi":
                known = ball.pi()
            elif isinstance(value := node.value if isinstance(node, Number) else self.values[node.name], Root):
                known = _between(value.low, value.high)
            else:
                known = Ball(value) if isinstance(value, Fraction) else self.ball(value)
            self._balls[node] = known
        return known

    def truth(self, comparison: Comparison) -> bool | None:
        """False also where it is undefined, and None where ball arithmetic cannot tell."""
        if comparison.is_logical:
            ways = [{self.truth(part) for part in way} for way in alternatives(comparison)]
            if {True} in ways:
                return True
            return False if all(False in way for way in ways) else None
        try:
            return bool(ball.RELATIONS[comparison.op](self.ball(comparison.left), self.ball(comparison.right)))
        except ball.Undefined:
            return False
        except ball.Undecided:
            return None

    def defined(self, node: Expression) -> bool | None:
        return self.truth(Comparison("==", node, node))

    def nearly_equal(self, comparison: Comparison) -> bool:
        try:
            left, right = self.ball(comparison.left), self.ball(comparison.right)
            return bool(abs(left - right) <= NEAR_SHARE * (abs(left) + NEAR_ZERO))
        except (ball.Undefined, ball.Undecided):
            return False

    def gap(self, comparison: Comparison) -> float:
        """The distance between the sides, over 1 plus their sizes. It is 0 if it cannot be told."""
        try:
            left, right = self.ball(comparison.left), self.ball(comparison.right)
            return float(abs(left - right) / (1 + abs(left) + abs(right)))
        except (ball.Undefined, ball.Undecided):
            return 0.0

    def rational(self, node: Expression) -> Fraction | None:
        try:
            value = self.ball(node)
        except (ball.Undefined, ball.Undecided):
            return None
        return fraction(value.value) if value.exact else None

    def midpoint(self, name: str) -> Fraction:
        """A rational near a coordinate: itself, or else one within the range of floats."""
        if isinstance(value := self.values[name], Fraction):
            return value
        return Fraction(repr(max(-LARGEST, min(LARGEST, float(self.ball(Name(name)))))))

    def closed(self, node: Expression) -> Expression:
        """`node` with the values put in. Only the names of Roots are left."""
        formulas = {
            name: written(value) if isinstance(value, Fraction) else value
            for name, value in self.values.items()
            if not isinstance(value, Root)
        }
        return substitute(node, formulas)

    def root_conditions(self) -> list[Comparison]:
        """What is known of the names that `closed` leaves."""
        return [
            condition
            for name, root in self.values.items()
            if isinstance(root, Root)
            for condition in (
                root.equation,
                Comparison(">=", Name(name), written(root.low)),
                Comparison("<=", Name(name), written(root.high)),
            )
        ]

    def texts(self) -> dict[str, str]:
        return {name: self._text(name) for name in self.values}

    def _text(self, name: str) -> str:
        if isinstance(value := self.values[name], Root):
            return f"the root of {text(value.equation)} near {self.ball(Name(name)).digits(17)}"
        rational = value if isinstance(value, Fraction) else self.rational(value)
        return text(self._tidy(self.closed(Name(name)))) if rational is None else str(rational)

    def _tidy(self, node: Expression) -> Expression:
        """Works out the rational parts, and drops factors of 1 and terms of 0."""
        if (rational := self.rational(node)) is not None:
            return written(rational)
        if not isinstance(node, Call):
            return node
        parts = tuple(map(self._tidy, node.args))
        if node.op in ("+", "-", "*", "/"):
            neutral = written(int(node.op in "*/"))
            if parts[1] == neutral or (parts[0] == neutral and node.op in "+*"):
                return parts[parts[1] != neutral]
        return Call(node.op, parts)
