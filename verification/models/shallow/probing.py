"""Tests that a user's quantity measures the network, and not the way it is stored."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from lemmacheck.bounds import Claim, Hypothesis
from lemmacheck.bounds.formula import Name
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import read
from lemmacheck.verification.harness.claims.scope import Instance, Scope
from lemmacheck.verification.harness.witnesses.judge import judge
from lemmacheck.verification.models.setting import Setting
from lemmacheck.verification.models.shallow import spaces
from lemmacheck.verification.models.shallow.measured import SHAPE_REMEDY, Measurement, measurements

no_repeats = Hypothesis(
    "No repeats", "multiplicity <= 1", "A measured quantity counts a repeated example once, so none is repeated."
)


def guarded(claim: Claim, setting: Setting) -> Claim:
    """The claim, restricted to samples with no repeats if a quantity of the user's ignores those.

    Raises ValueError for a quantity that cannot be checked soundly at all.
    """
    goals = read(claim, setting)
    if not (own := measurements(goals)):
        return claim
    goal = replace(goals[0], given=(), budget=None, setting=replace(setting, data=None))
    with np.errstate(all="ignore"):
        weighted = [_probe(goal, name, measurement) for name, measurement in own.items()]
    given = [claim.given] if isinstance(claim.given, str | Hypothesis) else claim.given
    return claim if all(weighted) else replace(claim, given=[*given, no_repeats])


def _generic(goal: Goal) -> Scope:
    """Two networks of two counted rows, on two counted inputs, away from every edge value."""
    draw, rng = spaces.space(2, 2, 3, 2, goal.setting).draw, np.random.default_rng(0)
    genes = Genes(rng.random((2, 500)), {})
    shapes = {"net.rows": (2, 3), "sample.inputs": (2, 3), "unseen.inputs": (1, 3)}
    shapes |= {f"{point}.direction": (4, 3) for point in ("star", "first", "prime")}
    values = {name: rng.standard_normal((2, *shape)) for name, shape in shapes.items()}
    values["net.rows"] += 2 * values["sample.inputs"]  # so that each input has an active neuron
    fixed = {"m": 6, "net.pairs": [2], "net.normals": np.zeros((2, 3)), "net.offsets": [0, 0], "sample.counts": [2, 1]}
    fixed |= dict.fromkeys(("eta", "x_norm", "loss_steepness", "loss_scale", "reach", "first.reach", "prime.reach"), 1)
    fixed |= {"loss_kind": 0, "loss_shift": 0, "population.weights": [1, 1, 1]}
    values |= {name: np.array([value, value], float) for name, value in fixed.items()}
    return Scope([goal], lambda name, scope: values[name] if name in values else draw[name](genes, scope), [0, 0])


def _probe(goal: Goal, name: str, measurement: Measurement) -> bool:
    """Measures one network stored in several ways, and says whether a repeated example counts as often as it occurs."""
    batch, symbol = _generic(goal), goal.domain.symbols[name]
    values = batch.value(Name(name))[0]
    first = {key: entry[:1] for key, entry in batch.parameters.items()}

    def same(expected: Any, **changes: Any) -> bool:
        found = Scope.of(goal, first | changes).value(Name(name))[0]
        return np.allclose(expected, found, rtol=1e-6, equal_nan=True)

    def along(index: list[int], *keys: str) -> Instance:
        return {key: first[key][:, index] for key in keys if key in first}

    in_turn = values
    if "t" in symbol.per:
        path = batch.view.iterates.moves
        steps = [measurement(batch.view.at(path[:, [t]], slice(t, t + 1)))[0] for t in range(path.shape[1])]
        in_turn = np.reshape(steps, values.shape)
    if not (same(values) and same(in_turn)):
        raise ValueError(f"{name} mixes several instances or steps. {SHAPE_REMEDY} For sums over t, use sum_before.")

    rows, twins = [0, 1, 1], [0, 1, 1, 2, 3, 3]
    neurons = {**along(rows, "net.rows", "net.normals", "net.offsets"), "net.pairs": np.ones((1, 2))}
    neurons |= along(twins, *(key for key in first if key.endswith(".direction")))
    if not same(values[:, twins] if "j" in symbol.per else values, **neurons):
        raise ValueError(
            f"{name} changes when a row that stands for several neurons is written out. "
            "Sum over neurons with the state's total, norm, inner or readout."
        )
    judge(replace(goal, show=replace(goal.show, left=Name(name), right=Name(name))), first)

    examples = {**along([0, 0, 1], "sample.inputs", "sample.labels"), "sample.counts": np.ones((1, 3))}
    examples["population.weights"] = np.array([[1, 0.5, 0.5, 1]])
    return same(values[..., [0, 0, 1]] if "i" in symbol.per else values, **examples)
