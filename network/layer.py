"""The network's output and the gradient in update (3.2), for any batch of networks.

Rows are displacements from W1 in units of 1/sqrt(m): moves = sqrt(m) (W - W1). In those units nothing below depends
on the width, which is why one engine serves m = 2 and m = 1e36. Leading axes `...` broadcast.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lemmacheck.network.activations import Activation, relu
from lemmacheck.network.losses import Curve


def project_on(inputs: Any, weights: Any, root: Any, normals: Any = None, offsets: Any = None) -> Any:
    """sqrt(m) w_j . x_i, of shape (..., rows, n), from inputs (..., n, d) and weights (..., rows, d).

    A row with a nonzero normal v (..., rows, d) stands for its weight's part orthogonal to v, plus offset v/sqrt(m).
    Removing v from the input, and not from the row, leaves exactly zero for x = +-v at any width.
    """
    if normals is None:
        return root * (weights @ inputs.mT)
    x, v = inputs[..., None, :, :], normals[..., :, None, :]
    along, length = (x * v).sum(-1), (v * v).sum(-1)
    rest = x - (along / np.where(length > 0, length, 1))[..., None] * v
    return root * (rest * weights[..., :, None, :]).sum(-1) + offsets[..., None] * along


def rebase(weights: Any, root: float, normals: Any, offsets: Any) -> Any:
    """The weights (rows, d) that rows with normals and offsets stand for, rounded to float64."""
    length = (normals * normals).sum(-1)
    along = (weights * normals).sum(-1) / np.where(length > 0, length, 1)
    return weights + (offsets / root - along)[:, None] * normals


def project_rows(inputs: Any, weights: Any, root: float, normals: Any, offsets: Any) -> Any:
    """`project_on` for one network of rebased weights, where only an input along a row's normal needs its care."""
    start = project_on(inputs, weights, root)
    if normals is not None:
        j, i = np.nonzero((normals @ inputs.T) ** 2 > 0.999 * (normals * normals).sum(-1, keepdims=True))
        start[j, i] = project_on(inputs[i, None], weights[j, None], root, normals[j, None], offsets[j, None])[:, 0, 0]
    return start


@dataclass(frozen=True)
class Layer:
    """Hidden rows as a set of inputs sees them."""

    inputs: Any  # (..., n, d)
    start: Any  # (..., rows, n): sqrt(m) w_{1,j} . x_i
    signs: Any  # (..., rows): sqrt(m) a_j
    shares: Any  # (..., rows): count / m
    root: Any  # sqrt(m), a number or (..., 1, 1)
    activation: Activation = relu

    def change(self, moves: Any) -> Any:
        """How far each pre-activation has moved: (..., rows, n)."""
        return moves @ self._columns

    def outputs(self, change: Any) -> Any:
        """Phi(W; x_i) - Phi(W1; x_i): (..., n). The second term is zero under symmetric initialisation."""
        return (self._outer @ self._gain(change))[..., 0, :]

    @cached_property
    def _columns(self) -> Any:
        """A small product is twice as fast on a copy as on a transposed view."""
        return np.ascontiguousarray(self.inputs.mT) if self.inputs.size < 2**15 else self.inputs.mT

    @cached_property
    def _outer(self) -> Any:
        return (self.signs * self.shares)[..., None, :]

    @cached_property
    def _gain(self) -> Curve:
        return self.activation.gain_from(self.start, self.root)

    def gates(self, change: Any) -> Any:
        """sigma'(w_j . x_i): (..., rows, n)."""
        return self.activation.gate(self.start + change, self.root)

    def gradient(self, change: Any, pull: Any) -> Any:
        """`row_gradients` at the current gates."""
        return gradients_under(pull, self.signs, self.gates(change), self.inputs)


def row_gradients(signs: Any, gates: Any, pulled: Any, out: Any = None) -> Any:
    """sqrt(m) times each row's gradient in (3.2): (..., rows, d).

    `pulled` (..., n, d) holds pull_i x_i, where pull_i = y_i l'(y_i Phi_i) count_i / n.
    """
    return np.multiply(signs[..., None], gates @ pulled, out)


def gradients_under(pull: Any, signs: Any, gates: Any, inputs: Any) -> Any:
    """`row_gradients` from pull (..., n), which goes with whichever factor is smaller."""
    if gates.shape[-2] < inputs.shape[-1]:
        return row_gradients(signs, gates * pull[..., None, :], inputs)
    return row_gradients(signs, gates, pull[..., None] * inputs)


def lengths(vectors: Any) -> Any:
    """(..., d) -> (...): the Euclidean length of each."""
    return np.sqrt(np.einsum("...k,...k->...", vectors, vectors))


def length(moves: Any, shares: Any) -> Any:
    """The Euclidean norm |W - W1|_2, over all m neurons: (...)."""
    return np.sqrt(np.einsum("...j,...jk,...jk->...", shares, moves, moves))
