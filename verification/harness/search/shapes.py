"""Chooses the shapes of instance that a claim is searched on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lemmacheck.bounds.formula import names
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.basic.scalars import scalars

_POSSIBLE = {"T": np.arange(1, 2001), "d": np.arange(1, 33), "m": np.arange(2, 20001, 2)}
_LONG_RUN = 1000


def _nearest_allowed(goal: Goal, name: str, size: int) -> int:
    """Under the hypotheses that speak of this size alone, such as T >= 200."""
    sizes = _POSSIBLE[name]
    trial = Trial(Scope.of(replace(goal, domain=scalars, given=()), {name: sizes.astype(float)}))
    for comparison in (part for part in goal.comparisons if names(part) == [name]):
        sizes = np.where(trial.excess_of(comparison) == 0, sizes, 0)
    return int(sizes[np.where(sizes > 0, abs(sizes - size), np.inf).argmin()]) or size


def _priced(space: Space, goals: Sequence[Goal]) -> Space:
    """What an instance costs depends on the symbols that are measured on it."""
    used = [goal.domain.symbols[name] for goal in goals for name in goal.symbols if name in goal.domain.symbols]
    cost = space.cost - space.run_cost * all("t" not in symbol.per for symbol in used)
    return replace(space, cost=2.5 * cost**2.5 if any(symbol.costly for symbol in used) else cost)


def shapes(goals: Sequence[Goal], effort: str) -> list[Space]:
    """The domain's spaces, moved to sizes that the hypotheses admit. Deep effort adds a longer run."""
    spaces, fitted = list(goals[0].domain.spaces(goals[0].setting)), []
    if effort == "deep" and spaces[-1].sizes.get("T", 1) > 1:
        spaces.append(spaces[-1].resized({**spaces[-1].sizes, "T": _LONG_RUN}))
    for space in spaces:
        sizes = {name: _nearest_allowed(goals[0], name, size) for name, size in space.sizes.items()}
        fitted.append(_priced(space if sizes == space.sizes else space.resized(sizes), goals))
    return fitted
