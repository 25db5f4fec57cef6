"""Full-size instances: a real network, sample and run, beside the tiny ones of the search."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import parse_expression
from lemmacheck.network import Distribution, Loss, Network, Run, Sample, linearly_separable, logistic, noisy_xor, train
from lemmacheck.network.layer import project_rows
from lemmacheck.verification.harness.claims.genes import ABOVE
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.basic.loss_floats import FAMILY
from lemmacheck.verification.models.setting import PAPER
from lemmacheck.verification.models.shallow.floats import FloatModel
from lemmacheck.verification.models.shallow.quantities import AT_A_POINT, Quantity
from lemmacheck.verification.models.shallow.state import State

_CHUNK = 2**20
_RECORDED = {id(AT_A_POINT[name]): name for name in ("risk", "drift", "distance", "population_risk")}
_DEFAULTS = {"log_inv_delta": "log(10)", "R1": f"{ABOVE}*max(C_S/sqrt(m), D_inf)"}


@dataclass(frozen=True, eq=False)
class Example:
    """W* is W1 + reach * W_*, for the unit vector W_* with rows proportional to a_j * `direction` (rows or 1, d).

    `values` sets R1, log_inv_delta and the claim's free variables, as numbers or formulas.
    `merged_within` is the reach with which `net` was merged; no neuron may move that far. With `must_flip`, a run
    in which no activation ever flips is an error.
    """

    label: str
    net: Network
    sample: Sample
    _: KW_ONLY
    step_size: float
    steps: int
    direction: Any
    reach: float
    loss: Loss = logistic
    loss_scale: float = 1.0
    population: Distribution | None = None
    values: Mapping[str, float | str] = field(default_factory=dict)
    merged_within: float = np.inf
    must_flip: bool = False

    @cached_property
    def parameters(self) -> dict[str, Any]:
        net, sample, population = self.net, self.sample, self.population or self.sample
        if not net.symmetric or not any(self.loss is loss for loss in FAMILY):
            raise ValueError(
                f"{self.label} needs a symmetric network and a shipped loss. Pass other losses in a Setting."
            )
        half = len(net.signs) // 2
        order = np.arange(half)
        heaviest = int(np.argmax(net.shares[:half]))
        order[[0, heaviest]] = heaviest, 0  # row 0 takes what the others leave
        both = np.concatenate([order, order + half])
        plain = {
            "m": float(net.width),
            "net.pairs": net.counts[order[1:]].astype(float),
            "net.rows": net.weights[order],
            "net.normals": np.zeros_like(net.weights[:half]) if net.normals is None else net.normals[order],
            "net.offsets": np.zeros(half) if net.offsets is None else net.offsets[order],
            "sample.inputs": sample.inputs,
            "sample.labels": sample.labels.astype(int),
            "sample.counts": sample.counts.astype(float),
            "unseen.inputs": population.inputs,
            "unseen.labels": population.labels.astype(int),
            "population.weights": np.concatenate([population.shares, 0 * sample.shares]),
            "star.direction": (net.signs[:, None] * self.direction)[both],
            "reach": float(self.reach),
            "eta": float(self.step_size),
            "T": self.steps,
            "x_norm": 1.0,
            "loss_kind": [loss is self.loss for loss in FAMILY].index(True),
            "loss_scale": float(self.loss_scale),
            "loss_shift": 0.0,
            "loss_steepness": 1.0,
        }
        return {name: np.asarray(values)[None] for name, values in plain.items()}

    @cached_property
    def memory(self) -> dict[Any, Any]:
        """Runs and measurements, shared by the claims that are checked on this example."""
        return {}

    def scope(self, goal: Goal) -> Scope:
        def source(name: str, scope: Scope) -> Any:
            if name in self.parameters:
                return self.parameters[name]
            if name == "sample.batches":
                shape = (1, self.steps + 1, scope.setting.optimiser.batch_size or 0)
                return np.random.default_rng(self.steps).integers(self.sample.size, size=shape)
            value = self.values.get(name, _DEFAULTS.get(name))
            if isinstance(value, int | float):
                return np.array([float(value)])
            near = goal.free.get(name) if value is None else parse_expression(value)
            assert near is not None
            return scope.value(goal.expand(near)).max((1, 2, 3)) * (ABOVE if value is None else 1)

        scope = Scope([goal], source, [0])
        vars(scope)["example"] = self
        scope.view = ExampleModel(scope)
        return scope


class ExampleModel(FloatModel):
    """Never holds a whole trajectory: `train` records what it can, and the rest is measured a few steps at a time."""

    def _start(self, rows: Any, normals: Any, offsets: Any) -> Any:
        arrays = (self.directions, rows, normals, offsets)
        inputs, rows, normals, offsets = (array[0, 0] for array in arrays)
        return project_rows(inputs, rows, self.root.item(), normals, offsets)[None, None]

    def _shared(self, key: Any, compute: Callable[[], Any]) -> Any:
        scope = self.scope
        names = ("eta", "x_norm", "loss_kind", "loss_scale", "loss_shift", "loss_steepness")
        key = (key, id(scope.setting), *(scope[name].item() for name in names))
        if key not in scope.example.memory:
            scope.example.memory[key] = (compute(), scope.setting)  # keeping the setting keeps its id unique
        return scope.example.memory[key][0]

    @property
    def run(self) -> Run:
        scope, example = self.scope, self.scope.example

        def compute() -> Run:
            loss = scope.setting.loss or FAMILY[int(scope["loss_kind"].item())].rescaled(
                *(scope[f"loss_{part}"].item() for part in ("scale", "shift", "steepness"))
            )
            batches = None
            if scope.setting.optimiser.batch_size:
                batches = np.searchsorted(self.sizes[0].cumsum(), scope["sample.batches"][0, :-1], side="right")
            run = train(
                example.net,
                example.sample,
                loss,
                step_size=scope["eta"].item(),
                steps=example.steps,
                optimiser=scope.setting.optimiser,
                activation=scope.setting.activation,
                population=example.population,
                batches=batches,
            )
            farthest = max(run.drift.max(), scope["R1"].item() if example.merged_within < np.inf else 0)
            if farthest >= example.merged_within:
                raise ValueError(f"{example.label} was merged within {example.merged_within:g}, too close. Raise that.")
            if example.must_flip and scope.setting == PAPER and not (run.flips or self._ever_flips()):
                raise ValueError(f"No activation flipped on {example.label}. Put strata where the neurons move.")
            return run

        return self._shared("run", compute)

    def _ever_flips(self) -> bool:
        """A neuron on a kink goes back and forth, so it may end on the side where it began."""
        layer = self.layer
        return any((layer.gates(layer.change(moves)) != layer.gates(0.0)).any() for moves in self.path())

    def over_time(self, quantity: Quantity, *others: State) -> Any:
        name = _RECORDED.get(id(quantity))
        if name and self.scope["x_norm"].item() == 1:
            recorded = getattr(self.run, name)
            return (self.run.risk if recorded is None else recorded)[None]

        def compute() -> Any:
            path, size, parts, done = self.path(), max(1, _CHUNK // self.layer.start.size), [], 0
            while chunk := list(islice(path, size)):
                state = self.at(np.concatenate(chunk, axis=1) / self.root, slice(done, done := done + len(chunk)))
                parts.append(quantity.function(state, *others))
            return np.concatenate(parts, axis=1)

        return self._shared((quantity, self.scope["reach"].item() if others or quantity.custom else None), compute)


Examples = Callable[[int, str], Sequence[Example]]


def ordinary(seed: int, effort: str) -> list[Example]:
    """The runs that anyone would try first. They meet few hypotheses of the paper, and count only where they do."""
    rng = np.random.default_rng(seed)
    tasks = {"separable data": linearly_separable(16, 4, 0.3, rng), "2-XOR": noisy_xor(3)}
    return [
        Example(
            f"Gaussian W1 on {name}",
            Network.gaussian(64, data.inputs.shape[1], rng),
            data.draw(8, rng),
            step_size=step_size,
            steps=30,
            direction=np.eye(data.inputs.shape[1])[0],
            reach=5.0,
            population=data,
        )
        for (name, data), step_size in zip(tasks.items(), (1.0, 3.0), strict=True)
    ]
