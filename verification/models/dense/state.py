"""A network of any architecture at one point W, whole or one layer of it."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lemmacheck.verification.harness.arrays import Indices, Numbers
from lemmacheck.verification.models.architecture import Matrices
from lemmacheck.verification.models.dense.labels import Signs, class_of, fit
from lemmacheck.verification.models.shallow.state import State

if TYPE_CHECKING:
    from lemmacheck.verification.models.dense.model import DenseModel

_FEATURES_AT_ONCE = 2**21  # entries, which bounds the memory
Points = tuple[Indices, ...]  # instances, and a step of each


def _at(points: Points, array: Numbers) -> Numbers:
    """From (batch or 1, t or 1, ...) to (points, ...)."""
    return array[points[0] % array.shape[0], points[1] % array.shape[1]]


class DenseState(State):
    """Its rows are those of all trained layers, each counted once."""

    model: DenseModel

    def layer(self, name: str) -> LayerState:
        if name not in self.model.layout.rows:
            raise ValueError(f"There is no trained layer {name!r}. Choose from {', '.join(self.model.layout.rows)}.")
        if name not in self._layers:
            self._layers[name] = LayerState(self, name)
        return self._layers[name]

    @cached_property
    def _layers(self) -> dict[str, LayerState]:
        return {}

    @cached_property
    def _matrices(self) -> Matrices:
        return self.model.matrices(self.moves)

    @cached_property
    def _apart(self) -> Numbers | None:
        return self.model.apart(self.moves)

    @cached_property
    def _forward(self) -> tuple[Signs, list[Numbers]]:
        model, sigma = self.model, self.model.new_sigma()
        scores, apart = model.architecture.output(self._matrices, model.columns, sigma), self._apart
        return fit(model, scores if apart is None else apart * scores), sigma.seen

    @cached_property
    def preactivations(self) -> Numbers:
        """All that sigma was applied to, in order: (..., units, n)."""
        leading, n = self.moves.shape[:2], self.labels.shape[-1]
        flat = [each.reshape(*each.shape[:2], -1, n) for each in self._forward[1]]
        return np.concatenate([np.broadcast_to(each, (*leading, *each.shape[2:]), subok=True) for each in flat], axis=2)

    @cached_property
    def activations(self) -> Numbers:
        return self.model.new_sigma().slope(self.preactivations)

    @cached_property
    def outputs(self) -> Numbers:
        return self._forward[0].outputs

    @cached_property
    def margins(self) -> Numbers:
        return self._forward[0].margins

    @cached_property
    def losses(self) -> Numbers:
        return self._forward[0].losses

    @cached_property
    def slopes(self) -> Numbers:
        return self._forward[0].slopes

    @cached_property
    def gradients(self) -> Numbers:
        return self.model.gradient(self.moves, self.model.shares)

    @cached_property
    def _positive(self) -> tuple[Matrices, Numbers]:
        """The weights and an input of a network in which all of them are positive, so that nothing cancels."""
        return {name: abs(each) for name, each in self._matrices.items()}, abs(self.model.columns).max(
            -1, keepdims=True
        )

    @cached_property
    def _uncancelled(self) -> Numbers:
        return abs(self.model.stacked_gradient(self.model.backwards(*self._positive, np.ones_like, None)))

    @cached_property
    def feature_bound(self) -> Numbers:
        return self.norm(self._uncancelled)

    @cached_property
    def output_bound(self) -> Numbers:
        output = abs(self.model.architecture.output(*self._positive, self.model.new_sigma())).max((-2, -1))
        return output + self.inner(abs(self.model.origin) + abs(self.moves), self._uncancelled)

    def features(self, points: Points) -> Matrices:
        """The gradient of each output at some instances and steps, in each trained matrix: (points, n, rows, columns).

        Each example gets a copy of the network, so one backward pass gives the gradients of all.
        """
        model, n, apart = self.model, self.labels.shape[-1], self._apart
        w = {name: np.repeat(_at(points, each)[:, None], n, axis=1) for name, each in self._matrices.items()}
        own = _at(points, class_of(model)).mT == np.arange(model.layout.sizes["k"])
        pull = model.scope.constant(np.where(own, 1, 0)[..., None])
        x = _at(points, model.inputs)[..., None]
        return model.backwards(w, x, lambda _: pull, None if apart is None else _at(points, apart)[:, None])

    def _by_layer(self, stacked: Numbers) -> Matrices:
        return {name: self.model.layout.cut(stacked, name) for name in self.model.layout.rows}

    def _over_layers(self, reduce: Callable[[Numbers, Numbers], Numbers], along: Numbers) -> Numbers:
        """The sum over its layers of reduce(features (points, n, weights), along (points, weights, 1))."""
        leading, n = np.broadcast_shapes(self.moves.shape[:2], along.shape[:2]), self.labels.shape[-1]
        places = np.arange(math.prod(leading))
        entries = len(places) * n * math.prod(self.model.layout.shape)
        parts = []
        for some in np.array_split(places, min(len(places), 1 + entries // _FEATURES_AT_ONCE)):
            points = np.unravel_index(some, leading)
            features = self.features(points)
            each = []
            for name, part in self._by_layer(along).items():
                root = np.sqrt(self.model.counts[..., self.model.layout.rows[name], None])  # a row counts so often
                weighted = features[name] * _at(points, root * self.model.outwards[name])[:, None]
                each.append(
                    reduce(
                        weighted.reshape(len(some), n, -1),
                        (_at(points, root) * _at(points, part)).reshape(len(some), -1, 1),
                    )
                )
            parts.append(functools.reduce(np.add, each))
        return np.concatenate(parts).reshape(*leading, *parts[0].shape[1:])

    @cached_property
    def gram(self) -> Numbers:
        return self._over_layers(lambda features, _: features @ features.mT, self.moves)

    @cached_property
    def feature_norms(self) -> Numbers:
        return np.sqrt(self._over_layers(lambda features, _: (features * features).sum(-1), self.moves))

    def tangent(self, moves: Numbers) -> Numbers:
        return self._over_layers(lambda features, along: (features @ along)[..., 0], moves)


class LayerState(DenseState):
    """The weights, the gradients and the features of one layer, in its own shape. All else is the whole network's."""

    def __init__(self, whole: DenseState, name: str) -> None:
        super().__init__(whole.model, whole.model.layout.cut(whole.moves, name), whole.steps)
        self.whole, self.name = whole, name
        self.counts = whole.counts[..., whole.model.layout.rows[name]]

    @cached_property
    def _forward(self) -> tuple[Signs, list[Numbers]]:
        return self.whole._forward

    @cached_property
    def weights(self) -> Numbers:
        return self.model.start[self.name] + self.moves

    @cached_property
    def gradients(self) -> Numbers:
        return self.model.layout.cut(self.whole.gradients, self.name)

    @cached_property
    def feature_bound(self) -> Numbers:
        return self.whole.feature_bound

    def features(self, points: Points) -> Matrices:
        return self.whole.features(points)

    def _by_layer(self, stacked: Numbers) -> Matrices:
        return {self.name: stacked}

    def _of(self, other: State) -> LayerState:
        assert isinstance(other, DenseState)
        return other.layer(self.name)

    @property
    def initial(self) -> State:
        return self._of(self.whole.initial)

    @property
    def reference(self) -> State:
        return self._of(self.whole.reference)

    @cached_property
    def population(self) -> State:
        return self._of(self.whole.population)

    @cached_property
    def previous(self) -> State:
        return self._of(self.whole.previous)

    @cached_property
    def neighbour(self) -> State:
        return self._of(self.whole.neighbour)
