"""Ways for the search to draw a parameter, for domains to use.

Knots are the values between which a number is drawn: see `Genes.spread`. Here and in the models, knots and shares were
tuned with `make measure`. They affect how often a counterexample is found, and never whether it is one.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.verification.harness.arrays import Floats, Numbers
from lemmacheck.verification.harness.claims.genes import Genes, Knots, signed
from lemmacheck.verification.harness.claims.parameters import Draw, Parameter

if TYPE_CHECKING:
    from lemmacheck.verification.harness.claims.scope import Scope

_MAGNITUDE = (0, 0, 1e-30, 1e-6, 1e-2, 0.3, 1, 1, 3, 30, 1e3, 1e6, 1e30)  # of a parameter with no upper bound
_FRACTION = (0, 0, 1e-6, 0.01, 0.1, 0.5, 0.5, 0.9, 0.99, 1, 1)  # of the way between two bounds
_ALIKE_SHARE = 0.25  # of the arrays whose entries are all equal, which is where many bounds are tight


def constant(values: ArrayLike) -> Draw:
    return lambda genes, scope: np.repeat(np.asarray(values)[None], scope.size, axis=0)


def spread(name: str, knots: Knots, *shape: int) -> Draw:
    return lambda genes, scope: genes.spread(name, knots, *shape)


def nonzero(vectors: Floats) -> Floats:
    """Turns each zero vector into the first unit vector, in place."""
    vectors[..., 0] += ~vectors.any(-1)
    return vectors


def as_declared(name: str, parameter: Parameter, shape: tuple[int, ...]) -> Draw:
    """Over all legal values, and often at their edges."""

    def draw(genes: Genes, scope: Scope) -> Numbers:
        values = genes.choice(name, parameter.among, *shape) * 1.0 if parameter.among else in_range(genes)
        if not shape:
            return values
        alike = genes.uniform(f"{name} alike", *[1] * len(shape)) < _ALIKE_SHARE
        return np.where(alike, values[(slice(None), *[slice(1)] * len(shape))], values)

    def in_range(genes: Genes) -> Floats:
        low, high, unit = parameter.least, parameter.most, parameter.multiple_of
        open_at_zero = parameter.positive and (low is None or low <= 0)
        if open_at_zero:
            low = unit or 0
        skipped = 2 if open_at_zero and not unit else 0  # the knots at the lower bound itself
        if low is not None and high is not None:
            values = low + (high - low) * genes.spread(name, _FRACTION[skipped:], *shape)
        elif low is not None:
            values = low + genes.spread(name, _MAGNITUDE[skipped:], *shape)
        elif high is not None:
            values = high - genes.spread(name, _MAGNITUDE, *shape)
        else:
            values = genes.spread(name, signed(*_MAGNITUDE[1:]), *shape)
        low, high = -np.inf if low is None else low, np.inf if high is None else high
        if not unit:
            return values.clip(low, high)
        return unit * np.round(values / unit).clip(np.ceil(low / unit), np.floor(high / unit))

    return draw
