"""How the search draws all that surrounds a network: the data, the loss and the step size."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Mask, Numbers, unit
from lemmacheck.verification.harness.claims.draws import constant, nonzero, spread
from lemmacheck.verification.harness.claims.genes import BELOW, WRITTEN_OUT, Genes, signed
from lemmacheck.verification.harness.claims.parameters import Draw
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.basic.loss_family import SHIFT, loss_in
from lemmacheck.verification.models.setting import Setting

COMPONENT = signed(0, 0.1, 0.5, 1, 1)  # of a vector
_ON_AXES_SHARE = {False: 0.15, True: 0.4}  # by whether there are many inputs, and an axis for each
_POLYGON_SHARE, _HALF_TURNS = 0.1, (0.01, 0.5, 1, 1, 2, 2)  # many inputs may lie evenly on an arc
_SPREAD_SHARE, _REPULSIONS, _FIRST_STRIDE = 0.1, 100, 0.3  # or be pushed apart, in so many ever shorter steps
_CONE_SHARE, _WHOLE_TURN = 0.04, 2  # or lie evenly around the last axis
_SPARSE_SHARE = 0.025  # the part of that share in which each input has neurons of its own
_CONE_HEIGHT, _SPARSE_SIDE = (1, 1, 1, 10, 100), (1, 1, -1)  # over its radius; -1 swaps the active and the inactive
_COMMON = (0, 0, 0, 0, 0, 0.3, 1, 10)  # a part that many inputs share, beside their own of length 1
_COPIES = (-1, 0, 0, 0, 1)  # an input is the opposite of the one before, its own, or the same
_APART_SHARE = 0.3  # of the samples, in which no input is such a copy
_BLUR = (0, 0, 1e-4, 0.03, 0.7)  # how far such a copy strays
_REPEATS, _NO_REPEATS_SHARE = (1, 1, 3, 30, 1e3, 1e6), 0.5
_POPULATION_WEIGHT = (1e-6, 1e-2, 1, 1)
_INPUT_NORM = (0.01, 0.3, 1, 3, 100)
# Often just below 4/5, 1 and 2, the bounds on eta L that theorems assume.
_STEP_TIMES_L = (1e-6, 1e-3, 0.03, 0.3, 0.8 * BELOW, 0.8 * BELOW, BELOW, BELOW, 2 * BELOW, 5, 50, 1e3)
_SHIFT_PER_STEP, _FAR_SHIFT_SHARE = (0.1, 0.8, 3.2), 0.15


def helpful_direction(scope: Scope) -> Floats:
    """The sum of y_i x_i, along which a linear model gains on the sample: (batch, 1, d)."""
    return (scope["sample.labels"][..., None] * unit(scope["sample.inputs"])).sum(1, keepdims=True)


@lru_cache(maxsize=256)
def _spread_lines(n: int, d: int) -> Floats:
    """Unit vectors that are as far from parallel as a few steps of repulsion make them. Kernels are largest there."""
    vectors = unit(np.random.default_rng(0).standard_normal((n, d)))
    for stride in np.linspace(_FIRST_STRIDE, 0, _REPULSIONS):
        cosines = vectors @ vectors.T - np.eye(n)
        cubes = cosines * cosines * cosines
        push = (cubes * cubes * cosines) @ vectors
        push -= (push * vectors).sum(1, keepdims=True) * vectors
        vectors = unit(vectors - stride * push / (np.linalg.norm(push, axis=1).max() or 1))
    return vectors


def _arc(half_turns: Floats | float, n: int, d: int) -> Floats:
    angles = np.arange(n) / n * np.pi * half_turns
    return np.stack([np.cos(angles), np.sin(angles)], -1) @ np.eye(2, d)


def _has_room_for_a_cone(n: int, d: int) -> bool:
    return n > WRITTEN_OUT and d > 2


def _on_a_cone(genes: Genes, n: int, d: int, share: float = _CONE_SHARE) -> Mask:
    return genes.uniform("cone", 1, 1) < share if _has_room_for_a_cone(n, d) else np.zeros((1, 1, 1), bool)


def is_sparse(genes: Genes, n: int, d: int) -> Mask:
    """Marks the networks that have `sparse_rows`: (batch, 1, 1)."""
    return _on_a_cone(genes, n, d, _SPARSE_SHARE)


def _cone_height(genes: Genes) -> Floats:
    return genes.spread("cone height", _CONE_HEIGHT, 1, 1)


def sparse_rows(genes: Genes, rows: int, n: int, d: int) -> Floats:
    """Where the inputs lie on a cone, row j is active on input j alone, or on all the others."""
    if not _has_room_for_a_cone(n, d):
        return np.zeros(1)
    between_neighbours = np.cos(np.pi / n) / _cone_height(genes)
    alone = _arc(_WHOLE_TURN, n, d)[np.arange(rows) % n] - between_neighbours * np.eye(d)[-1]
    return genes.choice("sparse side", _SPARSE_SIDE, 1, 1) * alone


def _inputs(genes: Genes, name: str, n: int, d: int, previous: Floats | None = None) -> Floats:
    """Generic, along the axes, on an arc or a cone, spread apart, or equal, opposite or close to the input before."""
    own = nonzero(genes.spread(name, COMPONENT, n, d))
    on_axes = np.zeros((1, 1, 1), bool)
    if previous is None:
        on_axes = genes.uniform(f"{name} axes", 1, 1) < _ON_AXES_SHARE[WRITTEN_OUT < n <= d]
    own = np.where(on_axes, np.eye(d)[np.arange(n) % d], own)
    if n > WRITTEN_OUT and d > 1:
        polygon = _arc(genes.spread(f"{name} half turns", _HALF_TURNS, 1), n, d)
        own = np.where(genes.uniform(f"{name} polygon", 1, 1) < _POLYGON_SHARE, polygon, own)
        own = np.where(genes.uniform(f"{name} spread", 1, 1) < _SPREAD_SHARE, _spread_lines(n, d), own)
        common = unit(np.ones(d)) if n <= d else np.eye(d)[-1]  # as far from the axes and the arc as there is room
        own = unit(own) + genes.spread(f"{name} common", _COMMON, 1, 1) * common
    copy = genes.choice(f"{name} copy", _COPIES, n, 1)
    if n > 2:
        apart = genes.uniform(f"{name} apart", 1, 1) < _APART_SHARE
        copy = np.where(apart | (on_axes & (n > WRITTEN_OUT)), 0, copy)
    blur = genes.spread(f"{name} blur", _BLUR, n, 1)
    for i in range(n):
        if previous is not None:
            own[:, i] = np.where(copy[:, i], copy[:, i] * previous + blur[:, i] * own[:, i], own[:, i])
        previous = own[:, i]
    if _has_room_for_a_cone(n, d):
        own = np.where(_on_a_cone(genes, n, d), _arc(_WHOLE_TURN, n, d) + _cone_height(genes) * np.eye(d)[-1], own)
    return nonzero(own)


def task(n: int, d: int, steps: int, setting: Setting) -> dict[str, Draw]:
    """For n distinct inputs in dimension d."""

    def repeats(genes: Genes) -> Floats:
        repeated = np.round(genes.spread("counts", _REPEATS, n))
        return np.where(genes.uniform("repeats", 1) < _NO_REPEATS_SHARE, 1.0, repeated)

    def counts(genes: Genes, scope: Scope) -> Floats:
        """In the proportions drawn, and adding up to the sample size, which a hypothesis may have moved."""
        drawn, size = repeats(genes), np.maximum(scope["n"], n)[:, None]
        total = drawn.sum(1, keepdims=True)
        scaled = 1 + np.diff(np.round(drawn.cumsum(1) / total * (size - n)), prepend=0)
        return np.where(total == size, drawn, scaled)

    def shift(genes: Genes, scope: Scope) -> Floats:
        """At times the loss bends about where a run of full steps would end."""
        far = steps * genes.spread("shift per step", _SHIFT_PER_STEP)
        return np.where(genes.uniform("shift kind") < _FAR_SHIFT_SHARE, far, genes.spread("loss_shift", SHIFT))

    def batches(genes: Genes, scope: Scope) -> Numbers:
        places = genes.uniform("batches", steps + 1, setting.optimiser.batch_size or 0) * BELOW
        return (places * scope["sample.counts"].sum(1)[:, None, None]).astype(int)

    draw: dict[str, Draw] = {
        "sample.inputs": lambda genes, scope: _inputs(genes, "inputs", n, d),
        "sample.labels": lambda genes, scope: genes.choice("labels", (-1, 1), n),
        "n": lambda genes, scope: repeats(genes).sum(1),
        "sample.counts": counts,
        "sample.batches": batches,
        "unseen.inputs": lambda genes, scope: _inputs(genes, "unseen", 1, d, scope["sample.inputs"][:, 0]),
        "unseen.labels": lambda genes, scope: genes.choice("unseen label", (-1, 1), 1),
        "population.weights": spread("population", _POPULATION_WEIGHT, n + 1),
        "T": constant(steps),
        "eta": lambda genes, scope: genes.spread("eta", _STEP_TIMES_L) / loss_in(scope).smoothness[:, 0],
        "loss_shift": shift,
        "x_norm": spread("x_norm", _INPUT_NORM),
    }
    return draw | {name: constant(values) for name, values in setting.fixed.items()}
