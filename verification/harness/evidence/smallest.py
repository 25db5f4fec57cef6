"""Looks for small counterexamples, once a claim is known to be false. It affects what a page shows, and no verdict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lemmacheck.verification.harness.arrays import Indices, Values
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.job import BUDGET, Job
from lemmacheck.verification.harness.search.chance import with_chance
from lemmacheck.verification.harness.search.finding import Violation
from lemmacheck.verification.harness.search.shapes import allowed_sizes, priced_space, shapes
from lemmacheck.verification.harness.search.shrinking import simplest
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.search.variables import decoder
from lemmacheck.verification.harness.witnesses.judge import judge, work

_SMALL_WORK = 40  # the product of the sizes of a draw that can be followed by hand
_BUDGET = 0.04 * BUDGET  # for each shape that is tried


class _OneDraw(Trial):
    """A candidate is a set of fixed parameters together with one draw of the random ones."""

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        supply = with_chance(decoder(goals[0], space, genes), np.random.default_rng([seed, 1]))
        return cls(Scope(goals, supply, owners), lenient=False)


def _violation_in(job: Job, goal: Goal, space: Space, kind: type[Trial] = Trial) -> Violation | None:
    search = replace(job, witnesses=()).search([goal], [], kind)
    search.run([space], _BUDGET)
    return search.own_findings[0].violation


def smallest_violation(job: Job, goal: Goal, violation: Violation) -> Violation:
    """Each size in turn is taken to its least value, or else halved, for as long as the claim still fails."""
    first = shapes([goal])[0].sizes
    for name in first:
        while (size := (sizes := {**first, **goal.domain.sizes_of(violation.values)})[name]) > first[name]:
            smaller = (allowed_sizes(goal, {**sizes, name: less}) for less in dict.fromkeys((first[name], size // 2)))
            found = (_violation_in(job, goal, priced_space([goal], each)) for each in smaller)
            better = next(filter(None, found), None)
            if not better or work(goal, better.values) >= work(goal, violation.values):
                break
            violation = better
    return violation


def small_draw(job: Job, goal: Goal) -> Values | None:
    """One on which the conclusion of a probability claim fails, in the first small space that has one."""
    certain = replace(goal, budget=None)
    for space in (space for space in shapes([goal]) if np.prod([*space.sizes.values()]) <= _SMALL_WORK):
        if violation := _violation_in(job, certain, replace(space, cost=space.cost / space.draws, draws=1), _OneDraw):
            return _simplified(certain, {name: violation.values[name] for name in violation.ruling.read})
    return None


def _simplified(goal: Goal, values: Values) -> Values:
    """The draw stays as it is, since some of its parts may be functions of others."""
    drawn = {name: entries for name, entries in values.items() if goal.parameters[name].random}
    fixed = simplest(
        goal,
        {name: entries for name, entries in values.items() if name not in drawn},
        lambda candidates: Trial.violating(goal, [{**drawn, **candidate} for candidate in candidates]),
        lambda candidate: judge(goal, {**drawn, **candidate}).outcome == "violated",
    )
    return {**drawn, **fixed}
