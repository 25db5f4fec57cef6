"""How far the numbers of an instance range in the search, and goals that keep them within a share of that range.

A ratio that has no bound at a fixed size is largest where some number is extreme, so it falls when all are held back.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from lemmacheck.bounds.claim import Hypothesis
from lemmacheck.bounds.formula import (
    Call,
    Comparison,
    Expression,
    Name,
    Number,
    parse_expression,
    substitute,
    walk,
)
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.arrays import Floats, Mask, Values
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import MAX_GENES, Genes
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.claims.rewriting import shared
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.hidden.ratios import RatioTrial

_DRAWN = 400  # random instances of each space: enough to come near both ends of every range
_NEAREST_SHARE = 0.02  # of the draws that stand in for those inside the hypotheses, where fewer are inside
_WIDE = 1e4  # a number that ranges over a smaller factor is bounded by its nature, as a share or a cosine is
_NARROWEST = 30  # below the 700 at which exp(x) overflows, and the 300 at which exp(-x) is lost
# How large a number is, or how small. An exact zero is no extreme: it either breaks the bound at once, or does not.
_LARGE, _SMALL = parse_expression("abs(it)"), parse_expression("1/(abs(it) + step(-abs(it)))")


@dataclass(frozen=True)
class Extent:
    """How large a formula gets, or its reciprocal: at the `least` inside the hypotheses, and at the `most` at all."""

    node: Expression
    inverted: bool
    least: float = 1.0
    most: float = 1.0

    @property
    def name(self) -> str:
        shown = text(self.node)
        return (f"1/{shown}" if isinstance(self.node, Name) else f"1/({shown})") if self.inverted else shown

    @property
    def formula(self) -> Expression:
        return shared(substitute(_SMALL if self.inverted else _LARGE, {"it": self.node}))

    def at(self, share: float) -> float:
        """This share of the way from the least to the most, in logarithms."""
        return float(self.least ** (1 - share) * self.most**share)

    def measured(self, scope: Scope) -> Floats:
        values = scope.value(self.formula)
        return np.broadcast_to(values.reshape(len(values), -1).max(1), scope.size)

    def share_of(self, values: Values, goal: Goal) -> float:
        """The inverse of `at`, for one instance."""
        size = self.measured(Scope.of(goal, values))[0]
        return float(np.log(size / self.least) / np.log(self.most / self.least))


class Survey:
    """Random instances of each space, for a goal `with_constant`."""

    def __init__(self, goal: Goal, spaces: Sequence[Space], rng: np.random.Generator) -> None:
        self.goal, owners = goal, np.zeros(_DRAWN, int)
        genes = rng.random((_DRAWN, MAX_GENES))
        self.trials = [RatioTrial.drawn([goal], owners, space, Genes(genes, {}), 0) for space in spaces]
        excesses = [trial.excess(goal) for trial in self.trials]
        allowed = 0 if min(map(np.min, excesses)) == 0 else np.quantile(excesses, _NEAREST_SHARE)
        self.inside: list[Mask] = [excess <= allowed for excess in excesses]
        for trial in self.trials:
            trial.outcome(goal)  # which reads every parameter that matters

    def admitted(self) -> list[Values]:
        pairs = zip(self.trials, self.inside, strict=True)
        return [{name: values[rows] for name, values in trial.scope.parameters.items()} for trial, rows in pairs]

    def extents(self) -> Iterator[Extent]:
        """Those that are wide, and that no hypothesis ends at a number."""
        inside = np.concatenate(self.inside)
        # Where a side overflows or is lost in round-off, floats end the range before the search does.
        defined = np.concatenate([trial.tightness(self.goal) > -np.inf for trial in self.trials])
        for node in self._numbers():
            for extent in (Extent(node, inverted) for inverted in (False, True)):
                sizes = np.concatenate([extent.measured(trial.scope) for trial in self.trials])
                finite = np.isfinite(sizes)
                least = max(sizes.min(where=finite & inside, initial=np.inf), 1)
                drawn, most = (sizes.max(where=rows, initial=1) for rows in (finite, finite & defined))
                if drawn > _WIDE * least and most > _NARROWEST * least and not _is_bounded(self.goal, extent):
                    yield replace(extent, least=float(least), most=float(most))

    def _numbers(self) -> list[Expression]:
        """What the claim names or reads, and its differences, which may come near zero. Sizes grow on their own."""
        goal, domain = self.goal, self.goal.domain
        read = [name for name in self.trials[0].scope.parameters if name in domain.symbols]
        counts = [name for name, symbol in domain.symbols.items() if symbol.is_count]
        held = [name for name, entry in domain.parameters.items() if entry.in_constants]
        named = [name for name in (*goal.symbols, *read, *counts) if name not in (*domain.sizes, *held, "t")]
        differences = [part for part in walk(goal.conclusion) if isinstance(part, Call) and part.op == "-"]
        numbers = [node for name in named for node in goal.numbers_in(Name(name))]
        return list(dict.fromkeys([*numbers, *(part for part in differences if not goal.axes(part))]))


def _is_bounded(goal: Goal, extent: Extent) -> bool:
    """As by 0 < x <= 1000, or for a reciprocal by eta >= 0.001."""
    orderings = [part.sides for part in goal.comparisons if part.op not in ("==", "!=")]
    lower = [small.value for small, great in orderings if great == extent.node and isinstance(small, Number)]
    if extent.inverted:
        return any(bound > 0 for bound in lower)
    has_upper = any(small == extent.node and isinstance(great, Number) for small, great in orderings)
    any_real = isinstance(extent.node, Name) and extent.node.name in goal.free and not goal.free[extent.node.name]
    return has_upper and (bool(lower) or not any_real)


def held_back(goal: Goal, extents: Sequence[Extent], share: float) -> Goal:
    caps = [Comparison("<=", extent.formula, Number(Fraction(extent.at(share)))) for extent in extents]
    return replace(goal, given=(*goal.given, *(Condition(Hypothesis(text(cap)), cap) for cap in caps)))
