"""Full-size instances: a real network, sample and run, beside the tiny ones of the search."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.bounds.formula import parse_expression
from lemmacheck.network import Distribution, Loss, Network, Run, Sample, linearly_separable, logistic, noisy_xor, train
from lemmacheck.network.layer import lengths, project_rows
from lemmacheck.verification.harness.arrays import Floats, Numbers, Values
from lemmacheck.verification.harness.claims.domain import TableCell
from lemmacheck.verification.harness.claims.genes import ABOVE
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import MAX_WORK
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.instances import free_variable
from lemmacheck.verification.models.basic.loss_family import FAMILY, HUBER, LOSS_NUMBERS
from lemmacheck.verification.models.setting import as_setting, setting_in
from lemmacheck.verification.models.shallow.floats import FloatModel
from lemmacheck.verification.models.shallow.state import Quantity, State

_CHUNK = 2**20  # pre-activations that are held at once
_DEFAULTS = {"log_inv_delta": "log(10)", "R1": f"{ABOVE}*max(C_S/sqrt(m), D_inf)"}
_OF_THE_RUN = ("eta", "x_norm", *LOSS_NUMBERS)  # the parameters that a hypothesis may solve for, and so change
Measured = TypeVar("Measured")


@dataclass(frozen=True, eq=False)
class Example:
    """W* is W1 + reach * W_*, for the unit vector W_* with rows proportional to a_j * `direction` (rows or 1, d).

    `values` sets R1, log_inv_delta and the claim's free variables, as numbers or formulas.
    No neuron may move as far as `merged_within`, which is the reach of a merged `net` by default. With `must_flip`, a
    run in which no activation ever flips is an error.
    """

    label: str
    net: Network
    sample: Sample
    _: KW_ONLY
    step_size: float
    steps: int
    direction: ArrayLike
    reach: float
    loss: Loss = logistic
    loss_scale: float = 1.0
    population: Distribution | None = None
    values: Mapping[str, float | str] = field(default_factory=dict)
    merged_within: float = np.inf
    must_flip: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.net, Network) and self.net.merging:
            object.__setattr__(self, "merged_within", min(self.merged_within, self.net.merging.reach))

    @property
    def kind(self) -> str:
        return self.net.kind

    def suits(self, goal: Goal) -> bool:
        if as_setting(goal.setting).structure:
            return False
        if goal.domain.name != "runs":
            raise ValueError(
                f"A claim over {goal.domain.name} would not use {self.label}: an Example is an instance of runs. "
                "Pass an Instance."
            )
        # Merging is exact for plain descent with a ReLU.
        return goal.setting.is_default or not (goal.setting.fixed or self.merged_within < np.inf)

    @cached_property
    def parameters(self) -> Values:
        net, sample, population = self.net, self.sample, self.population or self.sample
        if not net.symmetric or self.loss not in FAMILY:
            raise ValueError(
                f"{self.label} needs a symmetric network and a shipped loss. Pass other losses in a Setting."
            )
        half = len(net.signs) // 2
        order = np.arange(half)
        heaviest = int(np.argmax(net.shares[:half]))
        order[[0, heaviest]] = heaviest, 0  # row 0 takes what the others leave
        plain: dict[str, ArrayLike] = {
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
            "star.direction": (net.signs[:, None] * np.asarray(self.direction))[np.concatenate([order, order + half])],
            "reach": float(self.reach),
            "eta": float(self.step_size),
            "T": self.steps,
            "x_norm": 1.0,
            "loss_kind": FAMILY.index(self.loss),
            "loss_scale": float(self.loss_scale),
            "loss_shift": 0.0,
            "loss_steepness": 1.0,
            **HUBER,
        }
        return {name: np.asarray(values)[None] for name, values in plain.items()}

    @cached_property
    def memory(self) -> dict[Hashable, object]:
        """Runs and measurements, shared by the claims that are checked on this example."""
        return {}

    def supply(self, goal: Goal, name: str, scope: Scope) -> Numbers:
        if name in self.parameters:
            return self.parameters[name]
        if name == "sample.batches":
            shape = (1, self.steps + 1, setting_in(scope).optimiser.batch_size or 0)
            return np.random.default_rng(self.steps).integers(self.sample.size, size=shape)
        value = self.values.get(name, _DEFAULTS.get(name))
        if value is None:
            return free_variable(self.label, name, goal, scope)
        if isinstance(value, str):
            return scope.value(goal.expand(parse_expression(value))).max((1, 2, 3))
        return np.array([float(value)])

    def scope(self, goal: Goal, seed: int = 0) -> Scope:
        if as_setting(goal.setting).structure:
            raise ValueError(f"{self.label} is a run of the paper's network, and not of one under {goal.setting}.")
        return Scope([goal], partial(self.supply, goal), [0], view_of=lambda scope: ExampleModel(scope, self))

    def columns(self, scope: Scope) -> Mapping[str, TableCell]:
        trained = "eta" in scope.parameters and not setting_in(scope).schedule
        flips = float(cast(ExampleModel, scope.view).run.flips) if trained else None
        sizes = {"m": float(self.net.width), "n": float(self.sample.size), "T": self.steps}
        return {"W1": self.kind, **sizes, "flips": flips}

    def confirmable(self, scope: Scope) -> Values | None:
        small = self.net.weights.size * len(self.sample.inputs) * self.steps <= MAX_WORK
        return {**self.parameters, **scope.parameters} if small else None


class ExampleModel(FloatModel):
    """Never holds a whole trajectory: `train` records what it can, and the rest is measured a few steps at a time."""

    def __init__(self, scope: Scope, example: Example, part: str = "sample") -> None:
        super().__init__(scope, part)
        self.example = example

    def on(self, part: str) -> FloatModel:
        return ExampleModel(self.scope, self.example, part)

    def _start(self, rows: Floats, normals: Floats, offsets: Floats) -> Floats:
        inputs, root = self.directions[0, 0], self.root.item()
        return project_rows(inputs, rows[0, 0], root, normals[0, 0], offsets[0, 0])[None, None]

    def _shared(self, key: Hashable, compute: Callable[[], Measured]) -> Measured:
        """A user's function may be edited between two checks, so nothing that ran one is kept."""
        setting = setting_in(self.scope)
        memory = self._own_memory if setting.own else self.example.memory
        key = (key, *setting.options, *(self.scope[name].item() for name in _OF_THE_RUN))
        if key not in memory:
            memory[key] = compute()
        return cast(Measured, memory[key])

    @cached_property
    def _own_memory(self) -> dict[Hashable, object]:
        return {}

    @property
    def run(self) -> Run:
        return self._shared("run", self._train)

    def _train(self) -> Run:
        scope, example, setting = self.scope, self.example, setting_in(self.scope)
        batches = None
        if setting.optimiser.batch_size:
            batches = np.searchsorted(self.sizes[0].cumsum(), scope["sample.batches"][0, :-1], side="right")
        run = train(
            example.net,
            example.sample,
            self.single_loss,
            step_size=scope["eta"].item(),
            steps=example.steps,
            optimiser=setting.optimiser,
            activation=setting.activation,
            population=example.population,
            batches=batches,
        )
        if example.merged_within < np.inf and max(run.drift.max(), self._radius) >= example.merged_within:
            raise ValueError(f"{example.label} was merged within {example.merged_within:g}, too close. Raise that.")
        if example.must_flip and setting.is_default and not (run.flips or self._ever_flips()):
            raise ValueError(f"No activation flipped on {example.label}. Put strata where the neurons move.")
        return run

    @property
    def _radius(self) -> float:
        """R1, which bounds the rows of W* too. Only those matter if the merging kept the count of neurons at R1."""
        radius, merging = self.scope["R1"].item(), self.example.net.merging
        return lengths(self.point("star").moves).max() if merging and radius in merging.radii else radius

    def _ever_flips(self) -> bool:
        """A neuron on a kink goes back and forth, so it may end on the side where it began."""
        layer = self.layer
        return any((layer.gates(layer.change(moves)) != layer.gates(0.0)).any() for moves in self.path())

    def over_time(self, quantity: Quantity, *others: State) -> Numbers:
        if quantity.recorded and self.scope["x_norm"].item() == 1 and not setting_in(self.scope).schedule:
            recorded = getattr(self.run, quantity.recorded)
            return (self.run.risk if recorded is None else recorded)[None]  # with no population, it is the sample
        if quantity.custom:
            return self._in_chunks(quantity, *others)
        reach = self.scope["reach"].item() if others else None
        return self._shared((quantity, reach), lambda: self._in_chunks(quantity, *others))

    def _in_chunks(self, quantity: Quantity, *others: State) -> Numbers:
        path, at_once = self.path(), max(1, _CHUNK // self.layer.start.size)
        parts, done = [], 0
        while chunk := list(islice(path, at_once)):
            state = self.at(np.concatenate(chunk, axis=1) / self.root, slice(done, done + len(chunk)))
            parts.append(quantity.function(state, *others))
            done += len(chunk)
        return np.concatenate(parts, axis=1)


def ordinary(seed: int, effort: str) -> list[Example]:
    """The runs that anyone would try first. They meet few hypotheses of the paper, and count only where they do."""
    rng = np.random.default_rng(seed)
    tasks = {"separable data": linearly_separable(points=16, dim=4, margin=0.3, seed=rng), "2-XOR": noisy_xor(dim=3)}
    return [
        Example(
            f"Gaussian W1 on {name}",
            Network.gaussian(width=64, dim=data.inputs.shape[1], seed=rng),
            data.draw(n=8, seed=rng),
            step_size=step_size,
            steps=30,
            direction=np.eye(data.inputs.shape[1])[0],
            reach=5.0,
            population=data,
        )
        for (name, data), step_size in zip(tasks.items(), (1.0, 3.0), strict=True)
    ]
