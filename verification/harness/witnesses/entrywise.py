"""Formulas in balls at one step and index. Under a premise, a side may be undefined elsewhere and do no harm."""

from __future__ import annotations

import numpy as np

from lemmacheck.bounds.formula import RELATIONS, Call, Comparison, Expression, alternatives
from lemmacheck.bounds.tree import CONNECTIVES
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls import ball
from lemmacheck.verification.harness.balls.ball import OPERATIONS, Ball, Undecided, Undefined
from lemmacheck.verification.harness.claims.rewriting import lookahead
from lemmacheck.verification.harness.claims.scope import Scope, without_last_steps

Place = tuple[int, ...]  # an index (batch, t, j, i)


def entry(values: Numbers, place: Place) -> Ball:
    """An axis of length 1 has the same value at every index."""
    return Ball(values[tuple(index if size > 1 else 0 for index, size in zip(place, values.shape, strict=True))])


def value_at(scope: Scope, node: Expression, place: Place) -> Ball:
    if isinstance(node, Call) and node.op in OPERATIONS:
        return OPERATIONS[node.op](*(value_at(scope, arg, place) for arg in node.args))
    return entry(scope.value_with_holes(node), place)


def places(scope: Scope, statement: Comparison) -> list[Place]:
    """All that the statement ranges over."""
    measured = _outermost_measured(statement.left) + _outermost_measured(statement.right)
    shapes = [without_last_steps(scope.value_with_holes(node), lookahead(statement)).shape for node in measured]
    return list(np.ndindex(np.broadcast_shapes((1, 1, 1, 1), *shapes)))


def _outermost_measured(node: Expression) -> list[Expression]:
    if isinstance(node, Call) and node.op in (*OPERATIONS, *RELATIONS, *CONNECTIVES):
        return [part for arg in node.args for part in _outermost_measured(arg)]
    return [node]


def truth_at(scope: Scope, statement: Comparison, place: Place) -> bool:
    """By Kleene's rules: it raises Undefined or Undecided only where the other parts do not settle it."""
    if not statement.is_logical:
        return ball.RELATIONS[statement.op](
            *(value_at(scope, side, place) for side in (statement.left, statement.right))
        )
    open_question: ArithmeticError | None = None
    for way in alternatives(statement):
        try:
            if _all_true(scope, way, place):
                return True
        except (Undefined, Undecided) as error:
            open_question = _graver(open_question, error)
    if open_question:
        raise open_question
    return False


def _all_true(scope: Scope, parts: tuple[Comparison, ...], place: Place) -> bool:
    open_question: ArithmeticError | None = None
    for part in parts:
        try:
            if not truth_at(scope, part, place):
                return False
        except (Undefined, Undecided) as error:
            open_question = _graver(open_question, error)
    if open_question:
        raise open_question
    return True


def _graver(known: ArithmeticError | None, new: ArithmeticError) -> ArithmeticError:
    """More precision may yet settle what is undecided."""
    return known if isinstance(known, Undecided) else new
