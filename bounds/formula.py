"""The formula language: text is parsed against a whitelist into a small tree, and never evaluated as Python."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from lemmacheck.bounds.logic import alternatives, asserted, negation
from lemmacheck.bounds.spelling import in_python, why_not_a_variable
from lemmacheck.bounds.tree import (
    CONNECTIVES,
    FUNCTIONS,
    OPERATORS,
    RELATIONS,
    Call,
    Comparison,
    Expression,
    FormulaError,
    Name,
    Number,
    fold,
    names,
    substitute,
    walk,
)

__all__ = [
    "CONNECTIVES",
    "FUNCTIONS",
    "OPERATORS",
    "RELATIONS",
    "Call",
    "Comparison",
    "Expression",
    "FormulaError",
    "Name",
    "Number",
    "alternatives",
    "fold",
    "names",
    "negation",
    "parse",
    "parse_expression",
    "substitute",
    "walk",
]

MAX_LENGTH = 2000  # characters: a page of text
MAX_NESTING = 100  # as typed, which leaves room for definitions below tree.MAX_DEPTH
MAX_EXPONENT = 1000  # of a literal, whose digits are all kept
REMEMBERED = 4096  # formulas; the whole suite has fewer

_BINARY = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_SYNONYMS = {"ln": "log"}
_NOT_DECIMAL = re.compile(r"0[box].*|00+", re.IGNORECASE)  # 0x1 is no product, and max(x, 1,000) has three arguments


@lru_cache(maxsize=REMEMBERED)
def parse(text: str) -> tuple[Comparison, ...]:
    """Read a statement into comparisons, all of which are asserted.

    Each link of a chain and each part of an `and` is one. So is a whole `or`, `not` or `implies`: see logic.py.
    """
    source, tree = _syntax(text)
    return asserted(_Reader(source).truth(tree))


@lru_cache(maxsize=REMEMBERED)
def parse_expression(text: str) -> Expression:
    """Read a quantity, such as `3*eta*T`."""
    source, tree = _syntax(text)
    return _Reader(source).quantity(tree)


def _syntax(text: str) -> tuple[str, ast.expr]:
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"The formula has {len(text)} characters; the limit is {MAX_LENGTH}. Name its parts.")
    source = in_python(text)
    try:
        return source, ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise FormulaError(
            f"Cannot read {text!r}: {getattr(error, 'msg', 'it is nested too deeply')}. "
            "Write products with *, equality with ==, and lam for lambda."
        ) from None


@dataclass(frozen=True)
class _Reader:
    """Turns Python's syntax tree of `source` into ours, at some depth within it."""

    source: str
    depth: int = 0

    def truth(self, node: ast.expr) -> Call:
        inner = self._deeper()
        match node:
            case ast.Compare(ops=ops) if all(type(op) in _RELATIONS for op in ops):
                return self._chain(node)
            case ast.BoolOp(op=op, values=parts):
                return Call("and" if isinstance(op, ast.And) else "or", tuple(map(inner.truth, parts)))
            case ast.UnaryOp(op=ast.Not(), operand=part):
                return Call("not", (inner.truth(part),))
            case ast.Call(func=ast.Name(id="implies"), args=parts, keywords=keywords):
                if len(parts) != 2 or keywords:
                    raise FormulaError(f"Cannot read {self._written(node)!r}. Write implies(premise, conclusion).")
                return Call("implies", tuple(map(inner.truth, parts)))
        raise FormulaError(
            f"{self._written(node)!r} is not a comparison. Write one such as 'a <= b', or several joined by 'and'."
        )

    def quantity(self, node: ast.expr) -> Expression:
        inner = self._deeper()
        match node:
            case ast.Constant(value=value) if type(value) in (int, float):
                return _number(self._written(node))
            case ast.Name(id=name):
                if remedy := why_not_a_variable(name):
                    raise FormulaError(f"{name} would be a variable in {self.source!r}. {remedy}")
                return Name(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return Call("neg", (inner.quantity(operand),))
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return inner.quantity(operand)
            case ast.BinOp(left=ast.Name(id="e"), op=ast.Pow()) if self._written(node).startswith("e"):
                raise FormulaError(
                    f"{self._written(node)!r} has two readings, since e is a name like any other. "
                    "Write exp(x) for a power of Euler's number, or (e)**x for a power of a variable e."
                )
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _BINARY:
                return Call(_BINARY[type(op)], (inner.quantity(left), inner.quantity(right)))
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()) | ast.Call(func=ast.Name(id="implies")):
                raise FormulaError(
                    f"{self._written(node)!r} is a statement, which is not allowed where a number is needed. "
                    "step(a - b) is 1 where a >= b, and 0 elsewhere."
                )
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if args and name not in OPERATORS:
                name = _SYNONYMS.get(name, name)
                _require_arity(name, len(args), self._written(node))
                return Call(name, tuple(map(inner.quantity, args)))
        raise FormulaError(
            f"{self._written(node)!r} is not allowed in a formula. "
            f"Use numbers, names, + - * / ** and {', '.join(FUNCTIONS)}. A product needs its *."
        )

    def _chain(self, node: ast.Compare) -> Call:
        relations = [_RELATIONS[type(op)] for op in node.ops]
        if relations.count("!=") > 1:
            raise FormulaError(
                f"A chain of != in {self.source!r} has two readings. Join the pairs you mean with 'and'."
            )
        sides = map(self.quantity, (node.left, *node.comparators))
        links = tuple(Call(relation, pair) for relation, pair in zip(relations, pairwise(sides), strict=True))
        return links[0] if len(links) == 1 else Call("and", links)

    def _deeper(self) -> _Reader:
        if self.depth > MAX_NESTING:
            raise FormulaError(f"The formula is nested more than {MAX_NESTING} deep. Name its parts.")
        return _Reader(self.source, self.depth + 1)

    def _written(self, node: ast.expr) -> str:
        return self.source.encode()[node.col_offset : node.end_col_offset].decode()  # Python counts bytes


def _number(written: str) -> Number:
    if _NOT_DECIMAL.fullmatch(written):
        raise FormulaError(f"{written} is not a decimal number. Write products with *, and 1000 with no comma.")
    try:
        value = Decimal(written)
        in_range = written.isdigit() or abs(value.adjusted()) <= MAX_EXPONENT
    except InvalidOperation:  # an exponent too long even for a Decimal
        in_range = False
    if not in_range:
        raise FormulaError(f"{written} is past the limit of 1e{MAX_EXPONENT} either way. Use exp(...).")
    return Number(Fraction(value))


def _require_arity(name: str, given: int, written: str) -> None:
    expected = FUNCTIONS.get(name, given)  # a domain checks its own functions
    if expected is None and given < 2:
        raise FormulaError(f"{name} takes two or more arguments, but {written!r} has {given}.")
    if expected is not None and given != expected:
        raise FormulaError(f"{name} takes {expected} argument(s), but {written!r} has {given}.")
