"""The lecture's domains of gradient descent on L(H(w)): maps and projected_maps. Steps count from t = 0."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from lemmacheck.bounds import Hypothesis, Term
from lemmacheck.bounds.formula import parse_expression
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.parameters import Parameter, Size
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import Symbol, on_axes
from lemmacheck.verification.harness.claims.written import written_out
from lemmacheck.verification.harness.result import Value
from lemmacheck.verification.harness.witnesses.judge import numbers_read
from lemmacheck.verification.models.basic.loss_family import LOSS_PARAMETERS, QUADRATIC, described_loss, written_loss
from lemmacheck.verification.models.lecture.map_balls import BallMap
from lemmacheck.verification.models.lecture.map_floats import FloatMap
from lemmacheck.verification.models.lecture.map_spaces import space
from lemmacheck.verification.models.lecture.map_state import Map, MapState, map_in, norm

# name -> (LaTeX with @ for the point, meaning, value)
_AT_A_POINT: dict[str, tuple[str, str, Callable[[MapState], Numbers]]] = {
    "risk": (r"\hat{R}(@)", "the objective L(H(w))", lambda at: at.risk),
    "distance": (r"\|@ - w_0\|", "distance from the initialisation", lambda at: norm(at.w)),
    "output_norm": (r"\|H(@)\|", "norm of the outputs, their only singular value", lambda at: norm(at.outputs)),
    "gradient_norm": (r"\|\partial \hat{R}(@)\|", "norm of the objective's gradient", lambda at: norm(at.gradient)),
    "pull_norm": (
        r"\|\partial \mathcal{L}(H(@))\|_2",
        "norm of the loss's gradient",
        lambda at: norm(at.output_gradient),
    ),
    "pull_sum": (
        r"\|\partial \mathcal{L}(H(@))\|_1",
        "the loss's gradient in l1",
        lambda at: abs(at.output_gradient).sum(-1),
    ),
    "row_norm": (r"\|\partial H(@)\|_{2,\infty}", "longest row of the Jacobian", lambda at: norm(at.jacobian).max(-1)),
    "sigma_max": (r"\sigma_1(\partial H(@))", "largest singular value", lambda at: at.singular_values[0]),
    "sigma_min": (r"\sigma_n(\partial H(@))", "n-th singular value; 0 when n > p", lambda at: at.singular_values[1]),
    "shift": (
        r"\|\partial H(@) - \partial H(w_0)\|_2",
        "how far the Jacobian has moved, in the spectral norm",
        lambda at: at.model.singular_values(at.jacobian - at.model.initial.jacobian)[0],
    ),
}
_POINTS = {"": ("iterates", "w_t"), "_0": ("initial", "w_0"), "_z": ("reference", "z")}


def _symbol(latex: str, meaning: str, value: Callable[[Map], Numbers], per: str = "") -> Symbol:
    return Symbol(latex, meaning, lambda scope: on_axes(value(map_in(scope)), per), per)


def _at(point: str, value: Callable[[MapState], Numbers]) -> Callable[[Map], Numbers]:
    return lambda model: value(getattr(model, point))


def _to_reference(model: Map) -> Numbers:
    return model.reference.w - model.iterates.w


def _if_quadratic(model: Map, values: Numbers) -> Numbers:
    return (model.scope["loss_kind"] == QUADRATIC).astype(int)[:, None] * values


_OF_A_MAP = {
    "A": _symbol("A", "the self-bounding constant of L, in the l1 norm", lambda model: model.self_bound),
    "beta_L": _symbol(r"\beta_{\mathcal{L}}", "smoothness of L", lambda model: model.smoothness * model.shares.max(-1)),
    "lam": _symbol(
        r"\lambda",
        "strong convexity of L; 0 unless the loss is quadratic",
        lambda model: _if_quadratic(model, model.smoothness * model.shares.min(-1)),
    ),
    "risk_min": _symbol(r"\mathcal{L}_*", "the infimum of L", lambda model: model.infimum),
    "row_bound": _symbol(
        r"B_{\mathrm{all}}",
        "a bound on the rows of the Jacobian at every w",
        lambda model: (norm(model.jacobian_parts[0]) + norm(model.jacobian_parts[1])).max(-1),
    ),
    "jacobian_bound": _symbol(
        r"\sigma_{\mathrm{all}}",
        "a bound on the Jacobian's spectral norm at every w",
        lambda model: np.add(*(model.singular_values(part)[0] for part in model.jacobian_parts)),
    ),
    "curvature": _symbol(
        r"\kappa",
        "the largest spectral norm of an output's Hessian, over every w",
        lambda model: (norm(model.jacobian_parts[1]) * norm(model.scope["map.frequencies"][:, None])).max(-1),
    ),
}

_AGAINST_THE_REFERENCE = {
    "gap": _symbol(r"\|w_t - z\|", "distance from the reference point", lambda model: norm(_to_reference(model)), "t"),
    "alignment": _symbol(
        r"\langle \partial \hat{R}(w_t), z - w_t \rangle",
        "slope of the objective towards z",
        lambda model: (model.iterates.gradient * _to_reference(model)).sum(-1),
        "t",
    ),
    "tangent_error": _symbol(
        r"\|H(z) - H(w_t) - \partial H(w_t)(z - w_t)\|_\infty",
        "error at z of the tangent at w_t",
        lambda model: model.iterates.tangent_error(_to_reference(model)),
        "t",
    ),
    "transcribed_error": _symbol(
        r"\|H(z) - H(w_0) - \partial H(w_0)(z - w_t)\|_\infty",
        "error at z of the expansion as transcribed, which takes H and its Jacobian at w_0",
        lambda model: model.initial.tangent_error(_to_reference(model)),
        "t",
    ),
}

_SYMBOLS = (
    _OF_A_MAP
    | _AGAINST_THE_REFERENCE
    | {
        name + suffix: _symbol(latex.replace("@", where), meaning, _at(point, value), "" if suffix else "t")
        for name, (latex, meaning, value) in _AT_A_POINT.items()
        for suffix, (point, where) in _POINTS.items()
    }
)


def _cancelled(formula: str) -> Callable[[Scope], Numbers]:
    node = parse_expression(formula)
    return lambda scope: scope.value(node)


# The differences among them, with the size of what is subtracted.
_SIZES = {
    "jacobian_bound": [name + suffix for name in ("shift", "sigma_max", "sigma_min") for suffix in _POINTS],
    "distance + distance_z": ["gap"],
    "pull_sum*row_bound": ["gradient_norm"],
    "pull_sum*row_bound*(distance + distance_z)": ["alignment"],
    "output_norm_0 + row_bound*(1 + distance + distance_z)": ["tangent_error", "transcribed_error"],
}
_SYMBOLS |= {name: replace(_SYMBOLS[name], cancelled=_cancelled(size)) for size, own in _SIZES.items() for name in own}

_TERMS = (
    Term(r"\hat{R}", "the objective", r"\hat{R}(w) = \mathcal{L}(H(w))"),
    Term(
        "H",
        "the map from p parameters to n outputs. Each that is checked is affine plus a sine wave",
        r"H_i(w) = h_i + M_i^\top w + c_i \, (\sin(V_i^\top w + \phi_i) - \sin \phi_i)",
    ),
    Term(r"\mathcal{L}", "the mean loss of the outputs", r"\mathcal{L}(u) = \sum_i p_i \, \ell(u_i)"),
    Term(r"\partial", "the gradient, or of H the Jacobian"),
    Term("w_0", "the initial point", "w_0 = 0"),
    Term(
        "w_t",
        "the point at step t of gradient descent, projected on the ball U if the claim has one",
        r"w_{t+1} = w_t - \eta \, \partial \hat{R}(w_t)",
    ),
    Term("z", "the reference point: any point that the run is compared with"),
)
_PARTS = {  # of an instance, each with its letter and its indices
    "map.start": ("h_i", "i"),
    "map.matrix": ("M_i", "ik"),
    "map.amplitudes": ("c_i", "i"),
    "map.frequencies": ("V_i", "ik"),
    "map.phases": (r"\phi_i", "i"),
    "z": ("z", "k"),
    "radius": ("r_U", ""),
    "eta": (r"\eta", ""),
}


def _write_out(scope: Scope) -> list[Value]:
    model, read = map_in(scope), dict(scope.parameters)
    found = [written_out(latex, read[name][0], indices) for name, (latex, indices) in _PARTS.items() if name in read]
    found += [written_out("p_i", model.shares[0, 0], "i")] if "map.counts" in read else []
    found += [written_out("w_t", model.path[0], "tk")] if "path" in vars(model) else []
    return [*written_loss(scope), *found]


maps = Domain(
    "maps",
    "runs of gradient descent on L(H(w)), for a map H from R^p to R^n, each with a reference point z",
    sizes={
        "n": Size("number of distinct outputs"),
        "p": Size("number of parameters"),
        "T": Size("number of steps", limit=100_000),
    },
    parameters={
        "eta": Parameter("step size", positive=True),
        **LOSS_PARAMETERS,
        "map.matrix": Parameter(axes=["n", "p"]),
        "map.start": Parameter(axes=["n"]),
        "map.amplitudes": Parameter(axes=["n"]),
        "map.frequencies": Parameter(axes=["n", "p"]),
        "map.phases": Parameter(axes=["n"]),
        "map.counts": Parameter(axes=["n"], positive=True, multiple_of=1),
        "z": Parameter(axes=["p"]),
    },
    symbols=_SYMBOLS,
    in_floats=FloatMap,
    in_balls=BallMap,
    standing=[
        Hypothesis(
            "The objective",
            words="H is an affine map plus a sine wave in each output. L is the mean of a convex, nonnegative loss.",
            known="construction",
        )
    ],
    first_step=0,
    instances=space,
    describe=lambda scope: {**numbers_read(scope, ["T", "eta"]), **described_loss(scope)},
    write_out=_write_out,
    terms=_TERMS,
    custom=False,
)

projected_maps = replace(
    maps,
    name="projected_maps",
    about="runs of gradient descent on L(H(w)), projected on a ball U around w_0, each with a reference point z",
    parameters={**maps.parameters, "radius": Parameter("radius of U", latex="r_U", positive=True)},
    in_floats=partial(FloatMap, projected=True),
    in_balls=partial(BallMap, projected=True),
)
