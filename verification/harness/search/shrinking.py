"""Rounds a violating instance for as long as it stays one, so that a witness can be read."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from lemmacheck.verification.harness.claims.scope import Instance

DIGITS = (1, 2, 3, 4, 6, 9, 13)
_ROUNDS = 60


def _round(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _ugliness(value: float) -> float:
    return (
        len(repr(abs(value)).split("e")[0].replace(".", "").strip("0")) + abs(np.log10(abs(value))) / 4 if value else 0
    )


def _adjustable(instance: Instance, fixed: Collection[str]) -> list[str]:
    floats = (name for name, values in instance.items() if values.dtype.kind == "f" and np.isfinite(values).all())
    return [name for name in floats if name not in fixed]


def rounded(instance: Instance, digits: int, fixed: Collection[str] = ()) -> Instance:
    rounding = np.vectorize(_round, otypes=[float])
    return {**instance, **{name: rounding(instance[name], digits) for name in _adjustable(instance, fixed)}}


def simplest(
    instance: Instance,
    positive: Collection[str],
    violating: Callable[[Sequence[Instance]], Any],
    confirmed: Callable[[Instance], bool],
    fixed: Collection[str] = (),
) -> Instance:
    """Change one number at a time to a rounder one, for as long as the instance stays a confirmed violation."""
    refused = set()
    for _ in range(_ROUNDS):
        edits = []
        for name in _adjustable(instance, fixed):
            for place, entry in np.ndenumerate(instance[name]):
                value = float(entry)
                tamer = _round(np.sign(value) * abs(value) ** 0.7, 1)
                for new in {0.0, 1.0, -1.0, 2.0, tamer, *(_round(value, digits) for digits in DIGITS[:4])}:
                    if new <= 0 < value and (name in positive or name.endswith(("pairs", "counts", "weights"))):
                        continue
                    if (gain := _ugliness(value) - _ugliness(new)) > 0.01 and (name, place, new) not in refused:
                        edits.append((-gain, name, place, new))
        candidates = []
        for _, name, place, new in (edits := sorted(edits)):
            candidates.append({**instance, name: instance[name].copy()})
            candidates[-1][name][place] = new
        if not candidates or not (bad := violating(candidates)).any():
            break
        if confirmed(candidates[first := int(bad.argmax())]):
            instance = candidates[first]
        else:
            refused.add(edits[first][1:])
    return instance
