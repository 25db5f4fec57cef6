"""The adversary's points V and W, built and evaluated in balls. Floats only choose which neurons move."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cached_property, reduce
from itertools import accumulate

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.arrays import balls
from lemmacheck.verification.harness.balls.ball import Ball, maximum
from lemmacheck.verification.harness.balls.legality import require
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.shallow.balls import dot

OVERSHOOT = 1.000001  # a neuron that W takes across its kink moves this many times its distance from it

Moved = Iterable[tuple[Ball, Ball]]  # a neuron's pre-activation at W and at V


def _carry_across(nearest: list[Ball], radius: Ball) -> Moved:
    totals = accumulate((abs(float(z)) for z in nearest), initial=0.0)
    count = max(enumerate(totals), key=lambda entry: float(radius) * math.sqrt(entry[0]) - entry[1])[0]
    return [(z, z - (1 if z >= 0 else -1) * radius / Ball(count).sqrt()) for z in nearest[:count]]


def _pull_apart(nearest: list[Ball], radius: Ball) -> Moved:
    chosen, left = [], radius**2
    for z in nearest:
        if (left := left - (OVERSHOOT * z) ** 2) < 0:
            break
        chosen.append(z)
    return [(z - OVERSHOOT * z, z + (1 if z >= 0 else -1) * radius / Ball(len(chosen)).sqrt()) for z in chosen]


class BallAdversary:
    """For one instance."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        rows, inputs = scope["net.neurons"][0].tolist(), scope["sample.inputs"][0].tolist()
        require(scope["m"][0] == len(rows), "there must be m rows")
        lengths = [dot(x, x).sqrt() for x in inputs]
        self._start = [[dot(row, x) / length for row in rows] for x, length in zip(inputs, lengths, strict=True)]
        self.preactivations = balls([self._start])

    def _error(self, start: list[Ball], sign: int, attack: Callable[[list[Ball], Ball], Moved]) -> Ball:
        """A neuron that stays at W0 adds nothing to it."""
        own = [z for z, a in zip(start, self.scope["net.signs"][0], strict=True) if a == sign]
        moved = attack(sorted(own, key=lambda z: abs(float(z))), self.scope["R"][0])
        total = sum((maximum(v, 0) - maximum(w, 0) - int(w >= 0) * (v - w) for w, v in moved), Ball(0))
        return abs(sign * total) / self.scope["m"][0].sqrt()

    def _worst(self, *attacks: Callable[[list[Ball], Ball], Moved]) -> Numbers:
        errors = ([self._error(start, sign, each) for sign in (1, -1) for each in attacks] for start in self._start)
        return balls([[reduce(maximum, of_one_input) for of_one_input in errors]])

    @cached_property
    def one_point(self) -> Numbers:
        return self._worst(_carry_across)

    @cached_property
    def two_points(self) -> Numbers:
        return self._worst(_carry_across, _pull_apart)
