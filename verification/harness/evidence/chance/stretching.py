"""Takes the search's best parameters for an expectation to larger sizes, while they come nearer to failing.

The ratio of the sides hides a small excess that builds up beside a large term, as noise does along a run. The room that
is left, in standard errors, shows it. This only picks suspects.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import axis_names
from lemmacheck.verification.harness.evidence.chance.means import SECOND_LOOK, second_look
from lemmacheck.verification.harness.evidence.chance.sampling import CLEAR, cost_of_a_draw
from lemmacheck.verification.harness.search.chance import before_the_draw
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.shapes import allowed_sizes

_STRETCH, _FALLING = 4, 0.7  # a size grows by the first factor for as long as the room falls by the second


def _leaders(search: Search, goal: Goal) -> Iterator[Values]:
    """For each shape, the best parameters of each island and of each objective that has its record there."""
    genes = {home: list(home.islands.genes[np.isfinite(home.islands.scores[:, 0]), 0]) for home in search.homes}
    for record in search.records.values():
        genes.setdefault(record.home, []).append(record.genes)
    for home in filter(genes.get, genes):
        table = np.unique(genes[home], axis=0)
        trial = home.trial([goal], np.zeros(len(table), int), table, home.space)
        trial.outcome(goal)
        yield before_the_draw(goal, trial.scope.parameters)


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


def suspects(search: Search, goal: Goal, budget: float, seed: int) -> Iterator[Values]:
    """Along each size that only random arrays have as an axis, so that the other parameters can stay as they are."""
    for values in _leaders(search, goal):
        held = {size for name in values for axis in goal.parameters[name].axes for size in axis_names(axis)}
        for size in goal.domain.sizes:
            if size in values and size not in held:
                yield from _stretched(goal, values, size, budget, seed)
