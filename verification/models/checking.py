"""Reads and checks a claim whose domain may be the name of a built-in one, under a Setting."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

from lemmacheck.bounds import Claim
from lemmacheck.verification.harness import check as harness
from lemmacheck.verification.harness.claims import reading
from lemmacheck.verification.harness.claims.declaration import tidied
from lemmacheck.verification.harness.claims.domain import Domain, Examples
from lemmacheck.verification.harness.claims.expectation import expectations
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import Reading
from lemmacheck.verification.harness.evidence.hidden.families import Family
from lemmacheck.verification.harness.evidence.hidden.rates import Rates
from lemmacheck.verification.harness.result import Result, Witness
from lemmacheck.verification.harness.witnesses import files
from lemmacheck.verification.harness.witnesses.schema import require_instance
from lemmacheck.verification.models.built_in import find
from lemmacheck.verification.models.setting import PAPER, Part, Setting
from lemmacheck.verification.models.shallow.chance import require_batches, require_stated_sources
from lemmacheck.verification.models.shallow.probing import needed_hypotheses


class Options(TypedDict, total=False):
    """docs/reference.md describes each."""

    seed: int
    effort: str
    witnesses: Sequence[Path | str]
    on: Examples | None
    rates: Rates | None
    family: Family | None
    certificate: str
    prover_seconds: float


class Evidence(Options, total=False):
    """The keywords of `check` and `verify`."""

    setting: Setting | None


def check(claim: Claim, *, setting: Setting | None = None, **options: Unpack[Options]) -> Result:
    """The verdict on a claim. A declaration that cannot be checked raises ValueError with the remedy.

    `on(seed, effort)` gives full-size examples, and `witnesses` are files to try first. A claim with a hidden constant
    is also run on `rates(seed, effort)`, or is refuted by a `family`. A `certificate` is a sum of squares for a
    polynomial inequality.
    """
    if unknown := options.keys() - Options.__annotations__.keys():
        raise ValueError(f"There is no argument {min(unknown)}=. Choose from {', '.join(Evidence.__annotations__)}.")
    return harness.check(understand(claim, setting), **options)


def setting_of(claim: Claim, asked: Setting | None = None) -> Setting:
    """The claim's own `under` replaces any other."""
    if not isinstance(asked, Setting | None):
        raise ValueError(f"setting is {asked!r:.60}; pass a Setting(optimiser, activation, loss, data).")
    under = tidied(claim).under
    return Setting.parse(under) if under else asked or PAPER


def understand(claim: Claim, asked: Setting | None = None) -> Reading:
    """With its halves, and with any hypothesis that a measured quantity calls for."""
    claim = tidied(claim)
    setting = setting_of(claim, asked)
    domain = find(claim.over, random=claim.random, setting=setting)
    _require_taken(setting, domain)
    if claim.up_to and claim.probability:
        domain = find(claim.over, setting=setting)  # the instances of a rate make their own draws
    found = reading.read(claim, domain, setting)
    if claim.up_to:
        _require_checkable_rate(found)
    require_stated_sources(found.claim, found.goals)
    if needed := needed_hypotheses(found.goals):
        found = reading.read(replace(claim, given=[*found.claim.given, *needed]), domain, setting)
    return replace(
        found,
        halves=[understand(half, setting) for half in found.claim.halves],
        cite=lambda cited: understand(cited, setting if find(cited.over).takes_settings else None),
    )


def read(claim: Claim, setting: Setting | None = None) -> list[Goal]:
    return list(understand(claim, setting).goals)


def goal_of(witness: Witness, own: Iterable[Part] = (), domains: Iterable[Domain] = ()) -> Goal:
    """The statement that a witness carries. It may name one of the user's `own` parts or `domains`."""
    setting = Setting.parse(witness["setting"], own)
    domain = find(witness["domain"], domains, setting=setting)
    _require_taken(setting, domain)
    require_instance(witness, domain)
    return files.goal_of(witness, domain, setting)


def _require_checkable_rate(found: Reading) -> None:
    """Without a probability it would be judged on chosen instances, as if nothing were random."""
    claim = found.claim
    if any(expectations(goal.conclusion, *goal.comparisons) for goal in found.goals):
        raise ValueError(
            f"{claim.id} hides a constant in a bound with E(...), which cannot be checked. "
            "Remove `up_to` and state a constant; `sharpen` brackets the best one."
        )
    if claim.random and not claim.probability:
        raise ValueError(
            f"{claim.id} has `random` and `up_to`, but no probability. If it holds with high probability, add "
            "probability='1 - delta' and pass rates=. If it holds for every draw, remove `random`."
        )


def _require_taken(setting: Setting, domain: Domain) -> None:
    if not (domain.takes_settings or setting.is_default):
        raise ValueError(
            f"The domain {domain.name} has its own loss and algorithm, and cannot take {setting}. Remove it."
        )
    require_batches(domain, setting)
