"""With a declared law a probability claim becomes a certain one: a bound on its exact failure probability."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from lemmacheck.bounds import Binomial, Hypothesis
from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, names, parse_expression
from lemmacheck.verification.harness.evidence.sampling import LEVEL, fresh_trials
from lemmacheck.verification.harness.goal import Condition, Goal
from lemmacheck.verification.harness.scope import Instance, Scope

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
    whole = tuple(names(*map(parse_expression, (law.trials, law.copies))))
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


def require_agreement(goal: Goal, law: Binomial, instance: Instance, seed: int, draws: int = 2000) -> float:
    """How far the declared law is from real draws on one input, within the Dvoretzky-Kiefer-Wolfowitz bound."""
    (trial,) = fresh_trials(goal, instance, draws, seed)
    seen = np.sort(trial.scope.value(goal.expand(parse_expression(law.symbol))).reshape(draws, -1)[:, 0])
    levels = {**{name: values[:1].repeat(draws, 0) for name, values in instance.items()}, _LEVEL.name: seen + 1e-9}
    declared = Scope.of(goal, levels).value(goal.expand(_failure(law, _LEVEL, True))).ravel()
    distance = float(abs(declared - (1 - np.searchsorted(seen, seen + 1e-9) / draws)).max())
    if not distance <= np.sqrt(np.log(2 / LEVEL) / (2 * draws)):
        raise ValueError(
            f"The declared law of {law.symbol} is off by {distance:.2f} in distribution from {draws} real draws at "
            f"m = {instance['m'][0]:g}. Correct `law`, or remove it to check by sampling alone."
        )
    return distance
