"""Tests of a loss, an activation or an update rule that a user wrote. A faulty one would give wrong verdicts."""

from __future__ import annotations

import numpy as np

from lemmacheck.network import Activation, Loss, Optimiser, Update, leaky_relu
from lemmacheck.network.optimisers import Storage, descend
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.arrays import balls, from_user

_GRID = np.linspace(-20, 20, 4001) + 1e-3  # where a user's curve is examined: off the usual kinks
_STEP, _RELATIVE, _ABSOLUTE = 1e-5, 1e-3, 1e-4  # of the finite difference that a slope is held against
_DECLARED = 1 + 1e-6  # a measured constant may pass the declared one by round-off
_HOW = (
    "Its arrays hold many runs, so use np.maximum and np.where, and not max and if. They may hold balls, so start a "
    "state as step.state.get(name, 0), and write v = v + ..., and not +=."
)
_PROBED_STEPS, _PROBED_STEP_SIZE = 4, 0.5
# A rule may change after a warm-up. Its steps are then so small that round-off cannot part two equal runs.
_LONG_RUN, _LONG_RUN_STEP_SIZE = 1000, 1e-6
_COUNTS, _WRITTEN_OUT = np.array([1, 2]), [0, 1, 1]  # the second of two rows stands for two


def _require_derivative(curve: Loss | Activation) -> None:
    """A wrong slope would refute true claims."""
    difference = (curve.value(_GRID + _STEP) - curve.value(_GRID - _STEP)) / (2 * _STEP)
    if not np.allclose(difference, curve.slope(_GRID), _RELATIVE, _ABSOLUTE):
        raise ValueError(f"The slope of {curve.name!r} is not the derivative of its value. Correct it.")


def require_declared_slope(activation: Activation) -> None:
    _require_derivative(activation)
    leak = activation.leak
    if leak is not None and not np.allclose(activation.value(_GRID), leaky_relu(leak).value(_GRID)):
        raise ValueError(f"{activation.name!r} declares a leak, but is no leaky ReLU. Leave `leak` out.")


def require_declared_constants(loss: Loss) -> None:
    _require_derivative(loss)
    a, slope = _GRID, loss.slope(_GRID)
    measured = {
        "smoothness": np.abs(np.diff(slope) / np.diff(a)).max(),
        "self_bound": (np.abs(slope) / np.maximum(loss.value(a), np.finfo(float).tiny)).max(),
    }
    for name, value in measured.items():
        if value > getattr(loss, name) * _DECLARED:
            raise ValueError(
                f"The loss {loss.name!r} declares {name} = {getattr(loss, name)}, but reaches {value:.6g}. Raise it."
            )


def _last_moves(update: Update, arrays: Numbers, counts: Numbers, step_size: float) -> Numbers:
    """Of a run from arrays[0] with the gradients arrays[1:], each (instances, 1, rows, d). In units of its step."""
    storage, steps = Storage.of_rows(lambda: arrays[0], counts, 1), len(arrays) - 1
    eta = step_size + 0 * arrays[0, ..., :1, :1]
    run = descend(lambda _, t: arrays[t], 0 * arrays[0], eta, steps, Optimiser(update=update), storage)
    return list(run)[-1] / step_size


def _is_one_run(update: Update, arrays: Numbers, step_size: float) -> bool:
    """Whether the first instance moves the same way alone, with its weights written out in one column."""
    together = _last_moves(update, arrays, _COUNTS, step_size)
    column = arrays[:, :1, :, _WRITTEN_OUT].reshape(len(arrays), 1, 1, -1, 1)
    alone = _last_moves(update, column, np.ones(column.shape[-2]), step_size)
    return together.shape == arrays.shape[1:] and np.allclose(together[0, 0, _WRITTEN_OUT].ravel(), alone.ravel())


def require_entrywise(update: Update) -> None:
    """That a rule gives one run, whatever else is in the batch and however the weights are stored, also in balls."""
    long = np.random.default_rng(0).standard_normal((1 + _LONG_RUN, 2, 1, 2, 3))
    short = long[: 1 + _PROBED_STEPS]
    try:
        is_sound = _is_one_run(update, short, _PROBED_STEP_SIZE) and _is_one_run(update, long, _LONG_RUN_STEP_SIZE)
        from_user("it", lambda: _last_moves(update, balls(short[:, :1]), _COUNTS, _PROBED_STEP_SIZE), exact=True)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError(f"The update {update.name!r} fails: {type(error).__name__}: {error} {_HOW}") from error
    if not is_sound:
        raise ValueError(
            f"The update {update.name!r} depends on how the weights are stored, or on another run. Work entry by "
            "entry, sum only with step.total, step.norm or step.layer_norm, and keep any memory in step.state."
        )
