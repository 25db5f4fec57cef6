"""The size of the terms that cancel inside a quantity, which its round-off is proportional to: one number a state."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

import numpy as np

from lemmacheck.network.layer import lengths
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.symbols import UNIT
from lemmacheck.verification.models.setting import setting_in
from lemmacheck.verification.models.shallow.state import State

_MOST_RELATIVE = 1e3  # a margin's error beyond this many units would leave a bound on round-off of no use


def in_moves(*states: State) -> Numbers:
    return reduce(np.add, (s.norm(s.moves) for s in states))


def in_weights(s: State) -> Numbers:
    """A row that is moved onto a kink may lose nearly all its length."""
    if setting_in(s.model.scope).structure:
        return in_moves(s) + s.norm(s.model.origin)
    rows = s.model.scope["net.rows"]
    return in_moves(s) + s.norm(np.concatenate([rows, rows], axis=1)[:, None])


def in_rows(*states: State) -> Numbers:
    return reduce(np.add, (lengths(s.moves).max(-1) for s in states))


def in_preactivation(s: State) -> Numbers:
    return (lengths(s.model.origin).max(-1) + in_rows(s)) * s.feature_bound


def in_outputs(*states: State) -> Numbers:
    """The gain of a smooth activation subtracts two values as large as the pre-activation."""
    model = states[0].model
    depth = lengths(model.origin).max(-1) if setting_in(model.scope).activation.leak is None else 0
    return reduce(np.add, (s.output_bound for s in states)) * (1 + depth)


def in_losses(s: State) -> Numbers:
    return _relative(s) + _absolute(s, lambda error: abs(s.slopes).max(-1) + s.model.smoothness * UNIT * error)


def in_population_losses(s: State) -> Numbers:
    return in_losses(s.population)


def in_slopes(s: State) -> Numbers:
    return _relative(s) + _absolute(s, lambda error: s.model.smoothness)


def in_variance(s: State) -> Numbers:
    return s.population.losses.max(-1) * np.sqrt(s.population.variance)


def in_gradient(s: State) -> Numbers:
    return (s.mean(abs(s.slopes)) + _absolute(s, lambda error: s.model.smoothness)) * s.feature_bound


def in_row_gradient(s: State) -> Numbers:
    return in_gradient(s) / np.sqrt(s.model.m)


def in_alignment(s: State, other: State) -> Numbers:
    return in_outputs(s, other) * in_gradient(s)


def in_gram(s: State) -> Numbers:
    return s.feature_bound**2 + 0 * s.risk


def in_anything(s: State) -> Numbers:
    """Whatever a user's quantity may subtract."""
    return (1 + s.norm(s.weights) + s.losses.max(-1)) ** 2


def _relative(s: State) -> Numbers:
    """A self-bounding loss passes on the error of a margin as a share of its own value."""
    setting = setting_in(s.model.scope)
    most = np.inf if setting.moves_twins_together or setting.structure else _MOST_RELATIVE
    return s.losses.max(-1) * np.minimum(in_outputs(s), most)


def _absolute(s: State, rate: Callable[[Numbers], Numbers]) -> Numbers:
    """Any other loss may vanish, and pass it on at `rate(error)` all the same."""
    if np.isfinite(s.model.self_bound).all():
        return np.zeros(1)
    return (error := in_outputs(s)) * rate(error)
