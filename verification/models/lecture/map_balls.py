"""The lecture's maps and projected gradient descent, written out plainly in balls."""

from __future__ import annotations

from functools import cached_property, reduce

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.arrays import balls
from lemmacheck.verification.harness.balls.ball import Ball, Undecided, maximum
from lemmacheck.verification.harness.balls.legality import require, whole
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.basic.loss_balls import BallLoss
from lemmacheck.verification.models.lecture.map_state import Map
from lemmacheck.verification.models.shallow.balls import Matrix, dot


def _enclosed_singular_values(matrix: Matrix) -> tuple[Ball, Ball]:
    """The largest and the least, to about 12 digits of the largest. The entries are first brought within floats."""
    size = reduce(maximum, (abs(entry) for row in matrix for entry in row))
    if size.is_zero:
        return size, size
    if not size.enclosure.is_finite():
        raise Undecided
    unit = Ball(size.enclosure.upper())
    values = np.linalg.svdvals(balls([[entry / unit for entry in row] for row in matrix]))
    return unit * values[0], unit * maximum(values[-1], 0)


def _singular_values(matrix: Matrix) -> tuple[Ball, Ball]:
    """With one or two rows or columns, from the roots of the smaller Gram matrix's characteristic polynomial."""
    wide = len(matrix) <= len(matrix[0])
    vectors = matrix if wide else list(zip(*matrix, strict=True))
    if len(vectors) > 2:
        first, last = _enclosed_singular_values(matrix)
    elif len(vectors) == 1:
        first = last = dot(vectors[0], vectors[0]).sqrt()
    else:
        u, v = vectors
        a, b, c = dot(u, u), dot(u, v), dot(v, v)
        spread = ((a - c) ** 2 + 4 * b**2).sqrt()
        first, last = ((a + c + spread) / 2).sqrt(), ((a + c - spread) / 2).sqrt()
    return first, last if wide else Ball(0)


class BallMap(BallLoss, Map):
    def __init__(self, scope: Scope, projected: bool = False) -> None:
        self.scope, self.projected = scope, projected

    @cached_property
    def rows(self) -> list[tuple[Ball, list[Ball], Ball, list[Ball], Ball]]:
        """h, M, c, V and phi for each output."""
        parts = [self.read(f"map.{part}") for part in ("start", "matrix", "amplitudes", "frequencies", "phases")]
        require(len({len(part) for part in parts}) == 1, "each part of the map needs one entry for each output")
        return list(zip(*parts, strict=True))

    @cached_property
    def shares(self) -> Numbers:
        counts = self.read("map.counts")
        require(all(whole(k, 1) for k in counts), "every output must occur in L")
        return balls([[[count / sum(counts) for count in counts]]])

    def _at(self, w: list[Ball]) -> tuple[list[Ball], Matrix]:
        outputs, jacobian = [], []
        for h, row, c, v, phi in self.rows:
            turn = dot(v, w)
            wave = Ball(0) if turn.is_zero else (turn + phi).through("sin") - phi.through("sin")
            outputs.append(h + dot(row, w) + c * wave)
            jacobian.append([a + c * b * (turn + phi).through("cos") for a, b in zip(row, v, strict=True)])
        return outputs, jacobian

    def evaluate(self, w: Numbers) -> tuple[Numbers, Numbers]:
        outputs, jacobians = zip(*map(self._at, w[0].tolist()), strict=True)
        return balls([outputs]), balls([jacobians])

    def singular_values(self, matrices: Numbers) -> tuple[Numbers, Numbers]:
        first, last = zip(*map(_singular_values, np.asarray(matrices)[0].tolist()), strict=True)
        return balls([first]), balls([last])

    @cached_property
    def path(self) -> Numbers:
        eta, steps, shares = self.read("eta"), self.read("T"), self.shares[0, 0].tolist()
        require(eta > 0 and whole(steps, 1), "eta must be positive, and T a whole number")
        path = [[Ball(0)] * len(self.rows[0][1])]
        for _ in range(steps.floor()):
            outputs, jacobian = self._at(path[-1])
            output_gradient = [share * self.ell.slope(y) for share, y in zip(shares, outputs, strict=True)]
            gradient = [dot(output_gradient, column) for column in zip(*jacobian, strict=True)]
            w = [x - eta * g for x, g in zip(path[-1], gradient, strict=True)]
            if self.projected:
                require(self.read("radius") > 0, "radius must be positive")
                excess = maximum(dot(w, w).sqrt() / self.read("radius"), 1)
                w = [x / excess for x in w]
            path.append(w)
        return balls([path])
