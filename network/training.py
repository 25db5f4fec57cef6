"""Training one network, and what a run records."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.network.activations import Activation, relu
from lemmacheck.network.arrays import PerInput, PerStep, Seed, Weights
from lemmacheck.network.data import Points, Sample
from lemmacheck.network.fast.blocks import blocks
from lemmacheck.network.fast.descent import Descent
from lemmacheck.network.fast.history import History
from lemmacheck.network.fast.rows import Rows
from lemmacheck.network.fast.threads import in_place_of_blas
from lemmacheck.network.losses import Loss, logistic
from lemmacheck.network.memory import require_memory
from lemmacheck.network.merging import UNMERGED
from lemmacheck.network.model import Network
from lemmacheck.network.optimisers import GRADIENT_DESCENT, Optimiser
from lemmacheck.network.validation import finite, plus_or_minus, positive, whole

MOST_ROUNDED_AWAY = 1e-3  # of the largest move, in `Run.weights`: three digits of it must survive


@dataclass(frozen=True, eq=False)
class Run:
    """Summaries at t = 1..T+1, and the last iterate."""

    net: Network
    sample: Sample
    risk: PerStep  # F_S(W_t)
    drift: PerStep  # |W_t - W_1|_{2,inf}
    distance: PerStep  # |W_t - W_1|_2
    population_risk: PerStep | None  # F(W_t)
    moves: Weights  # sqrt(m) (W_{T+1} - W_1)
    gap: PerStep | None = None  # |W_t - W*|_2

    @property
    def weights(self) -> Weights:
        """W_{T+1}. It is refused where float64 cannot tell it from W1, as at very large widths."""
        displacement = self.moves / self.net.root
        weights = self.net.weights + displacement
        largest = np.abs(displacement).max()
        if np.abs(weights - self.net.weights - displacement).max() > MOST_ROUNDED_AWAY * largest:
            raise ValueError(
                f"The weights moved by at most {largest:.3g}, which float64 rounds away beside W1; "
                "use run.moves, which is sqrt(m) (W - W1), with run.net.weights."
            )
        return weights

    @cached_property
    def flips(self) -> int:
        """How many pairs of a neuron and a distinct input are active at only one of W_1 and W_{T+1}."""
        inputs, total = np.unique(self.sample.inputs, axis=0), 0
        for rows in blocks(len(self.moves), len(inputs)):
            layer = self.net.layer(inputs, rows=rows)
            flipped = layer.gates(layer.change(self.moves[rows])) != layer.gates(0.0)
            per_row = flipped.sum(axis=1)
            some = per_row > 0
            total += self.net.counts[rows][some].astype(object) @ per_row[some].astype(object)  # in Python's integers
        return total


def train(
    net: Network,
    sample: Sample,
    loss: Loss = logistic,
    *,
    step_size: float,
    steps: int,
    optimiser: Optimiser = GRADIENT_DESCENT,
    activation: Activation = relu,
    population: Points | None = None,
    seed: Seed = 0,
    batches: ArrayLike | None = None,
    reference: ArrayLike | None = None,
) -> Run:
    """Run `steps` updates from W1. Mini-batches are drawn from `seed`, or given as indices (steps, size).

    The iterates are those of `descent.iterates`, computed by the accelerator in `fast/`. With a `reference`,
    which is sqrt(m) (W* - W1), the run also records its gap to W*, and takes no shortcut.
    """
    step_size, steps = positive("step_size", step_size), whole("steps", steps, 0)
    for points in [sample] if population is None else [sample, population]:
        _require_data_for(net, points, activation)
    if net.merging and (optimiser.weight_decay or optimiser.update):
        cause = "Weight decay moves" if optimiser.weight_decay else "An update rule may move"
        raise ValueError(f"{cause} each row its own way, so merged rows would part; {UNMERGED}.")
    _require_memory(net, sample, optimiser, steps)
    shares = _batch_shares(sample, optimiser, steps, seed, batches)

    star = None if reference is None else finite("reference", reference, net.weights.shape)
    history = History(sample, population, loss, steps, star)
    with in_place_of_blas() as threads:
        rows = Rows.of(net, activation, threads, len(history.inputs))
        initial = np.zeros(len(history.inputs)) if rows.summed else net.initial_outputs(history.inputs, activation)
        Descent(sample, loss, step_size, optimiser, shares, history, initial).run(rows)
    drift = history.drift / net.root
    if net.merging:
        net.merging.require_within_reach(drift.max())
    population_risk = None if population is None else history.risks[1]
    gap = None if star is None else history.gap
    return Run(net, sample, history.risks[0], drift, history.distance, population_risk, rows.moves, gap)


def _require_data_for(net: Network, points: Points, activation: Activation) -> None:
    if not isinstance(points, Points):
        raise ValueError(f"Got a {type(points).__name__} as data; pass Sample(X, y) or Distribution(X, y).")
    plus_or_minus("y", points.y, len(points.y))
    if (dim := points.inputs.shape[1]) != net.weights.shape[1]:
        raise ValueError(f"The data has dimension {dim} and the network {net.weights.shape[1]}; pass dim={dim}.")
    if net.merging:
        net.merging.require_same_outputs(points.inputs, activation)


def _require_memory(net: Network, sample: Sample, optimiser: Optimiser, steps: int) -> None:
    copies_of_the_weights = 12 if optimiser.update else 6 if optimiser.momentum or optimiser.weight_decay else 3
    packed_gates = len(net.weights) * len(sample.inputs) // 64  # a bit each
    records = 5 * steps  # two risks, the distance, and the drift in both units
    require_memory(
        copies_of_the_weights * net.weights.size + packed_gates + records,
        f"Training {len(net.weights)} rows for {steps} steps",
        "pass fewer steps, or use net.merged or Network.stratified",
    )


def _batch_shares(
    sample: Sample, optimiser: Optimiser, steps: int, seed: Seed, batches: ArrayLike | None
) -> Iterator[PerInput] | None:
    """Each step's weights on the sample's rows, or None for the full sample."""
    n, size = len(sample.inputs), optimiser.batch_size
    if batches is None:
        rng = np.random.default_rng(seed)
        return (rng.multinomial(size, sample.shares) / size for _ in range(steps)) if size else None
    indices = finite("batches", batches, (steps, size or "size"))
    if (wrong := indices[~np.isin(indices, np.arange(n))]).size:
        raise ValueError(f"batches holds {wrong[0]:g}; pass indices of the sample's rows, from 0 to {n - 1}.")
    return (np.bincount(batch, minlength=n) / len(batch) for batch in indices.astype(int))
