"""The lecture's maps in float64, and the spaces of them that the search ranges over."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from lemmacheck.network.optimisers import Optimiser, descend
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import ABOVE, BELOW, Genes, signed
from lemmacheck.verification.models.basic.loss_floats import FloatLoss
from lemmacheck.verification.models.lecture.map_state import Map, Point, norm
from lemmacheck.verification.models.shallow.spaces import LOSS, Draw, constant, nonzero, spread

_ENTRY = signed(0, 0.03, 0.5, BELOW, BELOW, 10)


class FloatMap(FloatLoss, Map):
    def __init__(self, scope: Any, projected: bool = False) -> None:
        self.scope, self.projected = scope, projected

    @cached_property
    def shares(self) -> Any:
        counts = self.scope["map.counts"][:, None]
        return counts / counts.sum(-1, keepdims=True)

    @cached_property
    def _constants(self) -> list[Any]:
        h, c, v, phi = (self.scope[f"map.{part}"][:, None] for part in ("start", "amplitudes", "frequencies", "phases"))
        return [h, c, v, phi, np.sin(phi)]

    def evaluate(self, w: Any) -> tuple[Any, Any]:
        (h, c, v, phi, first), (linear, waves), w = self._constants, self.jacobian_parts, w[..., None, :]
        angle = (v * w).sum(-1) + phi
        return h + (linear * w).sum(-1) + c * (np.sin(angle) - first), linear + np.cos(angle)[..., None] * waves

    def singular_values(self, matrices: Any) -> tuple[Any, Any]:
        n, p = matrices.shape[-2:]
        if min(n, p) == 1:
            first = last = norm(matrices.reshape(*matrices.shape[:-2], -1))
        else:
            finite = np.isfinite(matrices).all((-1, -2))[..., None]  # LAPACK raises on the others
            values = np.where(finite, np.linalg.svdvals(np.where(finite[..., None], matrices, 0)), np.nan)
            first, last = values[..., 0], values[..., -1]
        return first, last * (n <= p)

    @cached_property
    def path(self) -> Any:
        scope = self.scope
        iterates = descend(
            lambda w, t: Point(self, w).gradient,
            self.initial.w,
            scope["eta"][:, None, None],
            int(scope["T"][0]),
            Optimiser(radius=scope["radius"][:, None, None] if self.projected else None),
            float,
            lambda w: norm(w)[..., None],
        )
        return np.concatenate(list(iterates), axis=1)


def _step_size(genes: Genes, scope: Any) -> Any:
    """A plain number, or a multiple of the largest step that is safe for the affine part."""
    model = scope.view
    steepest = model.smoothness * model.shares.max(-1) * model.singular_values(model.jacobian_parts[0])[0] ** 2
    scaled = genes.spread("eta scaled", (1e-3, 0.1, BELOW, BELOW, 2, 50)) / np.where(steepest > 0, steepest, 1)[:, 0]
    plain = genes.spread("eta", (1e-3, 0.03, 0.1, 0.5, 0.5, 1, 300))
    return np.where(genes.uniform("eta kind") < 0.5, plain, scaled)


def space(n: int, p: int, steps: int) -> Space:
    def amplitudes(genes: Genes, scope: Any) -> Any:
        """Often just large enough for the wave's slope to cancel that of the affine part."""
        matched = norm(scope["map.matrix"]) / norm(scope["map.frequencies"])
        return matched * genes.spread("amplitudes", (1e-3, 0.3, 1, 2, 5, 300), n) * (genes.uniform("bent", 1) > 0.3)

    def reference(genes: Genes, scope: Any) -> Any:
        """Mostly on the side where the outputs' affine part rises, and so a decreasing loss falls."""
        z = nonzero(genes.spread("z", signed(0, 0.1, 1, 3, 10, 300), p))
        rise = (scope["map.matrix"].sum(1) * z).sum(-1, keepdims=True)
        return np.where((rise < 0) & (genes.uniform("downhill", 1) < 0.7), -z, z)

    draw: dict[str, Draw] = {
        "map.start": lambda genes, scope: genes.spread("start", signed(0, 0.1, 1, 10, 300), n),
        "map.matrix": lambda genes, scope: genes.spread("matrix", _ENTRY, n, p),
        "map.amplitudes": amplitudes,
        "map.frequencies": lambda genes, scope: nonzero(genes.spread("frequencies", signed(0, 0.3, 3, 30, 300), n, p)),
        "map.phases": lambda genes, scope: np.pi / 2 * genes.spread("phases", signed(0, 1, 1, 1, 2), n),
        "map.counts": lambda genes, scope: np.round(genes.spread("counts", (1, 1, 1, 30), n)),
        "z": reference,
        "radius": lambda genes, scope: norm(scope["z"]) * genes.spread("radius", (0.1, ABOVE, ABOVE, 3, 1e3)),
        "eta": _step_size,
        "T": constant(steps),
        **LOSS,
        **spread("loss_steepness", 0.05, 1, 1, 5, 50),
        "loss_shift": constant(0.0),  # map.start does its job
    }
    run_cost = (steps + 1) * (0.15 + n * p / 20)
    return Space(draw, cost=2 + run_cost, run_cost=run_cost)


def long_space(steps: int) -> Space:
    """Small steps on an affine map of one parameter, towards a z of moderate loss. The slope's sign is immaterial."""

    def start(genes: Genes, scope: Any) -> Any:
        return genes.spread("output at z", (-3, 0, 1, 10), 1) - scope["map.matrix"][:, 0] * scope["z"]

    plain = space(1, 1, steps)
    draw: dict[str, Draw] = {
        "map.start": start,
        "map.matrix": lambda genes, scope: genes.spread("matrix", (0.1, BELOW, BELOW, BELOW, BELOW), 1, 1),
        "map.amplitudes": constant([0.0]),
        "map.frequencies": constant([[0.0]]),
        "map.phases": constant([0.0]),
        "map.counts": constant([1.0]),
        "z": lambda genes, scope: genes.spread("z", (1, 5, 10, 30), 1),
        **spread("eta", 0.01, 0.03, 0.1, 0.5),
    }
    return replace(plain, draw={**plain.draw, **draw})
