"""A formula's tree as a SymPy expression."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from lemmacheck.bounds.formula import Expression, fold

if TYPE_CHECKING:
    import sympy


def to_sympy(node: Expression, symbols: Mapping[str, sympy.Expr] | None = None) -> sympy.Expr:
    """Numbers stay exact. A name is its entry in `symbols`, or else a real Symbol.

    A function that a domain provides is its entry in `symbols` (a sympy.Lambda), or else an undefined real function.
    SymPy simplifies as it builds (x/x is 1), so the result may be defined where the formula is not.
    """
    import sympy  # slow, and most runs of the prover do without it

    known = {"pi": sympy.pi, **(symbols or {})}
    functions: dict[str, Callable[..., sympy.Expr]] = {
        "+": sympy.Add,
        "-": lambda left, right: left - right,
        "*": sympy.Mul,
        "/": lambda left, right: left / right,
        "**": sympy.Pow,
        "neg": lambda value: -value,
        "sqrt": sympy.sqrt,
        "exp": sympy.exp,
        "log": sympy.log,
        "abs": sympy.Abs,
        "erf": sympy.erf,
        "step": lambda value: sympy.Heaviside(value, 1),
        "floor": sympy.floor,
        "ceil": sympy.ceiling,
        "arccos": sympy.acos,
        "min": sympy.Min,
        "max": sympy.Max,
    }

    def name(word: str) -> sympy.Expr:
        return known[word] if word in known else sympy.Symbol(word, real=True)

    def call(op: str, *arguments: sympy.Expr) -> sympy.Expr:
        return (functions.get(op) or known.get(op) or sympy.Function(op, real=True))(*arguments)

    return fold(node, lambda value: sympy.Rational(value.numerator, value.denominator), name, call)
