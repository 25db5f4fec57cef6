"""A claim, read and validated: one goal per comparison that it concludes."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

from lemmacheck.bounds import Claim, Definition, Free, Hypothesis
from lemmacheck.bounds.formula import (
    FUNCTIONS,
    OPERATORS,
    Call,
    Comparison,
    Expression,
    Name,
    Number,
    names,
    parse,
    parse_expression,
    substitute,
    walk,
)
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.domains.domain import AXES, OVER_TIME, Domain
from lemmacheck.verification.harness.setting import PAPER, Setting

ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))
MAX_TERMS = 24


@dataclass(frozen=True)
class Condition:
    """One comparison of a hypothesis."""

    hypothesis: Hypothesis
    comparison: Comparison


@dataclass(frozen=True, eq=False)
class Goal:
    """`given`, `show`, `error` and `budget` are as written; the cached properties have definitions expanded."""

    domain: Domain
    setting: Setting
    given: tuple[Condition, ...]
    show: Comparison
    where: Mapping[str, Expression]
    free: Mapping[str, Expression | None]  # variable -> where the search starts; None for any real number
    name: str = ""
    error: Expression | None = None
    budget: Expression | None = None  # the probability with which it may fail
    whole: tuple[str, ...] = ()  # variables that the search draws as integers
    change: str = ""  # what makes it a mutant

    def expand(self, node: Expression) -> Expression:
        if node not in (known := vars(self).setdefault("expanded", {})):
            expanded = substitute(node, self.where)
            known[node] = _prepared(expanded, "log_inv_delta" in self.domain.symbols)
        return known[node]

    def expand_comparison(self, comparison: Comparison) -> Comparison:
        return _one_of(comparison.map(self.expand))

    @cached_property
    def conclusion(self) -> Comparison:
        return self.expand_comparison(self.show)

    @cached_property
    def scale(self) -> Expression:
        """What tightness is a share of: the error term, or else the greater side."""
        return self.conclusion.sides[1] if self.error is None else self.expand(self.error)

    @cached_property
    def solved(self) -> Mapping[Comparison, tuple[str, Expression]]:
        """The equalities that instances meet by construction, each with the parameter that it is solved for."""
        found: dict[Comparison, tuple[str, Expression]] = {}
        for equality in (self.expand_comparison(part.comparison) for part in self.given):
            bare = [side.name for side in (equality.left, equality.right) if isinstance(side, Name)]
            taken = dict(found.values())
            for name in bare + names(equality) if equality.op == "==" else ():
                if name in taken or (name not in self.free and name not in self.domain.solvable):
                    continue
                solution = _solve(equality, name)
                if solution and not self.axes(solution) and name not in names(substitute(solution, taken)):
                    found[equality] = (name, shared(solution))
                    break
        return found

    @cached_property
    def pins(self) -> Mapping[str, Expression]:
        return dict(self.solved.values())

    @cached_property
    def positive(self) -> list[str]:
        """The parameters that a legal instance has above zero."""
        return [*self.domain.positive, *(name for name, near in self.free.items() if near)]

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """The hypotheses, and what keeps a parameter that was solved for legal."""
        legal = [f"{name} > 0" for name in self.pins if name in self.positive]
        extra = [Condition(Hypothesis(formula, formula), part) for formula in legal for part in parse(formula)]
        return tuple(
            replace(part, comparison=self.expand_comparison(part.comparison)) for part in (*self.given, *extra)
        )

    @cached_property
    def symbols(self) -> list[str]:
        """Every symbol and variable that deciding it needs."""
        extra = [self.expand(self.budget)] if self.budget else []
        return names(self.conclusion, *(part.comparison for part in self.conditions), *extra)

    @cached_property
    def comparisons(self) -> tuple[Comparison, ...]:
        return tuple(part.comparison for part in self.conditions)

    @cached_property
    def custom(self) -> bool:
        """Whether deciding it runs a function that a user wrote."""
        known = self.domain.symbols
        return bool(self.setting.own) or any(known[name].custom for name in self.symbols if name in known)

    def axes(self, node: Expression | Comparison) -> str:
        """Which of t, j and i it varies along."""
        if isinstance(node, Number):
            return ""
        if isinstance(node, Comparison):
            node = Call("-", (node.left, node.right))
        symbol = self.domain.symbols.get(node.name if isinstance(node, Name) else node.op)
        inner = "".join(map(self.axes, node.args)) if isinstance(node, Call) else ""
        own, reduced = (symbol.per, symbol.reduces) if symbol else ("", "")
        return "".join(axis for axis in AXES if axis in own or (axis in inner and axis not in reduced))


def hypotheses(claim: Claim, domain: Domain, setting: Setting = PAPER) -> list[Hypothesis]:
    """The claim's own, after the domain's standing ones. A setting's loss replaces what is assumed about the loss."""
    given = [claim.given] if isinstance(claim.given, str | Hypothesis) else list(claim.given)
    for entry in given:
        if not isinstance(entry, str | Hypothesis):
            raise ValueError(f"`given` holds {entry!r}. Write each hypothesis as text, such as 'eta <= 1/L'.")
    own = [Hypothesis(entry, entry) if isinstance(entry, str) else entry for entry in given]
    every = dict.fromkeys([entry for entry in domain.standing if entry not in claim.without] + own)
    return [entry for entry in every if not (setting.loss and _about_the_loss(entry))]


def _about_the_loss(hypothesis: Hypothesis) -> bool:
    used = names(*parse(hypothesis.formula)) if hypothesis.formula else []
    return hypothesis.known == "construction" and bool({"L_tilde", "loss_kind"} & {*used})


def definitions(claim: Claim, domain: Domain) -> dict[str, Definition]:
    own = {name: Definition(entry) if isinstance(entry, str) else entry for name, entry in claim.where.items()}
    return {name: entry for name, entry in domain.definitions.items() if name not in claim.free} | own


def read(claim: Claim, domain: Domain, setting: Setting = PAPER) -> list[Goal]:
    """Raises ValueError, with the remedy, for a claim that cannot be checked as declared."""
    shown = claim.show if isinstance(claim.show, Mapping) else {"": claim.show}
    if not shown or not all(isinstance(formula, str) and formula.strip() for formula in shown.values()):
        raise ValueError(f"{claim.id} has no conclusion. Give it one as text, such as show='drift <= 1'.")
    conclusions = [(name, part) for name, formula in shown.items() for part in parse(formula)]
    given = tuple(
        Condition(entry, part)
        for entry in hypotheses(claim, domain, setting)
        for part in (parse(entry.formula) if entry.formula else ())
    )
    where = {name: parse_expression(entry.formula) for name, entry in definitions(claim, domain).items()}
    try:
        TopologicalSorter({name: names(formula) for name, formula in where.items()}).prepare()
    except CycleError as error:
        raise ValueError(f"The definitions {' -> '.join(error.args[1])} are circular. Break the circle.") from None
    for name in (*claim.free, *claim.where):
        if name in domain.symbols or name in FUNCTIONS or name == "pi":
            raise ValueError(f"{name!r} already has a meaning over {domain.name}. Choose another name.")
    free: dict[str, Expression | None] = {
        name: parse_expression(entry.near if isinstance(entry, Free) else entry) for name, entry in claim.free.items()
    }
    error_term = parse_expression(claim.error) if claim.error else None
    budget = _complement(parse_expression(claim.probability)) if claim.probability else None

    written = [part for _, part in conclusions] + [part.comparison for part in given]
    other = [node for node in (error_term, budget, *free.values()) if node]
    if claim.law:
        other += map(parse_expression, (claim.law.trials, claim.law.p, claim.law.times, claim.law.copies))
    used = [substitute(node, where) for node in [side for part in written for side in (part.left, part.right)] + other]
    if domain.open:
        variables = (part.name for node in used for part in walk(node) if isinstance(part, Name))
        free |= {name: None for name in variables if name not in (*free, *domain.symbols, "pi")}
    for node in used:
        _require_known(node, domain, [*free], [*where])
    return [Goal(domain, setting, given, part, where, free, name, error_term, budget) for name, part in conclusions]


def _require_known(node: Expression, domain: Domain, free: list[str], defined: list[str]) -> None:
    for part in walk(node):
        if isinstance(part, Number) or part == Name("pi"):
            continue
        name, count = (part.name, 0) if isinstance(part, Name) else (part.op, len(part.args))
        if count and (name in OPERATORS or name in FUNCTIONS):
            continue
        if name not in domain.symbols and name not in free + defined:
            close = difflib.get_close_matches(name, [*domain.symbols, *free, *defined, *FUNCTIONS], n=3)
            raise ValueError(
                f"{name!r} is not a symbol over {domain.name}. "
                + (f"Did you mean {' or '.join(close)}? " if close else "")
                + f"`lemmacheck symbols {domain.name}` lists them; `where=` and `free=` add your own."
            )
        if count != (expected := domain.symbols[name].arguments if name in domain.symbols else 0):
            raise ValueError(f"{name} takes {expected} argument(s), but is written as {text(part)}. Products need *.")


def _complement(probability: Expression) -> Expression:
    match probability:
        case Call("-", (Number(one), rest)) if one == 1:
            return rest
    return Call("-", (ONE, probability))


@lru_cache(maxsize=2**16)
def _one_of(node: Any) -> Any:
    return node


def shared(node: Expression) -> Expression:
    """Equal subtrees become one object, so that a scope computes each once for a claim and all its mutants."""
    return _one_of(Call(node.op, tuple(map(shared, node.args))) if isinstance(node, Call) else node)


@lru_cache(maxsize=2**14)
def _prepared(node: Expression, small_delta: bool) -> Expression:
    return shared(_without_underflow(node) if small_delta else node)


def _without_underflow(node: Expression) -> Expression:
    """Rewrite log(n/delta) as log(n) + log(1/delta), since delta itself can be below the smallest float."""
    small = Call("exp", (Call("neg", (Name("log_inv_delta"),)),))
    match node:
        case Name("delta"):
            return small
        case Call("log", (Name("delta"),)):
            return small.args[0]
        case Call("log", (Call("/", (top, Name("delta"))),)):
            return Call("+", (_without_underflow(Call("log", (top,))), Name("log_inv_delta")))
        case Call(op, args):
            return Call(op, tuple(map(_without_underflow, args)))
    return node


def _solve(equality: Comparison, name: str) -> Expression | None:
    """Invert + - * / around the only occurrence of `name`."""
    if sum(part == Name(name) for part in walk(equality)) != 1:
        return None
    side, value = equality.left, equality.right
    if name in names(value):
        side, value = value, side
    while isinstance(side, Call):
        if side.op == "neg":
            side, value = side.args[0], Call("neg", (value,))
            continue
        if side.op not in ("+", "-", "*", "/"):
            return None
        op, (first, second) = side.op, side.args
        inverse = {"+": "-", "-": "+", "*": "/", "/": "*"}[op]
        if name in names(first):
            side, value = first, Call(inverse, (value, second))
        else:
            side, value = second, Call(inverse, (value, first)) if op in "+*" else Call(op, (first, value))
    return value


@lru_cache(maxsize=2**14)
def lookahead(node: Expression | Comparison) -> int:
    """At how many of the last steps it has no value, because it speaks of the next one."""
    if isinstance(node, Comparison):
        return max(lookahead(node.left), lookahead(node.right))
    if not isinstance(node, Call) or node.op in OVER_TIME:
        return 0
    return max(map(lookahead, node.args)) + (node.op == "next")


@lru_cache(maxsize=2**14)
def terms(comparison: Comparison) -> tuple[Expression, ...]:
    """The summands of both sides, with products multiplied out while they stay few."""
    return tuple(shared(term) for side in (comparison.left, comparison.right) for term in _summands(side))


def _summands(node: Expression) -> Iterator[Expression]:
    match node:
        case Call("+" | "-" | "neg", args):
            for arg in args:
                yield from _summands(arg)
        case Call("*" | "/" as op, (first, second)):
            seconds = list(_summands(second)) if op == "*" else [second]
            products = [Call(op, (a, b)) for a in _summands(first) for b in seconds]
            yield from products if len(products) <= MAX_TERMS else [node]
        case _:
            yield node
