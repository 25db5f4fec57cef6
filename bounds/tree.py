"""The tree that a formula is read into, and the ways to go through it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from typing import TypeVar

# Name -> number of arguments; None means two or more. step(x) is 1 for x >= 0 and 0 otherwise.
FUNCTIONS: Mapping[str, int | None] = {
    "sqrt": 1, "exp": 1, "log": 1, "abs": 1, "erf": 1, "step": 1, "min": None, "max": None,
    "floor": 1, "ceil": 1, "arccos": 1,
}  # fmt: skip
OPERATORS = ("+", "-", "*", "/", "**", "neg")
RELATIONS = ("<", "<=", ">", ">=", "==", "!=")
CONNECTIVES = ("and", "or", "not", "implies")
_BUILT_IN = frozenset({*FUNCTIONS, *OPERATORS, *RELATIONS, *CONNECTIVES, "pi"})

MAX_PARTS = 10_000  # of a formula with its definitions written out; the paper's largest has about 150
MAX_DEPTH = 150  # a walk of the tree takes up to four of Python's 1,000 frames a level

Value = TypeVar("Value")


class FormulaError(ValueError):
    """A formula that cannot be read. The message names the cause and the remedy."""


@dataclass(frozen=True)
class Number:
    """A literal, exactly as written: 0.1 is 1/10."""

    value: Fraction


@dataclass(frozen=True)
class Name:
    """A symbol. `pi` is the only built-in one."""

    name: str


@dataclass(frozen=True)
class Call:
    """One of OPERATORS, one of FUNCTIONS, or a function that a domain provides.

    Within a logical Comparison, it may also be one of CONNECTIVES or RELATIONS: see logic.py.
    """

    op: str
    args: tuple[Expression, ...]
    _hash: int = field(init=False, repr=False, compare=False)  # trees are cache keys in the search's inner loop

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash((self.op, self.args)))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[Call], tuple[str, tuple[Expression, ...]]]:
        """Another process hashes text differently, so the stored hash must not travel."""
        return Call, (self.op, self.args)


Expression = Number | Name | Call


@dataclass(frozen=True)
class Comparison:
    """`left op right`, with op one of RELATIONS."""

    op: str
    left: Expression
    right: Expression
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash((self.op, self.left, self.right)))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[Comparison], tuple[str, Expression, Expression]]:
        return Comparison, (self.op, self.left, self.right)

    @property
    def sides(self) -> tuple[Expression, Expression]:
        """The side that is claimed to be smaller, then the other."""
        return (self.right, self.left) if self.op in (">", ">=") else (self.left, self.right)

    @property
    def is_logical(self) -> bool:
        """Whether it stands for a statement with `or`, `not` or `implies`, which logic.py takes apart."""
        return isinstance(self.left, Call) and self.left.op in CONNECTIVES

    def map(self, change: Callable[[Expression], Expression]) -> Comparison:
        return Comparison(self.op, change(self.left), change(self.right))


def walk(node: Expression | Comparison) -> Iterator[Expression]:
    """Every sub-expression, parents first, left to right."""
    waiting = [node.right, node.left] if isinstance(node, Comparison) else [node]
    while waiting:
        part = waiting.pop()
        yield part
        if isinstance(part, Call):
            waiting += reversed(part.args)


def names(*nodes: Expression | Comparison) -> list[str]:
    """The symbols and domain functions used, each once, in order of appearance."""
    found = (
        part.name if isinstance(part, Name) else part.op
        for node in nodes
        for part in walk(node)
        if not isinstance(part, Number)
    )
    return [name for name in dict.fromkeys(found) if name not in _BUILT_IN]


def substitute(node: Expression, values: Mapping[str, Expression]) -> Expression:
    """Replace names by expressions, and the names in those in turn.

    Definitions that each use the last one twice double in size, so it stops at MAX_PARTS and at MAX_DEPTH.
    """
    parts = count(1)

    def written_out(part: Expression, depth: int) -> Expression:
        if next(parts) > MAX_PARTS:
            raise too_large(f"has more than {MAX_PARTS:,} parts")
        if depth > MAX_DEPTH:
            raise too_large(f"is nested more than {MAX_DEPTH} deep")
        if isinstance(part, Name) and part.name in values:
            return written_out(values[part.name], depth + 1)
        if isinstance(part, Call):
            return Call(part.op, tuple(written_out(arg, depth + 1) for arg in part.args))
        return part

    def too_large(excess: str) -> FormulaError:
        defined = ", ".join(name for name in names(node) if name in values)
        return FormulaError(
            f"With {defined or 'its definitions'} written out, the formula {excess}, which is the limit. "
            "State one step of a recursion as the claim, or make an inner definition a variable with a hypothesis."
        )

    return written_out(node, 0)


def fold(
    node: Expression,
    number: Callable[[Fraction], Value],
    name: Callable[[str], Value],
    call: Callable[..., Value],
) -> Value:
    """Interpret a tree from the leaves up; `call` gets the operator and then its interpreted arguments."""
    if isinstance(node, Number):
        return number(node.value)
    if isinstance(node, Name):
        return name(node.name)
    return call(node.op, *(fold(arg, number, name, call) for arg in node.args))
