"""Functions of the formula language that run along the axis t, j or i."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.parameters import STEPS
from lemmacheck.verification.harness.claims.symbols import AXES, Symbol

if TYPE_CHECKING:
    from lemmacheck.verification.harness.claims.scope import Scope

OVER_TIME = (
    "mean_t",
    "mean_until",
    "max_t",
    "min_t",
    "first",
    "last",
    "at_best",
)  # the functions that remove the axis t
ALONG_TIME = ("next", "sum_before", "max_before")  # those that keep it


def along(axis: str, latex: str, meaning: str, rule: Callable[[Scope, Numbers], Numbers]) -> Symbol:
    """`rule(scope, values)` returns the values with that axis at length 1."""
    return Symbol(latex + " #(1)", meaning, rule, arguments=1, reduces=axis)


def extremes(axis: str, what: str) -> dict[str, Symbol]:
    place = AXES.index(axis) + 1
    return {
        f"max_{axis}": along(axis, rf"\max_{axis}", f"largest over {what}", lambda _, x: x.max(place, keepdims=True)),
        f"min_{axis}": along(axis, rf"\min_{axis}", f"smallest over {what}", lambda _, x: x.min(place, keepdims=True)),
    }


def over_index(axis: str, what: str) -> dict[str, Symbol]:
    """The sum, the largest and the smallest along j or i."""
    place = AXES.index(axis) + 1

    def total(scope: Scope, values: Numbers) -> Numbers:
        return _written_out(values, place, scope.index_length(axis)).sum(place, keepdims=True)

    return {f"sum_{axis}": along(axis, rf"\sum_{{{axis}}}", f"sum over {what}", total), **extremes(axis, what)}


def _written_out(values: Numbers, place: int, length: int) -> Numbers:
    return np.repeat(values, length, axis=place) if values.shape[place] == 1 else values


def _each_step(scope: Scope, values: Numbers) -> Numbers:
    return _written_out(values, 1, scope.index_length("t"))


def _step_numbers(scope: Scope) -> Numbers:
    return scope.constant(scope.domain.first_step + np.arange(scope.index_length("t"))).reshape(1, -1, 1, 1)


def _next(scope: Scope, values: Numbers) -> Numbers:
    """The last entry is a placeholder, which Scope cuts off."""
    return np.concatenate([values[:, 1:], values[:, -1:]], axis=1)


def _before(operation: np.ufunc, latex: str, meaning: str) -> Symbol:
    def measure(scope: Scope, values: Numbers) -> Numbers:
        running = operation.accumulate(_each_step(scope, values), axis=1)
        nothing_yet = scope.constant(np.zeros(running[:, :1].shape, int))
        return np.concatenate([nothing_yet, running[:, :-1]], axis=1)

    return Symbol(latex + r"_{k<t} \left[#1\right]_{k}", meaning, measure, "t", arguments=1)


def _mean(scope: Scope, values: Numbers) -> Numbers:
    first_steps = _each_step(scope, values)[:, : scope.length(STEPS)]  # under next(next(...)) there are fewer than T
    return first_steps.sum(1, keepdims=True) / scope.constant([first_steps.shape[1]])


def _mean_until(scope: Scope, values: Numbers, stop: Numbers) -> Numbers:
    values = _each_step(scope, values)
    kept = scope.domain.first_step + np.arange(values.shape[1])[:, None, None] <= stop
    return np.where(kept, values, scope.constant(0)).sum(1, keepdims=True) / kept.sum(1, keepdims=True)


def _at_best(scope: Scope, values: Numbers, score: Numbers) -> Numbers:
    values, score = np.broadcast_arrays(values, score, subok=True)
    if not values.shape[1]:
        return values
    best = np.take_along_axis(values, score.argmin(1, keepdims=True).astype(int), 1)
    return best + 0 * score.max(1, keepdims=True)  # undefined wherever a score is


def step_names(first: int) -> tuple[str, str]:
    """What the last step but one and the last step are called, when the first is t = 0 or t = 1."""
    return ("T", "T+1") if first else ("T-1", "T")


def in_time(first: int) -> dict[str, Symbol]:
    """The words for a run of T steps, whose T + 1 points are numbered from `first`."""
    penultimate, last = step_names(first)
    earlier = f"over the earlier steps; 0 at t = {first}"

    def at(step: object, entries: slice) -> Symbol:
        latex = rf"\left[#1\right]_{{{step}}}"
        return Symbol(latex, f"the value at t = {step}", lambda _, x: x[:, entries], arguments=1, reduces="t")

    return {
        "t": Symbol("t", "the step", _step_numbers, "t"),
        "next": Symbol(
            r"\left[#1\right]_{t+1}", f"the value one step later; t then runs to {penultimate}", _next, arguments=1
        ),
        "sum_before": _before(np.add, r"\sum", f"sum {earlier}"),
        "max_before": _before(np.maximum, r"\max", f"largest {earlier}"),
        "mean_t": along(
            "t", rf"\frac{{1}}{{T}}\sum_{{t={first}}}^{{{penultimate}}}", f"mean over t = {first}..{penultimate}", _mean
        ),
        "mean_until": Symbol(
            r"\operatorname{mean}_{t \le #2} #(1)", "mean of x over t <= y", _mean_until, arguments=2, reduces="t"
        ),
        "first": at(first, slice(1)),
        "last": at(last, slice(-1, None)),
        "at_best": Symbol(
            r"\left[#1\right]_{\arg\min_t #(2)}",
            "the value of x at the first step at which y is least",
            _at_best,
            arguments=2,
            reduces="t",
        ),
        **extremes("t", f"t = {first}..{last}"),
    }
