"""Chooses the shapes of instance that a claim is searched on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from lemmacheck.bounds.formula import names
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.domain import Domain, Space
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS, Sizes, axis_length
from lemmacheck.verification.harness.claims.reals import REALS
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import Trial

_FIRST_SIZES = (1, 2, 3, 6)  # at which the search starts in a domain that lists no shapes
_STEPS_PER_SIZE = 4
_ENTRIES_PER_UNIT = 20  # of cost, in such a domain
DRAWS = 12  # per candidate while searching; a suspect is then confirmed on fresh draws


def space_at(goal: Goal, sizes: Sizes) -> Space:
    domain = goal.domain
    if domain.instances:
        return domain.instances(sizes, goal.setting)
    draws = DRAWS if domain.is_random else 1
    shapes = ([axis_length(axis, sizes.__getitem__) for axis in entry.axes] for entry in domain.parameters.values())
    entries = sum(map(math.prod, shapes))
    longest = max((size for name, size in sizes.items() if name != STEPS), default=1)
    run_cost = draws * sizes.get(STEPS, 0) * longest / _ENTRIES_PER_UNIT
    return Space(sizes, cost=draws * (1 + entries / _ENTRIES_PER_UNIT) + run_cost, run_cost=run_cost, draws=draws)


def _first_shapes(domain: Domain) -> Sequence[Sizes]:
    wanted = [
        {name: k * (_STEPS_PER_SIZE if name == STEPS and k > 1 else 1) for name in domain.sizes} for k in _FIRST_SIZES
    ]
    return domain.shapes or (wanted if domain.sizes else [{}])


def _nearest_allowed(goal: Goal, name: str, size: int) -> int:
    sizes = _allowed(goal, name)
    return int(sizes[abs(sizes - size).argmin()])


@lru_cache(maxsize=256)
def _allowed(goal: Goal, name: str) -> Numbers:
    """Under the hypotheses that speak of this size alone, such as T >= 200, and the limits of the symbols in use."""
    sizes = np.array(goal.domain.sizes[name].choices)
    sizes = sizes[sizes <= min((symbol.most.get(name, np.inf) for symbol in goal.measured.values()), default=np.inf)]
    trial = Trial(Scope.of(replace(goal, domain=REALS, given=()), {name: sizes.astype(float)}))
    allowed = np.ones(len(sizes), bool)
    for comparison in (part for part in goal.comparisons if names(part) == [name] and name not in goal.free):
        allowed &= trial.excess_of(comparison) == 0
    return sizes[allowed] if allowed.any() else sizes


def allowed_sizes(goal: Goal, sizes: Sizes) -> Sizes:
    return {name: _nearest_allowed(goal, name, size) for name, size in sizes.items()}


def priced_space(goals: Sequence[Goal], sizes: Sizes) -> Space:
    """What an instance costs depends on the symbols that are measured on it."""
    space, used = space_at(goals[0], sizes), [symbol for goal in goals for symbol in goal.measured.values()]
    if not any("t" in symbol.per for symbol in used):
        space = replace(space, cost=space.cost - space.run_cost, run_cost=0)
    return replace(space, cost=max(symbol.cost for symbol in used) * space.cost) if used else space


def shapes(goals: Sequence[Goal]) -> list[Space]:
    """The small spaces at which the search starts, moved to sizes that the hypotheses admit."""
    return [priced_space(goals, allowed_sizes(goals[0], sizes)) for sizes in _first_shapes(goals[0].domain)]
