"""The shallow network for the proof kernel: each quantity as a formula in indexed reals, and the trusted facts.

The indices are the step t, the neuron j, the example i, the coordinate k, and the point z of the distribution's
support. A grouped network is the same as the one with every neuron and example written out.

For Lemma 9, s runs over the sign patterns of a subsample of n draws, which has an example `repeats` times. `signs` is
the sum of the signs of those draws. v runs over `member(C)`, the finitely many weights on which `rademacher_lower(C)`
rests. They are in the set (4.12), or are W1. The subsample that attains the complexity depends on C.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from lemmacheck.bounds.paper import facts, lemma_25
from lemmacheck.verification.harness.claims.axioms import NO_AXIOMS, Axioms, Meaning, Schema
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.models.basic.losses import LOSS_AXIOMS
from lemmacheck.verification.models.shallow import coordinates

# @ is the suffix of a point, such as _star, and & that of the other point.
_AT_A_POINT = {
    "preactivation": "sum_k(w@*x)",
    "active": "step(preactivation@)",
    "output": "sum_j(a_j*active@*preactivation@)",
    "margin": "y*output@",
    "loss": "ell(margin@)",
    "slope": "dell(margin@)",
    "risk": "mean_i(loss@)",
    "gradient": "mean_i(y*slope@*a_j*active@*x)",
    "row_grad_norm": "sqrt(sum_k(gradient@**2))",
    "grad_norm": "sqrt(sum_j(row_grad_norm@**2))",
    "feature_norm": "sqrt(sum_j(sum_k((a_j*active@*x)**2)))",
    "move": "sqrt(sum_k((w@ - w_1)**2))",
    "drift": "max_j(move@)",
    "distance": "sqrt(sum_j(move@**2))",
    "row_norm": "sqrt(sum_k(w@**2))",
    "weight_norm": "sqrt(sum_j(row_norm@**2))",
    "flipped": "abs(step(preactivation@) - step(preactivation_1))",
    "flips": "sum_j(flipped@)",
    "euler": "sum_j(sum_k(w@*a_j*active@*x))",
    "linearised": "y*sum_j(a_j*active_1*(preactivation@ - preactivation_1))",
    "kink_term": "sum_j(a_j*(active@ - active_1)*preactivation@)",
    "population_preactivation": "sum_k(w@*x_z)",
    "population_output": "sum_j(a_j*step(population_preactivation@)*population_preactivation@)",
    "population_loss": "ell(y_z*population_output@)",
    "population_risk": "mean_z(population_loss@)",
    "loss_sup": "max_z(population_loss@)",
    "loss_variance": "mean_z((population_loss@ - population_risk@)**2)",
}
_BETWEEN_POINTS = {
    "row_gap": "sqrt(sum_k((w@ - w&)**2))",
    "gap": "sqrt(sum_j(row_gap@**2))",
    "gap_inf": "max_j(row_gap@)",
    "gap_after": "sqrt(sum_j(sum_k((w@ - eta*gradient@ - w&)**2)))",
    "alignment": "sum_j(sum_k((w@ - w&)*gradient@))",
    "tangent": "sum_j(a_j*active@*(preactivation@ - preactivation&))",
    "cross_kink": "sum_j(a_j*(active& - active@)*preactivation&)",
}
_OF_W1 = {"kink_count": "sum_j(step(argument - abs(preactivation_1)))"}
_OF_RUNS = {
    "w_star": "w_1 + reach*direction",
    "w_prime": "w_star",  # so a claim over pairs is used at W_t and W*, unless a proof chooses other points
    "ntk_margin": "min_i(y*sum_j(a_j*active_1*sum_k(direction*x)))",
    "direction_row": "sqrt(sum_k(direction**2))",
    "direction_inf": "max_j(direction_row)",
    "rademacher_upper": "x_norm*(sqrt(argument*max_i(sum_j(abs(1 - step(argument/sqrt(m) - abs(preactivation_1)))"
    "*active_1))/(m*n)) + argument*sqrt(max_i(kink_count(argument/sqrt(m)))/(m*n)))",
}
_SIGNED_MAXIMUM = "mean_s(max_v(mean_i(signs*{})))"
_EVERY_INDEX = "tjikzsv"
_OF_SIGNS = {
    "Lemma 25": Schema(  # for the contraction z -> +-max(z, 0)
        f"{_SIGNED_MAXIMUM.format('sqrt(m)*a_j*max(argument, 0)')} <= {_SIGNED_MAXIMUM.format('argument')}",
        "s",
        rests_on=[lemma_25.lemma],
    ),
    "Independent signs": Schema("mean_s(mean_i(signs*argument)**2) == mean_i(repeats*argument**2)/n", "s"),
    "Definition 8": Schema(
        f"rademacher_lower(argument) <= {_SIGNED_MAXIMUM.format('sum_j(a_j*max(sum_k(member(argument)*x), 0))')}",
        _EVERY_INDEX,
        chooses=("repeats", "signs", "member"),
    ),
    "(4.12)": Schema(
        "sqrt(sum_k((member(argument) - w_1)**2)) <= argument/sqrt(m) "
        "and sqrt(sum_j(sum_k((member(argument) - w_star)**2))) <= max(sqrt(argument), distance_star)",
        _EVERY_INDEX,
    ),
}
_ALWAYS_WRITTEN_OUT = ("active", "margin", "loss", "slope", "population_loss", "w_star", "w_prime")

_POINTS = {"": "W", "_1": "W_1", "_star": "W^*", "_prime": "W'"}
_LATEX_AT_A_POINT = {
    "gradient": r"\nabla_{jk} F_S(@)",
    "population_preactivation": r"x_z^\top (@)_j",
    "population_output": r"\Phi(@; x_z)",
    "population_loss": "f(@; z)",
}
_LATEX = {
    **{name + end: shown.replace("@", at) for name, shown in _LATEX_AT_A_POINT.items() for end, at in _POINTS.items()},
    **{"w": "w_{jk}", "w_1": "w_{1,jk}", "w_star": "w^*_{jk}", "w_prime": "w'_{jk}", "direction": "w_{*,jk}"},
    **{"x_z": "x_{zk}", "y_z": "y_z", "direction_row": r"\|w_{*,j}\|_2", "mean_z": r"\mathbb{E}_z #(1)"},
    **{"velocity": "v_{t,jk}", "batch_weight": "b_{t,i}", "batch_gradient": r"\nabla_{jk} F_{B_t}(W_t)"},
    **{"signs": r"\epsilon_i", "repeats": "r_i", "mean_s": r"\mathbb{E}_\epsilon #(1)", "max_v": r"\max_v #(1)"},
    **{"member": "w_{v,jk}(#1)", "mean_v": r"\operatorname{mean}_v #(1)"},
    **{"max_z": r"\max_z #(1)", "argument": "u"},
}
_OF_ITERATES = {name: shown.replace("@", "W_t") for name, shown in _LATEX_AT_A_POINT.items()} | {"w": "w_{t,jk}"}

_COORDINATES = {"x": "ik", "x_z": "zk", "y_z": "z", "w_1": "jk"}
_NETWORK = replace(
    LOSS_AXIOMS,
    sums={"sum_j": "m", "sum_k": "d", "mean_i": "1", "mean_z": "1"},
    latex=_LATEX,
    positive=(*LOSS_AXIOMS.positive, "m", "n", "d", "T", "t", "eta", "R1", "x_norm", "delta"),
    facts={
        "Sizes": "m >= 2 and n >= 1 and d >= 1 and delta < 1",
        "Leak": "leak == 0",
        "Labels": "y**2 == 1 and y_z**2 == 1",
        "Output weights": "m*a_j**2 == 1",
        "Inputs": "sum_k(x**2) == x_norm**2",
        "Support": "sum_k(x_z**2) == x_norm**2",
    },
    trusted=(*facts.OF_THE_LOSS, *facts.OF_TWINS),
    borrows=("losses", "pairs"),
    shared=(*LOSS_AXIOMS.shared, *_COORDINATES, "m", "n", "d", "eta", "R1", "x_norm", "delta", "y", "a_j", "leak"),
)


def _meanings(formulas: Mapping[str, str], point: str = "", other: str = "") -> dict[str, Meaning]:
    return {
        name + point: Meaning(name, formula.replace("@", point).replace("&", other), name in _ALWAYS_WRITTEN_OUT)
        for name, formula in formulas.items()
    }


def _at_points(*points: str) -> dict[str, Meaning]:
    return {name: meaning for point in points for name, meaning in _meanings(_AT_A_POINT, point).items()}


_PAIRS = replace(
    _NETWORK,
    domain="pairs",
    coordinates=_COORDINATES | {"w": "jk", "w_prime": "jk"},
    meanings=_at_points("", "_1", "_prime")
    | _meanings(_BETWEEN_POINTS, "", "_prime")
    | _meanings(_BETWEEN_POINTS, "_prime", "")
    | _meanings(_OF_W1),
    points=("w", "w_prime"),
    values=coordinates.OF_PAIRS,
)
_RUNS = replace(
    _NETWORK,
    domain="runs",
    latex=_LATEX | _OF_ITERATES,
    functions=(*_NETWORK.functions, "rademacher_lower", "member"),
    of_a_radius=("rademacher_lower", "member"),
    sums={**_NETWORK.sums, "mean_t": "1", "mean_s": "1", "mean_v": "1"},
    nonnegative=(*_NETWORK.nonnegative, "repeats"),
    schemas=_OF_SIGNS,
    coordinates=_COORDINATES | {"w": "tjk", "direction": "jk", "signs": "si", "repeats": "i", "member": "vjk"},
    meanings=_at_points("", "_1", "_star") | _meanings(_BETWEEN_POINTS, "", "_star") | _meanings(_OF_W1 | _OF_RUNS),
    facts={
        **_NETWORK.facts,
        "Steps": "T >= 1",
        "Unit direction": "sum_j(sum_k(direction**2)) == 1",
        "Subsample": "mean_i(repeats) == 1 and mean_s(signs) == 0",
    },
    values=coordinates.OF_RUNS,
    has_steps=True,
    first={"w": "w_1"},
    next={"w": "w - eta*gradient"},
)


def _leaky(axioms: Axioms) -> Axioms:
    def with_leak(meaning: Meaning) -> Meaning:
        if meaning.label not in ("active", "population_output"):  # the two that have the slope of the ReLU
            return meaning
        formula = re.sub(r"step\(\w*preactivation\w*\)", r"(leak + (1 - leak)*\g<0>)", meaning.formula)
        return replace(meaning, formula=formula)

    meanings = {name: with_leak(meaning) for name, meaning in axioms.meanings.items()}
    return replace(axioms, meanings=meanings, facts={**axioms.facts, "Leak": "0 <= leak <= 1"}, schemas={})


def _with_momentum(axioms: Axioms) -> Axioms:
    """`velocity` is the direction of the step before."""
    direction = "(momentum*velocity + gradient)"
    return replace(
        axioms,
        coordinates={**axioms.coordinates, "velocity": "tjk"},
        facts={**axioms.facts, "Momentum": "0 <= momentum < 1"},
        first={"w": "w_1", "velocity": "0"},
        next={"w": f"w - eta*{direction}", "velocity": direction},
    )


def _with_batches(axioms: Axioms) -> Axioms:
    """`batch_weight` is an example's share of the batch, over its share of the sample."""
    of_the_batch = {
        "batch_risk": "mean_i(batch_weight*loss)",
        "batch_gradient": "mean_i(batch_weight*y*slope*a_j*active*x)",
    }
    return replace(
        axioms,
        coordinates={**axioms.coordinates, "batch_weight": "ti"},
        meanings={**axioms.meanings, **_meanings(of_the_batch)},
        nonnegative=(*axioms.nonnegative, "batch_weight"),
        next={"w": "w - eta*batch_gradient"},
    )


def of_pairs(setting: Variant) -> Axioms:
    return _under(_PAIRS, setting)


def of_runs(setting: Variant) -> Axioms:
    return _under(_RUNS, setting)


def _under(axioms: Axioms, setting: Variant) -> Axioms:
    return NO_AXIOMS if setting.own or setting.fixed else _changed(axioms, tuple(setting.options))


@cache
def _changed(axioms: Axioms, options: tuple[str, ...]) -> Axioms:
    """The definitions are those of the paper's setting, and of three single changes to it. Any other has none."""
    match [re.split("[=:]", option) for option in options]:
        case []:
            return axioms
        case [["activation", "leaky-relu", leak]] if 0 <= float(leak) <= 1:
            return _leaky(axioms)
        case [["momentum", _]]:
            return _with_momentum(axioms) if axioms.has_steps else axioms
        case [["batch_size", _]]:
            return _with_batches(axioms) if axioms.has_steps else axioms
    return NO_AXIOMS
