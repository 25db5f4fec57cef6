"""Counted rows that stand for the first half of a symmetric network too wide to draw."""

from __future__ import annotations

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from lemmacheck.network.arrays import Floats, Inputs, Ints, PerRow, Weights
from lemmacheck.network.layer import project_rows, rebase

MASS_BITS = 400  # binary places kept of a mass: a share of 1e-100 still has all the digits of a float
JITTER = (0.1, 0.9)  # where in its slice of a shell a row may lie: clear of the edges, so that rounding keeps it inside
BELOW_ONE = 1 - 1e-16  # erfinv(1) is infinite
REDRAWS = 30  # of a bulk row; if the bands cover half the sphere, one row in 1e9 is then left in one
EMPTY = 1e-200  # stands for a mass of 0 in a denominator, and leaves room for sums of its reciprocal
FITTING_ROUNDS, FITTING_TOLERANCE = 50, 1e-9  # the error left is then far below that of sampling the bulk
LEAST_GAP = 1e-12  # a row is stretched by at most the reciprocal of this


class Half(NamedTuple):
    weights: Weights
    counts: list[int]
    normals: Weights
    offsets: PerRow


def hyperplanes(inputs: Inputs) -> Inputs:
    """The first input on each distinct hyperplane, in order: x and -x share one."""
    leading = inputs[np.arange(len(inputs)), (inputs != 0).argmax(axis=1)]
    _, first = np.unique(inputs * np.sign(leading)[:, None], axis=0, return_index=True)
    return inputs[np.sort(first)]


def apportion(total: int, masses: Floats) -> list[int]:
    """Whole numbers that sum to `total`, each within 1 of its proportion."""
    edges = [0, *accumulate(int(math.ldexp(mass, MASS_BITS)) for mass in masses)]
    return [total * high // edges[-1] - total * low // edges[-1] for low, high in pairwise(edges)]


def stratified(
    width: int, planes: Inputs, others: Inputs, radii: Floats, bulk: int, per_stratum: int, rng: np.random.Generator
) -> Half:
    """`bulk` Gaussian rows, and `per_stratum` more in each shell between two radii around each of `planes`."""
    from scipy.special import erf, erfinv

    root, dim = math.sqrt(width), planes.shape[1]
    within = np.concatenate([[0], erf(radii / math.sqrt(2)), [1]])
    masses = np.diff(within)  # of each shell, and last of the rest of the space
    jitter = rng.uniform(*JITTER, (len(planes), len(radii), per_stratum))
    quantiles = (np.arange(per_stratum) + jitter) / per_stratum  # within each shell
    sides = rng.choice([-1, 1], (len(planes), len(radii), 1)) * (-1) ** np.arange(per_stratum)
    nearer = within[:-2, None] + masses[:-1, None] * quantiles  # the Gaussian mass between the row and the plane
    depths = math.sqrt(2) * erfinv(np.minimum(nearer, BELOW_ONE))
    offsets = np.concatenate([np.zeros(bulk), root * (sides * depths).ravel()])
    normals = np.vstack([np.zeros((bulk, dim)), np.repeat(planes, len(radii) * per_stratum, axis=0)])
    weights = rng.standard_normal(normals.shape)

    # A bulk row is too heavy for the band of a hyperplane that has no strata. Wide bands leave nowhere to go.
    crowded = np.arange(bulk)
    for _ in range(REDRAWS):
        crowded = crowded[(np.abs(weights[crowded] @ others.T) <= radii[-1]).any(axis=1)]
        weights[crowded] = rng.standard_normal((len(crowded), dim))

    weights = rebase(weights, root, normals, offsets)
    distances = np.abs(project_rows(planes, weights, root, normals, offsets))
    shells = np.searchsorted(root * radii, distances).T
    shares = _gaussian_shares(shells, masses, bulk, per_stratum)
    return Half(weights, apportion(width // 2, shares), normals, offsets)


def _gaussian_shares(shells: Ints, masses: Floats, bulk: int, per_stratum: int) -> PerRow:
    """Shares of the rows under which every shell has its Gaussian mass, given each row's shell: (planes, rows).

    Importance weights make a heavy row light where it lands in a band, even if the bands cover the sphere.
    Iterative proportional fitting then removes the sampling error.
    """
    density = np.append(per_stratum / np.maximum(masses[:-1], EMPTY), 0)
    shares = 1 / (bulk + density[shells].sum(axis=0))
    for _ in range(FITTING_ROUNDS):
        before = shares
        for shell in shells:
            shares = shares * masses[shell] / np.maximum(np.bincount(shell, shares)[shell], EMPTY)
        if np.allclose(shares, before, rtol=FITTING_TOLERANCE, atol=0):
            break
    return shares


def adversarial(width: int, planes: Inputs, budget: int, depth: float, bulk: int, rng: np.random.Generator) -> Half:
    """One row at -depth / sqrt(m) from each of `planes`, and `bulk` more. Every other pre-activation is 1 or more."""
    if (rest := width // 2 - budget // 2 * len(planes)) < 0:
        raise ValueError(
            f"budget is {budget} on each of {len(planes)} hyperplanes, which exceeds the width {width}; "
            f"pass at most {width // len(planes)}."
        )
    normals = np.vstack([np.zeros((bulk, planes.shape[1])), planes])
    offsets = np.concatenate([np.zeros(bulk), np.full(len(planes), -depth)])
    weights = rebase(rng.standard_normal(normals.shape), 1.0, normals, 0 * offsets)
    gaps = np.abs(weights @ planes.T)
    np.fill_diagonal(gaps[bulk:], 1)
    weights /= np.clip(gaps.min(axis=1, keepdims=True), LEAST_GAP, 1)
    return Half(weights, apportion(rest, np.ones(bulk)) + [budget // 2] * len(planes), normals, offsets)
