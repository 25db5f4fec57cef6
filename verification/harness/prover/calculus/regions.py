"""Cuts the space of all values into regions, until on each a hypothesis is false or the conclusion is proved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from math import floor

import numpy as np

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, alternatives, names, walk
from lemmacheck.bounds.logic import asserted
from lemmacheck.verification.harness.prover.calculus.choices import Place
from lemmacheck.verification.harness.prover.calculus.cuts import Cut, Cutter, Unsigned
from lemmacheck.verification.harness.prover.calculus.factors import is_zero
from lemmacheck.verification.harness.prover.calculus.functions import ONE, ZERO, Function, GaveUp, real_variable
from lemmacheck.verification.harness.prover.calculus.reading import Region, Undefined
from lemmacheck.verification.harness.prover.calculus.rules import Exhausted, Rules
from lemmacheck.verification.harness.prover.integers import integers_of, whole_number
from lemmacheck.verification.harness.prover.point import written
from lemmacheck.verification.harness.prover.polynomials import SIGNS

# Tuned on tests/prover/statements.toml. They affect what is proved, never whether a proof is right.
MAX_CUTS = 6  # in a row, for one comparison
MAX_BRANCHES = 8  # between whole numbers
REGION_EFFORT = 30  # what a region takes from the budget

NORMAL_FORM = "the laws of exp, log and powers, and the derivatives and limits of elementary functions"


def by_calculus(given: Sequence[Comparison], conclusion: Comparison, budget: int) -> list[str] | None:
    """The rules by which the conclusion is defined and true wherever the hypotheses hold, if that is shown."""
    integers = integers_of(given)
    given, conclusion = _without_rounding(
        [part for part in given if part not in map(whole_number, integers)], conclusion
    )
    hypotheses = sorted(given, key=lambda hypothesis: len(names(hypothesis)))
    symbols = names(*hypotheses, conclusion)
    # The order of the names decides whether p < q makes q a multiple of p, or p a share of q.
    for order, logarithms_first in ((symbols[::-1], True), (symbols, False)):
        rules = Rules(budget, logarithms_first)
        everything = Region({name: real_variable(index).function for index, name in enumerate(order)}, rules.sign)
        with suppress(Exhausted, GaveUp):
            if _Cover(rules, conclusion, integers).covers(everything, hypotheses):
                return [NORMAL_FORM, *rules.used]
    return None


def _without_rounding(given: Sequence[Comparison], conclusion: Comparison) -> tuple[list[Comparison], Comparison]:
    """floor(x) becomes x - r and ceil(x) becomes x + r, with a new name 0 <= r < 1 for each."""
    remainders: dict[Expression, Name] = {}

    def unrounded(node: Expression) -> Expression:
        if not isinstance(node, Call):
            return node
        arguments = tuple(map(unrounded, node.args))
        if node.op not in ("floor", "ceil"):
            return Call(node.op, arguments)
        remainder = remainders.setdefault(node, Name(f"(remainder {len(remainders)})"))
        return Call("-" if node.op == "floor" else "+", (*arguments, remainder))

    hypotheses, conclusion = [hypothesis.map(unrounded) for hypothesis in given], conclusion.map(unrounded)
    for remainder in remainders.values():
        hypotheses += [Comparison(">=", remainder, written(0)), Comparison("<", remainder, written(1))]
    return hypotheses, conclusion


@dataclass(frozen=True)
class _Cover:
    rules: Rules
    conclusion: Comparison
    integers: Sequence[str]
    branches: int = MAX_BRANCHES

    def covers(self, region: Region, hypotheses: Sequence[Comparison], cuts: int = MAX_CUTS) -> bool:
        """Whether the conclusion is true at each point of the region that meets the hypotheses.

        A hypothesis that cannot be decided is dropped, which only asks for more.
        """
        self.rules.spend(REGION_EFFORT)
        try:
            if not hypotheses:
                return self._proves(region, self.conclusion) or self._by_whole_numbers(region)
            if not self._truth(region, hypotheses[0]):
                return True
        except Unsigned as obstacle:
            if cuts and (cut := next(self._cuts(obstacle.function), None)):
                return all(
                    self.covers(region.mapped(part), hypotheses, cuts - 1) for part in (cut.above, cut.below, cut.at)
                )
        except GaveUp:
            pass
        return bool(hypotheses) and self.covers(region, hypotheses[1:])

    def _cuts(self, function: Function) -> Iterator[Cut]:
        order = sorted(function.variables, key=lambda each: (each.is_positive, each))
        return Cutter(self.rules.sign, order).cuts(function)

    def _truth(self, region: Region, comparison: Comparison) -> bool:
        """Whether it is true at every point, or at none. Raises Unsigned if it may be neither."""
        if comparison.is_logical:
            return any(all(self._truth(region, part) for part in way) for way in alternatives(comparison))
        try:
            return self.rules.sign(region.difference(comparison)) in SIGNS[comparison.op]
        except Undefined:
            return False

    def _proves(self, region: Region, comparison: Comparison) -> bool:
        if comparison.is_logical:
            for way in alternatives(comparison):
                with suppress(GaveUp):
                    if all(self._proves(region, part) for part in way):
                        return True
            return self._truth(region, comparison)
        difference = region.difference(comparison)
        if is_zero(difference):
            return 0 in SIGNS[comparison.op]
        self.rules.hints = list(self._hints(region, comparison))
        signs = SIGNS[comparison.op]
        if comparison.op == "==":
            return self.rules.shows(difference, strict=False) and self.rules.shows(-difference, strict=False)
        return any(self.rules.shows(difference.scaled(way), strict=0 not in signs) for way in sorted(signs - {0}))

    def _hints(self, region: Region, comparison: Comparison) -> Iterator[Place]:
        """A bound is often tight where a name or an argument is 0 or 1, or where two names are equal."""
        values = [region.names[name] for name in names(comparison)]
        calls = (part for part in walk(comparison) if isinstance(part, Call) and part.op in ("exp", "log", "erf"))
        arguments = [region.value(call.args[0]) for call in calls]
        landmarks = [value - level for value in (*values, *arguments) for level in (ZERO, ONE)]
        landmarks += [first - second for first, second in combinations(values, 2)]
        for landmark in dict.fromkeys(landmarks):
            if not self.rules.samples.sign(landmark):
                cuts = Cutter(self.rules.sign, sorted(landmark.variables)).cuts(landmark, detours=0)
                yield from ((cut.variable, cut.value) for cut in cuts)

    def _by_whole_numbers(self, region: Region) -> bool:
        """If the conclusion seems false where a whole number would be 2.9, leave out all between 2 and 3."""
        if not self.branches or self.conclusion.is_logical:
            return False
        samples, smaller, greater = self.rules.samples, *self.conclusion.sides
        shares = samples.shares(region.value(greater) - region.value(smaller))
        for name in self.integers if shares.min() < 0 else ():
            if name in region.names and region.names[name].variables:
                values = samples.values(region.names[name])[shares < 0]
                nearest = values[np.argmin(np.abs(values))]
                if np.isfinite(nearest) and nearest != floor(nearest):
                    at_most = Call("<=", (Name(name), written(floor(nearest))))
                    at_least = Call(">=", (Name(name), written(floor(nearest) + 1)))
                    gap = asserted(Call("or", (at_most, at_least)))
                    return replace(self, branches=self.branches - 1).covers(region, gap)
        return False
