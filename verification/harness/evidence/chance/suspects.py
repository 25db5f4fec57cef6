"""Picks the parameters at which an expectation gets many fresh draws.

They are picked by the room that is left, in standard errors. The ratio of the sides, which the search follows, is
noisy, and hides a small excess that builds up beside a large term.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import axis_names
from lemmacheck.verification.harness.evidence.chance.means import SECOND_LOOK, second_look
from lemmacheck.verification.harness.evidence.chance.sampling import CLEAR, cost_of_a_draw
from lemmacheck.verification.harness.search.chance import before_the_draw
from lemmacheck.verification.harness.search.driver import Aim, Search, SpaceSearch
from lemmacheck.verification.harness.search.shapes import allowed_sizes

_SHAPES, _ENTRANTS, _FINALISTS = 16, 3, 3  # so many shapes send so many candidates each, and so many of all go on
_STRETCH, _FALLING = 4, 0.7  # a size grows by the first factor for as long as the room falls by the second


def most_suspect(goal: Goal, values: Values, seed: int) -> tuple[float, Values]:
    """The candidate with the least room at a second look, after that room."""
    _, room = second_look(goal, values, seed)
    return room.min(), before_the_draw(goal, values, room.argmin(0, keepdims=True))


def _written_out(goal: Goal, home: SpaceSearch, genes: Sequence[Floats]) -> Values:
    table = np.unique(genes, axis=0)
    trial = home.trial([goal], np.zeros(len(table), int), table, home.space)
    trial.outcome(goal)
    return before_the_draw(goal, trial.scope.parameters)


def _best_of_each_island(home: SpaceSearch) -> list[Floats]:
    return list(home.islands.genes[np.isfinite(home.islands.scores[:, 0]), 0])


def finalists(search: Search, goal: Goal, budget: float, seed: int) -> Iterator[Values]:
    """The shapes with the largest ratios, of any size, send their best to a second look. The most suspect go on."""
    records = [home.records[aim] for home in search.visited if (aim := Aim(goal, None)) in home.records]
    looked_at: list[tuple[float, Values]] = []
    for _, home, genes in sorted(records, key=lambda record: record.score)[:_SHAPES]:
        each = SECOND_LOOK * home.space.cost / home.space.draws
        if entrants := [genes, *_best_of_each_island(home)][: min(_ENTRANTS, int(budget / each))]:
            budget -= len(entrants) * each
            looked_at.append(most_suspect(goal, _written_out(goal, home, entrants), seed + len(looked_at)))
    yield from (values for _, values in sorted(looked_at, key=lambda pair: pair[0])[:_FINALISTS])


def _leaders(search: Search, goal: Goal) -> Iterator[Values]:
    """For each shape, the best parameters of each island and of each objective that has its record there."""
    genes = {home: _best_of_each_island(home) for home in search.homes}
    for record in search.records.values():
        genes.setdefault(record.home, []).append(record.genes)
    yield from (_written_out(goal, home, genes[home]) for home in filter(genes.get, genes))


def _stretched(goal: Goal, values: Values, size: str, budget: float, seed: int) -> Iterator[Values]:
    """At each larger value of the size, the candidate with the least room, if it may fail. `budget` is for one look."""
    room, length = np.full(len(values[size]), np.inf), int(values[size][0])
    while affordable := int(budget / (SECOND_LOOK * cost_of_a_draw(goal, values))):
        values, earlier = before_the_draw(goal, values, slice(affordable)), room[:affordable]
        _, room = second_look(goal, values, seed)
        if np.isfinite(earlier).all() and room.min() < CLEAR:
            yield before_the_draw(goal, values, room.argmin(0, keepdims=True))
        falling = np.flatnonzero((earlier > CLEAR) & (room < _FALLING * earlier) & (room > -CLEAR))
        fastest_first = falling[np.argsort(room[falling] / earlier[falling], kind="stable")]
        shorter, length = length, allowed_sizes(goal, {size: _STRETCH * length})[size]
        if length <= shorter or not len(falling):
            return
        values = {**before_the_draw(goal, values, fastest_first), size: np.full(len(falling), length)}
        room = room[fastest_first]


def stretched(search: Search, goal: Goal, budget: float, seed: int) -> Iterator[Values]:
    """Along each size that only random arrays have as an axis, so that the other parameters can stay as they are."""
    for values in _leaders(search, goal):
        held = {size for name in values for axis in goal.parameters[name].axes for size in axis_names(axis)}
        for size in goal.domain.sizes:
            if size in values and size not in held:
                yield from _stretched(goal, values, size, budget, seed)
