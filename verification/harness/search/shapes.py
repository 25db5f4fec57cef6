"""Chooses the shapes of instance that a claim is searched on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lemmacheck.bounds.formula import names
from lemmacheck.verification.harness.claims.domain import Domain, Space
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS, Sizes
from lemmacheck.verification.harness.claims.reals import REALS
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import Trial

_LONG_RUN = 1000  # steps of the run that deep effort adds
_FIRST_SIZES = (1, 2, 4, 16)  # at which a domain that lists no shapes is searched
_STEPS_PER_SIZE = 4
_ENTRIES_PER_UNIT = 20  # of cost, in such a domain
DRAWS = 12  # per candidate while searching; a suspect is then confirmed on fresh draws
_COSTLY = 2.5  # a costly symbol raises the cost to this power, and multiplies it by as much


def space_at(goal: Goal, sizes: Sizes) -> Space:
    domain = goal.domain
    if domain.instances:
        return domain.instances(sizes, goal.setting)
    draws = DRAWS if domain.is_random else 1
    return Space(sizes, cost=draws * (1 + math.prod(sizes.values()) / _ENTRIES_PER_UNIT), draws=draws)


def _first_shapes(domain: Domain) -> Sequence[Sizes]:
    wanted = [
        {name: k * (_STEPS_PER_SIZE if name == STEPS and k > 1 else 1) for name in domain.sizes} for k in _FIRST_SIZES
    ]
    return domain.shapes or (wanted if domain.sizes else [{}])


def _nearest_allowed(goal: Goal, name: str, size: int) -> int:
    """Under the hypotheses that speak of this size alone, such as T >= 200."""
    sizes = np.array(goal.domain.sizes[name].choices)
    trial = Trial(Scope.of(replace(goal, domain=REALS, given=()), {name: sizes.astype(float)}))
    allowed = np.ones(len(sizes), bool)
    for comparison in (part for part in goal.comparisons if names(part) == [name] and name not in goal.free):
        allowed &= trial.excess_of(comparison) == 0
    sizes = sizes[allowed] if allowed.any() else sizes
    return int(sizes[abs(sizes - size).argmin()])


def _priced(space: Space, goals: Sequence[Goal]) -> Space:
    """What an instance costs depends on the symbols that are measured on it."""
    used = [symbol for goal in goals for symbol in goal.measured.values()]
    cost = space.cost if any("t" in symbol.per for symbol in used) else space.cost - space.run_cost
    return replace(space, cost=_COSTLY * cost**_COSTLY if any(symbol.costly for symbol in used) else cost)


def shapes(goals: Sequence[Goal], effort: str) -> list[Space]:
    """The domain's spaces, moved to sizes that the hypotheses admit. Deep effort adds a longer run."""
    goal = goals[0]
    wanted = list(_first_shapes(goal.domain))
    if effort == "deep" and wanted[-1].get(STEPS, 1) > 1:
        wanted.append({**wanted[-1], STEPS: _LONG_RUN})
    allowed = [{name: _nearest_allowed(goal, name, size) for name, size in sizes.items()} for sizes in wanted]
    return [_priced(space_at(goal, sizes), goals) for sizes in allowed]
