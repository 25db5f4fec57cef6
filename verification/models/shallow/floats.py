"""Instances as batches for the float64 engine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from lemmacheck.network import descent
from lemmacheck.network.layer import Layer, lengths
from lemmacheck.verification.harness.arrays import Mask, Numbers, unit
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.basic.loss_floats import FloatLoss
from lemmacheck.verification.models.setting import schedule_in, setting_in
from lemmacheck.verification.models.shallow.state import Model, State

_NEARLY_PARALLEL = (
    1 - 1e-12
)  # a cosine cannot tell angles below 1e-8 from zero, so such inputs are compared entry by entry
_PARALLEL = 1 - 2e-15  # the cosine of two equal directions, after round-off
_SAME_DIRECTION = 1e-15  # the round-off of scaling a vector to length 1
_COMPARED_AT_ONCE = 2**18  # entries, which bounds the memory


def _twice(rows: Numbers) -> Numbers:
    return np.concatenate([rows, rows], axis=1)[:, None]


def _along_time(steps: Sequence[Numbers]) -> Numbers:
    """Arrays (batch, 1, ...) as one (batch, t, ...). Each step stays in one piece in memory, which is faster."""
    return np.array(steps)[:, :, 0].swapaxes(0, 1)


class FloatSample(FloatLoss):
    """The loss and the data of a batch. `part` chooses the "sample", the "population" or the "neighbour" sample."""

    def __init__(self, scope: Scope, part: str = "sample") -> None:
        self.scope, self.part = scope, part
        inputs, labels, self.sizes = self._data()
        self.directions, self.labels = unit(inputs)[:, None], labels[:, None] * 1.0
        self.stretch = scope["x_norm"][:, None, None, None]
        self.inputs = self.stretch * self.directions
        self.repeats = self.sizes[:, None]
        self.shares = (self.sizes / self.sizes.sum(1, keepdims=True))[:, None]

    def _data(self) -> tuple[Numbers, Numbers, Numbers]:
        scope = self.scope
        inputs, labels = scope["sample.inputs"], scope["sample.labels"]
        if self.part == "sample":
            return inputs, labels, scope["sample.counts"]
        inputs, labels = np.hstack([scope["unseen.inputs"], inputs]), np.hstack([scope["unseen.labels"], labels])
        if self.part == "population":
            return inputs, labels, scope["population.weights"]
        counts = np.hstack([0.0 * scope["unseen.labels"], scope["sample.counts"]])
        counts[:, 0] += 1
        counts[:, scope["unseen.labels"].shape[1]] -= 1
        return inputs, labels, counts

    @cached_property
    def same_inputs(self) -> Mask:
        """The draws at one choice of the parameters share their inputs, so those are compared once."""
        is_new = np.append(True, (self.directions[1:] != self.directions[:-1]).any((1, 2, 3)))
        directions = self.directions[is_new, 0]
        same = directions @ directions.mT > _NEARLY_PARALLEL
        pairs = np.argwhere(same)
        for some in np.array_split(pairs, 1 + len(pairs) * directions.shape[-1] // _COMPARED_AT_ONCE):
            batch, i, k = some.T
            same[batch, i, k] = abs(directions[batch, i] - directions[batch, k]).max(-1) < _SAME_DIRECTION
        return same[is_new.cumsum() - 1, None]

    @cached_property
    def batch_shares(self) -> Numbers:
        if not setting_in(self.scope).optimiser.batch_size:
            return self.shares
        chosen = (self.scope["sample.batches"][..., None] >= self.sizes.cumsum(1)[:, None, None]).sum(-1)
        return (chosen[..., None] == np.arange(self.sizes.shape[1])).mean(2)


class FloatModel(FloatSample, Model):
    def __init__(self, scope: Scope, part: str = "sample") -> None:
        self.m = scope["m"][:, None]
        self.root = np.sqrt(self.m)[..., None, None]
        others = scope["net.pairs"]
        self.counts = _twice(np.hstack([self.m / 2 - others.sum(1, keepdims=True), others]))
        self.signs = np.repeat([1.0, -1.0], others.shape[1] + 1)
        super().__init__(scope, part)

    def on(self, part: str) -> FloatModel:
        """The same networks on other data."""
        return FloatModel(self.scope, part)

    @cached_property
    def _rows(self) -> tuple[Numbers, Numbers, Numbers]:
        scope = self.scope
        return _twice(scope["net.rows"]), _twice(unit(scope["net.normals"])), _twice(scope["net.offsets"])

    @cached_property
    def origin(self) -> Numbers:
        rows, normals, offsets = self._rows
        return rows + (offsets[..., None] / self.root - (rows * normals).sum(-1, keepdims=True)) * normals

    def _start(self, rows: Numbers, normals: Numbers, offsets: Numbers) -> Numbers:
        """sqrt(m) w_j . x_i. A row is exactly its offset from the kink of an input along its normal, at any width.

        So it is if it is orthogonal to the input but for round-off, which sqrt(m) would otherwise make a distance.
        """
        columns = self.directions.mT
        along = normals @ columns
        across = (rows - (rows * normals).sum(-1, keepdims=True) * normals) @ columns
        is_on_kink = (abs(along) > _PARALLEL) | (abs(across) < _SAME_DIRECTION * lengths(rows)[..., None])
        return self.root * np.where(is_on_kink, 0, across) + offsets[..., None] * along

    @cached_property
    def layer(self) -> Layer:
        start, shares = self._start(*self._rows), self.counts / self.m[..., None]
        return Layer(
            self.inputs, self.stretch * start, self.signs, shares, self.root, setting_in(self.scope).activation
        )

    def descend(self) -> Iterator[descent.Iterate]:
        """For t = 1..T+1."""
        layer, shares, origin = self.layer, self.batch_shares, self.root * self.origin
        step_size, steps = self.scope["eta"][:, None, None, None], int(self.scope["T"][0])
        batches = (shares[:, min(t, shares.shape[1] - 1), None] for t in range(steps))
        optimiser, schedule = setting_in(self.scope).optimiser, schedule_in(self.scope)
        return descent.iterates(
            layer, origin, self.labels, batches, self.slope, step_size, steps, optimiser, schedule=schedule
        )

    def path(self) -> Iterator[Numbers]:
        """sqrt(m) (W_t - W1) for t = 1..T+1."""
        return (iterate.moves for iterate in self.descend())

    @cached_property
    def iterates(self) -> State:
        moves, margins = map(_along_time, zip(*self.descend(), strict=True))
        moves /= self.root
        state = self.at(moves)
        state.margins = margins  # which spares a second pass through the networks
        return state

    @cached_property
    def population(self) -> Model:
        return self.on("population")

    @cached_property
    def neighbour(self) -> Model:
        return self.on("neighbour")

    def at(self, moves: Numbers, steps: slice = slice(None)) -> State:
        return FloatState(self, moves, steps)


class FloatState(State):
    model: FloatModel

    @cached_property
    def _change(self) -> Numbers:
        return self.model.layer.change(self.model.root * self.moves)

    @cached_property
    def preactivations(self) -> Numbers:
        return (self.model.layer.start + self._change) / self.model.root

    @cached_property
    def activations(self) -> Numbers:
        return self.model.layer.gates(self._change)

    @cached_property
    def outputs(self) -> Numbers:
        return self.model.layer.outputs(self._change)

    @cached_property
    def gradients(self) -> Numbers:
        pull = self.model.shares * self.labels * self.slopes
        return self.model.layer.gradient(self._change, pull) / self.model.root
