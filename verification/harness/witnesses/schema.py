"""What a witness file of format 1 may hold. Each error names the key at fault."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from lemmacheck.verification.models.built_in import find

FORMAT = 1
MAX_STEPS = 100_000
MAX_WORK = 3_000_000  # rows x inputs x dimension x steps, in ball arithmetic
MAX_DRAWS = 100_000
MAX_SAMPLED = 2_000_000_000  # draws x m x inputs x dimension, in floats

_REQUIRED = {"claim": str, "domain": str, "show": str, "given": list, "where": dict, "instance": dict, "setting": list}
_OPTIONAL: dict[str, Any] = {
    "change": str,
    "needs_checker": bool,
    "positive": list,
    "failure_probability": str | None,
    "sampling": dict | None,
}
_NUMBER = re.compile(r"-?(\d{1,4000}/0*[1-9]\d{0,4000}|\d{1,2000}(\.\d{1,2000})?([eE][+-]?\d{1,3})?)", re.ASCII)
_AXES = {
    **dict.fromkeys(("net.rows", "net.normals"), ("pairs", "d")),
    **dict.fromkeys(("star.direction", "first.direction", "prime.direction"), ("2*pairs", "d")),
    **dict.fromkeys(("sample.labels", "sample.counts"), ("inputs",)),
    "net.offsets": ("pairs",),
    "net.pairs": ("pairs-1",),
    "sample.inputs": ("inputs", "d"),
    "sample.batches": ("batches", "batch size"),
    "unseen.inputs": ("unseen", "d"),
    "unseen.labels": ("unseen",),
    "population.weights": ("inputs+unseen",),
    "field.offset": ("1", "d"),
    "field.matrix": ("d", "d"),
}
_MAP_AXES = {
    **dict.fromkeys(("map.start", "map.amplitudes", "map.phases", "map.counts"), ("inputs",)),
    **dict.fromkeys(("map.matrix", "map.frequencies"), ("inputs", "d")),
    "z": ("d",),
}
_LAYOUTS: dict[str, Mapping[str, tuple[str, ...]]] = {
    "arrays": {"f": ("j", "i"), "h": ("j", "i"), "u": ("j",), "c": ("i",), "phi.corners": ("2",), "phi.slopes": ("3",)},
    "maps": _MAP_AXES,
    "projected_maps": _MAP_AXES,
}
_MAX_COLUMNS = 12  # a Rademacher average runs over 2^i sign patterns


def require_valid(witness: Any) -> None:
    if not isinstance(witness, dict) or "format" not in witness:
        raise ValueError("it is not a witness, since it has no key 'format'")
    if witness["format"] != FORMAT:
        raise ValueError(f"it has format {witness['format']!r:.20}, and this release reads {FORMAT}")
    for key, kind in (_REQUIRED | {key: kind for key, kind in _OPTIONAL.items() if key in witness}).items():
        if key not in witness or not isinstance(witness[key], kind):
            raise ValueError(f"the key {key!r} is {'of the wrong type' if key in witness else 'missing'}")
    texts = {key: witness.get(key, ()) for key in ("given", "setting", "positive")}
    for key, entries in (texts | {"where": witness["where"].values()}).items():
        if not all(isinstance(entry, str) and entry.strip() for entry in entries):
            raise ValueError(f"every entry of {key!r} must be text")
    domain = find(witness["domain"])
    sizes = _sizes(witness["instance"], _LAYOUTS.get(domain.name, _AXES))
    if sizes.get("i", 0) > _MAX_COLUMNS:
        raise ValueError(f"its tables have {sizes['i']} columns, and the limit is {_MAX_COLUMNS}")
    if not domain.open:
        _require_affordable(
            witness["instance"], sizes, witness.get("sampling"), least_width=1 + ("x_norm" in domain.symbols)
        )


def _shape(name: str, values: Any) -> tuple[int, ...]:
    array = np.array(values, dtype=object)
    for entry in array.ravel():
        if isinstance(entry, list):
            raise ValueError(f"the rows of {name!r} differ in length")
        if not _NUMBER.fullmatch(str(entry)):
            raise ValueError(f'{name!r} holds {entry!r:.40}, which is no finite number such as 0.25 or "16/5"')
    return array.shape


def _sizes(instance: Mapping[str, Any], layout: Mapping[str, tuple[str, ...]]) -> dict[str, int]:
    """The length of each axis, on which all parameters must agree."""
    shapes = {name: _shape(name, values) for name, values in instance.items()}
    sizes = {"1": 1, "2": 2, "3": 3}
    for name in sorted(shapes, key=lambda name: not all(map(str.isalpha, layout.get(name, ())))):
        if "pairs" in sizes:
            sizes |= {"2*pairs": 2 * sizes["pairs"], "pairs-1": sizes["pairs"] - 1}
        if "inputs" in sizes and "unseen" in sizes:
            sizes["inputs+unseen"] = sizes["inputs"] + sizes["unseen"]
        axes, shape = layout.get(name, ()), shapes[name]
        expected = tuple(sizes.setdefault(axis, size) for axis, size in zip(axes, shape, strict=False))
        if len(shape) != len(axes) or shape != expected or (0 in shape and name != "net.pairs"):
            lengths = ", ".join(f"{axis} = {sizes.get(axis) or 'at least 1'}" for axis in axes)
            raise ValueError(f"{name!r} has shape {shape}, and must be {f'({lengths})' if axes else 'one number'}")
    return sizes


def _require_affordable(instance: Mapping[str, Any], sizes: Mapping[str, int], sampling: Any, least_width: int) -> None:
    steps, width = (Fraction(str(instance.get(name, 1))) for name in ("T", "m"))
    rows = width if sampling else sizes.get("2*pairs", 1)
    size = rows * math.prod(sizes.get(axis, 1) for axis in ("inputs", "d"))
    limits = {"T": (steps, MAX_STEPS), "rows x inputs x dimension x T": (size * steps, MAX_WORK)}
    if sampling is not None:
        for key, least in (("seed", 0), ("draws", 1)):
            if type(sampling.get(key)) is not int or sampling[key] < least:
                raise ValueError(f"'sampling' needs a whole number {key!r} >= {least}")
        if width < least_width or width % least_width:
            raise ValueError(f"a sampled witness needs {'an even' if least_width == 2 else 'a whole'} 'm' > 0")
        limits["the number of draws"] = (sampling["draws"], MAX_DRAWS)
        limits["draws x m x inputs x dimension"] = (size * sampling["draws"], MAX_SAMPLED)
    for what, (value, limit) in limits.items():
        if value > limit:
            raise ValueError(f"{what} is over {limit:,}, the limit for a witness")
