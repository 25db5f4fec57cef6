"""Evaluates a line of a proof that has names which only proofs know, such as `w` and `sum_k`, index by index.

It reads the line as written and takes every other quantity from the engine, so it shares nothing with the kernel.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, names, parse_expression
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls import ball
from lemmacheck.verification.harness.balls.arrays import entrywise
from lemmacheck.verification.harness.claims.axioms import Axioms
from lemmacheck.verification.harness.claims.rewriting import ZERO, signed_gap
from lemmacheck.verification.harness.claims.scope import FLOATS, Scope
from lemmacheck.verification.harness.claims.symbols import AXES, UNIT, Symbol
from lemmacheck.verification.harness.search.roundoff import roundoff

_COST = 8  # of such a line over that of the engine's quantities, for the search's budget; it affects no verdict
_SCOPE_AXES = 1 + len(AXES)


class Entries(NamedTuple):
    """Arrays (batch, t, j, i, then the indices that only proofs know), in which any axis may have length 1."""

    values: Numbers
    scale: Numbers  # in floats, the round-off is at most about UNIT times this. Balls carry their own.


class ByIndex:
    """Formulas on one batch. The names `own` mean in a line what they mean to the engine, whatever the axioms say."""

    def __init__(self, scope: Scope, axioms: Axioms, own: Collection[str] = ()) -> None:
        self.scope, self.axioms, self.own = scope, axioms, own
        self.axes = "b" + AXES + "".join(sorted({total[-1] for total in axioms.sums} - {*AXES}))
        self.built_in = {name for name, symbol in scope.domain.symbols.items() if not symbol.custom}
        self.entries = cache(self._entries)

    def _entries(self, node: Expression, in_a_definition: bool = False) -> Entries:
        own = () if in_a_definition else self.own
        if all(name in own or name in self.built_in for name in names(node)):
            error = 0 if self.scope.exact else roundoff(self.scope, Comparison("<=", _without_next(node), ZERO))
            return self._of_engine(self.scope.value(node), error / UNIT)
        if isinstance(node, Name):
            if meaning := self.axioms.meanings.get(node.name):
                return self.entries(parse_expression(meaning.formula), True)
            return self._coordinate(node.name)
        assert isinstance(node, Call)
        args = [self.entries(arg, in_a_definition) for arg in node.args]
        if node.op in self.axioms.coordinates:
            return self._coordinate(node.op, *(arg.values.reshape(arg.values.shape[:_SCOPE_AXES]) for arg in args))
        if node.op in FLOATS:
            return self._pointwise(node.op, args)
        if node.op[:-1] in ("sum_", "mean_", "max_", "min_") and node.op[-1] != "t":
            return self._reduced(node.op, args[0])
        return self._function(self.scope.domain.symbols[node.op], args[0])

    def _on_axes(self, values: Numbers, indices: str) -> Numbers:
        """From (batch, *indices)."""
        values = values.transpose(np.argsort([self.axes.index(index) for index in "b" + indices]))
        sizes = iter(values.shape)
        return values.reshape([next(sizes) if axis in "b" + indices else 1 for axis in self.axes])

    def _of_engine(self, values: Numbers, scale: Numbers | float) -> Entries:
        return Entries(self._on_axes(values, AXES), self._on_axes(scale + np.zeros(values.shape), AXES))

    def _coordinate(self, name: str, *arguments: Numbers) -> Entries:
        values = self._on_axes(self.axioms.values[name](self.scope, *arguments), self.axioms.coordinates[name])
        return Entries(values, abs(values))

    def _pointwise(self, op: str, args: list[Entries]) -> Entries:
        if self.scope.exact:
            return Entries(values := entrywise(ball.OPERATIONS[op], *(arg.values for arg in args)), values)
        values, scales = FLOATS[op](*(arg.values for arg in args)), [arg.scale for arg in args]
        if op in ("+", "-", "neg", "abs", "min", "max"):
            return Entries(values, reduce(np.add, scales))
        if op == "*":
            return Entries(values, scales[0] * scales[1])
        if op == "/":
            return Entries(values, (scales[0] + abs(values) * scales[1]) / abs(args[1].values))
        if op in ("sqrt", "**"):
            return Entries(values, abs(values) + FLOATS[op](scales[0], *(arg.values for arg in args[1:])))
        return Entries(values, (1 + abs(values)) * (1 + scales[0]))

    def _reduced(self, function: str, arg: Entries) -> Entries:
        index = function[-1]
        axis = self.axes.index(index)
        if function in self.axioms.sums:
            weights = self._on_axes(self.axioms.values[function](self.scope), index)
            return Entries(*((weights * entries).sum(axis, keepdims=True) for entries in arg))
        extreme = np.max if function.startswith("max") else np.min
        return Entries(extreme(arg.values, axis, keepdims=True), arg.scale.max(axis, keepdims=True))

    def _function(self, symbol: Symbol, arg: Entries) -> Entries:
        """One of the engine's, such as `next` or `ell`, at each value of the other indices in turn."""

        def applied(entries: Numbers) -> Numbers:
            others = entries.shape[_SCOPE_AXES:]
            each = np.stack([symbol.measure(self.scope, entries[..., *at]) for at in np.ndindex(others)], axis=-1)
            return each.reshape(*each.shape[:_SCOPE_AXES], *others)

        values = applied(arg.values)
        if symbol.passes_on_error:
            return Entries(values, abs(values) * (1 + arg.scale))
        return Entries(values, abs(values) + abs(applied(arg.scale)))

    def worst(self, line: Comparison) -> list[Numbers]:
        """The left side, the right side and their scale, each (batch, t, j, i), where the other indices are worst."""
        left, right = self.entries(line.left), self.entries(line.right)
        whole = np.broadcast_arrays(left.values, right.values, left.scale + right.scale, subok=True)
        arrays = [entries.reshape(*entries.shape[:_SCOPE_AXES], -1) for entries in whole]
        difference = np.asarray(arrays[0] - arrays[1] if line.op in (">", ">=") else arrays[1] - arrays[0], float)
        room = signed_gap(line.op, difference) + (0 if self.scope.exact else UNIT * arrays[2])
        return [np.take_along_axis(entries, room.argmin(-1)[..., None], -1)[..., 0] for entries in arrays]


def _without_next(node: Expression) -> Expression:
    """For a round-off that has an entry at every step."""
    if not isinstance(node, Call):
        return node
    args = tuple(map(_without_next, node.args))
    return args[0] if node.op == "next" else Call(node.op, args)


def sides_of(line: Comparison, per: str, axioms: Axioms, own: Collection[str]) -> list[Symbol]:
    """Its two sides as symbols that vary along `per`, so that the search and the confirmer take it like any other."""

    def worst(scope: Scope, place: int) -> Numbers:
        def compute() -> Numbers:
            return np.stack(ByIndex(scope, axioms, own).worst(line))

        return scope.remember((ByIndex, line), compute)[place]

    left = Symbol("", "", lambda scope: worst(scope, 0), per, cancelled=lambda scope: worst(scope, 2), cost=_COST)
    return [left, Symbol("", "", lambda scope: worst(scope, 1), per)]
