"""The size of the terms that cancel inside a quantity, which its round-off is proportional to: one number a state."""

from __future__ import annotations

from typing import Any

import numpy as np

from lemmacheck.network.layer import lengths
from lemmacheck.verification.models.shallow.state import State

UNIT = 1e-13  # some hundred units in the last place, for errors that add up along a run


def in_moves(*states: State) -> Any:
    return sum(s.norm(s.moves) for s in states)


def in_rows(*states: State) -> Any:
    return sum(lengths(s.moves).max(-1) for s in states)


def in_preactivation(s: State) -> Any:
    return (lengths(s.model.origin).max(-1) + in_rows(s)) * _longest_input(s)


def in_outputs(*states: State) -> Any:
    """The gain of a smooth activation subtracts two values as large as the pre-activation."""
    model = states[0].model
    depth = lengths(model.origin).max(-1) if model.scope.setting.activation.leak is None else 0
    return in_moves(*states) * _longest_input(states[0]) * (1 + depth)


def in_losses(s: State) -> Any:
    return _relative(s) + _absolute(s, lambda error: abs(s.slopes).max(-1) + s.model.smoothness * UNIT * error)


def in_slopes(s: State) -> Any:
    return _relative(s) + _absolute(s, lambda error: s.model.smoothness)


def in_variance(s: State) -> Any:
    return s.population.losses.max(-1) * np.sqrt(s.population.variance)


def in_gradient(s: State) -> Any:
    return (s.mean(abs(s.slopes)) + _absolute(s, lambda error: s.model.smoothness)) * _longest_input(s)


def in_row_gradient(s: State) -> Any:
    return in_gradient(s) / np.sqrt(s.model.m)


def in_alignment(s: State, other: State) -> Any:
    return in_outputs(s, other) * in_gradient(s)


def in_gram(s: State) -> Any:
    return _longest_input(s) ** 2 + 0 * s.risk


def in_anything(s: State) -> Any:
    """Whatever a user's quantity may subtract."""
    return (1 + s.norm(s.weights) + s.losses.max(-1)) ** 2


def _longest_input(s: State) -> Any:
    return lengths(s.inputs).max(-1)


def _relative(s: State) -> Any:
    """A self-bounding loss passes on the error of a margin as a share of its own value."""
    return s.losses.max(-1) * np.minimum(in_outputs(s), 1e3)


def _absolute(s: State, rate: Any) -> Any:
    """Any other loss may vanish, and pass it on at `rate(error)` all the same."""
    if np.isfinite(s.model.self_bound).all():
        return 0
    return (error := in_outputs(s)) * rate(error)
