"""Real numbers that stay exact rationals for as long as they can, and are Arb balls from then on.

Exactness decides ties, such as eta = 16/5 against 4/(5L), that no precision would.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import reduce
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeVar

from flint import arb, ctx, fmpq

if TYPE_CHECKING:
    from lemmacheck.verification.harness.balls.closed_forms import Forms

_EXACT_BITS = 4096  # a rational that grows longer than this becomes a ball
_REPEATED_POWER = 64  # whole powers up to this are multiplied out, and roots up to this degree are tried exactly
_TYPED_DIGITS = 12  # a float with more digits was not typed in, but computed and rounded
_ROUNDING = 2.0**-46  # the relative error allowed for in such a float: 64 units in the last place
Outcome = TypeVar("Outcome")
_ties_assumed = ContextVar("ties_assumed", default=False)
_forms: ContextVar[Forms | None] = ContextVar("forms", default=None)


class Undecided(ArithmeticError):
    """The balls overlap at this precision."""


class Undefined(ArithmeticError):
    """The value does not exist, as with 1/0."""


@contextmanager
def precision(bits: int, assume_ties: bool = False, forms: Forms | None = None) -> Iterator[None]:
    """Work at `bits`. With `assume_ties`, overlapping balls compare as equal: that is a guess, and refutes nothing.

    With `forms`, irrational numbers keep their closed forms, which is slow and shows ties between them.
    """
    before, ctx.prec = ctx.prec, bits
    token, forms_token = _ties_assumed.set(assume_ties), _forms.set(forms)
    try:
        yield
    finally:
        ctx.prec = before
        _ties_assumed.reset(token)
        _forms.reset(forms_token)


def operand(value: object) -> Ball:
    """A number that code combines with a ball. A rounded constant, such as 1/3 or np.log(2), gets a radius."""
    if type(value) is Ball:
        return value
    if isinstance(value, float) and not value.is_integer() and float(f"{value:.{_TYPED_DIGITS}g}") != value:
        return Ball(arb(value, abs(value) * _ROUNDING))
    return Ball(value)


def _binary(rule: Callable[[Ball, Ball], Outcome], reflected: bool = False) -> Callable[[Ball, object], Outcome]:
    def method(self: Ball, other: object) -> Outcome:
        if type(other) is not Ball:
            if type(other) is not int and not isinstance(other, Real):
                return NotImplemented
            other = operand(other)
        return rule(other, self) if reflected else rule(self, other)

    return method


def _of(value: object) -> Ball:
    """Ball(value) for the result of Arb or rational arithmetic, without the conversions: this is the inner loop."""
    if type(value) is not arb:
        return Ball(value)
    ball = object.__new__(Ball)
    ball.value, ball.exact, ball.is_zero = value, False, False
    return ball


def _add(a: Ball, b: Ball) -> Ball:
    return b if a.is_zero else a if b.is_zero else _of(a.value + b.value)


def _subtract(a: Ball, b: Ball) -> Ball:
    return Ball(0) if a is b else a if b.is_zero else _of(a.value - b.value)


def _multiply(a: Ball, b: Ball) -> Ball:
    return a if a.is_zero else b if b.is_zero else _of(a.value * b.value)


def _divide(a: Ball, b: Ball) -> Ball:
    if b.sign() == 0:
        raise Undefined("a division by zero")
    return Ball(1) if a is b else a if a.is_zero else Ball(a.value / b.value)


def _power(base: Ball, exponent: Ball) -> Ball:
    if exponent.exact and exponent.value.q == 1:
        whole = int(exponent.value.p)
        if whole < 0:
            return 1 / _power(base, -exponent)
        if base.exact and whole * base.value.height_bits() <= _EXACT_BITS:
            return Ball(base.value**whole)
        if whole <= _REPEATED_POWER:  # Arb's power is NaN on a ball around 0
            return reduce(_multiply, [base] * whole, Ball(1))
        return Ball(base.enclosure**whole)
    if base.sign() < 0:
        if not exponent.exact and exponent.value.contains_integer():
            raise Undecided
        raise Undefined("a root of a negative number")
    if base.sign() == 0:
        if exponent.sign() < 0:
            raise Undefined("a division by zero")
        return Ball(int(exponent.sign() == 0))
    if base.exact and exponent.exact and exponent.value.q <= _REPEATED_POWER:
        degree = int(exponent.value.q)
        root = fmpq(base.value.p.root(degree), base.value.q.root(degree))
        if root**degree == base.value:
            return _power(Ball(root), Ball(exponent.value.p))
    return (exponent * base.log()).exp()


def _relation(test: Callable[[int, int], bool]) -> Callable[[Ball, object], bool]:
    return _binary(lambda a, b: test((a - b).sign(), 0))


class Ball:
    """A real number. A comparison that its enclosure cannot decide raises Undecided, and is never silently false.

    Text and floats are read as the decimals they print as, so Ball(0.1) is 1/10.
    """

    __slots__ = ("exact", "is_zero", "value")
    value: Any  # fmpq or arb
    exact: bool
    is_zero: bool

    def __init__(self, value: Any) -> None:
        kind = type(value)
        if kind is Ball:
            value = value.value
        elif kind is int:
            value = fmpq(value)
        elif kind is not fmpq and not isinstance(value, arb):
            ratio = Fraction(int(value)) if isinstance(value, Integral) else Fraction(str(value))
            value = fmpq(ratio.numerator, ratio.denominator)
        self.exact = type(value) is fmpq and value.height_bits() <= _EXACT_BITS
        self.value = value if self.exact or type(value) is not fmpq else arb(value)
        self.is_zero = self.exact and not value

    @property
    def enclosure(self) -> Any:
        return arb(self.value)

    @property
    def _argument(self) -> arb:
        """Its enclosure, with its closed form where those are kept."""
        return arb(self.value) if (forms := _forms.get()) is None else forms.of(self.value)

    @property
    def is_whole(self) -> bool:
        return self.exact and self.value.q == 1

    def sign(self) -> int:
        if self.value > 0:
            return 1
        if self.value < 0:
            return -1
        if self.value == 0 or (_ties_assumed.get() and self.value.is_finite()):
            return 0
        raise Undecided

    __add__, __radd__ = _binary(_add), _binary(_add, True)
    __sub__, __rsub__ = _binary(_subtract), _binary(_subtract, True)
    __mul__, __rmul__ = _binary(_multiply), _binary(_multiply, True)
    __truediv__, __rtruediv__ = _binary(_divide), _binary(_divide, True)
    __pow__, __rpow__ = _binary(_power), _binary(_power, True)
    __lt__, __le__ = _relation(operator.lt), _relation(operator.le)
    __gt__, __ge__ = _relation(operator.gt), _relation(operator.ge)
    __eq__, __ne__ = _relation(operator.eq), _relation(operator.ne)

    def __neg__(self) -> Ball:
        return Ball(-self.value)

    def __abs__(self) -> Ball:
        return Ball(abs(self.value))

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __float__(self) -> float:
        return float(self.enclosure.mid())

    def __repr__(self) -> str:
        return self.digits(17)

    def digits(self, count: int) -> str:
        """The midpoint in decimal, also beyond the range of a float."""
        rounded = float(self)
        if self.is_zero or 1e-300 < abs(rounded) < 1e300:
            return f"{rounded:.{count}g}"
        return "0" if self.enclosure.contains(0) else str(self.enclosure.mid().str(count, radius=False))

    def floor(self) -> int:
        whole = self.value.floor() if self.exact else self.value.floor().unique_fmpz()
        if whole is None:
            if not _ties_assumed.get():
                raise Undecided
            whole = self.value.upper().floor().unique_fmpz()
        return int(whole)

    def sqrt(self) -> Ball:
        """The root of a value that is nonnegative by construction, as in a norm. `**0.5` checks the sign."""
        if self.exact or self.value > 0 or self.value < 0:
            return _power(self, _HALF)
        return Ball(arb(0).union(self.value.abs_upper().sqrt()))

    def exp(self) -> Ball:
        return Ball(1) if self.is_zero else Ball(self._argument.exp())

    def log(self) -> Ball:
        if self.sign() <= 0:
            raise Undefined("the logarithm of a number that is not positive")
        return Ball(0) if self.exact and self.value == 1 else Ball(self._argument.log())

    def log1p(self) -> Ball:
        return self if self.is_zero else Ball(self._argument.log1p()) if self.value > -1 else (1 + self).log()

    def erf(self) -> Ball:
        return self if self.is_zero else Ball(self.enclosure.erf())

    def arccos(self) -> Ball:
        if abs(self) > 1:
            raise Undefined("the arccos of a number outside [-1, 1]")
        return Ball(0) if self.exact and self.value == 1 else Ball(self.enclosure.acos())

    def through(self, function: str) -> Ball:
        """Any of Arb's functions that is defined everywhere, such as "tanh" or "cos"."""
        return Ball(getattr(self.enclosure, function)())

    def conjugate(self) -> Ball:
        """NumPy's norms call this."""
        return self


_HALF = Ball("1/2")


def maximum(first: Ball | float, second: Ball | float) -> Ball:
    """Needs no decision, so it also serves two numbers that are equal."""
    a, b = operand(first), operand(second)
    return a if a is b or a.value >= b.value else b if b.value >= a.value else Ball(a.enclosure.max(b.enclosure))


def minimum(first: Ball | float, second: Ball | float) -> Ball:
    a, b = operand(first), operand(second)
    return a if a is b or a.value <= b.value else b if b.value <= a.value else Ball(a.enclosure.min(b.enclosure))


def pi() -> Ball:
    return Ball(arb.pi() if (forms := _forms.get()) is None else forms.pi())


# The operators and functions of the formula language.
OPERATIONS: Mapping[str, Callable[..., Ball]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "neg": operator.neg,
    "abs": abs,
    "sqrt": lambda x: x**_HALF,
    "exp": Ball.exp,
    "log": Ball.log,
    "erf": Ball.erf,
    "arccos": Ball.arccos,
    "floor": lambda x: Ball(x.floor()),
    "ceil": lambda x: Ball(-(-x).floor()),
    "step": lambda x: Ball(int(x.sign() >= 0)),
    "min": lambda *args: reduce(minimum, args),
    "max": lambda *args: reduce(maximum, args),
}
RELATIONS: Mapping[str, Callable[..., bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
