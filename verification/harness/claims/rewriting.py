"""Rewrites formulas for evaluation: shares subtrees and splits sums."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeVar, cast

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number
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
    return tuple(shared(term.node) for side in (comparison.left, comparison.right) for term in summands(side, {}))


class Summand(NamedTuple):
    node: Expression
    is_added: bool


def summands(node: Expression, where: Mapping[str, Expression], is_added: bool = True) -> Iterator[Summand]:
    """With products multiplied out while they stay few, and with the definitions written out that are sums."""
    match node:
        case Call("+" | "-" as op, (first, second)):
            yield from summands(first, where, is_added)
            yield from summands(second, where, is_added == (op == "+"))
        case Call("neg", (inner,)):
            yield from summands(inner, where, not is_added)
        case Call("*" | "/" as op, (first, second)):
            seconds = list(summands(second, where)) if op == "*" else [Summand(second, True)]
            products = [
                Summand(Call(op, (a.node, b.node)), a.is_added == b.is_added)
                for a in summands(first, where, is_added)
                for b in seconds
            ]
            yield from products if len(products) <= MAX_TERMS else [Summand(node, is_added)]
        case Name(name) if name in where and len(inner_terms := list(summands(where[name], where, is_added))) > 1:
            yield from inner_terms
        case _:
            yield Summand(node, is_added)
