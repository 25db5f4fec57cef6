"""The tiny networks that the search ranges over: a few counted rows, any width, and many edge values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import Name, parse_expression, substitute
from lemmacheck.bounds.notation import C_R
from lemmacheck.network.layer import lengths
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import BELOW, Genes, signed
from lemmacheck.verification.models.setting import Setting
from lemmacheck.verification.models.shallow.floats import unit

Draw = Callable[[Genes, Any], Any]

_COMPONENT = signed(0, 0.1, 0.5, 1, 1)
_STEP_TIMES_L = (1e-6, 1e-3, 0.03, 0.3, 0.8 * BELOW, 0.8 * BELOW, BELOW, BELOW, 2 * BELOW, 5, 50, 1e3)
_REACH = (0, 1e-3, 0.1, 1, 3, 10, 30, 300, 1e4)
_BAND_BUDGET = substitute(
    parse_expression(C_R.formula), {"R1": Name("net.band"), "delta": parse_expression("exp(-min(log_inv_delta, 700))")}
)


def spread(name: str, *knots: float) -> dict[str, Draw]:
    return {name: lambda genes, scope: genes.spread(name, knots)}


LOSS: dict[str, Draw] = {
    "loss_kind": lambda genes, scope: genes.choice("loss", (2, 0, 0, 1, 3)),
    **spread("loss_scale", 1e-3, 0.1, 1, 1, 1, 10, 1e3),
    **spread("loss_shift", -30, -1, 0, 0, 0, 0, 1, 10, 100, 3e3),
    **spread("loss_steepness", 0.05, 0.5, 1, 1, 1, 1, 1, 1, 1, 1, 10),
}


def nonzero(vectors: Any) -> Any:
    vectors[..., 0] += ~vectors.any(-1)
    return vectors


def _inputs(genes: Genes, name: str, n: int, d: int, previous: Any = None) -> Any:
    """Generic, along the axes, or equal, opposite or close to the input before."""
    own = nonzero(genes.spread(name, _COMPONENT, n, d))
    if previous is None:
        own = np.where(genes.uniform(f"{name} axes", 1, 1) < 0.15, np.eye(d)[np.arange(n) % d], own)
    copy, blur = (
        genes.choice(f"{name} copy", (-1, 0, 0, 0, 1), n, 1),
        genes.spread(f"{name} blur", (0, 0, 1e-4, 0.03, 0.7), n, 1),
    )
    for i in range(n):
        if previous is not None:
            own[:, i] = np.where(copy[:, i], copy[:, i] * previous + blur[:, i] * own[:, i], own[:, i])
        previous = own[:, i]
    return nonzero(own)


def task(n: int, d: int, steps: int, setting: Setting) -> dict[str, Draw]:
    """Everything but the network: data, loss and step size."""

    def counts(genes: Genes, scope: Any) -> Any:
        repeated = np.round(genes.spread("counts", (1, 1, 3, 30, 1e3, 1e6), n))
        return np.where(genes.uniform("repeats", 1) < 0.5, 1.0, repeated)

    def shift(genes: Genes, scope: Any) -> Any:
        """At times the loss bends about where a run of full steps would end."""
        far = steps * genes.spread("shift per step", (0.1, 0.8, 3.2))
        return np.where(genes.uniform("shift kind") < 0.15, far, LOSS["loss_shift"](genes, scope))

    def batches(genes: Genes, scope: Any) -> Any:
        places = genes.uniform("batches", steps + 1, setting.optimiser.batch_size or 0) * BELOW
        return (places * scope["sample.counts"].sum(1)[:, None, None]).astype(int)

    draw: dict[str, Draw] = {
        "sample.inputs": lambda genes, scope: _inputs(genes, "inputs", n, d),
        "sample.labels": lambda genes, scope: genes.choice("labels", (-1, 1), n),
        "sample.counts": counts,
        "sample.batches": batches,
        "unseen.inputs": lambda genes, scope: _inputs(genes, "unseen", 1, d, scope["sample.inputs"][:, 0]),
        "unseen.labels": lambda genes, scope: genes.choice("unseen label", (-1, 1), 1),
        "population.weights": lambda genes, scope: genes.spread("population", (1e-6, 1e-2, 1, 1), n + 1),
        "T": lambda genes, scope: np.full(scope.size, steps),
        "eta": lambda genes, scope: genes.spread("eta", _STEP_TIMES_L) / scope.view.smoothness[:, 0],
        **LOSS,
        "loss_shift": shift,
        **spread("x_norm", 0.01, 0.3, 1, 3, 100),
    }
    return draw | {name: constant(values) for name, values in setting.fixed.items()}


def constant(values: Any) -> Draw:
    return lambda genes, scope: np.repeat(np.asarray(values)[None], scope.size, axis=0)


def _network(pairs: int, n: int, d: int, widest: float) -> dict[str, Draw]:
    """Row 0 holds the neurons that the others leave. Any row may sit at a set distance from one input's kink."""

    def dead(genes: Genes, low: float = 0, high: float = 0.09) -> Any:
        """Every neuron starts just below a kink. For some, R1 or delta is such that the budget C_R allows that."""
        return (low <= genes.uniform("dead")) & (genes.uniform("dead") < high)

    def confidence(genes: Genes, scope: Any) -> Any:
        return np.where(
            dead(genes, 0.03, 0.06), scope["m"], genes.spread("delta", (1e-3, 0.1, 1, 3, 10, 100, 700, 1e12))
        )

    def width(genes: Genes, scope: Any) -> Any:
        knots = (2 * pairs, 2 * pairs, 30, 1e3, 1e5, 1e8, 1e12, 1e20, widest, widest)
        return 2 * np.round(genes.spread("m", knots) / 2)

    def band(genes: Genes, scope: Any) -> Any:
        moving = genes.spread("band per root", (1e-3, 0.3, 3, 30, 1e3, 1e7)) / np.sqrt(scope["m"])
        return np.where(
            dead(genes, 0, 0.03),
            1,
            np.where(genes.uniform("band kind") < 0.5, moving, genes.spread("band", (1e-7, 1e-3, 0.01, 0.1, 1, 10))),
        )

    def counts(genes: Genes, scope: Any) -> Any:
        m = scope["m"][:, None]
        budget = scope.value(_BAND_BUDGET)[:, 0, 0] * genes.spread(
            "of budget", (1e-3, 0.3, BELOW, BELOW, 1e3), pairs - 1
        )
        share = genes.spread("share", (1e-9, 1e-3, 0.05, 0.3, 1, 1), pairs - 1)
        neurons = np.where(genes.uniform("count kind", pairs - 1) < 0.5, budget, share * m)
        return np.maximum(np.floor(np.minimum(neurons, 0.999999 * m / max(pairs - 1, 1) - 2) / 2), 1)

    def rows(genes: Genes, scope: Any) -> Any:
        lean = genes.spread("lean", (-3, 0, 0, 0, 3, 3), pairs, 1) * unit(scope["sample.inputs"]).sum(1, keepdims=True)
        size = genes.spread("size", (1e-3, 0.1, 1, 1, 1, 10, 1e3), pairs, 1)
        return size * (genes.spread("rows", _COMPONENT, pairs, d) + lean)

    def normals(genes: Genes, scope: Any) -> Any:
        kinked = genes.uniform("kinked", pairs, 1) < np.where(np.arange(pairs) > 0, 0.6, 0.2)[:, None]
        kinked |= dead(genes)[:, None, None]
        return kinked * np.take_along_axis(scope["sample.inputs"], genes.choice("kink", range(n), pairs, 1), axis=1)

    def offsets(genes: Genes, scope: Any) -> Any:
        offset = genes.spread("offsets", signed(0, 1e-9, 1e-9, 1e-2, 0.3, 1, 10, 1e3), pairs)
        of_band = (genes.uniform("offset kind", pairs) < 0.25) & (abs(offset) > 1e-9)
        scale = np.where(of_band, (scope["net.band"] * np.sqrt(scope["m"]))[:, None], 1)
        return np.where(dead(genes)[:, None], -1e-9, offset * scale) * scope["net.normals"].any(-1)

    return {
        "m": width,
        "log_inv_delta": confidence,
        "net.band": band,
        "R1": lambda genes, scope: scope["net.band"],
        "net.pairs": counts,
        "net.rows": rows,
        "net.normals": normals,
        "net.offsets": offsets,
    }


def _direction(point: str, pairs: int, d: int) -> Draw:
    """a_j times one vector that leans towards the labels, with each row rescaled, turned or left at rest."""

    def draw(genes: Genes, scope: Any) -> Any:
        helpful = (scope["sample.labels"][..., None] * unit(scope["sample.inputs"])).sum(1, keepdims=True)
        lean = genes.spread(f"{point} lean", (-30, 0, 0, 1, 30, 1e3), 1, 1)
        common = unit(genes.spread(f"{point} common", _COMPONENT, 1, d) + lean * helpful) * scope.view.signs[:, None]
        turn = genes.spread(f"{point} turn", (0, 0, 0.1, 1, 1e3), 1, 1)
        own = turn * genes.spread(f"{point} own", _COMPONENT, 2 * pairs, d)
        size = genes.spread(f"{point} sizes", (-1, -1, 0, 0, 0, 0.01, 1, 1, 100), 2 * pairs, 1)
        size = np.where(genes.uniform(f"{point} even", 1, 1) < 0.35, 1, size)
        direction = size * (common + own) / (1 + turn)
        direction[:, 0, 0] += ~direction.any((1, 2))
        return direction

    if point != "prime":
        return draw
    return lambda genes, scope: np.where(
        genes.uniform("collinear", 1, 1) < 0.3, scope["first.direction"], draw(genes, scope)
    )


def _reach(genes: Genes, scope: Any) -> Any:
    """Any length, or about what takes the margins past the bend of the loss."""
    bend = 0 if scope.setting.loss else abs(scope["loss_shift"])
    past = (bend + genes.spread("past the bend", (0.3, 2, 5, 12))) * genes.spread("detour", (1, 1, 1.42, 2, 5))
    return np.where(genes.uniform("reach kind") < 0.35, past, genes.spread("reach", (-300, -1, 0, *_REACH)))


def _reach_within_band(point: str) -> Draw:
    def draw(genes: Genes, scope: Any) -> Any:
        reach = genes.spread(f"{point} reach", (-100, -1, 0, 0, *_REACH[1:]))
        edge = BELOW * scope["net.band"] / lengths(scope.view.direction(point).moves).max(-1)[:, 0]
        return np.where(genes.uniform(f"{point} clipped") < 0.85, np.clip(reach, -edge, edge), reach)

    return draw


def space(pairs: int, n: int, d: int, steps: int, setting: Setting, widest: float = 1e40) -> Space:
    if setting.data:
        n, d = setting.data.inputs.shape
    draw = task(n, d, steps, setting) | _network(pairs, n, d, widest) | {"reach": _reach}
    draw |= {f"{point}.direction": _direction(point, pairs, d) for point in ("star", "first", "prime")}
    draw |= {f"{point}.reach": _reach_within_band(point) for point in ("first", "prime")}
    run_cost = (steps + 1) * (0.04 + pairs * (n + d) / 400)
    return Space(
        draw,
        "adversarial",
        1 + pairs * n * d / 24 + run_cost,
        run_cost,
        sizes={"T": steps, "d": d},
        resized=lambda sizes: space(pairs, n, sizes["d"], sizes["T"], setting, widest),
    )
