"""How the search draws a network of any architecture: each layer at a scale of its own, and many edge values."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lemmacheck.verification.harness.arrays import Floats
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.draws import as_declared, spread
from lemmacheck.verification.harness.claims.genes import Genes, signed
from lemmacheck.verification.harness.claims.parameters import Draw, Parameter, RandomDraw, Sizes, axis_names
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.harness.search.shapes import DRAWS
from lemmacheck.verification.models.architecture import Matrices
from lemmacheck.verification.models.dense.layout import Layout, axes
from lemmacheck.verification.models.dense.model import DenseFloats
from lemmacheck.verification.models.setting import Setting, as_setting
from lemmacheck.verification.models.shallow.floats import unit
from lemmacheck.verification.models.shallow.points import PAIR_REACH, STAR_REACH
from lemmacheck.verification.models.shallow.spaces import LOG_INV_DELTA_KNOTS
from lemmacheck.verification.models.shallow.tasks import COMPONENT, task

POINTS = ("star", "first", "prime")

_LAYER_SIZE = (0, 1e-9, 1e-3, 0.1, 1, 1, 1, 3, 30, 1e3, 1e6)
_ROW_SIZE, _EVEN_SHARE = (0, 0, 1e-9, 1e-2, 1, 1, 1, 1, 30), 0.5  # a row of zeros is on every kink
_LEAN = (-30, -1, 0, 0, 0, 0, 1, 3, 30)  # all rows against the inputs, which kills a layer, or along them
_FOLLOW_SHARE = 0.3  # of the first layers in which row j leans towards input j alone
_OWN_SHARE, _HELP = (0, 0, 1e-3, 1, 1, 1), (-1, 0, 0, 1, 1, 1e3)  # the two parts of a direction from W1
_COLLINEAR_SHARE = 0.3  # of the pairs W and W' that lie on one line through W1
_RADIUS = (1e-7, 1e-3, 0.03, 0.3, 1, 10)
_GENTLER = (1e-12, 1e-4, 1, 1, 1, 1)  # times the paper's step sizes: large weights make the risk steep
_LABEL = signed(0, 1e-3, 0.3, 1, 1, 1e3)
_COEFFICIENT = signed(0, 1, 1, 1)
_NARROW = 100  # a wider network varies less from draw to draw, and gets half the draws


def _room(name: str, layout: Layout) -> tuple[int, ...]:
    """The shape of a layer's genes, from which it is cut. An axis such as m/2 gets as many as m, so that a large
    network has the same genes at every size."""
    formulas = zip(axes(layout.setting, name), layout.shapes[name], strict=True)
    return tuple(max([length, *(layout.sizes[size] for size in axis_names(axis))]) for axis, length in formulas)


def _layer(name: str, layout: Layout) -> Draw:
    layer, (rows, columns), room = layout.architecture.layers[name], layout.stored_shape(name), _room(name, layout)
    key = f"net.{name}"

    def any_entries(genes: Genes, scope: Scope) -> Floats:
        along: Floats | float = 1.0
        if layer.columns == "d":
            inputs = unit(scope["sample.inputs"])
            follows = genes.uniform(f"{key} follows", 1, 1) < _FOLLOW_SHARE
            along = np.where(follows, inputs[:, np.arange(room[0]) % inputs.shape[1]], inputs.sum(1, keepdims=True))
        lean = genes.spread(f"{key} lean", _LEAN, 1, 1)
        entries = (genes.spread(key, COMPONENT, *room) + lean * along) / (1 + abs(lean))
        uneven = genes.spread(f"{key} rows", _ROW_SIZE, room[0], 1)
        size = np.where(genes.uniform(f"{key} even", 1, 1) < _EVEN_SHARE, 1, uneven)
        return genes.spread(f"{key} size", _LAYER_SIZE, 1, 1) * size * entries

    draw = as_declared(key, Parameter(among=layer.among), room) if layer.among else any_entries
    return lambda genes, scope: draw(genes, scope)[:, :rows, :columns]


def _downhill(scope: Scope, shares: Floats) -> Matrices:
    """The unit vector along minus the gradient at W1 of a risk with these shares (batch, n) of the listed inputs."""

    def listed(name: str, _: Scope) -> Floats:
        return np.ones(shares.shape) if name == "sample.counts" else scope[name]

    model = DenseFloats(Scope([replace(scope.goals[0], given=())], listed, np.zeros(scope.size, int)))
    gradient = np.nan_to_num(model.gradient(0 * model.origin, shares[:, None]))[:, 0]
    downhill = -unit(gradient.reshape(scope.size, -1)).reshape(gradient.shape)
    return {name: model.layout.cut(downhill, name) for name in model.layout.rows}


def _shared(scope: Scope, point: str, name: str, matrices: Callable[[], Matrices]) -> Floats:
    """One layer of a direction whose layers are made together. It is never zero, so that it can be normalised."""

    def compute() -> Floats:
        found = {name: each.copy() for name, each in matrices().items()}
        next(iter(found.values()))[:, 0, 0] += ~np.any([each.any((1, 2)) for each in found.values()], axis=0)
        return np.array(found)

    return scope.remember(("direction", point), compute).item()[name]


def drawn_direction(name: str) -> RandomDraw:
    """Under a random W1, W_* must be a function of W1 that is fixed before the draw."""
    return lambda rng, scope: _shared(scope, "star", name, lambda: _downhill(scope, scope["field.shares"]))


def _direction(point: str, name: str, layout: Layout) -> Draw:
    """Partly downhill from W1, and partly any matrix for each layer."""

    def matrices(genes: Genes, scope: Scope) -> Matrices:
        downhill = _downhill(scope, np.ones(scope["sample.labels"].shape))
        helpful = genes.spread(f"{point} help", _HELP, 1, 1)
        found = {}
        for layer, slope in downhill.items():
            rows, columns = layout.shapes[layer]
            own = genes.spread(f"{point}.{layer}", COMPONENT, *_room(layer, layout))[:, :rows, :columns]
            found[layer] = helpful * slope + genes.spread(f"{point}.{layer} share", _OWN_SHARE, 1, 1) * own
        return found

    def draw(genes: Genes, scope: Scope) -> Floats:
        own = _shared(scope, point, name, lambda: matrices(genes, scope))
        if point != "prime":
            return own
        return np.where(genes.uniform("collinear", 1, 1) < _COLLINEAR_SHARE, scope[f"first.{name}"], own)

    return draw


def _labels(setting: Setting, n: int) -> dict[str, Draw]:
    def draw(name: str, count: int) -> Draw:
        if setting.classes:
            return lambda genes, scope: genes.choice(name, range(setting.classes or 0), count)
        return spread(name, _LABEL, count)

    is_signs = setting.labels == "signs" and not setting.classes
    return {} if is_signs else {"sample.labels": draw("labels", n), "unseen.labels": draw("unseen label", 1)}


def _costs(layout: Layout, n: int, steps: int) -> tuple[float, float]:
    """Of one instance, and of its run alone: fitted to timings of batches."""
    units, entries = max(layout.units, layout.shape[0]), math.prod(layout.shape)
    one_point = 0.1 * len(layout.shapes) + (entries + 2 * units * n) / 200 + entries * n / 1500
    return 1 + n * layout.d / 40 + (2 + steps) * one_point, steps * one_point


def space(sizes: Sizes, variant: Variant, drawn: bool = False) -> Space:
    """If W1 is `drawn`, the search chooses all else."""
    setting = as_setting(variant)
    n, d = setting.data.inputs.shape if setting.data else (sizes["inputs"], sizes["d"])
    layout, steps = Layout(setting, sizes["m"], d), sizes.get("T", 1)
    draw = task(n, d, steps, setting) | _labels(setting, n)
    usual_step = draw["eta"]
    draw |= {
        "eta": lambda genes, scope: usual_step(genes, scope) * genes.spread("gentler", _GENTLER),
        "R1": spread("R1", _RADIUS),
        "reach": spread("reach", STAR_REACH),
        "field.shares": spread("field", _COEFFICIENT, n),
        **{f"{point}.reach": spread(f"{point} reach", PAIR_REACH) for point in POINTS},
        **{f"{point}.{name}": _direction(point, name, layout) for point in POINTS for name in layout.rows},
        **{f"net.{name}": _layer(name, layout) for name in layout.shapes},
    }
    cost, run_cost = _costs(layout, n, steps if "T" in sizes else 0)
    if not drawn:
        return Space(sizes, draw | {LOG_INV_DELTA: spread("delta", LOG_INV_DELTA_KNOTS)}, "adversarial", cost, run_cost)
    draws = DRAWS if layout.m < _NARROW else DRAWS // 2
    return Space(sizes, draw, "gaussian", draws * cost / 2, draws * run_cost / 2, draws)
