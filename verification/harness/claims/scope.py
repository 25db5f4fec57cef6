"""Evaluates formulas on a batch of instances, in floats or in balls. Nothing is measured until a formula needs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, partial, reduce
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import Comparison, Expression, Name, Number
from lemmacheck.verification.harness.balls import ball
from lemmacheck.verification.harness.balls.arrays import balls
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.rewriting import lookahead, terms

Source = Callable[[str, "Scope"], Any]
Instance = Mapping[str, Any]  # parameter -> array (batch, ...)


class MissingParameter(ValueError):
    """A stored instance lacks something that a formula needs."""


def _erf(x: Any) -> Any:
    from scipy.special import erf

    return erf(x)


def _divide(a: Any, b: Any) -> Any:
    """NaN and not infinity for x/0, which 1/(x/0) and min(x/0, 1) would turn back into a number."""
    return a / (b if b.all() else np.where(b == 0, np.nan, b))


FLOATS: Mapping[str, Callable[..., Any]] = {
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
    "step": lambda x: np.heaviside(x, 1.0),
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
}


@lru_cache(maxsize=4096)
def _in_floats(ratio: tuple[int, int]) -> Any:
    """A literal, as an array that cannot be written to. NaN beyond the range of floats."""
    top, bottom = ratio
    return np.broadcast_to(top / bottom if abs(top) < 10**308 * bottom else np.nan, (1, 1, 1, 1))


def _in_balls(op: str, *args: Any) -> Any:
    return np.frompyfunc(ball.OPERATIONS[op], len(args), 1)(*args)


_BALLS = {op: partial(_in_balls, op) for op in ball.OPERATIONS}


class Scope:
    """`source(name, scope)` gives a parameter of the instances. Row k meets the equalities of goals[owners[k]]."""

    def __init__(self, goals: Sequence[Goal], source: Source, owners: Any, exact: bool = False) -> None:
        self.goals, self.source, self.owners, self.exact = goals, source, np.asarray(owners), exact
        self.domain, self.setting, self.size = goals[0].domain, goals[0].setting, len(self.owners)
        self.parameters: dict[str, Any] = {}  # those read so far
        self._values: dict[int, tuple[Any, Any]] = {}  # by the id of a node, which the entry keeps alive
        self._pending: list[str] = []

    @classmethod
    def of(cls, goal: Goal, instance: Instance, exact: bool = False) -> Scope:
        """For instances whose parameters are given."""

        def source(name: str, scope: Scope) -> Any:
            if name not in instance:
                raise MissingParameter(f"The instance has no parameter {name!r}.")
            return balls(instance[name]) if exact else instance[name]

        return cls([goal], source, np.zeros(len(next(iter(instance.values()), [0])), int), exact)

    @cached_property
    def view(self) -> Any:
        """What the domain's symbols measure."""
        return (self.domain.confirmer if self.exact else self.domain.engine)(self)

    def __getitem__(self, name: str) -> Any:
        if name not in self.parameters:
            if name in self._pending:
                circle = " -> ".join(self._pending[self._pending.index(name) :])
                raise ValueError(f"{circle} -> {name} is circular. State that equality as an inequality.")
            self._pending.append(name)
            try:
                self.parameters[name] = self._parameter(name)
            finally:
                self._pending.pop()
        return self.parameters[name]

    def _parameter(self, name: str) -> Any:
        pins = [goal.pins.get(name) for goal in self.goals]
        if not any(pins):
            return self.source(name, self)
        values = None if all(pins) else self.source(name, self)
        for pin in {id(pin): pin for pin in pins if pin}.values():
            pinned = np.broadcast_to(self.value(pin)[:, 0, 0, 0], self.size, subok=True)
            rows = np.array([other is pin for other in pins])[self.owners]
            values = pinned if values is None else np.where(rows, pinned, values)
        return values

    def release(self) -> None:
        """Free the arrays now. A view and its states refer to each other, so they would wait for the collector."""
        getattr(vars(self).pop("view", None), "__dict__", {}).clear()
        self._values.clear()
        self.parameters.clear()

    def number(self, name: str) -> Any:
        return self[name].reshape(-1, 1, 1, 1) * 1.0

    def constant(self, values: Any) -> Any:
        return balls(values) if self.exact else np.asarray(values, float)

    def remember(self, key: object, compute: Callable[[], Any]) -> Any:
        if id(key) not in self._values:
            self._values[id(key)] = (key, compute())
        return self._values[id(key)][1]

    def value(self, node: Expression) -> Any:
        """An array (batch, t, j, i), in which any axis may have length 1."""
        known = self._values.get(id(node))
        return known[1] if known else self.remember(node, lambda: self._evaluate(node))

    def _evaluate(self, node: Expression) -> Any:
        if isinstance(node, Number):
            return balls([[[[node.value]]]]) if self.exact else _in_floats(node.value.as_integer_ratio())
        if isinstance(node, Name):
            if node.name == "pi":
                return self.constant([[[[ball.pi() if self.exact else np.pi]]]])
            if node.name not in self.domain.symbols:
                return self.number(node.name)
            symbol = self.domain.symbols[node.name]
            return self.remember(symbol, lambda: symbol.measure(self))
        args = [self.value(arg) for arg in node.args]
        if node.op in FLOATS:
            return (_BALLS if self.exact else FLOATS)[node.op](*args)
        symbol = self.domain.symbols[node.op]
        if "t" in symbol.reduces:
            args[0] = self._defined(args[0], lookahead(node.args[0]))
        return symbol.measure(self, *args)

    @staticmethod
    def _defined(values: Any, ahead: int) -> Any:
        return values[:, : max(values.shape[1] - ahead, 0)] if ahead and values.shape[1] > 1 else values

    def aligned(self, comparison: Comparison, *nodes: Expression) -> list[Any]:
        """The nodes on every index that the comparison ranges over."""
        ahead = lookahead(comparison)
        return [self._defined(self.value(node), ahead) for node in nodes]

    def gap(self, comparison: Comparison) -> Any:
        """Positive where the comparison holds with room, and negative where it fails: (batch, t, j, i)."""

        def compute() -> Any:
            small, great = self.aligned(comparison, *comparison.sides)
            gap = great - small
            gap = -abs(gap) if comparison.op == "==" else abs(gap) if comparison.op == "!=" else gap
            return gap if len(gap) == self.size else np.broadcast_to(gap, (self.size, *gap.shape[1:]), subok=True)

        return self.remember(comparison, compute)

    def magnitude(self, comparison: Comparison) -> Any:
        """The sum of the absolute values of its terms, which round-off is proportional to."""
        parts = terms(comparison)
        return self.remember(parts, lambda: sum(map(abs, self.aligned(comparison, *parts))))
