"""Points far beyond the range of floats, where a slow power overtakes a logarithm. z3's models seldom go there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, names
from lemmacheck.bounds.solving import solutions
from lemmacheck.verification.harness.prover.point import Point, written

EXPONENTS = (3, 10, 30, 100, 300, 10**4, 10**6, 10**9)
TRIES = 150  # for each of them
SHARE_MOVED = 0.6  # of the coordinates, in one try


def extreme_points(given: Sequence[Comparison], example: Mapping[str, Fraction]) -> Iterator[Point]:
    """Some coordinates of the example become huge, tiny, or all but equal to a bound. The tamer points come first."""
    rng, solved, seen = Random(0), solutions(given, example), set()
    options: dict[str, list[Expression]] = {name: [] for name in example if name not in solved}
    for exponent in EXPONENTS:
        for name, values in options.items():
            values += _values(name, exponent, [part for part in given if names(part) == [name]])
        for _ in range(TRIES):
            moved = {
                name: rng.choice(values) for name, values in options.items() if values and rng.random() < SHARE_MOVED
            }
            if (key := tuple(moved.items())) not in seen:
                seen.add(key)
                yield Point({**example, **solved, **moved})


def _values(name: str, exponent: int, bounds: Sequence[Comparison]) -> list[Expression]:
    huge, tiny = (Call("**", (written(10), written(power))) for power in (exponent, -exponent))
    edges = [side for part in bounds if Name(name) in part.sides for side in part.sides if not names(side)]
    values = [huge, tiny, Call("neg", (huge,)), Call("neg", (tiny,))]
    values += [Call(sign, (edge, tiny)) for edge in edges if edge != written(0) for sign in "+-"]
    return [value for value in values if all(Point({name: value}).truth(part) for part in bounds)]
