"""One run of training: step the rows that can flip, fold the others, and record every iterate."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from lemmacheck.network.activations import relu
from lemmacheck.network.arrays import Floats, PerInput, Weights
from lemmacheck.network.data import Points
from lemmacheck.network.fast import planning
from lemmacheck.network.fast.blocks import ENTRIES, blocks
from lemmacheck.network.fast.drift import unfold
from lemmacheck.network.fast.folding import Fold, fold_far_rows
from lemmacheck.network.fast.history import History
from lemmacheck.network.fast.passes import Passes
from lemmacheck.network.fast.regions import Geometry
from lemmacheck.network.fast.rows import FEW_PREACTIVATIONS, Rows
from lemmacheck.network.losses import Loss
from lemmacheck.network.optimisers import Optimiser, Storage

# These three keep a fold within the 200 MB that a run may take beside its weights.
MOST_FOLDED_POINTS = 1024
MOST_GRAM_ENTRIES = 2**22
MOST_PATH_ENTRIES = 2**21

STEPS_BETWEEN_PLANS = 32  # where folding would not pay; and half as many again as have been taken
WIDEN, NARROW = 4, 1.5  # the factors on later regions, after one was left early and after one was not
MOST_PENDING, MOST_PENDING_ENTRIES = 64, 4 * ENTRIES  # iterates are recorded in batches, to save NumPy calls

Path: TypeAlias = list[PerInput]  # the coefficients after each step
Pending: TypeAlias = list[tuple[Weights, PerInput, PerInput]]  # each iterate's moves, outputs and coefficients


@dataclass
class Descent:
    """`run` fills the history. `batches` gives each step's shares of the sample, and is None for the full sample."""

    sample: Points
    loss: Loss
    step_size: float
    optimiser: Optimiser
    batches: Iterator[PerInput] | None
    history: History
    initial_outputs: Floats  # on history.inputs: what the rows' own outputs leave out of Phi(W1)
    last_two: list[PerInput] = field(default_factory=list)  # output gradients, which a plan extrapolates
    widening: float = 1.0

    @cached_property
    def n(self) -> int:
        return len(self.sample.inputs)

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.history.inputs, self.n)

    @cached_property
    def signed_shares(self) -> PerInput:
        return self.sample.shares * self.sample.labels

    @cached_property
    def follows_the_gradient(self) -> bool:
        """Whether the update is W - eta (a gradient)."""
        optimiser = self.optimiser
        return not (optimiser.momentum or optimiser.weight_decay or optimiser.update) and optimiser.radius is None

    def run(self, rows: Rows) -> None:
        """Leave the last iterate in `rows.moves`."""
        end = self.history.length
        fits = self.n <= MOST_FOLDED_POINTS and self.n * len(self.history.inputs) <= MOST_GRAM_ENTRIES
        fits &= self.history.reference is None
        if not (self.follows_the_gradient and self.batches is None and rows.activation is relu and fits):
            self.step(rows, None, end)
            return
        if rows.summed and rows.net.symmetric:
            self.estimate_the_start(rows)
        else:
            self.step(rows, None, min(2, end))
        self.advance(rows, None, end)

    def output_gradient(self, outputs: PerInput) -> PerInput:
        """y_i l'(y_i Phi_i) times each point's share of this step's batch."""
        labels = self.sample.labels
        signed_shares = self.signed_shares if self.batches is None else next(self.batches) * labels
        return signed_shares * self.loss.slope(labels * outputs)

    def estimate_the_start(self, rows: Rows) -> None:
        """Spare the first plan two steps on every row: where Phi(W1) = 0, a few rows tell how the run starts."""
        layer = rows.net.layer(self.sample.inputs, rows=rows.representatives)
        first = self.output_gradient(np.zeros(self.n))
        moves = layer.gradient(0.0, -self.step_size * first)
        outputs = layer.outputs(layer.change(moves)) / layer.shares.sum()
        turn = self.output_gradient(outputs) - first
        self.last_two = [first - 2 * turn, first - turn]  # as if the run had come to W1 along the same curve

    def advance(self, rows: Rows, fold: Fold | None, end: int) -> Path:
        """Record iterates until there are `end`, or until `fold` stops holding. With no fold, the path is empty."""
        history, path = self.history, [np.zeros(self.n)]
        while history.done < end and (not fold or fold.holds(self.geometry, path[-1])):
            here = fold.at(path[-1]) if fold else None
            if len(rows) * len(history.inputs) < FEW_PREACTIVATIONS:
                leg = self.step(rows, here, end)
            elif plan := self.plan(rows, end):
                leg = self.advance_folded(rows, here, plan)
            else:
                leg = self.step(rows, here, min(end, history.done + STEPS_BETWEEN_PLANS + history.done // 2))
            if fold:
                path.extend(path[-1] + np.array(leg))
        return path[1:]

    def plan(self, rows: Rows, end: int) -> planning.Plan | None:
        previous, last = -self.step_size * np.array(self.last_two)
        most_steps = min(end - self.history.done, MOST_PATH_ENTRIES // self.n)
        return planning.plan(rows, self.geometry, previous, last, self.widening, most_steps)

    def advance_folded(self, rows: Rows, outer: Fold | None, plan: planning.Plan) -> Path:
        """Fold the rows that are safe inside the plan's region, `advance` the rest, and unfold."""
        history, first = self.history, self.history.done
        fold, far, bits = fold_far_rows(rows, self.geometry, plan.region)
        near = rows.take(np.flatnonzero(~far))
        fold = replace(fold, outputs=fold.outputs - Passes(near, history.inputs, observed=True).forward(near.moves))
        path = self.advance(near, fold + outer if outer else fold, first + plan.steps)

        left_early = len(path) < plan.steps / 2 and not self.geometry.inside(plan.region, path[-1])
        self.widening = WIDEN * self.widening if left_early else max(self.widening / NARROW, 1)
        near_moves = near.moves
        del near  # its copy of the weights need not be held while unfolding
        whole_path = np.array([np.zeros(self.n), *path])
        unfold(rows, far, bits, self.sample.inputs, whole_path, history.drift[first : history.done])
        rows.moves[~far] = near_moves
        return path

    def step(self, rows: Rows, fold: Fold | None, end: int) -> Path:
        """`advance`, by the plain loop on every one of these rows."""
        history, n, first = self.history, self.n, self.history.done
        passes = Passes(rows, history.inputs[:n])
        observer = Passes(rows, history.inputs[n:], observed=True) if len(history.inputs) > n else None
        storage = Storage.of_rows(lambda: rows.net.root * rows.weights, rows.shares, rows.net.root)
        update = self.optimiser.rule(self.step_size, storage)
        base = self.initial_outputs[:n] + (fold.outputs[:n] if fold else 0)
        entries = rows.moves.size + len(history.inputs)
        at_once = min(1 + (end - first) // 2, MOST_PENDING, MOST_PENDING_ENTRIES // entries)
        coefficients = np.zeros(n)
        path: Path = []
        pending: Pending = []
        for t in range(first + 1, end + 1):
            outputs = base + passes.forward(rows.moves)
            if fold:
                outputs += fold.gram[:n] @ coefficients
            pending.append((rows.moves, outputs, coefficients))
            if len(pending) >= at_once or t == end:
                self.record(rows, fold, observer, pending, first)
                if history.done < t:  # the fold stopped holding
                    return path[: history.done - first]
            if t == history.length:  # no step follows the last iterate
                return [*path, coefficients]

            output_gradient = self.output_gradient(outputs)
            self.last_two = [*self.last_two[-1:], output_gradient]
            if fold:
                coefficients = coefficients - self.step_size * output_gradient
                path.append(coefficients)
            if self.follows_the_gradient:  # written out, so that NumPy works in the gradient's memory
                rows.moves = passes.gradient(output_gradient) * -self.step_size + rows.moves
            else:
                rows.moves = update(rows.moves, passes.gradient(output_gradient))
        return path

    def record(self, rows: Rows, fold: Fold | None, observer: Passes | None, pending: Pending, first: int) -> None:
        """Move the pending iterates to the history. If the fold fails at one, stop and take the rows back to it."""
        moves, outputs, coefficients = map(_stacked, zip(*pending, strict=True))
        pending.clear()
        if fold:
            valid = fold.holds(self.geometry, coefficients)
            valid[0] |= self.history.done == first  # `advance` has checked it
            if not valid.all():
                count = valid.argmin()
                rows.moves = moves[count]
                moves, outputs, coefficients = moves[:count], outputs[:count], coefficients[:count]
        folded = fold.at(coefficients) if fold else None
        if observer:
            parts = blocks(len(moves), 1 + len(rows) * len(observer.inputs), least=1)
            unseen = self.initial_outputs[self.n :] + np.vstack([observer.forward(moves[part]) for part in parts])
            outputs = np.hstack([outputs, unseen + folded.outputs[:, self.n :] if folded else unseen])
        self.history.extend(moves, rows.shares, folded.squared_distance if folded else 0.0, outputs)


def _stacked(arrays: tuple[Floats, ...]) -> Floats:
    """A single array may be as large as the weights, and is not copied."""
    return np.array(arrays) if len(arrays) > 1 else arrays[0][None]
