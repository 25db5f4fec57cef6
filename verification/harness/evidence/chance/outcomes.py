"""Where the possible draws are few, the probability of a failure is an exact sum over them.

That shows a failure which is too rare for the search's few draws, however small its excess.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Indices, Rows, Values
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import MAX_GENES, Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.chance.means import EXACT, MOST_OUTCOMES, Draws, every_outcome
from lemmacheck.verification.harness.evidence.chance.sampling import ALLOWED, SampledTrial, allowed, plan
from lemmacheck.verification.harness.search.chance import before_the_draw, given
from lemmacheck.verification.harness.search.shapes import allowed_sizes, distinct, priced_space, shapes
from lemmacheck.verification.harness.search.shrinking import DIGITS, rounded
from lemmacheck.verification.harness.search.trial import Outcome, Trial, in_any
from lemmacheck.verification.harness.witnesses.judge import Ruling, Sampling, judge

_SEARCHED_OUTCOMES = 64  # a shape with more is left to sampling
_SMALL_SIZES = range(2, 7)
_EXCESS = 1 + 1e-6  # the least that counts: far above the round-off of a probability


def _summable(goal: Goal, spaces: Iterable[Space]) -> list[Space]:
    """Those with a few possible draws, at the cost of going through them all. With one, the plain search is exact."""
    found, genes = [], np.full((1, MAX_GENES), 0.5)
    for space in spaces:
        fixed = SampledTrial.chosen([goal], np.zeros(1, int), space, Genes(genes, {}), 0)
        draws = every_outcome([goal], fixed.owners, fixed.__getitem__, _SEARCHED_OUTCOMES)
        if draws and (count := draws.weights.size) > 1:
            found.append(replace(space, cost=space.cost * count / space.draws, draws=count))
    return found


def spaces_to_sum(goal: Goal, along: Collection[str]) -> list[Space]:
    """Of the first shapes, and of those beside the one with the fewest draws. `along` are the sizes that matter.

    A discrete law may exceed its bound at one sample size alone, so each size that adds draws takes every small value.
    """
    first = _summable(goal, distinct(shapes([goal]), along))
    if not first:
        return []
    fewest = min(first, key=lambda space: (space.draws, space.cost))
    sizes = ({**fewest.sizes, name: size} for name in fewest.sizes if name in along for size in _SMALL_SIZES)
    beside = _summable(goal, (priced_space([goal], allowed_sizes(goal, each)) for each in sizes))
    return distinct([*first, *(space for space in beside if space.draws > fewest.draws)], along)


def exact_test(goal: Goal, values: Values, sampling: Sampling) -> Ruling:
    """Violated if the draws that fail in ball arithmetic are together more likely than the claim allows."""
    draws = every_outcome(*given(goal, values), MOST_OUTCOMES)
    if draws is None:
        return Ruling("outside", f"it has more than {MOST_OUTCOMES:,} possible draws")
    trial, chances = Trial(draws.scope), draws.weights[0]
    failing, budget = np.flatnonzero(trial.outcome(goal).violated & (chances > 0)), allowed(goal, trial.scope)[0]
    confirmed, total = list[Ruling](), 0.0
    for outcome in failing[np.argsort(-chances[failing], kind="stable")].tolist():
        if total <= _EXCESS * budget and (ruling := judge(goal, trial.values(outcome))).outcome == "violated":
            confirmed.append(ruling)
            total += chances[outcome]
    reason = f"{len(confirmed)} of the {len(chances):,} possible draws fail, with probability {total:.6g} together"
    ruling = confirmed[0] if confirmed and total > _EXCESS * budget else Ruling("satisfied")
    ruling.reason = f"At least {reason}, and {budget:.6g} may. The likeliest is shown, confirmed in ball arithmetic."
    ruling.read = [name for name in before_the_draw(goal, trial.scope.parameters) if name not in goal.solutions]
    ruling.sampling = {**sampling, "draws": len(chances), "failures": len(confirmed), "method": EXACT}
    ruling.values[ALLOWED] = f"{budget:.6g}"
    return ruling


class SummedTrial(SampledTrial):
    """A candidate is a set of fixed parameters, under each possible draw with its probability."""

    def __init__(self, fixed: Scope, draws: Draws) -> None:
        super().__init__(fixed, draws.scope, 0)
        self.chances = draws.weights

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        """Where a parameter sets the number of draws, a batch may have too many, and is sampled."""
        fixed = cls.chosen(goals, owners, space, genes, seed)
        draws = every_outcome(goals, owners, fixed.__getitem__, _SEARCHED_OUTCOMES)
        return cls(fixed, draws) if draws else SampledTrial.drawn(goals, owners, space, genes, seed)

    def _quantile(self, goal: Goal, values: Floats, rows: Rows) -> Floats:
        by_candidate = self._by_candidate(values)[rows]
        order = np.argsort(by_candidate, axis=1)
        below = np.take_along_axis(self.chances[rows], order, 1).cumsum(1)
        rank = (below[:, :-1] <= self._allowed(goal)[rows, None]).sum(1, keepdims=True)
        return np.take_along_axis(by_candidate, np.take_along_axis(order, rank, 1), 1)[:, 0]

    def slack(self, goal: Goal) -> Floats:
        """Negative where the failures exceed their allowance."""
        failing = (self.chances * self._by_candidate(self.each.outcome(goal).violated)).sum(1)
        budget = _EXCESS * self._allowed(goal)
        return np.asarray((budget - failing) / (abs(budget) + failing))

    def outcome(self, goal: Goal) -> Outcome:
        passed, failed, broken = (in_any(self._by_candidate(part)) for part in self.each.outcome(goal))
        suspect = failed & (self.slack(goal) < 0)
        return Outcome((passed | failed) & ~suspect & ~broken, suspect, broken)

    def confirm(self, goal: Goal, row: int) -> tuple[Values, Ruling]:
        found = self.values(row)
        for values in (*(rounded(found, digits, goal.setting.fixed) for digits in DIGITS), found):
            if (ruling := exact_test(goal, values, plan(goal, values, 0, 1))).outcome == "violated":
                break
        return values, ruling
