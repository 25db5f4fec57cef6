"""Statements with `or`, `not` and `implies`.

Such a statement is one Comparison, `truth == 1`, whose `is_logical` is set. The truth value is a tree as it was
written: Calls of CONNECTIVES, over Calls of RELATIONS, over ordinary expressions. So `x <= 0 or log(x) < x` is

    Comparison("==", Call("or", (Call("<=", (x, 0)), Call("<", (log(x), x)))), TRUE)

and `walk`, `names`, `substitute` and `Comparison.map` serve it as they are. To evaluate one, use `alternatives`.

A comparison with an undefined side is neither true nor false, and nor is its negation. An `or` is true where one
part is true, and an `and` is false where one part is false, even if other parts are undefined there, and in any
order. `implies(a, b)` is `not a or b`. So `implies(x > 0, log(x) < x)` is true for every x. These are Kleene's
rules, under which De Morgan's laws hold. Logic is read at each step, neuron and example.
"""

from __future__ import annotations

from fractions import Fraction

from lemmacheck.bounds.tree import RELATIONS, Call, Comparison, Expression, Number

TRUE = Number(Fraction(1))
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "and": "or", "or": "and"}


def asserted(truth: Expression) -> tuple[Comparison, ...]:
    """The comparisons that all hold where a truth value is true: one for each part of an `and`."""
    match truth:
        case Call("and", parts):
            return tuple(comparison for part in parts for comparison in asserted(part))
        case Call(op, (left, right)) if op in RELATIONS:
            return (Comparison(op, left, right),)
    return (Comparison("==", truth, TRUE),)


def alternatives(comparison: Comparison) -> tuple[tuple[Comparison, ...], ...]:
    """The ways for it to hold: it is true where all the comparisons of some alternative are.

    They have no `not` and no `implies`. An `or` within an `and` stays one logical comparison, to be taken apart in
    turn, so nothing grows. A plain comparison is its own only alternative.
    """
    truth = _normal_form(truth_value(comparison), negated=False)
    return tuple(map(asserted, truth.args if truth.op == "or" else (truth,)))


def negation(comparison: Comparison) -> Comparison:
    """True where the comparison is false, and undefined where it is undefined."""
    if comparison.is_logical:
        return Comparison("==", Call("not", (truth_value(comparison),)), TRUE)
    return Comparison(_OPPOSITE[comparison.op], comparison.left, comparison.right)


def truth_value(comparison: Comparison) -> Expression:
    """The inverse of `asserted`."""
    if not comparison.is_logical:
        return Call(comparison.op, (comparison.left, comparison.right))
    if (comparison.op, comparison.right) != ("==", TRUE):
        raise TypeError(f"A truth value was compared as a number, with {comparison.op}.")
    return comparison.left


def _normal_form(truth: Expression, negated: bool) -> Call:
    """Negation normal form: `and` and `or` by turns, over relations."""
    match truth:
        case Call("not", (part,)):
            return _normal_form(part, not negated)
        case Call("implies", (premise, conclusion)):
            return _normal_form(Call("or", (Call("not", (premise,)), conclusion)), negated)
        case Call("and" | "or" as written, parts):
            op = _OPPOSITE[written] if negated else written
            flat: list[Expression] = []
            for part in parts:
                normal = _normal_form(part, negated)
                flat += normal.args if normal.op == op else [normal]
            return Call(op, tuple(flat))
        case Call(op, sides) if op in RELATIONS:
            return Call(_OPPOSITE[op] if negated else op, sides)
    raise TypeError(f"{truth} is a number, where a truth value is needed.")
