"""What a witness file of format 1 may hold. Each error names the key at fault."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from types import UnionType

import numpy as np

from lemmacheck.verification.harness.balls.ball import Ball
from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.parameters import MAX_WORK, axis_length, axis_names
from lemmacheck.verification.harness.result import Witness
from lemmacheck.verification.harness.witnesses.judge import Sampling

FORMAT = 1
MAX_DRAWS = 100_000
MAX_LEVELS = 150  # of splitting, each of which keeps about a sixth of the probability
MAX_MOVES = 16  # from one kept draw of splitting to the next
POPULATION = 256  # draws at each of those levels, and in a run of importance sampling
MAX_PLANES = 1024  # around which importance sampling draws
MAX_SHIFT = 40  # standard deviations, beyond which a probability is no float
MAX_SAMPLED = 2_000_000_000  # the draws times the sizes of one, in floats: about a minute
_REQUIRED = {"claim": str, "domain": str, "show": str, "given": list, "where": dict, "instance": dict, "setting": list}
_OPTIONAL: dict[str, type | UnionType] = {
    "change": str,
    "needs_checker": bool,
    "positive": list,
    "integers": list,
    "failure_probability": str | None,
    "sampling": dict | None,
}
_OPTIONAL_COUNTS = {"at_once": 1, "planes": 1, "moves": 1}  # of `sampling`, with the least of each
_NUMBER = re.compile(r"-?(\d{1,4000}/0*[1-9]\d{0,4000}|\d{1,2000}(\.\d{1,2000})?([eE][+-]?\d{1,3})?)", re.ASCII)


def as_witness(content: object) -> Witness:
    """Checks all that does not depend on the domain."""
    if not isinstance(content, dict) or "format" not in content:
        raise ValueError("it is not a witness, since it has no key 'format'")
    if content["format"] != FORMAT:
        raise ValueError(f"it has format {content['format']!r:.20}, and this release reads {FORMAT}")
    present = {key: kind for key, kind in _OPTIONAL.items() if key in content}
    for key, kind in (_REQUIRED | present).items():
        if key not in content or not isinstance(content[key], kind):
            raise ValueError(f"the key {key!r} is {'of the wrong type' if key in content else 'missing'}")
    texts = {key: content.get(key, ()) for key in ("given", "setting", "positive", "integers")}
    for key, entries in (texts | {"where": content["where"].values()}).items():
        if not all(isinstance(entry, str) and entry.strip() for entry in entries):
            raise ValueError(f"every entry of {key!r} must be text")
    for name, values in content["instance"].items():
        _shape(name, values)
    if (sampling := content.get("sampling")) is not None:
        for key, least in ({"seed": 0, "draws": 1} | _OPTIONAL_COUNTS).items():
            if type(number := (_OPTIONAL_COUNTS | sampling).get(key)) is not int or number < least:
                raise ValueError(f"'sampling' needs a whole number {key!r} >= {least}")
        _require_levels(sampling.get("levels", []), sampling.get("steps", []))
        _require_tilt(sampling.get("shift", []), sampling.get("scale", 1))
    return content


def _require_levels(levels: object, steps: object) -> None:
    if not (isinstance(levels, list) and isinstance(steps, list) and len(levels) == len(steps) <= MAX_LEVELS):
        raise ValueError(f"'sampling' needs lists 'levels' and 'steps' of one length, at most {MAX_LEVELS}")
    if not all(type(number) in (int, float) for number in levels + steps) or not all(0 <= step <= 1 for step in steps):
        raise ValueError("'levels' must be numbers, and 'steps' numbers from 0 to 1")


def _require_tilt(shift: object, scale: object) -> None:
    if not (isinstance(shift, list) and all(type(each) in (int, float) and abs(each) <= MAX_SHIFT for each in shift)):
        raise ValueError(f"'shift' must be a list of numbers from -{MAX_SHIFT} to {MAX_SHIFT}")
    if not (isinstance(scale, int | float) and 0 < scale <= MAX_SHIFT):
        raise ValueError(f"'scale' must be a number above 0 and at most {MAX_SHIFT}")


def draws_of_a_run(sampling: Sampling) -> int:
    """What each of its `draws` stands for. A run that estimates a rare failure has many."""
    is_a_run = "levels" in sampling or "shift" in sampling
    return POPULATION * (1 + len(sampling.get("levels", [])) * sampling.get("moves", 1)) if is_a_run else 1


def require_instance(witness: Witness, domain: Domain) -> None:
    """That its parameters have the domain's shapes, and that it is small enough to replay."""
    instance, sampling = witness["instance"], witness.get("sampling")
    sizes: dict[str, float | Fraction] = {**axis_lengths(instance, domain)}
    numbers = {name: Fraction(str(instance[name])) for name in domain.sizes if name in instance}
    sizes = {name: value for name, value in (sizes | numbers).items() if name in domain.sizes}
    sizes = {name: value for name, value in sizes.items() if domain.costs(name, is_drawn=bool(sampling))}
    if sampling:
        _require_drawable(sampling, numbers, domain)
    limits = {name: (value, domain.sizes[name].limit) for name, value in sizes.items()}
    limits[" x ".join(sizes) + " "] = (
        math.prod(value ** domain.sizes[name].degree for name, value in sizes.items()),
        MAX_WORK,
    )
    if sampling:
        in_a_draw = {name: value for name, value in sizes.items() if domain.sizes[name].in_a_draw}
        limits["the number of draws"] = (sampling["draws"], MAX_DRAWS)
        limits["the number of planes"] = (sampling.get("planes", 0), MAX_PLANES)
        limits["the number of moves"] = (sampling.get("moves", 1), MAX_MOVES)
        draws = sampling["draws"] * draws_of_a_run(sampling)
        limits[" x ".join(["draws", *in_a_draw])] = (draws * math.prod(in_a_draw.values()), MAX_SAMPLED)
    for what, (value, limit) in limits.items():
        if value > limit:
            raise ValueError(f"{what.strip()} is over {limit:,}, the limit for a witness")


def _require_drawable(sampling: Sampling, numbers: Mapping[str, Fraction], domain: Domain) -> None:
    for name, value in numbers.items():
        if rule := domain.parameters[name].broken_rule(Ball(value)):
            raise ValueError(f"{name!r} must be {rule}, for {sampling['draws']} draws to be made")


def _shape(name: str, values: object) -> tuple[int, ...]:
    array = np.array(values, dtype=object)
    for entry in array.ravel():
        if isinstance(entry, list):
            raise ValueError(f"the rows of {name!r} differ in length")
        if not _NUMBER.fullmatch(str(entry)):
            raise ValueError(f'{name!r} holds {entry!r:.40}, which is no finite number such as 0.25 or "16/5"')
    return array.shape


def axis_lengths(instance: Mapping[str, object], domain: Domain) -> dict[str, int]:
    """The length of each axis, on which all parameters must agree. A name that is no parameter is one number."""
    layout = {name: domain.parameters[name].axes if name in domain.parameters else () for name in instance}
    plain_first = sorted(instance, key=lambda name: not all(axis.isidentifier() for axis in layout[name]))
    lengths: dict[str, int] = {}
    for name in plain_first:
        axes, shape = layout[name], _shape(name, instance[name])
        for axis, length in zip(axes, shape, strict=False):
            if set(axis_names(axis)) <= lengths.keys():
                lengths[axis] = axis_length(axis, lengths.__getitem__)
            elif length or not axis.isidentifier():
                lengths.setdefault(axis, length)
        if shape != tuple(lengths.get(axis) for axis in axes):
            needed = ", ".join(f"{axis} = {lengths.get(axis, 'at least 1')}" for axis in axes)
            raise ValueError(f"{name!r} has shape {shape}, and must be {f'({needed})' if axes else 'one number'}")
    return lengths
