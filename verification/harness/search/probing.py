"""Tests, before a check, that the quantities of a user's domain measure one instance at a time, also in balls."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lemmacheck.bounds.formula import Comparison, Name
from lemmacheck.verification.harness.balls.ball import Undecided, Undefined, precision
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.chance import with_chance
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.variables import decoder

_INSTANCES = 7
_GENES = 6000
_ORDINARY = (0.5, 0.75)  # genes in this range give moderate values, away from the edge cases
_AGREEMENT = 1e-6
_BITS = 128


def require_consistent(goals: Sequence[Goal]) -> None:
    """A quantity that mixes the instances of a batch would hide violations from the search."""
    measured = {name: symbol for goal in goals for name, symbol in goal.measured.items()}
    for name in (name for name, symbol in measured.items() if symbol.custom and not symbol.arguments):
        _probe(replace(goals[0], given=(), show=Comparison("==", Name(name), Name(name)), budget=None), name)


def _probe(goal: Goal, name: str) -> None:
    rng, spaces = np.random.default_rng(0), shapes([goal], "quick")
    genes = Genes(rng.uniform(*_ORDINARY, (_INSTANCES, _GENES)), {})
    small = spaces[min(1, len(spaces) - 1)]
    batch = Scope([goal], with_chance(decoder(goal, small, genes), rng), np.zeros(_INSTANCES, int))
    together, agreed, compared = batch.value(Name(name)), 0, 0
    for row in range(_INSTANCES):
        values = {key: entries[row : row + 1] for key, entries in batch.parameters.items()}
        alone = Scope.of(goal, values).value(Name(name))[0]
        if not np.allclose(together[row], alone, rtol=_AGREEMENT, equal_nan=True):
            raise ValueError(f"{name} mixes several instances. Keep the first axis, and reduce with axis=-1.")
        try:
            with precision(_BITS):
                exact = Scope.of(goal, values, exact=True).value(Name(name))[0].astype(float)
        except (Undecided, Undefined):
            continue
        compared += 1
        agreed += np.allclose(exact, alone, rtol=_AGREEMENT, atol=_AGREEMENT * (1 + abs(exact).max()))
    if 2 * agreed < compared:  # on a few, floats may just have lost their digits
        raise ValueError(f"{name} has one value in floats and another in ball arithmetic. Make the two views agree.")
