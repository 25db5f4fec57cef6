"""Chooses the shapes of instance that a claim is searched on."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from lemmacheck.bounds.formula import Comparison, names
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.domain import Domain, Space
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import MOST_ENTRIES, STEPS, Sizes, axis_length
from lemmacheck.verification.harness.claims.reals import REALS
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.least_steps import FAR_SHORT, StepProbe
from lemmacheck.verification.harness.search.trial import Trial

# Where the search starts in any domain: the first size, each other size, and the steps. Sizes count from their least
# value, and the longest run comes last.
_SMALL = ((1, 1, 1), (2, 1, 3), (1, 2, 2), (2, 2, 6), (4, 4, 2), (3, 3, 16), (1, 2, 40), (1, 1, 128))
# A size that goes far beyond the usual also starts at these powers of its largest value, beside such others and steps.
_FAR = ((0.3, 2, 4), (0.5, 1, 4), (0.5, 2, 4), (0.7, 1, 4))
# One that costs nothing also starts at its two ends, and far below the others.
_FREE = ((1.0, 2, 1), (0.0, 2, 2), (0.12, 12, 2), (0.24, 64, 1))
_MIDDLING = 12
_COMPARED_PER_UNIT = 50  # entries of a comparison that cost as much as a tiny instance: fitted to timings
_ENTRIES_PER_UNIT = 20  # of cost, in such a domain
BATCH_COST, _STEP_COST = 200, 12  # NumPy's overhead on any batch and on each step of its runs, in tiny instances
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


def _first_shapes(domain: Domain) -> list[Sizes]:
    chosen = {name: size for name, size in domain.sizes.items() if not size.follows}
    lengths = [name for name in chosen if name != STEPS]

    def shape(first: int, others: int, steps: int) -> Sizes:
        places = dict.fromkeys(lengths, others) | dict.fromkeys(lengths[:1], first) | {STEPS: steps}
        return {name: size.choices[: places[name]][-1] for name, size in chosen.items()}

    far = [
        {**shape(1, others, steps), name: round(chosen[name].most ** power)}
        for name in lengths
        if chosen[name].most > MOST_ENTRIES
        for power, others, steps in (*_FAR, *(_FREE if chosen[name].is_free else ()))
    ]
    *short, longest = (shape(*row) for row in _SMALL)
    return [*short, *far, longest]


def _on_sizes(goal: Goal, sizes: Collection[str]) -> list[Comparison]:
    """The hypotheses that speak of some of these sizes, and of nothing else."""
    return [part for part in goal.comparisons if names(part) and {*names(part)} <= {*sizes} - {*goal.free}]


def _meeting(goal: Goal, hypotheses: Sequence[Comparison], sizes: Sizes, name: str, choices: Numbers) -> Numbers:
    """Those choices for one size that meet the hypotheses, beside the other sizes."""
    table = {other: np.full(len(choices), float(size)) for other, size in sizes.items()} | {name: choices * 1.0}
    trial = Trial(Scope.of(replace(goal, domain=REALS, given=()), table))
    return choices[sum(map(trial.excess_of, hypotheses), np.zeros(len(choices))) == 0]


def _most(goal: Goal, name: str) -> float:
    """The limit of a size in the domain, and in the symbols in use."""
    return min([goal.domain.sizes[name].most, *(symbol.most.get(name, np.inf) for symbol in goal.measured.values())])


def is_cut_short(goal: Goal, name: str, size: int) -> bool:
    """Whether the search ends at this value of a size, though the hypotheses on it alone admit a larger one."""
    larger = size + np.arange(1, size + 1)
    return size >= _most(goal, name) and len(_meeting(goal, _on_sizes(goal, [name]), {}, name, larger)) > 0


@lru_cache(maxsize=256)
def _allowed(goal: Goal, name: str) -> Numbers:
    """Under the hypotheses that speak of this size alone, such as T >= 200, and the limits of the symbols in use."""
    sizes = np.array(goal.domain.sizes[name].choices)
    sizes = sizes[sizes <= _most(goal, name)]
    allowed = _meeting(goal, _on_sizes(goal, [name]), {}, name, sizes)
    return allowed if len(allowed) else sizes


@lru_cache(maxsize=256)
def _least_steps(goal: Goal) -> int:
    first = _first_shapes(goal.domain)
    richest = max(first, key=lambda sizes: min(sizes.values()))
    return StepProbe(goal, partial(space_at, goal), first[0], richest).least(_allowed(goal, STEPS).tolist())


def _nearest(choices: Numbers, size: int) -> int:
    return int(choices[abs(choices - size).argmin()])


def allowed_sizes(goal: Goal, sizes: Sizes) -> Sizes:
    """The nearest. For a hypothesis between sizes, such as n >= 10*d, one of them changes by the least factor."""
    found = {name: _nearest(_allowed(goal, name), size) for name, size in sizes.items()}
    if STEPS in found and found[STEPS] <= FAR_SHORT * _least_steps(goal):
        found[STEPS] = _least_steps(goal)
    between = [part for part in _on_sizes(goal, sizes) if len(names(part)) > 1]
    for count, hypothesis in enumerate(between, 1):
        so_far = between[:count]
        meeting = {name: _meeting(goal, so_far, found, name, _allowed(goal, name)) for name in names(hypothesis)}
        moves = {name: _nearest(choices, found[name]) for name, choices in meeting.items() if len(choices)}
        if moves:
            name = min(moves, key=lambda name: abs(math.log(moves[name] / found[name])))
            found[name] = moves[name]
    return found


def priced_space(goals: Sequence[Goal], sizes: Sizes) -> Space:
    """What an instance costs depends on the symbols that are measured on it."""
    space, used = space_at(goals[0], sizes), [symbol for goal in goals for symbol in goal.measured.values()]
    if not any("t" in symbol.per for symbol in used):
        space = replace(space, cost=space.cost - space.run_cost, run_cost=0)
    measuring = max((symbol.cost for symbol in used), default=1) * space.cost
    measuring += max((symbol.added_cost(sizes) for symbol in used if symbol.added_cost), default=0)
    return replace(
        space, cost=measuring + space.draws * _compared(goals, {**sizes, **space.following}) / _COMPARED_PER_UNIT
    )


def step_cost(space: Space) -> float:
    """What the steps of a batch cost, however small it is."""
    return _STEP_COST * space.overhead * space.sizes.get(STEPS, 0) if space.run_cost else 0


def _compared(goals: Sequence[Goal], sizes: Sizes) -> int:
    """The entries of the largest comparison that runs over neurons or examples."""
    domain = goals[0].domain
    lengths = {index: sizes.get(domain.size_along(index) or "", 1) for index in "ji"} | {"t": sizes.get(STEPS, 1)}
    parts = (goal.axes(part) for goal in goals for part in (goal.conclusion, *goal.comparisons))
    return max((math.prod(lengths[index] for index in axes) for axes in parts if {*axes} - {"t"}), default=0)


def distinct(spaces: Iterable[Space], along: Collection[str]) -> list[Space]:
    """The first with each value of the sizes `along`."""
    found: dict[tuple[int, ...], Space] = {}
    for space in spaces:
        found.setdefault(tuple(size for name, size in space.sizes.items() if name in along), space)
    return list(found.values())


def shapes(goals: Sequence[Goal]) -> list[Space]:
    """The small spaces at which the search starts, moved to sizes that the hypotheses admit."""
    first = _first_shapes(goals[0].domain)
    if STEPS in first[0] and (steps := _least_steps(goals[0])):
        first.insert(1, {**first[0], STEPS: steps - 1})  # which may meet them, but only exactly on their bounds
    spaces = [priced_space(goals, allowed_sizes(goals[0], sizes)) for sizes in first]
    sees_the_run = any(name == STEPS or "t" in symbol.per for goal in goals for name, symbol in goal.measured.items())
    return distinct(spaces, [name for name in first[0] if name != STEPS or sees_the_run or goals[0].domain.custom])


def tall_shapes(goal: Goal, start: Sizes, most: Sizes) -> list[Space]:
    """Each size large, beside middling others, and none above the `most` that suits. A lost union bound shows there."""
    lengths = [name for name in start if name in most and name != STEPS]
    middling = {**start, **{name: min(_MIDDLING, most[name]) for name in lengths}}
    tall = ({**middling, name: min(MOST_ENTRIES, most[name])} for name in lengths)
    return distinct((priced_space([goal], allowed_sizes(goal, sizes)) for sizes in tall), lengths)
