"""The range of each size among the instances that met the hypotheses and passed."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.formula import Name
from lemmacheck.verification.harness.arrays import Indices
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import MissingParameter, Scope

DELTA = "delta"
_LEAST_DELTA = 1e-300  # a smaller one is reported as this


class Span(NamedTuple):
    least: float
    most: float

    def __or__(self, other: Span) -> Span:
        return Span(min(self.least, other.least), max(self.most, other.most))


def joined(first: Mapping[str, Span], second: Mapping[str, Span]) -> dict[str, Span]:
    return {name: first.get(name, span) | span for name, span in {**first, **second}.items()}


def spans(goal: Goal, scope: Scope, rows: Indices) -> dict[str, Span]:
    """Of the sizes that were read, the counts such as m and n that they make up, and delta."""
    domain = goal.domain
    found = {name: Span(size, size) for name, size in domain.sizes_of(scope.parameters).items()}
    counts = [name for name, symbol in domain.symbols.items() if symbol.is_count and name not in domain.sizes]
    already_read = Scope.of(goal, dict(scope.parameters))  # any other parameter has no genes
    for name in counts if found else ():
        with suppress(MissingParameter):
            values = np.broadcast_to(already_read.value(Name(name)).ravel(), scope.size)[rows]
            found[name] = Span(float(values.min()), float(values.max()))
    if LOG_INV_DELTA in goal.symbols and LOG_INV_DELTA in scope.parameters:
        deltas = np.maximum(np.exp(-scope[LOG_INV_DELTA][rows]), _LEAST_DELTA)
        found[DELTA] = Span(float(deltas.min()), float(deltas.max()))
    return found
