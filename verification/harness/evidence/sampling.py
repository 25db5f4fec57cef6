"""Probability claims on real draws: search on one seed, then test the suspect on a fresh one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.bounds.formula import Expression
from lemmacheck.verification.harness.arrays import Floats, Indices, Mask, Numbers, Rows, Values
from lemmacheck.verification.harness.balls import tails
from lemmacheck.verification.harness.balls.ball import Ball, precision
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.chance import with_chance
from lemmacheck.verification.harness.search.shrinking import rounded
from lemmacheck.verification.harness.search.trial import UNSCORED, Outcome, Trial, in_any
from lemmacheck.verification.harness.search.variables import decoder
from lemmacheck.verification.harness.witnesses.judge import Ruling, judge

LEVEL = 1e-9  # the chance that one test refutes a true claim
FRESH_DRAWS = (400, 4000)  # the second only for a suspect that the first leaves in doubt
ALLOWED = "allowed failure probability"  # its key among a ruling's values
POWER = 0.9  # with which `detectable` failure probabilities are refuted
_CHUNK = 2**19  # entries of the draws that are held at once
_SHORT_DIGITS = 3
_TAIL_BITS = 128

# How a candidate's few draws are scored; tuned with `make measure`.
_SUSPECT_SHARE = 0.75  # a suspect's squared excess in standard deviations is at least this share of its draws
_EXTREME, _RARE = 1e-3, 0.1  # an allowance is taken to be this far from 0 and 1, and its variance at least that of 0.1
_EXCESS_WEIGHT = 0.1


def _is_fixed(name: str, goal: Goal) -> bool:
    return not goal.parameters[name].random


def redrawn(
    goals: Sequence[Goal], owners: ArrayLike, fixed: Callable[[str], Numbers], draws: int, seed: int | Sequence[int]
) -> Scope:
    """Each set of `fixed` parameters, under `draws` independent draws of the random ones."""
    supply = with_chance(lambda name, scope: np.repeat(fixed(name), draws, axis=0), np.random.default_rng(seed))
    return Scope(goals, supply, np.repeat(owners, draws))


def allowed(goal: Goal, scope: Scope) -> Floats:
    """The failure probability that the claim allows on each instance."""
    assert goal.budget is not None
    return np.broadcast_to(scope.value(goal.expand(goal.budget))[:, 0, 0, 0], scope.size)


def fresh_trials(goal: Goal, values: Values, draws: int, seed: int) -> Iterator[Trial]:
    """So many draws at one set of fixed parameters, some at a time."""
    domain, given = goal.domain, Scope.of(goal, {name: entries.astype(float) for name, entries in values.items()})
    entries = math.prod(size for name, size in domain.sizes_of(values).items() if domain.sizes[name].in_a_draw)
    at_once = max(1, _CHUNK // entries)
    for done in range(0, draws, at_once):
        yield Trial(
            redrawn([goal], [0], lambda name: given.supply(name, given), min(at_once, draws - done), [seed, done])
        )


def _is_significant(failures: int, draws: int, budget: float) -> bool:
    """Whether a true claim would fail so often with chance below LEVEL."""
    with precision(_TAIL_BITS):
        return budget < 1 and tails.above(Ball(failures - 1), Ball(draws), Ball(max(budget, 0))).enclosure < LEVEL


def test(goal: Goal, values: Values, seed: int, draws: int) -> Ruling:
    """Violated if significantly many draws meet the hypotheses and fail, and ball arithmetic confirms the first."""
    failures, first, ratios = 0, None, []
    with np.errstate(all="ignore"):
        for trial in fresh_trials(goal, values, draws, seed):
            _, violated, broken = trial.outcome(goal)
            failures += int(violated.sum())
            budget, read = float(allowed(goal, trial.scope)[0]), list(trial.scope.parameters)
            if broken.any() and (ruling := judge(goal, trial.values(int(broken.argmax())))).outcome == "undefined":
                return ruling
            if first is None and violated.any():
                first = trial.values(int(violated.argmax()))
            ratios.append(np.where(trial.excess(goal) == 0, trial.tightness(goal), -np.inf))
    ruling = Ruling("satisfied", f"{failures} of {draws} draws fail, and a share of {budget:.4g} may")
    if first is not None and _is_significant(failures, draws, budget):
        ruling = judge(goal, first)
    ruling.read = [name for name in read if _is_fixed(name, goal) and name not in goal.solutions]
    ruling.sampling = {"seed": seed, "draws": draws, "failures": failures}
    ruling.values[ALLOWED] = f"{budget:.6g}"
    ruling.quantile = float(-np.sort(-np.concatenate(ratios))[int(np.clip(budget * draws, 0, draws - 1))])
    return ruling


def failure_ratio(ruling: Ruling) -> float:
    """The observed frequency of failure over the allowed probability."""
    assert ruling.sampling is not None
    frequency = ruling.sampling["failures"] / ruling.sampling["draws"]
    return frequency / max(float(ruling.values[ALLOWED]), np.finfo(float).tiny)


def detectable(budget: float, draws: int) -> float:
    """The failure probability that `test` refutes with the chance POWER."""
    from scipy.special import bdtrc, betaincinv

    needed = next((k for k in range(1, draws + 1) if bdtrc(k - 1, draws, budget) < LEVEL), None)
    return 1.0 if needed is None else float(betaincinv(needed, draws - needed + 1, POWER))


class SampledTrial(Trial):
    """A candidate is a set of fixed parameters, and stands where the quantile of its draws does."""

    exact = False

    def __init__(self, fixed: Scope, draws: int, seed: int) -> None:
        super().__init__(fixed)
        self.each = Trial(redrawn(fixed.goals, fixed.owners, fixed.__getitem__, draws, seed))
        self.draws, self.seed, self.evaluations = draws, seed, self.each.evaluations

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        """A free variable starts near its value on one draw of its own, and is fixed from then on."""
        supply = with_chance(decoder(goals[0], space, genes), np.random.default_rng([seed, 1]))
        return cls(Scope(goals, supply, owners), space.draws, seed)

    def release(self) -> None:
        self.scope.release()
        self.each.release()

    def _by_candidate(self, values: Numbers) -> Numbers:
        return values.reshape(-1, self.draws)

    def _allowed(self, goal: Goal) -> Floats:
        return allowed(goal, self.each.scope)[:: self.draws]

    def _quantile(self, goal: Goal, values: Floats, rows: Rows) -> Floats:
        """The value that as many draws fall below as may fail."""
        rank = np.nan_to_num(self._allowed(goal)[rows] * self.draws).clip(0, self.draws - 1).astype(int)
        return np.take_along_axis(np.sort(self._by_candidate(values)[rows]), rank[:, None], 1)[:, 0]

    def values(self, row: int) -> Values:
        first_draw = self.each.values(row * self.draws)
        return {name: entries for name, entries in first_draw.items() if _is_fixed(name, self.scope.goals[0])}

    def confirm(self, goal: Goal, row: int) -> tuple[Values, Ruling]:
        values = self.values(row)
        for draws in FRESH_DRAWS[:1] if goal.change else FRESH_DRAWS:
            seed = (self.seed + row + draws) % 2**32
            ruling = test(goal, values, seed, draws)
            if ruling.outcome != "satisfied" or failure_ratio(ruling) <= 1:
                break
        if ruling.outcome == "violated" and not goal.change:
            simpler = rounded(values, _SHORT_DIGITS, goal.setting.fixed)
            if (again := test(goal, simpler, seed, draws)).outcome == "violated":
                return simpler, again
        return values, ruling

    def clearly_violated(self, goal: Goal) -> Mask:
        return self.outcome(goal).violated

    def mind_roundoff(self, goal: Goal) -> None:
        self.each.mind_roundoff(goal)

    def count(self, goal: Goal, rows: Indices) -> int:
        return int((self._by_candidate(self.each.excess(goal))[rows] == 0).sum())

    def put_to_the_test(self, goal: Goal) -> Mask:
        return in_any(self._by_candidate(self.each.put_to_the_test(goal)))

    def moderate(self, goal: Goal) -> Mask:
        return ~in_any(self._by_candidate(~self.each.moderate(goal)))

    def excess(self, goal: Goal) -> Floats:
        return self._by_candidate(self.each.excess(goal)).min(1)

    def slack(self, goal: Goal) -> Floats:
        """Minus the number of standard deviations by which the failures exceed their allowance."""
        budget = self._allowed(goal).clip(_EXTREME, 1 - _EXTREME)
        failures = self._by_candidate(self.each.outcome(goal).violated).mean(1)
        return (budget - failures) / np.sqrt(np.maximum(budget, _RARE) * (1 - budget) / self.draws)

    def outcome(self, goal: Goal) -> Outcome:
        passed, _, broken = (in_any(self._by_candidate(part)) for part in self.each.outcome(goal))
        suspect = self.slack(goal) < -np.sqrt(_SUSPECT_SHARE * self.draws)
        return Outcome(passed & ~suspect & ~broken, suspect, broken)

    def tightness(self, goal: Goal, rows: Rows = slice(None)) -> Floats:
        ratios = np.where(self.each.excess(goal) == 0, self.each.tightness(goal), -np.inf)
        return -self._quantile(goal, -ratios, rows)

    def score(self, goal: Goal, divisor: Expression | None, rows: Rows) -> Floats:
        scores = np.zeros(self.each.scope.size)
        mine = self._by_candidate(np.arange(len(scores)))[rows].ravel()
        scores[mine] = np.where(self.each.outcome(goal).violated[mine], -UNSCORED, self.each.score(goal, divisor, mine))
        return self._quantile(goal, scores, rows) + _EXCESS_WEIGHT * self.slack(goal)[rows].clip(-np.inf, 0)

    def widths(self) -> Floats | None:
        width = self.scope.domain.width
        return self.scope[width] if width else None
