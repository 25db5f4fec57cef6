"""Witness files, format 1 (docs/witnesses.md): a statement and an instance that violates it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from lemmacheck.bounds.claim import Claim
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import names_through, read
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.harness.result import Witness
from lemmacheck.verification.harness.witnesses.judge import Ruling
from lemmacheck.verification.harness.witnesses.renaming import respelt
from lemmacheck.verification.harness.witnesses.schema import FORMAT, as_witness

MAX_BYTES = 20_000_000
_SIDE_DIGITS = 12


def _definitions_used(goal: Goal) -> list[str]:
    comparisons = [goal.show, *(part.comparison for part in goal.given)]
    sides = [side for part in comparisons for side in (part.left, part.right)]
    return [name for name in names_through([*sides, *filter(None, [goal.budget])], goal.where) if name in goal.where]


def written(claim_id: str, goal: Goal, values: Values, ruling: Ruling) -> Witness:
    left, right = (side.digits(_SIDE_DIGITS) for side in ruling.sides or ())
    how = f"Confirmed in ball arithmetic. {ruling.reading}".strip()
    if ruling.sampling and "method" in ruling.sampling:
        how = ruling.reason
    elif ruling.sampling:
        how = (
            "{failures} of {draws} fresh random draws fail, which puts the failure probability above the "
            "stated one at level 1e-9. The first of them is confirmed in ball arithmetic."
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
        "integers": [name for name in goal.whole if name in goal.free],
        "failure_probability": text(goal.budget) if goal.budget else None,
        "sampling": ruling.sampling,
        "instance": {name: values[name].tolist()[0] for name in sorted(ruling.read) if name in values},
        "sides": {"text": text(goal.show), "left": left, "right": right},
        "values": ruling.values,
    }


def files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.json"))


@contextmanager
def reading_of(path: Path) -> Iterator[None]:
    """Names the file in any complaint about its content."""
    try:
        yield
    except ValueError as error:
        cause = str(error).rstrip(".")
        raise ValueError(f"Cannot read {path}: {cause}. Mend it, or copy it from the report again.") from None


def require_file(path: Path) -> None:
    try:
        with path.open("rb"):
            size = path.stat().st_size
    except OSError as error:
        raise ValueError(
            f"Cannot open the witness {path.absolute()}: {error.strerror}. "
            "Pass the path of one file, such as reports/witnesses/ID.json."
        ) from None
    if size > MAX_BYTES:
        raise ValueError(f"{path} is over {MAX_BYTES // 10**6} MB, the limit for a witness.")


def load(path: Path) -> Witness:
    """Its instance is checked against a domain later, by `schema.require_instance`."""
    require_file(path)
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON ({error}). Copy the witness from the report again.") from None
    with reading_of(path):
        return respelt(as_witness(content))


def exactly(instance: Mapping[str, object]) -> Values:
    """A number is a decimal, or text such as "16/5"; either is read exactly."""
    return {name: np.array([values], dtype=object) for name, values in instance.items()}


def in_floats(values: Values) -> Values:
    nearest = np.vectorize(lambda entry: float(Fraction(str(entry))), otypes=[float])
    return {name: nearest(entries) for name, entries in values.items()}


def fits(witness: Witness, goal: Goal) -> bool:
    """Whether its instance is one of the goal's domain, on the data that the setting fixes."""
    stored = witness["instance"]
    fixed = {name: values.tolist() for name, values in goal.setting.fixed.items()}
    return witness["domain"] == goal.domain.name and all(stored.get(name, fixed[name]) == fixed[name] for name in fixed)


def goal_of(witness: Witness, domain: Domain, setting: Variant) -> Goal:
    """The statement that the witness itself carries."""
    budget = witness.get("failure_probability")
    claim = Claim(
        witness["claim"],
        given=witness["given"],
        show=witness["show"],
        where=witness["where"],
        free=dict.fromkeys(witness.get("positive", ()), "1"),
        integers=[name for name in witness.get("integers", ()) if name in witness["instance"]],
        without=[entry for entry in domain.standing if entry.formula],
        probability=f"1 - ({budget})" if budget else "",
    )
    goal, *others = read(claim, domain, setting, stored=True).goals
    if others:
        raise ValueError("'show' must be one comparison.")
    if budget and not (witness.get("sampling") and domain.is_random):
        raise ValueError("A 'failure_probability' needs 'sampling', and a domain of random draws.")
    return replace(goal, change=witness.get("change", ""))
