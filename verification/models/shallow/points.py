"""How the search draws the points W*, W and W' around W1: a direction, and how far along it."""

from __future__ import annotations

import numpy as np

from lemmacheck.network.layer import lengths
from lemmacheck.verification.harness.arrays import Floats, unit
from lemmacheck.verification.harness.claims.genes import BELOW, Genes
from lemmacheck.verification.harness.claims.parameters import Draw
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.setting import setting_in
from lemmacheck.verification.models.shallow.state import model_in
from lemmacheck.verification.models.shallow.tasks import COMPONENT, helpful_direction

_LEAN = (-30, 0, 0, 1, 30, 1e3)  # of the common vector towards the labels
_TURN = (0, 0, 0.1, 1, 1e3)  # of each row away from it
_ROW_SIZE, _EVEN_SHARE = (-1, -1, 0, 0, 0, 0.01, 1, 1, 100), 0.35
_COLLINEAR_SHARE = 0.3  # of the pairs W and W' that lie on one line through W1

_LENGTH = (1e-3, 0.1, 1, 3, 10, 30, 300, 1e4)
_STAR_REACH, PAIR_REACH = (-300, -1, 0, 0, *_LENGTH), (-100, -1, 0, 0, *_LENGTH)
_PAST_THE_BEND, _PAST_THE_BEND_SHARE = (0.3, 2, 5, 12), 0.35
_DETOUR = (1, 1, 1.42, 2, 5)  # the reach for each unit of margin; sqrt(2) where half the neurons are active
_IN_BAND_SHARE = 0.85


def _direction(point: str, pairs: int, d: int) -> Draw:
    """a_j times one vector that leans towards the labels, with each row rescaled, turned or left at rest."""

    def draw(genes: Genes, scope: Scope) -> Floats:
        helpful = helpful_direction(scope)
        lean = genes.spread(f"{point} lean", _LEAN, 1, 1)
        vector = unit(genes.spread(f"{point} common", COMPONENT, 1, d) + lean * helpful)
        common = vector * model_in(scope).signs[:, None]
        turn = genes.spread(f"{point} turn", _TURN, 1, 1)
        own = turn * genes.spread(f"{point} own", COMPONENT, 2 * pairs, d)
        size = genes.spread(f"{point} sizes", _ROW_SIZE, 2 * pairs, 1)
        size = np.where(genes.uniform(f"{point} even", 1, 1) < _EVEN_SHARE, 1, size)
        direction = size * (common + own) / (1 + turn)
        direction[:, 0, 0] += ~direction.any((1, 2))  # so that it can be normalised
        return direction

    return draw


def _often_collinear(draw: Draw) -> Draw:
    return lambda genes, scope: np.where(
        genes.uniform("collinear", 1, 1) < _COLLINEAR_SHARE, scope["first.direction"], draw(genes, scope)
    )


def star_reach(genes: Genes, scope: Scope) -> Floats:
    """Any length, or about what takes the margins past the bend of the loss."""
    bend = 0 if setting_in(scope).loss else abs(scope["loss_shift"])
    past = (bend + genes.spread("past the bend", _PAST_THE_BEND)) * genes.spread("detour", _DETOUR)
    return np.where(genes.uniform("reach kind") < _PAST_THE_BEND_SHARE, past, genes.spread("reach", _STAR_REACH))


def _reach_within_band(point: str) -> Draw:
    def draw(genes: Genes, scope: Scope) -> Floats:
        reach = genes.spread(f"{point} reach", PAIR_REACH)
        edge = BELOW * scope["net.band"] / lengths(model_in(scope).direction(point).moves).max(-1)[:, 0]
        return np.where(genes.uniform(f"{point} clipped") < _IN_BAND_SHARE, np.clip(reach, -edge, edge), reach)

    return draw


def points(pairs: int, d: int) -> dict[str, Draw]:
    return {
        "reach": star_reach,
        "star.direction": _direction("star", pairs, d),
        "first.reach": _reach_within_band("first"),
        "first.direction": _direction("first", pairs, d),
        "prime.reach": _reach_within_band("prime"),
        "prime.direction": _often_collinear(_direction("prime", pairs, d)),
    }
