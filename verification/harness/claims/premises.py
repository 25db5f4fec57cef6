"""Takes a conclusion with `or`, `not` or `implies` apart, into one plain bound and the cases that excuse it.

`implies(a, x <= y)` and `not a or x <= y` both have the bound x <= y, which is excused where `not a` is true.
"""

from __future__ import annotations

from lemmacheck.bounds.formula import Call, Comparison, Expression, alternatives
from lemmacheck.bounds.logic import TRUE, asserted, truth_value


def with_one_bound(statement: Comparison) -> list[Comparison]:
    """Statements that together say the same, each of which ends in one plain comparison."""
    return [part for truth in _split(truth_value(statement)) for part in asserted(truth)]


def _split(truth: Expression) -> list[Expression]:
    match truth:
        case Call("and", parts):
            return [piece for part in parts for piece in _split(part)]
        case Call("implies" | "or" as op, (*earlier, last)):
            return [Call(op, (*earlier, piece)) for piece in _split(last)]
        case Call("not", _):
            ways = [_joined("and", [*map(truth_value, way)]) for way in alternatives(Comparison("==", truth, TRUE))]
            return _split(_joined("or", ways))
    return [truth]


def _joined(op: str, parts: list[Expression]) -> Expression:
    return parts[0] if len(parts) == 1 else Call(op, tuple(parts))


def bound_of(statement: Comparison) -> Comparison:
    """The plain comparison that it ends in."""
    while statement.is_logical:
        assert isinstance(statement.left, Call)
        (statement,) = asserted(statement.left.args[-1])
    return statement


def excuse_of(statement: Comparison) -> Comparison | None:
    """What makes it true whatever its bound says."""
    excuses: list[Expression] = []
    while statement.is_logical:
        assert isinstance(statement.left, Call)
        *earlier, last = statement.left.args
        excuses += [Call("not", (part,)) for part in earlier] if statement.left.op == "implies" else earlier
        (statement,) = asserted(last)
    return Comparison("==", Call("or", tuple(excuses)), TRUE) if excuses else None


def with_bound(statement: Comparison, bound: Comparison) -> Comparison:
    """The same statement, ending in another bound."""
    if not statement.is_logical:
        return bound
    assert isinstance(statement.left, Call)
    *earlier, last = statement.left.args
    (inner,) = asserted(last)
    return Comparison("==", Call(statement.left.op, (*earlier, truth_value(with_bound(inner, bound)))), TRUE)


def is_implication(statement: Comparison) -> bool:
    return isinstance(statement.left, Call) and statement.left.op == "implies"
