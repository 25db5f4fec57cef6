"""A claim as a function of one of its constants."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce

from lemmacheck.bounds.claim import Claim, Hypothesis
from lemmacheck.bounds.formula import Call, Expression, Name, Number, names, substitute
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.claims.reading import Reading
from lemmacheck.verification.harness.claims.rewriting import terms
from lemmacheck.verification.harness.sharpening.constants import MARK, Constant

DIGITS = 6  # of a value that is tried
NEGLIGIBLE = 1e-6  # of the value as written; a constant is not told from 0 more finely
_NUDGE = 0.1  # the share by which the constant is changed, to see how much of a bound is owed to it


def short(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def towards(start: float, limit: float, distance: float) -> float:
    return limit if distance >= abs(limit - start) else short(start + math.copysign(distance, limit - start))


def literal(value: float) -> Expression:
    """Exactly the decimal that the float prints as."""
    number = Number(Fraction(repr(abs(value))))
    return Call("neg", (number,)) if value < 0 else number


def why_not_sharpened(claim: Claim) -> str:
    """For a tidied claim that no instance can refute, the reason and the remedy."""
    in_words = [each.name for each in claim.given if isinstance(each, Hypothesis) and not each.formula]
    if claim.up_to:
        return "it hides a constant, so no value of another can be refuted. State the constant, and remove `up_to`"
    if claim.halves:
        return f"it is checked in halves. Sharpen one of those, such as {claim.halves[0].id}"
    if in_words:
        return f"no witness can be held against {in_words[0]!r}, which is given only in words. Write that as a formula"
    return ""


@dataclass(frozen=True)
class Variants:
    constant: Constant
    read: Callable[[Claim], Reading]
    also_given: tuple[Condition, ...] = ()

    @property
    def unit(self) -> float:
        """The size at which the constant is first looked for."""
        return self.constant.value or 1.0

    def scale(self, value: float) -> float:
        """What a distance from this value is a share of."""
        return max(abs(value), NEGLIGIBLE * abs(self.unit))

    def claim(self, value: float) -> Claim:
        """It stands alone, so that it gets the whole of a check's budget."""
        return replace(
            self.constant.at(literal(value)), part_of="", erratum="", weight="", same_error="", trusted=False
        )

    @cached_property
    def open_goals(self) -> Sequence[Goal]:
        """With MARK for the constant, whose value an instance then gives like that of a parameter."""
        claim = self.constant.at(Name(MARK))
        goals = self.read(replace(claim, where={**claim.where, MARK: repr(self.unit)})).goals
        return [replace(goal, where={k: v for k, v in goal.where.items() if k != MARK}) for goal in goals]

    def reading(self, value: float, with_proof: bool = False) -> Reading:
        """Tightness is measured against the constant's own part of a bound, and so the search aims at that part."""
        claim = self.claim(value)
        reading = self.read(claim if with_proof else replace(claim, proof=()))
        goals = [replace(goal, given=(*goal.given, *self.also_given)) for goal in reading.goals]
        if not reading.domain.is_random:
            parts = [self._part(goal, value) for goal in self.open_goals]
            goals = [replace(goal, error=part or goal.error) for goal, part in zip(goals, parts, strict=True)]
        return replace(reading, goals=goals)

    def is_a_claim(self, value: float) -> bool:
        """A value may make nonsense of it, such as a probability above 1."""
        try:
            self.reading(value)
        except ValueError:
            return False
        return True

    def _part(self, goal: Goal, value: float) -> Expression | None:
        """About |c d(bound)/dc|. For a term c*x, that is the term itself."""
        nudged = short(value + _NUDGE * (value or self.unit))
        changes = [
            Call("abs", (Call("-", tuple(substitute(term, {MARK: literal(each)}) for each in (nudged, value))),))
            for term in terms(goal.bound)
            if MARK in names(term)
        ]
        if not changes or goal.bound.op in ("==", "!="):
            return None
        return Call("/", (reduce(lambda first, second: Call("+", (first, second)), changes), literal(_NUDGE)))
