"""The lecture's objective L(H(w)) at one point: what the symbols of its domains are functions of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import cast

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.scope import Scope


def norm(vectors: Numbers) -> Numbers:
    return np.sqrt((vectors * vectors).sum(-1))


class Map(ABC):
    """A batch of maps H_i(w) = h_i + M_i . w + c_i (sin(V_i . w + phi_i) - sin(phi_i)) from R^p to R^n, with w_0 = 0.

    L(y) is the mean of a scalar loss over outputs that may repeat. The engine and the confirmer each implement it.
    """

    scope: Scope

    @property
    @abstractmethod
    def shares(self) -> Numbers:
        """Each output's weight in L: (batch, 1, n)."""

    @property
    @abstractmethod
    def smoothness(self) -> Numbers:
        """The smoothness of the scalar loss: (batch, 1)."""

    @property
    @abstractmethod
    def self_bound(self) -> Numbers:
        """Its self-bounding constant: (batch, 1)."""

    @property
    @abstractmethod
    def infimum(self) -> Numbers:
        """Its infimum: (batch, 1)."""

    @property
    @abstractmethod
    def path(self) -> Numbers:
        """w_t for t = 0..T: (batch, t, p)."""

    @abstractmethod
    def evaluate(self, w: Numbers) -> tuple[Numbers, Numbers]:
        """H and its Jacobian at the points (batch, t, p): (batch, t, n) and (batch, t, n, p)."""

    @abstractmethod
    def singular_values(self, matrices: Numbers) -> tuple[Numbers, Numbers]:
        """The first and the n-th of matrices (..., n, p). The n-th is 0 when n > p."""

    @abstractmethod
    def loss(self, margins: Numbers) -> Numbers: ...

    @abstractmethod
    def slope(self, margins: Numbers) -> Numbers: ...

    @cached_property
    def iterates(self) -> MapState:
        return MapState(self, self.path)

    @cached_property
    def reference(self) -> MapState:
        return MapState(self, self.scope["z"][:, None])

    @cached_property
    def initial(self) -> MapState:
        return MapState(self, 0 * self.scope["map.matrix"][:, :1])

    @cached_property
    def jacobian_parts(self) -> tuple[Numbers, Numbers]:
        """M and diag(c) V, each (batch, 1, n, p). Everywhere the Jacobian is M + diag(cosines) diag(c) V."""
        scope = self.scope
        return scope["map.matrix"][:, None], (scope["map.amplitudes"][..., None] * scope["map.frequencies"])[:, None]


def map_in(scope: Scope) -> Map:
    return cast(Map, scope.view)


class MapState:
    """Every array has leading axes (batch, t)."""

    def __init__(self, model: Map, w: Numbers) -> None:
        self.model, self.w = model, w
        self.outputs, self.jacobian = model.evaluate(w)

    @cached_property
    def risk(self) -> Numbers:
        return (self.model.shares * self.model.loss(self.outputs)).sum(-1)

    @cached_property
    def output_gradient(self) -> Numbers:
        """The gradient of L at H(w): (..., n)."""
        return self.model.shares * self.model.slope(self.outputs)

    @cached_property
    def gradient(self) -> Numbers:
        return (self.output_gradient[..., None] * self.jacobian).sum(-2)

    @cached_property
    def singular_values(self) -> tuple[Numbers, Numbers]:
        return self.model.singular_values(self.jacobian)

    def tangent_error(self, move: Numbers) -> Numbers:
        """How far H(z) is from H(w) + J(w) move, in the largest output."""
        tangent = self.outputs + (self.jacobian * move[..., None, :]).sum(-1)
        return abs(self.model.reference.outputs - tangent).max(-1)
