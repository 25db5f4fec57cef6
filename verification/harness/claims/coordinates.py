"""The real numbers of an instance that may be moved freely, as one vector for numerical methods."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Values
from lemmacheck.verification.harness.claims.goal import Goal

REACH = 30.0  # how far a coordinate goes: a number changes by at most this many e-folds


class Slot(NamedTuple):
    """One number of an instance."""

    name: str
    entry: int  # in the flattened parameter


def is_movable(goal: Goal, name: str) -> bool:
    """A user's own way to draw a parameter may keep a rule that is not declared, such as a unit norm."""
    parameter, domain = goal.parameters.get(name), goal.domain
    if parameter is None or name in goal.solutions or name in goal.setting.fixed:
        return False
    if domain.custom and name in domain.parameters and (parameter.draw or domain.instances):
        return False
    return not (parameter.multiple_of or parameter.among or parameter.names_cases or parameter.random)


class Coordinates:
    """For a batch of instances, each of which lies at the origin.

    A step multiplies a positive number. It adds a multiple of its array's largest entry to any other.
    """

    def __init__(self, goal: Goal, values: Values) -> None:
        self.values = values
        self.names = sorted(name for name in values if is_movable(goal, name) and values[name].dtype.kind == "f")
        tables = [values[name].reshape(len(values[name]), -1) for name in self.names]
        self.lengths = [table.shape[1] for table in tables]
        largest = [abs(table).max(1, keepdims=True, initial=0) + 0 * table for table in tables]
        none = np.zeros((len(next(iter(values.values()), [0])), 0))
        self.start = np.hstack([none, *tables])
        self.scales = np.hstack([none, *(np.where(size > 0, size, 1) for size in largest)])
        parameters = [goal.parameters[name] for name in self.names]
        self.owners = np.repeat(np.arange(len(self.names)), self.lengths)  # each number's place in `names`
        self.positive = np.array([parameter.positive for parameter in parameters], bool)[self.owners]
        self.least = np.array([-np.inf if each.least is None else each.least for each in parameters])[self.owners]
        self.most = np.array([np.inf if each.most is None else each.most for each in parameters])[self.owners]

    @cached_property
    def slots(self) -> list[Slot]:
        return [Slot(name, entry) for name in self.names for entry in range(self.values[name][0].size)]

    def bounds(self) -> tuple[Floats, Floats]:
        """The steps that take each number to the ends of its legal range."""

        def step_to(ends: Floats) -> Floats:
            multiplied = np.log(np.maximum(ends, 0) / np.where(self.positive, self.start, 1))
            return np.where(self.positive, multiplied, np.arcsinh((ends - self.start) / self.scales))

        return step_to(self.least).clip(-REACH, 0), step_to(self.most).clip(0, REACH)

    def at(self, steps: Floats, factors: Floats | float = 1.0) -> Values:
        """One instance for each row of steps, with its numbers then multiplied. A batch of one may take many rows."""
        steps = steps.clip(-REACH, REACH)
        moved = np.where(self.positive, self.start * np.exp(steps), self.start + self.scales * np.sinh(steps))
        return self.holding((factors * moved).clip(self.least, self.most))

    def holding(self, numbers: Floats) -> Values:
        """The instances with these numbers in their slots."""
        count = len(numbers)
        found = {name: np.broadcast_to(entries, (count, *entries.shape[1:])) for name, entries in self.values.items()}
        for name, end, length in zip(self.names, np.cumsum(self.lengths), self.lengths, strict=True):
            found[name] = numbers[:, end - length : end].reshape(found[name].shape)
        return found
