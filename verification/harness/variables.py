"""Draws the variables that a claim itself quantifies over."""

from __future__ import annotations

from typing import Any

import numpy as np

from lemmacheck.bounds.formula import Name, Number
from lemmacheck.verification.harness.domains.domain import Space
from lemmacheck.verification.harness.domains.genes import ABOVE, BELOW, Genes, signed
from lemmacheck.verification.harness.goal import Goal
from lemmacheck.verification.harness.scope import Scope, Source

_AROUND = (1e-8, 1e-2, 0.3, 0.8, BELOW, BELOW, ABOVE, ABOVE, 1.25, 3, 1e2, 1e8)
_DISTANCE = (0, 0, 1e-12, 1e-4, 0.01, 0.1, 0.5, 1, 1, 2, 2, 5, 20, 300, 1e5, 1e12, 1e30)
_FRACTION = (0, 1e-300, 1e-30, 1e-9, 1e-4, 0.01, 0.1, 0.3, 0.5, 0.5, 0.7, 0.9, 0.99, 1 - 1e-6, 1, 1)


def decoder(goal: Goal, space: Space, genes: Genes) -> Source:
    def source(name: str, scope: Scope) -> Any:
        if name not in goal.free:
            return space.draw[name](genes, scope)
        if (near := goal.free[name]) is None:
            return _variable(goal, name, genes)
        anchor = np.abs(scope.value(goal.expand(near))).max((1, 2, 3))
        return np.where((anchor > 0) & (anchor < np.inf), anchor, 1) * genes.spread(f"free {name}", _AROUND)

    return source


def _variable(goal: Goal, name: str, genes: Genes) -> Any:
    """Mostly within the numbers that the hypotheses put beside it, and at times anywhere, for mutants that drop them."""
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
