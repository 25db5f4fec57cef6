"""Witness files, format 1 (docs/witnesses.md): a statement and an instance that violates it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import Name, names
from lemmacheck.bounds.printing import text
from lemmacheck.network import Activation, Loss
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import read
from lemmacheck.verification.harness.claims.scope import Instance
from lemmacheck.verification.harness.result import Witness
from lemmacheck.verification.harness.witnesses.judge import Ruling
from lemmacheck.verification.harness.witnesses.renaming import respelt
from lemmacheck.verification.harness.witnesses.schema import FORMAT, require_valid
from lemmacheck.verification.models.built_in import find
from lemmacheck.verification.models.setting import Setting

MAX_BYTES = 20_000_000


def _definitions_used(goal: Goal) -> list[str]:
    used = names(goal.show, *(part.comparison for part in goal.given), *filter(None, [goal.budget]))
    for name in used:  # grows as it is read
        used += [inner for inner in names(goal.where.get(name, Name(name))) if inner not in used]
    return [name for name in used if name in goal.where]


def written(claim_id: str, goal: Goal, instance: Instance, ruling: Ruling) -> Witness:
    left, right = (side.digits(12) for side in ruling.sides or ())
    how = "Confirmed in ball arithmetic."
    if ruling.sampling:
        how = (
            "{failures} of {draws} fresh Gaussian draws of W1 fail, which puts the failure probability above the "
            "stated one at level 1e-9. The first of them is shown, confirmed in ball arithmetic."
        ).format(**ruling.sampling)
    return {
        "format": FORMAT,
        "claim": claim_id,
        "change": goal.change,
        "about": how,
        "domain": goal.domain.name,
        "setting": goal.setting.options,
        "needs_checker": goal.custom,
        "given": [text(part.comparison) for part in goal.given],
        "show": text(goal.show),
        "where": {name: text(goal.where[name]) for name in _definitions_used(goal)},
        "positive": [name for name, near in goal.free.items() if near],
        "failure_probability": text(goal.budget) if goal.budget else None,
        "sampling": ruling.sampling,
        "instance": {name: instance[name].tolist()[0] for name in sorted(ruling.read) if name in instance},
        "sides": {"text": text(goal.show), "left": left, "right": right},
        "values": ruling.values,
    }


def files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.json"))


def load(path: Path) -> Witness:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over {MAX_BYTES // 10**6} MB, the limit for a witness.")
    try:
        witness = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON ({error}). Copy the witness from the report again.") from None
    try:
        require_valid(witness)
    except ValueError as error:
        cause = str(error).rstrip(".")
        raise ValueError(f"Cannot read {path}: {cause}. Mend it, or copy it from the report again.") from None
    return respelt(witness)


def instance_of(witness: Mapping[str, Any]) -> Instance:
    """A number is a decimal, or text such as "16/5"; either is read exactly."""
    return {name: np.array([values], dtype=object) for name, values in witness["instance"].items()}


def in_floats(instance: Instance) -> Instance:
    nearest = np.vectorize(lambda entry: float(Fraction(str(entry))), otypes=[float])
    return {name: nearest(values) for name, values in instance.items()}


def fits(witness: Witness, goal: Goal) -> bool:
    """Whether its instance is one of the goal's domain, on the data that the setting fixes."""
    stored = witness["instance"]
    return witness["domain"] == goal.domain.name and all(
        stored.get(name, values.tolist()) == values.tolist() for name, values in goal.setting.fixed.items()
    )


def goal_of(witness: Witness, own: Iterable[Loss | Activation] = ()) -> Goal:
    """The statement that the witness itself carries. `own` holds the user's loss or activation, if it names one."""
    domain = find(witness["domain"])
    claim = Claim(
        witness["claim"],
        over=domain.name,
        given=witness["given"],
        show=witness["show"],
        where=witness["where"],
        free=dict.fromkeys(witness.get("positive", ()), "1"),
        without=domain.standing,
        probability=f"1 - ({budget})" if (budget := witness.get("failure_probability")) else "",
    )
    goal, *others = read(claim, Setting.parse(witness["setting"], own))
    if others:
        raise ValueError("'show' must be one comparison.")
    if budget and not (witness.get("sampling") and domain.spaces(goal.setting)[0].draws > 1):
        raise ValueError("A 'failure_probability' needs 'sampling', and a domain of random draws.")
    return replace(goal, change=witness.get("change", ""))
