"""The least width at which a claim's conclusions are seen to hold, on Gaussian networks and one given sample."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import names
from lemmacheck.network import Network, logistic
from lemmacheck.network.blocks import blocks
from lemmacheck.network.descent import iterates
from lemmacheck.network.layer import length
from lemmacheck.network.margin import TangentModel
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import TOLERANCE, Trial

LARGEST = 2**24  # entries in one array
WORK = 2e11  # multiplications at one width, at effort 1
ALONG_THE_RUN = ("risk", "drift", "gap")


def scope_with(goal: Goal, values: Mapping[str, Any]) -> tuple[Goal, Scope]:
    """The goal without its hypotheses, under the logistic loss. Each value is a number, or a function for an array."""

    def reading(value: Any) -> Callable[[Scope], Any]:
        return lambda _: value() if callable(value) else np.full((1, 1, 1, 1), float(value))

    known = goal.domain.symbols
    symbols = {name: replace(known[name], measure=reading(value)) for name, value in values.items() if name in known}
    symbols["ell"] = replace(known["ell"], measure=lambda _, margin: logistic.value(margin))
    goal = replace(goal, domain=replace(goal.domain, symbols=known | symbols), given=())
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
    def star(self) -> Any:
        moves = self.model.moves(self.net)
        return moves if self.radius is None else moves * self.radius / (length(moves, self.net.shares) or 1)

    @cached_property
    def star_losses(self) -> Any:
        points, outputs = self.model.points, 0.0
        for rows in blocks(len(self.star), len(points.inputs)):
            layer = self.net.layer(points.inputs, rows=rows)
            outputs += layer.outputs(layer.change(self.star[rows]))
        return logistic.value(points.labels * outputs)

    @cached_property
    def run(self) -> Any:
        """ALONG_THE_RUN at each step. `train` does not record the gap to a reference model."""
        points, net, rows = self.model.points, self.net, []
        layer, origin, batches = net.layer(points.inputs), net.root * net.weights, repeat(points.shares)
        for moves, margins in iterates(
            layer, origin, points.labels, batches, logistic.slope, self.step_size, self.steps
        ):
            drift = np.linalg.norm(moves, axis=1).max() / net.root
            rows.append((points.shares @ logistic.value(margins), drift, length(moves - self.star, net.shares)))
        return dict(zip(ALONG_THE_RUN, np.transpose(rows).reshape(3, 1, -1, 1, 1), strict=True))

    def values(self) -> dict[str, Any]:
        return {
            "m": self.net.width,
            "distance_star": length(self.star, self.net.shares),
            "risk_star": self.model.points.shares @ self.star_losses,
            "loss_star": lambda: self.star_losses.reshape(1, 1, 1, -1),
            **{name: lambda name=name: self.run[name] for name in ALONG_THE_RUN},
        }


def least_width_held(
    goals: Sequence[Goal],
    values: Mapping[str, float],
    model: TangentModel,
    radius: float | None,
    seeds: int,
    effort: float,
) -> tuple[int | None, int]:
    """The first power of two at which every goal holds on every seed, or None; and the widest that was decided."""
    (n, dim), steps = model.points.inputs.shape, int(values["T"])
    trained = [goal for goal in goals if {*ALONG_THE_RUN} & {*names(goal.conclusion)}]

    def hold(chosen: Sequence[Goal], width: int) -> bool:
        for seed in range(seeds if chosen else 0):
            draw = Draw(model, radius, Network.gaussian(width, dim, seed), values["eta"], steps)
            for each in chosen:
                goal, scope = scope_with(each, {**values, **draw.values()})
                if not Trial(scope).slack(goal)[0] >= -TOLERANCE:
                    return False
        return True

    def affordable(width: int, products: int, columns: int) -> bool:
        # Passing over the inputs costs as much as 16 neurons, and the gates as much as 20 dimensions.
        return seeds * products * (width + 16) * n * (dim + 20) <= effort * WORK and width * columns <= LARGEST

    width = 2
    while affordable(width, 5, dim):
        if hold([goal for goal in goals if goal not in trained], width):
            if trained and not affordable(width, 2 * steps, n):
                break
            if hold(trained, width):
                return width, width
        width *= 2
    return None, width // 2 if width > 2 else 0
