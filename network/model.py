"""The shallow network at its initialisation W1, at any width."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lemmacheck.network import strata
from lemmacheck.network.activations import Activation, active, relu
from lemmacheck.network.blocks import blocks
from lemmacheck.network.layer import Layer, project_rows, rebase
from lemmacheck.network.patterns import merge, pack, rows_with
from lemmacheck.network.validation import (
    even_width,
    finite,
    multiplicities,
    plus_or_minus,
    positive,
    require_memory,
    unit_rows,
    whole,
)


@dataclass(frozen=True, eq=False)
class Network:
    """W1 as rows, each of which stands for counts[j] identical neurons with a_j = signs[j] / sqrt(m).

    A row with a nonzero normal lies offsets[j] / sqrt(m) from that normal's hyperplane, exactly: see `project_on`.
    """

    weights: Any  # (rows, d)
    signs: Any  # (rows,)
    counts: Any = None  # (rows,): int64, or Python integers from a width of 2**62
    kind: str = "custom"
    normals: Any = None  # (rows, d)
    offsets: Any = None  # (rows,)

    def __post_init__(self) -> None:
        weights = finite("weights", self.weights, ("rows", "d"))
        rows = len(weights)
        vars(self).update(signs=plus_or_minus("signs", self.signs, rows), counts=multiplicities(self.counts, rows))
        if self.normals is not None or self.offsets is not None:
            normals, offsets = finite("normals", self.normals, weights.shape), finite("offsets", self.offsets, (rows,))
            vars(self).update(normals=normals, offsets=offsets)
            weights = rebase(weights, self.root, normals, offsets)
        vars(self).update(weights=weights)

    @classmethod
    def gaussian(cls, width: int, dim: int, seed: Any, symmetric: bool = True) -> Network:
        """The paper's initialisation, or with symmetric=False independent rows and random signs."""
        width, dim = even_width(width) if symmetric else whole("width", width), whole("dim", dim)
        require_memory(
            width * (dim + 3), f"A Gaussian network of width {width} in dimension {dim}", "use Network.stratified"
        )
        rng = np.random.default_rng(seed)
        if not symmetric:
            return cls(rng.standard_normal((width, dim)), rng.choice([-1.0, 1.0], width), kind="gaussian")
        weights = np.empty((width, dim))
        weights[width // 2 :] = rng.standard_normal(out=weights[: width // 2])
        return cls(weights, np.broadcast_to([[1.0], [-1.0]], (2, width // 2)).ravel(), kind="gaussian")

    @classmethod
    def stratified(
        cls,
        width: int,
        inputs: Any,
        radii: Any,
        seed: Any,
        bulk: int = 1024,
        per_stratum: int = 4,
        max_hyperplanes: int | None = None,
    ) -> Network:
        """A symmetric network with the Gaussian number of neurons within each of `radii` of each input's kink.

        It has `bulk` pairs of rows, and `per_stratum` pairs for each radius and each of the first `max_hyperplanes`
        distinct hyperplanes. Bulk rows are drawn clear of the other hyperplanes, where there is room.
        """
        width, planes = even_width(width), strata.hyperplanes(unit_rows("inputs", inputs))
        radii = np.unique([positive("A radius", radius) for radius in finite("radii", radii, ("k",))])
        bulk, per_stratum = whole("bulk", bulk), whole("per_stratum", per_stratum)
        cap = len(planes) if max_hyperplanes is None else min(whole("max_hyperplanes", max_hyperplanes), len(planes))
        rows = bulk + cap * len(radii) * per_stratum
        require_memory(
            3 * bulk * len(planes) + rows * (4 * cap + 8 * planes.shape[1]),
            f"A stratified network on {cap} hyperplanes",
            "lower max_hyperplanes or bulk",
        )
        rng = np.random.default_rng(seed)
        half = strata.stratified(width, planes[:cap], planes[cap:], radii, bulk, per_stratum, rng)
        return cls._mirrored("stratified", *half)

    @classmethod
    def adversarial(
        cls, width: int, inputs: Any, budget: int, seed: Any, bulk: int = 1024, depth: float = 1e-9
    ) -> Network:
        """A symmetric network with `budget` neurons, rounded down to pairs, at -depth / sqrt(m) from each kink.

        Where both x and -x are inputs, those neurons are inactive on the first. Every other |w . x| is at least 1.
        """
        width, planes = even_width(width), strata.hyperplanes(unit_rows("inputs", inputs))
        budget, depth, bulk = whole("budget", budget, 0), positive("depth", depth), whole("bulk", bulk)
        require_memory(
            (bulk + len(planes)) * (2 * len(planes) + 8 * planes.shape[1]),
            f"An adversarial network on {len(planes)} hyperplanes",
            "pass fewer inputs",
        )
        half = strata.adversarial(width, planes, budget, depth, bulk, np.random.default_rng(seed))
        return cls._mirrored("adversarial", *half)

    @classmethod
    def _mirrored(cls, kind: str, weights: Any, counts: Any, normals: Any, offsets: Any) -> Network:
        counts = counts if isinstance(counts, np.ndarray) else np.array(counts, dtype=object)
        rows = np.tile(np.flatnonzero(counts), 2)
        signs = np.repeat([1.0, -1.0], len(rows) // 2)
        return cls(weights[rows], signs, counts[rows], kind, _take(normals, rows), _take(offsets, rows))

    @cached_property
    def width(self) -> int:
        return int(self.counts.sum())

    @property
    def root(self) -> float:
        return math.sqrt(self.width)

    @cached_property
    def shares(self) -> Any:
        """counts / m: (rows,)."""
        if self.width == len(self.counts):
            return np.broadcast_to(1 / self.width, self.counts.shape)
        return (self.counts / self.width).astype(float, copy=False)

    @cached_property
    def symmetric(self) -> bool:
        """Whether the first half has a_j > 0 and the second half holds its twins, so that Phi(W1) = 0."""
        half = len(self.signs) // 2
        parts = [part for part in (self.weights, self.counts, self.normals, self.offsets) if part is not None]
        paired = all(np.array_equal(part[:half], part[half:]) for part in parts)
        return paired and bool((self.signs[:half] > 0).all() and (self.signs[half:] < 0).all())

    def layer(self, inputs: Any, activation: Activation = relu, rows: Any = slice(None)) -> Layer:
        """The network, or some of its rows, as inputs (n, d) see it. This holds a float for each row and input."""
        weights = self.weights[rows]
        require_memory(3 * len(weights) * len(inputs), "A layer of this many rows and inputs", "use net.merged first")
        start = project_rows(inputs, weights, self.root, _take(self.normals, rows), _take(self.offsets, rows))
        return Layer(inputs, start, self.signs[rows], self.shares[rows], self.root, activation)

    def initial_outputs(self, inputs: Any, activation: Activation = relu) -> Any:
        """Phi(W1; x_i): (n,)."""
        total = np.zeros(len(inputs))
        for rows in [] if self.symmetric else blocks(len(self.weights), len(inputs)):
            layer = self.layer(inputs, activation, rows)
            total += self.root * (layer.signs * layer.shares) @ activation.value(layer.start / self.root)
        return total

    def merged(self, inputs: Any, reach: float) -> Network:
        """One counted row for all the rows of one sign and activation pattern that are beyond `reach` of every kink.

        On these inputs, with a ReLU or a leaky one and no weight decay, both networks train alike while drift < reach.
        """
        inputs, reach = unit_rows("inputs", inputs, self.weights.shape[1]), positive("reach", reach)
        size = len(self.weights) // 2 if self.symmetric else len(self.weights)
        far, bits = np.empty(size, bool), np.empty((size, len(inputs) // 8 + 1), np.uint8)
        for rows in blocks(size, len(inputs)):
            layer = self.layer(inputs, rows=rows)
            far[rows] = ~rows_with(np.abs(layer.start) <= reach * self.root)
            bits[rows] = pack(np.column_stack([active(layer.start), layer.signs > 0]))
        near = np.flatnonzero(~far)
        weights, signs, counts = merge(bits, self.weights[:size], self.signs[:size], self.counts[:size] * far)
        normals = offsets = None
        if self.normals is not None:
            normals, offsets = np.vstack([self.normals[near], 0 * weights]), np.append(self.offsets[near], 0 * signs)
        weights, counts = np.vstack([self.weights[near], weights]), np.append(self.counts[near], counts)
        if self.symmetric:
            return self._mirrored(self.kind, weights, counts, normals, offsets)
        return Network(weights, np.append(self.signs[near], signs), counts, self.kind, normals, offsets)


def _take(array: Any, rows: Any) -> Any:
    return None if array is None else array[rows]
