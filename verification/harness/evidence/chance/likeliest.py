"""Lets the search choose the draw too, among those that are no rarer than the claim allows a failure to be.

Every draw is a function of standard normal numbers. If a claim fails all over a plane or a sphere in their space, and
beyond it, it fails at least as often as they fall beyond. A plane suits a sum or a count, and a sphere suits a norm.
The search chooses the surface and looks at a few random points of it, which gives it a slope at any delta. It only
picks suspects, for importance sampling to test.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Indices, Rows, Values, unit
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.draws import spread
from lemmacheck.verification.harness.claims.genes import MAX_GENES, Genes, signed
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.chance import estimates
from lemmacheck.verification.harness.evidence.chance.sampling import DEEPEST, SampledTrial, allowed, plan
from lemmacheck.verification.harness.evidence.chance.splitting import normals_of, width_of
from lemmacheck.verification.harness.search.chance import redrawn
from lemmacheck.verification.harness.search.generators import FromNormals, Shape
from lemmacheck.verification.harness.search.rungs import PATTERNED
from lemmacheck.verification.harness.search.shapes import allowed_sizes, space_at
from lemmacheck.verification.harness.search.trial import Outcome, Trial, in_any
from lemmacheck.verification.harness.witnesses.judge import Ruling

# All of these affect power alone.
_EXCESS = 1.25  # times the allowed probability: so much lies beyond a surface
_RAREST, _LIKELIEST = 1e-40, 0.5  # and never less or more than this
_LOG_INV_DELTA = (2, 4, 10, 20, DEEPEST, DEEPEST, DEEPEST)
_PLANE, _OUTSIDE, _INSIDE = range(3)  # what lies beyond: a half-space, or the outside or inside of a sphere
_KINDS = (_PLANE, _PLANE, _PLANE, _OUTSIDE, _INSIDE)
_DIRECTION = signed(0, 0, 0.1, 1, 1)
_SHIFT_DIGITS = 4


@lru_cache(maxsize=256)
def _columns(goal: Goal, sizes: tuple[tuple[str, int], ...]) -> dict[Shape, slice]:
    genes = Genes(np.random.default_rng(0).random((1, MAX_GENES)), {})
    fixed = SampledTrial.chosen([goal], np.zeros(1, int), space_at(goal, dict(sizes)), genes, 0)
    return normals_of(goal, fixed.__getitem__)


def _points(columns: dict[Shape, slice]) -> int:
    """How many are looked at on a surface. They come in opposite pairs, and one normal number has only one pair."""
    return 4 if width_of(columns) > 1 else 2


def _directions(genes: Genes, columns: dict[Shape, slice]) -> Floats:
    batch = len(genes.table)
    parts = [genes.spread(f"draw {call}", _DIRECTION, *shape).reshape(batch, -1) for call, *shape in columns]
    return unit(np.hstack([np.zeros((batch, 0)), *parts]))


class Surfaces(NamedTuple):
    """One for each candidate. Normal numbers with this shift and scale fall near it."""

    points: Floats  # (batch, points, normal numbers)
    shifts: Floats
    scales: Floats


def _surfaces(genes: Genes, columns: dict[Shape, slice], beyond: Floats, rng: np.random.Generator) -> Surfaces:
    """Beyond each lies the probability `beyond`."""
    from scipy.special import gammainccinv, gammaincinv, ndtri

    width, kinds = width_of(columns), genes.choice("surface", _KINDS)
    half = rng.standard_normal((_points(columns) // 2, width))
    noise, is_plane = np.concatenate([half, -half]), kinds == _PLANE

    directions = _directions(genes, columns) * is_plane[:, None]
    shifts = -ndtri(beyond)[:, None] * directions
    on_planes = shifts[:, None] + noise - (directions @ noise.T)[..., None] * directions[:, None]

    radii = np.sqrt(2 * np.where(kinds == _INSIDE, gammaincinv(width / 2, beyond), gammainccinv(width / 2, beyond)))
    points = np.where(is_plane[:, None, None], on_planes, radii[:, None, None] * unit(noise))
    return Surfaces(points, shifts, np.where(is_plane | (width == 0), 1, radii / np.sqrt(width)))


class LikeliestTrial(SampledTrial):
    """A candidate is a set of fixed parameters with a surface of draws, and stands where its safest draw does."""

    def __init__(self, fixed: Scope, each: Scope, seed: int, surfaces: Surfaces) -> None:
        super().__init__(fixed, each, seed)
        self.surfaces = surfaces

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        deep = replace(space, draw={**space.draw, LOG_INV_DELTA: spread(LOG_INV_DELTA, _LOG_INV_DELTA)})
        fixed, rng = cls.chosen(goals, owners, deep, genes, seed), np.random.default_rng(seed)
        columns = _columns(goals[0], tuple(space.sizes.items()))
        beyond = np.nan_to_num(_EXCESS * allowed(goals[0], fixed)).clip(_RAREST, _LIKELIEST)
        surfaces = _surfaces(genes, columns, beyond, rng)
        normals = np.concatenate(surfaces.points)
        source = FromNormals(rng, len(normals), columns, normals)
        each = redrawn(goals, owners, fixed.__getitem__, _points(columns), source)
        return cls(fixed, each, seed, surfaces)

    @classmethod
    def priced(cls, goal: Goal, space: Space) -> Space:
        small = allowed_sizes(goal, {name: min(size, PATTERNED) for name, size in space.sizes.items()})
        points = _points(_columns(goal, tuple(small.items())))  # counting a large shape's columns would mean drawing it
        share = points / space.draws
        return replace(space, cost=share * space.cost, run_cost=share * space.run_cost, draws=points)

    def _quantile(self, goal: Goal, values: Floats, rows: Rows) -> Floats:
        return self._by_candidate(values)[rows].max(1)

    def slack(self, goal: Goal) -> Floats:
        return self._quantile(goal, self.each.slack(goal), slice(None))

    def outcome(self, goal: Goal) -> Outcome:
        """A draw that is not finite is left to the plain search."""
        passed, failed, _ = map(self._by_candidate, self.each.outcome(goal))
        suspect = failed.all(1) & (allowed(goal, self.scope) < _LIKELIEST / _EXCESS)
        return Outcome(in_any(passed), suspect, np.zeros(len(suspect), bool))

    def confirm(self, goal: Goal, row: int) -> tuple[Values, Ruling]:
        values, shift = self.values(row), self.surfaces.shifts[row].round(_SHIFT_DIGITS)
        sampling = plan(goal, values, self.seed + row, estimates.FIRST_RUNS)
        sampling["shift"], sampling["scale"] = np.trim_zeros(shift, "b").tolist(), float(self.surfaces.scales[row])
        return values, estimates.settled(goal, values, sampling)[0]
