"""Update rules: functions that turn a gradient into the direction of a step, and may remember earlier steps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import SupportsIndex

import numpy as np

from lemmacheck.network.arrays import Floats, Number

# Adam's usual constants (Kingma and Ba). Each 1 - beta is written out, since a computed one would be rounded.
BETA_1, ONE_MINUS_BETA_1 = 0.9, 0.1
BETA_2, ONE_MINUS_BETA_2 = 0.999, 0.001
EPSILON = 1e-8


@dataclass(frozen=True)
class Step:
    """What a rule knows at step t. An array holds all the trained weights of a batch of networks.

    One entry may stand for many equal weights, so a rule works entry by entry, and sums only with the methods here.
    """

    gradient: Floats
    weights: Floats  # W_t
    t: int
    eta: Number  # the step size at t
    state: dict[str, Floats]  # empty at t = 1, and kept from step to step
    total: Callable[[Floats], Floats]  # the sum over all weights, shaped to broadcast against them
    layer_total: Callable[[Floats], Floats]  # for each weight, the sum over its layer

    def norm(self, values: Floats) -> Floats:
        return np.sqrt(self.total(values * values))

    def layer_norm(self, values: Floats) -> Floats:
        return np.sqrt(self.layer_total(values * values))


@dataclass(frozen=True)
class Update:
    """W_{t+1} = W_t - eta_t direction(step)."""

    name: str
    direction: Callable[[Step], Floats]

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[object, ...]:
        """A shipped rule goes to another process by name, so that it is still recognised there."""
        return self.name if UPDATES.get(self.name) is self else super().__reduce_ex__(protocol)


def _over(vector: Floats, length: Floats) -> Floats:
    return vector / np.where(length > 0, length, 1)


def _normalised(step: Step) -> Floats:
    """A zero gradient gives no step."""
    gradient = _over(step.gradient, step.total(abs(step.gradient)))  # or the square of a tiny one would underflow
    return _over(gradient, step.norm(gradient))


def _adam(step: Step) -> Floats:
    state, gradient = step.state, step.gradient
    state["mean"] = BETA_1 * state.get("mean", 0) + ONE_MINUS_BETA_1 * gradient
    state["square"] = BETA_2 * state.get("square", 0) + ONE_MINUS_BETA_2 * gradient**2
    one = 1 + 0 * step.eta  # in the arithmetic of the run, which then does not round a power
    mean, square = state["mean"] / (1 - (BETA_1 * one) ** step.t), state["square"] / (1 - (BETA_2 * one) ** step.t)
    return mean / (np.sqrt(square) + EPSILON)


normalised = Update("normalised", _normalised)
sign = Update("sign", lambda step: np.sign(step.gradient))
adam = Update("adam", _adam)

UPDATES = {update.name: update for update in (normalised, sign, adam)}
