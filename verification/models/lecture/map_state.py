"""The lecture's objective L(H(w)) at one point: what the symbols of its domains are functions of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np


def norm(vectors: Any) -> Any:
    return np.sqrt((vectors * vectors).sum(-1))


class Map(ABC):
    """A batch of maps H_i(w) = h_i + M_i . w + c_i (sin(V_i . w + phi_i) - sin(phi_i)) from R^p to R^n, with w_0 = 0.

    L(y) is the mean of a scalar loss over outputs that may repeat. The engine and the confirmer each implement it.
    """

    scope: Any
    shares: Any  # each output's weight in L: (batch, 1, n)
    path: Any  # w_t for t = 0..T: (batch, t, p)

    @abstractmethod
    def evaluate(self, w: Any) -> tuple[Any, Any]:
        """H and its Jacobian at the points (batch, t, p): (batch, t, n) and (batch, t, n, p)."""

    @abstractmethod
    def singular_values(self, matrices: Any) -> tuple[Any, Any]:
        """The first and the n-th of matrices (..., n, p). The n-th is 0 when n > p."""

    @abstractmethod
    def loss(self, margins: Any) -> Any: ...

    @abstractmethod
    def slope(self, margins: Any) -> Any: ...

    @cached_property
    def iterates(self) -> Point:
        return Point(self, self.path)

    @cached_property
    def reference(self) -> Point:
        return Point(self, self.scope["z"][:, None])

    @cached_property
    def initial(self) -> Point:
        return Point(self, 0 * self.scope["map.matrix"][:, :1])

    @cached_property
    def jacobian_parts(self) -> tuple[Any, Any]:
        """M and diag(c) V, each (batch, 1, n, p). Everywhere the Jacobian is M + diag(cosines) diag(c) V."""
        scope = self.scope
        return scope["map.matrix"][:, None], (scope["map.amplitudes"][..., None] * scope["map.frequencies"])[:, None]


class Point:
    """Every array has leading axes (batch, t)."""

    def __init__(self, model: Map, w: Any) -> None:
        self.model, self.w = model, w
        self.outputs, self.jacobian = model.evaluate(w)

    @cached_property
    def risk(self) -> Any:
        return (self.model.shares * self.model.loss(self.outputs)).sum(-1)

    @cached_property
    def pull(self) -> Any:
        """The gradient of L at H(w): (..., n)."""
        return self.model.shares * self.model.slope(self.outputs)

    @cached_property
    def gradient(self) -> Any:
        return (self.pull[..., None] * self.jacobian).sum(-2)

    @cached_property
    def singular_values(self) -> tuple[Any, Any]:
        return self.model.singular_values(self.jacobian)

    def tangent_error(self, move: Any) -> Any:
        """How far H(z) is from H(w) + J(w) move, in the largest output."""
        tangent = self.outputs + (self.jacobian * move[..., None, :]).sum(-1)
        return abs(self.model.reference.outputs - tangent).max(-1)
