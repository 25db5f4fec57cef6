"""Counts one source's results. Only what the source prints counts for or against it, and each error counts once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import Entry, SourceRecord
from lemmacheck.verification.report.wording import WEIGHTS, counted, listing

Row = Result | Entry


def is_added(row: Row) -> bool:
    """Whether `row` stands among a source's statements, though the source does not print it: a repair, or a core."""
    return isinstance(row, Result) and bool(row.source) and (not row.printed or bool(row.repairs))


def _passes(results: list[Result]) -> int:
    return sum(result.status == "PASS" for result in results)


def _share_passing(results: list[Result], noun: str) -> str:
    passes = _passes(results)
    return f"{passes} of {counted(len(results), noun)} {'passes' if passes == 1 else 'pass'}"


def _by_weight(weights: Counter[str]) -> list[str]:
    return [counted(weights[weight], *words) for weight, words in WEIGHTS.items() if weights[weight]]


@dataclass(frozen=True)
class Tally:
    source: SourceRecord
    rows: Mapping[str, Row]  # of the whole report

    @property
    def _results(self) -> list[Result]:
        return [row for row in self.rows.values() if isinstance(row, Result) and row.source == self.source.key]

    @property
    def printed(self) -> list[Result]:
        return [result for result in self._results if not is_added(result)]

    @property
    def added(self) -> list[Result]:
        return [result for result in self._results if is_added(result)]

    @property
    def passes(self) -> int:
        return _passes(self.printed)

    @property
    def proofs(self) -> int:
        return _passes([result for result in self.printed if result.verdict == "proved"])

    @property
    def errata(self) -> list[Result]:
        """The printed statements that are false."""
        return [result for result in self.known_false if not is_added(result)]

    @property
    def known_false(self) -> list[Result]:
        """Added ones too. The weightiest come first, and those that record one error stand side by side."""
        found = [result for result in self._results if result.status == "KNOWN-FALSE"]
        errors = [self._first_record(result) for result in found]
        ranks = {weight: rank for rank, weight in enumerate(WEIGHTS)}

        def place(result: Result) -> tuple[int, int, bool]:
            error = self._first_record(result)
            return ranks.get(self.weight(result), len(ranks)), errors.index(error), result.id != error

        return sorted(found, key=place)

    @property
    def errors_of_the_argument(self) -> list[Result]:
        """One statement for each."""
        weighty = [erratum for erratum in self.errata if self.weight(erratum) == "argument"]
        return list({self._first_record(erratum): erratum for erratum in reversed(weighty)}.values())[::-1]

    def _first_record(self, erratum: Result) -> str:
        """The id that `same_error` leads to in the end. That statement need not be in this report."""
        chain = [erratum.id]
        while isinstance(row := self.rows.get(chain[-1]), Result) and row.same_error:
            if row.same_error in chain:
                return min(chain[chain.index(row.same_error) :])
            chain.append(row.same_error)
        return chain[-1]

    def weight(self, erratum: Result) -> str:
        """That of the error which it records; empty if none is declared."""
        first = self.rows.get(self._first_record(erratum), erratum)
        return next((weight for weight in (first.weight, erratum.weight) if weight in WEIGHTS), "")

    def kind_of(self, erratum: Result) -> str:
        """Its weight in words, as a table shows it."""
        weight = self.weight(erratum)
        if weight:
            return WEIGHTS[weight][0].capitalize()
        return "An error" if erratum.same_error else ""

    @property
    def errors(self) -> Counter[str]:
        """Distinct errors, by weight."""
        weights: dict[str, str] = {}
        for erratum in self.errata:
            weights.setdefault(self._first_record(erratum), self.weight(erratum))
        return Counter(weights.values())

    def sentences(self) -> list[str]:
        """The counts, as the terminal and every format print them."""
        found = []
        if self.printed:
            found.append(_share_passing(self.printed, "statement" if self.source.key else "claim") + ".")
        if self.errata:
            found.append(f"{counted(len(self.errata), 'is', 'are')} false {self.source.wording}{self._causes()}.")
        if typos := sum(entry.kind == "typo" for entry in self._entries):
            found.append(f"{counted(typos, 'typo is', 'typos are')} listed with no check.")
        if self.added:
            found.append(f"Of the repairs and other additions to it, {_share_passing(self.added, 'check')}.")
        if refuted := len(self.known_false) - len(self.errata):
            found.append(f"{counted(refuted, 'addition is', 'additions are')} refuted, as declared.")
        return found

    @property
    def _entries(self) -> list[Entry]:
        return [row for row in self.rows.values() if isinstance(row, Entry) and row.source == self.source.key]

    def _causes(self) -> str:
        errors = self.errors
        causes = _by_weight(errors)
        if errors[""] and (causes or errors[""] < len(self.errata)):
            causes.append(counted(errors[""], "error of no stated weight", "errors of no stated weight"))
        return f", through {listing(causes)}" if causes else ""
