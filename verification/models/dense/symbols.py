"""The words of the paper's network that have a meaning for another architecture, and those for each of its layers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import cast

import numpy as np

from lemmacheck.bounds.printing import latex_name
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import Symbol
from lemmacheck.verification.models.dense.layout import Layout
from lemmacheck.verification.models.dense.model import DenseModel
from lemmacheck.verification.models.dense.state import DenseState
from lemmacheck.verification.models.shallow import cancelling
from lemmacheck.verification.models.shallow.quantities import ALONG_A_RUN, AT_A_POINT, BETWEEN_POINTS, flipped
from lemmacheck.verification.models.shallow.rademacher import RADEMACHER
from lemmacheck.verification.models.shallow.spectra import OF_THE_KERNEL, SPECTRA
from lemmacheck.verification.models.shallow.state import Quantity, State, model_in
from lemmacheck.verification.models.shallow.symbols import OF_PAIRS, OF_RUNS, of_setting, vocabulary

_FEATURES_COST = 2  # fitted to timings of batches
_OF_FEATURES = ("feature_norm", "gram_min", "linearised", "kink_term", "euler", "tangent", "cross_kink")
_OF_EACH_LAYER = (
    *("distance", "drift", "weight_norm", "op_norm", "grad_norm", "step_length", "gap", "alignment"),
    *("feature_norm", "euler", "gram_min", "gram_norm", "gram_change"),
)
_OF_EACH_UNIT = ("preactivation", "active", "flipped")
_OF_SIGNS = ("linearised", "ntk_margin", "kernel_margin", "ell", "dell", "L_tilde")


def _gain(s: State, other: State) -> Numbers:
    """<grad Phi(W'; x_i) - grad Phi(W; x_i), W'>."""
    return other.tangent(other.weights) - s.tangent(other.weights)


def _units(s: State, values: Numbers) -> Numbers:
    """(..., units, n) -> (..., n): the sum over all the pre-activations of an example."""
    return (cast(DenseModel, s.model).units(values.shape[-2]) * values).sum(-2)


def _in_preactivation(s: State) -> Numbers:
    return abs(s.preactivations).max((-2, -1)) + cancelling.in_preactivation(s)


# The shallow network computes these from its one layer.
_IN_GENERAL: dict[str, Callable[..., Numbers]] = {
    "feature_norm": lambda s: cast(DenseState, s).feature_norms,
    "euler": lambda s: s.tangent(s.weights),
    "kink_term": lambda s: _gain(s.initial, s),
    "cross_kink": _gain,
    "flips": lambda s: _units(s, flipped(s)),
}


def _general(name: str, quantity: Quantity) -> Quantity:
    return replace(
        quantity,
        function=_IN_GENERAL.get(name, quantity.function),
        cancelled=_in_preactivation if name == "preactivation" else quantity.cancelled,
        cost=quantity.cost * (_FEATURES_COST if name in _OF_FEATURES or name.startswith("gram") else 1),
    )


def _of_layer(layer: str, quantity: Quantity) -> Quantity:
    """What cancels inside it is at most what cancels in the whole network."""
    return replace(
        quantity,
        latex=rf"\left[{quantity.latex}\right]_{{\mathrm{{{layer}}}}}",
        meaning=f"{quantity.meaning}, in {layer}",
        function=lambda *states: quantity.function(*(state.layer(layer) for state in states)),
    )


def _quantities(shallow: Mapping[str, Quantity], layers: list[str], absent: Mapping[str, str]) -> dict[str, Quantity]:
    whole = {name: _general(name, quantity) for name, quantity in shallow.items()}
    parts = {
        f"{name}_{each}": _of_layer(each, whole[name]) for each in layers for name in whole if name in _OF_EACH_LAYER
    }
    return {name: quantity for name, quantity in (whole | parts).items() if name not in absent}


def _kink_count(scope: Scope, radius: Numbers) -> Numbers:
    initial = model_in(scope).initial
    return _units(initial, np.where(abs(initial.preactivations) <= radius, 1, 0))[:, :, None]


def _copies(scope: Scope) -> Numbers:
    return model_in(scope).counts[..., None]


def _output_weights(scope: Scope) -> Numbers:
    model = cast(DenseModel, model_in(scope))
    return model.start["head"] * model.scale("head")


def lacking(layout: Layout) -> dict[str, str]:
    """The paper's words that this network does not have, each with the reason."""
    setting, architecture, rows, units = layout.setting, layout.architecture, layout.shape[0], layout.units
    is_real, has_classes, is_own = setting.labels == "real", bool(setting.classes), bool(setting.architecture)
    layers = ", ".join(f"op_norm_{name}" for name in architecture.trained)
    cases = [
        (True, (*RADEMACHER, "linear_margin", "field_gain"), "It is known for the paper's network alone"),
        (units != rows, _OF_EACH_UNIT, "Its pre-activations are not one for each row; flips and kink_count count them"),
        (not units, ("flips", "kink_count", "leak"), "Its output never calls sigma"),
        (len(architecture.trained) > 1, ("op_norm",), f"Each layer has its own: {layers}"),
        (not architecture.kernel or has_classes, ("kernel_gap", *OF_THE_KERNEL), "It needs an Architecture's `kernel`"),
        (is_own or has_classes or rows != layout.m, ("a_j",), "Its rows have no output weight each"),
        (is_own, ("depth",), "Only the built-in networks have a depth"),
        (is_real or has_classes, _OF_SIGNS, "It needs the labels +-1"),
        (is_real, ("margin", "error_rate"), "Real labels have no margin; slope is the residual"),
        (has_classes, ("L",), "The loss is no function of one number"),
    ]
    found = {name: reason for applies, names, reason in cases if applies for name in names}
    fixed = (name for name in architecture.layers if name not in architecture.trained)
    found |= {f"{name}_{layer}": f"{layer} is not trained" for layer in fixed for name in _OF_EACH_LAYER}
    return {name + point: reason for name, reason in found.items() for point in ("", "_1", "_star", "_prime")}


def symbols(layout: Layout, moving: bool) -> dict[str, Symbol]:
    setting, layers = layout.setting, layout.architecture.trained
    absent = lacking(layout)
    tables = (AT_A_POINT | SPECTRA, ALONG_A_RUN, BETWEEN_POINTS)
    of_shallow, base = vocabulary(*tables, moving=moving), OF_RUNS if moving else OF_PAIRS
    others = {name: symbol for name, symbol in base.items() if name not in of_shallow}
    others["kink_count"] = replace(others["kink_count"], measure=_kink_count)
    others["a_j"] = replace(others["a_j"], measure=_output_weights, before_draw=False)
    others["copies"] = Symbol("m_j", "how many equal neurons a row stands for", _copies, "j")
    for name in ("filter_size", "classes"):
        if value := getattr(setting, name):
            others[name] = of_setting(latex_name(name), f"the setting's {name}: {value}", attrgetter(name))
    measured = vocabulary(*(_quantities(table, layers, absent) for table in tables), moving=moving)
    return {name: symbol for name, symbol in others.items() if name not in absent} | measured
