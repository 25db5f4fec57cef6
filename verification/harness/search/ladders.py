"""The shapes that the search grows through: ladders of tripling sizes, and single shapes beside them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from lemmacheck.bounds.formula import Number, names, walk
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS, Sizes
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.rungs import PATTERNED, Rung
from lemmacheck.verification.harness.search.shapes import allowed_sizes
from lemmacheck.verification.harness.search.trial import UNSCORED

FACTOR = 3  # from one rung of a ladder to the next
_BESIDE_LARGE, _LONG = 48, 128  # steps of the one run on which everything is large, and of a long one on few things
_MIDDLING, _FEW = 32, 3  # a power of two suits orthogonal sign patterns, and three dimensions hold a cone
_NEIGHBOUR_FACTORS = (0.5, 1.3, 2, 3)


@dataclass
class Ladder:
    """Some sizes that grow together from one shape."""

    names: tuple[str, ...]
    plan: list[Sizes]
    rungs: list[Rung] = field(default_factory=list)
    ended: bool = False  # by the hypotheses
    is_branch: bool = False  # its first rung is the best shape so far, which may be large already

    def worst(self, goal: Goal) -> list[float]:
        """The largest ratio up to each rung. A greater one on some tiny instance must not hide its rise."""
        return np.maximum.accumulate([rung.ratio(goal) for rung in self.rungs]).tolist()


def stops_midway(ladder: Ladder, name: str) -> bool:
    """Whether a hypothesis held this size back during the last rungs. Its gains then do not go on."""
    last = [rung.space.sizes for rung in ladder.rungs[-3:]]
    return last[0][name] < last[-1][name] < max(last[-1][other] for other in ladder.names)


def _rungs(goal: Goal, name: str, tried: int) -> list[int]:
    most = goal.domain.sizes[name].most
    sizes = (round(most / FACTOR**k) for k in reversed(range(math.ceil(math.log(most, FACTOR)))))
    return [size for size in sizes if size >= max(2 * tried, PATTERNED) or size == most > tried]


def above(goal: Goal, start: Sizes, names: Sequence[str]) -> Iterator[Sizes]:
    """The shapes of a ladder on which these sizes grow from this shape, each as far as it may."""
    seen = [start]
    while (step := allowed_sizes(goal, {**seen[-1], **{name: FACTOR * seen[-1][name] for name in names}})) not in seen:
        seen.append(step)
        yield step


def growing_sizes(search: Search) -> list[str]:
    """The sizes that the claim depends on, and that its setting leaves open."""
    goal = search.goals[0]
    fixed = {axis for name in goal.setting.fixed for axis in goal.parameters[name].axes}
    return [name for name in search.homes[0].space.sizes if name in search.sizes_read and name not in fixed]


def _richest(search: Search) -> Sizes:
    """The small shape with most room in every direction, among those that suit the hypotheses."""
    lengths = [name for name in growing_sizes(search) if name != STEPS]
    return max((home.space.sizes for home in search.homes), key=lambda sizes: sorted(sizes[name] for name in lengths))


def _leader(search: Search) -> Sizes:
    """The shape of the best record, or the richest if no short run has put the claim to the test."""
    best = min(search.records.values(), key=lambda record: record.score, default=None)
    return best.home.space.sizes if best and best.score < UNSCORED else _richest(search)


def named_shapes(search: Search) -> Iterator[Sizes]:
    """A whole number beside a count, as in n == 20 or T <= 600, is tried as a size, and so is the next one."""
    goal, growing, start = search.goals[0], growing_sizes(search), _richest(search)
    for part in (*goal.comparisons, *(each.conclusion for each in search.goals)):
        used = names(part)
        if len(used) != 1 or used[0] not in goal.domain.symbols or not goal.domain.symbols[used[0]].is_count:
            continue
        moved = used if used[0] in growing else [name for name in growing if name != STEPS]
        for number in (node.value for node in walk(part) if isinstance(node, Number) and node.value.denominator == 1):
            for name in (name for name in moved if start[name] < number < goal.domain.sizes[name].most):
                yield {**start, name: int(number)}
                yield from [{**start, name: int(number) + 1}] if name in used else []


def shapes_between(search: Search) -> Iterator[Sizes]:
    """Each size takes every value below the ladders once, in an order of its own. A slip may show only at odd sizes."""
    start = _richest(search)
    orders = {name: 1 + search.rng.permutation(PATTERNED + 1) for name in growing_sizes(search)}
    for index in range(PATTERNED + 1 if orders else 0):
        yield {**start, **{name: int(order[index]) for name, order in orders.items()}}


def middling_shapes(search: Search) -> Iterator[Sizes]:
    """Large enough for most structures to tell, and cheap enough to try thousands: in all sizes, and in all but one."""
    start, lengths = _richest(search), [name for name in growing_sizes(search) if name != STEPS]
    middling = {**start, **dict.fromkeys(lengths, _MIDDLING)}
    yield from [middling] if lengths else []
    yield from ({**middling, name: _FEW} for name in lengths if len(lengths) > 1)


def long_shapes(search: Search) -> Iterator[Sizes]:
    """A long run on a few of everything but the first size. The small shapes give a few things only a short one."""
    lengths = [name for name in growing_sizes(search) if name != STEPS]
    if not (lengths and STEPS in growing_sizes(search)):
        return
    if allowed_sizes(search.goals[0], {STEPS: _LONG})[STEPS] >= _BESIDE_LARGE:  # a hypothesis may keep runs short
        yield {**_richest(search), lengths[0]: 1, **dict.fromkeys(lengths[1:] or lengths, _FEW), STEPS: _LONG}


def ladders(search: Search) -> Iterator[Ladder]:
    goal, shapes, richest = search.goals[0], [home.space.sizes for home in search.homes], _richest(search)
    lengths = [name for name in growing_sizes(search) if name != STEPS]

    def ladder(names: Sequence[str], start: Sizes, sizes: Sequence[int]) -> Ladder:
        plan = [allowed_sizes(goal, {**start, **dict.fromkeys(names, size)}) for size in sizes]
        new = [step for index, step in enumerate(plan) if step not in (*shapes, *plan[:index])]
        return Ladder(tuple(names), new)

    def together(names: Sequence[str], start: Sizes) -> Ladder:
        shortest = min(names, key=lambda name: goal.domain.sizes[name].most)
        return ladder(names, start, _rungs(goal, shortest, richest[shortest]))

    if len(lengths) > 1:
        yield together(lengths, richest)
    all_but_one = [(least, [name for name in lengths if name != least]) for least in lengths if len(lengths) > 2]
    yield from (together(others, {**richest, least: 1}) for least, others in all_but_one)
    for name in lengths:
        yield ladder([name], richest, _rungs(goal, name, max(sizes[name] for sizes in shapes)))
    if STEPS in growing_sizes(search):
        steps = _rungs(goal, STEPS, max(sizes[STEPS] for sizes in shapes))
        leader = _leader(search)
        if lengths:
            longer = {**richest, STEPS: max(richest[STEPS], _BESIDE_LARGE)}
            yield ladder(lengths, longer, [PATTERNED])
            yield from (ladder([name], longer, [FACTOR * PATTERNED]) for name in lengths)
            yield from (ladder(others, {**longer, least: 1}, [FACTOR * PATTERNED]) for least, others in all_but_one)
        if any(leader[name] != richest[name] for name in lengths):
            yield ladder([STEPS], richest, steps[:2])
        yield ladder([STEPS], leader, steps)


def neighbour(search: Search, sizes: Sizes) -> Sizes:
    """Some of the sizes, all changed by one factor. Or some brought up to the largest, as a square table needs."""
    growing, rng = growing_sizes(search), search.rng
    chosen = [name for name in growing if rng.random() < 1 / 2] or [search.pick(growing)]
    lengths = [name for name in growing if name != STEPS]
    if len(lengths) > 1 and rng.random() < 1 / len(_NEIGHBOUR_FACTORS):
        changed = dict.fromkeys(lengths, max(sizes[name] for name in lengths))
    else:
        factor = search.pick(_NEIGHBOUR_FACTORS)
        changed = {name: math.ceil(factor * sizes[name]) for name in chosen}
    return allowed_sizes(search.goals[0], {**sizes, **changed})
