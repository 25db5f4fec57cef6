"""An instance of any domain that a checker writes out, for `on=`, a Rate or a Family."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.verification.harness.arrays import Numbers, Values
from lemmacheck.verification.harness.balls.arrays import balls
from lemmacheck.verification.harness.claims.domain import TableCell
from lemmacheck.verification.harness.claims.genes import ABOVE
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import MAX_WORK
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.chance import with_chance
from lemmacheck.verification.harness.witnesses.schema import axis_lengths


@dataclass(frozen=True, eq=False)
class Instance:
    """`parameters` has the keys and shapes of a witness's instance. It may leave out what the claim does not read."""

    label: str
    parameters: Mapping[str, ArrayLike]
    kind: str = ""

    def suits(self, goal: Goal) -> bool:
        try:
            self._require_legal(goal)
        except ValueError as error:
            raise ValueError(f"{self.label} is no instance of {goal.domain.name}: {error}.") from None
        return all(
            np.array_equal(self.parameters.get(name, fixed), fixed) for name, fixed in goal.setting.fixed.items()
        )

    def _require_legal(self, goal: Goal) -> None:
        lengths = axis_lengths(
            {name: np.asarray(entries).tolist() for name, entries in self.parameters.items()}, goal.domain
        )
        for name, entries in self.parameters.items():
            if name in goal.parameters:
                rules = map(goal.parameters[name].broken_rule, balls(np.unique(entries)))
                if rule := next(filter(None, rules), ""):
                    raise ValueError(f"{name} must be {rule}")
            elif np.ndim(entries) or lengths.get(name) != entries:
                raise ValueError(f"{name!r} is none of its parameters, which are {', '.join(goal.parameters)}")
            if name in goal.solutions:
                raise ValueError(f"a hypothesis fixes {name}, so leave it out")

    def scope(self, goal: Goal, seed: int = 0) -> Scope:
        def written(name: str, scope: Scope) -> Numbers:
            if name in self.parameters:
                return np.asarray(self.parameters[name], float)[None]
            if name in goal.setting.fixed:
                return goal.setting.fixed[name][None]
            return free_variable(self.label, name, goal, scope)

        drawn = with_chance(written, np.random.default_rng(seed))
        return Scope([goal], lambda name, scope: (written if name in self.parameters else drawn)(name, scope), [0])

    def columns(self, scope: Scope) -> Mapping[str, TableCell]:
        return scope.domain.sizes_of(scope.parameters)

    def confirmable(self, scope: Scope) -> Values | None:
        small = math.prod(scope.domain.sizes_of(scope.parameters).values()) <= MAX_WORK
        return dict(scope.parameters) if small else None


def free_variable(label: str, name: str, goal: Goal, scope: Scope) -> Numbers:
    """One that a full-size instance leaves out is just above the formula near which the search starts."""
    near = goal.free.get(name)
    if near is None:
        raise ValueError(f"{label} has no value for {name}, which the claim needs. Add one.")
    return scope.value(goal.expand(near)).max((1, 2, 3)) * ABOVE
