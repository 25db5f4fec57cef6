"""The infinite-width tangent kernel of a ReLU network, and two models in it: the widest separator, and the best W*."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, special
from scipy.spatial.distance import cdist

from lemmacheck.network.arrays import Floats, Inputs, PerInput, Weights
from lemmacheck.network.data import Points
from lemmacheck.network.fast.blocks import blocks
from lemmacheck.network.layer import lengths, longest_move
from lemmacheck.network.losses import logistic
from lemmacheck.network.model import Network

ROUNDING = 1e-13  # allowed for in every entry of the kernel
NEARLY_PARALLEL = 0.9999  # beyond this cosine arccos loses more than two digits, and so would pass ROUNDING
NNLS_PASSES = 30  # for each point: ten times SciPy's limit, since the kernel can be nearly singular
NEWTON_STEPS = 100  # a limit only: convergence is quadratic
NEWTON_TOLERANCE = 1e-12  # on the predicted gain, as a share of the cost


def tangent_kernel(inputs: Inputs) -> Floats:
    """The limit of `gram` for Gaussian rows: cos(angle) (pi - angle) / (2 pi), of shape (n, n)."""
    cosines = np.clip(inputs @ inputs.T, -1, 1)
    angles = np.arccos(cosines)
    np.fill_diagonal(angles, 0)
    close = np.flatnonzero((np.abs(cosines) > NEARLY_PARALLEL).sum(axis=1) > 1)
    some = inputs[close]
    angles[np.ix_(close, close)] = 2 * np.arctan2(cdist(some, some), cdist(some, -some))
    return cosines * (np.pi - angles) / (2 * np.pi)


@dataclass(frozen=True, eq=False)
class TangentModel:
    """The displacement W - W1 = sum_i coefficients_i grad Phi(W1; x_i). At infinite width it is linear in them."""

    points: Points
    coefficients: PerInput
    margins: PerInput  # y_i Phi(W; x_i) at infinite width

    @property
    def norm(self) -> float:
        """|W - W1|_2 at infinite width."""
        return math.sqrt(max(float(self.coefficients * self.points.labels @ self.margins), 0))

    @cached_property
    def longest_row(self) -> float:
        """An upper bound on sqrt(m) |W - W1|_{2,inf}, whatever W1 is."""
        inputs = self.points.inputs
        return float(longest_move(self.coefficients, inputs, float(np.linalg.norm(inputs, 2))))

    def moves(self, net: Network, first: int | None = None) -> Weights:
        """sqrt(m) (W - W1) on a finite network, or on its `first` so many rows: (rows, d)."""
        inputs = self.points.inputs
        layers = (net.layer(inputs, rows=rows) for rows in blocks(first or len(net.weights), len(inputs)))
        moves = np.vstack([each.gradient(0.0, self.coefficients) for each in layers])
        if net.merging:
            net.merging.require_within_reach(lengths(moves).max() / net.root)
        return moves


class Margin(NamedTuple):
    low: float
    high: float
    separator: TangentModel | None


def ntk_margin(points: Points) -> Margin:
    """Bounds low <= gamma <= high on Assumption 4's best margin at infinite width, and a unit W_* that attains `low`.

    The margin is the distance from 0 to the convex hull of the signed features. Any point of the hull bounds it from
    above, and that point's direction from below, so the bracket does not depend on the solver's accuracy.
    Where no positive margin is found, low is 0 and there is no W_*.
    """
    signed = tangent_kernel(points.inputs) * np.outer(points.labels, points.labels)
    values, vectors = linalg.eigh(signed)
    system = np.vstack([np.sqrt(np.maximum(values, 0))[:, None] * vectors.T, np.ones(len(signed))])
    target = np.append(np.zeros(len(signed)), 1)  # features that cancel, with weights that sum to 1
    hull, _ = optimize.nnls(system, target, maxiter=NNLS_PASSES * len(signed))
    hull /= hull.sum()
    margins = signed @ hull
    high = math.sqrt(max(hull @ margins, 0) + ROUNDING)
    if (low := (margins.min() - ROUNDING) / high) <= 0:
        return Margin(0.0, high, None)
    return Margin(float(low), high, TangentModel(points, hull * points.labels / high, margins / high))


def best_reference(points: Points, horizon: float) -> TangentModel:
    """The W* with the least C_S = 3 eta T F_S(W*) + |W* - W1|^2 at infinite width, for the logistic loss.

    `horizon` is eta T. This is kernel logistic regression, solved by Newton's method with backtracking.
    """
    signed = tangent_kernel(points.inputs) * np.outer(points.labels, points.labels)
    weights = 3 / 2 * horizon * points.shares  # the cost is C_S / 2

    def cost(duals: PerInput) -> float:
        return float(weights @ logistic.value(signed @ duals) + duals @ signed @ duals / 2)

    duals = np.zeros(len(signed))
    for _ in range(NEWTON_STEPS):
        margins = signed @ duals
        residual = duals + weights * logistic.slope(margins)
        curvature = weights * special.expit(margins) * special.expit(-margins)
        step = linalg.solve(np.eye(len(signed)) + curvature[:, None] * signed, residual)
        if residual @ signed @ step <= NEWTON_TOLERANCE * cost(duals):
            break
        while cost(duals - step) > cost(duals):
            step /= 2
        duals = duals - step
    return TangentModel(points, duals * points.labels, signed @ duals)
