"""After the main search, looks where evolution in floats is blind: on thin hypotheses, at ties and under the tolerance.

The shares are of the main search's budget. They were tuned on the corpus, and affect power, never a verdict's truth.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from lemmacheck.bounds.formula import Call, Comparison, Number, walk
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.coordinates import Coordinates
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import MAX_GENES, Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.like_terms import collected
from lemmacheck.verification.harness.claims.parameters import STEPS
from lemmacheck.verification.harness.claims.rewriting import ZERO
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.contrapositive import ContrapositiveTrial
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.finding import Finding, Violation
from lemmacheck.verification.harness.search.growth import grow
from lemmacheck.verification.harness.search.near_misses import walk_near_misses
from lemmacheck.verification.harness.search.polish import MOST_NUMBERS, Polish, touches
from lemmacheck.verification.harness.search.projection import (
    ProjectedTrial,
    is_quick,
    open_equalities,
    projected_spaces,
)
from lemmacheck.verification.harness.search.round_numbers import RoundTrial, has_closed_bounds, on_bounds
from lemmacheck.verification.harness.search.shapes import priced_space
from lemmacheck.verification.harness.search.trial import Trial, divisors, is_a_sign
from lemmacheck.verification.harness.witnesses.judge import STRICT, Ruling, judge
from lemmacheck.verification.harness.witnesses.recognition import with_recognised

_PROJECTED_SHARE, _ROUND_SHARE, _COLLECTED_SHARE, _POLISH_SHARE, _BALLS_SHARE = 0.4, 0.15, 0.15, 0.4, 0.12
_WALK_SHARE, _CONTRAPOSITIVE_SHARE, _CONTRAPOSITIVE_GROWTH = 0.3, 0.3, 1.0
_GROWTH_SHARE = 0.4  # for large instances on thin hypotheses

# Costs, in evaluations of a tiny instance: fitted to timings.
_BATCH_COST, _NODE_COST, _STEP_COST = 200, 1.5, 15  # of any batch, of each operation of its formulas, and of a step
_BALL_COST = 800  # of an instance in balls, over its cost in floats

_MOST_BATCHES, _LEAST_BATCHES = 80, 8  # of one polish
_DRAWN = 100  # the instances from which a fresh start is chosen
_TAMING = 0.2  # the power that takes the numbers of a start towards 1
_AT_AN_OPTIMUM = 1e-6  # how well SLSQP locates the point of a tie
_NARROW = 0.01  # a bound on an absolute value that chance would hardly meet
_RARELY, _MOSTLY = 0.25, 0.5  # as shares of fresh instances


def search_edges(search: Search, spaces: Sequence[Space], budget: float) -> None:
    """Adds to the findings of the claim's own goals."""
    if search.refuted:
        return
    findings, first = search.own_findings, search.goals[0]
    thin = open_equalities(first) or any(finding.is_thin for finding in findings)
    with np.errstate(all="ignore"):
        if thin or any(map(_may_tie, findings)):
            _search_again(search, RoundTrial, spaces, _ROUND_SHARE * budget)
        if thin:
            again = _search_again(search, ProjectedTrial, projected_spaces(first, spaces), _PROJECTED_SHARE * budget)
            if is_quick(first) and any(finding.met for finding in findings):
                grow(again, _GROWTH_SHARE * budget)
        if any(finding.tightness > 1 - _AT_AN_OPTIMUM for finding in findings):
            walk_near_misses(search, _WALK_SHARE * budget)
        for finding in findings:
            searches = (_search_collected, _search_centred, _polish, _search_contrapositive)
            for step in (*searches, _judge_close_calls, _doubt_if_degenerate):
                if not search.refuted:
                    step(finding, spaces, budget / len(findings), search.rng)


def _may_tie(finding: Finding) -> bool:
    """Whether an exact tie, or an instance exactly on a bound, could decide the claim."""
    tight_at_a_bound = finding.tightness > 1 - _AT_AN_OPTIMUM and has_closed_bounds(finding.goal)
    return finding.goal.bound.op in STRICT or not finding.has_room or tight_at_a_bound


def _search_again(search: Search, kind: type[Trial], spaces: Sequence[Space], budget: float) -> Search:
    again = search.only(search.goals)
    again.kind, again.records = kind, {}
    if not search.refuted:
        again.run(spaces, budget)
    return again


def _refutes(finding: Finding, values: Values, kind: str) -> bool:
    if (ruling := judge(finding.goal, values)).outcome == "violated":
        finding.violation = Violation(values, ruling, kind)
    return finding.violation is not None


def _search_collected(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    goal = finding.goal
    if goal.excuse or not finding.met or not (simpler := collected(goal.bound)):
        return
    search = Search([replace(goal, show=simpler, error=None)], [], [int(rng.integers(2**63))])
    search.run(spaces, _COLLECTED_SHARE * budget)
    if violation := search.own_findings[0].violation:
        _refutes(finding, _completed(goal, violation.values, spaces, rng), violation.kind)


def _search_centred(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    """Drawn instances meet abs(a) <= 1e-6 only where a has no choice. Those that are moved onto a == 0 meet it too."""
    goal = finding.goal
    given = tuple(replace(part, comparison=_centred(part.comparison)) for part in goal.given)
    if given == goal.given:
        return
    centred = replace(goal, given=given)
    search = Search([centred], [], [int(rng.integers(2**63))], ProjectedTrial)
    search.run(projected_spaces(centred, spaces), _PROJECTED_SHARE * budget)
    if is_quick(centred):
        grow(search, _GROWTH_SHARE * budget)
    (inner,) = search.own_findings
    if not inner.violation:
        _polish(inner, spaces, budget, rng)
    if inner.violation:
        _refutes(finding, inner.violation.values, inner.violation.kind)


def _search_contrapositive(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    goal = finding.goal
    is_flat = not 0 < finding.tightness < 1 - _AT_AN_OPTIMUM
    if not (goal.excuse or (is_flat and goal.given and goal.bound.op != "==")):
        return
    search = Search([goal], [], [int(rng.integers(2**63))], ContrapositiveTrial)
    search.run(spaces, _CONTRAPOSITIVE_SHARE * budget)
    if search.own_findings[0].met:
        grow(search, _CONTRAPOSITIVE_GROWTH * budget)
    finding.violation = search.own_findings[0].violation


def _centred(hypothesis: Comparison) -> Comparison:
    match hypothesis.sides:
        case Call("abs", (inside,)), Number(room) if 0 < room <= _NARROW and hypothesis.op not in ("==", "!="):
            return Comparison("==", inside, ZERO)
    return hypothesis


def _completed(goal: Goal, values: Values, spaces: Sequence[Space], rng: np.random.Generator) -> Values:
    """With the parameters that only the terms which cancelled read."""
    sizes = goal.domain.sizes_of(values)
    space = next((space for space in spaces if sizes.items() <= space.sizes.items()), spaces[0])
    drawn = Trial.drawn([goal], np.zeros(1, int), space, Genes(rng.random((1, MAX_GENES)), {}), 0).scope.supply
    trial = Trial(Scope([goal], lambda name, scope: values[name] if name in values else drawn(name, scope), [0]))
    trial.outcome(goal)
    return trial.values(0)


def _cost(goal: Goal, values: Values, spaces: Sequence[Space]) -> tuple[float, float]:
    """Of a batch, whatever its size, and of each instance in it."""
    sizes = {**spaces[0].sizes, **goal.domain.sizes_of(values)}
    nodes = len({node for part in (goal.conclusion, *goal.comparisons) for node in walk(part)})
    space = priced_space([goal], sizes)
    steps = sizes.get(STEPS, 0) * bool(space.run_cost)
    return space.overhead * (_BATCH_COST + _STEP_COST * steps) + _NODE_COST * nodes, space.cost


def _fresh(goal: Goal, space: Space, rng: np.random.Generator) -> Trial:
    return Trial.drawn([goal], np.zeros(_DRAWN, int), space, Genes(rng.random((_DRAWN, MAX_GENES)), {}), 0)


def _starts(finding: Finding, spaces: Sequence[Space], rng: np.random.Generator) -> Iterator[tuple[Values, str]]:
    """The search's best, and then the best of a few fresh instances, mostly with their numbers taken towards 1."""
    goal = finding.goal
    if (best := finding.tightest or finding.nearest) and sum(map(np.size, best.values())) <= 2 * MOST_NUMBERS:
        yield best, finding.tightest_kind or spaces[0].kind
    for turn in count():
        space = spaces[int(rng.random() ** 2 * len(spaces))]  # the first are the cheapest
        trial = _fresh(goal, space, rng)
        trial.outcome(goal)
        if turn % 3 != 1:
            drawn = Coordinates(goal, dict(trial.scope.parameters))
            tamed = np.sign(drawn.start) * abs(drawn.start) ** _TAMING
            trial = Trial(Scope.of(goal, drawn.holding(tamed.clip(drawn.least, drawn.most))))
        yield trial.values(int(trial.score(goal, None, slice(None)).argmin())), space.kind


def _polish(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    goal, left = finding.goal, _POLISH_SHARE * budget
    aims = [goal.scale, *divisors(goal)]
    for turn, (start, kind) in enumerate(_starts(finding, spaces, rng)):
        numbers, (overhead, each) = len(Coordinates(goal, start).slots), _cost(goal, start, spaces)
        cost = overhead + (numbers + 1) * each
        left -= 2 * overhead + _DRAWN * each * bool(turn)
        if 0 < numbers <= MOST_NUMBERS and (batches := int(min(left / cost, _MOST_BATCHES))) >= _LEAST_BATCHES:
            polish = Polish(goal, start, aims[int(rng.integers(len(aims))) * (turn % 2)], batches)
            polish.run()
            left -= (batches - polish.left) * cost
            if polish.best:
                left -= _BALL_COST * each * _settle(finding, polish.best, kind)
        if left <= _LEAST_BATCHES * _BATCH_COST or finding.violation:
            return


def _settle(finding: Finding, values: Values, kind: str) -> int:
    """Judges a polished instance, with its neighbours on bounds and in closed form. Returns how many were judged."""
    goal, judged = finding.goal, 0
    exact = with_recognised(values, _AT_AN_OPTIMUM) if goal.bound.op in STRICT else values
    for candidate in [values, *on_bounds(goal, values), *[exact] * (exact is not values)]:
        trial = Trial(Scope.of(goal, candidate))
        if trial.excess(goal)[0] == 0 and trial.gap_over_roundoff(goal)[0] < (goal.bound.op in STRICT):
            judged += 1
            if _refutes(finding, candidate, kind):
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


def _judge_close_calls(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    goal, left = finding.goal, _BALLS_SHARE * budget
    for values in on_bounds(goal, finding.tightest) if finding.tightest and not finding.tightest_is_large else ():
        if Trial(Scope.of(goal, values)).gap_over_roundoff(goal)[0] < 0 and _refutes(
            finding, values, finding.tightest_kind
        ):
            return
    for call in finding.close_calls.most_suspect(goal):
        overhead, each = _cost(goal, call.values, spaces)
        if (cost := overhead + _BALL_COST * each) > left:
            continue
        left -= cost
        if _refutes(finding, call.values, call.kind) or left < _BALL_COST:
            return


def _doubt_if_degenerate(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    """If a hypothesis pins a quantity, and the sides were equal wherever it was met, though they mostly differ.

    A conclusion such as flips <= 0 is a tie wherever it is true.
    """
    goal = finding.goal
    if finding.has_room or not finding.met or finding.doubt or goal.bound.op == "==":
        return
    if is_a_sign(goal):
        return
    trial = _fresh(goal, spaces[len(spaces) // 2], rng)
    pinning = [*open_equalities(goal), *(part for part in goal.comparisons if part.sides[1] == ZERO)]
    rarely_met = any((trial.excess_of(part) == 0).mean() < _RARELY for part in pinning)
    if rarely_met and trial.untied(goal).mean() > _MOSTLY:
        reason = (
            "the search met the hypotheses only on degenerate instances, where the two sides are equal. "
            "Pass another instance with on=, or state the conclusion with == if the sides are always equal"
        )
        finding.doubt = Ruling("undecided", reason)
