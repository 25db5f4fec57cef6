"""Translates formulas into polynomial clauses. Each term that is no quotient of polynomials becomes a new variable.

Roots, min, max, abs, step, floor and ceil are described exactly. The values of exp, log, erf, arccos and pi are left
almost free and listed, so that facts about them can be added later. So every real solution of the formulas satisfies
the clauses, but not the other way round.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from math import comb, prod

from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, walk
from lemmacheck.verification.harness.prover.integers import integers_of
from lemmacheck.verification.harness.prover.polynomials import (
    ARITHMETIC,
    Clause,
    Literal,
    Quotient,
    arithmetic,
    terms,
    variables,
)
from lemmacheck.verification.harness.prover.rationals import flint_rational

# Past these, a power is read as exp(exponent * log(base)) and not multiplied out.
MAX_DEGREE = 64
MAX_TERMS = 2000
MAX_ROOT = 12
MAX_BITS = 50_000

VARIABLES_OF_A_POWER = 5  # the most that `_power` creates
GENERIC_BITS = 400  # far more than Placement.identities needs to tell an identity from a coincidence


def _small(base: fmpq_mpoly, power: int) -> bool:
    """Whether base**power can be multiplied out."""
    return (
        power * base.total_degree() <= MAX_DEGREE
        and power * max(coefficient.height_bits() for coefficient in base.coeffs()) <= MAX_BITS
        and comb(power + len(base) - 1, power) <= MAX_TERMS
    )


class Abstraction:
    def __init__(self, given: Sequence[Comparison], names: Sequence[str]) -> None:
        """Assumes `given`, which has no logic. The first variables are `names`, in their order."""
        calls = {part for comparison in given for part in walk(comparison) if isinstance(part, Call)}
        room = sum(
            VARIABLES_OF_A_POWER if call.op == "**" else len(call.args) for call in calls if call.op not in ARITHMETIC
        )
        self.ring = fmpq_mpoly_ctx.get(("v", len(names) + room + 1))
        self.clauses: list[Clause] = []
        self.preferred: list[Clause] = []  # where the clauses say enough for a model to be of use
        self.trusted: list[str] = []
        self.exponentials: list[tuple[Quotient, Quotient]] = []  # (a, exp(a)), from exp and from log
        self.powers: list[tuple[Quotient, Quotient, Quotient]] = []  # (x, t, x**t), where x > 0
        self.erfs: list[tuple[Quotient, Quotient]] = []
        self.arccosines: list[tuple[Quotient, Quotient]] = []
        self.divisors: list[Quotient] = []
        self.stand_ins: list[tuple[Quotient, Quotient]] = []  # (a power, its value if its base is positive)
        self.pi: Quotient | None = None
        # Each variable's value at one arbitrary point. It only suggests which facts to try.
        self.generic: list[arb] = []
        self._known: dict[str, Quotient] = {}
        draw = random.Random(0)
        self._symbols = {name: self._new(arb(draw.getrandbits(GENERIC_BITS)) / 2**GENERIC_BITS) for name in names}
        self.whole = {names.index(name) for name in integers_of(given)}  # the variables that are whole numbers
        for hypothesis in given:
            self.clauses.append((self._literal(hypothesis),))

    def number(self, value: Fraction | int) -> Quotient:
        return Quotient(self.ring.constant(flint_rational(value)), self.ring.constant(1))

    def sample(self, term: Quotient) -> arb:
        def value(polynomial: fmpq_mpoly) -> arb:
            return arb(sum(c * prod(self.generic[i] ** k for i, k in powers) for c, powers in terms(polynomial)))

        return value(term.top) / value(term.bottom)

    def _new(self, generic: arb, sign: str = "") -> Quotient:
        variable = Quotient(self.ring.gen(len(self.generic)), self.ring.constant(1))
        self.generic.append(generic)
        if sign:
            self._assert(variable.sign(sign))
        return variable

    def _assert(self, *alternatives: Literal) -> None:
        self.clauses.append(alternatives)

    def _once(self, build: Callable[..., Quotient], *arguments: Quotient | int) -> Quotient:
        key = f"{build.__name__}{arguments}"
        if key not in self._known:
            self._known[key] = build(*arguments)
        return self._known[key]

    def _require(self, *alternatives: Literal) -> None:
        """A comparison holds only where its terms are defined."""
        if alternatives not in self.clauses:
            self._assert(*alternatives)

    def _is_whole(self, term: Quotient) -> bool:
        whole_coefficients = all(coefficient.q == 1 for coefficient in term.top.coeffs())
        return term.bottom.is_one() and whole_coefficients and self.whole.issuperset(variables(term.top))

    def _literal(self, comparison: Comparison) -> Literal:
        return (self._term(comparison.left) - self._term(comparison.right)).sign(comparison.op)

    def _term(self, node: Expression) -> Quotient:
        if isinstance(node, Number):
            return self.number(node.value)
        if isinstance(node, Name):
            return self._once(self._pi) if node.name == "pi" else self._symbols[node.name]
        arguments = [self._term(argument) for argument in node.args]
        first, last = arguments[0], arguments[-1]
        match node.op:
            case "/":
                self._require(last.sign("!="))
                self.divisors.append(last)
                return last if last.top.is_zero() else first / last  # x/0: the clauses are already contradictory
            case "**":
                return self._power(first, last)
            case "sqrt":
                return self._power(first, self.number(Fraction(1, 2)))
            case "log":
                self._require(first.sign(">"))
                return self._log(first)
            case "exp":
                return self._exp(first)
            case "max":
                return self._once(self._max, *arguments)
            case "min":
                return -self._once(self._max, *(-argument for argument in arguments))
            case "ceil":
                return -self._once(self._floor, -first)
            case "abs" | "step" | "erf" | "floor" | "arccos":
                builders = {
                    "abs": self._abs, "step": self._step, "erf": self._erf, "floor": self._floor,
                    "arccos": self._arccos,
                }  # fmt: skip
                return self._once(builders[node.op], first)
        return arithmetic(node.op, arguments)

    def _power(self, base: Quotient, exponent: Quotient) -> Quotient:
        if not exponent.constant:
            self._require(base.sign("!="), exponent.sign(">="))
            return self._once(self._real_power, base, exponent)
        value = fmpq(0) if exponent.top.is_zero() else exponent.top.leading_coefficient()
        power, root = int(value.p), int(value.q)
        if root > 1:
            self._require(base.sign(">=" if power > 0 else ">"))
        elif power < 0:
            self._require(base.sign("!="))
        if base.top.is_zero():
            return self.number(power == 0)
        small = abs(power) <= 2 or (_small(base.top, abs(power)) and _small(base.bottom, abs(power)))
        if small and root <= MAX_ROOT:
            return (base if root == 1 else self._once(self._root, base, root)) ** power
        if root > 1:
            return self._once(self._real_power, base, exponent)
        even = self._once(self._real_power, self._once(self._abs, base), self.number(power - power % 2))
        return even * base ** (power % 2)

    def _root(self, base: Quotient, degree: int) -> Quotient:
        root = self._new(abs(self.sample(base)).root(degree), ">=")
        self._assert((root**degree - base).sign("=="))
        self._assert(root.sign(">"), base.sign("=="))  # redundant, but it shows that the root of a positive is one
        return root

    def _real_power(self, base: Quotient, exponent: Quotient) -> Quotient:
        """exp(exponent * log(base)) at a positive base, and 0 or 1 at base 0.

        At a negative base it may be anything, unless the exponent is known to be whole.
        """
        positive = self._new(abs(self.sample(base)), ">")
        value = self._exp(exponent * self._log(positive))
        power = self._new(self.sample(value))
        self.preferred.append((base.sign(">="),))
        self.stand_ins.append((power, value))
        self.powers.append((positive, exponent, value))
        self._assert(base.sign("<="), (positive - base).sign("=="))
        self._assert(base.sign("<="), (power - value).sign("=="))
        self._assert(base.sign("!="), exponent.sign("<="), power.sign("=="))
        self._assert(base.sign("!="), exponent.sign("!="), (power - self.number(1)).sign("=="))
        may_be_negative = not base.constant or self.sample(base) < 0
        if may_be_negative and not exponent.constant and self._is_whole(exponent):
            one, two = self.number(1), self.number(2)
            odd = exponent - two * self._once(self._floor, exponent / two)
            self._assert(base.sign(">="), (positive + base).sign("=="))
            self._assert(base.sign(">="), (power - (one - two * odd) * value).sign("=="))
        return power

    def _exp(self, argument: Quotient) -> Quotient:
        for known, value in [(self.number(0), self.number(1)), *self.exponentials]:
            if known == argument:
                return value
        self.trusted.append("exp(a) > 0")
        self.exponentials.append((argument, self._new(self.sample(argument).exp(), ">")))
        return self.exponentials[-1][1]

    def _log(self, argument: Quotient) -> Quotient:
        self.trusted.append("log is the inverse of exp")
        for value, known in [(self.number(0), self.number(1)), *self.exponentials]:
            if known == argument:
                return value
        self.exponentials.append((self._new(abs(self.sample(argument)).log()), argument))
        return self.exponentials[-1][0]

    def _max(self, *arguments: Quotient) -> Quotient:
        largest = self._new(reduce(arb.max, map(self.sample, arguments)))
        self.clauses += [((largest - argument).sign(">="),) for argument in arguments]
        self._assert(*((largest - argument).sign("==") for argument in arguments))
        return largest

    def _abs(self, argument: Quotient) -> Quotient:
        size = self._max(argument, -argument)
        self._assert(size.sign(">="))
        return size

    def _step(self, argument: Quotient) -> Quotient:
        step = self._new(arb(1), ">=")
        self._assert(argument.sign("<"), (step - self.number(1)).sign("=="))
        self._assert(argument.sign(">="), step.sign("=="))
        return step

    def _floor(self, argument: Quotient) -> Quotient:
        if self._is_whole(argument):
            return argument
        self.whole.add(len(self.generic))
        floor = self._new(self.sample(argument).floor())
        self._assert((argument - floor).sign(">="))
        self._assert((argument - floor - self.number(1)).sign("<"))
        return floor

    def _arccos(self, argument: Quotient) -> Quotient:
        self.trusted.append("0 <= arccos(a) <= pi")
        self._require((argument + self.number(1)).sign(">="))
        self._require((argument - self.number(1)).sign("<="))
        angle = self._new(self.sample(argument).acos(), ">=")
        self._assert((angle - self._once(self._pi)).sign("<="))
        self.arccosines.append((argument, angle))
        return angle

    def _erf(self, argument: Quotient) -> Quotient:
        self._once(self._pi)
        self.erfs.append((argument, self._new(self.sample(argument).erf())))
        return self.erfs[-1][1]

    def _pi(self) -> Quotient:
        self.trusted.append("pi > 0")
        self.pi = self._new(arb.pi(), ">")
        return self.pi
