"""Convex piecewise-quadratic shapes phi, in floats. docs/witnesses.md defines them.

phi has slope 0 at its minimiser. On each side of that come a few pieces, across each of which |phi'| rises evenly, and
then a straight line. Every sum below starts from the minimiser, so that its terms have one sign.
"""

from __future__ import annotations

import numpy as np

from lemmacheck.network import Loss
from lemmacheck.verification.harness.arrays import Floats

_OUTWARDS = np.array([-1.0, 1.0])[:, None]  # on the left of the minimiser, and on its right


def _before(amounts: Floats) -> Floats:
    """For each piece, the total over the pieces nearer to the minimiser."""
    return np.concatenate([0 * amounts[..., :1], amounts[..., :-1].cumsum(-1)], axis=-1)


def _normalised(rises: Floats) -> Floats:
    """So that the steeper side ends with slope 1."""
    return rises / rises.sum(-1).max(-1)[:, None, None]


def least_value(widths: Floats, rises: Floats) -> Floats:
    """The least lift that gives |phi'| <= phi, the largest |phi'| - (phi - min phi). Takes (batch, side, piece)."""
    rises = _normalised(rises)
    slopes, curvatures = _before(rises), rises / widths
    heights = _before(widths * (slopes + rises / 2))
    peak = np.clip(1 - slopes / np.where(rises > 0, curvatures, np.inf), 0, widths) * (rises > 0)
    excess = slopes + curvatures * peak - heights - peak * (slopes + curvatures * peak / 2)
    return excess.max((1, 2))


def piecewise(widths: Floats, rises: Floats) -> Loss:
    """A batch of shapes, whose curves take arrays (batch, anything)."""

    def by_piece(values: Floats) -> Floats:
        """(pieces, batch, 1): NumPy sums a short first axis much faster than a short last one."""
        return np.ascontiguousarray(values.reshape(len(values), -1).T)[..., None]

    least = least_value(widths, rises)[:, None]
    minimiser = widths[:, 0].sum(-1)[:, None, None]
    starts = by_piece(minimiser + _OUTWARDS * _before(widths))
    lows, highs = by_piece(np.minimum(_OUTWARDS * widths, 0)), by_piece(np.maximum(_OUTWARDS * widths, 0))
    curvatures = by_piece(_normalised(rises) / widths)

    def value(a: Floats) -> Floats:
        beyond = a - starts
        within = np.minimum(np.maximum(beyond, lows), highs)
        return least + (curvatures * within * (beyond - within / 2)).sum(0)

    def slope(a: Floats) -> Floats:
        """In place, since a run calls this at every step."""
        within = a - starts
        np.minimum(np.maximum(within, lows, out=within), highs, out=within)
        within *= curvatures
        return within.sum(0)

    return Loss("piecewise", value, slope, curvatures.max(0), lipschitz=1.0)
