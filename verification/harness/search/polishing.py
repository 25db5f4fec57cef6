"""Chooses the instances that are polished, and judges what comes of each.

The numbers below were tuned on the corpus, and affect power, never a verdict's truth.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

import numpy as np

from lemmacheck.bounds.formula import walk
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.coordinates import Coordinates
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import MAX_GENES, Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.driver import Aim, Search
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.round_numbers import on_bounds
from lemmacheck.verification.harness.search.shapes import BATCH_COST, priced_space, step_cost
from lemmacheck.verification.harness.search.slsqp import MOST_NUMBERS, Polish, touches
from lemmacheck.verification.harness.search.trend import NEAR
from lemmacheck.verification.harness.search.trial import Trial, divisors
from lemmacheck.verification.harness.witnesses.judge import STRICT, Ruling, judge
from lemmacheck.verification.harness.witnesses.recognition import with_recognised

_POLISH_SHARE = 0.4  # of the main search's budget

# Costs, in evaluations of a tiny instance: fitted to timings.
_NODE_COST = 1.5  # of each operation of the formulas, on a batch of any size
BALL_COST = 800  # of an instance in balls, over its cost in floats

_MOST_BATCHES, _LEAST_BATCHES = 80, 8  # of one polish
_DRAWN = 100  # the instances from which a fresh start is chosen
_TAMING = 0.2  # the power that takes the numbers of a start towards 1
AT_AN_OPTIMUM = 1e-6  # how well SLSQP locates the point of a tie

Start = tuple[Values, str]  # an instance, and its kind


def costs(goal: Goal, values: Values, spaces: Sequence[Space]) -> tuple[float, float]:
    """Of a batch, whatever its size, and of each instance in it."""
    sizes = {**spaces[0].sizes, **goal.domain.sizes_of(values)}
    nodes = len({node for part in (goal.conclusion, *goal.comparisons) for node in walk(part)})
    space = priced_space([goal], sizes)
    return space.overhead * BATCH_COST + step_cost(space) + _NODE_COST * nodes, space.cost


def fresh(goal: Goal, space: Space, rng: np.random.Generator) -> Trial:
    return Trial.drawn([goal], np.zeros(_DRAWN, int), space, Genes(rng.random((_DRAWN, MAX_GENES)), {}), 0)


def records(search: Search, goal: Goal) -> Iterator[Start]:
    """The best instance under each of its aims that came near a violation. That at the hypotheses' limits is first."""
    aims = [Aim(goal, divisor) for divisor in dict.fromkeys(reversed(divisors(goal)))]
    for _, home, genes in (search.records[aim] for aim in aims if aim in search.records):
        trial = home.trial([goal], np.zeros(1, int), genes[None], home.space)
        if trial.outcome(goal).passed[0] and trial.tightness(goal)[0] > NEAR:
            yield trial.values(0), home.space.kind


def _fresh_starts(goal: Goal, spaces: Sequence[Space], rng: np.random.Generator) -> Iterator[Start]:
    """Each is the best of a few fresh instances, mostly with their numbers taken towards 1."""
    for turn in count():
        space = spaces[int(rng.random() ** 2 * len(spaces))]  # the first are the cheapest
        trial = fresh(goal, space, rng)
        trial.outcome(goal)
        if turn % 3 != 1:
            drawn = Coordinates(goal, dict(trial.scope.parameters))
            tamed = np.sign(drawn.start) * abs(drawn.start) ** _TAMING
            trial = Trial(Scope.of(goal, drawn.holding(tamed.clip(drawn.least, drawn.most))))
        yield trial.values(int(trial.score(goal, None, slice(None)).argmin())), space.kind


def polish(
    finding: Finding,
    spaces: Sequence[Space],
    budget: float,
    rng: np.random.Generator,
    known: Iterable[Start] = (),
) -> None:
    """From the search's best and from fresh instances, and then with as much again from those that are `known`."""
    best = finding.tightest or finding.nearest
    is_small = best and sum(map(np.size, best.values())) <= 2 * MOST_NUMBERS
    first = [(best, finding.tightest_kind or spaces[0].kind)] if best and is_small else []
    for starts in (chain(first, _fresh_starts(finding.goal, spaces, rng)), known):
        if not finding.violation:
            _polish_each(finding, starts, spaces, _POLISH_SHARE * budget, rng)


def _polish_each(
    finding: Finding, starts: Iterable[Start], spaces: Sequence[Space], left: float, rng: np.random.Generator
) -> None:
    goal = finding.goal
    aims = [goal.scale, *divisors(goal)]
    for turn, (start, kind) in enumerate(starts):
        numbers, (overhead, each) = len(Coordinates(goal, start).slots), costs(goal, start, spaces)
        cost = overhead + (numbers + 1) * each
        left -= 2 * overhead + _DRAWN * each * bool(turn)
        if 0 < numbers <= MOST_NUMBERS and (batches := int(min(left / cost, _MOST_BATCHES))) >= _LEAST_BATCHES:
            one = Polish(goal, start, aims[int(rng.integers(len(aims))) * (turn % 2)], batches)
            one.run()
            left -= (batches - one.left) * cost
            if one.best:
                left -= BALL_COST * each * _settle(finding, one.best, kind)
        if left <= _LEAST_BATCHES * BATCH_COST or finding.violation:
            return


def _settle(finding: Finding, values: Values, kind: str) -> int:
    """Judges a polished instance, with its neighbours on bounds and in closed form. Returns how many were judged."""
    goal, judged = finding.goal, 0
    exact = with_recognised(values, AT_AN_OPTIMUM) if goal.bound.op in STRICT else values
    for candidate in [values, *on_bounds(goal, values), *[exact] * (exact is not values)]:
        trial = Trial(Scope.of(goal, candidate))
        if trial.excess(goal)[0] == 0 and trial.gap_over_roundoff(goal)[0] < (goal.bound.op in STRICT):
            judged += 1
            if finding.is_refuted_by(candidate, kind):
                return judged
    if goal.bound.op in STRICT and not finding.doubt and touches(goal, values):
        reason = f"the sides of {text(goal.show)} seem to touch, so that it needs <= or >=. They agree to round-off"
        finding.doubt = Ruling("undecided", reason, values=judge(goal, values).values)
    if finding.met:
        finding.record(Trial(Scope.of(goal, values)), kind)
    elif not finding.doubt and not finding.overflowed:
        reason = "the hypotheses can be met, but only a numerical solver met them, on too few instances for a verdict"
        finding.doubt = Ruling("undecided", reason)
    return judged
