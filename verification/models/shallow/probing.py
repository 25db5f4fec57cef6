"""Tests that a user's quantity measures the network, and not the way it is stored."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.bounds import Hypothesis
from lemmacheck.bounds.formula import Name
from lemmacheck.verification.harness.arrays import Indices, Numbers, Values
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import axis_length
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.shapes import space_at
from lemmacheck.verification.harness.search.variables import decoder
from lemmacheck.verification.harness.witnesses.judge import judge
from lemmacheck.verification.models.setting import as_setting
from lemmacheck.verification.models.shallow import spaces
from lemmacheck.verification.models.shallow.measured import SHAPE_REMEDY, Measurement, measurements
from lemmacheck.verification.models.shallow.state import model_in

no_repeats = Hypothesis(
    "No repeats", "multiplicity <= 1", "A measured quantity counts a repeated example once, so none is repeated."
)
written_out = Hypothesis(
    "Written out", "copies <= 1", "A measured quantity counts equal neurons once, so every neuron is written out."
)
_WEIGHTS_AND_INPUTS = ("net.", "star.", "first.", "prime.", "sample.inputs", "unseen.inputs")
_SIZES = {"m": 6, "unseen": 1, "pairs": 2, "rows": 2, "inputs": 2, "d": 3, "T": 2}
_GENES = 500
_AGREEMENT = 1e-6


def needed_hypotheses(goals: Sequence[Goal]) -> list[Hypothesis]:
    """That no example is repeated, or no neuron, if a quantity of the user's counts such a one once.

    Raises ValueError for a quantity that cannot be checked soundly at all.
    """
    goal = replace(goals[0], given=(), budget=None, setting=replace(as_setting(goals[0].setting), data=None))
    with np.errstate(all="ignore"):
        needed = [each for name, measurement in measurements(goals).items() for each in _probe(goal, name, measurement)]
    return list(dict.fromkeys(needed))


def _generic(goal: Goal) -> Scope:
    """Two networks on two counted inputs, away from every edge value. If they can, they have two counted rows."""
    rng, domain, is_dense = np.random.default_rng(0), goal.domain, as_setting(goal.setting).structure
    sizes = {name: _SIZES[name] for name in _SIZES if name != "rows" or name in domain.sizes}
    space = space_at(goal, sizes) if is_dense else spaces.space(sizes, goal.setting)
    drawn = decoder(goal, space, Genes(rng.random((2, _GENES)), {}))
    values = {
        name: rng.standard_normal((2, *(axis_length(axis, _SIZES.__getitem__) for axis in entry.axes)))
        for name, entry in domain.parameters.items()
        if name.startswith(_WEIGHTS_AND_INPUTS) and len(entry.axes) == 2 and not entry.among
    }
    fixed: dict[str, ArrayLike] = {"m": _SIZES["m"], "sample.counts": [1, 2], "population.weights": [1, 1, 1]}
    fixed |= dict.fromkeys(("eta", "x_norm", "loss_steepness", "loss_scale", "reach", "first.reach", "prime.reach"), 1)
    fixed |= {"loss_kind": 0, "loss_shift": 0}
    if is_dense:
        values = {name: abs(each) for name, each in values.items()}  # so that no layer is dead
        fixed |= {"net.counts": [2], "m": 3 * (domain.parameters["m"].multiple_of or 1)} if "rows" in sizes else {}
    else:
        values["net.rows"] += 2 * values["sample.inputs"]  # so that each input has an active neuron
        fixed |= {"net.pairs": [2], "net.normals": np.zeros((2, 3)), "net.offsets": [0, 0]}
    values |= {name: np.array([value, value], float) for name, value in fixed.items()}
    return Scope([goal], lambda name, scope: values[name] if name in values else drawn(name, scope), [0, 0])


def _second_twice(length: int) -> Indices:
    """Along an axis that runs through the two rows, perhaps several times."""
    return np.repeat(np.arange(length), 1 + np.arange(length) % 2)


def _written_out(goal: Goal, values: Values) -> Values:
    """The same network, in which the row that stands for two neurons is listed twice."""
    found = {}
    for name, entries in values.items():
        for place, axis in enumerate(goal.parameters[name].axes, 1):
            if axis in ("pairs", "2*pairs", "rows", "2*rows"):
                entries = entries.take(_second_twice(entries.shape[place]), place)
        found[name] = np.ones((1, 2)) if name in ("net.pairs", "net.counts") else entries
    return found


def _step_by_step(batch: Scope, measurement: Measurement) -> Numbers:
    """On the first network, with the function shown one step at a time."""
    model = model_in(batch)
    path = model.iterates.moves
    states = (model.at(path[:, [t]], slice(t, t + 1)) for t in range(path.shape[1]))
    return np.array([measurement(state)[0] for state in states])


def _probe(goal: Goal, name: str, measurement: Measurement) -> Iterator[Hypothesis]:
    """Measures one network stored in several ways."""
    batch, per = _generic(goal), goal.domain.symbols[name].per
    values = batch.value(Name(name))[0]
    first = {key: entry[:1] for key, entry in batch.parameters.items()}

    def same(expected: Numbers, changes: Values) -> bool:
        found = Scope.of(goal, {**first, **changes}).value(Name(name))[0]
        return expected.shape == found.shape and np.allclose(expected, found, rtol=_AGREEMENT, equal_nan=True)

    def picked(entries: list[int], *keys: str) -> dict[str, Numbers]:
        return {key: first[key][:, entries] for key in keys if key in first}

    in_turn = _step_by_step(batch, measurement).reshape(values.shape) if "t" in per else values
    if not (same(values, {}) and same(in_turn, {})):
        raise ValueError(f"{name} mixes several instances or steps. {SHAPE_REMEDY} For sums over t, use sum_before.")

    listed = values[:, _second_twice(values.shape[1])] if "j" in per else values
    if {"net.pairs", "net.counts"} & first.keys() and not same(listed, _written_out(goal, first)):
        if "net.pairs" in first:
            raise ValueError(
                f"{name} changes when a row that stands for several neurons is written out. "
                "Sum over neurons with the state's total, norm, inner or readout."
            )
        yield written_out

    judge(replace(goal, show=replace(goal.show, left=Name(name), right=Name(name))), first)  # raises if it cannot

    inputs = [0, 1, 1]
    examples = {**picked(inputs, "sample.inputs", "sample.labels"), "sample.counts": np.ones((1, 3))}
    examples["population.weights"] = np.array([[1, 1, 0.5, 0.5]])
    if not same(values[..., inputs] if "i" in per else values, examples):
        yield no_repeats
