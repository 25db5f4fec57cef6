"""A full-size run on the data of an Example, with a random draw of the setting's network in place of its own."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from lemmacheck.network import Network
from lemmacheck.network.memory import require_memory
from lemmacheck.network.validation import even_width
from lemmacheck.verification.harness.arrays import Numbers, Values
from lemmacheck.verification.harness.claims.domain import TableCell
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.dense.counting import COUNTS
from lemmacheck.verification.models.dense.layout import Layout, twins, unit
from lemmacheck.verification.models.dense.spaces import drawn_direction, drawn_layer
from lemmacheck.verification.models.setting import Setting, as_setting
from lemmacheck.verification.models.shallow.examples import Example

_COPIES = 8  # of the weights and the pre-activations at every step, that a formula may hold at once


def require_width(setting: Setting, m: int) -> None:
    if twins(setting):
        even_width(m)


def require_room(setting: Setting, m: int, d: int, inputs: int, steps: int, at_once: int = 1) -> None:
    """A run of such a network is held whole."""
    layout, what = Layout(setting, m, d), f"Under {setting}, m = {m:g} with T = {steps}"
    weights = _COPIES * at_once * (steps + 1) * layout.shape[0] * layout.shape[1]
    require_memory(weights, what, "pass smaller widths or fewer steps")  # counting the units builds a network
    require_memory(weights + _COPIES * at_once * (steps + 1) * layout.units * inputs, what, "pass smaller widths")


def _scaled(net: Network, scale: float) -> Network:
    offsets = None if net.offsets is None else scale * net.offsets
    return Network(scale * net.weights, net.signs, net.counts, net.kind, net.normals, offsets)


@dataclass(frozen=True)
class OnAnyNetwork:
    """Under the paper's network it is the Example, at the setting's scale of W1.

    Under any other, W_* is minus the gradient at W1. With classes, the labels -1 and +1 are the classes 0 and 1.
    """

    example: Example

    @property
    def label(self) -> str:
        return self.example.label

    @property
    def kind(self) -> str:
        return self.example.kind

    def suits(self, goal: Goal) -> bool:
        return self.example.suits(goal) or bool(as_setting(goal.setting).structure)

    def scope(self, goal: Goal, seed: int = 0) -> Scope:
        example, setting, rng = self.example, as_setting(goal.setting), np.random.default_rng(seed)
        require_width(setting, example.net.width)
        if not setting.structure:
            if setting.init_scale != 1:
                example = replace(example, net=_scaled(example.net, setting.init_scale))
            return example.scope(goal, seed)
        inputs, d = example.sample.inputs.shape
        require_room(setting, example.net.width, d, inputs, example.steps)
        task = replace(example, net=Network.gaussian(2, d, seed), direction=np.ones(d))  # supplies all but the network

        def supply(name: str, scope: Scope) -> Numbers:
            kind, _, layer = name.partition(".")
            if name == "m":
                return np.array([float(example.net.width)])
            if name == COUNTS:
                return np.ones((1, example.net.width // unit(setting) - 1))
            if kind in ("net", "star"):
                return (drawn_layer if kind == "net" else drawn_direction)(layer)(rng, scope)
            if name == "field.shares":
                return example.sample.shares[None]
            values = task.supply(goal, name, scope)
            return np.maximum(values, 0) if setting.classes and layer == "labels" else values

        scope = Scope([goal], supply, [0])
        for name in goal.domain.parameters:  # in one order, so that W1 does not depend on the formulas
            if name.startswith("net."):
                scope[name]
        return scope

    def columns(self, scope: Scope) -> Mapping[str, TableCell]:
        if not as_setting(scope.setting).structure:
            return self.example.columns(scope)
        return {"m": float(self.example.net.width), "n": float(self.example.sample.size), "T": self.example.steps}

    def confirmable(self, scope: Scope) -> Values | None:
        return None if as_setting(scope.setting).structure else self.example.confirmable(scope)
