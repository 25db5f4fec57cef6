"""Lets one row stand for many equal neurons, so that the search reaches widths that cannot be written out.

Neuron j of every layer stands for c_j equal ones. A matrix that sums over neurons is multiplied by c along that axis.
A column that stands for c equal ones is stored times sqrt(c), which keeps the length of each row.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.models.architecture import Matrix


class Factors(NamedTuple):
    """Of one layer. Each is 1, or broadcasts against its matrices."""

    rows: Numbers | int  # how many each row stands for
    stored: Numbers | int  # from an entry to how it is stored: the root of how many its column stands for
    summed: Numbers | int  # from an entry to what the output function gets


def factors(layer: Matrix, neurons: Numbers) -> Factors:
    """For counts (..., neurons). An output layer of shape (m, k) is taken to sum along its rows."""
    rows = neurons[..., None] if layer.rows == "m" else 1
    if layer.columns == "m":
        return Factors(rows, np.sqrt(neurons)[..., None, :], neurons[..., None, :])
    return Factors(rows, 1, rows if layer.columns == "k" else 1)
