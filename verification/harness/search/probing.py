"""Tests, before a check, that a user's domain draws and measures one instance at a time, also in balls."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lemmacheck.bounds.formula import Comparison, Name
from lemmacheck.verification.harness.arrays import Floats
from lemmacheck.verification.harness.balls.ball import Ball, Undecided, Undefined, precision
from lemmacheck.verification.harness.claims.genes import MAX_GENES, Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.chance import with_chance
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.variables import decoder

_INSTANCES = 7
_ORDINARY = (0.5, 0.75)  # genes in this range give moderate values, away from the edge cases
_AGREEMENT = 1e-6
_BITS = 128
_BATCHES, _DRAWS, _ENTRIES = 8, 64, 4
_SHARED = 20  # an F statistic that independent draws reach with a chance far below 1e-9


def require_consistent(goals: Sequence[Goal]) -> None:
    """A quantity that mixes the instances of a batch would hide violations from the search."""
    measured = {name: symbol for goal in goals for name, symbol in goal.measured.items()}
    for name in (name for name, parameter in goals[0].domain.parameters.items() if parameter.random):
        _probe_draws(replace(goals[0], given=()), name)
    for name in (name for name, symbol in measured.items() if symbol.custom and not symbol.arguments):
        _probe_quantity(replace(goals[0], given=(), show=Comparison("==", Name(name), Name(name)), budget=None), name)


def _batch(goal: Goal, table: Floats, rng: np.random.Generator) -> Scope:
    spaces = shapes([goal])
    chosen = decoder(goal, spaces[min(1, len(spaces) - 1)], Genes(table, {}))
    return Scope([goal], with_chance(chosen, rng), np.zeros(len(table), int))


def _probe_draws(goal: Goal, name: str) -> None:
    """Draws that share their randomness would count as many failures where there is one."""
    rng = np.random.default_rng(0)
    alike = np.repeat(rng.uniform(*_ORDINARY, (1, MAX_GENES)), _DRAWS, axis=0)
    draws = np.array([_batch(goal, alike, rng)[name].reshape(_DRAWS, -1) for _ in range(_BATCHES)], float)
    if not np.isfinite(draws).all():
        raise ValueError(f"{name} is drawn with values that are not finite.")
    for value in draws.min(), draws.max():
        if rule := goal.parameters[name].broken_rule(Ball(value)):
            raise ValueError(f"{name} must be {rule}, and was drawn as {value:g}.")
    changes = draws[..., :_ENTRIES] - draws[0, 0, :_ENTRIES]
    between, within = _DRAWS * changes.mean(1).var(0, ddof=1), changes.var(1, ddof=1).mean(0)
    if (between > _SHARED * within).any():
        raise ValueError(f"{name} shares a draw among the instances of a batch. Draw it with values.shape({name!r}).")


def _probe_quantity(goal: Goal, name: str) -> None:
    rng = np.random.default_rng(0)
    batch = _batch(goal, rng.uniform(*_ORDINARY, (_INSTANCES, MAX_GENES)), rng)
    try:
        together, agreed, compared = batch.value(Name(name)), 0, 0
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{name} cannot be measured: {error}") from error
    if not np.array_equal(together, Scope.of(goal, batch.parameters).value(Name(name)), equal_nan=True):
        raise ValueError(f"{name} differs between two calls. Draw anything random as a Parameter with random=.")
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
