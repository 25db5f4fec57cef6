"""The lecture's maps in float64."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from lemmacheck.network.optimisers import Optimiser, Storage, descend
from lemmacheck.verification.harness.arrays import Numbers, spectrum
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.basic.loss_floats import FloatLoss
from lemmacheck.verification.models.lecture.map_state import Map, MapState, norm


class FloatMap(FloatLoss, Map):
    def __init__(self, scope: Scope, projected: bool = False) -> None:
        self.scope, self.projected = scope, projected

    @cached_property
    def shares(self) -> Numbers:
        counts = self.scope["map.counts"][:, None]
        return counts / counts.sum(-1, keepdims=True)

    @cached_property
    def _constants(self) -> list[Numbers]:
        h, c, v, phi = (self.scope[f"map.{part}"][:, None] for part in ("start", "amplitudes", "frequencies", "phases"))
        return [h, c, v, phi, np.sin(phi)]

    def evaluate(self, w: Numbers) -> tuple[Numbers, Numbers]:
        h, c, v, phi, first = self._constants
        linear, waves = self.jacobian_parts
        w = w[..., None, :]
        angle = (v * w).sum(-1) + phi
        outputs = h + (linear * w).sum(-1) + c * (np.sin(angle) - first)
        return outputs, linear + np.cos(angle)[..., None] * waves

    def singular_values(self, matrices: Numbers) -> tuple[Numbers, Numbers]:
        n, p = matrices.shape[-2:]
        if min(n, p) == 1:
            first = last = norm(matrices.reshape(*matrices.shape[:-2], -1))
        else:
            values = spectrum(np.linalg.svdvals, matrices)
            first, last = values[..., 0], values[..., -1]
        return first, last * (n <= p)

    @cached_property
    def path(self) -> Numbers:
        scope = self.scope
        iterates = descend(
            lambda w, t: MapState(self, w).gradient,
            self.initial.w,
            scope["eta"][:, None, None],
            int(scope["T"][0]),
            Optimiser(radius=scope["radius"][:, None, None] if self.projected else None),
            Storage(float, lambda values: values.sum(-1, keepdims=True)),
        )
        return np.concatenate(list(iterates), axis=1)
