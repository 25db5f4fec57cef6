"""The domains runs, pairs and initialisations, with another network in place of the paper's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from lemmacheck.bounds import notation
from lemmacheck.verification.harness.arrays import Floats
from lemmacheck.verification.harness.claims.domain import Chance, Domain
from lemmacheck.verification.harness.claims.parameters import Parameter, RandomDraw, Size
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.architecture import Architecture
from lemmacheck.verification.models.dense import spaces
from lemmacheck.verification.models.dense.layout import Layout, axes, twins
from lemmacheck.verification.models.dense.model import DenseBalls, DenseFloats
from lemmacheck.verification.models.dense.probing import require_sound
from lemmacheck.verification.models.dense.symbols import symbols
from lemmacheck.verification.models.dense.written import about, construction, terms, write_out
from lemmacheck.verification.models.setting import Setting, setting_in
from lemmacheck.verification.models.shallow import domains as shallow
from lemmacheck.verification.models.shallow.parameters import STEPS
from lemmacheck.verification.models.shallow.ranges import RANGES

_WIDEST = {1: 10_000, 2: 256}  # by the power of m that the number of weights grows as
_MOST_STEPS = 1000
_PROBED = {"m": 6, "d": 5}  # sizes at which no two formulas agree by chance
_KINDS = {
    "gaussian": "W1 is a random draw, as the architecture declares it.",
    "adversarial": "The search chose the entries of W1 to do most harm.",
}


def _drawn_layer(name: str) -> RandomDraw:
    def draw(rng: np.random.Generator, scope: Scope) -> Floats:
        setting = setting_in(scope)
        layout = Layout(setting, scope.length("m"), scope.length("d"))
        layer, shape = layout.architecture.layers[name], (scope.size, *layout.stored_shape(name))
        if layer.among:
            return rng.choice(np.array(layer.among, float), shape)
        return setting.init_scale * (layer.draw(rng, shape) if layer.draw else rng.standard_normal(shape))

    return draw


def _parameters(base: Domain, layout: Layout) -> dict[str, Parameter]:
    setting, drawn = layout.setting, base.is_random
    points = ("star",) if "T" in base.sizes else ("first", "prime")
    of_rows = ("net.", "field", *(f"{point}.direction" for point in spaces.POINTS))
    found = {name: entry for name, entry in base.parameters.items() if not name.startswith(of_rows)}
    found["m"] = Parameter(positive=True, multiple_of=2 if twins(setting) else 1, is_width=True)
    for name, layer in layout.architecture.layers.items():
        found[f"net.{name}"] = Parameter(
            axes=axes(setting, name, halved=True), among=layer.among, random=_drawn_layer(name) if drawn else None
        )
    for name in layout.rows:
        found |= {f"{point}.{name}": Parameter(axes=axes(setting, name)) for point in points}
        if drawn:
            found[f"star.{name}"] = replace(found[f"star.{name}"], random=spaces.drawn_direction(name))
    if setting.classes or setting.labels == "real":
        among = tuple(range(setting.classes or 0))
        found |= {name: replace(found[name], among=among) for name in ("sample.labels", "unseen.labels")}
    return found | ({"field.shares": Parameter(axes=["inputs"])} if drawn else {})


def _degree(layout: Layout) -> int:
    """The power of m that the stacked weights grow as, at most 2."""
    narrow, wide = (math.prod(replace(layout, m=m).shape) for m in (2**10, 2**11))
    return 2 if wide > 2 * narrow else 1


@lru_cache(maxsize=64)
def _built(base: Domain, structure: Sequence[str], architecture: Architecture | None) -> Domain:
    setting = Setting.parse(structure, [architecture] if architecture else [])
    layout = Layout(setting, **_PROBED)
    require_sound(layout)
    degree, unit = _degree(layout), 2 if twins(setting) else 1
    width = Size("width", least=unit, most=_WIDEST[degree], multiple_of=unit, index="j", each="row", degree=degree)
    sizes = {"m": width, "inputs": base.sizes["inputs"], "d": base.sizes["d"]}
    sizes |= {"T": replace(STEPS, most=_MOST_STEPS)} if "T" in base.sizes else {}
    ranges = {name: bounds for name, bounds in RANGES.items() if name != "y"}
    return replace(
        base,
        name="/".join([base.name, *structure]),
        about=f"{base.name} of {about(layout)}",
        sizes=sizes,
        parameters=_parameters(base, layout),
        symbols=symbols(layout, moving="T" in sizes),
        in_floats=DenseFloats,
        in_balls=DenseBalls,
        standing=(construction(layout), notation.assumption_1, notation.assumption_2),
        write_out=write_out,
        terms=terms(layout),
        kinds=_KINDS,
        instances=partial(spaces.space, drawn=base.is_random),
        ordinary=None,
        too_narrow=None,
        laws=None,
        chance=Chance(base.chance.sources, ranges=ranges),
        within="/".join([base.within, *structure]) if base.within else "",
        axioms=None,
    )


def in_place_of(base: Domain, setting: Setting) -> Domain:
    """One of the paper's domains, with the setting's network."""
    if base is shallow.xor:
        raise ValueError(f"The W* of xor is made for the paper's network. Under {setting}, use data=xor:3 instead.")
    domain = _built(base, tuple(setting.structure), setting.architecture)
    if "leak" not in domain.symbols and setting.activation.name != "relu":
        raise ValueError(f"The output of {domain.name} never calls sigma, so it cannot take {setting.activation.name}.")
    return domain
