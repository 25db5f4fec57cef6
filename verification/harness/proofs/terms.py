"""A term is a real function of the indices, such as the step t, the neuron j and the example i.

An index is never renamed: sum_j(f) is simply a term that no longer depends on j.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction

POINTWISE = ("+", "-", "*", "/", "**", "neg", "sqrt", "exp", "log", "erf", "abs", "step", "min", "max")
SHIFTS = ("first", "next", "last")
RUNNING = ("sum_before", "max_before")


class Gap(Exception):
    """Why a line is not accepted."""


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


@dataclass(frozen=True, eq=False)
class Term:
    """`op` is one of POINTWISE, SHIFTS or RUNNING, or else:

    number       the constant `value`
    variable     a variable of the claim, called `label`
    symbol       a symbol of the domain with no definition, called `label`, at its arguments if it takes any
    defined      its argument, kept as one unknown unless a line cites `label`
    same         its argument
    sum          the sum or mean `label` of its first argument. The second is that sum of 1.
    extreme      the maximum or minimum `label` of its argument
    """

    op: str
    args: tuple[Term, ...] = ()
    label: str = ""
    value: Fraction = Fraction(0)
    indices: frozenset[str] = frozenset()  # those that it may depend on
    ahead: bool = False  # it speaks of the next step, so it has a value only for t <= T
    sign: Sign = Sign.UNKNOWN  # wherever it is defined
    of_a_radius: bool = False  # it is a symbol that is defined only where its argument is positive
    spelling: str = ""  # for messages only

    @property
    def spans_steps(self) -> bool:
        """Whether it takes its argument at other steps than t."""
        return self.op in (*SHIFTS, *RUNNING) or (self.op in ("sum", "extreme") and index_of(self.label) == "t")


@dataclass(frozen=True)
class Fact:
    """Both sides are defined and `left op right` at every neuron and example, and at every step in its range."""

    op: str
    left: Term
    right: Term
    ahead: bool  # its range is t = 1..T, and not t = 1..T+1
    supposed: bool = False  # it holds only at those steps at which an induction hypothesis does


def fact(op: str, left: Term, right: Term) -> Fact:
    return Fact(op, left, right, left.ahead or right.ahead)


def index_of(reduction: str) -> str:
    return reduction[-1]


def number(value: Fraction | int) -> Term:
    sign = Sign.POSITIVE if value > 0 else Sign.NONNEGATIVE if value == 0 else Sign.UNKNOWN
    return Term("number", value=Fraction(value), sign=sign)


ZERO, ONE, TWO = number(0), number(1), number(2)


def call(op: str, *args: Term, label: str = "", spelling: str = "") -> Term:
    """Any term that has arguments, but for a symbol or a shift."""
    indices = frozenset().union(*(arg.indices for arg in args))
    ahead = any(arg.ahead for arg in args)
    if op in RUNNING:
        indices, ahead = indices | {"t"}, False
    if op in ("sum", "extreme"):
        indices, ahead = indices - {index_of(label)}, ahead and index_of(label) != "t"
    return Term(op, args, label, indices=indices, ahead=ahead, sign=_sign(op, args), spelling=spelling)


def _sign(op: str, args: Sequence[Term]) -> Sign:
    signs = [arg.sign for arg in args]
    if op in ("*", "/", "min"):
        return min(signs)
    if op in ("defined", "same", "sum", "extreme"):
        return signs[0]
    if op in RUNNING:  # they are 0 at t = 1
        return min(signs[0], Sign.NONNEGATIVE)
    if op == "max" or (op == "+" and min(signs) >= Sign.NONNEGATIVE):
        return max(signs)
    if op in ("sqrt", "abs") or (op == "**" and _is_whole(args[1]) and args[1].value % 2 == 0):
        return max(signs[0], Sign.NONNEGATIVE)
    return {"**": signs[0], "exp": Sign.POSITIVE, "step": Sign.NONNEGATIVE}.get(op, Sign.UNKNOWN)


def _is_whole(term: Term) -> bool:
    return term.op == "number" and term.value.denominator == 1 and term.value >= 0


def condition(term: Term) -> tuple[str, Term] | None:
    """The comparison with 0 under which the term is defined if its arguments are, unless signs show it."""
    if term.op == "/":
        op, part = "!=", term.args[1]
    elif term.op == "log" or term.of_a_radius:
        op, part = ">", term.args[0]
    elif term.op == "sqrt":
        op, part = ">=", term.args[0]
    elif term.op == "**" and not _is_whole(term.args[1]):
        op, part = ">=" if term.args[1].sign == Sign.POSITIVE else ">", term.args[0]
    else:
        return None
    return None if part.sign >= (Sign.NONNEGATIVE if op == ">=" else Sign.POSITIVE) else (op, part)


def parts(*terms: Term) -> Iterator[tuple[Term, bool]]:
    """Every part, after its own parts, and whether it is taken at other steps than t."""
    seen: set[tuple[Term, bool]] = set()

    def visit(term: Term, elsewhere: bool) -> Iterator[tuple[Term, bool]]:
        if (term, elsewhere) not in seen:
            seen.add((term, elsewhere))
            for arg in term.args:
                yield from visit(arg, elsewhere or term.spans_steps)
            yield term, elsewhere

    for term in terms:
        yield from visit(term, False)
