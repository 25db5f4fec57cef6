"""The least width at which a claim's conclusions are seen to hold, on Gaussian networks and one given sample."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from lemmacheck.bounds.formula import names
from lemmacheck.network import Network, Run, Sample, logistic, train
from lemmacheck.network.arrays import Floats, PerInput, Weights
from lemmacheck.network.fast.blocks import blocks
from lemmacheck.network.layer import length
from lemmacheck.network.margin import TangentModel
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.shallow.examples import Example

# The budget counts multiplications and not seconds, so that the answer is the same on every machine.
LARGEST_ARRAY = 2**24  # entries, which take 128 MB
WORK = 2e11  # multiplications at one width and effort 1; tuned so that `applies` takes tens of seconds at most
INPUTS_COST = 16  # passing over the inputs takes as long as this many neurons
GATES_COST = 20  # and the gates as long as this many dimensions
REFERENCE_PRODUCTS = 5  # matrix products, or their equal, to draw a network, build W* and measure its losses
STEP_PRODUCTS = 2  # one for the outputs, and one for the gradient
EXAMPLE_COST = 8  # times as much, for a symbol that is measured on whole iterates

# What a Draw measures quickly, under the names in formulas. Any other symbol is measured on its Example.
OF_THE_REFERENCE = ("distance_star", "risk_star", "loss_star")
RECORDED = ("risk", "drift", "distance", "gap")
FUNCTIONS = ("sum_before", "mean_t", "last", "ell")

Value: TypeAlias = float | Callable[[], Floats]  # a number, or a way to measure an array (1, t, j, i)


class Observed(NamedTuple):
    held_at: int | None  # the first power of two at which every goal held on every seed
    tried_up_to: int  # the widest that was decided, or 0


def scope_with(goal: Goal, values: Mapping[str, Value]) -> tuple[Goal, Scope]:
    """The goal without its hypotheses, under the logistic loss, and a scope in which symbols have these values."""

    def reading(value: Value) -> Callable[[Scope], Floats]:
        return lambda _: value() if callable(value) else np.full((1, 1, 1, 1), float(value))

    known = goal.domain.symbols
    measures: dict[str, Callable[..., Floats]] = {name: reading(values[name]) for name in values.keys() & known}
    measures["ell"] = lambda _, margin: logistic.value(margin)
    symbols = {
        name: replace(known[name], measure=measure, cancelled=None, inherited=None)
        for name, measure in measures.items()
    }
    goal = replace(goal, domain=replace(goal.domain, symbols={**known, **symbols}), given=())
    instance = {name: np.array([float(value)]) for name, value in values.items() if not callable(value)}
    return goal, Scope.of(goal, instance)


@dataclass(frozen=True)
class Draw:
    """A Gaussian network, and its copy W* of an infinite-width model. Nothing is measured until a formula needs it."""

    sample: Sample
    model: TangentModel
    radius: float | None  # what |W* - W1| is scaled to
    net: Network
    limits: Mapping[str, float]  # the symbols that are the same at every width

    @cached_property
    def half(self) -> Weights:
        """The first half of sqrt(m) (W* - W1). A neuron's twin moves the opposite way."""
        moves = self.model.moves(self.net, self.net.width // 2)
        if self.radius is not None:
            moves *= self.radius / (_length_with_twins(moves) or 1)
        return moves

    @cached_property
    def star_losses(self) -> PerInput:
        inputs = self.sample.inputs
        outputs = np.zeros(len(inputs))
        for rows in blocks(len(self.half), len(inputs)):
            layer = self.net.layer(inputs, rows=rows)
            change = layer.change(self.half[rows])
            outputs += layer.outputs(change) - layer.outputs(-change)
        return logistic.value(self.sample.labels * outputs)

    @cached_property
    def run(self) -> Run:
        star = np.vstack([self.half, -self.half])
        return train(self.net, self.sample, step_size=self.limits["eta"], steps=int(self.limits["T"]), reference=star)

    @cached_property
    def example(self) -> Example:
        reach = _length_with_twins(self.half)
        return Example(
            "Your sample",
            self.net,
            self.sample,
            step_size=self.limits["eta"],
            steps=int(self.limits["T"]),
            direction=np.vstack([self.half, self.half]),
            reach=reach,
            values={**self.limits, "log_inv_delta": -np.log(self.limits["delta"])},
        )

    def values(self) -> dict[str, Value]:
        def over_time(name: str) -> Floats:
            return getattr(self.run, name).reshape(1, -1, 1, 1)

        return {
            **self.limits,
            "m": self.net.width,
            "distance_star": lambda: np.full((1, 1, 1, 1), _length_with_twins(self.half)),
            "risk_star": lambda: np.full((1, 1, 1, 1), self.sample.shares @ self.star_losses),
            "loss_star": lambda: self.star_losses.reshape(1, 1, 1, -1),
            **{name: partial(over_time, name) for name in RECORDED},
        }

    def holds(self, goal: Goal) -> bool:
        """Whatever its hypotheses say. A side that is not finite does not hold."""
        if _is_quick(goal, self.limits):
            goal, scope = scope_with(goal, self.values())
        else:
            goal = replace(goal, given=())
            scope = self.example.scope(goal)
        with np.errstate(all="ignore"):
            return bool(Trial(scope).outcome(goal).passed[0])


def _length_with_twins(half: Weights) -> float:
    return float(length(half, np.full(len(half), 1 / len(half))))


def _is_quick(goal: Goal, limits: Mapping[str, float]) -> bool:
    """Whether `Draw.values` has all that the conclusion needs."""
    quick = {*limits, "m", "pi", *OF_THE_REFERENCE, *RECORDED, *FUNCTIONS}
    return goal.setting.is_default and {*names(goal.conclusion)} <= quick


def _in_its_span(sample: Sample) -> Sample:
    """The same inputs in fewer coordinates. A Gaussian row is Gaussian in any, and moves only along the inputs."""
    inputs = sample.inputs[:, sample.inputs.any(axis=0)]
    if len(inputs) < inputs.shape[1]:
        inputs = np.linalg.qr(inputs.T).R.T
    return Sample(inputs, sample.labels, sample.counts)


def _trains(goal: Goal) -> bool:
    return any("t" in goal.measured[name].per for name in names(goal.conclusion) if name in goal.measured)


def least_width_held(
    goals: Sequence[Goal],
    sample: Sample,
    values: Mapping[str, float],
    model: TangentModel,
    radius: float | None,
    seeds: int,
    effort: float,
) -> Observed:
    """Double the width until every goal holds on every seed, or the budget ends. Goals that need no run come first."""
    steps = int(values["T"])
    trained = [goal for goal in goals if _trains(goal)]
    untrained = [goal for goal in goals if goal not in trained]
    quick = all(_is_quick(goal, values) for goal in goals)
    if quick:
        sample = _in_its_span(sample)
        model = replace(model, points=sample)
    n, dim = sample.inputs.shape
    by_step_and_neuron = any({"t", "j"} <= {*symbol.per} for goal in trained for symbol in goal.measured.values())

    def hold(chosen: Sequence[Goal], width: int) -> bool:
        networks = (Network.gaussian(width, dim, seed) for seed in range(seeds if chosen else 0))
        return all(all(map(Draw(sample, model, radius, net, values).holds, chosen)) for net in networks)

    def affordable(width: int, products: int, columns: int) -> bool:
        work = seeds * products * (width + INPUTS_COST) * n * (dim + GATES_COST) * (1 if quick else EXAMPLE_COST)
        return work <= effort * WORK and width * columns <= LARGEST_ARRAY

    decided, width = 0, 2
    while affordable(width, REFERENCE_PRODUCTS, dim if quick else max(n, dim)):
        if hold(untrained, width):
            if trained and not affordable(width, STEP_PRODUCTS * steps, n * steps if by_step_and_neuron else n):
                break
            if hold(trained, width):
                return Observed(width, width)
        decided, width = width, 2 * width
    return Observed(None, decided)
