"""How a report's statements hang together: steps under results, repairs beside errata, flaws under proofs."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import UNCHECKED, Entry, Report
from lemmacheck.verification.report.wording import SECTIONS, as_given, counted

Row = Result | Entry


@dataclass(frozen=True)
class Flaw:
    """A refuted step or a gap that a proof rests on: directly, or `through` another result."""

    step: Row
    through: Row | None


@dataclass(frozen=True)
class Tally:
    title: str
    checked: int
    passes: int
    errata: list[Result]
    steps: int  # errata that are only a step of a named result
    repaired: int  # errata with a repair that passes


class Outline:
    def __init__(self, report: Report) -> None:
        self.run, self.results = report.run, report.results
        given: list[Row] = [*report.listed, *report.results]
        found = {row.id: row for row in given}
        self.rows = {name: found[name] for name in [*report.order, *found] if name in found}
        self.steps: defaultdict[str, list[Row]] = defaultdict(list)  # by the id of the named result above them
        self.repairs: defaultdict[str, list[Result]] = defaultdict(list)
        self.users: defaultdict[str, list[Result]] = defaultdict(list)
        self.named = [row for row in self.rows.values() if self.top(row) is row]
        for row in self.rows.values():
            if self.top(row) is not row:
                self.steps[self.top(row).id].append(row)
        for result in self.results:
            self.repairs[result.repairs].append(result)
            for name in result.uses:
                self.users[name].append(result)
        self.verdicts = Counter(result.verdict for result in self.results)
        self.errata = [result for result in self.results if result.status == "KNOWN-FALSE"]
        self.errata.sort(key=lambda result: self.top(result) is not result)
        self.not_run = [result for result in self.results if result.verdict == "not-run"]
        self.failures = [result for result in self.results if result.status == "FAIL" and result.verdict != "not-run"]
        self.listed = [row for row in self.rows.values() if isinstance(row, Entry)]
        self.gaps = [entry for entry in self.listed if entry.kind == "gap"]
        self.unchecked = [entry for entry in self.listed if entry.kind == UNCHECKED]

    def parent(self, row: Row) -> Row | None:
        """A user's claim about a result of the paper is no step of its proof."""
        above = self.rows.get(row.part_of)
        return above if above and above.source == row.source else None

    def top(self, row: Row) -> Row:
        chain = [row]
        while above := self.parent(chain[-1]):
            if any(above is link for link in chain):
                return row
            chain.append(above)
        return chain[-1]

    def sections(self) -> list[tuple[str, list[Row]]]:
        groups = [(title, [row for row in self.named if row.source == source]) for source, title in SECTIONS.items()]
        groups = [(title, rows) for title, rows in groups if rows]
        return [("Claims", self.named)] if [title for title, _ in groups] == [SECTIONS[""]] else groups

    def neighbours(self, result: Result) -> tuple[Result | None, Result | None]:
        padded = [None, *self.results, None]
        place = [row.id for row in self.results].index(result.id)
        return padded[place], padded[place + 2]

    def flaws(self, row: Row) -> list[Flaw]:
        """Nearest first. What a repair replaces is no flaw of the repair."""
        seen, found = {row.id, getattr(row, "repairs", "")}, []
        queue: list[tuple[Row, Row | None]] = [(row, None)]
        for current, through in queue:
            for step in self._grounds(current):
                if step.id not in seen:
                    seen.add(step.id)
                    if step.verdict == "refuted" if isinstance(step, Result) else step.kind == "gap":
                        found.append(Flaw(step, through))
                    queue.append((step, through or (None if self.top(step) is row else step)))
        return sorted(found, key=lambda flaw: flaw.through is not None)

    def _grounds(self, row: Row) -> Iterator[Row]:
        yield from self.steps.get(row.id, ())
        yield from (self.rows[name] for name in getattr(row, "uses", ()) if name in self.rows)

    def tallies(self) -> list[Tally]:
        """By source, so that a refuted extension is never counted against the paper."""
        found = []
        for title, named in self.sections():
            rows = [row for row in self.results if row.source == named[0].source]
            errata = [row for row in self.errata if row.source == named[0].source]
            mended = [row for row in errata if any(repair.status == "PASS" for repair in self.repairs[row.id])]
            steps = [row for row in errata if self.top(row) is not row]
            passes = sum(row.status == "PASS" for row in rows)
            found += [Tally(title, len(rows), passes, errata, len(steps), len(mended))] if rows else []
        return found

    @property
    def headline(self) -> str:
        """The worst news of the whole run, then the state of its first source."""
        trouble = [
            counted(len(rows), *words)
            for rows, words in [
                (self.failures, ("check fails", "checks fail")),
                (self.not_run, ("check did not run", "checks did not run")),
            ]
            if rows
        ]
        sentences = ["; ".join(trouble)]
        for first in (tallies := self.tallies())[:1]:
            news = [counted(first.passes, "statement passes", "statements pass")] if first.passes else []
            if first.errata:
                verbs = ("is", "are") if news else ("statement is", "statements are")
                news.append(f"{counted(len(first.errata), *verbs)} false {as_given(first.errata[0])}")
            sentences.append((f"In {first.title.lower()}, " if news and len(tallies) > 1 else "") + "; ".join(news))
        return (". ".join(filter(None, sentences)) or "Nothing was checked") + "."

    @property
    def caveats(self) -> list[str]:
        """Why this is not the full report of the paper's setting."""
        notes = [] if self.run.finished else ["This run has not finished: it is still going, or it was stopped."]
        if self.run.setting:
            return [
                *notes,
                f"The setting is changed to {self.run.setting}. The paper does not claim these statements there.",
            ]
        return [*notes, f"This is a partial report: {self.run.partial}."] if self.run.partial else notes
