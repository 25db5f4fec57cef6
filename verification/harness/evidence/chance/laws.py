"""With a declared law a probability claim becomes a certain one: a bound on its exact failure probability."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from lemmacheck.bounds.claim import Binomial, Hypothesis
from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, names, parse_expression
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.domain import Laws
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.chance.sampling import LEVEL
from lemmacheck.verification.harness.search.chance import given, redrawn

DRAWS = 2000  # that a law is compared with
_JUST_ABOVE = 1e-9  # so that round-off puts no level below the value that it was taken from
_LEVEL = Name("quantile")


def _failure(law: Binomial, bound: Expression, upper: bool) -> Expression:
    """The probability that some copy is above the bound, or below it."""
    trials, p, times, copies = map(parse_expression, (law.trials, law.p, law.times, law.copies))
    steps, mean = Call("/", (bound, times)), Call("*", (trials, p))
    one = Call("binomial_above" if upper else "binomial_below", (steps, trials, p))
    if law.centred:
        high, low = (Call(sign, (mean, steps)) for sign in "+-")
        one = Call("+", (Call("binomial_above", (high, trials, p)), Call("binomial_below", (low, trials, p))))
    return Call("any_of", (one, copies))


def _bound(goal: Goal, law: Binomial) -> tuple[Expression, bool] | None:
    """The bound on the random symbol, and whether it is an upper one."""
    random, (small, great) = parse_expression(law.symbol), goal.show.sides
    if goal.show.op in ("<=", ">=") and (small == random or (great == random and not law.centred)):
        return (great, True) if small == random else (small, False)
    return None


def exact(goal: Goal, law: Binomial) -> Goal | None:
    """None where the conclusion is not a bound on the random symbol alone."""
    if (bound := _bound(goal, law)) is None or goal.budget is None:
        return None
    counts = names(*map(parse_expression, (law.trials, law.copies)))
    whole = tuple(dict.fromkeys([*counts, *goal.whole]))
    show = Comparison("<=", _failure(law, *bound), goal.budget)
    return replace(goal, name=goal.name or "failure probability", show=show, budget=None, error=None, whole=whole)


def quantile(goal: Goal, law: Binomial) -> Goal | None:
    """The same claim as "every level that is passed too often is within the bound", whose ratio is quantile / bound."""
    if (found := _bound(goal, law)) is None or (certain := exact(goal, law)) is None or not found[1]:
        return None
    often = Condition(Hypothesis("quantile"), Comparison(">", _failure(law, _LEVEL, True), certain.show.right))
    return replace(
        certain,
        name="quantile",
        given=(*goal.given, often),
        show=Comparison("<=", _LEVEL, found[0]),
        free={**goal.free, _LEVEL.name: found[0]},
    )


def require_agreement(goal: Goal, law: Binomial, support: Laws, seed: int) -> float:
    """A wrong law would decide a different claim. Gives its distance from real draws, if the DKW bound allows it."""
    distances = []
    for remedy, values in support.probes(goal).items():
        distances.append(_distance(replace(goal, given=()), law, values, seed))
        if not distances[-1] <= np.sqrt(np.log(2 / LEVEL) / (2 * DRAWS)):
            raise ValueError(
                f"The declared law of {law.symbol} is off by {distances[-1]:.2f} in distribution from {DRAWS} real "
                f"draws {remedy} remove the law to check by sampling alone."
            )
    return max(distances)


def _distance(goal: Goal, law: Binomial, values: Values, seed: int) -> float:
    """The largest difference between the declared chance of exceeding a level and the share of draws that do."""
    scope = redrawn(*given(goal, values), DRAWS, [seed, 0])
    seen = np.sort(scope.value(goal.expand(parse_expression(law.symbol))).reshape(DRAWS, -1).max(1))
    levels = seen + _JUST_ABOVE
    at_levels = {**{name: entries.repeat(DRAWS, 0) for name, entries in values.items()}, _LEVEL.name: levels}
    declared = Scope.of(goal, at_levels).value(goal.expand(_failure(law, _LEVEL, upper=True))).ravel()
    return float(abs(declared - (1 - np.searchsorted(seen, levels) / DRAWS)).max())
