"""Gradient descent and its variants, as rules that give the next iterate."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from lemmacheck.network.arrays import Floats, Number

# (the displacement from the initial point, the gradient there) -> the next displacement
Update = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Optimiser:
    """Gradient descent (3.1) by default. In full:

    V_t = momentum V_{t-1} + (gradient on a mini-batch of batch_size examples) + weight_decay W_t
    W_{t+1} = the point nearest to W_t - eta V_t within Euclidean distance `radius` of W_1
    """

    momentum: float = 0.0
    weight_decay: float = 0.0
    radius: Number | None = None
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

    def rule(self, step_size: Number, origin: Callable[[], Number], norm: Callable[[Floats], Floats]) -> Update:
        """The update for one run, whose velocity it remembers.

        `origin()` is the initial point, and `norm(moves)` the distance from it, shaped to broadcast against `moves`.
        """
        velocity: Number = 0.0

        def update(moves: Floats, gradient: Floats) -> Floats:
            nonlocal velocity
            direction = gradient
            if self.weight_decay:
                direction = direction + self.weight_decay * (origin() + moves)
            if self.momentum:
                direction = velocity = self.momentum * velocity + direction
            moves = direction * -step_size + moves  # in this order, NumPy adds in the product's memory
            if self.radius is not None:
                moves = moves / np.maximum(norm(moves) / self.radius, 1)
            return moves

        return update


GRADIENT_DESCENT = Optimiser()


def descend(
    gradient: Callable[[Floats, int], Floats],
    moves: Floats,
    step_size: Number,
    steps: int,
    optimiser: Optimiser,
    origin: Callable[[], Number],
    norm: Callable[[Floats], Floats],
) -> Iterator[Floats]:
    """The iterates t = 1..steps+1 on any objective, given its `gradient(moves, t)`. See `Optimiser.rule`."""
    update = optimiser.rule(step_size, origin, norm)
    yield moves
    for t in range(1, steps + 1):
        moves = update(moves, gradient(moves, t))
        yield moves
