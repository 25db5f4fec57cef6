"""Rewrites formulas for evaluation: shares subtrees, avoids underflow and splits sums."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from lemmacheck.bounds.formula import (
    Call,
    Comparison,
    Expression,
    Name,
    Number,
)
from lemmacheck.verification.harness.claims.domain import OVER_TIME

ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))
MAX_TERMS = 24


@lru_cache(maxsize=2**16)
def one_of(node: Any) -> Any:
    return node


def shared(node: Expression) -> Expression:
    """Equal subtrees become one object, so that a scope computes each once for a claim and all its mutants."""
    return one_of(Call(node.op, tuple(map(shared, node.args))) if isinstance(node, Call) else node)


@lru_cache(maxsize=2**14)
def prepared(node: Expression, small_delta: bool) -> Expression:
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
