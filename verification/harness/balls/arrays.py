"""NumPy arrays of balls, so that a quantity written for float arrays is also computed rigorously."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb

from lemmacheck.verification.harness.balls.ball import Ball, maximum, minimum


def _ball(value: Any) -> Ball:
    return value if type(value) is Ball else Ball(value)


def _log_add_exp(a: Any, b: Any) -> Ball:
    return maximum(a, b) + (-abs(_ball(a) - b)).exp().log1p()


def _on_balls(method: str, *arguments: str) -> np.ufunc:
    return np.frompyfunc(lambda x: getattr(_ball(x), method)(*arguments), 1, 1)


def _spectrum(function: Callable[[Any], Any], matrices: Any) -> Any:
    """LAPACK's values at the midpoints, widened by Weyl's inequality and a generous bound on its backward error."""
    middle = np.asarray(matrices).astype(float)
    radii = np.frompyfunc(lambda x: float(_ball(x).enclosure.rad()), 1, 1)(np.asarray(matrices)).astype(float)
    slack = (1e-13 * np.abs(middle) + 2 * radii + 1e-300).sum(axis=(-1, -2))[..., None]
    return np.frompyfunc(lambda value, radius: Ball(arb(value, radius)), 2, 1)(function(middle), slack)


# NumPy's own maximum compares its arguments, which cannot be done for two balls around the same number.
_UFUNCS: dict[Any, np.ufunc] = {
    np.maximum: np.frompyfunc(maximum, 2, 1),
    np.minimum: np.frompyfunc(minimum, 2, 1),
    np.logaddexp: np.frompyfunc(_log_add_exp, 2, 1),
    **{getattr(np, name): _on_balls(name) for name in ("sqrt", "exp", "log", "log1p")},
    **{getattr(np, name): _on_balls("through", name) for name in ("expm1", "tanh", "sin", "cos")},
}


def _kept(result: Any) -> Any:
    return result.view(Balls) if isinstance(result, np.ndarray) and result.dtype == object else result


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, Balls) else value


class Balls(np.ndarray):
    """An object array that stays one under NumPy's functions."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        run, arrays = getattr(_UFUNCS.get(ufunc, ufunc), method), [_plain(x) for x in inputs]
        if method == "reduce" and isinstance(axes := options.get("axis"), tuple):
            axes = tuple(axis % arrays[0].ndim for axis in axes)
            result = arrays[0]
            for axis in axes:
                result = run(result, axis=axis, keepdims=True)
            return _kept(result if options.get("keepdims") else result.squeeze(axes))
        return _kept(run(*arrays, **options))

    def __array_function__(self, function: Callable[..., Any], types: Any, args: Any, options: Any) -> Any:
        if function in (np.linalg.eigvalsh, np.linalg.svdvals):
            return _kept(_spectrum(function, *args))
        return _kept(super().__array_function__(function, types, args, options))


def balls(values: Any) -> Any:
    """Numbers, or their text, as an array of balls."""
    return np.asarray(np.frompyfunc(_ball, 1, 1)(np.asarray(values, dtype=object)), dtype=object).view(Balls)


def each(function: Callable[[Any], Any], argument: Any) -> Any:
    """Call a user's function on balls."""
    try:
        result = function(argument)
    except TypeError as error:
        raise ValueError(
            f"{getattr(function, '__name__', 'A function')} cannot be confirmed in ball arithmetic: {error}. "
            "Write it with the NumPy operations that docs/reference.md lists."
        ) from error
    return balls(result)
