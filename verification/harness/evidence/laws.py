"""With a declared law a probability claim becomes a certain one: a bound on its exact failure probability."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from lemmacheck.bounds import Binomial, Hypothesis
from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, names, parse_expression
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.claims.scope import Instance, Scope
from lemmacheck.verification.harness.evidence.sampling import LEVEL, fresh_trials

DRAWS, _WIDTH = 2000, 40  # that a law is compared with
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


def require_agreement(goal: Goal, law: Binomial, seed: int) -> float:
    """A wrong law would decide a different claim. Gives its distance from real draws, if that is within the DKW bound.

    It is compared on one input, and on three orthogonal ones unless the hypotheses rule those out.
    """
    distances, about_inputs = [], [part for part in goal.comparisons if {*names(part)} <= {"n", "multiplicity"}]
    for inputs in ([[0.6, 0.8]], np.eye(3).tolist()):
        instance = _plain_instance(goal, inputs)
        (trial,) = fresh_trials(bare := replace(goal, given=()), instance, DRAWS, seed)
        if len(inputs) > 1 and any(trial.excess_of(part)[0] > 0 for part in about_inputs):
            continue
        seen = np.sort(trial.scope.value(goal.expand(parse_expression(law.symbol))).reshape(DRAWS, -1).max(1))
        levels = {**{name: values.repeat(DRAWS, 0) for name, values in instance.items()}, _LEVEL.name: seen + 1e-9}
        declared = Scope.of(bare, levels).value(goal.expand(_failure(law, _LEVEL, True))).ravel()
        distances.append(float(abs(declared - (1 - np.searchsorted(seen, seen + 1e-9) / DRAWS)).max()))
        if not distances[-1] <= np.sqrt(np.log(2 / LEVEL) / (2 * DRAWS)):
            several = " on 3 orthogonal inputs. Give it copies='n', or the claim the hypothesis one_input. Or else"
            raise ValueError(
                f"The declared law of {law.symbol} is off by {distances[-1]:.2f} in distribution from {DRAWS} real "
                f"draws at m = {_WIDTH}{several if len(inputs) > 1 else '. Correct `law`, or'} remove the law to check "
                "by sampling alone."
            )
    return max(distances)


def _plain_instance(goal: Goal, inputs: list[list[float]]) -> Instance:
    ones, axes = [1] * len(inputs), np.eye(len(inputs[0]))
    plain = {"m": _WIDTH, "sample.inputs": inputs, "sample.labels": ones, "sample.counts": ones, "T": 1}
    plain |= dict.fromkeys(("x_norm", "log_inv_delta", "eta", "loss_scale", "loss_steepness"), 1)
    plain |= dict.fromkeys(("R1", "reach", *goal.free), 0.7)
    plain |= {"loss_kind": 0, "loss_shift": 0, "field_gain": 0, "field.offset": axes[:1], "field.matrix": axes}
    return {name: np.array([value], float) for name, value in plain.items()}
