"""The losses that the search chooses from, in floats: c phi(k (a - s)) for four shapes phi."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from lemmacheck.network import Loss
from lemmacheck.network.arrays import Curve
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.basic.loss_family import FAMILY
from lemmacheck.verification.models.setting import setting_in


def _mixed(kinds: Numbers) -> Loss:
    """Instance k has the loss FAMILY[kinds[k]]."""
    groups = [(FAMILY[kind], np.flatnonzero(kinds == kind)) for kind in np.unique(kinds)]

    def curve(part: str) -> Curve:
        def apply(a: Numbers) -> Numbers:
            values = np.empty_like(a)
            for loss, rows in groups:
                values[rows] = getattr(loss, part)(a[rows])
            return values

        return apply

    if len(groups) == 1:
        return groups[0][0]
    return Loss("mixed", curve("value"), curve("slope"), np.array([loss.smoothness for loss in FAMILY])[kinds, None])


class FloatLoss:
    """Each instance's own loss, or the setting's."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    @cached_property
    def family(self) -> Loss:
        """Its constants and arguments have shape (batch, anything)."""
        scope = self.scope
        if own := setting_in(scope).loss:
            return own
        kinds, scale, shift, steepness = (scope[f"loss_{part}"] for part in ("kind", "scale", "shift", "steepness"))
        if not np.isin(kinds, range(len(FAMILY))).all():
            raise ValueError(f"loss_kind must be one of 0..{len(FAMILY) - 1}. `lemmacheck symbols` names them.")
        # A factor that is not positive was solved from a hypothesis, and that instance is turned down anyway.
        scale, steepness = (np.where((x > 0) & (x < np.inf), x, 1)[:, None] for x in (scale, steepness))
        return _mixed(kinds.astype(int)).rescaled(scale, shift[:, None], steepness)

    def _apply(self, curve: Curve, margins: Numbers) -> Numbers:
        if len(margins) != self.scope.size:
            margins = np.broadcast_to(margins, (self.scope.size, *margins.shape[1:]))
        return curve(margins.reshape(len(margins), -1)).reshape(margins.shape)

    def loss(self, margins: Numbers) -> Numbers:
        return self._apply(self.family.value, margins)

    def slope(self, margins: Numbers) -> Numbers:
        return self._apply(self.family.slope, margins)

    @cached_property
    def smoothness(self) -> Numbers:
        return np.broadcast_to(self.family.smoothness, (self.scope.size, 1))

    @cached_property
    def self_bound(self) -> Numbers:
        return np.broadcast_to(self.family.self_bound, (self.scope.size, 1))
