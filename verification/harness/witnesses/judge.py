"""The confirmer: decides one instance against a goal in ball arithmetic, raising the precision until it can."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np
from flint import arb

from lemmacheck.bounds.formula import Comparison, Name, names, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.balls.ball import RELATIONS, Ball, Undecided, Undefined, precision
from lemmacheck.verification.harness.balls.legality import IllegalInstance, require
from lemmacheck.verification.harness.claims.expectation import expectations
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.rewriting import lookahead, signed_gap, terms
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.witnesses.entrywise import Place, places, truth_at, value_at
from lemmacheck.verification.harness.witnesses.recognition import readings
from lemmacheck.verification.harness.witnesses.roots import boxes, with_balls

STRICT = ("<", ">", "!=")
_FIRST_BITS, _MOST_BITS = 320, 2048
_ROUNDED_BITS = 36  # how well a gap can be known at best when a user's function holds a rounded constant
_AVERAGED_BITS = 30  # the same for an expectation, whose probabilities are floats
_SHOWN_DIGITS = 7
Lens = Callable[[Scope], Scope]
_FEW_NUMBERS, _LITTLE_WORK = 150, 2000  # a larger instance is not tried in closed form


class Sampling(TypedDict):
    seed: int
    draws: int
    failures: int
    at_once: NotRequired[int]  # the draws are made in portions of at most so many
    method: NotRequired[str]  # unless it counts the plain draws that fail
    levels: NotRequired[list[float]]  # of splitting, with the length of the nudges at each
    steps: NotRequired[list[float]]
    moves: NotRequired[int]  # the nudges from one kept draw to the next; 1 if left out
    shift: NotRequired[list[float]]  # of importance sampling: the mean of the normal numbers behind a draw
    scale: NotRequired[float]  # and their standard deviation
    planes: NotRequired[int]  # in place of one shift, those to so many of the nearest failures


@dataclass
class Ruling:
    """`outcome` is violated, satisfied, outside (the hypotheses), undefined or undecided."""

    outcome: str
    reason: str = ""
    sides: tuple[Ball, Ball] | None = None  # as written, where the gap is least
    place: Place = (0, 0, 0, 0)  # and that index
    values: dict[str, str] = field(default_factory=dict)
    hypotheses: list[tuple[str, bool]] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # the parameters that mattered
    reading: str = ""  # a sentence, if the instance stood for one that it is the rounding of
    sampling: Sampling | None = None  # for a probability claim
    quantile: float = -np.inf  # and the share of its bound that all but the allowed share of the draws stay within


class Entry(NamedTuple):
    """The conclusion at one step, neuron and example."""

    place: Place
    relative_gap: float
    violated: bool
    settled: bool
    before_any_step: bool
    blur: arb  # the radius of a gap whose sign is not known, or else 0


def work(goal: Goal, values: Values) -> int:
    """The product of an instance's sizes, to which the time in balls is about proportional."""
    domain, is_drawn = goal.domain, bool(goal.budget or expectations(goal.conclusion))
    sizes = domain.sizes_of(values).items()
    return math.prod(size ** domain.sizes[name].degree for name, size in sizes if domain.costs(name, is_drawn))


def judge(goal: Goal, values: Values, thorough: bool = True, seen_through: Lens | None = None) -> Ruling:
    """No decimal need lie on a boundary or at a tie. So an instance also stands for one that it is the rounding of."""
    with np.errstate(all="ignore"):
        ruling = _as_written(goal, values, thorough, seen_through)
        if ruling.outcome == "violated" or seen_through:
            return ruling
        if thorough and (exact := _in_closed_form(goal, values, ruling)):
            return exact
        return (ruling.outcome in ("outside", "undecided") and _at_a_root(goal, values)) or ruling


def _attempt(
    goal: Goal, values: Values, bits: int, granted: Collection[Comparison] = (), lens: Lens | None = None
) -> Ruling | None:
    try:
        scope = Scope.of(goal, values, exact=True)
        tie_bits = _AVERAGED_BITS if lens else _ROUNDED_BITS if goal.custom else bits // 3
        return _rule(goal, lens(scope) if lens else scope, bits, tie_bits, granted)
    except Undecided:
        return None
    except IllegalInstance as error:
        return Ruling("outside", str(error))


def _as_written(goal: Goal, values: Values, thorough: bool, lens: Lens | None) -> Ruling:
    """The last attempt takes overlapping balls to be equal. That is a guess, so it can only clear an instance."""
    attempts = [(_FIRST_BITS, False), (_MOST_BITS, False), (_MOST_BITS, True)]
    for bits, assume_ties in attempts if thorough else attempts[:1]:
        with precision(bits, assume_ties):
            ruling = _attempt(goal, values, bits, lens=lens)
        if ruling and (not assume_ties or ruling.outcome in ("satisfied", "outside")):
            return ruling
    return Ruling("undecided", f"{_MOST_BITS} bits do not settle a tie at a kink or on a boundary")


def _in_closed_form(goal: Goal, values: Values, as_written: Ruling) -> Ruling | None:
    """With floats such as 1.4142135623730951 read as sqrt(2), and closed forms kept. That is slow, and shows ties."""
    if sum(map(np.size, values.values())) > _FEW_NUMBERS or work(goal, values) > _LITTLE_WORK:
        return None
    numbers = readings({name: values[name] for name in values if name not in goal.solutions})
    may_tie = goal.bound.op in STRICT or as_written.outcome == "outside"
    if not (as_written.outcome == "undecided" or (numbers and may_tie)):
        return None
    from lemmacheck.verification.harness.balls.closed_forms import Forms  # SymPy takes half a second to import

    with precision(_FIRST_BITS, forms=Forms()):
        exact = with_balls(values, {slot: number.in_balls() for slot, number in numbers.items()})
        ruling = _attempt(goal, exact, _FIRST_BITS)
    if not ruling or (numbers and ruling.outcome != "violated"):
        return None
    if listed := [f"{float(number)!r} as {number}" for slot, number in numbers.items() if slot.name in ruling.read]:
        ruling.reading = f"It reads {', '.join(dict.fromkeys(listed))}."
    return ruling


def _at_a_root(goal: Goal, values: Values) -> Ruling | None:
    """On a tiny box that holds an instance which meets the equalities exactly."""
    with precision(_FIRST_BITS), suppress(Undecided, Undefined, IllegalInstance):
        for box in boxes(goal, values):
            ruling = _attempt(goal, with_balls(values, box), _FIRST_BITS, granted=goal.equalities)
            if ruling and ruling.outcome in ("violated", "satisfied"):
                moved = " and ".join(dict.fromkeys(slot.name for slot in box))
                equalities = " and ".join(map(text, goal.unsolved))
                ruling.reading = f"It moves the last digits of {moved} to an enclosed root of {equalities}."
                return ruling
    return None


def _rule(goal: Goal, scope: Scope, bits: int, tie_bits: int, granted: Collection[Comparison]) -> Ruling:
    hypotheses = []
    written = [part.comparison for part in goal.given]
    for index, comparison in enumerate(goal.comparisons):
        shown = text(written[index] if index < len(written) else comparison)
        hypotheses.append((shown, met := _meets(goal, scope, comparison, comparison in granted)))
        if not met:
            return Ruling("outside", f"it does not meet {shown}", hypotheses=hypotheses)
    try:
        entries = _entries(goal, scope, tie_bits)
    except Undefined as error:
        _require_legal(goal, scope)
        return Ruling("undefined", f"{text(goal.show)} contains {error}", values=_shown(goal, scope, (0, 0, 0, 0)))
    violated = any(entry.violated for entry in entries)
    if not violated and not all(entry.settled for entry in entries):
        raise Undecided
    if not violated and bits < _MOST_BITS and not granted and _drowns_a_term(goal, scope, entries):
        raise Undecided
    _require_legal(goal, scope)
    read = [name for name in scope.parameters if name not in goal.solutions]
    ruling = Ruling("violated" if violated else "satisfied", hypotheses=hypotheses, read=read)
    if entries:
        ruling.place = place = _most_telling(entries).place
        ruling.sides = value_at(scope, goal.bound.left, place), value_at(scope, goal.bound.right, place)
        ruling.values = _shown(goal, scope, place)
    return ruling


def _meets(goal: Goal, scope: Scope, hypothesis: Comparison, granted: bool) -> bool:
    try:
        if hypothesis.is_logical:
            return all(truth_at(scope, hypothesis, place) for place in places(scope, hypothesis))
        left, right = scope.aligned(hypothesis, hypothesis.left, hypothesis.right)
        return granted or hypothesis in goal.solved or bool(np.all(RELATIONS[hypothesis.op](left, right)))
    except Undefined:
        return False


def _require_legal(goal: Goal, scope: Scope) -> None:
    for name, values in scope.parameters.items():
        for value in values.flat if name in goal.parameters else ():
            rule = goal.parameters[name].broken_rule(value)
            require(not rule, f"{name} must be {rule}")


def _entries(goal: Goal, scope: Scope, tie_bits: int) -> list[Entry]:
    """Where the bound must hold. A tight one has a gap of exactly zero, which no ball shows, so a gap that is known to
    `tie_bits` bits counts as that."""
    strict, entries = goal.bound.op in STRICT, []
    has_steps = "t" in goal.axes(goal.conclusion) and scope.index_length("t") - lookahead(goal.conclusion) > 1
    for place, gap, magnitude in _gaps_unless_excused(goal, scope) if goal.excuse else _gaps(goal.bound, scope):
        size = magnitude.enclosure
        violated = gap.value < 0 or (strict and gap.is_zero)
        tied = not strict and gap.enclosure.rad() * 2**tie_bits <= (size if size > 0 else 1)
        relative_gap = float((gap.enclosure / size).mid()) if size > 0 else 0.0
        settled = violated or tied or gap.value > 0
        blur = arb(0) if violated or gap.value >= 0 else gap.enclosure.rad()
        entries.append(Entry(place, relative_gap, violated, settled, has_steps and place[1] == 0, blur))
    return entries


def _drowns_a_term(goal: Goal, scope: Scope, entries: Sequence[Entry]) -> bool:
    """Whether a huge term blurs a tie by more than a whole other term, so that more bits may show a violation."""
    for entry in (entry for entry in entries if entry.blur > 0 and not goal.excuse):
        sizes = (abs(value_at(scope, term, entry.place)).enclosure for term in terms(goal.bound))
        if any(0 < size < entry.blur * 2**_ROUNDED_BITS for size in sizes):
            return True
    return False


def _gaps(bound: Comparison, scope: Scope) -> Iterator[tuple[Place, Ball, Ball]]:
    """At each place, the gap and the size of the terms."""
    gaps, sizes = np.broadcast_arrays(scope.gap(bound), scope.magnitude(bound))
    return ((place, gap, Ball(sizes[place])) for place, gap in np.ndenumerate(gaps))


def _gaps_unless_excused(goal: Goal, scope: Scope) -> Iterator[tuple[Place, Ball, Ball]]:
    """An excuse that is undefined or undecided matters only where the bound is not plainly true."""
    assert goal.excuse is not None
    bound = goal.bound
    for place in places(scope, goal.conclusion):
        try:
            if truth_at(scope, goal.excuse, place):
                continue
        except (Undefined, Undecided):
            if not truth_at(scope, bound, place):
                raise
        small, great = (value_at(scope, side, place) for side in bound.sides)
        size = sum((abs(value_at(scope, term, place)) for term in terms(bound)), Ball(0))
        yield place, signed_gap(bound.op, great - small), size


def _most_telling(entries: Sequence[Entry]) -> Entry:
    """The worst violation; failing that, the tightest entry after a step was taken."""
    violations = [entry for entry in entries if entry.violated]
    after_a_step = [entry for entry in entries if not entry.before_any_step]
    return min(violations or after_a_step or entries, key=lambda entry: entry.relative_gap)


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
            shown[name] = value_at(scope, node, place).digits(_SHOWN_DIGITS)
        except (Undefined, Undecided):
            shown[name] = "undefined"
    further = goal.domain.describe(scope) if goal.domain.describe else numbers_read(scope, list(goal.domain.parameters))
    return shown | {name: value for name, value in further.items() if name not in shown}


def numbers_read(scope: Scope, wanted: Sequence[str]) -> Mapping[str, str]:
    """Those of the wanted parameters that are single numbers and were read, as text."""
    read = {name: scope.parameters[name] for name in wanted if name in scope.parameters}
    return {name: Ball(values[0]).digits(_SHOWN_DIGITS) for name, values in read.items() if values.ndim == 1}
