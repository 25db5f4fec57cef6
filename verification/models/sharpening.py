"""`sharpen`: the best value of a constant, in a claim over any domain (docs/sharpen.md)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TypedDict, Unpack, overload

from tqdm import tqdm

from lemmacheck.bounds import Claim
from lemmacheck.verification.harness.claims.declaration import tidied
from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.result import Bracket, Result
from lemmacheck.verification.harness.sharpening.constants import constant_named, constants_of
from lemmacheck.verification.harness.sharpening.narrowing import bracket
from lemmacheck.verification.harness.sharpening.variants import Variants, why_not_sharpened
from lemmacheck.verification.models.built_in import find
from lemmacheck.verification.models.checking import understand
from lemmacheck.verification.models.setting import Setting

_BAR = "{desc}: {percentage:3.0f}%|{bar:20}| {elapsed}{postfix}"


class Options(TypedDict, total=False):
    """docs/sharpen.md describes each."""

    setting: Setting | None
    seed: int
    effort: str
    progress: bool | None


@overload
def sharpen(claim: Claim, constant: str, **options: Unpack[Options]) -> Bracket: ...
@overload
def sharpen(claim: Claim, constant: None = None, **options: Unpack[Options]) -> list[Bracket]: ...
def sharpen(claim: Claim, constant: str | None = None, **options: Unpack[Options]) -> Bracket | list[Bracket]:
    """A value of the constant that is refuted, and one beside it that passes. With no name, that for each constant.

    `constant` is a name in the claim, a number as the claim writes it, or a defined quantity to put a factor on.
    """
    if unknown := options.keys() - Options.__annotations__.keys():
        raise ValueError(f"There is no argument {min(unknown)}=. Choose from {', '.join(Options.__annotations__)}.")
    found = list(brackets(claim, constant, **options))
    return found if constant is None else found[0]


def brackets(
    claim: Claim,
    name: str | None,
    setting: Setting | None = None,
    seed: int = 0,
    effort: str = "default",
    progress: bool | None = None,
) -> Iterator[Bracket]:
    """Each as soon as it is found. By default a progress bar is shown only on a terminal."""
    claim = tidied(claim)
    if reason := why_not_sharpened(claim):
        raise ValueError(f"{claim.id} cannot be sharpened: {reason}.")
    domain = _domain(claim)
    constants = constants_of(claim, domain) if name is None else [constant_named(str(name), claim, domain)]
    if not constants:
        raise ValueError(f"{claim.id} has no number to sharpen. Write a name such as c1 into it, and ask for that.")
    for constant in constants:
        hidden = None if progress is None else not progress
        with tqdm(desc=constant.name, total=1.0, bar_format=_BAR, leave=False, disable=hidden) as bar:
            found = bracket(Variants(constant, partial(understand, asked=setting)), seed, effort, partial(_show, bar))
        yield found


def _domain(claim: Claim) -> Domain:
    return find(claim.over, random=claim.random)


def _show(bar: tqdm, done: float, latest: str) -> None:
    if not bar.disable:
        bar.n = max(bar.n, done)
        bar.set_postfix_str(latest)


def add_constants(result: Result, claim: Claim, setting: Setting | None, seed: int) -> None:
    """The table on the page of a result that passes. If that search refutes it as written, it passes no more."""
    claim = tidied(claim)
    passes = result.verdict in ("holds", "proved") and not claim.erratum
    if not passes or why_not_sharpened(claim) or not constants_of(claim, _domain(claim)):
        return
    result.constants = list(brackets(claim, None, setting, seed, progress=False))
    if refuted := next((each for each in result.constants if each.refuted_as_written), None):
        result.verdict = "inconclusive"
        result.summary = f"Its check passed, but sharpening refutes it as written. {refuted.summary}"
