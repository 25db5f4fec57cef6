"""How a proof is written: lines, each with the reasons that it follows from (docs/proofs.md).

A reason that is text names an earlier line, a hypothesis, a fact of the domain, or a definition to write out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, cast

if TYPE_CHECKING:
    from lemmacheck.bounds.claim import Claim

Entry = TypeVar("Entry")


@dataclass(frozen=True, init=False)
class Use:
    """Another claim, with formulas in the place of its variables or points. One left out keeps its name."""

    id: str
    values: tuple[tuple[str, str], ...]
    claim: Claim = field(compare=False, repr=False)

    def __init__(self, claim: Claim, /, **values: str) -> None:
        _fill(self, id=getattr(claim, "id", ""), values=tuple(values.items()), claim=claim)

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {formula}" for name, formula in self.values)
        return f"{self.id} at {values}" if values else self.id


@dataclass(frozen=True)
class Schwarz:
    """The Cauchy-Schwarz inequality total(first*second)**2 <= total(first**2)*total(second**2)."""

    total: str  # a sum or a mean, such as "sum_j", or several, such as "sum_j sum_k"
    first: str
    second: str

    def __str__(self) -> str:
        return f"Cauchy-Schwarz for {self.total} of {self.first} and {self.second}"


@dataclass(frozen=True)
class At:
    """A fact of the domain that holds for any term, such as "Lemma 25", at this one."""

    fact: str
    term: str

    def __str__(self) -> str:
        return f"{self.fact} at {self.term}"


@dataclass(frozen=True, init=False)
class Apply:
    """A monotone function, such as sum_j, max_i or next, on both sides of what a reason gives."""

    function: str
    reason: Reason

    def __init__(self, function: str, reason: Reason | Claim) -> None:
        _fill(self, function=function, reason=_as_reason(reason))

    def __str__(self) -> str:
        return f"{self.function} of {self.reason}"


Reason = str | Use | Schwarz | At | Apply


@dataclass(frozen=True, init=False)
class Line:
    """A formula that holds at every step, neuron and example. Later lines cite it by its name."""

    name: str
    formula: str
    reasons: tuple[Reason, ...]

    def __init__(self, name: str, formula: str, *reasons: Reason | Claim) -> None:
        _fill(self, name=name, formula=formula, reasons=tuple(map(_as_reason, reasons)))


@dataclass(frozen=True, init=False)
class Therefore:
    """The last line: the claim's conclusion, or within an induction, its formula one step later."""

    reasons: tuple[Reason, ...]

    def __init__(self, *reasons: Reason | Claim) -> None:
        _fill(self, reasons=tuple(map(_as_reason, reasons)))


@dataclass(frozen=True, init=False)
class Induction:
    """A formula that holds at t = 1 for the reasons `first`, and at t + 1 by the lines `step`, which may cite it."""

    name: str
    formula: str
    first: tuple[Reason, ...]
    step: tuple[Step, ...]

    def __init__(self, name: str, formula: str, *, first: Sequence[Reason | Claim] = (), step: Sequence[Step]) -> None:
        _fill(self, name=name, formula=formula, first=tuple(map(_as_reason, as_tuple(first))), step=as_tuple(step))


Step = str | Line | Induction | Therefore  # a bare formula cites every hypothesis and every earlier line


def reasons_in(proof: Sequence[Step]) -> Iterator[Reason]:
    """In order, and without the functions that are applied to them."""
    for step in proof:
        reasons = step.first if isinstance(step, Induction) else getattr(step, "reasons", ())
        for reason in reasons:
            while isinstance(reason, Apply):
                reason = reason.reason
            yield reason
        if isinstance(step, Induction):
            yield from reasons_in(step.step)


def citations(proof: Sequence[Step]) -> Iterator[Use]:
    """The claims that a proof cites, in order."""
    return (reason for reason in reasons_in(proof) if isinstance(reason, Use))


def words(proof: Sequence[Step]) -> set[str]:
    """Those in its formulas, which need not be readable ones."""
    found: set[str] = set()
    for step in proof:
        found |= {*re.findall(r"\w+", step if isinstance(step, str) else getattr(step, "formula", ""))}
        found |= words(step.step) if isinstance(step, Induction) else set()
    return found


def _as_reason(reason: Reason | Claim) -> Reason:
    return reason if isinstance(reason, Reason) else Use(reason)


def as_tuple(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    """A single entry may stand for a list of one."""
    return tuple(entries) if isinstance(entries, list | tuple) else (cast(Entry, entries),)


def _fill(frozen: object, **fields: object) -> None:
    for name, value in fields.items():
        object.__setattr__(frozen, name, value)
