"""The losses that the search chooses from, in floats: c phi(k (a - s)) for a named or a piecewise-quadratic phi."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from lemmacheck.network import Loss
from lemmacheck.network.arrays import Curve
from lemmacheck.verification.harness.arrays import Floats, Indices, Numbers
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.basic.loss_family import FALLING, FAMILY, LOSS_NUMBERS, QUADRATIC, VALLEY
from lemmacheck.verification.models.basic.loss_pieces import least_value, piecewise
from lemmacheck.verification.models.setting import setting_in


def _pieces(scope: Scope, rows: Indices) -> tuple[Floats, Floats]:
    """The widths and the rises of these instances. A falling loss has no rise on the right."""
    rises = scope["loss.rises"][rows].astype(float)
    rises[scope["loss_kind"][rows] == FALLING, 1] = 0
    return scope["loss.widths"][rows], rises


def _shapes(scope: Scope) -> Loss:
    """Each instance's phi. A run calls the slope at every step, so the instances are sorted by kind once, here."""
    kinds = scope["loss_kind"]
    if not np.isin(kinds, range(VALLEY + 1)).all():
        raise ValueError(f"loss_kind must be one of 0..{VALLEY}. `lemmacheck symbols` names them.")
    kinds = np.minimum(kinds, FALLING).astype(int)
    groups = {kind: np.flatnonzero(kinds == kind) for kind in np.unique(kinds).tolist()}
    shapes = [FAMILY[kind] if kind < FALLING else piecewise(*_pieces(scope, rows)) for kind, rows in groups.items()]
    if len(shapes) == 1:
        return shapes[0]
    order = np.concatenate(list(groups.values()))
    back, ends = order.argsort(), np.cumsum([len(rows) for rows in groups.values()]).tolist()
    spans = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def joined(curves: Sequence[Curve]) -> Curve:
        def apply(a: Floats) -> Floats:
            a = a.take(order, axis=0)
            return np.concatenate([curve(a[span]) for curve, span in zip(curves, spans, strict=True)]).take(back, 0)

        return apply

    smoothness = np.empty((len(kinds), 1))
    for shape, rows in zip(shapes, groups.values(), strict=True):
        smoothness[rows] = shape.smoothness
    return Loss("mixed", joined([s.value for s in shapes]), joined([s.slope for s in shapes]), smoothness)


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
        _, scale, shift, steepness = (scope[name] for name in LOSS_NUMBERS)
        if (scale == 1).all() and (steepness == 1).all() and not shift.any():
            return _shapes(scope)
        # A factor that is not positive was solved from a hypothesis, and that instance is turned down anyway.
        scale, steepness = (np.where((x > 0) & (x < np.inf), x, 1)[:, None] for x in (scale, steepness))
        return _shapes(scope).rescaled(scale, shift[:, None], steepness)

    @cached_property
    def single_loss(self) -> Loss:
        """For the engine, the loss of a batch of one: its constants are numbers, and it takes any array."""
        if own := setting_in(self.scope).loss:
            return own
        kind, scale, shift, steepness = (self.scope[name].item() for name in LOSS_NUMBERS)
        shape = _shapes(self.scope)
        if kind >= FALLING:
            value, slope = (_of_any_array(curve) for curve in (shape.value, shape.slope))
            shape = replace(shape, value=value, slope=slope, smoothness=np.asarray(shape.smoothness).item())
        return shape.rescaled(scale, shift, steepness)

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

    @cached_property
    def infimum(self) -> Numbers:
        kinds = self.scope["loss_kind"]
        least = 1.0 * (kinds == QUADRATIC)
        if len(rows := np.flatnonzero(kinds >= FALLING)):
            least[rows] = least_value(*_pieces(self.scope, rows))
        return (self.scope["loss_scale"] * least)[:, None]


def _of_any_array(curve: Curve) -> Curve:
    return lambda a: curve(np.reshape(a, (1, -1))).reshape(np.shape(a))
