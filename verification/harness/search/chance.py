"""Draws the random parameters of an instance."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.verification.harness.arrays import Numbers, Rows, Values
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope, Supply
from lemmacheck.verification.harness.search.generators import EveryOutcome, FromNormals
from lemmacheck.verification.harness.search.variables import decoder

Source = np.random.Generator | FromNormals | EveryOutcome
Fixed = Callable[[str], Numbers]  # gives a parameter that is chosen before the draw: an array (candidates, ...)
_GENES = 20_000  # more than any space uses


def with_chance(supply: Supply, rng: Source) -> Supply:
    """Random parameters are drawn, and the others come from `supply`."""

    def either(name: str, scope: Scope) -> Numbers:
        parameter = scope.domain.parameters.get(name)
        if not (parameter and parameter.random):
            return supply(name, scope)
        drawn = np.asarray(parameter.random(cast(np.random.Generator, rng), scope))
        if scope.domain.custom and drawn.shape != scope.shape(name):
            raise ValueError(f"{name} is drawn with shape {drawn.shape}. Draw it with values.shape({name!r}).")
        return drawn

    return either


def redrawn(
    goals: Sequence[Goal], owners: ArrayLike, fixed: Fixed, draws: int, rng: Source | int | Sequence[int]
) -> Scope:
    """Each set of `fixed` parameters, under `draws` draws of the random ones. `rng` may be a seed."""
    source = rng if isinstance(rng, Source) else np.random.default_rng(rng)
    supply = with_chance(lambda name, scope: np.repeat(fixed(name), draws, axis=0), source)
    return Scope(goals, supply, np.repeat(owners, draws))


def draw_all(scope: Scope) -> Values:
    """Every random parameter, whether or not a formula needs it."""
    return {name: scope[name] for name, parameter in scope.domain.parameters.items() if parameter.random}


def given(goal: Goal, values: Values) -> tuple[Sequence[Goal], ArrayLike, Fixed]:
    """The first arguments of `redrawn`, for candidates whose parameters are written out."""
    scope = Scope.of(goal, {name: entries.astype(float) for name, entries in values.items()})
    return [goal], scope.owners, lambda name: scope.supply(name, scope)


def before_the_draw(goal: Goal, values: Values, rows: Rows = slice(None)) -> Values:
    """Those of the parameters that are not random."""
    return {name: entries[rows].copy() for name, entries in values.items() if not goal.parameters[name].random}


def any_candidates(
    goal: Goal, space: Space, count: int, rng: np.random.Generator, measure: Callable[[Scope], object]
) -> Values:
    """From random genes: those parameters of `count` instances that `measure` reads."""
    columns: dict[str, slice] = {}

    def read(table: Numbers) -> Values:
        scope = Scope([goal], with_chance(decoder(goal, space, Genes(table, columns)), rng), np.zeros(len(table), int))
        measure(scope)
        return before_the_draw(goal, scope.parameters)

    read(rng.random((1, _GENES)))  # which gives each gene that matters its columns
    return read(rng.random((count, max((part.stop for part in columns.values()), default=0))))
