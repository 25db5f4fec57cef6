"""A batch of networks of one architecture, in floats or in balls."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property, partial

import numpy as np

from lemmacheck.bounds.formula import parse_expression, substitute
from lemmacheck.network.optimisers import Storage, descend
from lemmacheck.verification.harness.arrays import Mask, Numbers
from lemmacheck.verification.harness.balls.arrays import entrywise
from lemmacheck.verification.harness.balls.ball import Ball, Undecided
from lemmacheck.verification.harness.balls.legality import require
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.architecture import Matrices
from lemmacheck.verification.models.dense import passes
from lemmacheck.verification.models.dense.counting import COUNTS, Factors, factors, neurons
from lemmacheck.verification.models.dense.differences import wrong_layer
from lemmacheck.verification.models.dense.labels import fit
from lemmacheck.verification.models.dense.layout import Layout, twins
from lemmacheck.verification.models.dense.passes import Curve, Sigma
from lemmacheck.verification.models.dense.state import DenseState
from lemmacheck.verification.models.setting import schedule_in, setting_in
from lemmacheck.verification.models.shallow.balls import BallSample
from lemmacheck.verification.models.shallow.floats import FloatSample
from lemmacheck.verification.models.shallow.state import Model


def _times(values: Numbers, factor: Numbers | float) -> Numbers:
    return values * factor if np.ndim(factor) else values


class DenseModel(Model):
    """Its arrays of weights are stacked as `layout` says. Those in a `Matrices` are one for each layer."""

    part: str

    def __init__(self, scope: Scope, part: str = "sample") -> None:
        self.setting = setting_in(scope)
        self.m = scope["m"][:, None] * 1.0
        self.neurons = neurons(scope)
        self.layout = Layout(self.setting, self.neurons.shape[-1], self.inputs.shape[-1])
        self.architecture = self.layout.architecture
        is_counted, layers = COUNTS in scope.domain.parameters, self.architecture.layers
        self.factors = {
            name: factors(layers[name], self.neurons) if is_counted else Factors(1, 1, 1) for name in layers
        }
        ones = scope.constant(np.ones((len(self.neurons), 1, *self.layout.shape[:1], 1), int))
        counts = [self.factors[name].rows * ones[..., rows, :] for name, rows in self.layout.rows.items()]
        self.counts = np.concatenate(counts, axis=-2)[..., 0]

    def units(self, count: int) -> Numbers:
        """How many each of an example's `count` pre-activations stands for: (batch, 1, count, 1)."""
        return self.neurons[..., np.arange(count) % self.layout.m, None]

    @abstractmethod
    def new_sigma(self) -> Sigma: ...

    @abstractmethod
    def is_zero(self, values: Numbers) -> Mask: ...

    @property
    def signs(self) -> Numbers:  # type: ignore[override]
        raise ValueError(f"`signs` and `readout` are of the paper's network, and not of one under {self.setting}.")

    @cached_property
    def start(self) -> Matrices:
        """Every layer at initialisation: (batch, 1, rows, columns)."""
        found = {name: self.scope[f"net.{name}"][:, None] * 1.0 for name in self.architecture.layers}
        for name, factor in twins(self.setting).items():
            found[name] = np.concatenate([found[name], factor * found[name]], axis=-2)
        for name, shape in self.layout.shapes.items():
            require(found[name].shape[2:] == shape, f"net.{name} does not fit m and d")
        return self.stored(found)

    def stored(self, matrices: Matrices) -> Matrices:
        return {name: _times(each, self.factors[name].stored) for name, each in matrices.items()}

    @cached_property
    def origin(self) -> Numbers:
        return self.layout.stack(self.start)

    def scale(self, name: str) -> Numbers | int:
        formula = str(self.architecture.layers[name].scale)
        outputs = {"k": parse_expression(str(self.layout.sizes["k"]))}
        return 1 if formula == "1" else self.scope.value(substitute(parse_expression(formula), outputs))

    @cached_property
    def _inwards(self) -> Mapping[str, Numbers | int]:
        """From a layer as it is stored to what the architecture's functions get."""
        return {
            name: self.scale(name) * (each.stored if np.ndim(each.stored) else each.summed)
            for name, each in self.factors.items()
        }

    @cached_property
    def outwards(self) -> Mapping[str, Numbers | float]:
        """From the gradient in what they get to the gradient in one row, as it is stored."""
        found = {name: (self._inwards[name], self.factors[name].rows) for name in self.layout.rows}
        return {name: inwards / rows if np.ndim(rows) else inwards for name, (inwards, rows) in found.items()}

    @cached_property
    def _fixed(self) -> Matrices:
        fixed = (name for name in self.start if name not in self.layout.rows)
        return {name: _times(self.start[name], self._inwards[name]) for name in fixed}

    def matrices(self, moves: Numbers) -> Matrices:
        """What the architecture's functions get, at W1 + moves."""
        trained = {name: self.start[name] + self.layout.cut(moves, name) for name in self.layout.rows}
        return {**self._fixed, **{name: _times(each, self._inwards[name]) for name, each in trained.items()}}

    def stacked_gradient(self, gradient: Matrices) -> Numbers:
        return self.layout.stack({name: _times(each, self.outwards[name]) for name, each in gradient.items()})

    @cached_property
    def columns(self) -> Numbers:
        """The inputs: (batch, 1, d, n)."""
        return self.inputs.mT.copy()

    def apart(self, moves: Numbers) -> Numbers | None:
        """0 where no twin has moved and 1 elsewhere, (..., 1, 1); None if it would be all 1.

        Such twins cancel, in the output and in the gradient of every other layer. Neither floats nor balls would show
        that exactly, and the sign of a margin or of a gradient would be lost.
        """
        if not (paired := [name for name in twins(self.setting) if name in self.layout.rows]):
            return None
        at_rest = np.all([self.is_zero(self.layout.cut(moves, name)).all((-2, -1)) for name in paired], axis=0)
        return np.where(at_rest, 0, 1)[..., None, None] if at_rest.any() else None

    def backwards(self, w: Matrices, x: Numbers, pull_of: Curve, apart: Numbers | None) -> Matrices:
        """The gradient of sum(pull_of(output) * output) in each trained matrix of w."""
        if apart is None:
            found = passes.gradient(self.architecture, w, x, self.new_sigma(), pull_of)
            return {name: found[name].view(type(x)) for name in self.layout.rows}  # balls stay Balls
        found, paired = self.backwards(w, x, lambda scores: pull_of(apart * scores), None), twins(self.setting)
        return {name: each if name in paired else apart * each for name, each in found.items()}

    def gradient(self, moves: Numbers, shares: Numbers) -> Numbers:
        """Of the risk in which each example has this share."""

        def pull_of(scores: Numbers) -> Numbers:
            return shares[..., None, :] * fit(self, scores).derivatives

        return self.stacked_gradient(self.backwards(self.matrices(moves), self.columns, pull_of, self.apart(moves)))

    @cached_property
    def iterates(self) -> DenseState:
        layout, shares, optimiser = self.layout, self.batch_shares, self.setting.optimiser
        ones = {name: 0 * self.start[name] + 1 for name in layout.rows}
        real = layout.stack(ones)  # 0 on the padding
        counts, roots = real * self.counts[..., None], layout.stack(self.stored(ones)) + (1 - real)
        storage = Storage(
            lambda: self.origin,
            lambda values: (counts * values).sum((-2, -1), keepdims=True),
            roots,
            lambda values: layout.layer_total(counts * values),
        )
        run = descend(
            lambda moves, t: self.gradient(moves, shares[:, min(t, shares.shape[1]) - 1, None]),
            0 * self.origin,
            self.scope.number("eta"),
            int(float(self.scope["T"][0])),
            optimiser,
            storage,
            schedule_in(self.scope),
        )
        path = np.concatenate(list(run), axis=1)
        return self.at(real * path if optimiser.update else path)  # a rule may move what has no gradient

    @cached_property
    def kernel(self) -> Numbers:
        assert self.architecture.kernel is not None
        return self.architecture.kernel(self.columns, self.setting)

    @cached_property
    def population(self) -> Model:
        return type(self)(self.scope, "population")

    @cached_property
    def neighbour(self) -> Model:
        return type(self)(self.scope, "neighbour")

    def at(self, moves: Numbers, steps: slice = slice(None)) -> DenseState:
        return DenseState(self, moves, steps)

    def direction(self, point: str) -> DenseState:
        entries = {name: self.scope[f"{point}.{name}"][:, None] for name in self.layout.rows}
        direction = self.layout.stack(self.stored(entries))
        return self.at(direction / self.initial.norm(direction)[..., None, None])


class DenseFloats(FloatSample, DenseModel):
    def __init__(self, scope: Scope, part: str = "sample") -> None:
        FloatSample.__init__(self, scope, part)
        DenseModel.__init__(self, scope, part)

    def new_sigma(self) -> Sigma:
        return Sigma(self.setting.activation.value, self.setting.activation.slope)

    def is_zero(self, values: Numbers) -> Mask:
        return values == 0


def _either_side(slope: Callable[[Ball], Ball], preactivation: Ball) -> Ball:
    """On a ball around the kink it encloses both slopes, so a violation counts only if it holds with either."""
    try:
        return slope(preactivation)
    except Undecided:
        return Ball(slope(Ball(-1)).enclosure.union(slope(Ball(1)).enclosure))


class DenseBalls(BallSample, DenseModel):
    def __init__(self, scope: Scope, part: str = "sample") -> None:
        BallSample.__init__(self, scope, part)
        DenseModel.__init__(self, scope, part)

    def new_sigma(self) -> Sigma:
        value, slope = self.sigma
        if self.setting.activation.leak is not None:
            slope = partial(_either_side, slope)
        return Sigma(partial(entrywise, value), partial(entrywise, slope))

    def is_zero(self, values: Numbers) -> Mask:
        return np.asarray(entrywise(lambda ball: ball.is_zero, values), bool)

    def backwards(self, w: Matrices, x: Numbers, pull_of: Curve, apart: Numbers | None) -> Matrices:
        """A user's gradient may be wrong only where the search has gone, and must then confirm nothing."""
        if self.setting.architecture and self.architecture.gradient and apart is None:
            rounded = {name: np.asarray(each, float) for name, each in w.items()}
            if name := wrong_layer(self.architecture, rounded, np.asarray(x, float), self.setting.activation):
                raise ValueError(
                    f"The architecture {self.architecture.name!r} has a gradient in {name} that is not the derivative "
                    f"of its output, at weights of up to {abs(rounded[name]).max():.3g}. Correct it."
                )
        return super().backwards(w, x, pull_of, apart)
