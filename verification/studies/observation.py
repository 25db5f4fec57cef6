"""The least width at which a claim's conclusions are seen to hold, on Gaussian networks and one given sample."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import repeat
from typing import NamedTuple, TypeAlias

import numpy as np

from lemmacheck.bounds.formula import names
from lemmacheck.network import Network, logistic
from lemmacheck.network.arrays import Floats, PerInput, PerStep, Weights
from lemmacheck.network.descent import iterates
from lemmacheck.network.fast.blocks import blocks
from lemmacheck.network.layer import length
from lemmacheck.network.margin import TangentModel
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import TOLERANCE, Trial

# The budget counts multiplications and not seconds, so that the answer is the same on every machine.
LARGEST_ARRAY = 2**24  # entries, which take 128 MB
WORK = 2e11  # multiplications at one width and effort 1; tuned so that `applies` takes tens of seconds
INPUTS_COST = 16  # passing over the inputs takes as long as this many neurons
GATES_COST = 20  # and the gates as long as this many dimensions
REFERENCE_PRODUCTS = 5  # matrix products, or their equal, to draw a network, build W* and measure its losses
STEP_PRODUCTS = 2  # one for the outputs, and one for the gradient

Value: TypeAlias = float | Callable[[], Floats]  # a number, or a way to measure an array (1, t, j, i)


class Trajectory(NamedTuple):
    """The symbols that need a run, under their names in formulas."""

    risk: PerStep
    drift: PerStep
    gap: PerStep


class Observed(NamedTuple):
    held_at: int | None  # the first power of two at which every goal held on every seed
    tried_up_to: int  # the widest that was decided, or 0


def scope_with(goal: Goal, values: Mapping[str, Value]) -> tuple[Goal, Scope]:
    """The goal without its hypotheses, under the logistic loss, and a scope in which symbols have these values."""

    def reading(value: Value) -> Callable[[Scope], Floats]:
        return lambda _: value() if callable(value) else np.full((1, 1, 1, 1), float(value))

    known = goal.domain.symbols
    symbols = {name: replace(known[name], measure=reading(value)) for name, value in values.items() if name in known}
    symbols["ell"] = replace(known["ell"], measure=lambda _, margin: logistic.value(margin))
    goal = replace(goal, domain=replace(goal.domain, symbols={**known, **symbols}), given=())
    instance = {name: np.array([float(value)]) for name, value in values.items() if not callable(value)}
    return goal, Scope.of(goal, instance)


@dataclass(frozen=True)
class Draw:
    """A Gaussian network, and its copy W* of an infinite-width model. Nothing is measured until a formula needs it."""

    model: TangentModel
    radius: float | None  # what |W* - W1| is scaled to
    net: Network
    step_size: float
    steps: int

    @cached_property
    def star(self) -> Weights:
        """sqrt(m) (W* - W1)."""
        moves = self.model.moves(self.net)
        return moves if self.radius is None else moves * self.radius / (length(moves, self.net.shares) or 1)

    @cached_property
    def star_losses(self) -> PerInput:
        points = self.model.points
        outputs = np.zeros(len(points.inputs))
        for rows in blocks(len(self.star), len(points.inputs)):
            layer = self.net.layer(points.inputs, rows=rows)
            outputs += layer.outputs(layer.change(self.star[rows]))
        return logistic.value(points.labels * outputs)

    @cached_property
    def run(self) -> Trajectory:
        """By the plain loop, since `train` does not record the gap to a reference model."""
        points, net = self.model.points, self.net
        layer, origin, batches = net.layer(points.inputs), net.root * net.weights, repeat(points.shares)
        path = iterates(layer, origin, points.labels, batches, logistic.slope, self.step_size, self.steps)
        run = Trajectory(*np.empty((3, self.steps + 1)))
        for t, (moves, margins) in enumerate(path):
            run.risk[t] = points.shares @ logistic.value(margins)
            run.drift[t] = np.linalg.norm(moves, axis=1).max() / net.root
            run.gap[t] = length(moves - self.star, net.shares)
        return run

    def values(self) -> dict[str, Value]:
        def over_time(name: str) -> Floats:
            return getattr(self.run, name).reshape(1, -1, 1, 1)

        return {
            "m": self.net.width,
            "distance_star": float(length(self.star, self.net.shares)),
            "risk_star": float(self.model.points.shares @ self.star_losses),
            "loss_star": lambda: self.star_losses.reshape(1, 1, 1, -1),
            **{name: partial(over_time, name) for name in Trajectory._fields},
        }


def least_width_held(
    goals: Sequence[Goal],
    values: Mapping[str, float],
    model: TangentModel,
    radius: float | None,
    seeds: int,
    effort: float,
) -> Observed:
    """Double the width until every goal holds on every seed, or the budget ends. Goals that need no run come first."""
    n, dim = model.points.inputs.shape
    steps = int(values["T"])
    trained = [goal for goal in goals if {*Trajectory._fields} & {*names(goal.conclusion)}]
    untrained = [goal for goal in goals if goal not in trained]

    def hold(chosen: Sequence[Goal], width: int) -> bool:
        for seed in range(seeds if chosen else 0):
            draw = Draw(model, radius, Network.gaussian(width, dim, seed), values["eta"], steps)
            for each in chosen:
                goal, scope = scope_with(each, {**values, **draw.values()})
                if not Trial(scope).slack(goal)[0] >= -TOLERANCE:  # NaN does not hold
                    return False
        return True

    def affordable(width: int, products: int, columns: int) -> bool:
        work = seeds * products * (width + INPUTS_COST) * n * (dim + GATES_COST)
        return work <= effort * WORK and width * columns <= LARGEST_ARRAY

    decided, width = 0, 2
    while affordable(width, REFERENCE_PRODUCTS, dim):
        if hold(untrained, width):
            if trained and not affordable(width, STEP_PRODUCTS * steps, n):
                break
            if hold(trained, width):
                return Observed(width, width)
        decided, width = width, 2 * width
    return Observed(None, decided)
