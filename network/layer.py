"""The network's output and the gradient in update (3.2), for any batch of networks.

Rows are displacements from W1 in units of 1/sqrt(m): moves = sqrt(m) (W - W1). In those units nothing below depends
on the width, which is why one engine serves m = 2 and m = 1e36. Leading axes `...` broadcast.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lemmacheck.network.activations import Activation, relu
from lemmacheck.network.arrays import Curve, Floats, Inputs, Number, PerInput, PerRow, PerRowAndInput, Weights

TINY = 1e-300  # added to a denominator that may be 0; it changes no digit of any other
PARALLEL = 0.999  # a squared cosine; an input that is less in line with a row's normal loses no digits that matter
SMALL_INPUTS = 2**15  # entries; up to here a product is twice as fast on a copy as on a transposed view


@dataclass(frozen=True)
class Layer:
    """Hidden rows as a set of inputs sees them."""

    inputs: Inputs
    start: PerRowAndInput  # sqrt(m) w_{1,j} . x_i
    signs: PerRow  # sqrt(m) a_j
    shares: PerRow  # count / m
    root: Number  # sqrt(m), a number or (..., 1, 1)
    activation: Activation = relu

    def change(self, moves: Weights) -> PerRowAndInput:
        """How far each pre-activation has moved."""
        return moves @ self._columns

    def outputs(self, change: PerRowAndInput) -> PerInput:
        """Phi(W; x_i) - Phi(W1; x_i). The second term is zero under symmetric initialisation."""
        return (self._outer @ self._gain(change))[..., 0, :]

    def gates(self, change: PerRowAndInput | float) -> PerRowAndInput:
        """sigma'(w_j . x_i). A change of 0.0 gives those at W1."""
        return self.activation.gate(self.start + change, self.root)

    def gradient(self, change: PerRowAndInput | float, output_gradient: PerInput) -> Weights:
        """sqrt(m) times each row's gradient in (3.2), where output_gradient_i = y_i l'(y_i Phi_i) count_i / n."""
        return gradients_under(output_gradient, self.signs, self.gates(change), self.inputs)

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.inputs.mT) if self.inputs.size < SMALL_INPUTS else self.inputs.mT

    @cached_property
    def _outer(self) -> Floats:
        return (self.signs * self.shares)[..., None, :]

    @cached_property
    def _gain(self) -> Curve:
        return self.activation.gain_from(self.start, self.root)


def gradients_under(coefficients: PerInput, signs: PerRow, gates: PerRowAndInput, inputs: Inputs) -> Weights:
    """s_j sum_i gate_ji c_i x_i for each row j. The coefficients c go with whichever factor is smaller."""
    if gates.shape[-2] < inputs.shape[-1]:
        return row_gradients(signs, gates * coefficients[..., None, :], inputs)
    return row_gradients(signs, gates, coefficients[..., None] * inputs)


def row_gradients(signs: PerRow, gates: PerRowAndInput, weighted_inputs: Inputs, out: Weights | None = None) -> Weights:
    """`gradients_under`, from the c_i x_i."""
    return np.multiply(signs[..., None], gates @ weighted_inputs, out)


def longest_move(coefficients: PerInput, inputs: Inputs, spectral_norm: float) -> Floats:
    """A bound (...) on |sum_i gate_i c_i x_i| for any gates, each being 1/2 +- 1/2. The norm is that of the inputs."""
    from_halves = lengths(coefficients @ inputs)
    from_signs = np.minimum(np.abs(coefficients).sum(axis=-1), spectral_norm * lengths(coefficients))
    return (from_halves + from_signs) / 2


def lengths(vectors: Floats) -> Floats:
    """(..., d) -> (...): the Euclidean length of each."""
    return np.sqrt(np.einsum("...k,...k->...", vectors, vectors))


def length(moves: Weights, shares: PerRow) -> Floats:
    """The Euclidean norm |W - W1|_2, over all m neurons: (...)."""
    return np.sqrt(np.einsum("...j,...jk,...jk->...", shares, moves, moves))


def project_on(
    inputs: Inputs, weights: Weights, root: Number, normals: Weights | None = None, offsets: PerRow | None = None
) -> PerRowAndInput:
    """sqrt(m) w_j . x_i.

    A row with a nonzero normal v stands for its weight's part orthogonal to v, plus offset v / sqrt(m).
    Removing v from the input, and not from the row, leaves exactly zero for x = +-v at any width.
    """
    if normals is None or offsets is None:
        return root * (weights @ inputs.mT)
    x, v = inputs[..., None, :, :], normals[..., :, None, :]
    along, squared_length = (x * v).sum(-1), (v * v).sum(-1)
    rest = x - (along / np.where(squared_length > 0, squared_length, 1))[..., None] * v
    return root * (rest * weights[..., :, None, :]).sum(-1) + offsets[..., None] * along


def rebase(weights: Weights, root: float, normals: Weights, offsets: PerRow) -> Weights:
    """The weights that one network's rows with normals and offsets stand for, rounded to float64."""
    squared_lengths = (normals * normals).sum(-1)
    along = (weights * normals).sum(-1) / np.where(squared_lengths > 0, squared_lengths, 1)
    return weights + (offsets / root - along)[:, None] * normals


def project_rows(
    inputs: Inputs, weights: Weights, root: float, normals: Weights | None, offsets: PerRow | None
) -> PerRowAndInput:
    """`project_on` for one network of rebased weights, where only an input along a row's normal needs its care."""
    start = project_on(inputs, weights, root)
    if normals is not None and offsets is not None:
        j, i = np.nonzero((normals @ inputs.T) ** 2 > PARALLEL * (normals * normals).sum(-1, keepdims=True))
        start[j, i] = project_on(inputs[i, None], weights[j, None], root, normals[j, None], offsets[j, None])[:, 0, 0]
    return start
