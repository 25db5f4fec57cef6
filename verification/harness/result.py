"""What a check found, as plain data: the entries of results.json (docs/results.md)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lemmacheck.bounds.claim import Term

PASSING = ("proved", "holds", "consistent")
VERDICTS = (*PASSING, "refuted", "vacuous", "inconclusive", "error", "not-run")

# The content of a witness file. Reports read only these keys of it:
#   "values": {symbol: decimal text}    the symbols at the violation
#   "sides":  {"text", "left", "right"} the violated comparison, and its two sides as decimal text
#   "about":  one sentence on the instance and on how it was confirmed
Witness = dict[str, Any]


@dataclass
class Conclusion:
    name: str  # may be empty
    text: str
    latex: str
    verdict: str = ""
    tightness: float | None = None
    uninformative: bool = False  # on every full-size instance the bound was weaker than the trivial one
    at_rest: bool = False  # the tightness is that of a run whose left side stays at its first value
    moving: float | None = None  # then, the largest share that a run uses of the room that its first step leaves
    loose_terms: dict[str, float] = field(default_factory=dict)  # in a tight bound: term -> the most of it that is used


@dataclass
class SymbolEntry:
    name: str
    latex: str
    meaning: str = ""
    definition: str = ""  # LaTeX of the formula it stands for
    formula: str = ""  # and that formula as text


@dataclass
class HypothesisRow:
    """One comparison of a hypothesis, or one hypothesis that is only words."""

    name: str
    known: str  # measured, construction, proved or assumed
    words: str = ""
    text: str = ""
    latex: str = ""
    left: float | None = None  # both sides as written, on the featured instance
    right: float | None = None
    least_room: bool = False  # it has none on that instance, or the least
    binds: bool = False  # and the claim is refuted once it is loosened a little
    needed: bool | None = None  # True: dropping it is refuted. False: not seen to be needed. None: not tried.


@dataclass
class ProofLine:
    name: str
    text: str  # empty for a line that ends a proof, or the base or the step of an induction
    latex: list[str]  # of each comparison, if the line is evaluated on instances
    reasons: list[str]
    status: str  # follows, or gap


@dataclass
class Mutant:
    change: str
    verdict: str  # refuted, or survived
    witness: Witness | None = None


@dataclass
class Value:
    """A number, a vector or a matrix of a counterexample."""

    latex: str
    rows: list[list[str]]  # decimal text; empty if there is too much to print
    indices: str = ""  # a letter for each axis: that of a vector, or those of the rows and the columns of a matrix
    definition: str = ""  # LaTeX of the formula that gives it
    meaning: str = ""


@dataclass
class Working:
    """A counterexample, written out so that it can be checked by hand."""

    latex: str  # of the comparison that fails
    left: str
    right: str
    at: dict[str, int]  # the step t and the indices at which it fails
    instance: list[Value]
    chain: list[Value]  # down to the two sides, each after those that it is computed from
    of_hypotheses: list[Value]  # what the hypotheses need besides
    is_a_draw: bool = False  # of a probability claim: it shows how the conclusion fails, and not how often
    member: str = ""  # of a family that refutes a rate, such as "k = 10": its sides count only by their ratio


@dataclass(repr=False)
class Bracket:
    """What is known about the best value of one constant (docs/sharpen.md)."""

    constant: str
    place: str  # the formula that it is in, with [] around it
    latex: str  # of the same
    written: float | None  # its value in the claim
    refuted_at: float | None = None
    passes_at: float | None = None
    proved: bool = False  # at passes_at
    stronger: str = ""  # which values make the stronger claim: smaller or larger
    monotone: bool = True  # as far as was seen
    refuted_as_written: bool = False
    guess: str = ""  # a closed form between the two ends
    witness: Witness | None = None  # at refuted_at
    evidence: str = ""  # the summary of the full check at passes_at
    summary: str = ""

    def __repr__(self) -> str:
        return f"{self.constant}: {self.place}\n  {self.summary}"


@dataclass
class Series:
    label: str
    x: Sequence[int | float | None]  # None in results.json, for NaN and the infinities
    y: Sequence[int | float | None]
    points: bool = False  # markers with no line


@dataclass
class Plot:
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    log_x: bool = False
    log_y: bool = False
    x_marks: Mapping[str, float | None] = field(default_factory=dict)  # label -> position of a vertical line


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str | int | float | None]]


@dataclass
class Result:
    id: str
    verdict: str
    title: str = ""
    summary: str = ""  # the verdict in one plain sentence, with its evidence; for a failure, the cause and remedy

    instances: int = 0  # how many met every hypothesis
    evaluations: int = 0
    tightness: float | None = None
    max_width: float | None = None
    networks: dict[str, int] = field(default_factory=dict)  # kind of W1 -> instances that met every hypothesis
    coverage: dict[str, list[float]] = field(default_factory=dict)  # size -> its least and largest value among those
    rising: list[str] = field(default_factory=list)  # the sizes along which the ratio still rose at their limit
    seconds: float = 0.0

    domain: str = ""
    setting: list[str] = field(default_factory=list)  # how it differs from the paper's, such as "momentum=0.5"
    quantifier: str = ""  # words, such as "for all t = 1..T+1, with probability at least 1 - delta"
    conclusions: list[Conclusion] = field(default_factory=list)
    symbols: list[SymbolEntry] = field(default_factory=list)
    hypotheses: list[HypothesisRow] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)  # the letters that the domain's symbols are written in
    notation: dict[str, str] = field(default_factory=dict)  # each name in this result's texts -> its LaTeX
    kinds: dict[str, str] = field(default_factory=dict)  # each kind of instance that the domain has -> its meaning
    featured: str = ""  # the instance that the hypothesis table was measured on

    tightest: dict[str, str] = field(default_factory=dict)  # symbol -> value on the tightest instance
    witnesses: list[Witness] = field(default_factory=list)  # the simplest first, then the worst if it differs
    working: Working | None = None
    mutants: list[Mutant] = field(default_factory=list)
    constants: list[Bracket] = field(default_factory=list)  # at deep effort, for a result that is no proof step
    plots: list[Plot] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    proof: list[ProofLine] = field(default_factory=list)  # up to its first gap
    unfolded: dict[str, str] = field(default_factory=dict)  # a definition or a fact that it cites -> its formula
    axioms: list[str] = field(default_factory=list)  # the domain's definitions and facts, which a proof trusts
    certificate: list[str] = field(default_factory=list)  # lines of plain text
    trusted: list[str] = field(default_factory=list)
    also_passes: list[str] = field(default_factory=list)  # of a rate: what the same test would not have noticed
    remarks: list[str] = field(default_factory=list)  # limits of the evidence, one sentence or two each

    part_of: str = ""
    uses: list[str] = field(default_factory=list)
    cites: list[str] = field(default_factory=list)  # those of them that its proof cites
    erratum: str = ""
    weight: str = ""
    same_error: str = ""
    repairs: str = ""
    printed: bool = True
    note: str = ""

    # Filled by the pytest plugin.
    source: str = ""  # the key of the Source that holds the claim, if any
    expected: str = ""  # the verdict that CHECKLIST.md promises; any other fails
    checker: str = ""  # the checker's file
    rerun: str = ""  # the command that reruns this result alone

    @property
    def status(self) -> str:
        """PASS, FAIL or KNOWN-FALSE. A declared erratum accepts a refutation and nothing else."""
        if self.erratum:
            return "KNOWN-FALSE" if self.verdict == "refuted" else "FAIL"
        return "PASS" if self.verdict in PASSING and self.expected in ("", self.verdict) else "FAIL"
