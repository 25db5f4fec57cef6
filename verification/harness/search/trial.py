"""One batch of candidate instances, and how each stands against a goal, in floats."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import Comparison, Expression, Name, names, parse_expression, substitute
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.rewriting import lookahead, shared, terms
from lemmacheck.verification.harness.claims.scope import Instance, Scope
from lemmacheck.verification.harness.search.roundoff import roundoff
from lemmacheck.verification.harness.search.shrinking import DIGITS, rounded
from lemmacheck.verification.harness.search.variables import decoder
from lemmacheck.verification.harness.witnesses.judge import Ruling, judge

TOLERANCE = 1e-9  # of the sum of the absolute values of a conclusion's terms
_BOUNDARY = 1e-13  # the same for a hypothesis, which may be met with equality
_RESOLVED = 1e-7  # an error term below this share of the terms is mostly round-off, and gives no ratio
STRICT = ("<", ">", "!=")
# Dividing the gap by this compares the sides' logarithms, which suits bounds such as loss <= eps.
_IN_LOGS = parse_expression("(side_b - side_a)*(abs(log(side_a)) + abs(log(side_b)))/log(side_b/side_a)")
UNSCORED, INFEASIBLE = 900.0, 1000.0


def _flat(values: Any) -> Any:
    return values.reshape(len(values), -1)


def _rows(values: Any, rows: Any) -> Any:
    return values if len(values) == 1 else values[rows]


class Trial:
    """Arrays here have one entry per candidate."""

    wary = False  # set once suspects have come to nothing
    exact = True  # a candidate's outcome does not depend on a random draw

    def __init__(self, scope: Scope, lenient: bool = True) -> None:
        """When `lenient`, a hypothesis may be missed by round-off. The search would learn to exploit that."""
        self.scope, self.lenient, self.evaluations = scope, lenient, scope.size
        self._excesses: dict[Any, Any] = {}
        self._noise: dict[Goal, Any] = {}
        self._outcomes: dict[Goal, tuple[Any, Any, Any]] = {}

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Any, space: Space, genes: Genes, seed: int) -> Trial:
        return cls(Scope(goals, decoder(goals[0], space, genes), owners), lenient=False)

    def release(self) -> None:
        self.scope.release()

    def instance(self, row: int) -> Instance:
        return {name: values[row : row + 1].copy() for name, values in self.scope.parameters.items()}

    def confirm(self, goal: Goal, row: int) -> tuple[Instance, Ruling]:
        """The confirmer's ruling on a suspect, with rounder numbers if they violate too."""
        instance = self.instance(row)
        candidates = [rounded(instance, digits, goal.setting.fixed) for digits in DIGITS]
        for candidate in list(compress(candidates, self.violating(goal, candidates)))[:2]:
            if (ruling := judge(goal, candidate, thorough=False)).outcome == "violated":
                return candidate, ruling
        return instance, judge(goal, instance, thorough=not goal.change)  # for a mutant, another candidate is cheaper

    @staticmethod
    def violating(goal: Goal, candidates: Sequence[Instance]) -> Any:
        batch = {name: np.concatenate([candidate[name] for candidate in candidates]) for name in candidates[0]}
        return Trial(Scope.of(goal, batch)).outcome(goal)[1]

    def count(self, goal: Goal, rows: Any) -> int:
        """How many instances inside the hypotheses stand behind these candidates."""
        return len(rows)

    def tame(self, goal: Goal) -> Any:
        """Where no measured symbol has overflowed, so that a side that is not finite is the formula's own doing."""
        tame = np.ones(self.scope.size, bool)
        for name in names(goal.conclusion):
            if not getattr(goal.domain.symbols.get(name), "arguments", 0):
                tame &= _flat(~(abs(self.scope.value(shared(Name(name)))) > 1e45)).all(1)
        return tame

    def excess_of(self, hypothesis: Comparison) -> Any:
        """Zero where it is met. Elsewhere, how far off: in e-folds, so that the search has a slope across decades."""
        if hypothesis not in self._excesses:
            gap = self.scope.gap(hypothesis)
            small, great = self.scope.aligned(hypothesis, *hypothesis.sides)
            size = abs(small) + abs(great)
            met = (
                gap > 0
                if hypothesis.op in STRICT
                else gap >= -(_BOUNDARY if self.lenient or hypothesis.op == "==" else 0) * size
            )
            met = met & (size < np.inf)
            if met.all():
                self._excesses[hypothesis] = np.zeros(self.scope.size)
            else:
                off = np.where(small * great > 0, abs(np.log(small / great)), 100 + np.log1p(size))
                self._excesses[hypothesis] = _flat(np.where(met, 0, np.fmin(off, 900) + 1e-9)).max(1, initial=0)
        return self._excesses[hypothesis]

    def excess(self, goal: Goal) -> Any:
        if goal not in self._excesses:
            if (key := tuple(map(id, goal.comparisons))) not in self._excesses:  # most mutants keep the hypotheses
                self._excesses[key] = sum(map(self.excess_of, goal.comparisons), np.zeros(self.scope.size))
            self._excesses[goal] = self._excesses[key]
        return self._excesses[goal]

    def slack(self, goal: Goal) -> Any:
        """The least gap over the size of the terms, in [-1, 1]; NaN where a side is not finite."""
        conclusion = goal.conclusion
        if (key := ("slack", conclusion)) not in self._excesses:
            gap, size = self.scope.gap(conclusion), self.scope.magnitude(conclusion)
            self._excesses[key] = _flat(gap / (size + 1e-300) + 0 * size).min(1, initial=1)
        return self._excesses[key]

    def outcome(self, goal: Goal) -> tuple[Any, Any, Any]:
        """Among those that meet the hypotheses: which pass, which violate the conclusion, and which are not finite."""
        if goal not in self._outcomes:
            met, slack = self.excess(goal) == 0, self.slack(goal)
            violated = slack <= 0 if goal.conclusion.op in STRICT else slack < -TOLERANCE
            if goal.conclusion.op not in STRICT and (met & violated).any():
                violated = self.clearly_violated(goal)
            broken = np.isnan(slack)
            self._outcomes[goal] = met & ~violated & ~broken, met & violated, met & broken
        return self._outcomes[goal]

    def clearly_violated(self, goal: Goal) -> Any:
        """By more than the tolerance and round-off. A strict inequality also fails on a tie, which this leaves out."""
        conclusion = goal.conclusion
        allowance = roundoff(self.scope, conclusion, self.wary) + TOLERANCE * self.scope.magnitude(conclusion)
        return _flat(self.scope.gap(conclusion) < -allowance).any(1)

    def _informative(self, goal: Goal, rows: Any, *nodes: Expression) -> list[Any]:
        """The gap, the size and the nodes, without t = 1, where most bounds are met before any step is taken."""
        conclusion, scope = goal.conclusion, self.scope
        arrays = [scope.gap(conclusion), scope.magnitude(conclusion), *scope.aligned(conclusion, *nodes)]
        first = int(arrays[0].shape[1] > 1 and not lookahead(conclusion))
        return [_rows(values, rows)[:, first if values.shape[1] > 1 else 0 :] for values in arrays]

    def ratios(self, goal: Goal, rows: Any = slice(None)) -> Any:
        """The share of its bound, or of its error term, that the conclusion uses: (rows, t, j, i), NaN if none."""
        gap, size, small, scale = self._informative(goal, rows, goal.conclusion.sides[0], goal.scale)
        ratio = small / scale + 0 * gap if goal.error is None else 1 - gap / scale
        if (noise := self._noise.get(goal)) is not None:
            size = size + _rows(noise, rows)[:, -gap.shape[1] :] / _RESOLVED
        return np.where((scale > _RESOLVED * size) & (scale > 1e-140), ratio, np.nan)

    def mind_roundoff(self, goal: Goal) -> None:
        """From here on, give no ratio where round-off is near the bound. That costs a pass over the formula."""
        self._noise[goal] = 1e4 * roundoff(self.scope, goal.conclusion)

    def tightness(self, goal: Goal, rows: Any = slice(None)) -> Any:
        return np.fmax.reduce(_flat(self.ratios(goal, rows)), axis=1, initial=-np.inf)

    def score(self, goal: Goal, divisor: Expression | None, rows: Any) -> Any:
        """Lower is nearer to a violation. With no divisor, this is the tightness."""
        if divisor is None:
            ratio = self.tightness(goal, rows)
            score = np.where(ratio > 0, -np.log(ratio), 750 + np.log1p(-ratio))
        else:
            gap, size, term = self._informative(goal, rows, divisor)
            # A tie is mostly a dead network or a zero step, and nothing near it fails.
            room = np.where(abs(gap) > TOLERANCE * size, np.log(abs(gap) / abs(term)), np.nan)
            score = np.fmin.reduce(_flat(-room if goal.conclusion.op == "==" else room), axis=1, initial=np.inf)
        excess = self.excess(goal)[rows]
        return np.where(excess > 0, INFEASIBLE + excess, np.fmin(np.maximum(score, -UNSCORED), UNSCORED))

    def widths(self) -> Any:
        return self.scope.parameters.get("m") if self.scope.domain.symbols.get("x_norm") else None


def divisors(goal: Goal) -> list[Expression]:
    """Dividing the gap by each term, and by each symbol, gives objectives that get stuck in different places."""
    symbols = [
        shared(Name(name))
        for name in names(goal.conclusion)
        if not getattr(goal.domain.symbols.get(name), "arguments", 0)
    ]
    in_logs = shared(substitute(_IN_LOGS, dict(zip(("side_a", "side_b"), goal.conclusion.sides, strict=True))))
    parts = [*terms(goal.conclusion), *terms(goal.conclusion), *symbols, in_logs, in_logs]
    return [part for part in parts if set(goal.axes(part)) <= set(goal.axes(goal.conclusion))]
