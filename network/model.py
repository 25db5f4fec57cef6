"""The shallow network at its initialisation W1, at any width."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.network import strata
from lemmacheck.network.activations import Activation, active, relu
from lemmacheck.network.arrays import Counts, Floats, Inputs, PerInput, PerRow, Seed, Selection, Weights
from lemmacheck.network.fast.blocks import blocks
from lemmacheck.network.fast.patterns import pack, rows_with
from lemmacheck.network.layer import Layer, lengths, project_rows, rebase
from lemmacheck.network.memory import require_memory
from lemmacheck.network.merging import LEAST_CLEARANCE, Merging, merge
from lemmacheck.network.validation import (
    even_width,
    finite,
    multiplicities,
    plus_or_minus,
    positive,
    unit_rows,
    whole,
)

_DRAWN_AT_ONCE = 2**21  # entries of a Gaussian W1 that is merged as it is drawn: 16 MB


@dataclass(frozen=True, eq=False, init=False)
class Network:
    """W1 as rows, each of which stands for counts[j] identical neurons with a_j = signs[j] / sqrt(m).

    A row with a nonzero normal lies offsets[j] / sqrt(m) from that normal's hyperplane, exactly: see `project_on`.
    """

    weights: Weights
    signs: PerRow
    counts: Counts  # int64, or Python integers from a width of 2**62
    kind: str
    normals: Weights | None
    offsets: PerRow | None
    merging: Merging | None  # set by `merged`: where these rows stand for the original's

    def __init__(
        self,
        weights: ArrayLike,
        signs: ArrayLike,
        counts: ArrayLike | None = None,
        kind: str = "custom",
        normals: ArrayLike | None = None,
        offsets: ArrayLike | None = None,
        merging: Merging | None = None,
    ) -> None:
        rows = finite("weights", weights, ("rows", "d"))
        set_field = partial(object.__setattr__, self)  # as a frozen dataclass sets its own fields
        set_field("signs", plus_or_minus("signs", signs, len(rows)))
        set_field("counts", multiplicities(counts, len(rows)))
        if normals is not None or offsets is not None:
            normals, offsets = finite("normals", normals, rows.shape), finite("offsets", offsets, (len(rows),))
            rows = rebase(rows, self.root, normals, offsets)
        set_field("weights", rows)
        set_field("kind", kind)
        set_field("normals", normals)
        set_field("offsets", offsets)
        set_field("merging", merging)

    @classmethod
    def gaussian(cls, width: int, dim: int, seed: Seed, symmetric: bool = True) -> Network:
        """The paper's initialisation, or with symmetric=False independent rows and random signs."""
        width = even_width(width) if symmetric else whole("width", width)
        dim = whole("dim", dim)
        require_memory(
            width * (dim + 3), f"A Gaussian network of width {width} in dimension {dim}", "use Network.stratified"
        )
        rng = np.random.default_rng(seed)
        if not symmetric:
            return cls(rng.standard_normal((width, dim)), rng.choice([-1.0, 1.0], width), kind="gaussian")
        weights = np.empty((width, dim))
        rng.standard_normal(out=weights[: width // 2])
        weights[width // 2 :] = weights[: width // 2]
        signs = np.broadcast_to([[1.0], [-1.0]], (2, width // 2)).ravel()  # faster than np.repeat
        return cls(weights, signs, kind="gaussian")

    @classmethod
    def merged_gaussian(
        cls, width: int, inputs: ArrayLike, reach: float, seed: Seed, radii: Sequence[float] = ()
    ) -> Network:
        """Network.gaussian(width, d, seed).merged(inputs, reach, radii), drawn and merged a block of rows at a time."""
        pairs, X, rng = even_width(width) // 2, unit_rows("inputs", inputs), np.random.default_rng(seed)
        weights: Weights = np.empty((0, X.shape[1]))
        counts: Counts = np.empty(0, np.int64)
        merging = None
        at_once = max(_DRAWN_AT_ONCE // X.shape[1], 1)
        for done in range(0, pairs, at_once):
            drawn = rng.standard_normal((min(at_once, pairs - done), X.shape[1]))
            require_memory(8 * (weights.size + drawn.size), "The rows near a kink", "lower the width or the reach")
            weights, counts = np.vstack([weights, drawn]), np.append(counts, np.ones(len(drawn), np.int64))
            half = cls(weights, np.ones(len(weights)), counts).merged(X, reach, radii)
            weights, counts, merging = half.weights, half.counts, half.merging or merging
        return cls._mirrored("gaussian", weights, counts, None, None, merging)

    @classmethod
    def stratified(
        cls,
        width: int,
        inputs: ArrayLike,
        radii: ArrayLike,
        seed: Seed,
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
        cls, width: int, inputs: ArrayLike, budget: int, seed: Seed, bulk: int = 1024, depth: float = 1e-9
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
    def _mirrored(
        cls,
        kind: str,
        weights: Weights,
        counts: Counts | list[int],
        normals: Weights | None,
        offsets: PerRow | None,
        merging: Merging | None = None,
    ) -> Network:
        """The symmetric network with this first half, less its rows that count for no neuron."""
        counts = counts if isinstance(counts, np.ndarray) else np.array(counts, dtype=object)
        rows = np.tile(np.flatnonzero(counts), 2)
        signs = np.repeat([1.0, -1.0], len(rows) // 2)
        return cls(weights[rows], signs, counts[rows], kind, _take(normals, rows), _take(offsets, rows), merging)

    @cached_property
    def width(self) -> int:
        return int(self.counts.sum())

    @property
    def root(self) -> float:
        return math.sqrt(self.width)

    @cached_property
    def shares(self) -> PerRow:
        """counts / m."""
        if self.width == len(self.counts):
            return np.broadcast_to(1 / self.width, self.counts.shape)
        return np.divide(self.counts, self.width).astype(float, copy=False)

    @cached_property
    def symmetric(self) -> bool:
        """Whether the first half has a_j > 0 and the second half holds its twins, so that Phi(W1) = 0."""
        half = len(self.signs) // 2
        parts = [part for part in (self.weights, self.counts, self.normals, self.offsets) if part is not None]
        paired = all(np.array_equal(part[:half], part[half:]) for part in parts)
        return paired and bool((self.signs[:half] > 0).all() and (self.signs[half:] < 0).all())

    def layer(self, inputs: Inputs, activation: Activation = relu, rows: Selection = slice(None)) -> Layer:
        """The network, or some of its rows, as the inputs see it. This holds a float for each row and input."""
        if self.merging:
            self.merging.require_same_outputs(inputs, activation)
        weights = self.weights[rows]
        require_memory(3 * len(weights) * len(inputs), "A layer of this many rows and inputs", "use net.merged first")
        start = project_rows(inputs, weights, self.root, _take(self.normals, rows), _take(self.offsets, rows))
        return Layer(inputs, start, self.signs[rows], self.shares[rows], self.root, activation)

    def initial_outputs(self, inputs: Inputs, activation: Activation = relu) -> PerInput:
        """Phi(W1; x_i)."""
        total = np.zeros(len(inputs))
        if not self.symmetric:
            for rows in blocks(len(self.weights), len(inputs)):
                layer = self.layer(inputs, activation, rows)
                total += self.root * (layer.signs * layer.shares) @ activation.value(layer.start / self.root)
        return total

    def merged(self, inputs: ArrayLike, reach: float, radii: Sequence[float] = ()) -> Network:
        """One counted row for all the rows of one sign and activation pattern that are beyond `reach` of every kink.

        On these inputs, with a ReLU or a leaky one and no weight decay, both networks train alike while drift < reach.
        The result remembers that in `merging`, and refuses any other use. Rows on different sides of one of `radii`
        stay apart, which keeps the number of neurons that near each kink.
        """
        X, reach = unit_rows("inputs", inputs, self.weights.shape[1]), positive("reach", reach)
        radii = tuple(positive("A radius", radius) for radius in radii)
        size = len(self.weights) // 2 if self.symmetric else len(self.weights)
        far = np.empty(size, bool)
        bits = np.empty((size, len(X) * (1 + len(radii)) // 8 + 1), np.uint8)
        for rows in blocks(size, len(X)):
            layer = self.layer(X, rows=rows)
            clearance = np.maximum(reach, LEAST_CLEARANCE * lengths(self.weights[rows]))
            distances = np.abs(layer.start)
            far[rows] = ~rows_with(distances <= clearance[:, None] * self.root)
            within = [distances <= radius * self.root for radius in radii]
            bits[rows] = pack(np.column_stack([active(layer.start), *within, layer.signs > 0]))
        if not far.any():
            return self

        near = np.flatnonzero(~far)
        means, signs, counts = merge(bits, self.weights[:size], self.signs[:size], self.counts[:size] * far)
        weights, counts = np.vstack([self.weights[near], means]), np.append(self.counts[near], counts)
        normals = None if self.normals is None else np.vstack([self.normals[near], np.zeros_like(means)])
        offsets = None if self.offsets is None else np.append(self.offsets[near], np.zeros(len(means)))
        merging = Merging(X.copy(), reach, radii)
        if self.merging:
            merging = Merging(merging.inputs, min(reach, self.merging.reach), (*{*radii} & {*self.merging.radii},))
        if self.symmetric:
            return self._mirrored(self.kind, weights, counts, normals, offsets, merging)
        return Network(weights, np.append(self.signs[near], signs), counts, self.kind, normals, offsets, merging)


def _take(array: Floats | None, rows: Selection) -> Floats | None:
    return None if array is None else array[rows]
