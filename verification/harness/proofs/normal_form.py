"""Writes terms as polynomials in unknowns, so that the scalar prover sees when two sums are the same.

Products are multiplied out, what does not depend on an index is pulled out of a sum over it, and nested sums are
merged. Each step keeps the value of a term wherever that is defined.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import product

from lemmacheck.bounds.formula import Call, Expression, Name, Number
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.proofs.terms import POINTWISE, Gap, Term, index_of

Monomial = tuple[int, ...]  # the places of its atoms in NormalForm.atoms, sorted, with repeats
Polynomial = tuple[tuple[Monomial, Fraction], ...]  # sorted, with no coefficient 0

MAX_POWER = 8  # a higher power is left to the prover; the paper's highest is the eighth
MAX_PRODUCTS = 20_000  # of one multiplication, which then takes about a tenth of a second


@dataclass(frozen=True)
class Atom:
    """What is not multiplied out. Equal atoms have equal values. A sum's `label` names every sum merged into it."""

    op: str
    label: tuple[str, ...]
    args: tuple[Polynomial, ...]
    indices: frozenset[str]


def _constant(value: Fraction | int) -> Polynomial:
    return _collected([((), Fraction(value))])


def _of(*places: int) -> Polynomial:
    """The product of these atoms."""
    return _collected([(places, Fraction(1))])


def _value(polynomial: Polynomial) -> Fraction | None:
    """Of a constant."""
    return None if any(monomial for monomial, _ in polynomial) else sum((c for _, c in polynomial), Fraction(0))


def _collected(summands: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
    totals: dict[Monomial, Fraction] = defaultdict(Fraction)
    for monomial, coefficient in summands:
        totals[tuple(sorted(monomial))] += coefficient
    return tuple(sorted(item for item in totals.items() if item[1]))


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > MAX_PRODUCTS:
        raise Gap("it is too large to multiply out. Name its parts with `where`, or cite fewer definitions")
    return _collected((a + b, c * d) for (a, c), (b, d) in product(first, second))


def _minus(first: Polynomial, second: Polynomial) -> Polynomial:
    return _collected([*first, *((monomial, -coefficient) for monomial, coefficient in second)])


def _literal(value: Fraction) -> Expression:
    top, bottom = (Number(Fraction(part)) for part in value.as_integer_ratio())
    return top if value.denominator == 1 else Call("/", (top, bottom))


class NormalForm:
    """The definitions whose label is among `written_out` are replaced by what they stand for."""

    def __init__(self, written_out: Collection[str]) -> None:
        self.written_out = written_out
        self.atoms: list[Atom] = []
        self._places: dict[Atom, int] = {}
        self._polynomials: dict[Term, Polynomial] = {}
        self._spellings: dict[Polynomial, list[str]] = defaultdict(list)
        self._expressions: dict[Term, Expression] = {}
        self._scalars: dict[int, Expression] = {}

    def difference(self, left: Term, right: Term) -> Polynomial:
        return _minus(self.polynomial(left), self.polynomial(right))

    def polynomial(self, term: Term) -> Polynomial:
        if term not in self._polynomials:
            self._polynomials[term] = polynomial = self._polynomial(term)
            if term.spelling and not (term.op == "symbol" and term.args):
                self._spellings[polynomial].append(term.spelling)
        return self._polynomials[term]

    def _polynomial(self, term: Term) -> Polynomial:
        args = [self.polynomial(arg) for arg in term.args]
        match term.op:
            case "number":
                return _constant(term.value)
            case "+":
                return _collected([*args[0], *args[1]])
            case "-":
                return _minus(*args)
            case "neg":
                return _minus((), *args)
            case "*":
                return _times(*args)
            case "/":
                return _times(args[0], self._reciprocal(args[1]))
            case "**" if _value(args[1]) == 2 and (root := self._unwrapped(term.args[0])).op == "sqrt":
                return self.polynomial(root.args[0])
            case "**" if (power := _value(args[1])) in range(MAX_POWER + 1):
                return reduce(_times, [args[0]] * int(power or 0), _constant(1))
            case "same" | "defined" if self._unwrapped(term) is not term:
                return args[0]
            case "defined":
                return self._atom("defined", (), args)
            case "sum":
                return _collected(part for summand in args[0] for part in self._summed(term.label, summand, args[1]))
            case "extreme" if index_of(term.label) not in self._indices(args):
                return args[0]
        return self._atom(term.op, (term.label,), args, term.indices)

    def _reciprocal(self, divisor: Polynomial) -> Polynomial:
        """That of a product is the product of those of its factors, and that of 1/x is x."""
        if len(divisor) != 1:
            return self._atom("/", (), [_constant(1), divisor])
        ((monomial, coefficient),) = divisor
        factors = [
            atom.args[1] if (atom := self.atoms[place]).op == "/" else self._atom("/", (), [_constant(1), _of(place)])
            for place in monomial
        ]
        return reduce(_times, factors, _constant(1 / coefficient))

    def _unwrapped(self, term: Term) -> Term:
        while term.op == "same" or (term.op == "defined" and term.label in self.written_out):
            term = term.args[0]
        return term

    def _summed(self, total: str, summand: tuple[Monomial, Fraction], of_one: Polynomial) -> Polynomial:
        monomial, coefficient = summand
        inside = [place for place in monomial if index_of(total) in self.atoms[place].indices]
        outside: Polynomial = ((tuple(place for place in monomial if place not in inside), coefficient),)
        if not inside:
            return _times(outside, of_one)
        totals = [total]
        for place in list(inside):
            inner, rest = self.atoms[place], list(inside)
            rest.remove(place)
            # A nested sum may join the outer one if it captures no index of the other factors.
            taken = {*map(index_of, totals), *self._indices([_of(*rest)])}
            if inner.op == "sum" and taken.isdisjoint(map(index_of, inner.label)):
                ((factors, _),) = inner.args[0]
                totals, inside = [*totals, *inner.label], [*rest, *factors]
        body = _of(*inside)
        indices = self._indices([body]) - {*map(index_of, totals)}
        return _times(outside, self._atom("sum", tuple(sorted(totals)), [body], indices))

    def _indices(self, polynomials: Iterable[Polynomial]) -> frozenset[str]:
        places = (place for polynomial in polynomials for monomial, _ in polynomial for place in monomial)
        return frozenset().union(*(self.atoms[place].indices for place in places))

    def _atom(
        self, op: str, label: tuple[str, ...], args: list[Polynomial], indices: frozenset[str] | None = None
    ) -> Polynomial:
        exact = indices is None or op in POINTWISE
        atom = Atom(op, label, tuple(args), self._indices(args) if exact else indices or frozenset())
        if atom not in self._places:
            self._places[atom] = len(self.atoms)
            self.atoms.append(atom)
        return _of(self._places[atom])

    def for_prover(self, term: Term) -> Expression:
        """Outside of sums and definitions a term stays as written. Every atom but a pointwise one is a variable."""
        if term not in self._expressions:
            inner = self._unwrapped(term)
            if inner.op in POINTWISE:
                self._expressions[term] = Call(inner.op, tuple(map(self.for_prover, inner.args)))
            else:
                self._expressions[term] = self._scalar(self.polynomial(term))
        return self._expressions[term]

    def _scalar(self, polynomial: Polynomial) -> Expression:
        total: Expression | None = None
        for monomial, coefficient in polynomial:
            factors = [self._scalar_atom(place) for place in monomial]
            factors = factors if factors and abs(coefficient) == 1 else [_literal(abs(coefficient)), *factors]
            size = reduce(lambda a, b: Call("*", (a, b)), factors)
            if total is None:
                total = size if coefficient > 0 else Call("neg", (size,))
            else:
                total = Call("+" if coefficient > 0 else "-", (total, size))
        return total or Number(Fraction(0))

    def _scalar_atom(self, place: int) -> Expression:
        atom = self.atoms[place]
        if place not in self._scalars:
            if atom.op in POINTWISE:
                self._scalars[place] = Call(atom.op, tuple(map(self._scalar, atom.args)))
            else:
                name = min(self._spellings[_of(place)], key=len, default="") or self._written(atom)
                while Name(name) in self._scalars.values():  # two atoms must never be one variable
                    name += "'"
                self._scalars[place] = Name(name)
        return self._scalars[place]

    def _written(self, atom: Atom) -> str:
        inner = ", ".join(text(self._scalar(arg)) for arg in atom.args)
        for function in atom.label:
            inner = f"{function or atom.op}({inner})"
        return inner
