"""A statement as data. Nothing is validated here, so a bad declaration fails its own checker and not collection."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, NamedTuple, Protocol

from lemmacheck.bounds.formula import FUNCTIONS
from lemmacheck.bounds.proof import Step, as_tuple, citations

Known = Literal["measured", "construction", "proved", "assumed"]
# An error of the argument, a slip of range or typing, or a fault of transcription.
Weight = Literal["", "argument", "slip", "transcription"]


class OwnDomain(Protocol):
    """A lemmacheck.verification.Domain, which this package cannot import."""

    @property
    def name(self) -> str: ...


@dataclass(frozen=True)
class Hypothesis:
    """A named condition, and how it is known to hold on an instance.

    One with a `formula` is evaluated on every instance. `words` describes it, and stands for it when it has none.
    """

    name: str
    formula: str = ""
    words: str = ""
    known: Known = "measured"


@dataclass(frozen=True)
class Definition:
    """A name for a formula. It keeps its name in reports and in mutants."""

    formula: str
    latex: str = ""
    meaning: str = ""


@dataclass(frozen=True)
class Term:
    """A letter that formulas are typeset in, such as W* or the network. A page defines those that it shows."""

    latex: str
    meaning: str
    definition: str = ""  # LaTeX of a whole equation


@dataclass(frozen=True)
class Free:
    """A positive variable that the claim quantifies over. The search starts from the formula `near`."""

    near: str = "1"
    latex: str = ""
    meaning: str = ""


@dataclass(frozen=True)
class Binomial:
    """The law of the random `symbol`: the largest of `copies` independent values of `times` * K.

    K is Binomial(`trials`, `p`), or its distance from its mean when `centred`. All are formulas.
    """

    symbol: str
    trials: str
    p: str
    times: str = "1"
    copies: str = "1"
    centred: bool = False


class Origin(NamedTuple):
    """A proof, with the id and the subject of the claim that it was written for."""

    id: str = ""
    proof: object = None
    subject: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Claim:
    """For every instance of the domain `over` that meets the hypotheses `given`, the conclusions `show` hold.

    docs/reference.md describes each field.
    """

    id: str
    title: str = ""
    _: KW_ONLY
    over: str | OwnDomain = "runs"
    given: Sequence[Hypothesis | str] = ()
    show: str | Sequence[str] | Mapping[str, str] = ""
    where: Mapping[str, Definition | str] = field(default_factory=dict)
    free: Mapping[str, Free | str] = field(default_factory=dict)
    integers: Sequence[str] = ()  # the variables that are whole numbers
    without: Sequence[Hypothesis | str] = ()  # standing hypotheses of the domain that this claim does not assume
    under: Sequence[object] = ()  # a setting that is part of the statement, such as ["activation=softplus"]

    probability: str = ""  # "1 - delta": the conclusions hold with at least this probability
    random: Sequence[str] = ()  # what a probability or E(...) is over: any of "init", "sample" and "batches"
    law: Binomial | None = None
    halves: Sequence[Claim] = ()  # the claim with its events assumed, then the claims on their probability
    up_to: str = ""  # the logarithmic factor hidden beside a constant; "1" for a constant alone

    proof: Sequence[Step] = ()  # lines that the kernel checks (docs/proofs.md)
    trusted: bool = False  # a fact that proofs take for granted, which it is only if its domain lists it

    error: str = ""  # for signed sides: the error term that tightness is measured against
    trivial: Mapping[str, str] = field(default_factory=dict)  # conclusion -> a bound that needs no theorem

    part_of: str = ""  # the result whose proof or discussion this step belongs to
    uses: Sequence[str] = ()
    erratum: str = ""  # declares the claim false as printed: what fails, and with what consequence
    weight: Weight = ""  # how much the erratum matters
    same_error: str = ""  # the id of another erratum that records the same error, so that it is counted once
    repairs: str = ""  # the id of the erratum that this claim repairs
    printed: bool = True  # False for a statement that its source does not print, such as a core. No repair is printed.
    note: str = ""

    # The claim that the proof was given with. `replace` copies it, and so a variant can tell.
    written_for: Origin = field(default=Origin(), repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.written_for.proof is not self.proof:
            object.__setattr__(self, "written_for", Origin(self.id, self.proof, self._subject))

    @property
    def _subject(self) -> frozenset[str]:
        """Its domain and setting, and the quantities that its conclusions name."""
        shown = list(self.show.values()) if isinstance(self.show, Mapping) else self.show
        named = {*re.findall(r"\b[^\W\d]\w*", str(shown))} - {*FUNCTIONS, "pi", "and"}
        return frozenset({*named, *map(str, as_tuple(self.under)), str(self.over)})

    @property
    def outgrows_proof(self) -> bool:
        """Whether it inherits a proof from a claim about something else. Other constants or hypotheses do not count."""
        return self.written_for.id != self.id and not self._subject <= self.written_for.subject

    @property
    def expected(self) -> str:
        """The verdict that the declaration calls for."""
        if self.erratum:
            return "refuted"
        if self.up_to:
            return "consistent"
        if self.probability:
            return "holds"
        if self.proof:
            return "proved" if all(claim.trusted or claim.expected == "proved" for claim in self.cited) else "holds"
        return "proved" if self.over == "scalars" else "holds"

    @property
    def cited(self) -> list[Claim]:
        """The claims that its proof cites, each once."""
        steps = as_tuple(self.proof)
        return list({use.id: use.claim for use in citations(steps) if isinstance(use.claim, Claim)}.values())

    @property
    def rests_on(self) -> list[str]:
        """The ids in `uses`, and those of the claims that its proof cites."""
        return list(dict.fromkeys([*self.uses, *(claim.id for claim in self.cited)]))


@dataclass(frozen=True)
class Listed:
    """A checklist row with no verdict: a definition, a result only cited, prose, or a gap that is not refuted."""

    id: str
    title: str
    kind: Literal["definition", "cited", "prose", "gap", "typo"]
    note: str = ""
    part_of: str = ""
    weight: Weight = ""  # of a typo
    closed_by: str = ""  # of a gap: the id of the repair that closes it. Any other repair keeps the gap.
