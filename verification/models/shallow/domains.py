"""The domains of networks, which share one vocabulary: runs, pairs, initialisations and xor."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lemmacheck.bounds import notation
from lemmacheck.network.layer import lengths
from lemmacheck.verification.harness.claims.binomial import BINOMIAL
from lemmacheck.verification.harness.claims.domain import Domain, Symbol, on_axes, parameter
from lemmacheck.verification.harness.claims.reductions import IN_TIME, along, extremes
from lemmacheck.verification.models.shallow import cancelling, gaussian, spaces
from lemmacheck.verification.models.shallow.balls import BallModel
from lemmacheck.verification.models.shallow.floats import FloatModel
from lemmacheck.verification.models.shallow.quantities import (
    ALONG_A_RUN,
    AT_A_POINT,
    BETWEEN_POINTS,
    Quantity,
)
from lemmacheck.verification.models.shallow.rademacher import RADEMACHER

_LATEX = {"t": "W_t", "initial": "W_1", "star": "W^*", "first": "W", "prime": "W'"}


def symbol_at(quantity: Quantity, point: str, other: str = "") -> Symbol:
    """A quantity at each iterate ("t") or at a named point, and for one between two points, against `other`."""

    def measure(what: Quantity, scope: Any) -> Any:
        model = scope.view
        others = [model.point(other)] if other else []
        if point == "t":
            return on_axes(model.over_time(what, *others), what.per)
        return on_axes(what.function(model.initial if point == "initial" else model.point(point), *others), what.per)

    size = quantity.size or (cancelling.in_anything if quantity.custom else None)
    return Symbol(
        quantity.latex.replace("@", _LATEX[point]).replace("&", _LATEX.get(other, "")),
        quantity.meaning,
        partial(measure, quantity),
        "t" * (point == "t") + quantity.per,
        size=partial(measure, Quantity("", "", size)) if size else None,
        custom=quantity.custom,
    )


def variants(name: str, quantity: Quantity, moving: bool) -> dict[str, Symbol]:
    """`risk` is at W_t or W, `risk_1` at W1, and `risk_star` at W* or `risk_prime` at W'."""
    points = {"": "t", "_star": "star"} if moving else {"": "first", "_prime": "prime"}
    return {name + suffix: symbol_at(quantity, point) for suffix, point in (points | {"_1": "initial"}).items()}


def _of_model(latex: str, meaning: str, function: Callable[[Any], Any], per: str = "") -> Symbol:
    return Symbol(latex, meaning, lambda scope: on_axes(function(scope.view), per), per)


def _of_setting(latex: str, meaning: str, value: Callable[[Any], float]) -> Symbol:
    return Symbol(latex, meaning, lambda scope: scope.constant([[[[value(scope.setting)]]]]))


def _kink_count(scope: Any, radius: Any) -> Any:
    return (scope.view.counts[..., None] * (abs(scope.view.initial.preactivations) <= radius)).sum(2, keepdims=True)


def _ntk_margin(model: Any) -> Any:
    return (model.labels * model.initial.tangent(model.direction("star").moves)).min(-1)


def _linear_margin(model: Any) -> Any:
    v = model.direction("star").moves[:, :, :1]
    return (model.labels * (model.inputs @ v.mT)[..., 0]).min(-1) / lengths(v)[..., 0]


_SHARED = {
    "m": parameter("m", "m", "width"),
    "n": Symbol("n", "sample size", lambda scope: scope["sample.counts"].sum(1).reshape(-1, 1, 1, 1)),
    "d": Symbol("d", "input dimension", lambda scope: scope.constant([[[[scope["sample.inputs"].shape[-1]]]]])),
    "eta": parameter("eta", r"\eta", "step size"),
    "L": _of_model("L", "smoothness of the loss", lambda model: model.smoothness),
    "L_tilde": _of_model(r"\tilde{L}", "the loss has |l'| <= L~ l", lambda model: model.self_bound),
    "x_norm": parameter("x_norm", r"\|x\|_2", "norm of every input"),
    "delta": Symbol(r"\delta", "confidence parameter, in (0, 1)", lambda scope: np.exp(-scope.number("log_inv_delta"))),
    "log_inv_delta": parameter("log_inv_delta", r"\log(1/\delta)", "log(1/delta)"),
    "R1": parameter("R1", "R_1", "radius of the ball around W1 in the (2, inf) norm"),
    "loss_kind": parameter(
        "loss_kind",
        r"\mathrm{kind}",
        "l(a) = c phi(k (a - s)); phi is 0 logistic, 1 linexp, 2 quadratic or 3 polynomial-tail",
    ),
    "loss_scale": parameter("loss_scale", r"c_\ell", "the loss's c"),
    "loss_shift": parameter("loss_shift", r"s_\ell", "the loss's s"),
    "loss_steepness": parameter("loss_steepness", r"k_\ell", "the loss's k"),
    "momentum": _of_setting(r"\mu", "the setting's momentum", lambda setting: setting.optimiser.momentum),
    "weight_decay": _of_setting(
        r"\lambda", "the setting's weight decay", lambda setting: setting.optimiser.weight_decay
    ),
    "leak": _of_setting(
        r"\kappa", "the setting's left slope of the ReLU", lambda setting: setting.activation.leak or 0
    ),
    "multiplicity": Symbol(
        "n_i", "how often an example occurs in the sample", lambda scope: scope["sample.counts"][:, None, None], "i"
    ),
    "y": _of_model("y_i", "label", lambda model: model.labels, "i"),
    "a_j": _of_model("a_j", "output weight", lambda model: model.signs / np.sqrt(model.m)[..., None], "j"),
    "ell": Symbol(r"\ell\left(#1\right)", "the loss at a margin", lambda scope, a: scope.view.loss(a), arguments=1),
    "dell": Symbol(r"\ell'\left(#1\right)", "its derivative", lambda scope, a: scope.view.slope(a), arguments=1),
    "kink_count": Symbol(
        r"\left|\{j : |w_{1,j}^\top x_i| \le #1\}\right|",
        "neurons that start this near an input's kink",
        _kink_count,
        "i",
        1,
    ),
    "mean_i": along(
        "i",
        r"\frac{1}{n}\sum_{i}",
        "mean over the sample",
        lambda scope, x: (scope.view.shares[:, :, None] * x).sum(3, keepdims=True),
    ),
    "sum_j": along(
        "j",
        r"\sum_{j}",
        "sum over all m neurons",
        lambda scope, x: (scope.view.counts[..., None] * x).sum(2, keepdims=True),
    ),
    **extremes("i", "the sample"),
    **extremes("j", "the neurons"),
}

_OF_RUNS = {
    "T": parameter("T", "T", "number of steps"),
    "reach": parameter("reach", "r", "the reference model is W* = W1 + r W_*, for a unit vector W_*"),
    "ntk_margin": _of_model(
        r"\min_i y_i \langle \nabla \Phi(W_1; x_i), W_* \rangle", "margin of the unit vector W_*", _ntk_margin
    ),
    "direction_inf": _of_model(
        r"\|W_*\|_{2,\infty}", "longest row of W_*", lambda model: lengths(model.direction("star").moves).max(-1)
    ),
    **IN_TIME,
    **RADEMACHER,
    **{name: symbol_at(quantity, "t") for name, quantity in ALONG_A_RUN.items()},
    **{name: symbol_at(quantity, "t", "star") for name, quantity in BETWEEN_POINTS.items()},
}


def _points(moving: bool) -> dict[str, Symbol]:
    return {key: symbol for item in AT_A_POINT.items() for key, symbol in variants(*item, moving).items()}


# (pairs of rows, distinct inputs, dimension, steps)
_RUN_SHAPES = (
    (1, 1, 1, 1),
    (2, 1, 1, 3),
    (1, 2, 2, 2),
    (2, 2, 2, 6),
    (4, 4, 4, 2),
    (3, 3, 2, 16),
    (1, 2, 2, 40),
    (1, 1, 1, 128),
)
_PAIR_SHAPES = ((1, 1, 1, 1), (2, 1, 1, 1), (2, 2, 2, 1), (4, 4, 3, 1))
# (width, distinct inputs, dimension)
_GAUSSIAN_SHAPES = ((2, 1, 1), (4, 3, 3), (20, 2, 2), (128, 1, 1), (128, 2, 2), (1024, 1, 1))

runs = Domain(
    "runs",
    "runs of gradient descent from a symmetric W1, each with a reference model W*",
    _SHARED | _OF_RUNS | _points(moving=True),
    lambda setting: [spaces.space(*shape, setting) for shape in _RUN_SHAPES],
    FloatModel,
    BallModel,
    (notation.symmetric_initialisation, notation.assumption_1, notation.assumption_2),
    notation.OF_RUNS,
    solvable=("reach", "eta", "R1", "x_norm", "loss_kind", "loss_shift", "loss_scale", "loss_steepness"),
    positive=("m", "eta", "R1", "x_norm", "log_inv_delta", "loss_scale", "loss_steepness"),
)

pairs = replace(
    runs,
    name="pairs",
    about="pairs of weights W and W' around a symmetric W1",
    symbols=_SHARED
    | _points(moving=False)
    | {name: symbol_at(quantity, "first", "prime") for name, quantity in BETWEEN_POINTS.items()}
    | {f"{name}_prime": symbol_at(quantity, "prime", "first") for name, quantity in BETWEEN_POINTS.items()},
    spaces=lambda setting: [spaces.space(*shape, setting) for shape in _PAIR_SHAPES],
    definitions={"C_R": notation.C_R},
)

initialisations = replace(
    runs,
    name="initialisations",
    about="i.i.d. Gaussian draws of W1, where W_* has the rows a_j omega(w_{1,j}) for a unit field omega",
    symbols=runs.symbols
    | BINOMIAL
    | {
        "field_gain": parameter(
            "field_gain", r"\kappa_\omega", "omega(w) is v + gain A w, normalised; 0 makes it constant"
        ),
        "linear_margin": _of_model(r"\min_i y_i x_i^\top v^*", "margin of a constant field v*", _linear_margin),
    },
    spaces=lambda setting: [gaussian.space(*shape, setting) for shape in _GAUSSIAN_SHAPES],
    solvable=(*runs.solvable, "field_gain"),
)

xor = replace(
    initialisations,
    name="xor",
    about="i.i.d. Gaussian draws of W1 on all points of noisy 2-XOR, where W_* follows the larger of w_1 and w_2",
    symbols=dict(runs.symbols),
    spaces=lambda setting: [gaussian.xor_space(*shape, setting) for shape in ((8, 3), (64, 3), (32, 4), (512, 3))],
)
