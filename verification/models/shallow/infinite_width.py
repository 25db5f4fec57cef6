"""The Gram matrix of a fully connected ReLU network as its width tends to infinity: the neural tangent kernel."""

from __future__ import annotations

import numpy as np

from lemmacheck.network.layer import lengths
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.models.setting import Setting


def _angle_over_pi(apart: Numbers, together: Numbers) -> Numbers:
    """Of two equally long vectors u and v, from |u - v| and |u + v|. An arccos would lose digits near 0 and pi."""
    return (1 + np.arctan((apart - together) / (apart + together)) / np.arctan(1 + 0 * apart[..., :1, :1])) / 2


def relu_kernel(x: Numbers, setting: Setting) -> Numbers:
    """For inputs (batch, ..., d, n) of one norm: (batch, ..., n, n). Neighbours in a batch often share their inputs."""
    is_new = np.append(True, (x[1:] != x[:-1]).any(tuple(range(1, x.ndim))))
    return _by_layers(x[is_new], setting)[is_new.cumsum() - 1]


def _by_layers(x: Numbers, setting: Setting) -> Numbers:
    """Each layer adds the inner products of its own features."""
    if (leak := setting.activation.leak) is None:
        raise ValueError(f"The kernel at infinite width is known for the ReLU, and not for {setting.activation.name}.")
    first, second = x.mT[..., None, :], x.mT[..., None, :, :]
    angle = _angle_over_pi(lengths(first - second), lengths(first + second))  # between the inputs to a layer
    cosine, one = x.mT @ x / (squared_length := lengths(x.mT)[..., :1, None] ** 2), 1 + 0 * angle[..., :1, :1]
    leak, variance, pi = leak * one, (setting.init_scale * one) ** 2, 4 * np.arctan(one)
    kernel, mean_gate = 0 * angle, (1 + leak**2) / 2
    for layer in range(1, setting.depth + 1):
        gates = mean_gate * (1 - angle) + leak * angle  # the mean of sigma'(w.u) sigma'(w.v)
        twins_cancel = layer == setting.depth and setting.init == "symmetric"
        kernel = gates * (squared_length * cosine + (0 if twins_cancel else variance * kernel))
        if layer == setting.depth:
            break
        squared_length = variance * mean_gate * squared_length
        cosine = (np.cos(pi * angle) * gates + (1 - leak) ** 2 * np.sin(pi * angle) / (2 * pi)) / mean_gate
        angle = _angle_over_pi(np.sqrt(abs(1 - cosine)), np.sqrt(abs(1 + cosine)))
    return kernel
