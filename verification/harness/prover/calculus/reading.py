"""Reads a formula as a Function on one region, in which no abs, min, max or step may change its branch."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number
from lemmacheck.verification.harness.prover.calculus.elementary import HALF, arcsin, erf, exp, log, power
from lemmacheck.verification.harness.prover.calculus.factors import factored
from lemmacheck.verification.harness.prover.calculus.functions import ONE, PI, ZERO, Function, GaveUp, constant
from lemmacheck.verification.harness.prover.rationals import fraction


class Undefined(GaveUp):
    """The formula is undefined at every point of the region."""


@dataclass(frozen=True)
class Region:
    """The values that the names take, as the variables of these functions run through their ranges."""

    names: Mapping[str, Function]
    sign: Callable[[Function], int]  # as in Cutter
    _known: dict[Expression, Function] = field(default_factory=dict)

    def mapped(self, change: Callable[[Function], Function]) -> Region:
        return Region({name: change(value) for name, value in self.names.items()}, self.sign)

    def difference(self, comparison: Comparison) -> Function:
        return self.value(comparison.left) - self.value(comparison.right)

    def value(self, node: Expression) -> Function:
        """A function that the formula equals, and so is defined, at every point. May raise Unsigned or Undefined."""
        if isinstance(node, Number):
            return constant(node.value)
        if isinstance(node, Name):
            return PI.function if node.name == "pi" else self.names[node.name]
        if node not in self._known:
            self._known[node] = self._call(node, [self.value(argument) for argument in node.args])
        return self._known[node]

    def _call(self, node: Call, arguments: list[Function]) -> Function:
        first, last = arguments[0], arguments[-1]
        match node.op:
            case "+":
                return first + last
            case "-":
                return first - last
            case "neg":
                return -first
            case "*":
                return first * last
            case "/":
                return first * self._power(last, -ONE)
            case "**":
                return self._power(first, last)
            case "sqrt":
                return self._power(first, constant(HALF))
            case "exp":
                return exp(first)
            case "log":
                if self.sign(first) <= 0:
                    raise Undefined
                return log(first)
            case "erf":
                return erf(first)
            case "arccos":
                if self.sign(ONE - first) < 0 or self.sign(ONE + first) < 0:
                    raise Undefined
                return PI.function.scaled(HALF) - arcsin(first)
            case "abs":
                return first.scaled(self.sign(first))
            case "step":
                return ONE if self.sign(first) >= 0 else ZERO
            case "max":
                return reduce(lambda a, b: a if self.sign(a - b) >= 0 else b, arguments)
            case "min":
                return reduce(lambda a, b: a if self.sign(a - b) <= 0 else b, arguments)
        raise GaveUp

    def _power(self, base: Function, exponent: Function) -> Function:
        rational = factored(exponent).expanded().rational
        whole = rational is not None and rational.q == 1
        if rational is not None and whole and rational >= 0 and base.expandable(int(rational.p)):
            return base ** int(rational.p)
        sign = self.sign(base)
        if sign == 0:
            if (way := self.sign(exponent)) < 0:
                raise Undefined
            return ZERO if way else ONE
        if sign < 0 and not whole:
            raise GaveUp if rational is None else Undefined  # a varying exponent may be whole at some points
        return exp(exponent * log(base)) if rational is None else power(base, fraction(rational))
