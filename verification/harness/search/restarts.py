"""Starts that inherit nothing, since its first finds decide where a search goes. The numbers affect power alone."""

from __future__ import annotations

from collections.abc import Sequence

from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.parameters import Sizes
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.rungs import FreshRung, least_batch_cost, space_for
from lemmacheck.verification.harness.search.shapes import allowed_sizes, distinct, shapes

_RESTARTS, _RESTART_SHARE = 3, 0.3  # so many searches, each with this share of the budget
_LEAST_RESTART = 40_000  # with less, one would end before it has evolved
_LEAST_FRESH = 300  # a larger shape is left out where its share buys fewer instances
_CHEAPEST, _LEAST_BATCHES = 2, 50  # so many larger shapes stand in for the small ones, if the budget buys so much


def cheapest_shapes(search: Search, budget: float) -> list[Space]:
    """The small ones, unless the hypotheses were met only on larger ones, as gram_min >= 0.4 is beside n >= 6."""
    feasible = [home.space for home in search.visited if home.feasible]
    affordable = [space for space in feasible if _LEAST_BATCHES * least_batch_cost(space) <= budget]
    if any(home.feasible for home in search.homes) or not affordable:
        return shapes(search.goals)
    return distinct(sorted(affordable, key=least_batch_cost), search.sizes_read)[:_CHEAPEST]


def restart(beside: Search, budget: float) -> None:
    """A few short searches of the cheapest shapes miss less than one long one."""
    each = _RESTART_SHARE * budget
    if beside.refuted or each < _LEAST_RESTART:
        return
    spaces = cheapest_shapes(beside, budget)
    for rng in beside.rng.spawn(_RESTARTS):
        search = Search(beside.goals, [], rng, beside.kind)
        search.run(spaces, each)
        for finding, found in zip(beside.own_findings, search.own_findings, strict=True):
            finding.adopt(found)
        if beside.refuted:
            return


def start_afresh(search: Search, larger: Sequence[Sizes], budget: float) -> list[FreshRung]:
    """On wide batches, which take far less time for their cost than a ladder's narrow ones."""
    rungs = []
    for sizes in larger:
        space, share = space_for(search, allowed_sizes(search.goals[0], sizes)), budget / len(larger)
        if least_batch_cost(space, _LEAST_FRESH) <= share and not search.refuted:
            rungs.append(rung := FreshRung(search, space, share))
            search.spend(rung, share)
    return rungs
