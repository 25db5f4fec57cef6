"""Gaussian draws of W1 on noisy 2-XOR in dimension 3, at any width.

There a row's activations and its row of W_* depend only on the signs of its three entries and on the order of their
sizes. These 48 chambers are equally likely, so the NTK margin has exactly the law that it has when one row stands for
each chamber, with multinomial counts. Nothing else about the network has.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import permutations, product

import numpy as np

from lemmacheck.network import Sample, noisy_xor
from lemmacheck.verification.harness.arrays import Floats, Numbers
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.parameters import Parameter, RandomDraw, Sizes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.harness.search.shapes import DRAWS
from lemmacheck.verification.models.setting import Setting
from lemmacheck.verification.models.shallow.gaussian import xor_field
from lemmacheck.verification.models.shallow.parameters import PARAMETERS
from lemmacheck.verification.models.shallow.tasks import task

DIMENSION = 3
SYMBOLS = ("n", "L", "L_tilde", "ntk_margin", "direction_inf")
_CHAMBERS = np.array(
    [np.multiply(s, sizes) for s in product((-1.0, 1.0), repeat=3) for sizes in permutations((1, 2, 3))]
)
_NARROWEST, _WIDEST = 1e4, 1e15  # a chamber is then empty with probability below 1e-40; and counts are exact in floats
_WIDTH = (_NARROWEST, 1e6, 3e6, 1e7, 1e8, _WIDEST)
_COST_OF_A_DRAW = 6  # fitted to timings of batches


def _always(values: Floats) -> RandomDraw:
    return lambda rng, scope: np.repeat(values[None], scope.size, axis=0)


def _counts(rng: np.random.Generator, scope: Scope) -> Numbers:
    """The first row holds the pairs that the others leave."""
    return rng.multinomial((scope["m"] // 2).astype(int), np.full(len(_CHAMBERS), 1 / len(_CHAMBERS)))[:, 1:] * 1.0


def parameters() -> dict[str, Parameter]:
    field = xor_field(_CHAMBERS)
    random = {
        "net.rows": _always(_CHAMBERS),
        "net.pairs": _counts,
        "net.normals": _always(0 * _CHAMBERS),
        "net.offsets": _always(np.zeros(len(_CHAMBERS))),
        "star.direction": _always(np.vstack([field, -field])),
    }
    drawn = {name: replace(PARAMETERS[name], random=draw) for name, draw in random.items()}
    return PARAMETERS | drawn | {"m": replace(PARAMETERS["m"], least=_NARROWEST, most=_WIDEST)}


def space(sizes: Sizes, variant: Variant) -> Space:
    def width(genes: Genes, scope: Scope) -> Floats:
        return 2 * np.round(genes.spread("m", _WIDTH) / 2)

    points = noisy_xor(DIMENSION)
    draw = task(len(points.inputs), DIMENSION, 1, Setting(data=Sample(points.inputs, points.labels)))
    return Space(sizes, draw | {"m": width}, "gaussian", DRAWS * _COST_OF_A_DRAW, draws=DRAWS)
