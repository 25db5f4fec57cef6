"""The vocabulary of the shallow network: its quantities at each point, and the words for its data and setting."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from lemmacheck.network.layer import lengths
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.reductions import along, extremes
from lemmacheck.verification.harness.claims.scope import MissingParameter, Scope
from lemmacheck.verification.harness.claims.symbols import Symbol, on_axes
from lemmacheck.verification.models.basic.loss_family import LOSS_SYMBOLS
from lemmacheck.verification.models.schedule import factors
from lemmacheck.verification.models.setting import Setting, setting_in
from lemmacheck.verification.models.shallow import cancelling
from lemmacheck.verification.models.shallow.quantities import ALONG_A_RUN, AT_A_POINT, BETWEEN_POINTS
from lemmacheck.verification.models.shallow.rademacher import RADEMACHER
from lemmacheck.verification.models.shallow.spectra import OF_THE_KERNEL, SPECTRA
from lemmacheck.verification.models.shallow.state import Model, Quantity, model_in

_PAIR = ("first", "prime")
_LATEX = {"t": "W_t", "initial": "W_1", "star": "W^*", "first": "W", "prime": "W'"}


def _in_first_outputs(scope: Scope) -> Numbers:
    """The error of a margin is a relative error of its slope, and so of the step. Exact twins have none."""
    return on_axes(cancelling.in_outputs(model_in(scope).initial), "")


def symbol_at(quantity: Quantity, point: str, other: str = "") -> Symbol:
    """A quantity at each iterate ("t") or at a named point, and for one between two points, against `other`."""

    def measure(what: Quantity, scope: Scope) -> Numbers:
        model = model_in(scope)
        others = [model.point(other)] if other else []
        if point == "t":
            return on_axes(model.over_time(what, *others), what.per)
        state = model.initial if point == "initial" else model.point(point)
        return on_axes(what.function(state, *others), what.per)

    cancelled = quantity.cancelled or (cancelling.in_anything if quantity.custom else None)
    return Symbol(
        quantity.latex.replace("@", _LATEX[point]).replace("&", _LATEX.get(other, "")),
        quantity.meaning,
        partial(measure, quantity),
        ("t" if point == "t" else "") + quantity.per,
        cancelled=partial(measure, Quantity("", "", cancelled)) if cancelled else None,
        inherited=_in_first_outputs if point == "t" else None,
        cost=quantity.cost,
        custom=quantity.custom,
    )


def at_each_point(name: str, quantity: Quantity, moving: bool) -> dict[str, Symbol]:
    """`risk` is at W_t or W, `risk_1` at W1, and `risk_star` at W* or `risk_prime` at W'."""
    points = {"": "t", "_star": "star"} if moving else {"": "first", "_prime": "prime"}
    return {name + suffix: symbol_at(quantity, point) for suffix, point in (points | {"_1": "initial"}).items()}


def vocabulary(
    at_a_point: Mapping[str, Quantity],
    along_a_run: Mapping[str, Quantity],
    between_points: Mapping[str, Quantity],
    *,
    moving: bool,
) -> dict[str, Symbol]:
    """The symbols for these quantities over runs, if `moving`, or else over pairs."""
    found = {key: symbol for item in at_a_point.items() for key, symbol in at_each_point(*item, moving).items()}
    if moving:
        found |= {name: symbol_at(quantity, "t") for name, quantity in along_a_run.items()}
    for suffix, points in ({"": ("t", "star")} if moving else {"": _PAIR, "_prime": _PAIR[::-1]}).items():
        found |= {name + suffix: symbol_at(quantity, *points) for name, quantity in between_points.items()}
    return found


def _of_model(latex: str, meaning: str, function: Callable[[Model], Numbers], per: str = "") -> Symbol:
    return Symbol(latex, meaning, lambda scope: on_axes(function(model_in(scope)), per), per)


def of_setting(latex: str, meaning: str, value: Callable[[Setting], float]) -> Symbol:
    return Symbol(latex, meaning, lambda scope: scope.constant([[[[value(setting_in(scope))]]]]), before_draw=True)


def _step_sizes(scope: Scope) -> Numbers:
    schedule = factors(setting_in(scope).schedule, scope.length("T"), scope.exact)
    return scope.number("eta") * schedule[:, None, None]


def _sample_size(scope: Scope) -> Numbers:
    return scope["sample.counts"].sum(1).reshape(-1, 1, 1, 1)


def _multiplicity(scope: Scope) -> Numbers:
    """An example may be listed several times, each with a count of its own."""
    counts = scope["sample.counts"][:, None, None]
    try:
        model = model_in(scope) if counts.shape[-1] > 1 else None
    except MissingParameter:  # a witness that stores only the counts is of distinct examples
        model = None
    if model is None:
        return counts
    return (counts * np.where(model.same_examples, 1, 0)).sum(-1)[:, :, None]


def _mean_over_sample(scope: Scope, values: Numbers) -> Numbers:
    return (model_in(scope).shares[:, :, None] * values).sum(3, keepdims=True)


def _sum_over_neurons(scope: Scope, values: Numbers) -> Numbers:
    return (model_in(scope).counts[..., None] * values).sum(2, keepdims=True)


def _kink_count(scope: Scope, radius: Numbers) -> Numbers:
    return _sum_over_neurons(scope, abs(model_in(scope).initial.preactivations) <= radius)


def _ntk_margin(model: Model) -> Numbers:
    return (model.labels * model.initial.tangent(model.direction("star").moves)).min(-1)


def _linear_margin(model: Model) -> Numbers:
    v = model.direction("star").moves[:, :, :1]
    return (model.labels * (model.inputs @ v.mT)[..., 0]).min(-1) / lengths(v)[..., 0]


NEAR_A_KINK = "neurons that start this near an input's kink"

_SHARED = {
    "n": Symbol("n", "sample size", _sample_size, before_draw=True, is_count=True),
    **LOSS_SYMBOLS,
    "momentum": of_setting(r"\mu", "the setting's momentum", lambda setting: setting.optimiser.momentum),
    "weight_decay": of_setting(
        r"\lambda", "the setting's weight decay", lambda setting: setting.optimiser.weight_decay
    ),
    "leak": of_setting(r"\kappa", "the setting's left slope of the ReLU", lambda setting: setting.activation.leak or 0),
    "init_scale": of_setting(r"\sigma_0", "the setting's scale of W1", lambda setting: setting.init_scale),
    "depth": of_setting("H", "the setting's number of hidden layers", lambda setting: setting.depth),
    **OF_THE_KERNEL,
    "multiplicity": Symbol("n_i", "how often an example occurs in the sample", _multiplicity, "i", before_draw=True),
    "y": _of_model("y_i", "label", lambda model: model.labels, "i"),
    "a_j": replace(
        _of_model("a_j", "output weight", lambda model: model.signs / np.sqrt(model.m)[..., None], "j"),
        before_draw=True,
    ),
    "kink_count": Symbol(
        r"\left|\{j : |w_{1,j}^\top x_i| \le #1\}\right|", NEAR_A_KINK, _kink_count, "i", 1, increasing=True
    ),
    "mean_i": along("i", r"\frac{1}{n}\sum_{i}", "mean over the sample", _mean_over_sample),
    "sum_j": along("j", r"\sum_{j}", "sum over all m neurons", _sum_over_neurons),
    **extremes("i", "the sample"),
    **extremes("j", "the neurons"),
}

OF_RUNS = {
    **_SHARED,
    "eta_t": Symbol(r"\eta_t", "the size of step t: eta times the schedule", _step_sizes, "t", before_draw=True),
    "ntk_margin": _of_model(
        r"\min_i y_i \langle \nabla \Phi(W_1; x_i), W_* \rangle", "margin of the unit vector W_*", _ntk_margin
    ),
    "direction_inf": _of_model(
        r"\|W_*\|_{2,\infty}", "longest row of W_*", lambda model: lengths(model.direction("star").moves).max(-1)
    ),
    **RADEMACHER,
    **vocabulary(AT_A_POINT | SPECTRA, ALONG_A_RUN, BETWEEN_POINTS, moving=True),
}

OF_PAIRS = {**_SHARED, **vocabulary(AT_A_POINT | SPECTRA, {}, BETWEEN_POINTS, moving=False)}

LINEAR_MARGIN = _of_model(r"\min_i y_i x_i^\top v^*", "margin of a constant field v*", _linear_margin)
