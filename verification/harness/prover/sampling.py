"""Looks, in floats, for points that meet some comparisons. What it finds is only a suggestion to ball arithmetic."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from lemmacheck.bounds.formula import Comparison, Expression, Name, alternatives, fold, names
from lemmacheck.bounds.solving import solutions
from lemmacheck.verification.harness.prover.integers import integers_of, whole_number

Floats = NDArray[np.float64]

# Tuned on tests/prover/statements.toml. They affect which witness is found, never whether it is one.
POPULATION = 256
PARENTS = 32
SPREADS = (0.3, 1.0, 3.0)  # of the sizes of fresh points, in powers of 10
STEP_EXPONENTS = (-5.0, 0.5)  # a step changes a coordinate by 10**this, relative to its size
SHARE_MOVED = 0.6  # of the coordinates, in one step
LARGEST = 1e6  # beyond this, floats lose too many digits
ROUND_OFF = 1e-13  # of a margin

UNMET = -2.0  # a score below every margin
_erf = np.vectorize(math.erf, otypes=[float])
_OPERATIONS: Mapping[str, Callable[..., Floats]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power, "neg": np.negative,
    "sqrt": np.sqrt, "exp": np.exp, "log": np.log, "abs": np.abs, "erf": _erf, "arccos": np.arccos,
    "floor": np.floor, "ceil": np.ceil,
    "step": lambda value: np.heaviside(value, 1),
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}  # fmt: skip


def ever_better_points(
    given: Sequence[Comparison], aim: Comparison, start: Mapping[str, Fraction], generations: int
) -> Iterator[dict[str, Fraction]]:
    """Points that seem to meet `given` and `aim`, each with a greater margin in `aim` than the last."""
    integers = integers_of(given)
    plain = [part for part in given if part not in map(whole_number, integers)]
    solved = solutions(plain, {name: value for name, value in start.items() if name not in integers})
    free = [name for name in start if name not in solved]
    if not free:
        return
    rng = np.random.default_rng(0)
    whole = [name in integers for name in free]
    low, high = np.transpose([_bounds(name, plain) for name in free])
    first = np.array([_float(start[name]) for name in free])
    points = _fresh_points(first, low, high, rng)
    record = ROUND_OFF
    for _ in range(generations):
        points = np.clip(points, low, high)
        points = np.where(whole, np.round(points), points)
        with np.errstate(all="ignore"):
            columns = dict(zip(free, points.T, strict=True))
            for name, formula in reversed(solved.items()):  # each may use the names that were solved later
                columns[name] = np.broadcast_to(_value(formula, columns), len(points))
            scores = np.broadcast_to(_scores(plain, aim, columns), len(points))
        order = np.argsort(-scores, kind="stable")
        best = {name: float(columns[name][order[0]]) for name in start}
        if scores[order[0]] > record and all(map(math.isfinite, best.values())):
            record = scores[order[0]]
            yield {name: Fraction(repr(value)) for name, value in best.items()}
        # The best points gather where the bound is tight, which need not be near a violation.
        points = np.vstack([_offspring(points[order[:PARENTS]], rng), _fresh_points(first, low, high, rng)])


def _float(number: Fraction) -> np.float64:
    try:
        return np.float64(number)
    except OverflowError:
        return np.float64(np.inf if number > 0 else -np.inf)


def _value(node: Expression, columns: Mapping[str, Floats]) -> Floats:
    return fold(
        node,
        lambda number: np.asarray(_float(number)),
        lambda name: np.asarray(np.pi) if name == "pi" else columns[name],
        lambda op, *arguments: _OPERATIONS[op](*arguments),
    )


def _margin(comparison: Comparison, columns: Mapping[str, Floats]) -> Floats:
    """By how much it holds, from -1 to 1: the gap between the sides, over 1 plus their sizes. -1 where undefined."""
    if comparison.is_logical:
        ways = (reduce(np.minimum, (_margin(part, columns) for part in way)) for way in alternatives(comparison))
        return reduce(np.maximum, ways)
    smaller, greater = (_value(side, columns) for side in comparison.sides)
    gap = (greater - smaller) / (1 + np.abs(smaller) + np.abs(greater))
    if comparison.op in ("==", "!="):
        gap = np.abs(gap) if comparison.op == "!=" else ROUND_OFF - np.abs(gap)
    elif comparison.op in ("<", ">"):
        gap = np.where(gap == 0, -ROUND_OFF, gap)
    return np.where(np.isnan(gap), -1.0, gap)


def _scores(given: Sequence[Comparison], aim: Comparison, columns: Mapping[str, Floats]) -> Floats:
    shortfall = sum((np.minimum(_margin(part, columns), 0) for part in given), start=np.zeros(1))
    return np.where(shortfall < 0, UNMET + shortfall, _margin(aim, columns))


def _bounds(name: str, given: Sequence[Comparison]) -> tuple[float, float]:
    """From the hypotheses that compare the name with a constant."""
    low, high = -LARGEST, LARGEST
    for part in given:
        smaller, greater = part.sides
        if part.op not in ("==", "!=") and names(part) == [name]:
            with np.errstate(all="ignore"):
                if greater == Name(name) and not names(smaller):
                    low = max(low, float(_value(smaller, {})))
                if smaller == Name(name) and not names(greater):
                    high = min(high, float(_value(greater, {})))
    return min(low, high), high


def _fresh_points(start: Floats, low: Floats, high: Floats, rng: np.random.Generator) -> Floats:
    """Around 0, around the start, and at all distances from each bound."""
    shape = (POPULATION, len(start))
    sizes = 10 ** (rng.choice(SPREADS, (POPULATION, 1)) * rng.standard_normal(shape))
    signed = sizes * rng.choice((-1, 1), shape)
    between = low + (high - low) / (1 + sizes)
    near_bound = np.where(low > -LARGEST, np.where(high < LARGEST, between, low + sizes), high - sizes)
    drawn = np.where((low > -LARGEST) | (high < LARGEST), near_bound, signed)
    return np.vstack([start, drawn, start * sizes[:PARENTS]])


def _offspring(parents: Floats, rng: np.random.Generator) -> Floats:
    """The parents, random steps from them, and steps along the difference of two, which follow a narrow valley."""
    shape = (POPULATION // 2, parents.shape[1])
    first, second, third = (parents[rng.integers(len(parents), size=shape[0])] for _ in range(3))
    steps = 10 ** rng.uniform(*STEP_EXPONENTS, (shape[0], 1)) * rng.standard_normal(shape)
    moved = rng.random(shape) < SHARE_MOVED
    stepped = first + moved * steps * np.where(first == 0, 1, first)
    return np.vstack([parents, stepped, first + rng.random((shape[0], 1)) * (second - third)])
