"""Rounds a violating instance for as long as it stays one, so that a witness can be read."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Mask, Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.witnesses.judge import work

DIGITS = (1, 2, 3, 4, 6, 9, 13)
_ROUNDS = 60
_MOST_WORK = 8000  # over all rounds, each of which confirms an instance in balls
_PLAIN_NUMBERS = (0.0, 1.0, -1.0, 2.0)
_TOWARDS_ONE = 0.7  # the power that takes a huge or tiny number part of the way to 1
_DECADES_PER_DIGIT = 4  # so many powers of ten are as hard to read as one more digit
_LEAST_GAIN = 0.01


class Edit(NamedTuple):
    change: float  # in how hard the number is to read
    name: str
    place: tuple[int, ...]
    new: float


def _round(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _difficulty(value: float) -> float:
    if not value:
        return 0
    digits = repr(abs(value)).split("e")[0].replace(".", "").strip("0")
    return len(digits) + abs(np.log10(abs(value))) / _DECADES_PER_DIGIT


def _adjustable(values: Values, fixed: Collection[str]) -> list[str]:
    floats = (name for name, entries in values.items() if entries.dtype.kind == "f" and np.isfinite(entries).all())
    return [name for name in floats if name not in fixed]


def rounded(values: Values, digits: int, fixed: Collection[str] = ()) -> Values:
    rounding = np.vectorize(_round, otypes=[float])
    return {**values, **{name: rounding(values[name], digits) for name in _adjustable(values, fixed)}}


def _edits(goal: Goal, values: Values) -> Iterator[Edit]:
    """A number that cannot be negative is not taken to zero either, where an instance tends to degenerate."""
    for name in _adjustable(values, goal.setting.fixed):
        parameter = goal.parameters[name]
        stays_positive = parameter.positive or (parameter.least is not None and parameter.least >= 0)
        for place, entry in np.ndenumerate(values[name]):
            value = float(entry)
            milder = _round(np.sign(value) * abs(value) ** _TOWARDS_ONE, 1)
            for new in {*_PLAIN_NUMBERS, milder, *(_round(value, digits) for digits in DIGITS[:4])}:
                change = _difficulty(new) - _difficulty(value)
                if change < -_LEAST_GAIN and not (stays_positive and new <= 0 < value):
                    yield Edit(change, name, place, new)


def _applied(values: Values, edit: Edit) -> Values:
    entries = values[edit.name].copy()
    entries[edit.place] = edit.new
    return {**values, edit.name: entries}


def simplest(
    goal: Goal, values: Values, violating: Callable[[Sequence[Values]], Mask], confirmed: Callable[[Values], bool]
) -> Values:
    """Change one number at a time to a rounder one, for as long as the instance stays a confirmed violation."""
    refused = set()
    for _ in range(min(_ROUNDS, _MOST_WORK // work(goal, values))):
        edits = sorted(edit for edit in _edits(goal, values) if edit[1:] not in refused)
        candidates = [_applied(values, edit) for edit in edits]
        if not candidates or not (in_floats := violating(candidates)).any():
            break
        best = int(in_floats.argmax())
        if confirmed(candidates[best]):
            values = candidates[best]
        else:
            refused.add(edits[best][1:])
    return values
