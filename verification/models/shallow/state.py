"""A network at one point W: what a measured quantity is a function of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np


class Model(ABC):
    """A batch of networks with their data. The engine and the confirmer each implement it.

    Arrays have leading axes (batch, t), or (batch, 1) where they do not depend on t.
    """

    scope: Any
    m: Any  # (batch, 1)
    counts: Any  # (batch, 1, rows)
    signs: Any  # (rows,)
    origin: Any  # W1: (batch, 1, rows, d)
    inputs: Any  # (batch, 1, n, d)
    labels: Any  # (batch, 1, n)
    shares: Any  # (batch, 1, n)
    batch_shares: Any  # each input's share of the mini-batch of step t: (batch, t, n)
    smoothness: Any  # L: (batch, 1)
    self_bound: Any  # L~: (batch, 1)
    iterates: Any  # the State of W_t for t = 1..T+1
    population: Any  # a Model of the same networks on the support of the distribution
    neighbour: Any  # a Model of the same networks on a sample whose first example is replaced

    @abstractmethod
    def at(self, moves: Any) -> State:
        """The networks at W1 + moves."""

    @abstractmethod
    def loss(self, margins: Any) -> Any: ...

    @abstractmethod
    def slope(self, margins: Any) -> Any: ...

    def over_time(self, quantity: Any, *others: State) -> Any:
        """A Quantity at t = 1..T+1."""
        return quantity.function(self.iterates, *others)

    @cached_property
    def initial(self) -> State:
        return self.at(0 * self.origin)

    def direction(self, point: str) -> State:
        """The unit vector along which W* ("star"), W ("first") or W' ("prime") lies from W1, as a state's moves."""
        direction = self.scope[f"{point}.direction"][:, None]
        return self.at(direction / self.initial.norm(direction)[..., None, None])

    def point(self, point: str) -> State:
        if point not in (points := vars(self).setdefault("points", {})):
            reach = self.scope["reach" if point == "star" else f"{point}.reach"]
            points[point] = self.at(reach[:, None, None, None] * self.direction(point).moves)
        return points[point]


class State(ABC):
    """Every array has leading axes `...` for the instance and the step, so index and reduce from the right.

    A row stands for `counts` identical neurons and an input for a share of the sample: use `total`, `norm` and `mean`.
    """

    preactivations: Any  # w_j . x_i: (..., rows, n)
    activations: Any  # sigma'(w_j . x_i): (..., rows, n)
    outputs: Any  # Phi(W; x_i): (..., n)
    gradients: Any  # of F_S in w_j: (..., rows, d)

    def __init__(self, model: Model, moves: Any, steps: slice = slice(None)) -> None:
        self.model, self.steps = model, steps
        self.moves = moves  # W - W1, accurate at any width: (..., rows, d)
        self.counts, self.signs, self.inputs, self.labels = model.counts, model.signs, model.inputs, model.labels

    @cached_property
    def weights(self) -> Any:
        return self.model.origin + self.moves

    @cached_property
    def margins(self) -> Any:
        return self.labels * self.outputs

    @cached_property
    def losses(self) -> Any:
        return self.model.loss(self.margins)

    @cached_property
    def slopes(self) -> Any:
        return self.model.slope(self.margins)

    @cached_property
    def risk(self) -> Any:
        return self.mean(self.losses)

    @property
    def variance(self) -> Any:
        return self.mean((self.losses - self.risk[..., None]) ** 2)

    @cached_property
    def gram(self) -> Any:
        """<grad Phi(W; x_i), grad Phi(W; x_k)> for the distinct inputs: (..., n, n)."""
        weighted = self.activations * (self.counts / self.model.m[..., None])[..., None]
        return (weighted.mT @ self.activations) * (self.inputs @ self.inputs.mT)

    @property
    def initial(self) -> State:
        return self.model.initial

    @property
    def reference(self) -> State:
        return self.model.point("star")

    @cached_property
    def population(self) -> State:
        """The same weights, on the support of the distribution."""
        return self.model.population.at(self.moves)

    @cached_property
    def previous(self) -> State:
        """The step before; at t = 1, W1 itself."""
        path = self.model.iterates.moves
        return self.model.at(path[:, np.maximum(np.arange(path.shape[1]) - 1, 0)[self.steps]])

    @cached_property
    def neighbour(self) -> State:
        """The same step of the run on a sample that differs in one example."""
        other = self.model.neighbour
        return other.at(other.iterates.moves[:, self.steps])

    def mean(self, per_input: Any) -> Any:
        """(..., n) -> (...): the mean over the sample."""
        return np.einsum("...i,...i->...", self.model.shares, per_input)

    def total(self, per_row: Any) -> Any:
        """(..., rows) -> (...): the sum over all m neurons."""
        return np.einsum("...j,...j->...", self.counts, per_row)

    def inner(self, first: Any, second: Any) -> Any:
        """(..., rows, d) twice -> (...): the inner product over all m neurons."""
        return self.total(np.einsum("...k,...k->...", first, second))

    def norm(self, rows: Any) -> Any:
        return np.sqrt(self.inner(rows, rows))

    def readout(self, per_row_and_input: Any) -> Any:
        """(..., rows, n) -> (..., n): the sum over all m neurons, weighted by a_j."""
        weights = self.counts * self.signs / np.sqrt(self.model.m)[..., None]
        return np.einsum("...j,...ji->...i", weights, per_row_and_input)

    def tangent(self, moves: Any) -> Any:
        """<grad Phi(W; x_i), moves>: (..., n)."""
        return self.readout(self.activations * (moves @ self.inputs.mT))
