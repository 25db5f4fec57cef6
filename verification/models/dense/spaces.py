"""How the search draws a network of any architecture: each layer at a scale of its own, and many edge values."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lemmacheck.verification.harness import arrays
from lemmacheck.verification.harness.arrays import Floats, Mask
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.draws import as_declared, constant, spread
from lemmacheck.verification.harness.claims.genes import Genes, signed
from lemmacheck.verification.harness.claims.parameters import Draw, Parameter, RandomDraw, Sizes, axis_names
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.harness.search.shapes import DRAWS
from lemmacheck.verification.models.architecture import Matrices, Matrix
from lemmacheck.verification.models.dense.counting import COUNTS, neurons
from lemmacheck.verification.models.dense.layout import Layout, axes, twins, unit
from lemmacheck.verification.models.dense.model import DenseFloats
from lemmacheck.verification.models.setting import Setting, as_setting, setting_in
from lemmacheck.verification.models.shallow.points import PAIR_REACH, star_reach
from lemmacheck.verification.models.shallow.spaces import LOG_INV_DELTA_KNOTS
from lemmacheck.verification.models.shallow.state import model_in
from lemmacheck.verification.models.shallow.tasks import COMPONENT, is_sparse, sparse_rows, task

POINTS = ("star", "first", "prime")

_LAYER_SIZE = (0, 1e-9, 1e-3, 0.1, 1, 1, 1, 1, 3, 10, 30, 1e3, 1e10)
_POWER_OF_M = (0, 0, 0, 0, 0.5, 1)  # that a layer is divided by, so that a wide network has moderate pre-activations
_WIDTH, _WRITTEN_OUT_KNOTS = (30, 1e3, 1e6, 1e10, 1e12, 1e12), 4  # a wider output would be mostly round-off
_OF_AN_EVEN_SHARE = (1e-12, 1e-6, 1e-3, 0.1, 1, 1)  # of the neurons, for one row
_MIRRORED_SHARE, _CONSTANT_SHARE, _LAZY_SHARE, _MODERATE = 0.4, 0.15, 0.3, (0.1, 1, 1, 30)
_SHARED_SHARE, _TO_THE_BEND_SHARE = 0.4, 0.25
_PLAIN, _PLAIN_SHARE = {"on": (1, 1, 1, -1), "off": (-1, 0, 1)}, 0.15
_FROM_ZERO_SHARE, _PLAIN_SIZE = 0.4, (0.3, 1, 1, 3)  # of the plain ones, and the size of each layer there
_ROW_SIZE, _EVEN_SHARE = (0, 0, 1e-9, 1e-2, 1, 1, 1, 1, 30), 0.5  # a row of zeros is on every kink
_LEAN = (-30, -1, 0, 0, 0, 1, 3, 30)  # all rows against the inputs, which kills a layer, or along them
_FOLLOW_SHARE = 0.3  # of the first layers in which row j leans towards input j alone
_OWN_SHARE, _HELP = (0, 0, 0, 1e-3, 1, 1), (-1, 0, 0, 1, 1, 30, 1e3)  # the two parts of a direction from W1
_COLLINEAR_SHARE = 0.3  # of the pairs W and W' that lie on one line through W1
_RADIUS = (1e-7, 1e-3, 0.03, 0.3, 1, 10)
_GENTLER = (1e-12, 1e-4, 1, 1, 1, 1, 1, 1)  # times the paper's step sizes: large weights make the risk steep
_LABEL = signed(0, 1e-3, 0.3, 1, 1, 1e3)
_COEFFICIENT = signed(0, 1, 1, 1)
_OVERHEAD, _OVERHEAD_OF_AUTOGRAD = 3, 6  # as in Space; fitted to timings
_NARROW = 100  # a wider network varies less from draw to draw, and gets half the draws


def _room(name: str, layout: Layout) -> tuple[int, ...]:
    """The shape of a layer's genes, from which it is cut. An axis such as m/2 gets as many as m, so that a large
    network has the same genes at every size."""
    formulas = zip(axes(layout.setting, name), layout.shapes[name], strict=True)
    return tuple(max([length, *(layout.sizes[size] for size in axis_names(axis))]) for axis, length in formulas)


def _is_plain(genes: Genes) -> Mask:
    """Orthonormal inputs, and in every layer one number on the diagonal and another off it. Independent genes would
    hardly ever give all layers a pattern at once."""
    return _unless_lazy(genes, 1, genes.uniform("plain", 1, 1)) < _PLAIN_SHARE


def _plain(genes: Genes, key: str, room: tuple[int, ...]) -> Floats:
    on, off = (genes.choice(f"{key} {part}", values, 1, 1) for part, values in _PLAIN.items())
    return np.where((np.arange(room[0])[:, None] - np.arange(room[1])) % min(room) == 0, on, off)


def _starts_at_zero(genes: Genes) -> Mask:
    """The pattern of a plain network is then in the way from W1 to another point, where no twins tie its rows."""
    return _is_plain(genes) & (genes.uniform("from zero", 1, 1) < _FROM_ZERO_SHARE)


def _unless_lazy(genes: Genes, lazy: Floats | float, otherwise: Floats) -> Floats:
    """Some instances are as theorems want them: wide, of moderate weights, and with W* downhill. Independent genes
    would seldom bring all that together."""
    return np.where(genes.uniform("lazy", *[1] * (otherwise.ndim - 1)) < _LAZY_SHARE, lazy, otherwise)


def _is_mirrored(genes: Genes) -> Mask:
    """Neurons that need not have twins often get them, since only then has a wide network a moderate output."""
    return _unless_lazy(genes, 0, genes.uniform("mirrored", 1, 1)) < _MIRRORED_SHARE


def _mirrored(layer: Matrix, entries: Floats) -> Floats:
    """The second half of the neurons repeats the first, with the opposite sign in an output layer."""
    axis = 1 if layer.rows == "m" else 2
    half = np.split(entries, 2, axis)[0]
    return np.concatenate([half, -half if "k" in (layer.rows, layer.columns) else half], axis)


def _row_sizes(genes: Genes, key: str, rows: int) -> Floats:
    uneven = genes.spread(f"{key} rows", _ROW_SIZE, rows, 1)
    return np.where(genes.uniform(f"{key} even", 1, 1) < _EVEN_SHARE, 1, uneven)


def _counted(rows: int, step: int) -> dict[str, Draw]:
    """Any width. The first row holds the neurons that the others leave."""

    def width(genes: Genes, scope: Scope) -> Floats:
        knots = (*[rows] * _WRITTEN_OUT_KNOTS, *(knot for knot in _WIDTH if knot > rows))
        return step * np.round(_unless_lazy(genes, _WIDTH[-1], genes.spread("m", knots)))

    def counts(genes: Genes, scope: Scope) -> Floats:
        m = scope["m"][:, None]
        drawn = np.maximum(np.floor(m / (step * rows) * genes.spread("share", _OF_AN_EVEN_SHARE, rows - 1)), 1)
        if step == 2 or rows % 2:
            return drawn
        others = drawn[:, : rows // 2 - 1]
        mirrored = np.hstack([others, np.maximum(m // 2 - others.sum(1, keepdims=True), 1), others])
        return np.where(_is_mirrored(genes)[:, 0], mirrored, drawn)

    return {"m": width, COUNTS: counts}


def _layer(name: str, layout: Layout) -> Draw:
    layer, (rows, columns), room = layout.architecture.layers[name], layout.stored_shape(name), _room(name, layout)
    key = f"net.{name}"

    def any_entries(genes: Genes, scope: Scope) -> Floats:
        along: Floats | float = 1.0
        if layer.columns == "d":
            inputs = arrays.unit(scope["sample.inputs"])
            follows = genes.uniform(f"{key} follows", 1, 1) < _FOLLOW_SHARE
            along = np.where(follows, inputs[:, np.arange(room[0]) % inputs.shape[1]], inputs.sum(1, keepdims=True))
        lean = genes.spread(f"{key} lean", _LEAN, 1, 1)
        entries = (genes.spread(key, COMPONENT, *room) + lean * along) / (1 + abs(lean))
        if layer.columns == "d":
            n, d = scope["sample.inputs"].shape[1:]
            entries = np.where(is_sparse(genes, n, d), sparse_rows(genes, room[0], n, d), entries)
        shrunk = scope["m"][:, None, None] ** -genes.choice(f"{key} power", _POWER_OF_M, 1, 1)
        size = genes.spread(f"{key} size", _LAYER_SIZE, 1, 1) * shrunk * _row_sizes(genes, key, room[0])
        if layer.columns == "m":
            size = size * _row_sizes(genes, f"{key} columns", room[1]).mT
        entries = entries * _unless_lazy(genes, genes.spread(f"{key} moderate", _MODERATE, 1, 1), size)
        return np.where(_is_plain(genes), _plain(genes, key, room) * ~_starts_at_zero(genes), entries)

    draw = as_declared(key, Parameter(among=layer.among), room) if layer.among else any_entries
    has_mirror = not (twins(layout.setting) or layout.m % 2) and "m" in (layer.rows, layer.columns)
    is_legal = "k" not in (layer.rows, layer.columns) or {*layer.among} == {-value for value in layer.among}

    def cut(genes: Genes, scope: Scope) -> Floats:
        entries = draw(genes, scope)[:, :rows, :columns]
        if layer.columns == "m" and not layer.among:  # so that each column adds as much to a row, whatever its count
            is_shared = genes.uniform(f"{key} shared", 1, 1) < _SHARED_SHARE
            entries = entries / np.where(is_shared, np.sqrt(neurons(scope).clip(1)), 1)
        is_mirrored = _is_mirrored(genes)
        return np.where(is_mirrored, _mirrored(layer, entries), entries) if has_mirror and is_legal else entries

    return cut


def _downhill(scope: Scope, shares: Floats) -> Matrices:
    """A direction along minus the gradient at W1 of a risk with these shares (batch, n) of the listed inputs."""

    def listed(name: str, _: Scope) -> Floats:
        return np.ones(shares.shape) if name == "sample.counts" else scope[name]

    model = DenseFloats(Scope([replace(scope.goals[0], given=())], listed, np.zeros(scope.size, int)))
    gradient = np.nan_to_num(model.gradient(0 * model.origin, shares[:, None]))
    downhill = {name: -model.layout.cut(gradient, name) / model.factors[name].stored for name in model.layout.rows}
    largest = np.max([abs(each).max((1, 2, 3), keepdims=True) for each in downhill.values()], axis=0)
    return {name: (each / np.where(largest > 0, largest, 1))[:, 0] for name, each in downhill.items()}


def _shared(scope: Scope, point: str, name: str, matrices: Callable[[], Matrices]) -> Floats:
    """One layer of a direction whose layers are made together. It is never zero, so that it can be normalised."""

    def compute() -> Floats:
        found = {name: each.copy() for name, each in matrices().items()}
        next(iter(found.values()))[:, 0, 0] += ~np.any([each.any((1, 2)) for each in found.values()], axis=0)
        return np.array(found)

    return scope.remember(("direction", point), compute).item()[name]


def drawn_layer(name: str) -> RandomDraw:
    def draw(rng: np.random.Generator, scope: Scope) -> Floats:
        layout = Layout(setting_in(scope), int(scope["m"][0]), scope["sample.inputs"].shape[-1])
        layer, shape = layout.architecture.layers[name], (scope.size, *layout.stored_shape(name))
        if layer.among:
            return rng.choice(np.array(layer.among, float), shape)
        return layout.setting.init_scale * (layer.draw(rng, shape) if layer.draw else rng.standard_normal(shape))

    return draw


def drawn_direction(name: str) -> RandomDraw:
    """Under a random W1, W_* must be a function of W1 that is fixed before the draw."""
    return lambda rng, scope: _shared(scope, "star", name, lambda: _downhill(scope, scope["field.shares"]))


def _direction(point: str, name: str, layout: Layout) -> Draw:
    """Partly downhill from W1, and partly any matrix for each layer."""

    def matrices(genes: Genes, scope: Scope) -> Matrices:
        downhill = _downhill(scope, np.ones(scope["sample.labels"].shape))
        helpful = _unless_lazy(genes, _HELP[-1], genes.spread(f"{point} help", _HELP, 1, 1))
        found = {}
        for layer, slope in downhill.items():
            rows, columns = layout.shapes[layer]
            key, room = f"{point}.{layer}", _room(layer, layout)
            own = (_row_sizes(genes, key, room[0]) * genes.spread(key, COMPONENT, *room))[:, :rows, :columns]
            mixed = helpful * slope + genes.spread(f"{key} share", _OWN_SHARE, 1, 1) * own
            plain = _plain(genes, key, room)[:, :rows, :columns] * genes.spread(f"{key} size", _PLAIN_SIZE, 1, 1)
            found[layer] = np.where(_starts_at_zero(genes), plain, mixed)
        return found

    def draw(genes: Genes, scope: Scope) -> Floats:
        own = _shared(scope, point, name, lambda: matrices(genes, scope))
        if point != "prime":
            return own
        return np.where(genes.uniform("collinear", 1, 1) < _COLLINEAR_SHARE, scope[f"first.{name}"], own)

    return draw


def _reach(genes: Genes, scope: Scope) -> Floats:
    """At times just what takes the mean margin to the bend of the loss, where a quadratic one is least."""
    usual = star_reach(genes, scope)
    if setting_in(scope).loss or scope.domain.is_random:
        return usual
    model = model_in(scope)
    before, after = (state.mean(state.margins)[:, 0] for state in (model.initial, model.direction("star")))
    exact = (scope["loss_shift"] - before) / (after - before)
    return np.where((genes.uniform("to the bend") < _TO_THE_BEND_SHARE) & np.isfinite(exact), exact, usual)


def _inputs(usual: Draw, n: int, d: int) -> Draw:
    """At times each input is constant, so that all its patches are equal."""

    def draw(genes: Genes, scope: Scope) -> Floats:
        inputs = usual(genes, scope)
        level = np.where(inputs[..., :1] < 0, -1.0, 1.0)
        inputs = np.where(genes.uniform("constant inputs", 1, 1) < _CONSTANT_SHARE, level, inputs)
        return np.where(_is_plain(genes), np.eye(d)[np.arange(n) % d], inputs)

    return draw


def _labels(setting: Setting, n: int) -> dict[str, Draw]:
    def draw(name: str, count: int) -> Draw:
        if setting.label_values:
            return lambda genes, scope: genes.choice(name, setting.label_values, count)
        return spread(name, _LABEL, count)

    return {"sample.labels": draw("labels", n), "unseen.labels": draw("unseen label", 1)}


def _costs(layout: Layout, n: int, steps: int) -> tuple[float, float]:
    """Of one instance, and of its run alone: fitted to timings of batches."""
    units, entries = max(layout.units, layout.shape[0]), math.prod(layout.shape)
    one_point = 0.1 * len(layout.shapes) + (entries + 2 * units * n) / 200 + entries * n / 5000
    return 1 + n * layout.d / 40 + (2 + steps) * one_point, steps * one_point


def space(sizes: Sizes, variant: Variant, drawn: bool = False) -> Space:
    """If W1 is `drawn`, the search chooses all else."""
    setting = as_setting(variant)
    n, d = setting.data.inputs.shape if setting.data else (sizes["inputs"], sizes["d"])
    step, steps = unit(setting), sizes.get("T", 1)
    layout = Layout(setting, step * sizes["rows"] if "rows" in sizes else sizes["m"], d)
    draw = task(n, d, steps, setting) | _labels(setting, n) | (_counted(sizes["rows"], step) if "rows" in sizes else {})
    usual_step = draw["eta"]
    draw |= {
        "sample.inputs": _inputs(draw["sample.inputs"], n, d),
        "eta": lambda genes, scope: (
            usual_step(genes, scope) * _unless_lazy(genes, 1, genes.spread("gentler", _GENTLER))
        ),
        "R1": spread("R1", _RADIUS),
        "reach": _reach,
        "field.shares": spread("field", _COEFFICIENT, n),
        **{f"{point}.reach": spread(f"{point} reach", PAIR_REACH) for point in POINTS},
        **{f"{point}.{name}": _direction(point, name, layout) for point in POINTS for name in layout.rows},
        **{f"net.{name}": _layer(name, layout) for name in layout.shapes},
        **{name: constant(values) for name, values in setting.fixed.items()},
    }
    cost, run_cost = _costs(layout, n, steps if "T" in sizes else 0)
    overhead = _OVERHEAD if layout.architecture.gradient else _OVERHEAD_OF_AUTOGRAD
    space = Space(sizes, draw, "adversarial", cost, run_cost, following={"inputs": n}, overhead=overhead)
    if not drawn:
        return replace(space, draw=draw | {LOG_INV_DELTA: spread("delta", LOG_INV_DELTA_KNOTS)})
    draws = DRAWS if layout.m < _NARROW else DRAWS // 2
    return replace(space, kind="gaussian", cost=draws * cost / 2, run_cost=draws * run_cost / 2, draws=draws)
