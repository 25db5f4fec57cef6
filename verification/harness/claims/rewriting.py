"""Rewrites formulas for evaluation: shares subtrees and splits sums."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar, cast

from lemmacheck.bounds.formula import Call, Comparison, Expression, Number
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.ball import Ball
from lemmacheck.verification.harness.claims.confidence import without_underflow
from lemmacheck.verification.harness.claims.reductions import OVER_TIME

ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))
MAX_TERMS = 24  # a product is not multiplied out into more
Gap = TypeVar("Gap", Ball, Numbers)
Node = TypeVar("Node", bound=Expression | Comparison)


@lru_cache(maxsize=2**16)
def _first_seen(node: Expression | Comparison) -> Expression | Comparison:
    return node


def interned(node: Node) -> Node:
    """One object for all equal nodes, which makes looking one up quick."""
    return cast(Node, _first_seen(node))


@lru_cache(maxsize=2**16)
def shared(node: Expression) -> Expression:
    """The same tree, with every subtree interned."""
    return interned(Call(node.op, tuple(map(shared, node.args))) if isinstance(node, Call) else node)


@lru_cache(maxsize=2**14)
def prepared(node: Expression, has_delta: bool) -> Expression:
    return shared(without_underflow(node) if has_delta else node)


@lru_cache(maxsize=2**14)
def lookahead(node: Expression | Comparison) -> int:
    """At how many of the last steps it has no value, because it speaks of the next one."""
    if isinstance(node, Comparison):
        return max(lookahead(node.left), lookahead(node.right))
    if not isinstance(node, Call) or node.op in OVER_TIME:
        return 0
    return max(map(lookahead, node.args)) + (node.op == "next")


def signed_gap(relation: str, difference: Gap) -> Gap:
    """From the greater side less the smaller, to what is negative exactly where the relation fails by some amount."""
    if relation in ("==", "!="):
        return -abs(difference) if relation == "==" else abs(difference)
    return difference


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
