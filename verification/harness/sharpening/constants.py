"""The constants of a claim, each with the way to write the claim at another value of it."""

from __future__ import annotations

import difflib
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.claim import Claim, Definition, Hypothesis
from lemmacheck.bounds.formula import (
    RELATIONS,
    Call,
    Expression,
    Name,
    Number,
    fold,
    names,
    parse,
    parse_expression,
    walk,
)
from lemmacheck.bounds.logic import truth_value
from lemmacheck.bounds.printing import latex, text
from lemmacheck.verification.harness.claims.declaration import conclusions
from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.reading import names_through
from lemmacheck.verification.harness.claims.rewriting import ONE
from lemmacheck.verification.harness.claims.scope import FLOATS

MARK = "sharpened_constant"  # stands for the constant in formulas, while it has no value


class Place(NamedTuple):
    """The formula that a constant is in. It is shown with square brackets around the constant."""

    marked: Expression  # with MARK for the constant
    written: Expression  # what stands there in the claim
    defines: str = ""  # if the formula is a definition

    @property
    def _tree(self) -> Expression:
        """Of several comparisons, only those that have the constant."""
        tree = self.marked
        if isinstance(tree, Call) and tree.op == "and":
            parts = tuple(part for part in tree.args if MARK in names(part))
            return parts[0] if len(parts) == 1 else Call("and", parts)
        return tree

    def text(self) -> str:
        return f"{self.defines} = " * bool(self.defines) + text(self._tree).replace(MARK, f"[{text(self.written)}]")

    def latex(self, symbols: Mapping[str, str]) -> str:
        defined = f"{latex(Name(self.defines), symbols)} = " if self.defines else ""
        return defined + latex(self._tree, {**symbols, MARK: rf"\left[{latex(self.written, symbols)}\right]"})


@dataclass(frozen=True)
class Constant:
    name: str  # by which a user asks for it: "c", "5", "2#1" or "C_R"
    value: float | None  # as the claim has it; None if the claim only names it
    place: Place
    at: Callable[[Expression], Claim]  # the claim with this in its place
    is_minor: bool = False  # it is sharpened only when asked for by name


class _Formula(NamedTuple):
    """A conclusion, a hypothesis or a definition."""

    tree: Expression
    defines: str
    rewritten: Callable[[str], Claim]  # the claim with other text in its place


def number_in(node: Expression) -> float | None:
    """The value of a formula that has no symbol."""
    if names(node):
        return None
    with np.errstate(all="ignore"):
        value = float(fold(node, np.float64, lambda pi: np.float64(np.pi), lambda op, *args: FLOATS[op](*args)))
    return value if math.isfinite(value) else None


def _whole(formula: str) -> Expression:
    parts = tuple(map(truth_value, parse(formula)))
    return parts[0] if len(parts) == 1 else Call("and", parts)


def _definitions(claim: Claim, domain: Domain) -> dict[str, Definition]:
    known = {name: entry for name, entry in domain.definitions.items() if name not in claim.free}
    return known | {name: entry for name, entry in claim.where.items() if isinstance(entry, Definition)}


def _conclusions(claim: Claim) -> list[_Formula]:
    shown = conclusions(claim)

    def rewritten(index: int, formula: str) -> Claim:
        formulas = [formula if place == index else old for place, (_, old) in enumerate(shown)]
        return replace(claim, show=dict(zip(claim.show, formulas, strict=True)) if shown[0][0] else formulas)

    return [_Formula(_whole(formula), "", partial(rewritten, index)) for index, (_, formula) in enumerate(shown)]


def _hypotheses(claim: Claim) -> list[_Formula]:
    """Without those that say how an instance is built. Each keeps its name, by which a proof cites it."""

    def rewritten(old: Hypothesis, formula: str) -> Claim:
        return replace(claim, given=[replace(old, formula=formula) if each == old else each for each in claim.given])

    own = [each for each in claim.given if isinstance(each, Hypothesis) and each.known != "construction"]
    return [_Formula(_whole(each.formula), "", partial(rewritten, each)) for each in own if each.formula]


def _defining(claim: Claim, name: str, old: Definition, formula: str) -> Claim:
    free = {other: entry for other, entry in claim.free.items() if other != name}
    return replace(claim, where={**claim.where, name: replace(old, formula=formula)}, free=free)


def _used(claim: Claim, where: Mapping[str, Expression]) -> list[str]:
    stated = [formula for _, formula in conclusions(claim)]
    stated += [each.formula for each in claim.given if isinstance(each, Hypothesis) and each.formula]
    allowance = [parse_expression(claim.probability)] if claim.probability else []
    return names_through([*map(_whole, stated), *allowance], where)


def _numbers(node: Expression) -> Iterator[tuple[Expression, Expression]]:
    """Each number, with the formula that has MARK in its place. Exponents and zeros are no constants."""
    match node:
        case Number(value) | Call("/", (Number(value), Number())):
            yield from [(node, Name(MARK))] if value else []
        case Call("==" | "!="):
            return
        case Call(op, args):
            for index, arg in enumerate(args):
                if op == "**" and index and not names(arg):
                    continue
                for number, marked in _numbers(arg):
                    yield number, Call(op, (*args[:index], marked, *args[index + 1 :]))


def _factors(node: Expression) -> list[Expression]:
    if isinstance(node, Call) and node.op in ("*", "/", *RELATIONS):
        return [factor for arg in node.args for factor in _factors(arg)]
    return [node]


def _is_minor(number: Expression, marked: Expression) -> bool:
    """In 4/(5*L) the 5 says nothing that the 4 has not, and the 1 of 1/(2*L) or of log(1/eps) is only notation."""
    for factors in (factors for factors in map(_factors, walk(marked)) if Name(MARK) in factors):
        rivals = factors if number == ONE else factors[: factors.index(Name(MARK))]
        if any(isinstance(each, Number) and each != ONE for each in rivals):
            return True
    logarithms = (node for node in walk(marked) if isinstance(node, Call) and node.op == "log")
    return number == ONE and MARK in names(*logarithms)


def _filled(node: Expression, name: str, value: Expression) -> Expression:
    """Unlike `substitute`, it leaves the name alone inside the value."""
    return fold(node, Number, lambda each: value if each == name else Name(each), lambda op, *args: Call(op, args))


def _in_formula(formula: _Formula, marked: Expression, value: Expression) -> Claim:
    return formula.rewritten(text(_filled(marked, MARK, value)))


def _literals(formulas: list[_Formula]) -> list[Constant]:
    """A number that occurs twice is called 2#1 and then 2#2. Minor ones come last, and leave a lone other plain."""
    found = [
        Constant(
            text(number),
            number_in(number),
            Place(marked, number, each.defines),
            partial(_in_formula, each, marked),
            _is_minor(number, marked),
        )
        for each in formulas
        for number, marked in _numbers(each.tree)
    ]
    named = []
    for each in found:
        alike = sorted((other for other in found if other.name == each.name), key=lambda other: other.is_minor)
        rank = 1 + alike.index(each)
        is_plain = rank == 1 and all(other.is_minor for other in alike[1:])
        named.append(each if is_plain else replace(each, name=f"{each.name}#{rank}"))
    return named


def _factor_on(name: str, claim: Claim) -> Constant:
    """On a defined quantity, wherever the conclusions name it. The hypotheses keep it as it is."""

    def times(factor: Expression, tree: Expression) -> Expression:
        return _filled(tree, name, Call("*", (factor, Name(name))))

    def at(value: Expression) -> Claim:
        changed = claim
        for index, original in enumerate(_conclusions(claim)):
            changed = _conclusions(changed)[index].rewritten(text(times(value, original.tree)))
        return changed

    first = next(each for each in _conclusions(claim) if name in names(each.tree))
    return Constant(name, 1.0, Place(times(Name(MARK), first.tree), ONE), at)


def _by_name(name: str, claim: Claim, old: Definition | None) -> Constant:
    def at(value: Expression) -> Claim:
        return _defining(claim, name, old or Definition(""), text(value))

    if old is None:
        return Constant(name, None, Place(Name(MARK), Name(name)), at)
    written = parse_expression(old.formula)
    return Constant(name, number_in(written), Place(Name(MARK), written, name), at)


def _every_constant(claim: Claim, domain: Domain) -> list[Constant]:
    """Those of a tidied claim: its numbers, the names that stand for one, and a factor on each defined quantity."""
    definitions = _definitions(claim, domain)
    where = {name: parse_expression(entry.formula) for name, entry in definitions.items()}
    defined = [name for name in _used(claim, where) if name in where]
    numeric = [name for name in defined if not names(where[name])]
    formulas = [
        _Formula(where[name], name, partial(_defining, claim, name, definitions[name]))
        for name in defined
        if name not in numeric
    ]
    concluded = names(*(each.tree for each in _conclusions(claim)))
    return [
        *(_by_name(name, claim, definitions[name]) for name in numeric),
        *_literals([*_conclusions(claim), *formulas, *_hypotheses(claim)]),
        *(_factor_on(name, claim) for name in defined if name in concluded and name not in numeric),
    ]


def constants_of(claim: Claim, domain: Domain) -> list[Constant]:
    return [each for each in _every_constant(claim, domain) if not each.is_minor]


def constant_named(name: str, claim: Claim, domain: Domain) -> Constant:
    """Any of its constants, or a name that the claim uses and gives no value."""
    known = {each.name: each for each in _every_constant(claim, domain)}
    if name in known:
        return known[name]
    where = {other: parse_expression(entry.formula) for other, entry in _definitions(claim, domain).items()}
    open_names = [other for other in _used(claim, where) if other not in (*where, *domain.symbols)]
    if name in open_names:
        return _by_name(name, claim, None)
    near = "".join(f" Did you mean {other}?" for other in difflib.get_close_matches(name, [*known, *open_names], 1))
    listed = "".join(f"\n  {each.name:<8} {each.place.text()}" for each in known.values())
    raise ValueError(
        f"{claim.id} has no constant {name!r}.{near} Write a name such as c1 where the constant goes"
        + (f", or choose one of these:{listed}" if known else ".")
    )
