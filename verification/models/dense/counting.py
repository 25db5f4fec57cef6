"""Lets one row stand for many equal neurons, so that the search reaches widths that cannot be written out.

Neuron j of every layer stands for c_j equal ones. A matrix that sums over neurons is multiplied by c along that axis.
A column that stands for c equal ones is stored times sqrt(c), which keeps the length of each row.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.legality import require
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.architecture import Matrix
from lemmacheck.verification.models.dense.layout import unit
from lemmacheck.verification.models.setting import setting_in

COUNTS = "net.counts"  # of the rows after the first, which holds the neurons that they leave


def neurons(scope: Scope) -> Numbers:
    """How many each neuron that is written out stands for: (batch, 1, neurons)."""
    if COUNTS not in scope.domain.parameters:
        return scope.constant(np.ones((1, 1, int(float(scope["m"][0]))), int))
    others, size = scope[COUNTS] * 1.0, unit(setting_in(scope))
    first = scope["m"][:, None] * 1.0 / size - others.sum(1, keepdims=True)
    require(not scope.exact or first[0, 0] >= 1, "every row must hold a neuron")
    return np.concatenate([first, others] * size, axis=1)[:, None]


class Factors(NamedTuple):
    """Of one layer. Each is 1, or broadcasts against its matrices."""

    rows: Numbers | int  # how many each row stands for
    stored: Numbers | int  # from an entry to how it is stored: the root of how many its column stands for
    summed: Numbers | int  # from an entry to what the output function gets


def factors(layer: Matrix, counts: Numbers) -> Factors:
    """For counts (..., neurons). An output layer of shape (m, k) is taken to sum along its rows."""
    rows = counts[..., None] if layer.rows == "m" else 1
    if layer.columns == "m":
        return Factors(rows, np.sqrt(counts)[..., None, :], counts[..., None, :])
    return Factors(rows, 1, rows if layer.columns == "k" else 1)
