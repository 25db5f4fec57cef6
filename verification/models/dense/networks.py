"""The built-in networks, written as a user would write an Architecture."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.models.architecture import Architecture, Matrices, Matrix, Sigma
from lemmacheck.verification.models.setting import Setting
from lemmacheck.verification.models.shallow.infinite_width import relu_kernel

_SIGNS = (-1, 1)


def _hidden(w: Matrices, x: Numbers, sigma: Sigma) -> Iterator[tuple[Numbers, Numbers]]:
    """Each hidden layer's pre-activations and outputs."""
    for number in range(1, 1 + sum(name.startswith("layer") for name in w)):
        z = w[f"layer{number}"] @ x
        z = z + w[f"bias{number}"] if "bias1" in w else z
        x = sigma(z)
        yield z, x


def _fully_connected(w: Matrices, x: Numbers, sigma: Sigma) -> Numbers:
    *_, (_, last) = _hidden(w, x, sigma)
    return w["head"].swapaxes(-1, -2) @ last


def _backpropagation(w: Matrices, x: Numbers, sigma: Sigma, pull: Numbers) -> Matrices:
    """Autograd would give the same, at twice the cost on a small network."""
    preactivations, outputs = zip(*_hidden(w, x, sigma), strict=True)
    found, pull = {"head": outputs[-1] @ pull.mT}, w["head"] @ pull
    for number in range(len(outputs), 0, -1):
        pull = pull * sigma.slope(preactivations[number - 1])
        found[f"layer{number}"] = pull @ (x, *outputs)[number - 1].mT
        found |= {f"bias{number}": pull.sum(-1, keepdims=True)} if "bias1" in w else {}
        pull = w[f"layer{number}"].mT @ pull if number > 1 else pull
    return found


def _convolutional(w: Matrices, x: Numbers, sigma: Sigma) -> Numbers:
    """Each filter meets the input at all d cyclic shifts, and the head sums them."""
    d, size = x.shape[-2], w["layer1"].shape[-1]
    patches = x[..., (np.arange(d)[:, None] + np.arange(size)) % d, :]  # (..., d, size, n)
    filtered = w["layer1"][..., None, :, :] @ patches
    pooled = sigma(filtered + w["bias1"][..., None, :, :] if "bias1" in w else filtered).sum(axis=-3)
    return w["head"].swapaxes(-1, -2) @ pooled


@cache
def _built_in(depth: int, filter_size: int | None, biases: bool, trained_head: bool) -> Architecture:
    layers = {}
    for number in range(1, depth + 1):
        twins = int(number == depth)
        columns, scale = (filter_size or "d", "1") if number == 1 else ("m", "1/sqrt(m)")
        layers[f"layer{number}"] = Matrix("m", columns, scale=scale, twins=twins)
        layers |= {f"bias{number}": Matrix("m", 1, twins=twins)} if biases else {}
    scale = "1/sqrt(m*d)" if filter_size else "1/sqrt(m)"
    layers["head"] = Matrix("m", "k", scale=scale, among=_SIGNS, trained=trained_head, twins=-1)
    hidden = "x^{(p)}" if filter_size else "x"
    for number in range(1, depth + 1):
        product = rf"W_{{\mathrm{{layer{number}}}}} {hidden}" + (r" / \sqrt{m}" if number > 1 else "")
        hidden = rf"\sigma({product} + W_{{\mathrm{{bias{number}}}}})" if biases else rf"\sigma({product})"
    if filter_size:
        about = (
            f"a convolutional network with m filters of size {filter_size}, and patches x^(p) at all d cyclic shifts"
        )
        latex = rf"W_{{\mathrm{{head}}}}^\top \sum_{{p=1}}^d {hidden} / \sqrt{{m d}}"
        return Architecture("convolutional", layers, _convolutional, about=about, latex=latex)
    kernel = None if biases or trained_head else relu_kernel
    about = f"a fully connected network with {depth} hidden layer{'s' * (depth > 1)} of width m"
    latex = rf"W_{{\mathrm{{head}}}}^\top {hidden} / \sqrt{{m}}"
    return Architecture(
        "fully-connected", layers, _fully_connected, gradient=_backpropagation, kernel=kernel, about=about, latex=latex
    )


def architecture_of(setting: Setting) -> Architecture:
    built_in = _built_in(setting.depth, setting.filter_size, setting.biases, setting.head == "trained")
    return setting.architecture or built_in
