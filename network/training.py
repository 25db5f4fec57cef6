"""Training one network, and what a run records."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from lemmacheck.network.activations import Activation, relu
from lemmacheck.network.blocks import blocks
from lemmacheck.network.data import Points, Sample
from lemmacheck.network.layer import length
from lemmacheck.network.losses import Loss, logistic
from lemmacheck.network.model import Network
from lemmacheck.network.optimisers import Optimiser, descend
from lemmacheck.network.validation import positive, whole


@dataclass(frozen=True, eq=False)
class Run:
    """Summaries at t = 1..T+1, and the last iterate."""

    net: Network
    sample: Sample
    risk: Any  # F_S(W_t)
    drift: Any  # |W_t - W_1|_{2,inf}
    distance: Any  # |W_t - W_1|_2
    population_risk: Any  # F(W_t), or None
    moves: Any  # sqrt(m) (W_{T+1} - W_1): (rows, d)

    @property
    def weights(self) -> Any:
        """W_{T+1} in float64, which hides the displacement at large widths: use `moves` there."""
        return self.net.weights + self.moves / self.net.root

    @property
    def flips(self) -> int:
        """How many pairs of a neuron and a distinct input are active at only one of W_1 and W_{T+1}."""
        inputs, total = np.unique(self.sample.inputs, axis=0), 0
        for rows in blocks(len(self.moves), len(inputs)):
            layer = self.net.layer(inputs, rows=rows)
            flipped = (layer.gates(layer.change(self.moves[rows])) != layer.gates(0.0)).sum(axis=1)
            total += self.net.counts[rows][flipped > 0].astype(object) @ flipped[flipped > 0].astype(object)
        return total


def train(
    net: Network,
    sample: Sample,
    loss: Loss = logistic,
    *,
    step_size: float,
    steps: int,
    optimiser: Optimiser = Optimiser(),  # noqa: B008 (frozen)
    activation: Activation = relu,
    population: Points | None = None,
    seed: Any = 0,
    batches: Any = None,
) -> Run:
    """Run `steps` updates from W1. Mini-batches are drawn from `seed`, or given as indices (steps, size)."""
    step_size, steps = positive("step_size", step_size), whole("steps", steps, 0)
    rng, n = np.random.default_rng(seed), len(sample.inputs)
    layer = net.layer(sample.inputs, activation)
    initial = net.initial_outputs(sample.inputs, activation)
    if population is not None:
        outer = net.layer(population.inputs, activation)
        outer_initial = net.initial_outputs(population.inputs, activation)

    def gradient(moves: Any, t: int) -> Any:
        shares = sample.shares
        if batches is not None:
            shares = np.bincount(batches[t - 1], minlength=n) / len(batches[t - 1])
        elif optimiser.batch_size:
            shares = rng.multinomial(optimiser.batch_size, shares) / optimiser.batch_size
        return layer.gradient(change, shares * sample.labels * loss.slope(margins))

    risk, drift, distance, outer_risk = np.empty((4, steps + 1))
    zero = np.zeros_like(net.weights)
    path = descend(
        gradient, zero, step_size, steps, optimiser, lambda: net.root * net.weights, lambda u: length(u, net.shares)
    )
    for t, moves in enumerate(path):
        change = layer.change(moves)
        margins = sample.labels * (initial + layer.outputs(change))
        risk[t], distance[t] = sample.shares @ loss.value(margins), length(moves, net.shares)
        drift[t] = np.linalg.norm(moves, axis=1).max() / net.root
        if population is not None:
            outputs = outer_initial + outer.outputs(outer.change(moves))
            outer_risk[t] = population.shares @ loss.value(population.labels * outputs)
    return Run(net, sample, risk, drift, distance, None if population is None else outer_risk, moves)
