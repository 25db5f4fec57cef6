"""Tests that a user's quantity measures the network, and not the way it is stored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.bounds import Hypothesis
from lemmacheck.bounds.formula import Name
from lemmacheck.verification.harness.arrays import Numbers, Values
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
_WEIGHTS_AND_INPUTS = ("net.", "star.", "first.", "prime.", "sample.inputs", "unseen.inputs")
_SIZES = {"m": 6, "unseen": 1, "pairs": 2, "inputs": 2, "d": 3, "T": 2}
_GENES = 500
_AGREEMENT = 1e-6


def needed_hypotheses(goals: Sequence[Goal]) -> list[Hypothesis]:
    """That no example is repeated, if a quantity of the user's ignores repeats.

    Raises ValueError for a quantity that cannot be checked soundly at all.
    """
    goal = replace(goals[0], given=(), budget=None, setting=replace(as_setting(goals[0].setting), data=None))
    with np.errstate(all="ignore"):
        weighted = [_probe(goal, name, measurement) for name, measurement in measurements(goals).items()]
    return [] if all(weighted) else [no_repeats]


def _generic(goal: Goal) -> Scope:
    """Two networks on two counted inputs, away from every edge value. The paper's has two counted rows."""
    rng, domain, is_dense = np.random.default_rng(0), goal.domain, as_setting(goal.setting).structure
    space = space_at(goal, _SIZES) if is_dense else spaces.space(_SIZES, goal.setting)
    drawn = decoder(goal, space, Genes(rng.random((2, _GENES)), {}))
    values = {
        name: rng.standard_normal((2, *(axis_length(axis, _SIZES.__getitem__) for axis in entry.axes)))
        for name, entry in domain.parameters.items()
        if name.startswith(_WEIGHTS_AND_INPUTS) and len(entry.axes) == 2 and not entry.among
    }
    fixed: dict[str, ArrayLike] = {"m": _SIZES["m"], "sample.counts": [1, 2], "population.weights": [1, 1, 1]}
    fixed |= dict.fromkeys(("eta", "x_norm", "loss_steepness", "loss_scale", "reach", "first.reach", "prime.reach"), 1)
    fixed |= {"loss_kind": 0, "loss_shift": 0}
    if not is_dense:
        values["net.rows"] += 2 * values["sample.inputs"]  # so that each input has an active neuron
        fixed |= {"net.pairs": [2], "net.normals": np.zeros((2, 3)), "net.offsets": [0, 0]}
    values |= {name: np.array([value, value], float) for name, value in fixed.items()}
    return Scope([goal], lambda name, scope: values[name] if name in values else drawn(name, scope), [0, 0])


def _step_by_step(batch: Scope, measurement: Measurement) -> Numbers:
    """On the first network, with the function shown one step at a time."""
    model = model_in(batch)
    path = model.iterates.moves
    states = (model.at(path[:, [t]], slice(t, t + 1)) for t in range(path.shape[1]))
    return np.array([measurement(state)[0] for state in states])


def _probe(goal: Goal, name: str, measurement: Measurement) -> bool:
    """Measures one network stored in several ways, and says whether a repeated example counts as often as it occurs."""
    batch, per = _generic(goal), goal.domain.symbols[name].per
    values = batch.value(Name(name))[0]
    first = {key: entry[:1] for key, entry in batch.parameters.items()}

    def same(expected: Numbers, changes: Values) -> bool:
        found = Scope.of(goal, {**first, **changes}).value(Name(name))[0]
        return np.allclose(expected, found, rtol=_AGREEMENT, equal_nan=True)

    def picked(entries: list[int], *keys: str) -> dict[str, Numbers]:
        return {key: first[key][:, entries] for key in keys if key in first}

    in_turn = _step_by_step(batch, measurement).reshape(values.shape) if "t" in per else values
    if not (same(values, {}) and same(in_turn, {})):
        raise ValueError(f"{name} mixes several instances or steps. {SHAPE_REMEDY} For sums over t, use sum_before.")

    rows, twins = [0, 1, 1], [0, 1, 1, 2, 3, 3]
    neurons = {**picked(rows, "net.rows", "net.normals", "net.offsets"), "net.pairs": np.ones((1, 2))}
    neurons |= picked(twins, *(key for key in first if key.endswith(".direction")))
    if "net.rows" in first and not same(values[:, twins] if "j" in per else values, neurons):
        raise ValueError(
            f"{name} changes when a row that stands for several neurons is written out. "
            "Sum over neurons with the state's total, norm, inner or readout."
        )

    judge(replace(goal, show=replace(goal.show, left=Name(name), right=Name(name))), first)  # raises if it cannot

    inputs = [0, 1, 1]
    examples = {**picked(inputs, "sample.inputs", "sample.labels"), "sample.counts": np.ones((1, 3))}
    examples["population.weights"] = np.array([[1, 1, 0.5, 0.5]])
    return same(values[..., inputs] if "i" in per else values, examples)
