"""Proves a statement about bounded variables by halving their box until ball arithmetic decides each piece."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, names
from lemmacheck.verification.harness.balls.ball import Undecided, Undefined, precision
from lemmacheck.verification.harness.prover.point import LARGEST, Point
from lemmacheck.verification.harness.prover.rationals import fraction

MAX_PIECES = 5000
MAX_HALVINGS = 12  # of each side; a bound that needs more is most likely tight, and no piece will ever decide it
BITS = 64

Box = Mapping[str, tuple[Fraction, Fraction]]


def by_subdivision(given: Sequence[Comparison], conclusion: Comparison) -> int | None:
    """The number of pieces, on each of which the conclusion is defined and true or a hypothesis is never true."""
    symbols = names(conclusion)
    given = [hypothesis for hypothesis in given if set(names(hypothesis)) <= set(symbols)]
    with precision(BITS):
        box = _box(given, symbols)
        waiting, decided = [(box, 0)] if box else [], 0
        while waiting and decided < MAX_PIECES:
            piece, depth = waiting.pop()
            points = Point.anywhere_in(piece)
            if points.truth(conclusion) or any(points.truth(hypothesis) is False for hypothesis in given):
                decided += 1
            elif depth == MAX_HALVINGS * len(symbols):
                return None
            else:
                name = symbols[depth % len(symbols)]
                low, high = piece[name]
                middle = (low + high) / 2
                waiting += [({**piece, name: half}, depth + 1) for half in ((low, middle), (middle, high))]
    return decided if box and not waiting else None


def _box(given: Sequence[Comparison], symbols: Sequence[str]) -> Box | None:
    """From the hypotheses that compare a name, or its absolute value, with a constant. None if a side is open."""
    lows: dict[str, list[Fraction]] = {name: [] for name in symbols}
    highs: dict[str, list[Fraction]] = {name: [] for name in symbols}
    for hypothesis in given:
        if hypothesis.op in ("==", "!="):
            continue
        smaller, greater = hypothesis.sides
        with suppress(Undefined, Undecided, OverflowError):
            match smaller, greater:
                case _, Name(name) if name in symbols and not names(smaller):
                    lows[name].append(-_above(Call("neg", (smaller,))))
                case Name(name), _ if name in symbols and not names(greater):
                    highs[name].append(_above(greater))
                case Call("abs", (Name(name),)), _ if name in symbols and not names(greater):
                    lows[name].append(-_above(greater))
                    highs[name].append(_above(greater))
    if not all(lows[name] and highs[name] for name in symbols):
        return None
    return {name: (max(lows[name]), min(highs[name])) for name in symbols}


def _above(constant: Expression) -> Fraction:
    """A rational that is no smaller."""
    value = Point({}).ball(constant)
    if value.exact:
        return fraction(value.value)
    if not 1 / LARGEST < abs(value.enclosure) < LARGEST:
        raise OverflowError
    return fraction(value.enclosure.upper().fmpq())
