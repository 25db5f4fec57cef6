"""Tests a failure probability that is far too small to count, on independent runs that each estimate it without bias.

A run splits, or draws near a known failure. Its plan says which: it has `levels`, or a `shift`.
"""

from __future__ import annotations

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.evidence.chance import splitting, tilting
from lemmacheck.verification.harness.evidence.chance.sampling import (
    ALLOWED,
    GROWTH,
    LEVEL,
    Share,
    allowed,
    cost_of_a_draw,
    entries_of_a_draw,
)
from lemmacheck.verification.harness.search.chance import before_the_draw, given, redrawn
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses.judge import Ruling, Sampling, judge
from lemmacheck.verification.harness.witnesses.schema import MAX_SAMPLED, draws_of_a_run

ESTIMATED = "estimated failure probability"  # its key among a ruling's values
FIRST_RUNS, _MOST_RUNS = 8, 512
_BETS = np.array([0.03, 0.1, 0.3, 0.6, 0.9])  # shares of its wealth that the test stakes on each run
_SIGNIFICANT = -np.log(LEVEL)  # by Markov's inequality
_BEST_ODDS = 16  # a test may cost more in proportion to the odds of the last, up to these
_NEARLY = 0.65 * _SIGNIFICANT  # from these log odds, twice the runs will do


def _log_odds(estimates: Floats, budget: float) -> float:
    """The winnings of a bet on each run that it is above the budget. If their mean is not, those average 1 at most."""
    ratios = estimates / max(budget, np.finfo(float).tiny)
    log_wealth = np.log1p(_BETS[:, None] * (ratios - 1)).sum(1)
    return float(np.logaddexp.reduce(log_wealth) - np.log(len(_BETS)))


def replayed(goal: Goal, values: Values, sampling: Sampling) -> Ruling:
    return test(goal, values, sampling)[0]


def test(goal: Goal, values: Values, sampling: Sampling) -> tuple[Ruling, Floats]:
    """Violated if the runs' estimates are significantly above the allowed probability, and balls confirm a failure."""
    rng, method = np.random.default_rng(sampling["seed"]), tilting if "shift" in sampling else splitting
    estimates, failure = method.runs(goal, values, sampling, rng)
    one = Trial(redrawn(*given(goal, values), 1, rng))
    one.outcome(goal)
    budget = float(allowed(goal, one.scope)[0])
    reason = (
        f"{len(estimates)} runs of {method.METHOD} put the failure probability at {estimates.mean():.3g}, "
        f"and {budget:.3g} may fail"
    )
    ruling = Ruling("satisfied", reason)
    if failure and _log_odds(estimates, budget) > _SIGNIFICANT:
        ruling = judge(goal, failure)
        if ruling.outcome == "violated":
            ruling.reason = (
                f"{reason}. That excess is significant at level {LEVEL:.0e}. "
                "A draw that fails is shown, confirmed in ball arithmetic."
            )
    ruling.read = [name for name in before_the_draw(goal, one.scope.parameters) if name not in goal.solutions]
    ruling.sampling = {**sampling, "failures": int((estimates > 0).sum()), "method": method.METHOD}
    ruling.values |= {ALLOWED: f"{budget:.6g}", ESTIMATED: f"{estimates.mean():.3g}"}
    return ruling, estimates


def cost_of_runs(goal: Goal, values: Values, sampling: Sampling) -> float:
    return sampling["draws"] * draws_of_a_run(sampling) * cost_of_a_draw(goal, values)


def _fits_a_witness(goal: Goal, values: Values, sampling: Sampling) -> bool:
    return sampling["draws"] * draws_of_a_run(sampling) * entries_of_a_draw(goal, values) <= MAX_SAMPLED


def settled(goal: Goal, values: Values, sampling: Sampling) -> tuple[Ruling, float]:
    """More runs, for as long as their mean may be above the allowed probability. Also gives that mean."""
    while True:
        ruling, estimates = test(goal, values, sampling)
        seen, runs = float(estimates.mean()), len(estimates)
        if ruling.outcome != "satisfied":
            return ruling, seen
        share = Share(seen, float(estimates.std() / np.sqrt(runs - 1)), float(ruling.values[ALLOWED]))
        log_odds = _log_odds(estimates, share.allowed)
        sampling = {**sampling, "seed": sampling["seed"] + 1, "draws": runs * (2 if log_odds > _NEARLY else GROWTH)}
        odds = min(np.exp(log_odds), _BEST_ODDS) if _fits_a_witness(goal, values, sampling) else 1
        is_worth = sampling["draws"] <= _MOST_RUNS and share.is_worth(cost_of_runs(goal, values, sampling), odds)
        may_be_luck = runs < FIRST_RUNS and seen > share.allowed
        if not (is_worth or may_be_luck):
            return share.at_the_end(ruling), seen
