"""Draws the random parameters of an instance."""

from __future__ import annotations

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.scope import Scope, Supply


def with_chance(supply: Supply, rng: np.random.Generator) -> Supply:
    """Random parameters are drawn, and the others come from `supply`."""

    def either(name: str, scope: Scope) -> Numbers:
        parameter = scope.domain.parameters.get(name)
        if not (parameter and parameter.random):
            return supply(name, scope)
        drawn = np.asarray(parameter.random(rng, scope))
        if scope.domain.custom and drawn.shape != scope.shape(name):
            raise ValueError(f"{name} is drawn with shape {drawn.shape}. Draw it with values.shape({name!r}).")
        return drawn

    return either
