"""After the main search, looks where evolution in floats is blind: on thin hypotheses, at ties and under the tolerance.

The shares are of the main search's budget. They were tuned on the corpus, and affect power, never a verdict's truth.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lemmacheck.bounds.formula import Call, Comparison, Number
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import MAX_GENES, Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.like_terms import collected
from lemmacheck.verification.harness.claims.parameters import STEPS
from lemmacheck.verification.harness.claims.rewriting import ZERO, shared
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.contrapositive import ContrapositiveTrial
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.far_out import FarTrial, is_far_out
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.growth import GrowthWhileRising, grow
from lemmacheck.verification.harness.search.ladders import long_shapes
from lemmacheck.verification.harness.search.near_misses import walk_near_misses
from lemmacheck.verification.harness.search.polishing import AT_AN_OPTIMUM, BALL_COST, costs, fresh, polish, records
from lemmacheck.verification.harness.search.projection import (
    ProjectedTrial,
    is_quick,
    open_equalities,
    projected_spaces,
)
from lemmacheck.verification.harness.search.restarts import cheapest_shapes, start_afresh
from lemmacheck.verification.harness.search.round_numbers import RoundTrial, has_closed_bounds, on_bounds
from lemmacheck.verification.harness.search.scaling import ScaledTrial, handles
from lemmacheck.verification.harness.search.shapes import allowed_sizes
from lemmacheck.verification.harness.search.trial import Trial, is_a_sign
from lemmacheck.verification.harness.witnesses.judge import STRICT, Ruling

_PROJECTED_SHARE, _ROUND_SHARE, _COLLECTED_SHARE, _BALLS_SHARE = 0.4, 0.15, 0.15, 0.12
_SCALED_SHARE, _WALK_SHARE, _CONTRAPOSITIVE_SHARE, _CONTRAPOSITIVE_GROWTH = 0.4, 0.3, 0.3, 1.5
_FAR_SHARE, _FALLS_SHARE, _FALLS_STARTS = 0.5, 0.3, 3
_GROWTH_SHARE = 0.4  # for large instances on thin hypotheses
_LEAST_PROJECTED = 50_000  # the budget at any effort: with less, the few instances inside are nearly all alike
_NARROW = 0.01  # a bound on an absolute value that chance would hardly meet
_RARELY, _MOSTLY = 0.25, 0.5  # as shares of fresh instances


def search_edges(search: Search, budget: float) -> None:
    """Adds to the findings of the claim's own goals."""
    if search.refuted:
        return
    findings, first, spaces = search.own_findings, search.goals[0], cheapest_shapes(search, budget)
    thin = open_equalities(first) or any(finding.is_thin for finding in findings)
    with np.errstate(all="ignore"):
        if thin or any(map(_may_tie, findings)):
            _search_again(search, RoundTrial, spaces, _ROUND_SHARE * budget)
        if thin:
            enough = max(_PROJECTED_SHARE * budget, _LEAST_PROJECTED)
            again = _search_again(search, ProjectedTrial, projected_spaces(first, spaces), enough)
            if is_quick(first) and any(finding.met for finding in findings):
                grow(again, _GROWTH_SHARE * budget)
        if any(map(is_far_out, findings)):
            _search_again(search, FarTrial, spaces, _FAR_SHARE * budget)
        if handles(first):
            priced = [ScaledTrial.priced(first, space) for space in spaces]
            for repeated in search.tries():
                again = _search_again(search, ScaledTrial, priced, _SCALED_SHARE * budget)
                if not repeated:
                    grow(again, _GROWTH_SHARE * budget, GrowthWhileRising)
        if any(finding.tightness > 1 - AT_AN_OPTIMUM for finding in findings):
            walk_near_misses(search, _WALK_SHARE * budget)
        for finding in findings:
            polished = partial(polish, known=records(search, finding.goal))
            searches = (_search_collected, _search_centred, polished, _search_falls, _search_contrapositive)
            for step in (*searches, _judge_close_calls, _doubt_if_degenerate, _doubt_if_runs_were_short):
                if not search.refuted:
                    step(finding, spaces, budget / len(findings), search.rng)


def _may_tie(finding: Finding) -> bool:
    """Whether an exact tie, or an instance exactly on a bound, could decide the claim."""
    tight_at_a_bound = finding.tightness > 1 - AT_AN_OPTIMUM and has_closed_bounds(finding.goal)
    return finding.goal.bound.op in STRICT or not finding.has_room or tight_at_a_bound


def _search_again(search: Search, kind: type[Trial], spaces: Sequence[Space], budget: float) -> Search:
    again = search.only(search.goals)
    again.kind, again.records = kind, {}
    for finding in again.own_findings:
        finding.renew()
    if not search.refuted:
        again.run(spaces, budget)
    return again


def _search_collected(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    goal = finding.goal
    if goal.excuse or not finding.met or not (simpler := collected(goal.bound)):
        return
    search = Search([replace(goal, show=simpler, error=None)], [], [int(rng.integers(2**63))])
    search.run(spaces, _COLLECTED_SHARE * budget)
    if violation := search.own_findings[0].violation:
        finding.is_refuted_by(_completed(goal, violation.values, spaces, rng), violation.kind)


def _search_centred(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    """Drawn instances meet abs(a) <= 1e-6 only where a has no choice. Those that are moved onto a == 0 meet it too."""
    centred = _centred(finding.goal)
    if centred.given == finding.goal.given:
        return
    search = Search([centred], [], [int(rng.integers(2**63))], ProjectedTrial)
    (inner,) = search.own_findings
    inner.stands_for = finding.goal  # which has room for the round-off of a move
    search.run(projected_spaces(centred, spaces), _PROJECTED_SHARE * budget)
    if is_quick(centred):
        grow(search, _GROWTH_SHARE * budget)
    if not inner.violation:
        polish(inner, spaces, budget, rng)
    finding.violation = inner.violation


def _search_falls(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    """A bound such as margin > 0 has no ratio to follow. Along a run it has the share of its peak that it loses."""
    goal = finding.goal
    if not (is_a_sign(goal) and finding.has_room and "t" in goal.axes(goal.bound)) or goal.bound.op in ("==", "!="):
        return
    peak = shared(Call("max_before", (Call("-", goal.bound.sides[::-1]),)))
    search = Search([replace(goal, error=peak)], [], [int(rng.integers(2**63))])
    search.run(spaces, _FALLS_SHARE * budget)
    for _ in range(_FALLS_STARTS):
        start_afresh(search, list(long_shapes(search)), budget)
    grow(search, budget, GrowthWhileRising)
    finding.adopt(search.own_findings[0])


def _search_contrapositive(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    goal = finding.goal
    is_flat = not 0 < finding.tightness < 1 - AT_AN_OPTIMUM
    if not (goal.excuse or (is_flat and goal.given and goal.bound.op != "==")):
        return
    search = Search([goal], [], [int(rng.integers(2**63))], ContrapositiveTrial)
    search.run(spaces, _CONTRAPOSITIVE_SHARE * budget)
    if search.own_findings[0].met:
        grow(search, _CONTRAPOSITIVE_GROWTH * budget, GrowthWhileRising)
    finding.adopt(search.own_findings[0])


def _centred(goal: Goal) -> Goal:
    def centred(hypothesis: Comparison) -> Comparison:
        match hypothesis.sides:
            case Call("abs", (inside,)), Number(room) if 0 < room <= _NARROW and hypothesis.op not in ("==", "!="):
                return Comparison("==", inside, ZERO)
        return hypothesis

    return replace(goal, given=tuple(replace(part, comparison=centred(part.comparison)) for part in goal.given))


def _completed(goal: Goal, values: Values, spaces: Sequence[Space], rng: np.random.Generator) -> Values:
    """With the parameters that only the terms which cancelled read."""
    sizes = goal.domain.sizes_of(values)
    space = next((space for space in spaces if sizes.items() <= space.sizes.items()), spaces[0])
    drawn = Trial.drawn([goal], np.zeros(1, int), space, Genes(rng.random((1, MAX_GENES)), {}), 0).scope.supply
    trial = Trial(Scope([goal], lambda name, scope: values[name] if name in values else drawn(name, scope), [0]))
    trial.outcome(goal)
    return trial.values(0)


def _judge_close_calls(finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator) -> None:
    goal, left = finding.goal, _BALLS_SHARE * budget
    for values in on_bounds(goal, finding.tightest) if finding.tightest and not finding.tightest_is_large else ():
        is_suspect = Trial(Scope.of(goal, values)).gap_over_roundoff(goal)[0] < 0
        if is_suspect and finding.is_refuted_by(values, finding.tightest_kind):
            return
    for call in finding.close_calls.most_suspect(goal):
        overhead, each = costs(goal, call.values, spaces)
        if (cost := overhead + BALL_COST * each) > left:
            continue
        left -= cost
        if finding.is_refuted_by(call.values, call.kind) or left < BALL_COST:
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
    trial = fresh(goal, spaces[len(spaces) // 2], rng)
    pinning = [*open_equalities(goal), *(part for part in goal.comparisons if part.sides[1] == ZERO)]
    rarely_met = any((trial.excess_of(part) == 0).mean() < _RARELY for part in pinning)
    if rarely_met and trial.untied(goal).mean() > _MOSTLY:
        reason = (
            "the search met the hypotheses only on degenerate instances, where the two sides are equal. "
            "Pass another instance with on=, or state the conclusion with == if the sides are always equal"
        )
        finding.doubt = Ruling("undecided", reason)


def _doubt_if_runs_were_short(
    finding: Finding, spaces: Sequence[Space], budget: float, rng: np.random.Generator
) -> None:
    """Only short runs are moved onto an equality that a run must measure, and that chance does not meet."""
    goal, centred = finding.goal, _centred(finding.goal)
    if finding.doubt or STEPS not in finding.coverage or not open_equalities(centred) or is_quick(centred):
        return
    reached, wanted = finding.coverage[STEPS].most, allowed_sizes(goal, {STEPS: goal.domain.sizes[STEPS].most})[STEPS]
    trial = fresh(goal, spaces[len(spaces) // 2], rng)
    if reached < wanted and not all((trial.excess_of(part) == 0).any() for part in open_equalities(centred)):
        reason = (
            f"the search met an equality about the run only on runs of up to {reached:,.0f} steps. "
            f"Bound {STEPS} by a hypothesis, or leave more room, as in 1.9 <= x <= 2 for x == 2"
        )
        finding.doubt = Ruling("undecided", reason)
