"""Training one network, and what a run records."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lemmacheck.network.activations import Activation, relu
from lemmacheck.network.blocks import blocks
from lemmacheck.network.data import Points, Sample
from lemmacheck.network.fast.descent import Descent
from lemmacheck.network.losses import Loss, logistic
from lemmacheck.network.model import Network
from lemmacheck.network.optimisers import Optimiser
from lemmacheck.network.rows import Rows
from lemmacheck.network.threads import cores
from lemmacheck.network.validation import finite, positive, require_memory, whole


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

    @cached_property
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
    sets = [sample] if population is None else [sample, population]
    for points in sets:
        if not isinstance(points, Points):
            raise ValueError(f"Got a {type(points).__name__} as data; pass Sample(X, y) or Distribution(X, y).")
        if (dim := points.inputs.shape[1]) != net.weights.shape[1]:
            raise ValueError(f"The data has dimension {dim} and the network {net.weights.shape[1]}; pass dim={dim}.")
    stateful = bool(optimiser.momentum or optimiser.weight_decay)
    require_memory(
        (3 + 3 * stateful) * net.weights.size + len(net.weights) * len(sample.inputs) // 64 + 5 * steps,
        f"Training {len(net.weights)} rows for {steps} steps",
        "pass fewer steps, or use net.merged or Network.stratified",
    )
    inputs, places = _union(sample, population)
    shares = _batch_shares(sample, optimiser, steps, seed, batches)
    with cores() as total:
        rows = Rows.of(net, activation, total, len(inputs))
        run = Descent(rows, inputs, list(zip(sets, places, strict=False)), loss, step_size, steps, optimiser, shares)
    population_risk = None if population is None else run.risks[1]
    return Run(net, sample, run.risks[0], run.drift / net.root, run.distance, population_risk, rows.moves)


def _union(sample: Sample, population: Points | None) -> tuple[Any, list[Any]]:
    """The sample's inputs followed by those new in the population, and where each set's points lie among them."""
    n = len(sample.inputs)
    if population is None:
        return sample.inputs, [slice(n)]
    both = np.vstack([sample.inputs, population.inputs])
    _, first, label = np.unique(both, axis=0, return_index=True, return_inverse=True)
    origin = first[label.ravel()[n:]]
    kept = np.union1d(np.arange(n), origin)
    return both[kept], [slice(n), np.searchsorted(kept, origin)]


def _batch_shares(sample: Sample, optimiser: Optimiser, steps: int, seed: Any, batches: Any) -> Iterator[Any] | None:
    """Each step's weights on the sample's rows, or None for the full sample."""
    n, size = len(sample.inputs), optimiser.batch_size
    if batches is None:
        rng = np.random.default_rng(seed)
        return (rng.multinomial(size, sample.shares) / size for _ in range(steps)) if size else None
    batches = finite("batches", batches, (steps, size or "size"))
    if (wrong := batches[~np.isin(batches, np.arange(n))]).size:
        raise ValueError(f"batches holds {wrong[0]:g}; pass indices of the sample's rows, from 0 to {n - 1}.")
    return (np.bincount(batch, minlength=n) / len(batch) for batch in batches.astype(int))
