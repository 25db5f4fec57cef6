"""The domains runs, pairs and initialisations, with another network in place of the paper's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from lemmacheck.bounds import notation
from lemmacheck.verification.harness.arrays import Mask
from lemmacheck.verification.harness.claims.domain import Chance, Domain
from lemmacheck.verification.harness.claims.parameters import MOST_ENTRIES, Parameter, Size
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.architecture import Architecture
from lemmacheck.verification.models.dense import spaces
from lemmacheck.verification.models.dense.counting import COUNTS
from lemmacheck.verification.models.dense.layout import Layout, axes, unit
from lemmacheck.verification.models.dense.model import DenseBalls, DenseFloats
from lemmacheck.verification.models.dense.probing import can_count, require_sound
from lemmacheck.verification.models.dense.symbols import lacking, symbols
from lemmacheck.verification.models.dense.written import about, construction, terms, write_out
from lemmacheck.verification.models.setting import Setting, setting_in
from lemmacheck.verification.models.shallow import domains as shallow
from lemmacheck.verification.models.shallow.parameters import STEPS
from lemmacheck.verification.models.shallow.ranges import RANGES

_WIDEST = {1: 10_000, 2: 400}  # by the power of m that the number of weights grows as
_MOST_STEPS = 1000
_PROBED = {"m": 6, "d": 5}  # sizes at which no two formulas agree by chance
_KINDS = {
    "gaussian": "W1 is a random draw, as the architecture declares it.",
    "adversarial": "The search chose the entries of W1 to do most harm. A neuron may count for many equal ones.",
}


def _parameters(base: Domain, layout: Layout, counted: bool) -> dict[str, Parameter]:
    setting, drawn = layout.setting, base.is_random
    points = ("star",) if "T" in base.sizes else ("first", "prime")
    of_rows = ("net.", "field", *(f"{point}.direction" for point in spaces.POINTS))
    found = {name: entry for name, entry in base.parameters.items() if not name.startswith(of_rows)}
    found["m"] = Parameter("width", positive=True, multiple_of=unit(setting), is_width=True)
    found |= {COUNTS: Parameter(axes=["rows - 1"], positive=True, multiple_of=1)} if counted else {}
    for name, layer in layout.architecture.layers.items():
        found[f"net.{name}"] = Parameter(
            axes=axes(setting, name, True, counted),
            among=layer.among,
            random=spaces.drawn_layer(name) if drawn else None,
        )
    for name in layout.rows:
        found |= {f"{point}.{name}": Parameter(axes=axes(setting, name, False, counted)) for point in points}
        if drawn:
            found[f"star.{name}"] = replace(found[f"star.{name}"], random=spaces.drawn_direction(name))
    found |= {name: replace(found[name], among=setting.label_values) for name in ("sample.labels", "unseen.labels")}
    return found | ({"field.shares": Parameter(axes=["inputs"])} if drawn else {})


def _degree(layout: Layout) -> int:
    """The power of m that the stacked weights grow as, at most 2."""
    narrow, wide = (math.prod(replace(layout, m=m).shape) for m in (2**10, 2**11))
    return 2 if wide > 2 * narrow else 1


def _width(layout: Layout, counted: bool) -> dict[str, Size]:
    degree, step = _degree(layout), unit(layout.setting)
    if counted:
        meaning, most = (
            "distinct pairs of neurons" if step == 2 else "distinct neurons",
            MOST_ENTRIES // step ** (degree - 1),
        )
        return {"rows": Size(meaning, most=most, index="j", each="row", counted=True, degree=degree)}
    most = _WIDEST[degree]
    return {"m": Size("width", least=step, most=most, multiple_of=step, index="j", each="row", degree=degree)}


def _too_narrow(scope: Scope) -> Mask:
    """Where the other rows leave the first no neuron."""
    others = scope[COUNTS].sum(1) if COUNTS in scope.parameters else 0
    return np.asarray(scope["m"] < unit(setting_in(scope)) * (others + 1))


@lru_cache(maxsize=64)
def _built(base: Domain, structure: Sequence[str], architecture: Architecture | None) -> Domain:
    setting = Setting.parse(structure, [architecture] if architecture else [])
    layout = Layout(setting, **_PROBED)
    require_sound(layout)
    counted = not base.is_random and can_count(layout)
    sizes = _width(layout, counted) | {"inputs": base.sizes["inputs"], "d": base.sizes["d"]}
    sizes |= {"T": replace(STEPS, most=_MOST_STEPS)} if "T" in base.sizes else {}
    ranges = {name: bounds for name, bounds in RANGES.items() if name != "y"}
    return replace(
        base,
        name="/".join([base.name, *structure]),
        about=f"{base.name} of {about(layout)}",
        sizes=sizes,
        parameters=_parameters(base, layout, counted),
        symbols=symbols(layout, moving="T" in sizes),
        in_floats=DenseFloats,
        in_balls=DenseBalls,
        standing=(construction(layout), notation.assumption_1, notation.assumption_2),
        write_out=write_out,
        terms=terms(layout),
        kinds=_KINDS,
        instances=partial(spaces.space, drawn=base.is_random),
        ordinary=None,
        too_narrow=_too_narrow if counted else None,
        laws=None,
        chance=Chance(base.chance.sources, ranges=ranges),
        within="/".join([base.within, *structure]) if base.within else "",
        lacking=lacking(layout),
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
