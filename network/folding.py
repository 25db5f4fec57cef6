"""The shortcut: ReLU rows far from every kink keep their gates for a while, and until then they are a linear model.

Under (3.2) such a row moves by s_j sum_i gate_ji c_i x_i, where the `push` c = -eta (sum of the pulls) is common to
all. Each push is checked to lie in a tube within which no folded row can flip; no lemma of the paper is relied on.
The first n of the inputs are the sample's, and any others are only observed.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lemmacheck.network.activations import active, as_gates, relu
from lemmacheck.network.blocks import blocks
from lemmacheck.network.layer import gradients_under
from lemmacheck.network.patterns import pack, rows_with
from lemmacheck.network.rows import Rows


@dataclass(frozen=True)
class Tube:
    """The pushes that stray from the segment [0, ahead] by less than `slack`, measured by `Folder.travel`."""

    ahead: Any  # (n,)
    slack: float
    behind: Any = 0.0  # the push since the tube was laid


@dataclass(frozen=True)
class Fold:
    """What the folded rows add to the outputs and to |W - W1|^2, as polynomials in the push, and where that holds."""

    outputs: Any  # (inputs,)
    gram: Any  # (inputs, n)
    overlap: Any  # (n,): half the gradient of `square`
    square: Any
    tubes: tuple[Tube, ...] = ()

    def at(self, push: Any) -> Fold:
        """The same rows after a push (..., n)."""
        gain = push @ self.gram.T
        overlap = self.overlap + gain[..., : len(self.overlap)]
        square = self.square + np.vecdot(push, self.overlap + overlap)
        tubes = tuple(replace(tube, behind=tube.behind + push) for tube in self.tubes)
        return Fold(self.outputs + gain, self.gram, overlap, square, tubes)

    def __add__(self, other: Fold | int | None) -> Fold:
        if not isinstance(other, Fold):
            return self
        return Fold(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    __radd__ = __add__


class Folder:
    """Decides which rows to fold and for how long, and folds them."""

    def __init__(self, inputs: Any, n: int) -> None:
        self.inputs, self.trained, self.n = np.asfortranarray(inputs), inputs[:n], n
        self.sizes = np.abs(inputs[:n] @ inputs.T)

    def travel(self, push: Any) -> Any:
        """The most that a push (..., n) can move a pre-activation, whatever the row's gates."""
        return (np.abs(push) @ self.sizes + np.abs(push @ self.trained @ self.inputs.T)).max(axis=-1) / 2

    def inside(self, tube: Tube, push: Any) -> Any:
        push = tube.behind + push
        along = np.clip(_coefficient(push, tube.ahead), 0, 1)
        return self.travel(push - along[..., None] * tube.ahead) < tube.slack

    def holds(self, fold: Fold, push: Any) -> Any:
        """Whether every folded row still has its gates after a push (..., n)."""
        return np.all([self.inside(tube, push) for tube in fold.tubes], axis=0)

    def plan(self, rows: Rows, strides: Any, caution: float, steps: int) -> tuple[Tube, int] | None:
        """The tube and number of steps that make a step cheapest, or None if folding would not pay.

        It extrapolates the pushes of the last two steps. Costs are in steps of one row, and affect the time alone.
        """
        (size, dim), (previous, stride) = rows.moves.shape, strides
        turn = max(_coefficient(previous, stride), 0) * stride - previous
        speed, bend = self.travel(np.array([stride, turn]))
        if not speed + bend < 1e100:  # the run has diverged
            return None
        z, _ = rows.viewer(self.inputs, rows.some, np.copy)(rows.moves)
        velocity = self._change(rows.signs[rows.some], relu.slope(z), stride)
        folding = size * (3 + self.n / (60 + 5 * dim)) + 4 * self.n + 5e6 / (len(self.inputs) * (12 + dim))
        best, least = None, 0.8 * size
        while folding / steps < least:
            slack = caution * (0.15 * bend * steps**2 + 0.004 * speed * steps) + 1e-9
            near = _near(z, z + steps * velocity, slack).mean()
            if near <= 0.6 and (cost := folding / steps + 0.8 * near * size + self.n / 8) < least:
                best, least = (Tube(steps * stride + steps**2 / 2 * turn, slack), steps), cost
            if not (steps := steps * 2 // 3):
                break
        return best

    def fold(self, rows: Rows, tube: Tube) -> tuple[Fold, Any, Any]:
        """Fold the rows that cannot flip inside the tube. Also give their mask, and every row's packed gates.

        The outputs are those of all the rows.
        """
        n, far = self.n, np.empty(len(rows), bool)
        bits = np.empty((len(rows), -(-n // 8)), np.uint8)

        def work(block: slice) -> Fold:
            z, outputs = rows.viewer(self.inputs, block, np.copy)(rows.moves)
            gates, bits[block] = as_gates(pattern := active(z)), pack(pattern[:, :n])
            far[block] = ~_near(z, z + self._change(rows.signs[block], gates, tube.ahead), tube.slack)
            pattern[~far[block]] = False
            shares, moves = rows.shares[block], rows.moves[block]
            weighted = (shares * far[block])[:, None] * moves
            overlap = np.vecdot(gates[:, :n].T @ (rows.signs[block, None] * weighted), self.trained)
            return Fold(outputs, _both_active(pattern, shares, n), overlap, np.vdot(weighted, moves))

        fold = rows.total(work, blocks(len(rows), len(self.inputs), least=2 * n))
        return replace(fold, gram=fold.gram * (self.inputs @ self.trained.T), tubes=(tube,)), far, bits

    def _change(self, signs: Any, gates: Any, push: Any) -> Any:
        return gradients_under(push, signs, gates[:, : self.n], self.trained) @ self.inputs.T


def _both_active(pattern: Any, shares: Any, n: int) -> Any:
    """The share of the neurons that are active on both of two inputs, the second among the first n: (inputs, n)."""
    if (shares == shares[0]).all():  # float32 counts exactly up to 2^24, and twice as fast
        ones = as_gates(pattern, np.float32)
        return np.multiply(ones.T @ ones[:, :n], shares[0], dtype=float)
    gates = as_gates(pattern) * np.sqrt(shares)[:, None]
    return gates.T @ gates[:, :n]


def _coefficient(vector: Any, direction: Any) -> Any:
    return vector @ direction / (direction @ direction + 1e-300)


def _near(first: Any, last: Any, slack: float) -> Any:
    """The rows with a pre-activation that comes within `slack` of zero on a straight way from `first` to `last`."""
    return rows_with(((first < slack) | (last < slack)) & ((first > -slack) | (last > -slack)))
