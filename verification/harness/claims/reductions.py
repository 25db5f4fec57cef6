"""Functions of the formula language that run along the axis t, j or i."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from lemmacheck.verification.harness.claims.domain import AXES, Symbol


def along(axis: str, latex: str, meaning: str, rule: Callable[[Any, Any], Any]) -> Symbol:
    """`rule(scope, values)` returns the values with that axis at length 1."""
    return Symbol(latex + " #(1)", meaning, rule, arguments=1, reduces=axis)


def extremes(axis: str, what: str) -> dict[str, Symbol]:
    place = AXES.index(axis) + 1
    return {
        f"max_{axis}": along(axis, rf"\max_{axis}", f"largest over {what}", lambda _, x: x.max(place, keepdims=True)),
        f"min_{axis}": along(axis, rf"\min_{axis}", f"smallest over {what}", lambda _, x: x.min(place, keepdims=True)),
    }


def _steps(scope: Any) -> int:
    return int(float(scope["T"][0]))


def _each_step(scope: Any, values: Any) -> Any:
    return np.repeat(values, _steps(scope) + 1, axis=1) if values.shape[1] == 1 else values


def _before(operation: np.ufunc, latex: str, meaning: str) -> Symbol:
    def measure(scope: Any, values: Any) -> Any:
        running = operation.accumulate(_each_step(scope, values), axis=1)
        return np.concatenate([scope.constant(np.zeros(running[:, :1].shape, int)), running[:, :-1]], axis=1)

    return Symbol(
        latex + r"_{k<t} \left[#1\right]_{k}", f"{meaning} over the earlier steps; 0 at t = 1", measure, "t", 1
    )


def _mean(scope: Any, values: Any) -> Any:
    values = _each_step(scope, values)  # under next(next(...)) they end before T
    return values[:, : _steps(scope)].sum(1, keepdims=True) / scope.constant([min(_steps(scope), values.shape[1])])


def _mean_until(scope: Any, values: Any, stop: Any) -> Any:
    values = _each_step(scope, values)
    kept = np.arange(1, values.shape[1] + 1)[:, None, None] <= stop
    return (values * kept).sum(1, keepdims=True) / kept.sum(1, keepdims=True)


IN_TIME = {
    "t": Symbol(
        "t", "the step", lambda scope: scope.constant(np.arange(1, _steps(scope) + 2)).reshape(1, -1, 1, 1), "t"
    ),
    "next": Symbol(
        r"\left[#1\right]_{t+1}",
        "the value one step later; t then runs to T",
        lambda _, x: np.concatenate([x[:, 1:], x[:, -1:]], axis=1),
        arguments=1,
    ),
    "sum_before": _before(np.add, r"\sum", "sum"),
    "max_before": _before(np.maximum, r"\max", "largest"),
    "mean_t": along("t", r"\frac{1}{T}\sum_{t=1}^{T}", "mean over t = 1..T", _mean),
    "mean_until": Symbol(r"\operatorname{mean}_{t \le #2} #(1)", "mean over the first steps", _mean_until, "", 2, "t"),
    "first": Symbol(r"\left[#1\right]_{1}", "the value at t = 1", lambda _, x: x[:, :1], "", 1, "t"),
    "last": Symbol(r"\left[#1\right]_{T+1}", "the value at t = T+1", lambda _, x: x[:, -1:], "", 1, "t"),
    **extremes("t", "t = 1..T+1"),
}
