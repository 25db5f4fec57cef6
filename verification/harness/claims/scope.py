"""Evaluates formulas on a batch of instances, in floats or in balls. Nothing is measured until a formula needs it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.bounds.formula import Comparison, Expression, Name, Number
from lemmacheck.verification.harness.arrays import Floats, Numbers, Values
from lemmacheck.verification.harness.balls import ball
from lemmacheck.verification.harness.balls.arrays import balls, entrywise
from lemmacheck.verification.harness.balls.holes import leaving_holes, without_holes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS, axis_length
from lemmacheck.verification.harness.claims.rewriting import lookahead, signed_gap, terms

Supply = Callable[[str, "Scope"], Numbers]  # gives a parameter of the instances: an array (batch, ...)
_LARGEST_FLOAT = 10**308
_WITH_HOLES = "with holes"  # marks the key of a remembered value that may have some


class MissingParameter(ValueError):
    """A stored instance lacks something that a formula needs."""


class Circular(ValueError):
    """A parameter is needed to compute itself."""


def _erf(x: Floats) -> Floats:
    from scipy.special import erf

    return erf(x)


def _divide(a: Floats, b: Floats) -> Floats:
    """NaN and not infinity for x/0, which 1/(x/0) and min(x/0, 1) would turn back into a number."""
    return a / (b if b.all() else np.where(b == 0, np.nan, b))


FLOATS: Mapping[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": _divide,
    "**": np.power,
    "neg": np.negative,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "erf": _erf,
    "arccos": np.arccos,
    "floor": np.floor,
    "ceil": np.ceil,
    "step": lambda x: np.heaviside(x, 1.0),
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
}


@lru_cache(maxsize=4096)
def _in_floats(ratio: tuple[int, int]) -> Floats:
    """A literal, as an array that cannot be written to. NaN beyond the range of floats."""
    top, bottom = ratio
    return np.broadcast_to(top / bottom if abs(top) < _LARGEST_FLOAT * bottom else np.nan, (1, 1, 1, 1))


class Scope:
    """The values of a batch of instances: `scope[name]` is a parameter, and `scope.value(node)` a formula.

    Instance k meets the equalities of goals[owners[k]]. `view_of` replaces the domain's own way to build the view.
    """

    def __init__(
        self,
        goals: Sequence[Goal],
        supply: Supply,
        owners: ArrayLike,
        exact: bool = False,
        view_of: Callable[[Scope], object] | None = None,
    ) -> None:
        self.goals, self.supply, self.owners, self.exact = goals, supply, np.asarray(owners), exact
        self.domain, self.setting, self.size = goals[0].domain, goals[0].setting, len(self.owners)
        self.parameters: dict[str, Numbers] = {}  # those read so far
        self._view_of = view_of or (exact and self.domain.in_balls) or self.domain.in_floats
        self._view: object = None
        self._known: dict[Hashable, Numbers] = {}
        self._pending: list[str] = []

    @classmethod
    def of(cls, goal: Goal, values: Values, exact: bool = False) -> Scope:
        """For instances whose parameters are given."""

        def supply(name: str, scope: Scope) -> Numbers:
            if name not in values:
                raise MissingParameter(f"The instance has no parameter {name!r}.")
            return balls(values[name]) if exact else values[name]

        size = len(next(iter(values.values()), [0]))
        return cls([goal], supply, np.zeros(size, int), exact)

    @property
    def view(self) -> object:
        """What the domain's symbols measure."""
        if self._view_of is None:
            return self
        if self._view is None:
            self._view = self._view_of(self)
        return self._view

    def __getitem__(self, name: str) -> Numbers:
        if name not in self.parameters:
            if name in self._pending:
                circle = " -> ".join(self._pending[self._pending.index(name) :])
                raise Circular(f"{circle} -> {name} is circular. State that equality as an inequality.")
            self._pending.append(name)
            try:
                self.parameters[name] = self._parameter(name)
            finally:
                self._pending.pop()
            if self.domain.custom:  # a user's function must not change the instance that a witness stores
                self.parameters[name] = self.parameters[name].view()
                self.parameters[name].flags.writeable = False
        return self.parameters[name]

    def _parameter(self, name: str) -> Numbers:
        """As supplied, except on the instances whose goal solves an equality for it."""
        solutions = [goal.solutions.get(name) for goal in self.goals]
        if not any(solutions):
            return self.supply(name, self)
        values = None if all(solutions) else self.supply(name, self)
        for solution in dict.fromkeys(filter(None, solutions)):
            solved = np.broadcast_to(self.value(solution)[:, 0, 0, 0], self.size, subok=True)
            rows = np.array([other == solution for other in solutions])[self.owners]
            values = solved if values is None else np.where(rows, solved, values)
        assert values is not None
        return values

    def length(self, size: str) -> int:
        """One of the domain's sizes, which is the same throughout the batch.

        It is read off an array that the claim names, if there is one. Any other would bring its own sizes along.
        """
        holders = self.domain.holders(size)
        for name in sorted(holders, key=lambda name: name not in self.goals[0].symbols):
            with suppress(MissingParameter):
                return self[name].shape[1 + holders[name]]
        return int(float(self[size][0]))

    def index_length(self, index: str) -> int:
        """How many values t, j or i takes."""
        return self.length(STEPS) + 1 if index == "t" else self.length(self.domain.size_along(index) or index)

    def shape(self, name: str) -> tuple[int, ...]:
        """Of a parameter, with the batch as its first axis."""
        return (self.size, *(axis_length(axis, self.length) for axis in self.domain.parameters[name].axes))

    def release(self) -> None:
        """Free the arrays now. A view and its states refer to each other, so they would wait for the collector."""
        getattr(self._view, "__dict__", {}).clear()
        self._view = None
        self._known.clear()
        self.parameters.clear()

    def number(self, name: str) -> Numbers:
        return self[name].reshape(-1, 1, 1, 1) * 1.0

    def constant(self, values: object) -> Numbers:
        return balls(values) if self.exact else np.asarray(values, float)

    def remember(self, key: Hashable, compute: Callable[[], Numbers]) -> Numbers:
        known = self._known.get(key)
        if known is None:
            known = self._known[key] = compute()
        return known

    def value(self, node: Expression) -> Numbers:
        """An array (batch, t, j, i), in which any axis may have length 1."""
        if isinstance(node, Number) and not self.exact:
            return _in_floats(node.value.as_integer_ratio())
        known = self._known.get(node)
        if known is None:
            known = self._evaluate(node)
            if self.exact:
                self._known[_WITH_HOLES, node] = known
                without_holes(known)
            self._known[node] = known
        return known

    def value_with_holes(self, node: Expression) -> Numbers:
        """As `value`, for a caller that may use only some entries. In balls, one that has no value is a Hole."""
        if not self.exact:
            return self.value(node)
        if (_WITH_HOLES, node) not in self._known:
            try:
                return self.value(node)
            except (ball.Undefined, ball.Undecided):
                if (_WITH_HOLES, node) not in self._known:  # no entry could be computed
                    raise
        return self._known[_WITH_HOLES, node]

    def _evaluate(self, node: Expression) -> Numbers:
        if isinstance(node, Number):
            return balls([[[[node.value]]]])
        if isinstance(node, Name):
            if node.name == "pi":
                return self.constant([[[[ball.pi() if self.exact else np.pi]]]])
            symbol = self.domain.symbols.get(node.name)
            return symbol.measure(self) if symbol else self.number(node.name)
        args = [self.value_with_holes(arg) for arg in node.args]
        if node.op in FLOATS:
            return entrywise(leaving_holes(ball.OPERATIONS[node.op]), *args) if self.exact else FLOATS[node.op](*args)
        symbol = self.domain.symbols[node.op]
        if "t" in symbol.reduces:
            args = [without_last_steps(values, max(map(lookahead, node.args))) for values in args]
        return symbol.measure(self, *args)

    def aligned(self, comparison: Comparison, *nodes: Expression) -> list[Numbers]:
        """The nodes on every index that the comparison ranges over."""
        ahead = lookahead(comparison)
        found = [without_last_steps(self.value_with_holes(node), ahead) for node in nodes]
        return [without_holes(values) for values in found] if self.exact else found

    def gap(self, comparison: Comparison) -> Numbers:
        """Positive where the comparison holds with room, and negative where it fails: (batch, t, j, i)."""

        def compute() -> Numbers:
            small, great = self.aligned(comparison, *comparison.sides)
            gap = signed_gap(comparison.op, great - small)
            return gap if len(gap) == self.size else np.broadcast_to(gap, (self.size, *gap.shape[1:]), subok=True)

        return self.remember(comparison, compute)

    def magnitude(self, comparison: Comparison) -> Numbers:
        """The sum of the absolute values of its terms, which round-off is proportional to."""

        def compute() -> Numbers:
            return reduce(np.add, map(np.abs, self.aligned(comparison, *terms(comparison))))

        return self.remember(("magnitude", comparison), compute)


def without_last_steps(values: Numbers, count: int) -> Numbers:
    steps = values.shape[1]
    return values[:, : max(steps - count, 0)] if count and steps > 1 else values
