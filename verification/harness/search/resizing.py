"""Finds the shape at which one instance is tightest, by rebuilding it from its genes at other sizes.

A slip may show only where sizes are in the right relation, as when 2^n rows list every sign pattern of n columns.
Evolution on each such shape would cost a hundred times as much.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS, Sizes
from lemmacheck.verification.harness.search.ladders import growing_sizes
from lemmacheck.verification.harness.search.rungs import Rung, least_batch_cost
from lemmacheck.verification.harness.search.shapes import BATCH_COST, allowed_sizes, priced_space

# These affect power alone.
_FACTORS = (0.4, 0.6, 0.8, 1.3, 2)
_GAIN = 1 + 1e-4  # the least for which another shape is better


def _beside(sizes: Sizes, names: Sequence[str]) -> Iterator[Sizes]:
    """With one size changed, and then with one doubled while another grows too."""
    for name in names:
        size, power_of_two = sizes[name], 2 ** (sizes[name].bit_length() - 1)
        others = {size - 1, size + 1, power_of_two, 2 * power_of_two, *(round(factor * size) for factor in _FACTORS)}
        yield from ({**sizes, name: other} for other in sorted(others))
    for name, other in permutations(names, 2):
        yield from ({**sizes, name: 2 * sizes[name], other: size} for size in (sizes[other] + 1, 2 * sizes[other]))


def best_sizes(rung: Rung, goal: Goal, budget: float) -> Sizes:
    """For the rung's tightest instance. It moves to the best shape nearby, for as long as that raises the ratio."""
    ratio, best, start = rung.ratio(goal), rung.space.sizes, None
    names, tried = [name for name in growing_sizes(rung.search) if name != STEPS], [best]
    while best != start:
        start = best
        for sizes in (allowed_sizes(goal, each) for each in _beside(start, names)):
            cost = BATCH_COST + least_batch_cost(priced_space([goal], sizes), instances=1)
            if sizes in tried or cost > budget:
                continue
            tried.append(sizes)
            budget -= cost
            trial = rung.tightest_at(goal, sizes)
            if trial.excess(goal)[0] == 0 and (found := trial.tightness(goal)[0]) > _GAIN * ratio:
                ratio, best = found, sizes
    return best
