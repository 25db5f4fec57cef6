"""Scales whole arrays until hypotheses such as op_norm <= 2 are just met, which is where a bound is tightest.

Evolution alone seldom gets there under several such hypotheses, since each change of an array also changes its norm.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.formula import Comparison
from lemmacheck.verification.harness.arrays import Floats, Indices
from lemmacheck.verification.harness.claims.coordinates import is_movable
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import BELOW, MAX_GENES, Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.projection import needs_the_run
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.trial import Trial

# These affect power alone.
_PROBES, _PROBING_FACTOR = 64, 2.0  # instances on which an array is multiplied by this, to see what follows it
_LEAST_POWER, _FOLLOWING_SHARE = 0.4, 0.3  # a hypothesis follows an array to some such power on this share of them
_POWER_DIGITS = 2
_USED = (0.1, 0.9, BELOW, BELOW, BELOW, BELOW)  # the share of its bound that a scaled instance uses
_PASSES = 2  # the second mends what is only nearly a power, and what another array's scaling has changed


class Handle(NamedTuple):
    """The share of its bound that the hypothesis uses grows as this power of the array's scale."""

    hypothesis: Comparison
    array: str
    power: float


def _used(scope: Scope, hypothesis: Comparison) -> Floats:
    small, great = scope.aligned(hypothesis, *hypothesis.sides)
    return np.broadcast_to((small / great).max((1, 2, 3)), scope.size)


def _scaled(scope: Scope, factors: Mapping[str, Floats]) -> Scope:
    """The same instances, with each of these arrays multiplied as far as its legal range allows."""

    def supply(name: str, _: Scope) -> Floats:
        if name not in factors:
            return scope[name]
        least, most = scope.domain.parameters[name].least, scope.domain.parameters[name].most
        scaled = (scope[name].T * factors[name]).T
        return scaled.clip(-np.inf if least is None else least, np.inf if most is None else most)

    return Scope(scope.goals, supply, scope.owners)


def _handle(goal: Goal, hypothesis: Comparison) -> Handle | None:
    """The array that the hypothesis most often follows, with its usual power."""
    spaces, genes = shapes([goal]), Genes(np.random.default_rng(0).random((_PROBES, MAX_GENES)), {})
    scope = Trial.drawn([goal], np.zeros(_PROBES, int), spaces[len(spaces) // 2], genes, 0).scope
    before, followed = _used(scope, hypothesis), dict[Handle, float]()
    for array in [name for name in scope.parameters if is_movable(goal, name) and goal.parameters[name].axes]:
        after = _used(_scaled(scope, {array: np.full(_PROBES, _PROBING_FACTOR)}), hypothesis)
        powers = (np.log(after / before) / np.log(_PROBING_FACTOR)).round(_POWER_DIGITS)
        usual, counts = np.unique(powers[np.isfinite(powers) & (abs(powers) > _LEAST_POWER)], return_counts=True)
        if counts.max(initial=0) > _FOLLOWING_SHARE * _PROBES:
            followed[Handle(hypothesis, array, float(usual[counts.argmax()]))] = counts.max()
    return max(followed, key=followed.__getitem__, default=None)


@lru_cache(maxsize=64)
def handles(goal: Goal) -> list[Handle]:
    """For the claim's own inequalities that need no run."""
    own = [part.comparison for part in goal.conditions if part.hypothesis not in goal.domain.standing]
    plain = [part for part in own if not (part.is_logical or part.op in ("==", "!=") or needs_the_run(goal, part))]
    return [handle for part in plain if (handle := _handle(goal, part))]


class ScaledTrial(Trial):
    """For goals that share their hypotheses."""

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        scope = Trial.drawn(goals, owners, space, genes, seed).scope
        for _ in range(_PASSES):
            factors = dict[str, Floats]()
            for index, (hypothesis, array, power) in enumerate(handles(goals[0])):
                factor = (genes.spread(f"used {index}", _USED) / _used(scope, hypothesis)) ** (1 / power)
                factor = np.where(np.isfinite(factor) & (factor > 0), factor, 1)
                factors[array] = (np.minimum if power > 0 else np.maximum)(factor, factors.get(array, factor))
            scope = _scaled(scope, factors)
        return cls(scope, lenient=False)

    @classmethod
    def priced(cls, goal: Goal, space: Space) -> Space:
        return replace(space, cost=space.cost + _PASSES * (space.cost - space.run_cost) / 2)
