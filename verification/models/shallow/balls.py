"""The paper's network and gradient descent, written out plainly in balls. It shares no code with the engine."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

import numpy as np

from lemmacheck.network import Step, Update, activations
from lemmacheck.verification.harness.arrays import Mask, Numbers
from lemmacheck.verification.harness.balls.arrays import balls, entrywise, from_user
from lemmacheck.verification.harness.balls.ball import Ball, maximum
from lemmacheck.verification.harness.balls.legality import require, whole
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.basic.loss_balls import BallLoss, Curve, sigmoid, softplus, users
from lemmacheck.verification.models.setting import schedule_in, setting_in
from lemmacheck.verification.models.shallow.state import Model, State

Matrix = list[list[Ball]]


def dot(first: Iterable[Ball], second: Iterable[Ball]) -> Ball:
    return sum((a * b for a, b in zip(first, second, strict=True)), Ball(0))


class BallSample(BallLoss):
    """The loss, the activation and the data of one instance."""

    def __init__(self, scope: Scope, part: str = "sample") -> None:
        self.scope, self.part = scope, part
        self.raw, self.y, self.sizes = map(self.read, ("sample.inputs", "sample.labels", "sample.counts"))
        require(all(whole(count, 1) for count in self.sizes), "every input must occur in the sample")
        if part != "sample":
            unseen = self.read("unseen.inputs")
            self.raw, self.y = unseen + self.raw, self.read("unseen.labels") + self.y
            replaced = [Ball(1), *[Ball(0)] * (len(unseen) - 1), self.sizes[0] - 1, *self.sizes[1:]]
            self.sizes = self.read("population.weights") if part == "population" else replaced
            require(part != "population" or all(size >= 0 for size in self.sizes), "a probability is negative")
        require(len(self.y) == len(self.raw), "each input needs a label")
        require(self.read("x_norm") >= 0, "x_norm must not be negative")
        self.stretch = [self.read("x_norm") / dot(x, x).sqrt() for x in self.raw]
        self.p = [size / sum(self.sizes) for size in self.sizes]

        self.inputs = balls([[[[c * stretch for c in x] for x, stretch in zip(self.raw, self.stretch, strict=True)]]])
        self.labels, self.repeats, self.shares = balls([[self.y]]), balls([[self.sizes]]), balls([[self.p]])

    @cached_property
    def same_inputs(self) -> Mask:
        def same(x: list[Ball], z: list[Ball]) -> bool:
            return x is z or (dot(x, z) > 0 and dot(x, z) ** 2 == dot(x, x) * dot(z, z))

        return np.array([[[[same(x, z) for z in self.raw] for x in self.raw]]])

    @cached_property
    def sigma(self) -> tuple[Curve, Curve]:
        activation = setting_in(self.scope).activation
        if activation.leak is not None:
            leak = Ball(activation.leak)
            return lambda z: maximum(z, leak * z), lambda z: Ball(1) if z >= 0 else leak
        if activation is activations.softplus:
            return softplus, sigmoid
        return users(activation.name, activation.value), users(activation.name, activation.slope)

    @cached_property
    def batch_shares(self) -> Numbers:
        size = setting_in(self.scope).optimiser.batch_size
        if not size:
            return self.shares
        ends, batches = list(accumulate(self.sizes)), self.read("sample.batches")
        require(len(batches) == self.read("T") + 1 and all(len(b) == size for b in batches), "a batch is missing")
        require(all(0 <= k < ends[-1] for batch in batches for k in batch), "a batch is not within the sample")
        spans = list(zip([0, *ends], ends, strict=False))
        return balls([[[Ball(sum(a <= k < b for k in batch)) / size for a, b in spans] for batch in batches]])


class BallModel(BallSample, Model):
    def __init__(self, scope: Scope, part: str = "sample") -> None:
        super().__init__(scope, part)
        require(all(abs(y) == 1 for y in self.y), "each input needs a label +-1")
        self.width, others = self.read("m"), self.read("net.pairs")
        pairs = [self.width / 2 - sum(others), *others]
        require(all(whole(count, 1) for count in pairs), "m must be even, and every row must hold a neuron")
        self.root, self.neurons = self.width.sqrt(), pairs * 2
        self.signs = np.repeat([1, -1], len(pairs))
        self.a = [int(sign) / self.root for sign in self.signs]
        self.m, self.counts = balls([[self.width]]), balls([[self.neurons]])

    @cached_property
    def _parts(self) -> list[tuple[list[Ball], list[Ball], Ball]]:
        """Each row of W1 as base + amount * normal, with base and normal rational so that ties stay exact."""
        parts = []
        for row, normal, offset in zip(*map(self.read, ("net.rows", "net.normals", "net.offsets")), strict=True):
            size = dot(normal, normal)
            along, amount = (dot(row, normal) / size, offset / (size.sqrt() * self.root)) if size else (0, Ball(0))
            parts.append(([w - along * v for w, v in zip(row, normal, strict=True)], normal, amount))
        return parts * 2

    @cached_property
    def origin(self) -> Numbers:
        return balls([[[[w + amount * v for w, v in zip(*pair, strict=True)] for *pair, amount in self._parts]]])

    @cached_property
    def _start(self) -> Matrix:
        return [[dot(base, x) + amount * dot(normal, x) for x in self.raw] for base, normal, amount in self._parts]

    def preactivations(self, moves: Matrix) -> Matrix:
        return [
            [(z + dot(move, x)) * stretch for z, x, stretch in zip(start, self.raw, self.stretch, strict=True)]
            for start, move in zip(self._start, moves, strict=True)
        ]

    def outputs(self, z: Matrix) -> list[Ball]:
        """Twins are subtracted first, which makes Phi(W1) exactly zero."""
        half, sigma = len(z) // 2, self.sigma[0]

        def pair(j: int, i: int) -> Ball:
            first, twin = z[j][i], z[j + half][i]
            return Ball(0) if first is twin else self.neurons[j] * (sigma(first) - sigma(twin))

        return [sum((pair(j, i) for j in range(half)), Ball(0)) / self.root for i in range(len(self.y))]

    def forward(self, moves: Matrix) -> tuple[Matrix, list[Ball]]:
        z, half = self.preactivations(moves), len(moves) // 2
        for j in range(half):
            if all(c.is_zero for c in moves[j] + moves[j + half]):
                z[j + half] = z[j]
        return z, self.outputs(z)

    def gradient(self, moves: Matrix, shares: list[Ball]) -> Matrix:
        """(3.2)."""
        z, outputs = self.forward(moves)
        output_gradient = [p * y * self.ell.slope(y * out) for p, y, out in zip(shares, self.y, outputs, strict=True)]
        rows = []
        for a, row in zip(self.a, z, strict=True):
            per_input = zip(output_gradient, row, self.stretch, strict=True)
            weights = [q * self.sigma[1](value) * stretch for q, value, stretch in per_input]
            rows.append([a * dot(weights, column) for column in zip(*self.raw, strict=True)])
        return rows

    def _total(self, values: Numbers) -> Numbers:
        return balls([[dot(self.neurons, np.sum(values, 1))]])

    def _steered(self, update: Update, step: Step) -> Numbers:
        return np.asarray(from_user(update.name, lambda: update.direction(step), exact=True))

    @cached_property
    def iterates(self) -> State:
        eta, steps, optimiser = self.read("eta"), self.read("T"), setting_in(self.scope).optimiser
        require(eta > 0 and whole(steps, 1), "eta must be positive, and T a whole number")
        shares, origin = self.batch_shares[0].tolist(), np.asarray(self.origin[0, 0])
        moves = velocity = origin * Ball(0)
        path, schedule, total = [moves], schedule_in(self.scope), self._total
        state: dict[str, Numbers] = {}
        for t in range(steps.floor()):
            step = np.array(self.gradient(moves.tolist(), shares[t if optimiser.batch_size else 0]))
            if optimiser.weight_decay:
                step = step + Ball(optimiser.weight_decay) * (origin + moves)
            velocity = Ball(optimiser.momentum) * velocity + step if optimiser.momentum else step
            size, direction = eta * schedule[t] if schedule else eta, velocity
            if update := optimiser.update:
                known = Step(balls(velocity), balls(origin + moves), t + 1, balls([[size]]), state, total, total)
                direction = self._steered(update, known)
            moves = moves - size * direction
            if optimiser.radius is not None:
                distance = dot(self.neurons, [dot(move, move) for move in moves]).sqrt()
                moves = moves / maximum(distance / Ball(optimiser.radius), 1)
            path.append(moves)
        return self.at(balls([path]))

    @cached_property
    def population(self) -> Model:
        return BallModel(self.scope, "population")

    @cached_property
    def neighbour(self) -> Model:
        return BallModel(self.scope, "neighbour")

    def at(self, moves: Numbers, steps: slice = slice(None)) -> State:
        return BallState(self, moves, steps)


class BallState(State):
    model: BallModel

    @cached_property
    def _forward(self) -> list[tuple[Matrix, list[Ball]]]:
        return [self.model.forward(moves) for moves in self.moves[0].tolist()]

    @cached_property
    def preactivations(self) -> Numbers:
        return balls([[z for z, _ in self._forward]])

    @cached_property
    def activations(self) -> Numbers:
        return entrywise(self.model.sigma[1], self.preactivations)

    @cached_property
    def outputs(self) -> Numbers:
        return balls([[outputs for _, outputs in self._forward]])

    @cached_property
    def gradients(self) -> Numbers:
        return balls([[self.model.gradient(moves, self.model.p) for moves in self.moves[0].tolist()]])
