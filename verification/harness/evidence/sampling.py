"""Probability claims on real Gaussian draws: search on one seed, then test the suspect on a fresh one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lemmacheck.verification.harness.balls import tails
from lemmacheck.verification.harness.balls.ball import Ball, precision
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Instance, Scope
from lemmacheck.verification.harness.search.shrinking import rounded
from lemmacheck.verification.harness.search.trial import UNSCORED, Trial
from lemmacheck.verification.harness.search.variables import decoder
from lemmacheck.verification.harness.witnesses.judge import Ruling, judge
from lemmacheck.verification.models.shallow.gaussian import random_parts

LEVEL = 1e-9  # the chance that one test refutes a true claim
FRESH_DRAWS = (400, 4000)  # the second only for a suspect that the first leaves in doubt
_CHUNK = 2**19


def _is_random(name: str) -> bool:
    return name.startswith("net.") or name == "star.direction"


def redrawn(goals: Sequence[Goal], owners: Any, fixed: Callable[[str], Any], draws: int, seed: Any) -> Scope:
    """Each set of `fixed` parameters, under `draws` independent draws of W1."""
    rng = np.random.default_rng(seed)

    def source(name: str, scope: Scope) -> Any:
        return random_parts(scope, name, rng) if _is_random(name) else np.repeat(fixed(name), draws, axis=0)

    return Scope(goals, source, np.repeat(owners, draws))


def allowed(goal: Goal, scope: Scope) -> Any:
    """The failure probability that the claim allows on each instance."""
    assert goal.budget is not None
    return np.broadcast_to(scope.value(goal.expand(goal.budget))[:, 0, 0, 0], scope.size)


def fresh_trials(goal: Goal, instance: Instance, draws: int, seed: int) -> list[Trial]:
    size = max(1, int(_CHUNK // (float(instance["m"][0]) * instance["sample.inputs"].shape[1])))
    return [
        Trial(redrawn([goal], [0], lambda name: instance[name].astype(float), min(size, draws - done), [seed, done]))
        for done in range(0, draws, size)
    ]


def test(goal: Goal, instance: Instance, seed: int, draws: int) -> Ruling:
    """Violated if so many draws meet the hypotheses and fail that a true claim would do so with chance below LEVEL."""
    failures, first, read = 0, None, []
    with np.errstate(all="ignore"):
        for trial in fresh_trials(goal, instance, draws, seed):
            _, violated, broken = trial.outcome(goal)
            failures += int(violated.sum())
            budget, read = float(allowed(goal, trial.scope)[0]), list(trial.scope.parameters)
            if broken.any() and (ruling := judge(goal, trial.instance(int(broken.argmax())))).outcome == "undefined":
                return ruling
            first = first or (trial.instance(int(violated.argmax())) if violated.any() else None)
    ruling = Ruling("satisfied", f"{failures} of {draws} draws fail, and a share of {budget:.4g} may")
    with precision(128):
        significant = (
            budget < 1 and tails.above(Ball(failures - 1), Ball(draws), Ball(max(budget, 0))).enclosure < LEVEL
        )
    if first and significant:
        ruling = judge(goal, first)
    ruling.read = [name for name in read if not _is_random(name) and name not in goal.pins]
    ruling.sampling = {"seed": seed, "draws": draws, "failures": failures}
    ruling.values["allowed failure probability"] = f"{budget:.6g}"
    return ruling


class SampledTrial(Trial):
    """A candidate is a set of fixed parameters, and stands where the quantile of its draws does."""

    exact = False

    def __init__(self, fixed: Scope, draws: int, seed: int) -> None:
        super().__init__(fixed)
        self.each = Trial(redrawn(fixed.goals, fixed.owners, fixed.__getitem__, draws, seed))
        self.draws, self.seed, self.evaluations = draws, seed, self.each.evaluations

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Any, space: Space, genes: Genes, seed: int) -> Trial:
        """A free variable starts near its value on one draw of its own, and is fixed from then on."""
        decode, rng = decoder(goals[0], space, genes), np.random.default_rng([seed, 1])

        def source(name: str, scope: Scope) -> Any:
            return random_parts(scope, name, rng) if _is_random(name) else decode(name, scope)

        return cls(Scope(goals, source, owners), space.draws, seed)

    def release(self) -> None:
        self.scope.release()
        self.each.release()

    def _by_candidate(self, values: Any) -> Any:
        return values.reshape(-1, self.draws)

    def _quantile(self, goal: Goal, values: Any, rows: Any) -> Any:
        """The value that as many draws fall below as may fail."""
        rank = np.nan_to_num(allowed(goal, self.each.scope)[:: self.draws][rows] * self.draws).clip(0, self.draws - 1)
        return np.take_along_axis(np.sort(self._by_candidate(values)[rows]), rank.astype(int)[:, None], 1)[:, 0]

    def instance(self, row: int) -> Instance:
        return {name: values for name, values in self.each.instance(row * self.draws).items() if not _is_random(name)}

    def confirm(self, goal: Goal, row: int) -> tuple[Instance, Ruling]:
        instance = self.instance(row)
        for draws in FRESH_DRAWS[: 1 if goal.change else 2]:
            ruling = test(goal, instance, seed := (self.seed + row + draws) % 2**32, draws)
            if ruling.outcome != "satisfied" or failure_ratio(ruling) <= 1:
                break
        if ruling.outcome == "violated" and not goal.change:
            simpler = rounded(instance, 3, goal.setting.fixed)
            if (again := test(goal, simpler, seed, draws)).outcome == "violated":
                return simpler, again
        return instance, ruling

    def clearly_violated(self, goal: Goal) -> Any:
        return self.outcome(goal)[1]

    def mind_roundoff(self, goal: Goal) -> None:
        self.each.mind_roundoff(goal)

    def count(self, goal: Goal, rows: Any) -> int:
        return int((self._by_candidate(self.each.excess(goal))[rows] == 0).sum())

    def tame(self, goal: Goal) -> Any:
        return self._by_candidate(self.each.tame(goal)).all(1)

    def excess(self, goal: Goal) -> Any:
        return self._by_candidate(self.each.excess(goal)).min(1)

    def slack(self, goal: Goal) -> Any:
        """Minus the number of standard deviations by which the failures exceed their allowance."""
        budget = allowed(goal, self.each.scope)[:: self.draws].clip(1e-3, 1 - 1e-3)
        failures = self._by_candidate(self.each.outcome(goal)[1]).mean(1)
        return (budget - failures) / np.sqrt(np.maximum(budget, 0.1) * (1 - budget) / self.draws)

    def outcome(self, goal: Goal) -> tuple[Any, Any, Any]:
        passed, _, broken = (self._by_candidate(part).any(1) for part in self.each.outcome(goal))
        suspect = self.slack(goal) < -np.sqrt(0.75 * self.draws)
        return passed & ~suspect & ~broken, suspect, broken

    def tightness(self, goal: Goal, rows: Any = slice(None)) -> Any:
        ratios = np.where(self.each.excess(goal) == 0, self.each.tightness(goal), -np.inf)
        return -self._quantile(goal, -ratios, rows)

    def score(self, goal: Goal, divisor: Any, rows: Any) -> Any:
        whole = np.arange(self.each.scope.size)
        scores, mine = np.zeros(len(whole)), self._by_candidate(whole)[rows].ravel()
        scores[mine] = np.where(self.each.outcome(goal)[1][mine], -UNSCORED, self.each.score(goal, divisor, mine))
        return self._quantile(goal, scores, rows) + 0.1 * self.slack(goal)[rows].clip(-np.inf, 0)

    def widths(self) -> Any:
        return self.scope["m"]


def failure_ratio(ruling: Ruling) -> float:
    """The observed frequency of failure over the allowed probability."""
    assert ruling.sampling is not None
    budget = float(ruling.values["allowed failure probability"])
    return ruling.sampling["failures"] / ruling.sampling["draws"] / max(budget, 1e-300)


def detectable(budget: float, draws: int) -> float:
    """The failure probability that `test` refutes nine times in ten."""
    from scipy.special import bdtrc, betaincinv

    needed = next((k for k in range(1, draws + 1) if bdtrc(k - 1, draws, budget) < LEVEL), None)
    return 1.0 if needed is None else float(betaincinv(needed, draws - needed + 1, 0.9))
