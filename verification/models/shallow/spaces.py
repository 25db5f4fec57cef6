"""How the search draws a network: a few counted rows, any width, and many edge values.

The band is a distance from a kink. It is R1, and rows are placed and counted relative to it.
"""

from __future__ import annotations

import numpy as np

from lemmacheck.bounds.formula import Name, parse_expression, substitute
from lemmacheck.bounds.notation import C_R
from lemmacheck.verification.harness.arrays import Floats, Mask, unit
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import BELOW, Genes, signed
from lemmacheck.verification.harness.claims.parameters import Draw, Sizes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.models.setting import as_setting
from lemmacheck.verification.models.shallow.points import points
from lemmacheck.verification.models.shallow.tasks import COMPONENT, is_sparse, sparse_rows, task

WIDEST = 1e40
_WIDEST_UNDER_DECAY = 1e8  # twins then move far and cancel, so that a wider output would be mostly round-off
_WIDTH = (30, 1e3, 1e5, 1e8, 1e12, 1e20)
LOG_INV_DELTA_KNOTS = (1e-3, 0.1, 1, 3, 10, 100, 700, 1e12)
_BAND, _BAND_TIMES_ROOT = (1e-7, 1e-3, 0.01, 0.1, 1, 10), (1e-3, 0.3, 3, 30, 1e3, 1e7)

# In a dead network every neuron starts just below a kink. In a third of them the band is so wide, and in another third
# delta so small, that the budget C_R of (4.1) allows this.
_WIDE_BAND_BELOW, _SMALL_DELTA_BELOW, _DEAD_BELOW = 0.03, 0.06, 0.09
_JUST_OFF = 1e-9  # a kink, in units of 1/sqrt(m)

_BUDGET = substitute(
    parse_expression(C_R.formula), {"R1": Name("net.band"), "delta": parse_expression("exp(-min(log_inv_delta, 700))")}
)
_OF_BUDGET, _OF_WIDTH = (1e-3, 0.3, BELOW, BELOW, 1e3), (1e-40, 1e-9, 1e-3, 0.05, 0.3, 1, 1)  # of one row
_NEARLY_ALL = 0.999999  # leaves row 0 a neuron at any width, in spite of round-off

_ROW_LEAN, _ROW_SIZE = (-3, 0, 0, 0, 3, 3), (1e-3, 0.1, 1, 1, 1, 10, 1e3)  # towards the inputs, and its length
_FOLLOW = (-30, 0, 0, 0, 0, 0, 5, 30)  # of row j towards input j, so that each input can have neurons of its own
_NO_KINKS_SHARE, _PLAIN_SHARE = 0.12, 0.25  # of the networks
_KINKED_SHARE, _BULK_KINKED_SHARE = 0.6, 0.2
_OWN_KINKS_SHARE, _FEW = 0.15, 4  # of the networks with more than a few rows and inputs: row j is at input j's kink
_OFFSET, _OF_BAND_SHARE = signed(0, _JUST_OFF, _JUST_OFF, 1e-2, 0.3, 1, 10, 1e3), 0.25
_EITHER = 0.5


def _dead(genes: Genes, low: float = 0, high: float = _DEAD_BELOW) -> Mask:
    gene = genes.uniform("dead")
    return (low <= gene) & (gene < high)


def _confidence(genes: Genes, scope: Scope) -> Floats:
    small_delta = _dead(genes, _WIDE_BAND_BELOW, _SMALL_DELTA_BELOW)
    return np.where(small_delta, scope["m"], genes.spread("delta", LOG_INV_DELTA_KNOTS))


def _band(genes: Genes, scope: Scope) -> Floats:
    shrinking = genes.spread("band per root", _BAND_TIMES_ROOT) / np.sqrt(scope["m"])
    wide = _dead(genes, 0, _WIDE_BAND_BELOW)
    band = np.where(genes.uniform("band kind") < _EITHER, shrinking, genes.spread("band", _BAND))
    return np.where(wide, 1, band)


def _network(pairs: int, n: int, d: int, widest: float) -> dict[str, Draw]:
    """Row 0 holds the neurons that the others leave. Any row may sit at a set distance from one input's kink."""

    def is_plain(genes: Genes) -> Mask:
        """Many rows that count alike, and follow one layout alone. Independent genes would seldom allow that."""
        if pairs <= _FEW:
            return np.zeros((1, 1), bool)
        return (genes.uniform("plain", 1) < _PLAIN_SHARE) | is_sparse(genes, n, d)[:, 0]

    def width(genes: Genes, scope: Scope) -> Floats:
        knots = (2 * pairs, 2 * pairs, *(knot for knot in _WIDTH if 2 * pairs < knot <= widest), widest, widest)
        return 2 * np.where(is_plain(genes)[:, 0], pairs, np.round(genes.spread("m", knots) / 2))

    def counts(genes: Genes, scope: Scope) -> Floats:
        m, others = scope["m"][:, None], pairs - 1
        of_budget = scope.value(_BUDGET)[:, 0, 0] * genes.spread("of budget", _OF_BUDGET, others)
        of_width = genes.spread("share", _OF_WIDTH, others) * m
        neurons = np.where(genes.uniform("count kind", others) < _EITHER, of_budget, of_width)
        most = _NEARLY_ALL * m / max(others, 1) - 2
        return np.where(is_plain(genes), 1, np.maximum(np.floor(np.minimum(neurons, most) / 2), 1))

    def rows(genes: Genes, scope: Scope) -> Floats:
        lean = genes.spread("lean", _ROW_LEAN, pairs, 1) * unit(scope["sample.inputs"]).sum(1, keepdims=True)
        size = genes.spread("size", _ROW_SIZE, pairs, 1)
        own_input = genes.spread("follow", _FOLLOW, 1, 1) * unit(scope["sample.inputs"])[:, np.arange(pairs) % n]
        laid_out = genes.spread("rows", COMPONENT, pairs, d)
        laid_out = np.where(is_sparse(genes, n, d), sparse_rows(genes, pairs, n, d), laid_out)
        return np.where(is_plain(genes)[..., None], laid_out, size * (laid_out + lean + own_input))

    def normals(genes: Genes, scope: Scope) -> Floats:
        share = np.where(np.arange(pairs) > 0, _KINKED_SHARE, _BULK_KINKED_SHARE)[:, None]
        share = np.where(genes.uniform("no kinks", 1, 1) < _NO_KINKS_SHARE, 0, share) * ~is_plain(genes)[..., None]
        kinked = (genes.uniform("kinked", pairs, 1) < share) | _dead(genes)[:, None, None]
        inputs = scope["sample.inputs"]
        chosen = kinked * np.take_along_axis(inputs, genes.choice("kink", range(n), pairs, 1), axis=1)
        if min(pairs, n) <= _FEW:
            return chosen
        return np.where(genes.uniform("own kinks", 1, 1) < _OWN_KINKS_SHARE, inputs[:, np.arange(pairs) % n], chosen)

    def offsets(genes: Genes, scope: Scope) -> Floats:
        offset = genes.spread("offsets", _OFFSET, pairs)
        of_band = (genes.uniform("offset kind", pairs) < _OF_BAND_SHARE) & (abs(offset) > _JUST_OFF)
        scale = np.where(of_band, (scope["net.band"] * np.sqrt(scope["m"]))[:, None], 1)
        return np.where(_dead(genes)[:, None], -_JUST_OFF, offset * scale) * scope["net.normals"].any(-1)

    return {
        "m": width,
        "log_inv_delta": _confidence,
        "net.band": _band,
        "R1": lambda genes, scope: scope["net.band"],
        "net.pairs": counts,
        "net.rows": rows,
        "net.normals": normals,
        "net.offsets": offsets,
    }


def _costs(pairs: int, n: int, d: int, steps: int) -> tuple[float, float]:
    """Of one instance, and of its run alone: fitted to timings of batches."""
    run = (steps + 1) * (0.04 + pairs * (n + d) / 400)
    small, large = pairs * n * d / 24, 3 + (pairs * (n + d) + n * d) / 20 + pairs * n * d / 4000
    return 1 + min(small, large) + run, run


def space(sizes: Sizes, variant: Variant, widest: float = WIDEST) -> Space:
    setting = as_setting(variant)
    n, d = setting.data.inputs.shape if setting.data else (sizes["inputs"], sizes["d"])
    pairs, steps = sizes["pairs"], sizes.get("T", 1)
    if setting.moves_twins_together and "T" in sizes:
        widest = min(widest, _WIDEST_UNDER_DECAY)
    draw = task(n, d, steps, setting) | _network(pairs, n, d, widest) | points(pairs, d)
    return Space(sizes, draw, "adversarial", *_costs(pairs, n, d, steps))
