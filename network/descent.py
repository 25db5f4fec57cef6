"""Gradient descent as the paper writes it, for one network or a batch of them. Start reading the engine here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lemmacheck.network.arrays import Curve, Number, PerInput, Weights
from lemmacheck.network.layer import Layer
from lemmacheck.network.optimisers import GRADIENT_DESCENT, Optimiser, Storage


class Iterate(NamedTuple):
    moves: Weights  # sqrt(m) (W_t - W_1)
    margins: PerInput  # y_i Phi(W_t; x_i)


def iterates(
    layer: Layer,
    origin: Weights,
    labels: PerInput,
    batches: Iterator[PerInput],
    loss_slope: Curve,
    step_size: Number,
    steps: int,
    optimiser: Optimiser = GRADIENT_DESCENT,
    initial_outputs: Number = 0.0,
    schedule: Sequence[Number] = (),
) -> Iterator[Iterate]:
    """W_t for t = 1..T+1 under the update (3.2), or under the optimiser's variant of it.

    `origin` is sqrt(m) W_1. `batches` gives each input's share in each step's gradient: for the full sample, pass
    `itertools.repeat(sample.shares)`. `initial_outputs` is Phi(W_1; x_i), which symmetric initialisation makes zero.
    `schedule` holds a factor on the step size for each step.
    """
    update = optimiser.rule(step_size, Storage.of_rows(lambda: origin, layer.shares, layer.root), schedule)
    moves = np.zeros_like(origin)
    for t in range(1, steps + 2):
        change = layer.change(moves)
        margins = labels * (initial_outputs + layer.outputs(change))
        yield Iterate(moves, margins)
        if t <= steps:
            output_gradient = next(batches) * labels * loss_slope(margins)
            moves = update(moves, layer.gradient(change, output_gradient))
