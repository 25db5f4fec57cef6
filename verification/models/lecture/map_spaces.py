"""How the search draws the lecture's maps."""

from __future__ import annotations

import numpy as np

from lemmacheck.verification.harness.arrays import Floats
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.draws import constant, nonzero, spread
from lemmacheck.verification.harness.claims.genes import ABOVE, BELOW, Genes, signed
from lemmacheck.verification.harness.claims.parameters import Draw, Sizes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.models.lecture.map_state import map_in, norm

_START, _ENTRY = signed(0, 0.1, 1, 10, 300), signed(0, 0.03, 0.5, BELOW, BELOW, 10)
_AMPLITUDE, _AFFINE_SHARE = (1e-3, 0.3, 1, 2, 5, 300), 0.3
_FREQUENCY, _QUARTER_TURNS = signed(0, 0.3, 3, 30, 300), signed(0, 1, 1, 1, 2)
_REPEATS = (1, 1, 1, 30)
_REFERENCE, _DOWNHILL_SHARE = signed(0, 0.1, 1, 3, 10, 300), 0.7
_RADIUS = (0.1, ABOVE, ABOVE, 3, 1e3)  # over the distance of z
_STEP, _STEP_OVER_SAFE, _PLAIN_STEP_SHARE = (1e-3, 0.03, 0.1, 0.5, 0.5, 1, 300), (1e-3, 0.1, BELOW, BELOW, 2, 50), 0.5
_STEEPNESS = (0.05, 1, 1, 5, 50)

_LONG = 100  # steps, from which a run of one output and one parameter is drawn as below
_LONG_OUTPUT_AT_Z, _LONG_SLOPE = (-3, 0, 1, 10), (0.1, BELOW, BELOW, BELOW, BELOW)
_LONG_REFERENCE, _LONG_STEP = (1, 5, 10, 30), (0.01, 0.03, 0.1, 0.5)


def _step_size(genes: Genes, scope: Scope) -> Floats:
    """A plain number, or a multiple of the largest step that is safe for the affine part."""
    model = map_in(scope)
    steepest = model.smoothness * model.shares.max(-1) * model.singular_values(model.jacobian_parts[0])[0] ** 2
    scaled = genes.spread("eta scaled", _STEP_OVER_SAFE) / np.where(steepest > 0, steepest, 1)[:, 0]
    plain = genes.spread("eta", _STEP)
    return np.where(genes.uniform("eta kind") < _PLAIN_STEP_SHARE, plain, scaled)


def _any_map(n: int, p: int) -> dict[str, Draw]:
    def amplitudes(genes: Genes, scope: Scope) -> Floats:
        """Often just large enough for the wave's slope to cancel that of the affine part."""
        matched = norm(scope["map.matrix"]) / norm(scope["map.frequencies"])
        return matched * genes.spread("amplitudes", _AMPLITUDE, n) * (genes.uniform("bent", 1) > _AFFINE_SHARE)

    def reference(genes: Genes, scope: Scope) -> Floats:
        """Mostly on the side where the outputs' affine part rises, and so a decreasing loss falls."""
        z = nonzero(genes.spread("z", _REFERENCE, p))
        rise = (scope["map.matrix"].sum(1) * z).sum(-1, keepdims=True)
        return np.where((rise < 0) & (genes.uniform("downhill", 1) < _DOWNHILL_SHARE), -z, z)

    return {
        "map.start": spread("start", _START, n),
        "map.matrix": spread("matrix", _ENTRY, n, p),
        "map.amplitudes": amplitudes,
        "map.frequencies": lambda genes, scope: nonzero(genes.spread("frequencies", _FREQUENCY, n, p)),
        "map.phases": lambda genes, scope: np.pi / 2 * genes.spread("phases", _QUARTER_TURNS, n),
        "map.counts": lambda genes, scope: np.round(genes.spread("counts", _REPEATS, n)),
        "z": reference,
        "radius": lambda genes, scope: norm(scope["z"]) * genes.spread("radius", _RADIUS),
        "eta": _step_size,
        "loss_steepness": spread("loss_steepness", _STEEPNESS),
        "loss_shift": constant(0.0),  # map.start does its job
    }


def _long_start(genes: Genes, scope: Scope) -> Floats:
    return genes.spread("output at z", _LONG_OUTPUT_AT_Z, 1) - scope["map.matrix"][:, 0] * scope["z"]


# Small steps on an affine map of one parameter, towards a z of moderate loss. The slope's sign is immaterial.
_LONG_RUN: dict[str, Draw] = {
    "map.start": _long_start,
    "map.matrix": spread("matrix", _LONG_SLOPE, 1, 1),
    "map.amplitudes": constant([0.0]),
    "map.frequencies": constant([[0.0]]),
    "map.phases": constant([0.0]),
    "map.counts": constant([1.0]),
    "z": spread("z", _LONG_REFERENCE, 1),
    "eta": spread("eta", _LONG_STEP),
}


def space(sizes: Sizes, setting: Variant) -> Space:
    n, p, steps = sizes["n"], sizes["p"], sizes["T"]
    draw = _any_map(n, p) | (_LONG_RUN if steps >= _LONG and n == p == 1 else {})
    run_cost = (steps + 1) * (0.15 + n * p / 20)  # fitted to timings of batches
    return Space(sizes, draw, cost=2 + n * p / 10 + run_cost, run_cost=run_cost)
