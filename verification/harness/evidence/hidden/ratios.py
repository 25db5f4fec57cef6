"""A statement with a hidden constant, put so that the search looks for the largest ratio of its sides."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from lemmacheck.bounds.formula import Call, Comparison, Expression, Number, names, parse_expression, walk
from lemmacheck.verification.harness.arrays import Floats, Numbers, Rows, Values
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import Draw, Sizes
from lemmacheck.verification.harness.claims.reals import REALS
from lemmacheck.verification.harness.claims.rewriting import ONE
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.harness.search.roundoff import roundoff
from lemmacheck.verification.harness.search.shapes import space_at
from lemmacheck.verification.harness.search.trial import Trial

_LEAST_COUNT = Number(Fraction(3))  # the first whole number at which log(log(n)) is positive
_NOISE_SHARE = 1e-3  # a ratio counts only where round-off is below this share of the sides
_FEW_VALUES, _HELD_VALUES = 8, 3  # a parameter with few values keeps them all, and any other is held to so many


def with_logs(goal: Goal, comparison: Comparison, logs: str) -> Goal:
    small, great = comparison.sides
    return replace(goal, show=Comparison("<=", small, Call("*", (great, parse_expression(logs)))))


def _is_count(goal: Goal, name: str) -> bool:
    """Whether it says how large an instance is, or how long its run has lasted."""
    symbol = goal.domain.symbols.get(name)
    return name in goal.whole or (symbol is not None and (symbol.is_count or name == "t"))


def _vanishes_when_small(goal: Goal, node: Expression) -> bool:
    used = names(node)
    if not used or not all(_is_count(goal, name) for name in used):
        return False
    least = {name: np.array([goal.domain.first_step if name == "t" else 1.0]) for name in used}
    return not 0 < Scope.of(replace(goal, domain=REALS, given=()), least).value(node).item() < np.inf


def _raised(node: Expression) -> Expression:
    if isinstance(node, Call):
        return Call(node.op, tuple(map(_raised, node.args)))
    return Call("max", (node, _LEAST_COUNT)) if names(node) else node


def _in_each_factor(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """Changes the parts from which a bound is multiplied and added up. An exponent is none of them."""
    if isinstance(node, Call) and node.op in ("*", "/", "+", "sqrt", "min", "max"):
        return Call(node.op, tuple(_in_each_factor(arg, change) for arg in node.args))
    if isinstance(node, Call) and node.op == "**":
        return Call("**", (_in_each_factor(node.args[0], change), node.args[1]))
    return change(node)


def with_constant(goal: Goal, constant: int) -> Goal:
    """Its tightness is the ratio of the sides, over the constant.

    A factor such as log(n) or t - 1, which vanishes at the least size, is read as at size 3 until then.
    """
    small, great = goal.conclusion.sides
    great = _in_each_factor(great, lambda part: _raised(part) if _vanishes_when_small(goal, part) else part)
    return replace(goal, show=Comparison("<=", small, Call("*", (Number(Fraction(constant)), great))), error=None)


def _is_log(node: Expression) -> bool:
    """Of something that varies, and that is no exponential in disguise, as log(1 + exp(x)) is."""
    has_exp = any(isinstance(part, Call) and part.op == "exp" for part in walk(node))
    return isinstance(node, Call) and node.op == "log" and bool(names(node)) and not has_exp


def inside_logs(goal: Goal) -> list[str]:
    """The names of which its greater side takes a logarithm."""
    return names(*filter(_is_log, walk(goal.conclusion.sides[1])))


def without_logs(goal: Goal) -> Goal | None:
    """Without the logarithmic factors of its greater side, if it has any."""
    small, great = goal.conclusion.sides
    bare = _in_each_factor(great, lambda part: ONE if _is_log(part) else part)
    return None if bare == great else replace(goal, show=Comparison("<=", small, bare))


class RatioTrial(Trial):
    """For goals `with_constant`. The gap and the round-off say nothing beside a huge constant; only the ratio does."""

    def score(self, goal: Goal, divisor: Expression | None, rows: Rows) -> Floats:
        return super().score(goal, None, rows)

    def ratios(self, goal: Goal, rows: Rows = slice(None)) -> Floats:
        every = self.scope.remember(("ratios", goal.conclusion), lambda: self._clear_of_roundoff(goal))
        return np.broadcast_to(every, (self.scope.size, *every.shape[1:]))[rows]

    def _clear_of_roundoff(self, goal: Goal) -> Floats:
        small, bound = goal.conclusion.sides
        assert isinstance(bound, Call)
        plain, ratios = Comparison("<=", small, bound.args[1]), super().ratios(goal)
        clear = roundoff(self.scope, plain) < _NOISE_SHARE * sum(map(abs, self.scope.aligned(plain, *plain.sides)))
        return np.where(clear[:, -ratios.shape[1] :], ratios, np.nan)


def with_fixed_loss(goal: Goal, admitted: Sequence[Values]) -> Goal:
    """Holds each parameter that a hidden constant may depend on to a few values, so that one constant serves them all.

    They are the most moderate among the `admitted` batches: an extreme loss takes longer to show its rate than any run.
    """
    held = dict(_held_draws(goal, admitted))

    def instances(sizes: Sizes, setting: Variant) -> Space:
        space = space_at(goal, sizes)
        return replace(space, draw={**space.draw, **held})

    return replace(goal, domain=replace(goal.domain, instances=instances)) if held else goal


def _held_draws(goal: Goal, admitted: Sequence[Values]) -> Iterator[tuple[str, Draw]]:
    for name, parameter in goal.domain.parameters.items():
        batches = [batch[name] for batch in admitted if name in batch]
        if parameter.in_constants and batches and not set(parameter.axes) & set(goal.domain.sizes):
            values = np.unique(np.concatenate(batches), axis=0)
            if len(values) > _FEW_VALUES:
                yield name, _one_of(name, _most_moderate(values))


def _most_moderate(values: Floats) -> Floats:
    """Those whose entries are nearest to 0 or +-1, and differ in sign or in their power of two."""
    flat = values.reshape(len(values), -1)
    doublings = np.log2(np.where(flat == 0, 1, abs(flat)))
    order = abs(doublings).sum(1).argsort(kind="stable")
    _, firsts = np.unique(np.hstack([np.sign(flat), doublings.round()])[order] + 0.0, axis=0, return_index=True)
    return values[order[np.sort(firsts)[:_HELD_VALUES]]]


def _one_of(name: str, values: Floats) -> Draw:
    def draw(genes: Genes, scope: Scope) -> Numbers:
        return values[genes.choice(f"held {name}", range(len(values)))]

    return draw
