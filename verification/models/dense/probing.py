"""Tests an architecture before any claim is checked on it. A faulty one would give wrong verdicts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from lemmacheck.network import relu
from lemmacheck.verification.harness.arrays import Floats, Indices, Numbers
from lemmacheck.verification.harness.balls.arrays import balls, from_user
from lemmacheck.verification.harness.balls.ball import precision
from lemmacheck.verification.harness.claims.parameters import axis_names
from lemmacheck.verification.models.architecture import Matrices, Matrix
from lemmacheck.verification.models.dense import passes
from lemmacheck.verification.models.dense.counting import factors
from lemmacheck.verification.models.dense.differences import wrong_layer
from lemmacheck.verification.models.dense.layout import Layout, twins, unit

_LEADING, _EXAMPLES = (2, 3), 4  # unlike each other and the probed sizes, so that a wrong axis shows
_SIZES = (1, 0.03, 30, 1e3)  # of the weights: a cap or a saturation shows only at some
_AGREEMENT = 1e-7
_USE_AUTOGRAD = (
    "For np.where, np.clip, np.einsum and their like, write `import autograd.numpy as np`. "
    "Write a norm as np.sqrt((v**2).sum(axis, keepdims=True))"
)
_BITS = 128


def _sigma() -> passes.Sigma:
    return passes.Sigma(relu.value, lambda z: np.where(z >= 0, 1, 0))


def _close(first: Numbers, second: Numbers) -> bool:
    first, second = np.asarray(first, float), np.asarray(second, float)
    return first.shape == second.shape and np.allclose(first, second, 0, _AGREEMENT * abs(second).max() + 1e-12)


def _picked(layer: Matrix, matrices: Floats, neurons: Indices) -> Floats:
    matrices = matrices[..., neurons, :] if layer.rows == "m" else matrices
    return matrices[..., neurons] if layer.columns == "m" else matrices


class _Probe:
    """A batch of generic networks and inputs."""

    def __init__(self, layout: Layout, size: float = 1) -> None:
        self.layout, self.architecture, self.rng = layout, layout.architecture, np.random.default_rng(0)
        self.w = {name: size * self.normal(*shape) / np.sqrt(shape[1]) for name, shape in layout.shapes.items()}
        self.x, self.pull = self.normal(layout.d, _EXAMPLES), self.normal(layout.sizes["k"], _EXAMPLES)

    def normal(self, *shape: int) -> Floats:
        return self.rng.standard_normal((*_LEADING, *shape))

    def output(self, w: Matrices, x: Numbers) -> Numbers:
        return self.architecture.output(w, x, _sigma())

    def gradient(self, w: Matrices, x: Numbers, pull: Numbers) -> Matrices:
        return passes.gradient(self.architecture, w, x, _sigma(), lambda _: pull)

    def problems_of_shapes(self) -> Iterator[str]:
        for name, (rows, columns) in self.layout.shapes.items():
            least = Layout(self.layout.setting, unit(self.layout.setting), 1).shapes[name]
            if min(least) < 1 or (name in twins(self.layout.setting) and (rows % 2 or least[0] % 2)):
                yield (
                    f"gives {name} the shape {least} at the least m and d. No axis may be 0, nor twins odd. "
                    "For widths such as m/2 and m, write m and 2*m."
                )
            draw, shape = self.architecture.layers[name].draw, (*_LEADING[:1], rows, columns)
            if draw and (np.shape(drawn := draw(self.rng, shape)) != shape or (drawn[0] == drawn[1]).all()):
                yield f"must draw {name} with the `shape` that it is given, each entry of its first axis afresh."
            if draw and (draw(np.random.default_rng(0), shape) != draw(np.random.default_rng(0), shape)).any():
                yield f"must draw {name} with the `rng` that it is given."

    def problems_of_the_output(self) -> Iterator[str]:
        outputs = self.architecture.output(self.w, self.x, sigma := _sigma())
        if any(each.shape[:2] != _LEADING or each.shape[-1] != _EXAMPLES for each in sigma.seen):
            yield "must apply sigma to arrays (..., n), with a column for each example."
        if np.shape(outputs) != self.pull.shape:
            yield (
                f"gives an output of shape {np.shape(outputs)} for x of shape {self.x.shape}, where {self.pull.shape} "
                "is needed: (..., k, n), with k = 1 unless the setting has `classes`."
            )
        one = {name: each[1:, 2:] for name, each in self.w.items()}
        if not _close(self.output(one, self.x[1:, 2:, :, 1:2]), outputs[1:, 2:, :, 1:2]):
            yield "mixes several networks or examples, or is random. Each column of x must be mapped on its own."
        paired = dict(self.w)
        for name, factor in twins(self.layout.setting).items():
            half = self.w[name][..., : self.layout.shapes[name][0] // 2, :]
            paired[name] = np.concatenate([half, factor * half], axis=-2)
        if twins(self.layout.setting) and not _close(outputs + self.output(paired, self.x), outputs):
            yield "has twins that do not cancel in the output. Correct `twins`, or leave it out."

    def problems_of_the_gradient(self) -> Iterator[str]:
        gradient = self.gradient(self.w, self.x, self.pull)
        for name in self.architecture.trained:
            if name not in gradient or np.shape(gradient[name]) != self.w[name].shape:
                yield f"must give as its gradient a dictionary with an array of the shape of w[{name!r}]."
        for size in _SIZES if self.architecture.gradient else _SIZES[:1]:
            w = {name: size * each for name, each in self.w.items()}
            if name := wrong_layer(self.architecture, w, self.x, relu):
                remedy = "Correct it" if self.architecture.gradient else _USE_AUTOGRAD
                yield f"has a gradient in {name} that is not the derivative of its output. {remedy}."

    def can_count(self) -> bool:
        """Whether a network with a neuron that stands for two has the output and gradient of the one written out."""
        layers, m = self.architecture.layers, self.layout.m
        if any(
            "m" in axis_names(str(axis)) and axis != "m"
            for each in layers.values()
            for axis in (each.rows, each.columns)
        ):
            return False
        twice = np.array([0, *range(m)])
        wide = {name: _picked(layers[name], each, twice) for name, each in self.w.items()}
        by = {name: factors(layer, np.bincount(twice)) for name, layer in layers.items()}
        counted = {name: each * by[name].summed for name, each in self.w.items()}
        try:
            outputs = self.architecture.output(wide, self.x, sigma := _sigma())
            expected = self.gradient(wide, self.x, self.pull)
        except ValueError:  # it takes the neurons in groups
            return False
        same = all(each.shape[-2] == m + 1 for each in sigma.seen) and _close(self.output(counted, self.x), outputs)
        found = self.gradient(counted, self.x, self.pull)
        for name in self.architecture.trained:
            rows, stored, summed = by[name]
            same &= _close(_picked(layers[name], found[name] * summed / (rows * stored**2), twice), expected[name])
        return same

    def problems_in_balls(self) -> Iterator[str]:
        w, (x, pull) = {name: each[:1, :1] for name, each in self.w.items()}, (self.x[:1, :1], self.pull[:1, :1])
        exact, name = {name: balls(each) for name, each in w.items()}, self.architecture.name
        with precision(_BITS):
            found = [from_user(name, lambda: self.output(exact, balls(x)), exact=True)]
            found += [from_user(name, lambda: self.layout.stack(self.gradient(exact, balls(x), balls(pull))), True)]
        if not all(map(_close, found, [self.output(w, x), self.layout.stack(self.gradient(w, x, pull))])):
            yield "has one value in floats and another in ball arithmetic."


@contextmanager
def _naming(name: str, what: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except (ValueError, LookupError, TypeError, AttributeError, NotImplementedError) as error:
        raise ValueError(
            f"The {what} of the architecture {name!r} fails: {type(error).__name__}: {str(error).rstrip('.')}. "
            f"docs/models.md lists the shapes, and the operations that work. {_USE_AUTOGRAD}."
        ) from error


def require_sound(layout: Layout) -> None:
    """Raises ValueError for a faulty architecture."""
    probe, name = _Probe(layout), layout.architecture.name
    stages = {
        "initialisation": probe.problems_of_shapes,
        "output": probe.problems_of_the_output,
        "gradient": probe.problems_of_the_gradient,
        "ball arithmetic": probe.problems_in_balls,
    }
    for what, problems in stages.items():
        with _naming(name, what):
            problem = next(problems(), None)
        if problem:
            raise ValueError(f"The architecture {name!r} {problem}")


def can_count(layout: Layout) -> bool:
    """Whether its rows may stand for many equal neurons. They may not if, say, it reads m from an array's shape."""
    with np.errstate(all="ignore"):
        return all(_Probe(layout, size).can_count() for size in _SIZES)
