"""One batch of candidate instances, and how each stands against a goal, in floats."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import compress
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.formula import (
    Call,
    Comparison,
    Expression,
    alternatives,
    names,
    negation,
    parse_expression,
    substitute,
)
from lemmacheck.verification.harness.arrays import Floats, Indices, Mask, Numbers, Rows, Values
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import MAX_WORK
from lemmacheck.verification.harness.claims.rewriting import ZERO, lookahead, shared, terms
from lemmacheck.verification.harness.claims.scope import Scope, without_last_steps
from lemmacheck.verification.harness.search.roundoff import SMALLEST, roundoff
from lemmacheck.verification.harness.search.shrinking import DIGITS, rounded
from lemmacheck.verification.harness.search.variables import decoder
from lemmacheck.verification.harness.witnesses.judge import STRICT, Ruling, judge, work

TOLERANCE = 1e-9  # of the sum of the absolute values of a conclusion's terms
_BOUNDARY = 1e-13  # the same for a hypothesis, which may be met with equality
_RESOLVED = 1e-7  # an error term below this share of the terms is mostly round-off, and gives no ratio
_ROUNDOFF_MARGIN = 1e4  # a ratio is reported only where its round-off is this many times below the bound
_MODERATE = 1e45  # the seventh power of a larger number overflows
_PLAIN = 1e-4  # floats that are wrong by this share of the terms, time and again, leave a claim inconclusive
_TINY = 1e-300
_MANY_STEPS, _CLOSER = 100, 0.8  # these affect power alone

# Scores lie in bands, so that any instance inside the hypotheses beats any outside. The logarithm of a float is
# within 750 of zero.
_NEGATIVE_RATIO, UNSCORED, INFEASIBLE = 750.0, 900.0, 1000.0
_WRONG_SIGN, _MOST_EXCESS, _LEAST_EXCESS = 100.0, 900.0, 1e-9  # the same for how far a hypothesis is missed

# Dividing the gap by this compares the sides' logarithms, which suits bounds such as loss <= eps.
_IN_LOGS = parse_expression("(side_b - side_a)*(abs(log(side_a)) + abs(log(side_b)))/log(side_b/side_a)")
_PEAK = parse_expression("max_t(abs(it))")


class Outcome(NamedTuple):
    """Among the candidates that meet the hypotheses."""

    passed: Mask
    violated: Mask
    broken: Mask  # a side is not finite


def _flat(values: Numbers) -> Numbers:
    return values.reshape(len(values), -1)


def in_any(entries: Mask) -> Mask:
    """For each index of the first axis, whether any entry there is set."""
    return np.asarray(_flat(entries).any(1))


def _rows(values: Floats, rows: Rows) -> Floats:
    return values if len(values) == 1 else values[rows]


class Trial:
    """Arrays here have one entry per candidate."""

    distrustful = False  # takes the worst view of round-off: set once suspects have come to nothing
    exact = True  # a candidate's outcome does not depend on a random draw

    def __init__(self, scope: Scope, lenient: bool = True) -> None:
        """When `lenient`, a hypothesis may be missed by round-off. The search would learn to exploit that."""
        self.scope, self.lenient, self.evaluations = scope, lenient, scope.size
        self._excesses: dict[Comparison | tuple[Comparison, ...] | Goal, Floats] = {}
        self._slacks: dict[Comparison, Floats] = {}
        self._noise: dict[Goal, Floats] = {}
        self._outcomes: dict[Goal, Outcome] = {}

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        return cls(Scope(goals, decoder(goals[0], space, genes), owners), lenient=False)

    @classmethod
    def priced(cls, goal: Goal, space: Space) -> Space:
        """With what an instance costs when it is drawn in this way."""
        return space

    def release(self) -> None:
        self.scope.release()

    def values(self, row: int) -> Values:
        """One candidate's parameters."""
        return {name: values[row : row + 1].copy() for name, values in self.scope.parameters.items()}

    def confirm(self, goal: Goal, row: int) -> tuple[Values, Ruling]:
        """The confirmer's ruling on a suspect, with rounder numbers if they violate too."""
        values = self.values(row)
        if work(goal, values) > MAX_WORK:
            sizes = ", ".join(f"{name} = {size}" for name, size in goal.domain.sizes_of(values).items())
            return values, Ruling("undecided", f"floats report a violation with {sizes}, too large to confirm")
        candidates = [rounded(values, digits, goal.setting.fixed) for digits in DIGITS]
        for candidate in list(compress(candidates, self.violating(goal, candidates)))[:2]:
            if (ruling := judge(goal, candidate, thorough=False)).outcome == "violated":
                return candidate, ruling
        return values, judge(goal, values, thorough=not goal.change)  # for a mutant, another candidate is cheaper

    @staticmethod
    def violating(goal: Goal, candidates: Sequence[Values]) -> Mask:
        batch = {name: np.concatenate([candidate[name] for candidate in candidates]) for name in candidates[0]}
        return Trial(Scope.of(goal, batch)).outcome(goal).violated

    def count(self, goal: Goal, rows: Indices) -> int:
        """How many instances inside the hypotheses stand behind these candidates."""
        return len(rows)

    def moderate(self, goal: Goal) -> Mask:
        """Where no measured symbol is huge, so that a side that is not finite is the formula's own doing."""
        moderate = np.ones(self.scope.size, bool)
        for name in goal.numbers_in(goal.conclusion):
            moderate &= ~in_any(abs(self.scope.value(name)) > _MODERATE)
        return moderate

    def excess_of(self, hypothesis: Comparison) -> Floats:
        """Zero where it is met. Elsewhere, how far off: in e-folds, so that the search has a slope across decades."""
        excess = self._excesses.get(hypothesis)
        if excess is None:
            excess = self._excesses[hypothesis] = self._measure_excess(hypothesis)
        return excess

    def _measure_excess(self, hypothesis: Comparison) -> Floats:
        misses = self._misses(hypothesis, hypothesis)
        return np.zeros(self.scope.size) + _flat(misses).max(1, initial=0)

    def _misses(self, part: Comparison, whole: Comparison, is_excuse: bool = False) -> Floats:
        """The excess of a part of a statement, at each index that the whole ranges over.

        Round-off alone does not meet a strict hypothesis, nor a strict premise, whose negation is an excuse.
        """
        if part.is_logical:
            ways = ([self._misses(each, whole, is_excuse) for each in way] for way in alternatives(part))
            return reduce(np.minimum, (reduce(np.maximum, way) for way in ways))
        small, great = self.scope.aligned(whole, *part.sides)
        gap, size = self._within(whole, part, self.scope.gap(part)), abs(small) + abs(great)
        allowance = _BOUNDARY if self.lenient or is_excuse or part.op == "==" else 0
        margin = 0 if self.lenient or is_excuse else _BOUNDARY
        met = (gap > margin * size if part.op in STRICT else gap >= -allowance * size) & (size < np.inf)
        if is_excuse:
            met = met | (gap == np.inf)
        if part.op == "==" and ZERO in part.sides and not met.all():  # the other side may cancel inside
            met = met | (gap > SMALLEST - self._within(whole, part, roundoff(self.scope, part)))
        if met.all():
            return np.zeros(met.shape)
        off = np.where(small * great > 0, abs(np.log(small / great)), _WRONG_SIGN + np.log1p(size))
        return np.where(met, 0, np.fmin(off, _MOST_EXCESS) + _LEAST_EXCESS)

    def _within(self, whole: Comparison, part: Comparison, values: Floats) -> Floats:
        """Values on the indices of a part, without the steps at which the whole has no value."""
        return without_last_steps(values, lookahead(whole) - lookahead(part))

    def _unless_excused(self, goal: Goal, values: Numbers, otherwise: float) -> Numbers:
        """Values on the indices of the goal's bound, with `otherwise` where the bound need not hold."""
        if goal.excuse is None:
            return values
        excused = self._misses(goal.excuse, goal.conclusion, is_excuse=True) == 0
        return np.where(excused, otherwise, self._within(goal.conclusion, goal.bound, values))

    def put_to_the_test(self, goal: Goal) -> Mask:
        """Where the bound must hold at some index."""
        return np.broadcast_to(in_any(self._unless_excused(goal, np.ones((1, 1, 1, 1)), 0) > 0), self.scope.size)

    def excess(self, goal: Goal) -> Floats:
        if goal not in self._excesses:
            excess = self._excesses.get(goal.comparisons)  # most mutants keep the hypotheses
            if excess is None:
                excess = sum(map(self.excess_of, goal.comparisons), self._impossible(goal))
            self._excesses[goal] = self._excesses[goal.comparisons] = excess
        return self._excesses[goal]

    def _impossible(self, goal: Goal) -> Floats:
        """A hypothesis may move the width to where the other parameters do not fit it. That counts as missing one."""
        domain, excess = self.scope.domain, np.zeros(self.scope.size)
        if domain.too_narrow and domain.width in names(*goal.comparisons):
            self.scope.gap(goal.bound)  # which reads the parameters that matter
            excess += domain.too_narrow(self.scope)
        return excess

    def slack(self, goal: Goal) -> Floats:
        """The least gap over the size of the terms, in [-1, 1]; NaN where a side is not finite."""
        conclusion = goal.conclusion
        if conclusion not in self._slacks:
            gap, size = self.scope.gap(goal.bound), self.scope.magnitude(goal.bound)
            nan_if_infinite = 0 * size
            shares = self._unless_excused(goal, gap / (size + _TINY) + nan_if_infinite, 1)
            self._slacks[conclusion] = _flat(shares).min(1, initial=1)
        return self._slacks[conclusion]

    def outcome(self, goal: Goal) -> Outcome:
        if goal not in self._outcomes:
            met, slack = self.excess(goal) == 0, self.slack(goal)
            strict = goal.bound.op in STRICT
            violated = slack <= 0 if strict else slack < -TOLERANCE
            if not strict and (met & violated).any():
                violated = self.clearly_violated(goal)
            broken = np.isnan(slack)
            self._outcomes[goal] = Outcome(met & ~violated & ~broken, met & violated, met & broken)
        return self._outcomes[goal]

    def clearly_violated(self, goal: Goal) -> Mask:
        """By more than the tolerance and round-off. A strict inequality also fails on a tie, which this leaves out."""
        bound = goal.bound
        allowance = roundoff(self.scope, bound, self.distrustful) + TOLERANCE * self.scope.magnitude(bound)
        return in_any(self._unless_excused(goal, self.scope.gap(bound) + allowance, 0) < 0)

    def plainly_violated(self, goal: Goal) -> Mask:
        """By a visible share of the terms, which no huge measurement and no near excuse explains."""
        plain = self.slack(goal) < -_PLAIN
        if not self.exact:
            return plain
        if goal.excuse:
            far = self._misses(goal.excuse, goal.conclusion, is_excuse=True) > _PLAIN
            plain = plain & in_any(far & (self._within(goal.conclusion, goal.bound, self.scope.gap(goal.bound)) < 0))
        return plain & self.moderate(goal) if goal.measured else plain

    def gap_over_roundoff(self, goal: Goal) -> Floats:
        """The least gap, in units of the round-off that it may carry. Between -1 and 1, floats do not know its sign."""
        shares = self.scope.gap(goal.bound) / roundoff(self.scope, goal.bound)
        return _flat(self._unless_excused(goal, shares, np.inf)).min(1, initial=np.inf)

    def untied(self, goal: Goal) -> Mask:
        """Where the two sides of the bound differ at some index."""
        return in_any(abs(self.scope.gap(goal.bound)) > TOLERANCE * self.scope.magnitude(goal.bound))

    def informative(self, goal: Goal, rows: Rows, *nodes: Expression) -> list[Floats]:
        """The gap, the size and the nodes, without t = 1, where most bounds are met before any step is taken.

        The gap is NaN where the bound is excused.
        """
        whole, bound, scope = goal.conclusion, goal.bound, self.scope
        gap = self._unless_excused(goal, scope.gap(bound), np.nan)
        arrays = [gap, self._within(whole, bound, scope.magnitude(bound)), *scope.aligned(whole, *nodes)]
        skipped = int(gap.shape[1] > 1 and not lookahead(whole))
        return [_rows(values, rows)[:, skipped if values.shape[1] > 1 else 0 :] for values in arrays]

    def closing_in(self, goal: Goal) -> Mask | None:
        """Where the sides come nearer late in a run than early in it, unlike those of an instance at rest.

        Such an instance may fail if it runs on. None unless the bound is read at many steps.
        """
        if not self.exact or self.scope.gap(goal.bound).shape[1] < _MANY_STEPS:
            return None
        gap, size = self.informative(goal, slice(None))
        room = np.where(abs(gap) > TOLERANCE * size, gap / size.max(1, keepdims=True), np.nan)
        early, late = (np.fmin.reduce(_flat(part), axis=1) for part in np.split(room, [room.shape[1] // 3], axis=1))
        return np.asarray(self.outcome(goal).passed & (late < _CLOSER * early))

    def ratios(self, goal: Goal, rows: Rows = slice(None)) -> Floats:
        """The share of its bound, or of its error term, that the conclusion uses: (rows, t, j, i), NaN if none."""
        gap, size, small, scale = self.informative(goal, rows, goal.bound.sides[0], goal.scale)
        ratio = small / scale + 0 * gap if goal.error is None else 1 - gap / scale
        if (noise := self._noise.get(goal)) is not None:
            size = size + _rows(noise, rows)[:, -gap.shape[1] :] / _RESOLVED
        return np.where((scale > _RESOLVED * size) & (scale > SMALLEST), ratio, np.nan)

    def mind_roundoff(self, goal: Goal) -> None:
        """From here on, give no ratio where round-off is near the bound. That costs a pass over the formula."""
        self._noise[goal] = _ROUNDOFF_MARGIN * self._within(
            goal.conclusion, goal.bound, roundoff(self.scope, goal.bound)
        )

    def tightness(self, goal: Goal, rows: Rows = slice(None)) -> Floats:
        return np.fmax.reduce(_flat(self.ratios(goal, rows)), axis=1, initial=-np.inf)

    def score(self, goal: Goal, divisor: Expression | None, rows: Rows) -> Floats:
        """Lower is nearer to a violation. With no divisor, this is the tightness."""
        if divisor is None:
            ratio = self.tightness(goal, rows)
            score = np.where(ratio > 0, -np.log(ratio), _NEGATIVE_RATIO + np.log1p(-ratio))
        else:
            gap, size, term = self.informative(goal, rows, divisor)
            # A tie is mostly an instance at rest, and nothing near it fails.
            room = np.where(abs(gap) > TOLERANCE * size, np.log(abs(gap) / abs(term)), np.nan)
            score = np.fmin.reduce(_flat(-room if goal.bound.op == "==" else room), axis=1, initial=np.inf)
        excess = self.excess(goal)[rows]
        if goal.excuse:  # the way to an index at which the bound must hold
            misses = self._misses(negation(goal.excuse), goal.conclusion)
            excess = excess + _rows(_flat(misses).min(1, initial=_MOST_EXCESS), rows)
        return np.where(excess > 0, INFEASIBLE + excess, np.fmin(np.maximum(score, -UNSCORED), UNSCORED))

    def widths(self) -> Floats | None:
        return self.scope.parameters.get(self.scope.domain.width or "")


def is_a_sign(goal: Goal) -> bool:
    """Whether its bound compares one term with zero, and so has no ratio."""
    return goal.error is None and ZERO in goal.bound.sides and len(terms(goal.bound)) == 2


def _at_the_limits(goal: Goal) -> list[Expression]:
    """The bound, times the share that is used of each limit on a measured quantity.

    A bound that is right to first order is tightest where nothing moves, and fails only far from there.
    """
    own = [part.comparison for part in goal.conditions if part.hypothesis not in goal.domain.standing]
    limits = [part for part in own if part.op not in ("==", "!=") and ZERO not in part.sides]
    measured = [part for part in limits if not goal.axes(part) and {*names(part.sides[0])} - {*goal.parameters}]
    shares = [Call("/", part.sides) for part in measured]
    return [shared(reduce(lambda left, right: Call("*", (left, right)), shares, goal.scale))] if shares else []


def divisors(goal: Goal) -> list[Expression]:
    """Dividing the gap by each term, and by each symbol, gives objectives that get stuck in different places.

    A term, or the comparison in logarithms, is listed twice so that it is chosen twice as often. A lone term that
    is compared with zero is the whole gap, so it is measured against its own peak along the run.
    """
    small, great = goal.bound.sides
    in_logs = shared(substitute(_IN_LOGS, {"side_a": small, "side_b": great}))
    parts = [*terms(goal.bound) * 2, *goal.numbers_in(goal.bound), in_logs, in_logs, *_at_the_limits(goal) * 2]
    if is_a_sign(goal):
        lone = great if small == ZERO else small
        peak = [shared(substitute(_PEAK, {"it": lone}))] if "t" in goal.axes(lone) else []
        parts = [*peak * 2, *(part for part in goal.numbers_in(goal.bound) if part != lone)]
    return [part for part in parts if set(goal.axes(part)) <= set(goal.axes(goal.bound))]
