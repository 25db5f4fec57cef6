"""Draws the variables that a claim itself quantifies over."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import Expression, Name, Number, names
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import ABOVE, BELOW, Genes, signed
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope, Source

_AROUND = (1e-60, 1e-8, 1e-2, 0.3, 0.8, BELOW, BELOW, ABOVE, ABOVE, 1.25, 3, 1e2, 1e8)
_UNDER, _OVER = (0.03, 0.5, BELOW, BELOW, BELOW), (ABOVE, ABOVE, 2, 100)
_DISTANCE = (0, 0, 1e-12, 1e-4, 0.01, 0.1, 0.5, 1, 1, 2, 2, 5, 20, 300, 1e5, 1e12, 1e30)
_FRACTION = (0, 1e-300, 1e-30, 1e-9, 1e-4, 0.01, 0.1, 0.3, 0.5, 0.5, 0.7, 0.9, 0.99, 1 - 1e-6, 1, 1)


def decoder(goal: Goal, space: Space, genes: Genes) -> Source:
    def source(name: str, scope: Scope) -> Any:
        if name in goal.free and goal.free[name] is None:
            return _variable(goal, name, genes)
        if near := goal.free.get(name):
            anchor = np.abs(scope.value(goal.expand(near))).max((1, 2, 3))
            values = np.where((anchor > 0) & (anchor < np.inf), anchor, 1) * genes.spread(f"free {name}", _AROUND)
        else:
            values = space.draw[name](genes, scope)
        for index, (bound, factors) in enumerate(_bounds(goal, name)):
            edge = scope.value(bound).max((1, 2, 3)) * genes.spread(f"{name} room {index}", factors)
            chosen = genes.uniform(f"{name} at bound {index}") < (0.7 if near else 0.5) / (1 + index)
            values = np.where(chosen & (edge > 0) & (edge < np.inf), edge, values)
        return values

    return source


@lru_cache(maxsize=256)
def _bounds(goal: Goal, name: str) -> list[tuple[Expression, tuple[float, ...]]]:
    """What the hypotheses put beside a parameter, and the factors that keep to it: worst cases sit at such bounds.

    A bound on the step size serves only if it can be computed before the run.
    """
    near, found = goal.free.get(name), list[tuple[Expression, tuple[float, ...]]]()
    for small, great in (part.sides for part in goal.comparisons if part.op not in ("==", "!=")):
        if Name(name) not in (small, great) or name not in goal.positive or name == "m":
            continue
        bound, factors = (great, _UNDER) if small == Name(name) else (small, _OVER)
        used = names(bound)
        if near:
            usable = bound == goal.expand(near)
        elif name == "eta":
            timeless = all(
                symbol in goal.domain.symbols and "t" not in goal.domain.symbols[symbol].per for symbol in used
            )
            usable = timeless and not {"eta", "R1", *goal.pins} & {*used}
        else:
            usable = not used or (name == "R1" and not {name, *goal.free} & {*used})
        found += [(bound, factors)] if usable else []
    return found


def _variable(goal: Goal, name: str, genes: Genes) -> Any:
    """Mostly within the numbers that the hypotheses put beside it; at times anywhere, for mutants that drop them."""
    low = high = None
    for small, great in (part.comparison.sides for part in goal.given if part.comparison.op not in ("==", "!=")):
        if isinstance(small, Number) and great == Name(name) and abs(small.value) < 1e300:
            low = float(small.value)
        if isinstance(great, Number) and small == Name(name) and abs(great.value) < 1e300:
            high = float(great.value)
    values = genes.spread(f"any {name}", signed(*_DISTANCE[1:]))
    if low is not None and high is not None:
        inside = low + (high - low) * genes.spread(name, _FRACTION)
    elif low is not None or high is not None:
        inside = (low or high or 0) + (1 if high is None else -1) * genes.spread(name, _DISTANCE)
    else:
        inside = values
    values = np.where(genes.uniform(f"stray {name}") < 0.05, values, inside)
    return np.round(values) if name in goal.whole else values
