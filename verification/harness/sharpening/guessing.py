"""A simple closed form between two numbers. It is only ever a guess."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

_LARGEST = 32  # numerator or denominator of a fraction that is tried beside the nearest integers
# Each factor with its value, and how many times less likely it is than none.
_FACTORS = {
    "": (1.0, 1),
    "pi": (math.pi, 6),
    "exp(1)": (math.e, 8),
    "log(2)": (math.log(2), 10),
    "pi**2": (math.pi**2, 20),
}
_ROOT_COST = 3
_CLOSE = 1e-4  # a form this near to the refuted end, relatively, is as good as one on it
_WIDE = 0.011
_MOST_COST = 600  # costlier forms lie so close together that one fits any number


class Guess(NamedTuple):
    formula: str
    value: float
    cost: float


def _forms(size: float) -> Iterator[Guess]:
    """Those near a positive number: a fraction, times or over a factor, and the square root of that."""
    for (name, (factor, cost)), power, over in product(_FACTORS.items(), (1, 2), (False, True)):
        scale = 1 / factor if over else factor
        wanted = size**power / scale
        fractions = [(round(wanted * q), q) for q in range(1, _LARGEST + 1)] + [(1, round(1 / wanted))]
        for p, q in fractions:
            if p and q and math.gcd(p, q) == 1:
                top = [str(p)] * (p > 1 or over or not name) + [name] * bool(name and not over)
                bottom = [str(q)] * (q > 1) + [name] * bool(name and over)
                below = f"/({'*'.join(bottom)})" if len(bottom) > 1 else "".join(f"/{each}" for each in bottom)
                formula, value = "*".join(top) + below, p / q * scale
                plain = Guess(formula, value, cost * p * q)
                yield plain if power == 1 else Guess(f"sqrt({formula})", math.sqrt(value), _ROOT_COST * plain.cost)


def guess(refuted: float, passes: float) -> Guess | None:
    """The best constant is mostly just beyond the refuted end, so a form far from there counts for less."""
    if refuted * passes <= 0:
        return Guess("0", 0.0, 1)
    sign, (low, high) = math.copysign(1, refuted), sorted([abs(refuted), abs(passes)])

    def distance(form: Guess) -> float:
        """In a wide bracket, the refuted end says little about where the best constant is."""
        return high / low - 1 if high / low - 1 > _WIDE else abs(form.value / abs(refuted) - 1)

    inside = [form for form in _forms(abs(refuted)) if low <= form.value <= high]
    inside = [form._replace(cost=form.cost * (1 + distance(form) / _CLOSE)) for form in inside]
    best = min(inside, key=lambda form: form.cost, default=None)
    if best is None or best.cost > _MOST_COST:
        return None
    return Guess("-" * (sign < 0) + best.formula, sign * best.value, best.cost)
