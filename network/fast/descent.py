"""One run of training: step the rows that can flip, fold the others, and record every iterate."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lemmacheck.network.activations import relu
from lemmacheck.network.blocks import ENTRIES, blocks
from lemmacheck.network.data import Points
from lemmacheck.network.drift import unfold
from lemmacheck.network.folding import Fold, Folder, Tube
from lemmacheck.network.layer import length
from lemmacheck.network.losses import Loss
from lemmacheck.network.optimisers import Optimiser
from lemmacheck.network.rows import Passes, Rows


class Descent:
    """Runs when constructed, and leaves the last iterate in `rows.moves`.

    `inputs` are the sample's n, then those that only the population has. `sets` pairs the sample, and any population,
    with the places of its points among them. `batches` yields each step's shares; None is the full sample.
    """

    def __init__(
        self,
        rows: Rows,
        inputs: Any,
        sets: list[tuple[Points, Any]],
        loss: Loss,
        step_size: float,
        steps: int,
        optimiser: Optimiser,
        batches: Iterator[Any] | None,
    ) -> None:
        self.inputs, self.sets, self.sample, self.n = inputs, sets, sets[0][0], len(sets[0][0].inputs)
        self.loss, self.step_size, self.optimiser, self.batches = loss, step_size, optimiser, batches
        self.risks, (self.drift, self.distance) = np.empty((len(sets), steps + 1)), np.empty((2, steps + 1))
        self.initial = np.zeros(len(inputs)) if rows.direct else rows.net.initial_outputs(inputs, rows.activation)
        self.done = 0  # iterates recorded
        self.signed = self.sample.shares * self.sample.labels
        self.pulls: list[Any] = []  # of the last two steps
        self.caution = 1.0  # widens the tubes after one was left early
        plain = not (optimiser.momentum or optimiser.weight_decay or batches) and optimiser.radius is None
        if plain and rows.activation is relu and self.n <= 1024 and self.n * len(inputs) <= 2**22:
            self.folder = Folder(inputs, self.n)
            if rows.direct and rows.net.symmetric:
                self.foresee(rows)
            else:
                self.step(rows, None, min(2, steps + 1))
            self.advance(rows, None, steps + 1)
        else:
            self.step(rows, None, steps + 1)

    def pull(self, outputs: Any) -> Any:
        """y_i l'(y_i Phi_i) times each point's share of this step's batch: (n,)."""
        labels = self.sample.labels
        return (next(self.batches) * labels if self.batches else self.signed) * self.loss.slope(labels * outputs)

    def foresee(self, rows: Rows) -> None:
        """Spare the first plan two steps on every row: where Phi(W1) = 0, a few rows tell how the run starts."""
        layer, first = rows.net.layer(self.sample.inputs, rows=rows.some), self.pull(np.zeros(self.n))
        outputs = layer.outputs(layer.change(layer.gradient(0.0, -self.step_size * first))) / layer.shares.sum()
        turn = self.pull(outputs) - first
        self.pulls = [first - 2 * turn, first - turn]

    def advance(self, rows: Rows, fold: Fold | None, end: int) -> list[Any]:
        """Record iterates until there are `end`, or until `fold` stops holding. Give the push after each, if folded."""
        path = [np.zeros(self.n)]
        while self.done < end and (not fold or self.folder.holds(fold, path[-1])):
            here, steps = fold and fold.at(path[-1]), min(end - self.done, 2**21 // self.n)
            if len(rows) * len(self.inputs) < ENTRIES // 8:
                leg = self.step(rows, here, end)
            elif plan := self.folder.plan(rows, -self.step_size * np.array(self.pulls), self.caution, steps):
                leg = self.window(rows, here, *plan)
            else:
                leg = self.step(rows, here, min(end, self.done + 32 + self.done // 2))
            if fold:
                path.extend(path[-1] + np.array(leg))
        return path[1:]

    def window(self, rows: Rows, outer: Fold | None, tube: Tube, steps: int) -> list[Any]:
        """Fold the rows that are safe inside the tube, advance the rest, and unfold."""
        fold, far, bits = self.folder.fold(rows, tube)
        first, near = self.done, rows.take(np.flatnonzero(~far))
        fold = replace(fold, outputs=fold.outputs - Passes(near, self.inputs, observed=True).forward(near.moves))
        path = self.advance(near, fold + outer, first + steps)
        early = len(path) < steps / 2 and not self.folder.inside(tube, path[-1])
        self.caution = 4 * self.caution if early else max(self.caution / 1.5, 1)
        moves = near.moves
        del near
        unfold(rows, far, bits, self.sample.inputs, np.array([0 * path[0], *path]), self.drift[first : self.done])
        rows.moves[~far] = moves
        return path

    def step(self, rows: Rows, fold: Fold | None, end: int) -> list[Any]:
        """`advance`, by the optimiser's own update on every one of these rows."""
        n, first = self.n, self.done
        passes = Passes(rows, self.inputs[:n])
        observer = Passes(rows, self.inputs[n:], observed=True) if len(self.inputs) > n else None
        base = self.initial[:n] + (fold.outputs[:n] if fold else 0)
        push = np.zeros(n)
        path: list[Any] = []
        pending: list[Any] = []
        room = min(1 + (end - first) // 2, 64, 4 * ENTRIES // (rows.moves.size + len(self.inputs)))
        optimiser = self.optimiser
        update = optimiser.rule(
            self.step_size, lambda: rows.net.root * rows.weights, lambda moves: length(moves, rows.shares)
        )
        for t in range(first + 1, end + 1):
            outputs = base + passes.forward(rows.moves)
            if fold:
                outputs += fold.gram[:n] @ push
            pending.append((rows.moves, outputs, push))
            if (len(pending) >= room or t == end) and not self.record(rows, fold, observer, pending, first):
                return path[: self.done - first]
            if t == len(self.drift):
                return [*path, push]
            self.pulls = [*self.pulls[-1:], pull := self.pull(outputs)]
            if fold:
                path.append(push := push - self.step_size * pull)
            if optimiser.momentum or optimiser.weight_decay or optimiser.radius is not None:
                rows.moves = update(rows.moves, passes.gradient(rows.moves, pull))
            else:  # NumPy works in the gradient's memory
                rows.moves = passes.gradient(rows.moves, pull) * -self.step_size + rows.moves
        return path

    def record(self, rows: Rows, fold: Fold | None, observer: Passes | None, pending: list[Any], first: int) -> bool:
        """Summarise the pending iterates in one batch. If one has left the fold, go back to it and return False."""
        moves, outputs, pushes = (np.array(part) if part[1:] else part[0][None] for part in zip(*pending, strict=True))
        pending.clear()
        valid = self.folder.holds(fold, pushes) if fold else np.ones(len(moves), bool)
        valid[0] |= self.done == first  # `advance` has checked it
        if not valid.all():
            count = valid.argmin()
            rows.moves, moves, outputs, pushes = moves[count], moves[:count], outputs[:count], pushes[:count]
        times = slice(self.done, self.done + len(moves))
        self.done = times.stop
        squares, folded = np.einsum("tjk,tjk->tj", moves, moves), fold and fold.at(pushes)
        self.drift[times] = np.sqrt(squares.max(axis=1, initial=0))
        self.distance[times] = np.sqrt(np.maximum(squares @ rows.shares + (folded.square if folded else 0), 0))
        if observer:
            parts = blocks(len(moves), 1 + len(rows) * len(observer.inputs), least=1)
            rest = self.initial[self.n :] + np.vstack([observer.forward(moves[part]) for part in parts])
            outputs = np.hstack([outputs, rest + folded.outputs[:, self.n :] if folded else rest])
        for risk, (points, where) in zip(self.risks, self.sets, strict=True):
            risk[times] = self.loss.value(points.labels * outputs[:, where]) @ points.shares
        return bool(valid.all())
