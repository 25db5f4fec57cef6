"""What stands of one source: its main results by their verdicts, and its loosest bounds."""

from __future__ import annotations

from typing import NamedTuple

from lemmacheck.verification.harness.result import Conclusion, Result
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.tally import Tally, is_added

MOST_MAIN = 12  # a source that names no main results, and has more results than this, is only counted
LOOSE, MOST_LOOSE = 0.5, 10  # a bound of which less than this share is ever used is loose; so many are listed


class Bound(NamedTuple):
    tightness: float
    result: Result
    conclusion: Conclusion


class Standing:
    def __init__(self, outline: Outline, tally: Tally) -> None:
        self.outline, self.tally = outline, tally
        named = [row for row in outline.named if isinstance(row, Result) and row.source == tally.source.key]
        printed = [result for result in named if not is_added(result)]
        declared = [result for result in tally.printed if result.id in tally.source.main]
        self.main = declared or (printed if len(printed) <= MOST_MAIN else [])
        self.is_declared = bool(declared)
        passing = [result for result in self.main if result.status == "PASS"]
        self.proved = [result for result in passing if result.verdict == "proved"]
        self.evidence = [result for result in passing if result.verdict != "proved"]
        self.false = [result for result in self.main if result.status == "KNOWN-FALSE"]
        self.failing = [result for result in self.main if result.status == "FAIL"]
        self.gaps = [gap for gap in outline.gaps if gap.source == tally.source.key]

    @property
    def is_burdened(self) -> bool:
        """Whether a main result that passes rests on a refuted step or a gap."""
        return any(self.outline.flaws(result) for result in [*self.proved, *self.evidence])

    @property
    def is_repaired(self) -> bool:
        """Whether it has false statements, and each has a repair that passes."""
        repairs = [self.outline.repairs[erratum.id] for erratum in self.tally.errata]
        return bool(repairs) and all(any(repair.status == "PASS" for repair in each) for each in repairs)

    @property
    def partly_proved(self) -> list[Result]:
        return [result for result in self.main if self.outline.proved_parts(result)]

    @property
    def trusted(self) -> list[Result]:
        """The statements of this report that the proofs of the main results take on trust."""
        names = {fact.partition(": ")[0] for result in self.proved for fact in result.trusted}
        return [result for result in self.outline.results if result.id in names]

    @property
    def loosest(self) -> list[Bound]:
        bounds = [
            Bound(tightness, result, conclusion)
            for result in [*self.tally.printed, *self.tally.added]
            for conclusion in result.conclusions
            if result.status == "PASS" and 0 < (tightness := conclusion.tightness or 0) < LOOSE
        ]
        return sorted(bounds, key=lambda bound: bound.tightness)[:MOST_LOOSE]
