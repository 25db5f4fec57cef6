"""The formula language: text is parsed against a whitelist into a small tree, and never evaluated as Python."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

MAX_LENGTH = 2000
MAX_DEPTH = 100
MAX_EXPONENT = 1000

# Name -> number of arguments; None means two or more. step(x) is 1 for x >= 0 and 0 otherwise.
FUNCTIONS: Mapping[str, int | None] = {
    "sqrt": 1, "exp": 1, "log": 1, "abs": 1, "erf": 1, "step": 1, "min": None, "max": None,
}  # fmt: skip
OPERATORS = ("+", "-", "*", "/", "**", "neg")


def _rebuilt(node: Any) -> tuple[Any, ...]:
    """Another process hashes text differently, so the stored hash must not travel."""
    return type(node), tuple(getattr(node, part.name) for part in fields(node) if part.init)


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
    """One of OPERATORS, one of FUNCTIONS, or a function that a domain provides."""

    op: str
    args: tuple[Expression, ...]
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        vars(self)["_hash"] = hash((self.op, self.args))  # trees are cache keys in the search's inner loop

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt(self)


Expression = Number | Name | Call


@dataclass(frozen=True)
class Comparison:
    """`left op right`, with op one of < <= > >= == !=."""

    op: str
    left: Expression
    right: Expression
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        vars(self)["_hash"] = hash((self.op, self.left, self.right))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt(self)

    @property
    def sides(self) -> tuple[Expression, Expression]:
        """The side that is claimed to be smaller, then the other."""
        return (self.right, self.left) if self.op in (">", ">=") else (self.left, self.right)

    def map(self, change: Callable[[Expression], Expression]) -> Comparison:
        return Comparison(self.op, change(self.left), change(self.right))


_BINARY = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_AS_TYPED = str.maketrans({"^": "**", "\u2264": "<=", "\u2265": ">=", "\u2260": "!=", "\u2212": "-", "\u03c0": "pi"})


@lru_cache(maxsize=4096)
def parse(text: str) -> tuple[Comparison, ...]:
    """Read a statement: comparisons, chained or joined by `and`, all of which are asserted."""
    source, tree = _syntax(text)
    return tuple(_comparisons(tree, source))


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Expression:
    """Read a quantity, such as `3*eta*T`."""
    source, tree = _syntax(text)
    return _expression(tree, source)


def _syntax(text: str) -> tuple[str, ast.expr]:
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"The formula has {len(text)} characters; the limit is {MAX_LENGTH}. Name its parts.")
    source = " ".join(text.translate(_AS_TYPED).split())
    if "#" in source:  # Python would drop the rest as a comment
        raise FormulaError(f"Cannot read {text!r}: '#' has no meaning in a formula. Remove it.")
    try:
        return source, ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise FormulaError(
            f"Cannot read {text!r}: {getattr(error, 'msg', 'it is nested too deeply')}. "
            "Write products with *, equality with ==, and lam for lambda."
        ) from None


def _comparisons(node: ast.expr, source: str) -> Iterator[Comparison]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for value in node.values:
            yield from _comparisons(value, source)
    elif isinstance(node, ast.Compare) and all(type(op) in _COMPARISONS for op in node.ops):
        if len(node.ops) > 1 and sum(isinstance(op, ast.NotEq) for op in node.ops) > 1:
            raise FormulaError(f"A chain of != in {source!r} has two readings. Join the pairs you mean with 'and'.")
        sides = [_expression(side, source) for side in (node.left, *node.comparators)]
        for op, left, right in zip(node.ops, sides, sides[1:], strict=False):
            yield Comparison(_COMPARISONS[type(op)], left, right)
    else:
        raise FormulaError(f"{source!r} is not a comparison. Write one such as 'a <= b', or several joined by 'and'.")


def _expression(node: ast.expr, source: str, depth: int = 0) -> Expression:
    if depth > MAX_DEPTH:
        raise FormulaError(f"The formula is nested more than {MAX_DEPTH} deep. Name its parts.")

    def inner(*children: ast.expr) -> tuple[Expression, ...]:
        return tuple(_expression(child, source, depth + 1) for child in children)

    written = ast.get_source_segment(source, node) or ""
    match node:
        case ast.Constant(value=value) if type(value) is int:
            return Number(Fraction(value))
        case ast.Constant(value=float()):
            if abs(Decimal(written).adjusted()) > MAX_EXPONENT:
                raise FormulaError(f"{written} is past the limit of 1e{MAX_EXPONENT} either way. Use exp(...).")
            return Number(Fraction(Decimal(written)))
        case ast.Name(id=name):
            return Name(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return Call("neg", inner(operand))
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return inner(operand)[0]
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _BINARY:
            return Call(_BINARY[type(op)], inner(left, right))
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if args and name != "neg":
            name = "log" if name == "ln" else name
            arity = FUNCTIONS.get(name, len(args))
            if len(args) < 2 if arity is None else len(args) != arity:
                raise FormulaError(
                    f"{name} takes {arity or 'two or more'} argument(s), but {written!r} has {len(args)}."
                )
            return Call(name, inner(*args))
    raise FormulaError(
        f"{written!r} is not allowed in a formula. Use numbers, names, + - * / ** and {', '.join(FUNCTIONS)}."
    )


def walk(node: Expression | Comparison) -> Iterator[Expression]:
    """Every sub-expression, parents first, left to right."""
    if isinstance(node, Comparison):
        children: tuple[Expression, ...] = (node.left, node.right)
    else:
        yield node
        children = node.args if isinstance(node, Call) else ()
    for child in children:
        yield from walk(child)


def names(*nodes: Expression | Comparison) -> list[str]:
    """The symbols and domain functions used, each once, in order of appearance."""
    found = (
        part.name if isinstance(part, Name) else part.op
        for node in nodes
        for part in walk(node)
        if not isinstance(part, Number)
    )
    return [name for name in dict.fromkeys(found) if name not in (*OPERATORS, *FUNCTIONS, "pi")]


def substitute(node: Expression, values: Mapping[str, Expression]) -> Expression:
    """Replace names by expressions, and the names in those in turn."""
    if isinstance(node, Name) and node.name in values:
        return substitute(values[node.name], values)
    if isinstance(node, Call):
        return Call(node.op, tuple(substitute(arg, values) for arg in node.args))
    return node


def fold(
    node: Expression,
    number: Callable[[Fraction], Any],
    name: Callable[[str], Any],
    call: Callable[..., Any],
) -> Any:
    """Interpret a tree from the leaves up; `call` gets the operator and then its interpreted arguments."""
    if isinstance(node, Number):
        return number(node.value)
    if isinstance(node, Name):
        return name(node.name)
    return call(node.op, *(fold(arg, number, name, call) for arg in node.args))
