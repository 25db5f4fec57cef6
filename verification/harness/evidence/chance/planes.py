"""Where each entry of a bound fails, to first order in the normal numbers behind a draw.

A bound for every neuron and example fails on a union of many small sets. Splitting soon loses all but a few of them,
and so misses a lost union bound at a tiny delta. Drawing around all of them at once does not.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.evidence.chance.groups import for_each
from lemmacheck.verification.harness.evidence.chance.sampling import draws_at_once
from lemmacheck.verification.harness.evidence.chance.splitting import width_of
from lemmacheck.verification.harness.search.chance import given, redrawn
from lemmacheck.verification.harness.search.generators import FromNormals, Shape
from lemmacheck.verification.harness.witnesses.schema import MAX_SHIFT

_STEP = 1e-6  # of a finite difference
_MOST_SLOPES = 2**22  # entries of the bound times normal numbers, which are held at once


def _gaps(goal: Goal, values: Values, columns: dict[Shape, slice], normals: Floats) -> Floats:
    """(draws, entries). What is not drawn from normal numbers is the same in every portion."""
    found, at_once = [], draws_at_once(goal, values)
    for some in np.split(normals, range(at_once, len(normals), at_once)):
        source = FromNormals(np.random.default_rng(0), len(some), columns, some)
        scope = redrawn(*given(goal, values), len(some), source)
        gap = scope.gap(goal.bound)
        found.append(np.broadcast_to(gap, (len(some), *gap.shape[1:])).reshape(len(some), -1))
        scope.release()
    return np.concatenate(found)


def nearest_failures(goal: Goal, values: Values, columns: dict[Shape, slice], rng: np.random.Generator) -> Floats:
    """(planes, normal numbers), nearest first. The gap is linearised at one draw and at its opposite.

    There are none for a bound that is flat, as one on a count is, or that has too many entries.
    """
    width, each = width_of(columns), replace(goal, show=for_each(goal.show, "ji"))
    start, points = rng.standard_normal(width), [np.zeros((0, width))]
    fits = width * max(_gaps(each, values, columns, start[None]).size, width) <= _MOST_SLOPES
    for base in (start, -start) if fits else ():
        gaps = _gaps(each, values, columns, base + _STEP * np.eye(width + 1, width, -1))
        slopes = (gaps[1:] - gaps[0]).T / _STEP
        at_origin = gaps[0] - slopes @ base
        points.append((-at_origin / (slopes**2).sum(1))[:, None][at_origin > 0] * slopes[at_origin > 0])
    found = np.concatenate(points)
    distances = np.linalg.norm(found, axis=1)
    order = np.argsort(distances, kind="stable")
    return found[order[distances[order] < MAX_SHIFT]]
