"""NumPy arrays of balls, so that a quantity written for float arrays is also computed rigorously."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.ball import Ball, Undecided, maximum, minimum, operand
from lemmacheck.verification.harness.balls.holes import leaving_holes

_LAPACK_ERROR = 1e-13  # a generous bound on its backward error, as a share of the entries' absolute sum
_SMALLEST = 1e-300  # allowed for in each entry, against underflow
_LARGEST_COUNT = 100_000


def _exactly(value: object) -> Ball:
    return value if type(value) is Ball else Ball(value)


def _log_add_exp(a: Ball | float, b: Ball | float) -> Ball:
    return maximum(a, b) + (-abs(operand(a) - b)).exp().log1p()


def _sign(value: Ball | float) -> Ball:
    """Around zero it encloses all three signs."""
    try:
        return Ball(operand(value).sign())
    except Undecided:
        return Ball(arb(0, 1))


def _on_balls(method: str, *arguments: str) -> np.ufunc:
    return np.frompyfunc(lambda x: getattr(operand(x), method)(*arguments), 1, 1)


def _spectrum(function: Callable[..., Numbers], matrices: Numbers) -> Numbers:
    """LAPACK's values at the midpoints, widened by Weyl's inequality and by its own error. Exact for a zero matrix."""
    entries = np.asarray(matrices)
    middle = entries.astype(float)
    if not np.isfinite(middle).all():
        raise Undecided("a matrix is too large for its spectrum to be enclosed")
    radii = np.vectorize(lambda x: float(operand(x).enclosure.rad()), otypes=[float])(entries)
    slack = (_LAPACK_ERROR * np.abs(middle) + 2 * radii + _SMALLEST).sum(axis=(-1, -2))[..., None]
    enclosed = np.frompyfunc(lambda value, radius: Ball(arb(value, radius)), 2, 1)(function(middle), slack)
    is_zero = np.vectorize(lambda x: operand(x).is_zero, otypes=[bool])(entries).all(axis=(-1, -2))[..., None]
    return np.where(is_zero, np.array(Ball(0)), enclosed)


# NumPy's own maximum compares its arguments, which cannot be done for two balls around the same number.
_UFUNCS: dict[np.ufunc, np.ufunc] = {
    np.maximum: np.frompyfunc(leaving_holes(maximum), 2, 1),
    np.minimum: np.frompyfunc(leaving_holes(minimum), 2, 1),
    np.sign: np.frompyfunc(_sign, 1, 1),
    np.logaddexp: np.frompyfunc(_log_add_exp, 2, 1),
    **{getattr(np, name): _on_balls(name) for name in ("sqrt", "exp", "log", "log1p")},
    **{getattr(np, name): _on_balls("through", name) for name in ("expm1", "tanh", "sinh", "cosh", "sin", "cos")},
    np.arctan: _on_balls("through", "atan"),
}


def _kept(result: object) -> object:
    return result.view(Balls) if isinstance(result, np.ndarray) and result.dtype == object else result


def _plain(value: Numbers) -> Numbers:
    return value.view(np.ndarray) if isinstance(value, Balls) else value


class Balls(np.ndarray):
    """An object array that stays one under NumPy's functions."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Numbers, **options: Any) -> object:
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

    def __array_function__(
        self,
        function: Callable[..., Numbers],
        types: Iterable[type],
        args: Iterable[Numbers],
        options: Mapping[str, object],
    ) -> object:
        if function in (np.linalg.eigvalsh, np.linalg.svdvals):
            return _kept(_spectrum(function, *args))
        if function is np.linalg.svd and options == {"compute_uv": False}:
            return np.linalg.svdvals(*args)
        if function is np.linalg.norm and options == {"ord": 2, "axis": (-2, -1)}:
            return np.linalg.svdvals(*args)[..., 0]
        return _kept(super().__array_function__(function, types, args, options))


def entrywise(function: Callable[..., object], *arrays: object) -> Numbers:
    """A function of single balls, on each entry of the broadcast arrays."""
    entries = np.frompyfunc(function, len(arrays), 1)(*(np.asarray(array, dtype=object) for array in arrays))
    return np.asarray(entries, dtype=object).view(Balls)


def balls(values: object) -> Numbers:
    """Numbers, or their text, as an array of balls. Each is read exactly as it prints."""
    return entrywise(_exactly, values)


def _simple_fraction(value: float) -> Ball:
    """Floats are exact enough for a share of a count, such as (x > 0).mean(), and for nothing else."""
    fraction = Fraction(value).limit_denominator(_LARGEST_COUNT) if np.isfinite(value) else None
    if fraction is None or float(fraction) != value:
        raise TypeError("it returns rounded floats")
    return Ball(fraction)


def from_user(name: str, compute: Callable[[], Numbers], exact: bool) -> Numbers:
    """What a user's function gives, as floats, or as balls if `exact`."""
    if not exact:
        return np.asarray(compute(), float)
    try:
        values = np.asanyarray(compute())
        if values.dtype.kind == "f":
            values = entrywise(_simple_fraction, values)
    except TypeError as error:
        raise ValueError(
            f"{name} cannot be confirmed in ball arithmetic: {error}. "
            "Write it with the NumPy operations that docs/reference.md lists."
        ) from error
    return entrywise(operand, values)
