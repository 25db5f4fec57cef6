"""The one training loop, and the variants of gradient descent that it runs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Optimiser:
    """Gradient descent (3.1) by default. In full:

    V_t = momentum V_{t-1} + (gradient on a mini-batch of batch_size examples) + weight_decay W_t
    W_{t+1} = the point nearest to W_t - eta V_t within Euclidean distance `radius` of W_1
    """

    momentum: float = 0.0
    weight_decay: float = 0.0
    radius: Any = None
    batch_size: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.momentum < 1:
            raise ValueError(f"momentum is {self.momentum}; pass a number in [0, 1).")
        if not 0 <= self.weight_decay < math.inf:
            raise ValueError(f"weight_decay is {self.weight_decay}; pass a finite number >= 0.")
        if self.radius is not None and not np.all(np.asarray(self.radius) > 0):
            raise ValueError(f"radius is {self.radius}; pass a positive number, or None for no projection.")
        if self.batch_size is not None and not (isinstance(self.batch_size, Integral) and self.batch_size >= 1):
            raise ValueError(f"batch_size is {self.batch_size}; pass a whole number >= 1, or None for the full sample.")


def descend(
    gradient: Callable[[Any, int], Any],
    moves: Any,
    step_size: Any,
    steps: int,
    optimiser: Optimiser,
    origin: Callable[[], Any],
    norm: Callable[[Any], Any],
) -> Iterator[Any]:
    """Yield the displacement from the initial point at t = 1..steps+1, starting with `moves`.

    `gradient(moves, t)` is the step's gradient, `origin()` the initial point and `norm(moves)` the distance from it,
    shaped to broadcast against `moves`.
    """
    velocity = 0.0

    def direction(moves: Any, t: int) -> Any:
        nonlocal velocity
        total = gradient(moves, t)
        if optimiser.weight_decay:
            total = total + optimiser.weight_decay * (origin() + moves)
        if optimiser.momentum:
            total = velocity = optimiser.momentum * velocity + total
        return total

    yield moves
    for t in range(1, steps + 1):
        moves = direction(moves, t) * -step_size + moves  # in this order, NumPy works in the gradient's memory
        if optimiser.radius is not None:
            moves = moves / np.maximum(norm(moves) / optimiser.radius, 1)
        yield moves
