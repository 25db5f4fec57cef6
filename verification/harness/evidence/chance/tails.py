"""Looks for an excess of failures where few may fail: picks suspect parameters, and settles each by splitting."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Indices, Values
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.draws import spread
from lemmacheck.verification.harness.claims.genes import Knots
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.chance import estimates, sampling, splitting, thresholds
from lemmacheck.verification.harness.evidence.chance.groups import GROUPS
from lemmacheck.verification.harness.evidence.chance.sampling import DEEPEST
from lemmacheck.verification.harness.evidence.chance.splitting import KEPT, POPULATION, Pilot
from lemmacheck.verification.harness.search.chance import any_candidates, before_the_draw, given, redrawn
from lemmacheck.verification.harness.search.coverage import DELTA
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.generators import FromNormals, Shape
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses.judge import Sampling
from lemmacheck.verification.harness.witnesses.schema import MAX_PLANES

# All of these affect power alone.
_LOG_INV_DELTA = (0.1, 1, 4, 10, 20, DEEPEST, DEEPEST, DEEPEST)
_SHALLOW = (0.1, 0.7, 2, 4)  # beyond the least log(1/delta) that met the hypotheses
_COSTLY_DEPTH, _COSTLY_PILOTS = 40, 2  # a space gets so many pilots beyond it, unless it has no others
_MOST_DECADES = 30  # of the number of independent groups
# Of log(1/allowed). Each band gets its suspects. One begins at delta = 1e-15, and none is beyond the last: 1e-40.
_BANDS = (3.5, 10, 22, DEEPEST - 1e-6, _COSTLY_DEPTH, 65, 92)
_BAND_ORDER = (4, 1, 6, 3, 2, 0, 5)
_CHOOSING_SHARE, _CANDIDATES, _DRAWS = 0.2, (12, 400), 24  # for choosing the suspects of one space
_PLANES_SHARE = 0.4  # more, for importance sampling
_MOST_PILOTS = 14  # in one space
_AT_EACH_DELTA = 3  # so many of its suspects are also tried at the other deltas
_CHEAP, _DEEP_PILOTS = 12, 10  # the cost of a draw at which a share buys one pilot down to 1e-15, and how many to buy
_OVERDRAFT = 3  # a space's first pilot may cost so many times its share
_GLARING = 30  # a pilot with so many times the allowed probability is tested before any more are run
_ON_A_DOUBT = 200_000  # the most that the first test may cost, if the pilot saw no excess
_MOST_TESTS, _FEWEST_RUNS = 3, 3
_SMALLEST_SHARES = 4  # for the smallest space, where a deep pilot costs least and a tail is least Gaussian
_TALL_SHARES, _GROWN_SHARES = 2, 3  # a space that has grown to meet a threshold gets up to so many times its own
_NEAR, _NEARBY = 0.3, (0.5, 1.5, 2.5, 4)  # a pilot with this ratio is repeated at these multiples of its log(1/delta)
_FEW_LEVELS = 10  # a pilot with more is mostly noise


def _guessed_depths(trial: Trial, goal: Goal) -> Floats:
    """A guess at each candidate's log(1/P(failure)), at its worst step: Bernstein's tail for the draws' skewness."""
    gap = trial.scope.gap(goal.bound).min((2, 3))
    gap = gap.reshape(-1, _DRAWS, gap.shape[1])
    mean, deviation = gap.mean(1, keepdims=True), gap.std(1, keepdims=True)
    distance, skewness = (mean / deviation)[:, 0], np.maximum((((mean - gap) / deviation) ** 3).mean(1), 0)
    return np.fmin.reduce(distance * abs(distance) / (2 + 2 * skewness * abs(distance) / 3), axis=1, initial=np.inf)


def _standing(
    goal: Goal, values: Values, columns: dict[Shape, slice], normals: Floats, rng: np.random.Generator
) -> Floats:
    """For each candidate, on the same draws: log(1/allowed), or 0 outside the hypotheses; the logarithm of its guessed
    tail over the allowed one; and its median tightness."""
    goals, owners, fixed = given(goal, values)
    alike = np.tile(normals, (np.size(owners), 1))
    trial = Trial(redrawn(goals, owners, fixed, _DRAWS, FromNormals(rng, len(alike), columns, alike)))
    depths, guessed = -np.log(sampling.allowed(goal, trial.scope)[::_DRAWS]), _guessed_depths(trial, goal)
    inside = (trial.excess(goal) == 0).reshape(-1, _DRAWS).any(1)
    usual = np.median(trial.tightness(goal).reshape(-1, _DRAWS), axis=1)
    trial.release()
    return np.array([np.where(inside, depths, 0), depths - guessed, usual])


def _by_suspicion(goal: Goal, values: Values, rng: np.random.Generator) -> Iterator[tuple[int, float]]:
    """Candidates with their log(1/allowed), from each band in turn.

    A band offers by turns the one whose guessed tail is heaviest, and the one whose usual draw is tightest. The
    second suits a quantity that fails by being small, whose tail no moments show.
    """
    columns, count = splitting.normals_used(goal, values), len(next(iter(values.values()), [0]))
    normals = rng.standard_normal((_DRAWS, splitting.width_of(columns)))
    at_once = max(1, sampling.draws_at_once(goal, values) // _DRAWS)
    portions = (before_the_draw(goal, values, slice(start, start + at_once)) for start in range(0, count, at_once))
    depths, excess, usual = np.hstack([_standing(goal, some, columns, normals, rng) for some in portions])
    admitted = depths > 0
    by_turns = np.argsort([-excess, -usual], axis=1, kind="stable").T.ravel()
    order = np.array(list(dict.fromkeys(by_turns.tolist())))
    bands: list[Indices] = [order[(admitted & (np.digitize(depths, _BANDS) == band))[order]] for band in _BAND_ORDER]
    return ((int(row), float(depths[row])) for rows in zip_longest(*bands) for row in rows if row is not None)


def _pilots(goal: Goal, values: Values, cost_of_a_draw: float, budget: float, rng: np.random.Generator) -> list[Pilot]:
    chosen, spent, suspects = list[int](), 0.0, list(_by_suspicion(goal, values, rng))
    costly = [suspect for suspect in suspects if suspect[1] > _COSTLY_DEPTH]
    left_out = costly[_COSTLY_PILOTS:] if costly != suspects else []
    for row, depth in (suspect for suspect in suspects if suspect not in left_out):
        cost = cost_of_a_draw * POPULATION * (1 + depth / -np.log(KEPT))
        if spent + cost <= budget * (1 if chosen else _OVERDRAFT) and len(chosen) < _MOST_PILOTS:
            chosen.append(row)
            spent += cost
    return splitting.pilots(goal, before_the_draw(goal, values, np.array(chosen)), rng) if chosen else []


def _suspects(goal: Goal, space: Space, depths: Knots, budget: float, rng: np.random.Generator) -> Values:
    """The most suspect first, and then the very first at each of the `depths`, which are values of log(1/delta)."""

    def measure(scope: Scope) -> None:
        Trial(scope).outcome(goal)
        sampling.allowed(goal, scope)

    count = int(np.clip(budget * space.draws / (_DRAWS * space.cost), *_CANDIDATES))
    deep = replace(space, draw={**space.draw, LOG_INV_DELTA: spread(LOG_INV_DELTA, depths)})
    values = thresholds.within_thresholds(goal, any_candidates(goal, deep, count, rng, measure), min(depths))
    if GROUPS in values:  # half of them get a power of ten, since a lost union bound shows at the widest
        powers = 10.0 ** rng.integers(_MOST_DECADES, size=count, endpoint=True)
        values = {**values, GROUPS: np.where(np.arange(count) % 2, powers, values[GROUPS])}
    suspects = np.array([row for row, _ in islice(_by_suspicion(goal, values, rng), _MOST_PILOTS)], int)
    if not len(suspects):
        return {}
    values = before_the_draw(goal, values, suspects)
    best = _at_each_delta(before_the_draw(goal, values, slice(_AT_EACH_DELTA)), depths)
    return {name: np.concatenate([entries, best[name]]) for name, entries in values.items()}


def _around_each_entry(finding: Finding, values: Values, space: Space, budget: float, rng: np.random.Generator) -> None:
    """One run of importance sampling for each suspect that is affordable, and a test where that shows an excess."""
    goal = finding.goal
    cost = space.cost / space.draws * (POPULATION + 2 * splitting.width_of(splitting.normals_used(goal, values)))
    affordable = int(budget / cost) or int(cost <= _OVERDRAFT * budget)
    for row in range(min(len(next(iter(values.values()))), affordable, _MOST_PILOTS)):
        one = before_the_draw(goal, values, slice(row, row + 1))
        plan: Sampling = {**sampling.plan(goal, one, int(rng.integers(2**32)), 1), "shift": [], "planes": MAX_PLANES}
        ruling, (estimate,) = estimates.test(goal, one, plan)
        if estimate > float(ruling.values[sampling.ALLOWED]):
            ruling, _ = estimates.settled(goal, one, {**plan, "seed": plan["seed"] + 1, "draws": estimates.FIRST_RUNS})
        if ruling.outcome != "satisfied":
            finding.settle(one, ruling, space.kind)
        if finding.violation or not estimate:
            return


def _in_space(finding: Finding, space: Space, depths: Knots, budget: float, rng: np.random.Generator) -> list[Pilot]:
    goal, cost_of_a_draw = finding.goal, space.cost / space.draws
    if cost_of_a_draw * POPULATION > _OVERDRAFT * budget:
        return []
    if not (values := _suspects(goal, space, depths, _CHOOSING_SHARE * budget, rng)):
        return []
    _around_each_entry(finding, values, space, _PLANES_SHARE * budget, rng)
    return [] if finding.violation else _pilots(goal, values, cost_of_a_draw, (1 - _CHOOSING_SHARE) * budget, rng)


def _at_each_delta(values: Values, depths: Knots) -> Values:
    if LOG_INV_DELTA not in values:
        return values
    every = np.unique([*depths, *values[LOG_INV_DELTA]])
    each = {name: entries.repeat(len(every), 0) for name, entries in values.items()}
    return each | {LOG_INV_DELTA: np.tile(every, len(values[LOG_INV_DELTA]))}


def _at_nearby_deltas(goal: Goal, found: Sequence[Pilot], budget: float, rng: np.random.Generator) -> list[Pilot]:
    """For the pilots that came nearest to their allowance. A count may exceed it in a narrow range of delta alone."""
    shallow = [pilot for pilot in found if len(pilot.levels) <= _FEW_LEVELS and LOG_INV_DELTA in pilot.values]
    more = []
    for pilot in sorted(shallow, key=lambda pilot: -pilot.ratio)[:_MOST_TESTS]:
        if pilot.ratio > _NEAR:
            values = _at_each_delta(pilot.values, (pilot.values[LOG_INV_DELTA] * _NEARBY).tolist())
            more += _pilots(goal, values, sampling.cost_of_a_draw(goal, pilot.values), budget, rng)
    return more


def _plan(goal: Goal, pilot: Pilot, seed: int = 0) -> Sampling:
    """The more moves a run makes, the fewer runs come first."""
    first = sampling.plan(goal, pilot.values, seed, max(estimates.FIRST_RUNS // pilot.moves, _FEWEST_RUNS))
    return {**first, "levels": pilot.levels, "steps": pilot.steps, "moves": pilot.moves}


def _is_doubtful(goal: Goal, pilot: Pilot) -> bool:
    is_cheap = estimates.cost_of_runs(goal, pilot.values, _plan(goal, pilot)) <= _ON_A_DOUBT
    return pilot.ratio > 1 or (pilot.ratio_at_most > 1 and is_cheap)


class Turn(NamedTuple):
    space: Space
    depths: Knots
    shares: float  # of the budget


def _turns(goal: Goal, spaces: Sequence[Space], tall: Sequence[Space], shallow: Knots) -> Iterator[Turn]:
    """The `tall` spaces get the largest deltas that the claim allows, where tests are cheap and sharp: a lost union
    bound shows at any delta. The cheap ones get every delta too."""

    def on_thresholds(turn: Turn, depth: float) -> Turn:
        grown = thresholds.admitting(goal, turn.space, depth)
        return Turn(grown, turn.depths, turn.shares * min(grown.cost / turn.space.cost, _GROWN_SHARES))

    for space, depth in zip(spaces, np.geomspace(DEEPEST, shallow[-1], len(spaces)), strict=True):
        yield on_thresholds(Turn(space, _LOG_INV_DELTA, _SMALLEST_SHARES if space is spaces[0] else 1), depth)
    yield from (on_thresholds(Turn(space, shallow, _TALL_SHARES), shallow[0]) for space in tall)
    deep = (thresholds.admitting(goal, space, DEEPEST) for space in tall if _is_cheap(space))
    yield from (Turn(space, _LOG_INV_DELTA, _DEEP_PILOTS) for space in deep if _is_cheap(space))


def _is_cheap(space: Space) -> bool:
    return space.cost <= _CHEAP * space.draws


def examine(
    finding: Finding, spaces: Sequence[Space], tall: Sequence[Space], budget: float, rng: np.random.Generator
) -> list[Pilot]:
    """Tries the search's tightest parameters at each delta, and suspects from each space. Gives what it measured."""
    goal, share, found, tested = finding.goal, budget / (len(spaces) + len(tall) + 1), list[Pilot](), list[Pilot]()
    shallowest = -np.log(finding.coverage[DELTA].most) if DELTA in finding.coverage else 0
    shallow = [shallowest + depth for depth in _SHALLOW]

    def test_those(are_doubtful: Callable[[Pilot], bool]) -> None:
        doubtful = [pilot for pilot in found if are_doubtful(pilot) and pilot not in tested]
        shallow_first = sorted(doubtful, key=lambda pilot: (len(pilot.levels) > _FEW_LEVELS, -_entries(pilot)))
        quickest = sorted(doubtful, key=_quickest_to_refute)
        for pilot in dict.fromkeys([*quickest[:_MOST_TESTS], *shallow_first[: _MOST_TESTS - 1]]):
            if not finding.violation:
                tested.append(pilot)
                plan = _plan(goal, pilot, int(rng.integers(2**32)))
                ruling, pilot.estimate = estimates.settled(goal, pilot.values, plan)
                if ruling.outcome != "satisfied":
                    finding.settle(pilot.values, ruling, spaces[0].kind)

    if finding.tightest is not None:
        cost = sampling.cost_of_a_draw(goal, finding.tightest)
        found += _pilots(goal, _at_each_delta(finding.tightest, _LOG_INV_DELTA), cost, share, rng)
    for space, depths, shares in _turns(goal, spaces, tall, shallow):
        test_those(lambda pilot: pilot.ratio > _GLARING)
        if finding.violation:
            return found
        found += _in_space(finding, space, depths, shares * share, rng)
    found += [] if finding.violation else _at_nearby_deltas(goal, found, share, rng)
    test_those(lambda pilot: _is_doubtful(goal, pilot))
    return found


def _entries(pilot: Pilot) -> int:
    """A larger instance has more ways to fail."""
    return sum(map(np.size, pilot.values.values()))


def _quickest_to_refute(pilot: Pilot) -> float:
    """A run wins about log(ratio), and its error grows with its levels."""
    return -float(np.log(pilot.ratio_at_most)) / np.sqrt(1 + len(pilot.levels))
