"""Probability claims on real draws: search on one seed, then test the suspect on a fresh one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.formula import Expression
from lemmacheck.verification.harness.arrays import Floats, Indices, Mask, Numbers, Rows, Values
from lemmacheck.verification.harness.balls import tails
from lemmacheck.verification.harness.balls.ball import Ball, precision
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.chance import before_the_draw, given, redrawn, with_chance
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.shapes import priced_space
from lemmacheck.verification.harness.search.shrinking import rounded
from lemmacheck.verification.harness.search.trial import UNSCORED, Outcome, Trial, in_any
from lemmacheck.verification.harness.search.variables import decoder
from lemmacheck.verification.harness.witnesses.judge import Ruling, Sampling, judge
from lemmacheck.verification.harness.witnesses.schema import MAX_DRAWS

LEVEL = 1e-9  # the chance that one test refutes a true claim
FIRST_DRAWS, GROWTH = 400, 4  # of a test, and the factor by which they grow while it is in doubt
CLEAR = 1.5  # standard errors below the allowance, at which it is no longer in doubt
AFFORDABLE = {False: 20_000, True: 600_000}  # the most that one test may cost, by whether the last saw an excess
_PLAIN_EXCESS = 5  # times the allowance, from which a test may cost so many times more
_AGREEING_ERRORS, _AGREEING_SHARE = 3, 0.03  # an exactly tight claim is above its allowance half of the time
ALLOWED = "allowed failure probability"  # its key among a ruling's values
DEEPEST = 34.54  # log(1/delta) at delta = 1e-15, down to which tails are searched
POWER = 0.9  # with which `detectable` failure probabilities are refuted
_CHUNK = 2**19  # entries of the draws that are held at once
_COST_AT_ONCE = 8000  # and their cost, in tiny instances: some hundred megabytes
_SHORT_DIGITS = 3
_TAIL_BITS = 128

# How a candidate's few draws are scored; tuned with `make measure`.
_SUSPECT_SHARE = 0.75  # a mutant's suspect has a squared excess in standard errors of this share of its draws
_EXTREME, _RARE = 1e-3, 0.1  # an allowance is taken to be this far from 0 and 1, and its variance at least that of 0.1
_EXCESS_WEIGHT = 0.1
_SECOND_LOOK, _SUSPECT_ERRORS = 96, 2.5  # draws, and the excess on them that makes a suspect


class Share(NamedTuple):
    """An estimate of a failure probability."""

    seen: float
    error: float  # its standard error
    allowed: float

    def is_worth(self, cost: float, odds: float = 1) -> bool:
        """Whether to draw on at this cost. That may be more for a large excess, or with good `odds` of any excess."""
        for_its_size = _PLAIN_EXCESS if self.seen > _PLAIN_EXCESS * self.allowed else 1
        most = AFFORDABLE[self.seen > self.allowed] * max(for_its_size, odds)
        return self.seen + CLEAR * self.error > self.allowed and cost <= most

    def at_the_end(self, ruling: Ruling) -> Ruling:
        """An excess that is not significant still does not pass, unless the two agree as closely as can be told."""
        if self.seen <= self.allowed + min(_AGREEING_ERRORS * self.error, _AGREEING_SHARE * self.allowed):
            return ruling
        return replace(ruling, outcome="undecided", reason=f"{ruling.reason}, an excess too small to refute it")


def cost_of_a_draw(goal: Goal, values: Values) -> float:
    least = {name: size.choices[0] for name, size in goal.domain.sizes.items()}
    space = priced_space([goal], least | goal.domain.sizes_of(values))
    return space.cost / space.draws


def excuse_chance(finding: Finding) -> None:
    """Suspects that fresh draws have cleared were chance, and no sign of a fault."""
    finding.cleared["chance"] += finding.cleared.pop("violation", 0)


def allowed(goal: Goal, scope: Scope) -> Floats:
    """The failure probability that the claim allows on each instance."""
    assert goal.budget is not None
    return np.broadcast_to(scope.value(goal.expand(goal.budget))[:, 0, 0, 0], scope.size)


def entries_of_a_draw(goal: Goal, values: Values) -> int:
    domain = goal.domain
    return math.prod(size for name, size in domain.sizes_of(values).items() if domain.sizes[name].in_a_draw)


def _by_size(goal: Goal, values: Values) -> int:
    return max(1, _CHUNK // entries_of_a_draw(goal, values))


def draws_at_once(goal: Goal, values: Values) -> int:
    """How many fit in memory. Each portion has a seed of its own, so a witness stores this."""
    return min(_by_size(goal, values), max(1, int(_COST_AT_ONCE / cost_of_a_draw(goal, values))))


def portion(goal: Goal, values: Values, sampling: Sampling) -> int:
    return min(sampling.get("at_once", _CHUNK), _by_size(goal, values))


def plan(goal: Goal, values: Values, seed: int, draws: int) -> Sampling:
    return {"seed": seed % 2**32, "draws": draws, "at_once": draws_at_once(goal, values), "failures": 0}


def fresh_trials(goal: Goal, values: Values, sampling: Sampling) -> Iterator[Trial]:
    """The draws at one set of fixed parameters, some at a time."""
    draws, at_once = sampling["draws"], portion(goal, values, sampling)
    for done in range(0, draws, at_once):
        yield Trial(redrawn(*given(goal, values), min(at_once, draws - done), [sampling["seed"], done]))


def _is_significant(failures: int, draws: int, budget: float) -> bool:
    """Whether a true claim would fail so often with chance below LEVEL."""
    with precision(_TAIL_BITS):
        return budget < 1 and tails.above(Ball(failures - 1), Ball(draws), Ball(max(budget, 0))).enclosure < LEVEL


def test(goal: Goal, values: Values, sampling: Sampling) -> Ruling:
    """Violated if significantly many draws meet the hypotheses and fail, and ball arithmetic confirms the first."""
    draws, failures, first, ratios = sampling["draws"], 0, None, []
    with np.errstate(all="ignore"):
        for trial in fresh_trials(goal, values, sampling):
            _, violated, broken = trial.outcome(goal)
            failures += int(violated.sum())
            budget, read = float(allowed(goal, trial.scope)[0]), list(trial.scope.parameters)
            if broken.any() and (ruling := judge(goal, trial.values(int(broken.argmax())))).outcome == "undefined":
                return ruling
            if first is None and violated.any():
                first = trial.values(int(violated.argmax()))
            ratios.append(np.where(trial.excess(goal) == 0, trial.tightness(goal), -np.inf))
            trial.release()
    counted = f"{failures} of {draws} draws fail, and a share of {budget:.4g} may"
    ruling = Ruling("satisfied", counted)
    if first is not None and _is_significant(failures, draws, budget):
        ruling = judge(goal, first)
        if ruling.outcome == "satisfied":
            ruling.reason = f"in floats {counted} (but the first holds in ball arithmetic)"
    ruling.read = [name for name in read if not goal.parameters[name].random and name not in goal.solutions]
    ruling.sampling = {**sampling, "failures": failures}
    ruling.values[ALLOWED] = f"{budget:.6g}"
    ruling.quantile = float(-np.sort(-np.concatenate(ratios))[int(np.clip(budget * draws, 0, draws - 1))])
    return ruling


def drawn_on(goal: Goal, values: Values, seed: int) -> Ruling:
    """Tests with ever more draws, for as long as the failures may exceed their allowance. A mutant gets one test."""
    draws = FIRST_DRAWS
    while True:
        ruling = test(goal, values, plan(goal, values, seed + draws, draws))
        if ruling.outcome != "satisfied" or ruling.sampling is None or goal.change:
            return ruling
        seen = ruling.sampling["failures"] / draws
        share = Share(seen, math.sqrt(seen * (1 - seen) / draws), float(ruling.values[ALLOWED]))
        more = min(GROWTH * draws, MAX_DRAWS)
        if more == draws or not share.is_worth(more * cost_of_a_draw(goal, values)):
            return share.at_the_end(ruling)
        draws = more


def detectable(budget: float, draws: int) -> float:
    """The failure probability that `test` refutes with the chance POWER."""
    from scipy.special import bdtrc, betaincinv

    needed = next((k for k in range(1, draws + 1) if bdtrc(k - 1, draws, budget) < LEVEL), None)
    return 1.0 if needed is None else float(betaincinv(needed, draws - needed + 1, POWER))


def _standard_errors(budget: Floats, failed: Mask, least: float = _RARE) -> Floats:
    """By which the failures (candidates, draws) stay below their allowance, taken to vary as one of `least` would."""
    budget = budget.clip(_EXTREME, 1 - _EXTREME)
    return (budget - failed.mean(1)) / np.sqrt(np.maximum(budget, least) * (1 - budget) / failed.shape[1])


class SampledTrial(Trial):
    """A candidate is a set of fixed parameters, and stands where the quantile of its draws does."""

    exact = False

    def __init__(self, fixed: Scope, each: Scope, seed: int) -> None:
        """`each` has the same number of draws for every candidate of `fixed`."""
        super().__init__(fixed)
        self.each = Trial(each)
        self.draws, self.seed, self.evaluations = each.size // fixed.size, seed, each.size

    @staticmethod
    def chosen(goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Scope:
        """A free variable starts near its value on one draw of its own, and is fixed from then on."""
        return Scope(goals, with_chance(decoder(goals[0], space, genes), np.random.default_rng([seed, 1])), owners)

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        fixed = cls.chosen(goals, owners, space, genes, seed)
        return cls(fixed, redrawn(goals, owners, fixed.__getitem__, space.draws, seed), seed)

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
        return before_the_draw(self.scope.goals[0], self.each.values(row * self.draws))

    def confirm(self, goal: Goal, row: int) -> tuple[Values, Ruling]:
        values = self.values(row)
        ruling = drawn_on(goal, values, self.seed + row)
        if ruling.outcome == "violated" and ruling.sampling and not goal.change:
            simpler = rounded(values, _SHORT_DIGITS, goal.setting.fixed)
            if (again := test(goal, simpler, ruling.sampling)).outcome == "violated":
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
        return _standard_errors(self._allowed(goal), self._by_candidate(self.each.outcome(goal).violated))

    def outcome(self, goal: Goal) -> Outcome:
        if goal not in self._outcomes:
            passed, failed, broken = (in_any(self._by_candidate(part)) for part in self.each.outcome(goal))
            plain = self.slack(goal) < -np.sqrt(_SUSPECT_SHARE * self.draws)
            suspect = plain if goal.change else self._second_look(goal)
            self._outcomes[goal] = Outcome((passed | failed) & ~suspect & ~broken, suspect, broken)
        return self._outcomes[goal]

    def _second_look(self, goal: Goal) -> Mask:
        """A few draws often fail too much by chance, so the worst candidates get more before they are suspects."""
        slack, suspect = self.slack(goal), np.zeros(self.scope.size, bool)
        affordable = self.evaluations // (GROWTH * _SECOND_LOOK)
        rows = np.argsort(slack, kind="stable")[: max(1, affordable)]
        if len(rows := rows[slack[rows] < (0 if affordable else -_SUSPECT_ERRORS)]):
            scope, seed = self.scope, [self.seed, *rows]
            more = Trial(redrawn(scope.goals, scope.owners[rows], lambda name: scope[name][rows], _SECOND_LOOK, seed))
            failed = more.outcome(goal).violated.reshape(len(rows), -1)
            suspect[rows] = _standard_errors(self._allowed(goal)[rows], failed, _EXTREME) < -_SUSPECT_ERRORS
        return suspect

    def tightness(self, goal: Goal, rows: Rows = slice(None)) -> Floats:
        ratios = np.where(self.each.excess(goal) == 0, self.each.tightness(goal), -np.inf)
        return -self._quantile(goal, -ratios, rows)

    def score(self, goal: Goal, divisor: Expression | None, rows: Rows) -> Floats:
        scores = np.zeros(self.each.scope.size)
        mine = (
            rows
            if isinstance(rows, slice) and rows == slice(None)
            else self._by_candidate(np.arange(len(scores)))[rows].ravel()
        )
        scores[mine] = np.where(self.each.outcome(goal).violated[mine], -UNSCORED, self.each.score(goal, divisor, mine))
        return self._quantile(goal, scores, rows) + _EXCESS_WEIGHT * self.slack(goal)[rows].clip(-np.inf, 0)

    def widths(self) -> Floats | None:
        width = self.scope.domain.width
        return self.scope[width] if width else None
