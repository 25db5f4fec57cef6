"""Lets the search choose the draw too, among those that are no rarer than the claim allows a failure to be.

Every draw is a function of standard normal numbers. If a claim fails all over a plane at distance r from their origin,
and beyond it, it fails with probability at least Phi(-r). So the search chooses the plane's direction, and looks at a
few random points of it. That gives it a slope at any delta. It only picks suspects, for importance sampling to test.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Indices, Rows, Values
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.draws import spread
from lemmacheck.verification.harness.claims.genes import Genes, signed
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.chance import estimates
from lemmacheck.verification.harness.evidence.chance.sampling import SampledTrial, allowed, plan
from lemmacheck.verification.harness.evidence.chance.splitting import normals_used
from lemmacheck.verification.harness.search.chance import any_candidates, redrawn
from lemmacheck.verification.harness.search.generators import FromNormals, Shape
from lemmacheck.verification.harness.search.shapes import space_at
from lemmacheck.verification.harness.search.trial import Outcome, Trial, in_any
from lemmacheck.verification.harness.witnesses.judge import Ruling

# All of these affect power alone.
_EXCESS = 1.25  # times the allowed probability: the half-space beyond a draw has so much
_RAREST, _LIKELIEST = 1e-40, 0.5  # and never less or more than this
_LOG_INV_DELTA = (2, 4, 10, 20, 34.54, 34.54, 34.54)  # down to delta = 1e-15
_DIRECTION = signed(0, 0, 0.1, 1, 1)
_POINTS = 4  # on the plane, in opposite pairs
_SHIFT_DIGITS = 4


@lru_cache(maxsize=256)
def _columns(goal: Goal, sizes: tuple[tuple[str, int], ...]) -> dict[Shape, slice]:
    space, rng = space_at(goal, dict(sizes)), np.random.default_rng(0)
    return normals_used(goal, any_candidates(goal, space, 1, rng, lambda scope: Trial(scope).outcome(goal)))


def _directions(genes: Genes, columns: dict[Shape, slice]) -> Floats:
    """Unit vectors (batch, normal numbers), or zero."""
    batch = len(genes.table)
    parts = [genes.spread(f"draw {call}", _DIRECTION, *shape).reshape(batch, -1) for call, *shape in columns]
    vectors = np.hstack([np.zeros((batch, 0)), *parts])
    return np.nan_to_num(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _on_the_planes(shifts: Floats, directions: Floats, rng: np.random.Generator) -> Floats:
    """Normal numbers (batch * _POINTS, width) on the plane through each shift, across its direction."""
    half = rng.standard_normal((_POINTS // 2, shifts.shape[1]))
    noise = np.concatenate([half, -half])
    across = noise - (directions @ noise.T)[..., None] * directions[:, None]
    return np.concatenate(shifts[:, None] + across)


class LikeliestTrial(SampledTrial):
    """A candidate is a set of fixed parameters with a plane of draws, and stands where its safest draw does."""

    def __init__(self, fixed: Scope, each: Scope, seed: int, shifts: Floats) -> None:
        super().__init__(fixed, each, seed)
        self.shifts = shifts

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        from scipy.special import ndtri

        deep = replace(space, draw={**space.draw, LOG_INV_DELTA: spread(LOG_INV_DELTA, _LOG_INV_DELTA)})
        fixed, rng = cls.chosen(goals, owners, deep, genes, seed), np.random.default_rng(seed)
        columns = _columns(goals[0], tuple(space.sizes.items()))
        beyond = np.nan_to_num(_EXCESS * allowed(goals[0], fixed)).clip(_RAREST, _LIKELIEST)
        directions = _directions(genes, columns)
        shifts = -ndtri(beyond)[:, None] * directions
        normals = _on_the_planes(shifts, directions, rng)
        each = redrawn(goals, owners, fixed.__getitem__, _POINTS, FromNormals(rng, len(normals), columns, normals))
        return cls(fixed, each, seed, shifts)

    @classmethod
    def priced(cls, goal: Goal, space: Space) -> Space:
        share = _POINTS / space.draws
        return replace(space, cost=share * space.cost, run_cost=share * space.run_cost, draws=_POINTS)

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
        values = self.values(row)
        sampling = plan(goal, values, self.seed + row, estimates.FIRST_RUNS)
        sampling["shift"] = self.shifts[row].round(_SHIFT_DIGITS).tolist()
        return values, estimates.settled(goal, values, sampling)[0]
