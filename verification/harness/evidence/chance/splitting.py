"""Failure probabilities far below one in the number of draws, by multilevel splitting.

A population of draws is cut to those nearest to failing, and refilled by nudging the survivors in a way that keeps
their conditional law. The product of the surviving shares estimates the probability. Once the levels and step lengths
are fixed, that estimate is unbiased (Dau and Chopin's waste-free sequential Monte Carlo), however badly the nudges mix.
So a pilot chooses them, and independent runs on fresh draws then make the test. Bad mixing does make most runs fall far
short of their mean, so the test's runs make more moves than the pilot.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from lemmacheck.bounds.formula import names
from lemmacheck.verification.harness.arrays import Floats, Indices, Mask, Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.evidence.chance.sampling import allowed, portion
from lemmacheck.verification.harness.search.chance import Fixed, before_the_draw, given, redrawn
from lemmacheck.verification.harness.search.generators import FromNormals, Shape
from lemmacheck.verification.harness.search.trial import UNSCORED, Trial
from lemmacheck.verification.harness.witnesses.judge import Sampling
from lemmacheck.verification.harness.witnesses.schema import MAX_LEVELS, POPULATION

METHOD = "splitting"
CHAINS = 16  # a witness replays with this and with POPULATION, so they must not change
CHAIN_LENGTH = POPULATION // CHAINS

# These affect power alone.
KEPT = 0.15  # the share of a population that a pilot keeps at each level
_BEYOND = 0.3  # a pilot goes on to this share of the allowed probability
_FIRST_STEP, _ACCEPTED, _ADAPTATION = 0.6, 0.3, 1.5  # a step grows by exp(1.5 (accepted share - 0.3)) after each nudge
# A count is flat between its jumps. There the more extreme draws are kept, which are likelier to jump.
_TIE_BREAK, _TIED = 1e-8, 1e-6  # in the score; those within the second are taken for a tie
_PATIENCE = 5  # levels in a row with no progress, after which a pilot gives up
_FEW_NUMBERS, _MOST_REDRAWN = 4, 16.0  # a draw of more normal numbers may have up to so many drawn anew
_WIDE_TIE = 0.6  # a level that would keep more of the population goes below the tie
_SHORTFALL, _SHORTFALL_PER_LEVEL = 2.0, 1.25  # measured against binomial and Gaussian tails
_LEVELS_PER_MOVE, _MOST_MOVES = 5, 5  # measured against the tail of a sum of 50 rectified Gaussians
_HELD = 2**21  # normal numbers that are held at once
_FAILS, _WORST = -np.inf, 1e6  # the scores of a failure, and of a draw that is not finite
_PROBE = 7  # draws; a number that few other axes have


def normals_of(goal: Goal, fixed: Fixed) -> dict[Shape, slice]:
    """Which columns of a table of normal numbers each random call of one candidate takes."""
    columns: dict[Shape, slice] = {}
    source = FromNormals(np.random.default_rng(0), _PROBE, columns, None)
    Trial(redrawn([goal], [0], fixed, _PROBE, source)).outcome(goal)
    return columns


def normals_used(goal: Goal, values: Values) -> dict[Shape, slice]:
    *_, fixed = given(goal, before_the_draw(goal, values, slice(1)))
    return normals_of(goal, fixed)


def width_of(columns: dict[Shape, slice]) -> int:
    return max((part.stop for part in columns.values()), default=0)


def _nearness(trial: Trial, goal: Goal) -> Floats:
    """Lower is nearer to failing. Where the sides have no ratio, their difference orders the draws."""
    score = trial.score(goal, None, slice(None))
    gap = trial.scope.gap(goal.bound).reshape(len(score), -1)
    least = np.where(gap > 0, gap, np.inf).min(1, initial=np.inf)
    score = np.where(score == UNSCORED, UNSCORED - 1 / (1 + np.arcsinh(least)), score)
    return np.where(trial.outcome(goal).violated, _FAILS, np.nan_to_num(score, nan=_WORST))


class Populations:
    """One for each set of fixed parameters. `mass` estimates the probability of the level that each has reached."""

    def __init__(self, goal: Goal, values: Values, columns: dict[Shape, slice], rng: np.random.Generator) -> None:
        self.goal, self.values, self.columns, self.rng = goal, values, columns, rng
        count = len(next(iter(values.values()), [0]))
        self.first_failure: Values | None = None
        self.mass = np.ones(count)
        self.normals = rng.standard_normal((count, POPULATION, width_of(columns)))
        self.scores = self._scored(np.arange(count), self.normals)

    @property
    def estimates(self) -> Floats:
        return self.mass * (self.scores == _FAILS).mean(1)

    def _scored(self, groups: Indices, normals: Floats) -> Floats:
        draws = normals.shape[1]
        table = normals.reshape(len(groups) * draws, -1 if normals.size else 0)
        goals, _, fixed = given(self.goal, before_the_draw(self.goal, self.values, groups))
        source = FromNormals(self.rng, len(table), self.columns, table)
        trial = Trial(redrawn(goals, 0 * groups, fixed, draws, source))
        scores = _nearness(trial, self.goal) - _TIE_BREAK * (table**2).sum(1) / max(table.shape[1], 1)
        if self.first_failure is None and (scores == _FAILS).any():
            self.first_failure = trial.values(int(scores.argmin()))
        trial.release()
        return scores.reshape(len(groups), draws)

    def _nudged(self, normals: Floats, steps: Floats) -> tuple[Floats, Mask]:
        """Some chains move all their numbers a little, and the others, which it marks, draw a few anew.

        Both leave the standard normal law as it is. The first suits a norm or a maximum, and the second a count.
        """
        fresh, step, width = self.rng.standard_normal(normals.shape), steps[:, None, None], normals.shape[2]
        nudged = np.sqrt(1 - step**2) * normals + step * fresh
        chosen = (self.rng.permutation(CHAINS) < CHAINS / 2) & (width > _FEW_NUMBERS)
        share = _MOST_REDRAWN ** self.rng.random((len(normals), chosen.sum(), 1)) / max(width, 1)
        anew = self.rng.random(nudged[:, chosen].shape) < share
        nudged[:, chosen] = np.where(anew, fresh[:, chosen], normals[:, chosen])
        return nudged, chosen

    def advance(self, groups: Indices, levels: Floats, steps: Floats, moves: int = 1, adapt: bool = False) -> Floats:
        """Conditions these populations on a score of at most their level. Returns the steps, adapted if asked.

        A chain keeps one draw in every `moves`.
        """
        inside = self.scores[groups] <= levels[:, None]
        self.mass[groups] *= inside.mean(1)
        ranks = (self.rng.random((len(groups), CHAINS)) * inside.sum(1, keepdims=True)).astype(int)
        parents = np.take_along_axis(np.argsort(~inside, axis=1, kind="stable"), ranks, 1)
        normals, scores = self.normals[groups[:, None], parents], self.scores[groups[:, None], parents]
        kept_normals, kept_scores = [normals], [scores]
        for move in range(1, (CHAIN_LENGTH - 1) * moves + 1):
            nudged, redrawn_some = self._nudged(normals, steps)
            nudged_scores = self._scored(groups, nudged)
            accepted = nudged_scores <= levels[:, None]
            normals = np.where(accepted[..., None], nudged, normals)
            scores = np.where(accepted, nudged_scores, scores)
            if move % moves == 0:
                kept_normals.append(normals)
                kept_scores.append(scores)
            if adapt:
                steps = np.minimum(steps * np.exp(_ADAPTATION * (accepted[:, ~redrawn_some].mean(1) - _ACCEPTED)), 1)
        self.normals[groups], self.scores[groups] = np.concatenate(kept_normals, 1), np.concatenate(kept_scores, 1)
        return steps


@dataclass(eq=False)
class Pilot:
    """A first, adaptive run at one set of fixed parameters."""

    values: Values
    allowed: float
    width: int  # how many normal numbers are behind a draw
    levels: list[float] = field(default_factory=list)
    steps: list[float] = field(default_factory=list)
    estimate: float = 0.0
    reached: float = 1.0  # the least probability of a failure that it would have seen

    @property
    def ratio(self) -> float:
        return self.estimate / max(self.allowed, np.finfo(float).tiny)

    @property
    def ratio_at_most(self) -> float:
        """What the ratio may well be. Most runs fall short of the mean, and by more with each level."""
        return self.ratio * _SHORTFALL * _SHORTFALL_PER_LEVEL ** len(self.levels)

    @property
    def moves(self) -> int:
        """For a test through its levels. A chain mixes slowly where those are deep and a draw has many numbers."""
        return min(1 + min(len(self.levels), self.width) // _LEVELS_PER_MOVE, _MOST_MOVES)


def _next_levels(scores: Floats) -> Floats:
    """The quantile KEPT. A tie there is kept whole or dropped whole, unless that would keep too many or none."""
    quantile = np.sort(scores)[:, int(KEPT * POPULATION)].clip(-_WORST, _WORST)
    above, below = quantile + _TIED, quantile - _TIED
    within_a_wide_tie = np.where(scores.min(1) <= below, below, quantile)
    return np.where((scores <= above[:, None]).mean(1) <= _WIDE_TIE, above, within_a_wide_tie)


def _without_settled_hypotheses(goal: Goal) -> Goal:
    """Those that no draw affects can take half the time of a small batch. What is solved for may rest on anything."""
    drawn = {name for name, symbol in goal.measured.items() if not symbol.before_draw} | set(goal.solutions)
    kept = (part for part in goal.given if drawn.intersection(names(goal.expand_comparison(part.comparison))))
    return replace(goal, given=tuple(kept))


def pilots(goal: Goal, values: Values, rng: np.random.Generator) -> list[Pilot]:
    """One for each set of fixed parameters in the batch. Those meet the hypotheses that no draw affects."""
    lighter = _without_settled_hypotheses(goal)
    columns = normals_used(lighter, values)
    populations = Populations(lighter, values, columns, rng)
    budgets = allowed(goal, redrawn(*given(goal, values), 1, rng))
    found = [
        Pilot(before_the_draw(goal, values, slice(k, k + 1)), float(budget), width_of(columns))
        for k, budget in enumerate(budgets)
    ]
    steps, stalls = np.full(len(found), _FIRST_STEP), np.zeros(len(found), int)
    best, reached = np.full(len(found), np.inf), np.ones(len(found))
    for _ in range(MAX_LEVELS):
        levels = _next_levels(populations.scores)
        stalls = np.where(levels < best - 3 * _TIED, 0, stalls + 1)
        best, reached = np.where(stalls, best, levels), np.where(stalls, reached, populations.mass / CHAINS)
        rare = ((populations.scores == _FAILS).mean(1) < KEPT) & (populations.mass * KEPT > _BEYOND * budgets)
        groups = np.flatnonzero(rare & (stalls <= _PATIENCE))
        if not len(groups):
            break
        steps[groups] = populations.advance(groups, levels[groups], steps[groups], adapt=True)
        for group in groups:
            found[group].levels.append(float(levels[group]))
            found[group].steps.append(float(steps[group]))
    for pilot, estimate, least in zip(found, populations.estimates, reached, strict=True):
        pilot.estimate, pilot.reached = float(estimate), float(least)
    return found


def runs(goal: Goal, values: Values, sampling: Sampling, rng: np.random.Generator) -> tuple[Floats, Values | None]:
    """The estimate of each independent run through a pilot's levels, and the first draw that failed."""
    columns, moves = normals_used(goal, values), sampling.get("moves", 1)
    held = _HELD // (width_of(columns) + POPULATION)
    at_once, estimates, failure = max(1, min(held, portion(goal, values, sampling)) // POPULATION), np.zeros(0), None
    while (count := min(at_once, sampling["draws"] - len(estimates))) > 0:
        populations = Populations(goal, before_the_draw(goal, values, np.zeros(count, int)), columns, rng)
        for level, step in zip(sampling["levels"], sampling.get("steps", []), strict=True):
            if len(alive := np.flatnonzero(populations.mass)):
                populations.advance(alive, np.full(len(alive), level), np.full(len(alive), step), moves)
        estimates, failure = np.append(estimates, populations.estimates), failure or populations.first_failure
    return estimates, failure
