"""How a formula in k behaves as k tends to infinity. SymPy finds the limits, in the prover's child process."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from lemmacheck.bounds.formula import Call, Comparison, Expression
from lemmacheck.verification.harness.claims.rewriting import ONE
from lemmacheck.verification.harness.prover import to_sympy
from lemmacheck.verification.harness.prover.isolation import isolated

if TYPE_CHECKING:
    import sympy

INDEX = "k"
INFINITY = "oo"
_UNKNOWN = "a value that SymPy does not find"
_DIGITS = 20


def value_at(node: Expression, index: Fraction) -> float:
    import sympy

    try:
        return float(to_sympy(node, {INDEX: sympy.Rational(index)}).evalf(_DIGITS))
    except TypeError:
        raise ValueError(f"A formula of the family has no real value at k = {float(index):g}. Correct it.") from None


def limit(node: Expression, seconds: float) -> str:
    value = _within(seconds, "_limit", node)
    return _UNKNOWN if value is None else str(value)


def eventually(comparison: Comparison, seconds: float) -> bool:
    """Whether it is shown to hold for all k from some point on, however late that is."""
    small, great = comparison.sides
    if comparison.op not in ("==", "!="):
        relation = "<" if comparison.op in ("<", ">") else "<="
        if isinstance(small, Call) and small.op == "max":
            return all(eventually(Comparison(relation, part, great), seconds) for part in small.args)
        if isinstance(great, Call) and great.op == "min":
            return all(eventually(Comparison(relation, small, part), seconds) for part in great.args)
    allowed = {"==": (0,), "!=": (-1, 1), "<": (1,), ">": (1,), "<=": (0, 1), ">=": (0, 1)}[comparison.op]
    return not comparison.is_logical and _within(seconds, "_eventual_sign", Call("-", (great, small))) in allowed


def _within(seconds: float, function: str, node: Expression) -> object:
    """None if SymPy gives up, or takes too long."""
    try:
        return isolated(f"{__name__}:{function}", (node,), seconds)
    except (TimeoutError, ChildProcessError, MemoryError, RecursionError):
        return None


def _in_k(node: Expression) -> tuple[sympy.Expr, sympy.Symbol]:
    import sympy

    k = sympy.Symbol(INDEX, positive=True)
    return to_sympy(node, {INDEX: k}), k


def _limit(node: Expression) -> sympy.Expr | None:
    import sympy

    try:
        return sympy.limit(*_in_k(node), sympy.oo)
    except (NotImplementedError, ValueError, TypeError, sympy.PoleError):
        return None


def _eventual_sign(node: Expression) -> int | None:
    """What tends to zero has the sign of its reciprocal."""
    if _in_k(node)[0].expand() == 0:
        return 0
    value = _limit(node)
    if value == 0:
        value = _limit(Call("/", (ONE, node)))
    if value is None or not (value.is_extended_positive or value.is_extended_negative):
        return None
    return 1 if value.is_extended_positive else -1
