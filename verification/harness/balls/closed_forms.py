"""Balls that remember their closed form, so that sqrt(2)*sqrt(2) is exactly 2 and log(2) - log(2) is exactly 0.

No precision shows that two irrational numbers are equal, and a strict inequality fails where they are. An operation
that is not listed here gives a plain ball, so a form is either right or absent.

Exponentials and logarithms become plain symbols, since SymPy's own may try to work out a number such as 2**(1/10**17).
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import sympy
from flint import arb, fmpq

_OPERATIONS = 2500  # on forms, for one instance: about a fifth of a second
_LARGEST_FORM = 2000  # in operations that went into it
_MOST_TERMS = 16  # a product is not multiplied out into more
_LONGEST_RATIONAL = 128  # bits, beyond which a rational gets no form
_FACTORED = 2**40  # the logarithm of a fraction with no larger parts is a sum over its primes
_HIGHEST_POWER = 16  # that exp(k log(x)) is worked out to
_PI = sympy.Symbol("pi", positive=True)


@dataclass
class Forms:
    """Makes the closed forms of one evaluation, until they have taken their share of work."""

    left: int = _OPERATIONS
    symbols: dict[tuple[str, sympy.Expr], sympy.Symbol] = field(default_factory=dict)  # by function and argument
    arguments: dict[tuple[str, sympy.Expr], sympy.Expr] = field(default_factory=dict)  # by function and symbol

    def of(self, value: arb | fmpq) -> arb:
        if isinstance(value, fmpq) and value.height_bits() <= _LONGEST_RATIONAL:
            return self._ball(arb(value), sympy.Rational(int(value.p), int(value.q)), 1)
        return value if isinstance(value, arb) else arb(value)

    def pi(self) -> arb:
        return self._ball(arb.pi(), _PI, 1)

    def result(self, enclosure: arb, rule: Callable[..., sympy.Expr], *operands: arb | fmpq) -> arb | fmpq:
        """A rational where the form is one."""
        known = [each for each in map(self.of, operands) if isinstance(each, ClosedForm)]
        size = 1 + sum(each.size for each in known)
        if len(known) < len(operands) or size > _LARGEST_FORM or self.left <= 0 or not enclosure.is_finite():
            return enclosure
        self.left -= 1
        form = rule(*(each.form for each in known))
        return fmpq(int(form.p), int(form.q)) if form.is_Rational else self._ball(enclosure, form, size)

    def _symbol(self, function: str, argument: sympy.Expr) -> sympy.Symbol:
        if (function, argument) not in self.symbols:
            symbol = sympy.Symbol(f"{function}{len(self.symbols)}", real=True, positive=function == "exp" or None)
            self.symbols[function, argument], self.arguments[function, symbol] = symbol, argument
        return self.symbols[function, argument]

    def exp(self, form: sympy.Expr) -> sympy.Expr:
        """A product over the terms of the form."""
        factors = []
        for term in sympy.Add.make_args(form):
            power, rest = term.as_coeff_Mul()
            base = self.arguments.get(("log", rest))
            undone = base is not None and power.q <= 2 and abs(power) <= _HIGHEST_POWER
            factors.append((base if undone else self._symbol("exp", rest)) ** power)
        return sympy.Mul(*factors)

    def log(self, form: sympy.Expr) -> sympy.Expr:
        """Of a positive form: a sum over its factors, if all are known to be positive."""
        powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(form)]
        if not all((base.is_Rational or base.is_Symbol) and base.is_positive for base, _ in powers):
            return self._symbol("log", form)
        return sympy.Add(*(_product(power, self._log_of_factor(base)) for base, power in powers))

    def _log_of_factor(self, base: sympy.Expr) -> sympy.Expr:
        if base.is_Rational and max(base.p, base.q) <= _FACTORED:
            primes = sympy.factorrat(base)
            return sympy.Add(*(count * self._symbol("log", sympy.Integer(prime)) for prime, count in primes.items()))
        return self.arguments["exp", base] if ("exp", base) in self.arguments else self._symbol("log", base)

    def _ball(self, enclosure: arb, form: sympy.Expr, size: int) -> ClosedForm:
        ball = ClosedForm(enclosure)
        ball.form, ball.size, ball.forms = form, size, self
        return ball


def _product(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
    first, second = sympy.Add.make_args(a), sympy.Add.make_args(b)
    if (whole := a * b).is_Rational or len(first) * len(second) > _MOST_TERMS:
        return whole
    return sympy.Add(*(x * y for x in first for y in second))


def _binary(
    in_balls: Callable[[arb, arb], arb], in_forms: Callable[[sympy.Expr, sympy.Expr], sympy.Expr]
) -> tuple[Callable[[ClosedForm, arb | fmpq], arb | fmpq], Callable[[ClosedForm, arb | fmpq], arb | fmpq]]:
    """An operator and its reflection."""

    def apply(forms: Forms, a: arb | fmpq, b: arb | fmpq) -> arb | fmpq:
        return forms.result(in_balls(arb(a), arb(b)), in_forms, a, b)

    return lambda self, other: apply(self.forms, self, other), lambda self, other: apply(self.forms, other, self)


class ClosedForm(arb):
    """Its operations may give a rational, which Arb's own never do."""

    form: sympy.Expr
    size: int
    forms: Forms

    __add__, __radd__ = _binary(lambda a, b: a + b, lambda a, b: a + b)  # type: ignore[assignment]
    __sub__, __rsub__ = _binary(lambda a, b: a - b, lambda a, b: a - b)  # type: ignore[assignment]
    __mul__, __rmul__ = _binary(lambda a, b: a * b, _product)  # type: ignore[assignment]
    __truediv__, __rtruediv__ = _binary(lambda a, b: a / b, lambda a, b: _product(a, 1 / b))  # type: ignore[assignment]

    def __neg__(self) -> arb | fmpq:  # type: ignore[override]
        return self * fmpq(-1)

    def __abs__(self) -> arb | fmpq:  # type: ignore[override]
        return self if self > 0 else -self if self < 0 else abs(arb(self))

    def __ge__(self, other: arb | fmpq) -> bool:  # type: ignore[override]
        return self._same(other) or bool(arb(self) >= other)

    def __le__(self, other: arb | fmpq) -> bool:  # type: ignore[override]
        return self._same(other) or bool(arb(self) <= other)

    def _same(self, other: arb | fmpq) -> bool:
        return isinstance(other, ClosedForm) and bool(other.form == self.form)

    def exp(self) -> arb | fmpq:  # type: ignore[override]
        return self.forms.result(arb(self).exp(), self.forms.exp, self)

    def log(self) -> arb | fmpq:  # type: ignore[override]
        return self.forms.result(arb(self).log(), self.forms.log, self)

    def log1p(self) -> arb | fmpq:  # type: ignore[override]
        return self.forms.result(arb(self).log1p(), lambda x: self.forms.log(1 + x), self)
