"""Reads formulas into terms. Whatever is not known here to have one meaning is refused."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, parse_expression
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.axioms import ARGUMENT, Axioms
from lemmacheck.verification.harness.proofs.terms import (
    ONE,
    POINTWISE,
    RUNNING,
    SHIFTS,
    TWO,
    ZERO,
    Fact,
    Gap,
    Sign,
    Term,
    call,
    fact,
    index_of,
    number,
)

PI = Term("symbol", label="pi", sign=Sign.POSITIVE, spelling="pi")


@dataclass(frozen=True)
class Statement:
    """A claim, as far as the kernel needs it. It is a value, so no later change to the claim can reach it."""

    id: str
    domain: str
    axioms: Axioms
    symbols: tuple[tuple[str, str, int], ...]  # the name, indices and arity of each symbol that removes no index
    variables: tuple[tuple[str, bool], ...]  # each with whether it is positive
    where: tuple[tuple[str, Expression], ...]
    given: tuple[tuple[str, Comparison], ...]  # each with the name of its hypothesis
    words: tuple[tuple[str, str], ...]  # the name and the words of each hypothesis that has no formula
    show: tuple[Comparison, ...]
    added: tuple[tuple[str, str], ...] = ()  # the name and indices of each quantity that the axioms do not know of

    @property
    def indices(self) -> set[str]:
        """All that it may quantify or sum over."""
        declared = [indices for _, indices, _ in self.symbols] + [indices for _, indices in self.added]
        declared += self.axioms.coordinates.values()
        return {*"".join(declared), *map(index_of, self.axioms.sums)}


class Reader:
    """The terms of one statement. For a cited one, `values` holds its variables and `points` its points."""

    def __init__(
        self, statement: Statement, values: Mapping[str, Term] | None = None, points: Mapping[str, Term] | None = None
    ) -> None:
        self.statement, self.axioms, self.points = statement, statement.axioms, points
        coordinates = [(name, at, int(name in self.axioms.functions)) for name, at in self.axioms.coordinates.items()]
        self.symbols = {name: (frozenset(at), arity) for name, at, arity in (*coordinates, *statement.symbols)}
        self.where = dict(statement.where)
        self.suffix = "" if values is None else f" of {statement.id}"
        self.variables = values or {
            name: Term("variable", label=name, sign=Sign.POSITIVE if positive else Sign.UNKNOWN, spelling=name)
            for name, positive in statement.variables
        }
        self._own_name = cache(self._read_own_name)
        self._domain_name = cache(self._read_domain_name)

    def fact(self, comparison: Comparison, own: bool = True, argument: Term | None = None) -> Fact:
        return fact(comparison.op, *(self.term(side, own, argument) for side in (comparison.left, comparison.right)))

    def term(self, node: Expression, own: bool = True, argument: Term | None = None) -> Term:
        """The claim's `own` formulas may use its variables and definitions. Those of the axioms may not."""
        if isinstance(node, Number):
            return number(node.value)
        if isinstance(node, Name):
            if argument and node.name == ARGUMENT:
                return argument
            return self._own_name(node.name) if own else self._domain_name(node.name)
        args = [self.term(arg, own, argument) for arg in node.args]
        if node.op in POINTWISE:
            return call(node.op, *args)
        if len(args) == 1 and self.is_monotone(node.op):
            if args[0].ahead and self.is_along_steps(node.op):
                raise Gap(f"{text(node)} has `next` inside another function along steps, which proofs do not cover")
            return self.apply(node.op, args[0])
        return self._function(node, args)

    def is_monotone(self, function: str) -> bool:
        """Whether `apply` knows it."""
        extremes = [f"{kind}_{index_of(total)}" for total in self.axioms.sums for kind in ("max", "min")]
        return function in (*self.axioms.sums, *extremes) or (self.axioms.has_steps and function in (*SHIFTS, *RUNNING))

    @staticmethod
    def is_along_steps(function: str) -> bool:
        return function in (*SHIFTS, *RUNNING) or index_of(function) == "t"

    def apply(self, function: str, term: Term) -> Term:
        if function in SHIFTS:
            return replace(call("same", self._shifted(term, function, {})), ahead=function == "next")
        if function in RUNNING:
            return call(function, term)
        if function in self.axioms.sums:
            return call("sum", term, self.of_domain(self.axioms.sums[function]), label=function)
        return call("extreme", term, label=function)

    def of_domain(self, formula: str) -> Term:
        return self.term(parse_expression(formula), own=False)

    def _read_own_name(self, name: str) -> Term:
        if name in self.variables:
            return self.variables[name]
        if name in (added := dict(self.statement.added)):
            return self._symbol(f"{name} (measured)", (), frozenset(added[name]))
        if name not in self.where:
            return self._domain_name(name)
        op = "same" if isinstance(self.where[name], Name) else "defined"
        return call(op, self.term(self.where[name]), label=name, spelling=name + self.suffix)

    def _read_domain_name(self, name: str) -> Term:
        if name == "pi":
            return PI
        if self.points and name in self.points:
            return self.points[name]
        indices, arity = self.symbols.get(name, (frozenset(), 0))
        if arity:
            raise Gap(f"{name} needs an argument")
        if meaning := self.axioms.meanings.get(name):
            op = "same" if meaning.always else "defined"
            return call(op, self.of_domain(meaning.formula), label=meaning.label, spelling=name + self.suffix)
        if name not in self.symbols:
            raise Gap(f"{name} is no symbol over {self.statement.domain}, and no variable or definition of the claim")
        return self._symbol(name, (), indices)

    def _function(self, node: Call, args: list[Term]) -> Term:
        indices, arity = self.symbols.get(node.op, (frozenset(), 0))
        meaning = self.axioms.meanings.get(node.op)
        if arity != len(args) or not (meaning or node.op in self.axioms.functions):
            raise Gap(f"proofs over {self.statement.domain} have no rule for {text(node)}")
        if meaning:
            if args[0].indices - {"t"}:
                raise Gap(f"the argument of {node.op} may vary only with the step, or a sum would capture its index")
            body = self.term(parse_expression(meaning.formula), own=False, argument=args[0])
            return call("defined", body, label=meaning.label, spelling=text(node) + self.suffix)
        if node.op in self.axioms.of_a_radius and args[0].indices:
            raise Gap(f"the radius in {text(node)} varies with {min(args[0].indices)}, and must be one number")
        return self._symbol(node.op, tuple(args), indices)

    def _symbol(self, name: str, args: tuple[Term, ...], indices: frozenset[str]) -> Term:
        if self.points is not None and name not in self.axioms.shared:
            raise Gap(f"{self.statement.id} speaks of {name}, which has no definition to carry over to this domain")
        sign = Sign.NONNEGATIVE if name in self.axioms.nonnegative else Sign.UNKNOWN
        return Term(
            "symbol",
            args,
            name,
            indices=indices.union(*(arg.indices for arg in args)),
            ahead=any(arg.ahead for arg in args),
            sign=Sign.POSITIVE if name in self.axioms.positive else sign,
            of_a_radius=name in self.axioms.of_a_radius,
            spelling=name,
        )

    def _shifted(self, term: Term, when: str, done: dict[Term, Term]) -> Term:
        """The term at t = 1, one step later, or at t = T + 1."""
        if "t" not in term.indices:
            return term
        if term not in done:
            if term.args and not term.spans_steps:
                args = tuple(self._shifted(arg, when, done) for arg in term.args)
                spelling = f"{when}({term.spelling})" if term.spelling and term.op != "symbol" else term.spelling
                indices = term.indices if when == "next" else term.indices - {"t"}
                done[term] = replace(term, args=args, indices=indices, spelling=spelling)
            else:
                done[term] = self._shifted_whole(term, when)
        return done[term]

    def _shifted_whole(self, term: Term, when: str) -> Term:
        values = {
            "first": {"t": "1", **self.axioms.first},
            "next": {"t": "t + 1", **self.axioms.next},
            "last": {"t": "T + 1"},
        }[when]
        if term.op == "symbol" and term.label in values:
            return self.of_domain(values[term.label])
        if term.op in RUNNING and when == "first":
            return ZERO
        if (term.op, when) == ("sum_before", "next"):
            return call("+", term, term.args[0])
        if (term.op, when) == ("sum_before", "last"):
            return call("*", self.of_domain("T"), self.apply("mean_t", term.args[0]))
        if (term.op, when) == ("max_before", "next"):
            # At t = 1 the maximum so far is 0 by convention only, and must not beat a negative entry.
            entry, at_first = term.args[0], call("-", ONE, call("step", call("-", self.of_domain("t"), TWO)))
            return call("max", entry, call("+", term, call("*", at_first, call("min", entry, ZERO))))
        indices = term.indices if when == "next" else term.indices - {"t"}
        return Term(when, (term,), indices=indices, sign=term.sign)
