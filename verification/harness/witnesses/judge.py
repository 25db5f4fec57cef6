"""The confirmer: decides one instance against a goal in ball arithmetic, raising the precision until it can."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

import numpy as np

from lemmacheck.bounds.formula import Comparison, Name, names, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.arrays import Numbers, Values
from lemmacheck.verification.harness.balls.ball import RELATIONS, Ball, Undecided, Undefined, precision
from lemmacheck.verification.harness.balls.legality import IllegalInstance, require
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope

STRICT = ("<", ">", "!=")
_FIRST_BITS, _MOST_BITS = 320, 2048
_ROUNDED_BITS = 36  # how well a gap can be known at best when a user's function holds a rounded constant
_SHOWN_DIGITS = 7
Place = tuple[int, ...]  # an index (batch, t, j, i)


class Sampling(TypedDict):
    seed: int
    draws: int
    failures: int


@dataclass
class Ruling:
    """`outcome` is violated, satisfied, outside (the hypotheses), undefined or undecided."""

    outcome: str
    reason: str = ""
    sides: tuple[Ball, Ball] | None = None  # as written, where the gap is least
    values: dict[str, str] = field(default_factory=dict)
    hypotheses: list[tuple[str, bool]] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # the parameters that mattered
    sampling: Sampling | None = None  # for a probability claim
    quantile: float = -np.inf  # and the share of its bound that all but the allowed share of the draws stay within


class Entry(NamedTuple):
    """The conclusion at one step, neuron and example."""

    place: Place
    relative_gap: float
    violated: bool
    settled: bool
    before_any_step: bool


def judge(goal: Goal, values: Values, thorough: bool = True) -> Ruling:
    """The last attempt takes overlapping balls to be equal. That is a guess, so it can only clear an instance."""
    attempts = [(_FIRST_BITS, False), (_MOST_BITS, False), (_MOST_BITS, True)]
    for bits, assume_ties in attempts if thorough else attempts[:1]:
        try:
            with precision(bits, assume_ties), np.errstate(all="ignore"):
                ruling = _rule(goal, Scope.of(goal, values, exact=True), bits)
        except Undecided:
            continue
        except IllegalInstance as error:
            return Ruling("outside", str(error))
        if not assume_ties or ruling.outcome in ("satisfied", "outside"):
            return ruling
    return Ruling("undecided", f"{_MOST_BITS} bits do not settle a tie at a kink or on a boundary")


def _rule(goal: Goal, scope: Scope, bits: int) -> Ruling:
    hypotheses = []
    written = [part.comparison for part in goal.given]
    for index, comparison in enumerate(goal.comparisons):
        shown = text(written[index] if index < len(written) else comparison)
        hypotheses.append((shown, met := _meets(goal, scope, comparison)))
        if not met:
            return Ruling("outside", f"it does not meet {shown}", hypotheses=hypotheses)
    try:
        entries = _entries(goal.conclusion, scope, _ROUNDED_BITS if goal.custom else bits // 3)
    except Undefined as error:
        _require_legal(goal, scope)
        return Ruling("undefined", f"{text(goal.show)} contains {error}", values=_shown(goal, scope, (0, 0, 0, 0)))
    violated = any(entry.violated for entry in entries)
    if not violated and not all(entry.settled for entry in entries):
        raise Undecided
    _require_legal(goal, scope)
    read = [name for name in scope.parameters if name not in goal.solutions]
    ruling = Ruling("violated" if violated else "satisfied", hypotheses=hypotheses, read=read)
    if entries:
        place = _most_telling(entries).place
        left, right = scope.aligned(goal.conclusion, goal.conclusion.left, goal.conclusion.right)
        ruling.sides, ruling.values = (_at(left, place), _at(right, place)), _shown(goal, scope, place)
    return ruling


def _meets(goal: Goal, scope: Scope, hypothesis: Comparison) -> bool:
    try:
        left, right = scope.aligned(hypothesis, hypothesis.left, hypothesis.right)
        return hypothesis in goal.solved or bool(np.all(RELATIONS[hypothesis.op](left, right)))
    except Undefined:
        return False


def _require_legal(goal: Goal, scope: Scope) -> None:
    for name, values in scope.parameters.items():
        for value in values.flat if name in goal.parameters else ():
            rule = goal.parameters[name].broken_rule(value)
            require(not rule, f"{name} must be {rule}")


def _entries(conclusion: Comparison, scope: Scope, tie_bits: int) -> list[Entry]:
    """A tight bound has a gap of exactly zero, which no ball shows. A gap known to `tie_bits` bits counts as that."""
    gaps, sizes = np.broadcast_arrays(scope.gap(conclusion), scope.magnitude(conclusion))
    strict, entries = conclusion.op in STRICT, []
    for place, gap in np.ndenumerate(gaps):
        size = Ball(sizes[place]).enclosure
        violated = gap.value < 0 or (strict and gap.is_zero)
        tied = not strict and gap.enclosure.rad() * 2**tie_bits <= (size if size > 0 else 1)
        relative_gap = float((gap.enclosure / size).mid()) if size > 0 else 0.0
        at_start = place[1] == 0 and gaps.shape[1] > 1
        entries.append(Entry(place, relative_gap, violated, violated or tied or gap.value > 0, at_start))
    return entries


def _most_telling(entries: Sequence[Entry]) -> Entry:
    """The worst violation; failing that, the tightest entry after a step was taken."""
    violations = [entry for entry in entries if entry.violated]
    after_a_step = [entry for entry in entries if not entry.before_any_step]
    return min(violations or after_a_step or entries, key=lambda entry: entry.relative_gap)


def _at(values: Numbers, place: Place) -> Ball:
    return Ball(values[tuple(index if size > 1 else 0 for index, size in zip(place, values.shape, strict=True))])


def _shown(goal: Goal, scope: Scope, place: Place) -> dict[str, str]:
    """Each named number at that index. One that varies along an axis that the conclusion does not is left out."""
    own = [part.comparison for part in goal.given if part.hypothesis.known != "construction"]
    written = names(goal.show, *own)
    inner = names(*(substitute(Name(name), goal.where) for name in written))
    axes = goal.axes(goal.conclusion)
    shown = {"t": str(place[1] + goal.domain.first_step)} if "t" in axes else {}
    for name in dict.fromkeys(written + inner):
        symbol, node = goal.domain.symbols.get(name), goal.expand(Name(name))
        if (symbol and symbol.arguments) or not set(goal.axes(node)) <= set(axes):
            continue
        try:
            shown[name] = _at(scope.value(node), place).digits(_SHOWN_DIGITS)
        except (Undefined, Undecided):
            shown[name] = "undefined"
    further = goal.domain.describe(scope) if goal.domain.describe else numbers_read(scope, list(goal.domain.parameters))
    return shown | {name: value for name, value in further.items() if name not in shown}


def numbers_read(scope: Scope, wanted: Sequence[str]) -> Mapping[str, str]:
    """Those of the wanted parameters that are single numbers and were read, as text."""
    read = {name: scope.parameters[name] for name in wanted if name in scope.parameters}
    return {name: Ball(values[0]).digits(_SHOWN_DIGITS) for name, values in read.items() if values.ndim == 1}
