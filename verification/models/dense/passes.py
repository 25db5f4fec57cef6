"""An architecture's output and gradient on arrays of floats or of balls."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from autograd import make_vjp
from autograd.extend import defvjp, primitive
from autograd.numpy.numpy_boxes import ArrayBox
from autograd.numpy.numpy_vspaces import ArrayVSpace

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.arrays import Balls
from lemmacheck.verification.models.architecture import Architecture, Matrices

Curve = Callable[[Numbers], Numbers]

# So that autograd differentiates in ball arithmetic too.
ArrayBox.register(Balls)
ArrayVSpace.register(Balls)


@dataclass
class Sigma:
    """An activation whose slope at a kink is the setting's. It keeps what it was applied to."""

    value: Curve
    slope: Curve
    seen: list[Numbers] = field(default_factory=list)

    def __call__(self, preactivations: Numbers) -> Numbers:
        return _activated(preactivations, self)


@primitive
def _activated(preactivations: Numbers, sigma: Sigma) -> Numbers:
    sigma.seen.append(preactivations)
    return sigma.value(preactivations)


defvjp(_activated, lambda _, preactivations, sigma: lambda pull: pull * sigma.slope(preactivations))


def gradient(architecture: Architecture, w: Matrices, x: Numbers, sigma: Sigma, pull_of: Curve) -> Matrices:
    """Of sum(pull * output) in each trained matrix, where pull = pull_of(output) is held fixed."""
    if architecture.gradient:
        return architecture.gradient(w, x, sigma, pull_of(architecture.output(w, x, sigma)))
    names = architecture.trained

    def output(trained: tuple[Numbers, ...]) -> Numbers:
        return architecture.output({**w, **dict(zip(names, trained, strict=True))}, x, sigma)

    backwards, outputs = make_vjp(output)(tuple(w[name] for name in names))
    return dict(zip(names, backwards(pull_of(outputs)), strict=True))
