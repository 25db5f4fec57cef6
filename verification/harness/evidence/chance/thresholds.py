"""Takes shapes and delta onto a threshold: a hypothesis such as m >= 16*log(n/delta), which ties a size to the rest.

A tail is heaviest against its allowance there. The numbers below affect power alone.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from lemmacheck.bounds.formula import Comparison, names
from lemmacheck.verification.harness.arrays import Floats, Mask, Values
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.draws import constant
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.chance import any_candidates, given, redrawn
from lemmacheck.verification.harness.search.shapes import allowed_sizes, priced_space
from lemmacheck.verification.harness.search.trial import Trial

_CANDIDATES, _ADMITTED = 32, 0.25  # a shape is on its thresholds once this share of so many candidates meets them
_GROWTH = 1.3  # of a size, from one try to the next
_DEAREST_DRAW = 1000  # in tiny instances: no tail is measured on a shape that costs more
_HALVINGS = 12


def thresholds_of(goal: Goal) -> list[Comparison]:
    """The hypotheses that name a size and something else, and that no draw affects."""
    drawn = {name for name, symbol in goal.measured.items() if not symbol.before_draw}
    sizes = set(goal.domain.sizes)
    named = {part: set(names(part)) for part in goal.comparisons}
    return [part for part, used in named.items() if used & sizes and used - sizes and not used & drawn]


def _are_met(goal: Goal, scope: Scope) -> Mask:
    trial = Trial(scope)
    return np.all([trial.excess_of(part) == 0 for part in thresholds_of(goal)], axis=0)


def _at_depth(goal: Goal, values: Values, depth: Floats) -> Scope:
    return redrawn(*given(goal, {**values, LOG_INV_DELTA: depth}), 1, 0)


def _admits(goal: Goal, space: Space, depth: float) -> bool:
    space = replace(space, draw={**space.draw, LOG_INV_DELTA: constant(depth)})
    values = any_candidates(goal, space, _CANDIDATES, np.random.default_rng(0), lambda scope: _are_met(goal, scope))
    return bool(_are_met(goal, _at_depth(goal, values, np.full(_CANDIDATES, depth))).mean() >= _ADMITTED)


def admitting(goal: Goal, space: Space, depth: float) -> Space:
    """With one size grown until the thresholds are met at this log(1/delta). As it was, if no size does that."""
    tied = [name for name in space.sizes if any(name in names(part) for part in thresholds_of(goal))]
    for name in tied:
        grown, wanted = space, float(space.sizes[name])
        while wanted <= _GROWTH * goal.domain.sizes[name].most and grown.cost <= _DEAREST_DRAW * grown.draws:
            if _admits(goal, grown, depth):
                return grown
            wanted *= _GROWTH
            grown = priced_space([goal], allowed_sizes(goal, {**space.sizes, name: round(wanted)}))
    return space


def within_thresholds(goal: Goal, values: Values, shallowest: float) -> Values:
    """A candidate whose delta is too small for its sizes gets the least delta that they allow."""
    if LOG_INV_DELTA not in values or not thresholds_of(goal):
        return values
    drawn = values[LOG_INV_DELTA].astype(float)
    low, high = np.minimum(drawn, shallowest), drawn
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        met = _are_met(goal, _at_depth(goal, values, middle))
        low, high = np.where(met, middle, low), np.where(met, high, middle)
    return {**values, LOG_INV_DELTA: np.where(_are_met(goal, _at_depth(goal, values, drawn)), drawn, low)}
