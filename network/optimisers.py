"""Gradient descent and its variants, as rules that give the next iterate."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from lemmacheck.network.arrays import Floats, Number
from lemmacheck.network.updates import Step, Update

# (the displacement from the initial point, the gradient there) -> the next displacement
Advance = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Storage:
    """How a run holds its weights: as `root` times their displacement from the initial point."""

    origin: Callable[[], Number]  # the initial point, times `root`
    total: Callable[[Floats], Floats]  # the sum over all weights, over root^2, shaped to broadcast against them
    root: Number = 1.0
    layer_total: Callable[[Floats], Floats] | None = None  # the same within each layer, if there are several

    @classmethod
    def of_rows(cls, origin: Callable[[], Number], shares: Floats, root: Number) -> Storage:
        """For rows (..., rows, d) that each stand for a share of the m = root^2 neurons."""
        return cls(origin, lambda values: np.einsum("...j,...jk->...", shares, values)[..., None, None], root)

    def step(self, moves: Floats, gradient: Floats, t: int, step_size: Number, state: dict[str, Floats]) -> Step:
        """In the weights' own units."""
        root, layer_total = self.root, self.layer_total or self.total
        return Step(
            gradient / root,
            (self.origin() + moves) / root,
            t,
            step_size,
            state,
            lambda values: self.total(root**2 * values),
            lambda values: layer_total(root**2 * values),
        )


@dataclass(frozen=True)
class Optimiser:
    """Gradient descent (3.1) by default. In full:

    V_t = momentum V_{t-1} + (gradient on a mini-batch of batch_size examples) + weight_decay W_t
    W_{t+1} = the point nearest to W_t - eta update(V_t) within Euclidean distance `radius` of W_1
    """

    momentum: float = 0.0
    weight_decay: float = 0.0
    radius: Number | None = None
    batch_size: int | None = None
    update: Update | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.momentum < 1:
            raise ValueError(f"momentum is {self.momentum}; pass a number in [0, 1).")
        if not 0 <= self.weight_decay < math.inf:
            raise ValueError(f"weight_decay is {self.weight_decay}; pass a finite number >= 0.")
        if self.radius is not None and not np.all(np.asarray(self.radius) > 0):
            raise ValueError(f"radius is {self.radius}; pass a positive number, or None for no projection.")
        if self.batch_size is not None and not (isinstance(self.batch_size, Integral) and self.batch_size >= 1):
            raise ValueError(f"batch_size is {self.batch_size}; pass a whole number >= 1, or None for the full sample.")
        if not isinstance(self.update, Update | None):
            raise ValueError(f"update is {self.update!r:.60}; pass an Update(name, direction).")

    def rule(self, step_size: Number, storage: Storage, schedule: Sequence[Number] = ()) -> Advance:
        """The update for one run, whose earlier steps it remembers. Step t has the size step_size * schedule[t - 1]."""
        velocity: Number = 0.0
        state: dict[str, Floats] = {}
        t = 0

        def advance(moves: Floats, gradient: Floats) -> Floats:
            nonlocal velocity, t
            t += 1
            size, direction = step_size * schedule[t - 1] if len(schedule) else step_size, gradient
            if self.weight_decay:
                direction = direction + self.weight_decay * (storage.origin() + moves)
            if self.momentum:
                direction = velocity = self.momentum * velocity + direction
            if self.update:
                direction = storage.root * self.update.direction(storage.step(moves, direction, t, size, state))
            moves = direction * -size + moves  # in this order, NumPy adds in the product's memory
            if self.radius is not None:
                moves = moves / np.maximum(np.sqrt(storage.total(moves * moves)) / self.radius, 1)
            return moves

        return advance


GRADIENT_DESCENT = Optimiser()


def descend(
    gradient: Callable[[Floats, int], Floats],
    moves: Floats,
    step_size: Number,
    steps: int,
    optimiser: Optimiser,
    storage: Storage,
    schedule: Sequence[Number] = (),
) -> Iterator[Floats]:
    """The iterates t = 1..steps+1 on any objective, given its `gradient(moves, t)`. See `Optimiser.rule`."""
    update = optimiser.rule(step_size, storage, schedule)
    yield moves
    for t in range(1, steps + 1):
        moves = update(moves, gradient(moves, t))
        yield moves
