"""Decides one instance against a goal in ball arithmetic, raising the precision until it can."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import Comparison, Name, names, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.balls.ball import RELATIONS, Ball, Undecided, Undefined, precision
from lemmacheck.verification.harness.balls.legality import IllegalInstance, require, whole
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Instance, Scope

_LADDER = ((320, False), (2048, False), (2048, True))
_COUNTS = {"m": (2, "even"), "T": (1, "a whole number >= 1"), "sample.counts": (1, "whole numbers >= 1")}
_LITERALS = 1e-13  # of the terms: a user's function holds rounded constants, such as 1/3 or np.log(2)


@dataclass
class Ruling:
    """`outcome` is violated, satisfied, outside (the hypotheses), undefined or undecided."""

    outcome: str
    reason: str = ""
    sides: tuple[Ball, Ball] | None = None  # as written, where the gap is least
    values: dict[str, str] = field(default_factory=dict)
    hypotheses: list[tuple[str, bool]] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # the parameters that mattered
    sampling: dict[str, int] | None = None  # for a probability claim: the seed, the draws and the failures


def judge(goal: Goal, instance: Instance, thorough: bool = True) -> Ruling:
    for bits, assume_ties in _LADDER[: None if thorough else 1]:
        try:
            with precision(bits, assume_ties), np.errstate(all="ignore"):
                ruling = _rule(goal, Scope.of(goal, instance, exact=True), bits)
        except Undecided:
            continue
        except IllegalInstance as error:
            return Ruling("outside", str(error))
        if not assume_ties or ruling.outcome in ("satisfied", "outside"):
            return ruling
    return Ruling("undecided", f"{_LADDER[-1][0]} bits do not settle a tie at a kink or on a boundary")


def _rule(goal: Goal, scope: Scope, bits: int) -> Ruling:
    hypotheses = []
    written = [part.comparison for part in goal.given]
    for index, condition in enumerate(goal.conditions):
        comparison = condition.comparison
        shown = text(written[index] if index < len(written) else comparison)
        try:
            left, right = scope.aligned(comparison, comparison.left, comparison.right)
            met = comparison in goal.solved or bool(np.all(RELATIONS[comparison.op](left, right)))
        except Undefined:
            met = False
        hypotheses.append((shown, met))
        if not met:
            return Ruling("outside", f"it does not meet {shown}", hypotheses=hypotheses)
    try:
        outcome, place = _conclude(goal.conclusion, scope, bits, _LITERALS * goal.custom)
    except Undefined as error:
        return Ruling("undefined", f"{text(goal.show)} contains {error}", values=_values(goal, scope, (0,) * 4))
    for name, value in scope.parameters.items():
        if name in goal.positive:
            require(bool(np.all(value > 0)), f"{name} must be positive")
        if name in _COUNTS and "x_norm" in goal.domain.symbols:
            unit, rule = _COUNTS[name]
            require(all(whole(entry / unit, 1) for entry in value.flat), f"{name} must be {rule}")
    ruling = Ruling(outcome, hypotheses=hypotheses, read=[name for name in scope.parameters if name not in goal.pins])
    if place:
        left, right = scope.aligned(goal.conclusion, goal.conclusion.left, goal.conclusion.right)
        ruling.sides, ruling.values = (_at(left, place), _at(right, place)), _values(goal, scope, place)
    return ruling


def _conclude(conclusion: Comparison, scope: Scope, bits: int, allowance: float) -> tuple[str, tuple[int, ...] | None]:
    """The outcome, and the index where the conclusion has least room."""
    gaps, sizes = np.broadcast_arrays(scope.gap(conclusion), scope.magnitude(conclusion))
    strict = conclusion.op in ("<", ">", "!=")
    worst: tuple[float, tuple[int, ...] | None] = (np.inf, None)
    undecided = False
    for place, gap in np.ndenumerate(gaps):
        size = Ball(sizes[place]).enclosure
        if allowance and not strict:
            gap = gap + allowance * sizes[place]
        violated = gap.value < 0 or (strict and gap.is_zero)
        # A tight bound has a gap of exactly zero, which no ball shows; nothing that small is called a violation.
        tied = not strict and gap.enclosure.rad() * 2 ** (bits // 3) <= (size if size > 0 else 1)
        undecided |= not (violated or gap.value > 0 or (gap.is_zero and not strict) or tied)
        share = float((gap.enclosure / size).mid()) if size > 0 else 0.0
        rank = share - 10 * violated + 3 * (not violated and place[1] == 0 and gaps.shape[1] > 1)
        worst = min(worst, (rank, place), key=lambda entry: entry[0])
    if worst[0] < -5:
        return "violated", worst[1]
    if undecided:
        raise Undecided
    return "satisfied", worst[1]


def _at(values: Any, place: tuple[int, ...]) -> Ball:
    return Ball(values[tuple(index if size > 1 else 0 for index, size in zip(place, values.shape, strict=True))])


def _values(goal: Goal, scope: Scope, place: tuple[int, ...]) -> dict[str, str]:
    """Each named number at that index. One that varies along an axis that the conclusion does not is left out."""
    own = [part.comparison for part in goal.given if part.hypothesis.known != "construction"]
    written = names(goal.show, *own)
    inner = names(*(substitute(Name(name), goal.where) for name in written))
    inner += [name for name in ("m", "T", "eta") if name in scope.parameters and name in goal.domain.symbols]
    axes = goal.axes(goal.conclusion)
    values = {"t": str(place[1] + goal.domain.first_step)} if "t" in axes else {}
    for name in dict.fromkeys(written + inner):
        symbol, node = goal.domain.symbols.get(name), goal.expand(Name(name))
        if (symbol and symbol.arguments) or not set(goal.axes(node)) <= set(axes):
            continue
        try:
            values[name] = _at(scope.value(node), place).digits(7)
        except (Undefined, Undecided):
            values[name] = "undefined"
    if "loss_kind" in scope.parameters:
        values["l(a)"] = scope.view.formula
    return values
