"""The values on an instance of the names that only proofs know, and the weights of their sums. See axioms.py."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.shallow.rademacher import candidates, patterns_of
from lemmacheck.verification.models.shallow.state import model_in

Values = Mapping[str, Callable[..., Numbers]]  # of a scope, as an array (batch, *indices)


def _even(scope: Scope, count: int) -> Numbers:
    return scope.constant([[1] * count]) / count


def _repeats(scope: Scope) -> Numbers:
    """The subsample has each of the first few inputs equally often."""
    model = model_in(scope)
    used = abs(patterns_of(model)[0])
    return used / model.shares[:, 0] / int(used.sum())


def _signs(scope: Scope) -> Numbers:
    """The draws of one input get one sign, at the variance of their sum. The facts hold for these too, at any n."""
    model = model_in(scope)
    patterns, n = patterns_of(model), scope["sample.counts"].sum(1)[:, None, None]
    return patterns / (model.shares * np.sqrt(n * int(abs(patterns[0]).sum())))


def _members(scope: Scope, C: Numbers) -> Numbers:
    model = model_in(scope)
    moves = [member.moves * inside[..., None, None] for member, inside in candidates(model, C)]
    return model.origin + np.concatenate(moves, axis=1)


def _velocity(scope: Scope) -> Numbers:
    iterates = model_in(scope).iterates
    return (iterates.previous.moves - iterates.moves) / scope.number("eta")


_OF_THE_NETWORK: Values = {
    "x": lambda scope: model_in(scope).inputs[:, 0],
    "x_z": lambda scope: model_in(scope).population.inputs[:, 0],
    "y_z": lambda scope: model_in(scope).population.labels[:, 0],
    "w_1": lambda scope: model_in(scope).origin[:, 0],
    "sum_j": lambda scope: model_in(scope).counts[:, 0],
    "sum_k": lambda scope: scope.constant([[1] * scope.length("d")]),
    "mean_i": lambda scope: model_in(scope).shares[:, 0],
    "mean_z": lambda scope: model_in(scope).population.shares[:, 0],
}
OF_PAIRS: Values = {
    **_OF_THE_NETWORK,
    "w": lambda scope: model_in(scope).point("first").weights[:, 0],
    "w_prime": lambda scope: model_in(scope).point("prime").weights[:, 0],
}
OF_RUNS: Values = {
    **_OF_THE_NETWORK,
    "w": lambda scope: model_in(scope).iterates.weights,
    "direction": lambda scope: model_in(scope).direction("star").moves[:, 0],
    "velocity": _velocity,
    "batch_weight": lambda scope: model_in(scope).batch_shares / model_in(scope).shares,
    "signs": _signs,
    "repeats": _repeats,
    "member": _members,
    "mean_s": lambda scope: _even(scope, len(patterns_of(model_in(scope)))),
    "mean_v": lambda scope: _even(scope, _members(scope, scope.constant([[[[1]]]])).shape[1]),
}
