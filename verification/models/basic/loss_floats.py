"""The losses that the search chooses from, in floats: c phi(k (a - s)) for four shapes phi."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from lemmacheck.network import Loss, linexp, logistic, polynomial_tail, quadratic

FAMILY = (logistic, linexp, quadratic, polynomial_tail)  # indexed by the parameter loss_kind


def _mixed(kinds: Any) -> Loss:
    """Instance k has the loss FAMILY[kinds[k]]."""
    groups = [(FAMILY[kind], np.flatnonzero(kinds == kind)) for kind in np.unique(kinds)]

    def curve(part: str) -> Any:
        def apply(a: Any) -> Any:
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

    def __init__(self, scope: Any) -> None:
        self.scope = scope

    @cached_property
    def family(self) -> Loss:
        """Its constants and arguments have shape (batch, anything)."""
        scope = self.scope
        if scope.setting.loss:
            return scope.setting.loss
        kinds, scale, shift, steepness = (scope[f"loss_{part}"] for part in ("kind", "scale", "shift", "steepness"))
        if not np.isin(kinds, range(len(FAMILY))).all():
            raise ValueError(f"loss_kind must be one of 0..{len(FAMILY) - 1}. `lemmacheck symbols` names them.")
        # A factor that is not positive was solved from a hypothesis, and that instance is turned down anyway.
        scale, steepness = (np.where((x > 0) & (x < np.inf), x, 1)[:, None] for x in (scale, steepness))
        return _mixed(kinds.astype(int)).rescaled(scale, shift[:, None], steepness)

    def _apply(self, curve: Any, margins: Any) -> Any:
        if len(margins) != self.scope.size:
            margins = np.broadcast_to(margins, (self.scope.size, *margins.shape[1:]))
        return curve(margins.reshape(len(margins), -1)).reshape(margins.shape)

    def loss(self, margins: Any) -> Any:
        return self._apply(self.family.value, margins)

    def slope(self, margins: Any) -> Any:
        return self._apply(self.family.slope, margins)

    @cached_property
    def smoothness(self) -> Any:
        return np.broadcast_to(self.family.smoothness, (self.scope.size, 1))

    @cached_property
    def self_bound(self) -> Any:
        return np.broadcast_to(self.family.self_bound, (self.scope.size, 1))
