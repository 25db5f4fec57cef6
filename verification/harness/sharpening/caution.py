"""How far from the refuted end a check must be, for its pass to mean something.

A best constant may be reached only in a limit. The search stops short of that limit, and so does its check.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from lemmacheck.bounds.claim import Hypothesis
from lemmacheck.bounds.formula import Call, Comparison, Name, names, walk
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.sharpening.constants import MARK
from lemmacheck.verification.harness.sharpening.refuting import Refuter, Strength, in_floats
from lemmacheck.verification.harness.sharpening.variants import literal, short, towards

# The usual distance, which rounding keeps within 1%. A search stops a little short of the worst instance, so a
# narrower bracket would more often have a passing end that is false.
WIDTH = 0.0095

# A refuted end that converges as 1/sqrt(x) has 2.4 times as far to go as it came while x doubled. One that grows as
# log(x) moves by more than 5% in that time, at any x that the search reaches.
_STILL_TO_GO, _DIVERGING = 2.5, 0.05
_NEAR_THE_LARGEST = 1 / 4  # of the largest size that the search tries
_EXTREME = math.log(1e20)  # the logarithm of a number that is near the end of the search's range
_WITHIN_BOUNDS = Strength(0.5, grows=True)
_MOST_UNCLEAR, _WIDER = 0.5, 1.4  # the widest bracket that draws are asked to show, and the steps towards it


class Margin(NamedTuple):
    width: float  # as a share of the refuted value; infinite if no check would be enough
    reason: str = ""


def safe_margin(refuter: Refuter, refuted: float, limit: float) -> Margin:
    """`limit` is on the passing side."""
    moves = [moved_with_size(refuter, refuted), *_moved_with_numbers(refuter, refuted, limit)]
    moved, name = max(moves)
    if moved > WIDTH / _STILL_TO_GO:
        reason = f"The refuted end was still moving with {name}, near the end of the search's range."
        return Margin(math.inf if moved > _DIVERGING else _STILL_TO_GO * moved, reason)
    width, scale = WIDTH, refuter.variants.scale(refuted)
    while not refuter.is_clear(refuter.witnesses[refuted], towards(refuted, limit, width * scale)):
        width *= _WIDER
        if width > _MOST_UNCLEAR:
            return Margin(math.inf, "Draws do not show that any value nearby holds on the witness's own instance.")
    return Margin(width, "Random draws do not tell nearer values apart.")


def moved_with_size(refuter: Refuter, refuted: float) -> tuple[float, str]:
    """The share by which witnesses of half the size fell short, for a size in which this one is nearly the largest."""
    domain, scale = refuter.variants.open_goals[0].domain, refuter.variants.scale(refuted)
    sizes = {value: domain.sizes_of(in_floats(witness)) for value, witness in refuter.witnesses.items()}
    moves = [(0.0, "")]
    for name, size in sizes[refuted].items():
        smaller = [value for value in sizes if 2 * sizes[value].get(name, size) <= size]
        if smaller and _NEAR_THE_LARGEST <= size / domain.sizes[name].most <= 1:
            moves.append((min(abs(value - refuted) for value in smaller) / scale, name))
    return max(moves)


def _logarithmic(goal: Goal) -> list[str]:
    """The names in a logarithm, or in a power with the constant in its exponent. At 1e20, others have settled."""
    calls = [node for part in (goal.conclusion, *goal.comparisons) for node in walk(part) if isinstance(node, Call)]
    return names(*(call for call in calls if call.op == "log" or (call.op == "**" and MARK in names(call.args[1]))))


def _halfway_bounds(refuter: Refuter, refuted: float) -> Iterator[tuple[str, Comparison]]:
    """For each extreme number of the witness that may act slowly, a bound at half as many orders of magnitude."""
    has_law = refuter.variants.claim(refuted).law is not None
    slow = {name for goal in refuter.variants.open_goals for name in _logarithmic(goal)}
    slow |= {name for goal in refuter.goals(refuted) for name in goal.symbols if has_law}
    for name, values in in_floats(refuter.witnesses[refuted]).items():
        if name not in slow or values.size != 1 or not (size := abs(values.item())):
            continue
        if name == LOG_INV_DELTA and has_law:
            yield from [("delta", Comparison("<=", Name(name), literal(short(size / 2))))] * (size > _EXTREME)
        elif abs(math.log(size)) > _EXTREME:
            yield name, Comparison("<=" if size > 1 else ">=", Call("abs", (Name(name),)), literal(short(size**0.5)))


def _moved_with_numbers(refuter: Refuter, refuted: float, limit: float) -> Iterator[tuple[float, str]]:
    """The share by which the search falls short when one extreme number is held back."""
    backwards = math.copysign(refuter.variants.scale(refuted), refuted - limit)
    for name, bound in _halfway_bounds(refuter, refuted):
        held_back, share = refuter.within(Condition(Hypothesis(text(bound)), bound)), WIDTH / _STILL_TO_GO
        while share <= _DIVERGING and held_back.attempt(short(refuted + share * backwards), _WITHIN_BOUNDS) == "holds":
            share *= 2
        yield share, name
