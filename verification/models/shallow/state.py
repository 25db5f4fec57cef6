"""A network at one point W: what a measured quantity is a function of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from lemmacheck.network.layer import lengths
from lemmacheck.verification.harness.arrays import Mask, Numbers
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.setting import setting_in
from lemmacheck.verification.models.shallow.infinite_width import relu_kernel


@dataclass(frozen=True)
class Quantity:
    """A function of one State, or of two. In its LaTeX, @ is the point and & the other."""

    latex: str
    meaning: str
    function: Callable[..., Numbers]
    per: str = ""  # "j", "i" or "ji" where it has a value for each row or input
    custom: bool = False
    cancelled: Callable[..., Numbers] | None = None  # the size of the terms that may cancel inside: see cancelling.py
    cost: float = 1.0  # as in Symbol
    recorded: str = ""  # the field of a Run that holds it, if `train` records it


class Model(ABC):
    """A batch of networks with their data. The engine and the confirmer each implement it.

    Arrays have leading axes (batch, t), or (batch, 1) where they do not depend on t.
    """

    scope: Scope
    m: Numbers  # (batch, 1)
    counts: Numbers  # (batch, 1, rows)
    signs: Numbers  # (rows,)
    inputs: Numbers  # (batch, 1, n, d)
    labels: Numbers  # (batch, 1, n)
    repeats: Numbers  # how often each entry occurs: (batch, 1, n)
    shares: Numbers  # (batch, 1, n)

    @property
    @abstractmethod
    def origin(self) -> Numbers:
        """W1: (batch, 1, rows, d)."""

    @property
    @abstractmethod
    def batch_shares(self) -> Numbers:
        """Each input's share of the mini-batch of step t: (batch, t, n)."""

    @property
    @abstractmethod
    def smoothness(self) -> Numbers:
        """L: (batch, 1)."""

    @property
    @abstractmethod
    def self_bound(self) -> Numbers:
        """L~: (batch, 1)."""

    @property
    @abstractmethod
    def iterates(self) -> State:
        """The State of W_t for t = 1..T+1."""

    @property
    @abstractmethod
    def population(self) -> Model:
        """The same networks on the support of the distribution."""

    @property
    @abstractmethod
    def neighbour(self) -> Model:
        """The same networks on a sample whose first example is replaced."""

    @property
    @abstractmethod
    def same_inputs(self) -> Mask:
        """Which entries of the sample are one and the same input: (batch, 1, n, n)."""

    @abstractmethod
    def at(self, moves: Numbers, steps: slice = slice(None)) -> State:
        """The networks at W1 + moves."""

    @abstractmethod
    def loss(self, margins: Numbers) -> Numbers: ...

    @abstractmethod
    def slope(self, margins: Numbers) -> Numbers: ...

    def over_time(self, quantity: Quantity, *others: State) -> Numbers:
        """A quantity at t = 1..T+1."""
        return quantity.function(self.iterates, *others)

    @cached_property
    def same_examples(self) -> Mask:
        """Which entries have the same input and the same label: (batch, 1, n, n)."""
        return self.same_inputs & np.asarray(self.labels[..., None] == self.labels[..., None, :], bool)

    @cached_property
    def kernel(self) -> Numbers:
        """The Gram matrix of a Gaussian W1 at infinite width: (batch, 1, n, n)."""
        return relu_kernel(self.inputs.mT, setting_in(self.scope))

    def distinct(self, matrix: Numbers) -> Numbers:
        """It has the least eigenvalue of the distinct examples, since a repeat keeps only its diagonal entry."""
        repeat = np.tril(self.same_examples, -1).any(-1, keepdims=True)
        crossed = (repeat | np.swapaxes(repeat, -1, -2)) & ~np.eye(self.labels.shape[-1], dtype=bool)
        return matrix * np.where(crossed, 0, 1)

    @cached_property
    def initial(self) -> State:
        return self.at(0 * self.origin)

    def direction(self, point: str) -> State:
        """The unit vector along which W* ("star"), W ("first") or W' ("prime") lies from W1, as a state's moves."""
        direction = self.scope[f"{point}.direction"][:, None]
        return self.at(direction / self.initial.norm(direction)[..., None, None])

    def point(self, point: str) -> State:
        if point not in self._points:
            reach = self.scope["reach" if point == "star" else f"{point}.reach"]
            self._points[point] = self.at(reach[:, None, None, None] * self.direction(point).moves)
        return self._points[point]

    @cached_property
    def _points(self) -> dict[str, State]:
        return {}


def model_in(scope: Scope) -> Model:
    return cast(Model, scope.view)


class State(ABC):
    """Every array has leading axes `...` for the instance and the step, so index and reduce from the right.

    A row stands for `counts` identical neurons and an input for a share of the sample: use `total`, `norm` and `mean`.
    """

    def __init__(self, model: Model, moves: Numbers, steps: slice = slice(None)) -> None:
        self.model, self.steps = model, steps
        self.moves = moves  # W - W1, accurate at any width: (..., rows, d)
        self.counts, self.inputs, self.labels = model.counts, model.inputs, model.labels

    @property
    def signs(self) -> Numbers:
        return self.model.signs

    def layer(self, name: str) -> State:
        """One trained layer. The paper's network has no other."""
        if name != "layer1":
            raise ValueError(f"There is no trained layer {name!r}. The paper's network has only 'layer1'.")
        return self

    @property
    @abstractmethod
    def preactivations(self) -> Numbers:
        """w_j . x_i: (..., rows, n)."""

    @property
    @abstractmethod
    def activations(self) -> Numbers:
        """sigma'(w_j . x_i): (..., rows, n)."""

    @property
    @abstractmethod
    def outputs(self) -> Numbers:
        """Phi(W; x_i): (..., n)."""

    @property
    @abstractmethod
    def gradients(self) -> Numbers:
        """The gradient of F_S in w_j: (..., rows, d)."""

    @cached_property
    def weights(self) -> Numbers:
        return self.model.origin + self.moves

    @cached_property
    def margins(self) -> Numbers:
        return self.labels * self.outputs

    @cached_property
    def losses(self) -> Numbers:
        return self.model.loss(self.margins)

    @cached_property
    def slopes(self) -> Numbers:
        return self.model.slope(self.margins)

    @cached_property
    def risk(self) -> Numbers:
        return self.mean(self.losses)

    @property
    def variance(self) -> Numbers:
        return self.mean((self.losses - self.risk[..., None]) ** 2)

    @cached_property
    def gram(self) -> Numbers:
        """<grad Phi(W; x_i), grad Phi(W; x_k)> for the examples as listed: (..., n, n)."""
        weighted = self.activations * (self.counts / self.model.m[..., None])[..., None]
        return (weighted.mT @ self.activations) * (self.inputs @ self.inputs.mT)

    @property
    def distinct_gram(self) -> Numbers:
        return self.model.distinct(self.gram)

    @property
    def output_bound(self) -> Numbers:
        """The size of the terms that are summed in an output: (...). Twins cancel exactly, so those of W1 are not."""
        return self.norm(self.moves) * self.feature_bound

    @property
    def feature_bound(self) -> Numbers:
        """The norm that a tangent feature would have if nothing in it cancelled: (...)."""
        return lengths(self.inputs).max(-1)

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
        return self.model.at(self._at_these_steps(path[:, np.maximum(np.arange(path.shape[1]) - 1, 0)], "previous"))

    @cached_property
    def neighbour(self) -> State:
        """The same step of the run on a sample that differs in one example."""
        other = self.model.neighbour
        return other.at(self._at_these_steps(other.iterates.moves, "neighbour"))

    def _at_these_steps(self, path: Numbers, attribute: str) -> Numbers:
        if (moves := path[:, self.steps]).shape[1] != self.moves.shape[1]:
            raise ValueError(
                f"A measured quantity reads `{attribute}`, which only the steps of a run have. Use it over runs, "
                "without _1, _star or _prime. For its value at W1, write first(...)."
            )
        return moves

    def mean(self, per_input: Numbers) -> Numbers:
        """(..., n) -> (...): the mean over the sample."""
        return np.einsum("...i,...i->...", self.model.shares, per_input)

    def total(self, per_row: Numbers) -> Numbers:
        """(..., rows) -> (...): the sum over all m neurons."""
        return np.einsum("...j,...j->...", self.counts, per_row)

    def inner(self, first: Numbers, second: Numbers) -> Numbers:
        """(..., rows, d) twice -> (...): the inner product over all m neurons."""
        return self.total(np.einsum("...k,...k->...", first, second))

    def norm(self, rows: Numbers) -> Numbers:
        return np.sqrt(self.inner(rows, rows))

    def readout(self, per_row_and_input: Numbers) -> Numbers:
        """(..., rows, n) -> (..., n): the sum over all m neurons, weighted by a_j."""
        weights = self.counts * self.signs / np.sqrt(self.model.m)[..., None]
        return np.einsum("...j,...ji->...i", weights, per_row_and_input)

    def tangent(self, moves: Numbers) -> Numbers:
        """<grad Phi(W; x_i), moves>: (..., n)."""
        return self.readout(self.activations * (moves @ self.inputs.mT))
