"""Guesses where the next steps lead, and for how many of them to fold. A poor guess costs time and never accuracy."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lemmacheck.network.activations import relu
from lemmacheck.network.arrays import PerInput
from lemmacheck.network.fast.regions import Geometry, Region, component, near_a_kink
from lemmacheck.network.fast.rows import Rows

DIVERGED = 1e100  # not tuned: a step this long would overflow the estimates below

# A region's radius: shares of how far the path bends and of how far it goes, and a floor for a run at rest.
RADIUS_PER_BEND, RADIUS_PER_LENGTH, LEAST_RADIUS = 0.15, 0.004, 1e-9

# Costs are in steps of one row.
WORTH_FOLDING = 0.8  # of the cost of stepping every row; the estimates are too rough to act on a smaller gain
MOST_NEAR = 0.6  # the share of the rows that may stay unfolded
NEAR_ROW_COST = 0.8  # below 1, since some of those rows are folded in their turn
FOLD_COST_PER_POINT = 1 / 8  # of each step with the Gram matrix


class Plan(NamedTuple):
    region: Region
    steps: int


def plan(
    rows: Rows, geometry: Geometry, previous: PerInput, last: PerInput, widening: float, most_steps: int
) -> Plan | None:
    """The plan that makes a step cheapest, or None if folding would not pay.

    It extrapolates what the `previous` and the `last` step added to the coefficients.
    """
    turn = max(float(component(previous, last)), 0) * last - previous
    speed, bend = geometry.largest_change(np.array([last, turn]))
    if not speed + bend < DIVERGED:
        return None
    z, _ = rows.preactivations(geometry.inputs, rows.representatives)
    velocity = geometry.change(rows.signs[rows.representatives], relu.slope(z), last)
    folding = _cost_of_folding(rows, geometry)

    best, least_cost, steps = None, WORTH_FOLDING * len(rows), most_steps
    while steps and folding / steps < least_cost:
        radius = widening * (RADIUS_PER_BEND * bend * steps**2 + RADIUS_PER_LENGTH * speed * steps) + LEAST_RADIUS
        near = near_a_kink(z, z + steps * velocity, radius).mean()
        cost = folding / steps + NEAR_ROW_COST * near * len(rows) + FOLD_COST_PER_POINT * len(last)
        if near <= MOST_NEAR and cost < least_cost:
            end = steps * last + steps**2 / 2 * turn
            best, least_cost = Plan(Region(end, radius), steps), cost
        steps = steps * 2 // 3
    return best


def _cost_of_folding(rows: Rows, geometry: Geometry) -> float:
    """Of folding and unfolding once. The numbers are a fit to timings."""
    n, dim = geometry.trained.shape
    passes_over_the_rows = 3
    gram_matrix_of_a_row = n / (60 + 5 * dim)
    work_on_the_gram_matrix = 4 * n
    python_overhead = 5e6 / (len(geometry.inputs) * (12 + dim))
    return len(rows) * (passes_over_the_rows + gram_matrix_of_a_row) + work_on_the_gram_matrix + python_overhead
