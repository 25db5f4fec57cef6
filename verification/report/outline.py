"""How a report's statements hang together: steps under results, repairs beside errata, flaws under proofs."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import quote

from lemmacheck.bounds.source import citation
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import UNCHECKED, Entry, Report, SourceRecord
from lemmacheck.verification.report.notation import Notation
from lemmacheck.verification.report.tally import Row, Tally, is_added
from lemmacheck.verification.report.wording import counted

CORE = "-core"  # the id of a result's deterministic core is its own with this ending
NO_SOURCE = SourceRecord("", "Other claims", wording="as stated")


@dataclass(frozen=True)
class Flaw:
    """A refuted step or a gap that a proof rests on: directly, or `through` another result."""

    step: Row
    through: Row | None


def _is_flaw(row: Row) -> bool:
    return row.verdict == "refuted" if isinstance(row, Result) else row.kind == "gap"


def _sources(report: Report, rows: list[Row]) -> dict[str, SourceRecord]:
    """Those that have a row, by key. The claims of no source come last."""
    keys = dict.fromkeys(row.source for row in rows)
    sources = {source.key: source for source in report.sources if source.key in keys}
    sources |= {key: SourceRecord(key, key) for key in keys if key and key not in sources}
    if "" in keys:
        sources[""] = NO_SOURCE if sources else replace(NO_SOURCE, title="Claims")
    return sources


class Outline:
    def __init__(self, report: Report) -> None:
        self.run, self.results = report.run, report.results
        given: list[Row] = [*report.listed, *report.results]
        found = {row.id: row for row in given}
        self.rows = {name: found[name] for name in [*report.order, *found] if name in found}
        self.sources = _sources(report, list(self.rows.values()))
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
        self._notations: dict[tuple[str, str], Notation] = {}
        self.verdicts = Counter(result.verdict for result in self.results)
        self.not_run = [result for result in self.results if result.verdict == "not-run"]
        self.failures = [result for result in self.results if result.status == "FAIL" and result.verdict != "not-run"]
        self.listed = [row for row in self.rows.values() if isinstance(row, Entry)]
        self.gaps = [entry for entry in self.listed if entry.kind == "gap"]
        self.unchecked = [entry for entry in self.listed if entry.kind == UNCHECKED]
        checked = {result.source for result in self.results}
        self.tallies = [Tally(source, self.rows) for source in self.sources.values() if source.key in checked]

    def page(self, name: str) -> str:
        """The file of a page of the report's own, such as "notation". A result with that id keeps its name."""
        return f"{name}@report.html" if any(result.id.lower() == name for result in self.results) else f"{name}.html"

    def href(self, row: Row) -> str:
        return f"{row.id}.html" if isinstance(row, Result) else f"{self.page('checklist')}#row-{quote(row.id)}"

    def notation(self, row: Row) -> Notation:
        """A row with no formulas has that of its source."""
        key = (row.source, row.id if isinstance(row, Result) else "")
        if key not in self._notations:
            of_source = [result for result in self.results if result.source == row.source and result.terms]
            self._notations[key] = Notation([row] if isinstance(row, Result) else of_source)
        return self._notations[key]

    def has_signs(self, row: Row) -> bool:
        """Whether its prose is keyboard maths. A claim of no source that builds on such a source is written like it."""
        if row.source or not isinstance(row, Result):
            return self.sources[row.source].signs
        family = [self.top(row), *self.steps.get(self.top(row).id, ())]
        cited = [name for each in family if isinstance(each, Result) for name in (each.part_of, *each.uses)]
        return any(self.sources[self.rows[name].source].signs for name in cited if name in self.rows)

    def label(self, row: Row) -> str:
        """How its source cites it: "Lemma 16, repaired", "(5.13)". Beside other sources, a prefix of the id stays."""
        if not row.source:
            return self._variant_label(row)
        label = self.sources[row.source].labels.get(row.id, row.id)
        several = len(self.sources.keys() - {""}) > 1
        if several and label != row.id and row.id.startswith(f"{row.source}."):
            return f"{row.source}: {label}"
        return label

    def _variant_label(self, row: Row) -> str:
        """A claim of no source goes by its id, unless that adds words to the id of the result that it is part of.

        So sgd-lemma-21 is "Lemma 21, SGD". A word such as SGD or ReLU is spelt as in the title.
        """
        original = self.rows.get(row.part_of)
        before, found, after = f"-{row.id}-".partition(f"-{row.part_of}-")
        if not (original and original.source and found):
            return row.id
        spelling = {word.lower(): word for word in re.findall(r"\b\w+[A-Z]\w*", row.title)}
        words = [spelling.get(word, word) for word in f"{before}-{after}".split("-") if word]
        return citation(self.label(original), "-" + "-".join(words))

    def as_given(self, row: Row) -> str:
        """The words after "false": only what a source prints can be false as printed."""
        return (NO_SOURCE if is_added(row) else self.sources[row.source]).wording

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
        return [
            (source.title, [row for row in self.named if row.source == key]) for key, source in self.sources.items()
        ]

    def neighbours(self, result: Result) -> tuple[Result | None, Result | None]:
        padded = [None, *self.results, None]
        place = [row.id for row in self.results].index(result.id)
        return padded[place], padded[place + 2]

    def flaws(self, row: Row) -> list[Flaw]:
        """Nearest first. What a repair replaces is no flaw of the repair."""
        seen = {row.id, row.repairs if isinstance(row, Result) else ""}
        found = []
        queue: list[tuple[Row, Row | None]] = [(row, None)]
        for current, through in queue:
            for step in self._grounds(current):
                if step.id in seen:
                    continue
                seen.add(step.id)
                if _is_flaw(step):
                    found.append(Flaw(step, through))
                is_own_step = self.top(step) is row
                queue.append((step, through or (None if is_own_step else step)))
        return sorted(found, key=lambda flaw: flaw.through is not None)

    def weight(self, row: Row) -> str:
        """Of the error that an erratum records; empty if none is declared."""
        return Tally(self.sources[row.source], self.rows).weight(row) if isinstance(row, Result) else ""

    def by_weight(self, flaws: list[Flaw]) -> list[Flaw]:
        """Errors of the argument, then gaps and errors of no stated weight, and then slips."""
        ranks = {"argument": 0, "": 1}
        return sorted(flaws, key=lambda flaw: ranks.get(self.weight(flaw.step), len(ranks)))

    def serious(self, flaws: list[Flaw]) -> int:
        """How many distinct errors of the argument they are."""
        weighty = [flaw.step for flaw in flaws if self.weight(flaw.step) == "argument"]
        return len({step.same_error or step.id for step in weighty if isinstance(step, Result)})

    def proved_parts(self, result: Result) -> list[Result]:
        """Of a result that is not proved: the proved additions to it that it or its repair uses, such as its core."""
        family = [result, *self.repairs[result.id]]
        used = [self.rows.get(name) for each in family for name in (each.id + CORE, *each.uses)]
        own = [row for row in used if isinstance(row, Result) and row.id.startswith(f"{result.repairs or result.id}-")]
        proved = {row.id: row for row in own if is_added(row) and row.verdict == "proved"}
        return [] if result.verdict == "proved" else list(proved.values())

    def dependents(self, row: Row) -> list[Result]:
        """Every result that rests on it, directly or not, in the order of the report."""
        found = [row.id]
        for name in found:  # grows as it is read
            found += [above for above in self._rested_on_by[name] if above not in found]
        return [result for result in self.results if result.id in found[1:]]

    @cached_property
    def _rested_on_by(self) -> defaultdict[str, list[str]]:
        above = defaultdict(list)
        for row in self.rows.values():
            for ground in self._grounds(row):
                if not (isinstance(row, Result) and ground.id == row.repairs):
                    above[ground.id].append(row.id)
        return above

    def _grounds(self, row: Row) -> Iterator[Row]:
        """What its proof rests on directly. A printed proof does not rest on a step that was added to it."""
        yield from (step for step in self.steps.get(row.id, ()) if is_added(row) or not is_added(step))
        if isinstance(row, Result):
            yield from (self.rows[name] for name in row.uses if name in self.rows)
            yield from self._gaps_left(row)

    def _gaps_left(self, repair: Result) -> list[Entry]:
        """The gaps of the statement that it repairs, apart from those that it is declared to close."""
        if not repair.repairs:
            return []
        gaps = [gap for gap in self.gaps if repair.repairs in (gap.part_of, self.top(gap).id)]
        return [gap for gap in gaps if gap.closed_by != repair.id]

    @property
    def headline(self) -> str:
        """The failures of the whole run, then the state of its first source."""
        trouble = []
        if self.failures:
            trouble.append(counted(len(self.failures), "check fails", "checks fail"))
        if self.not_run:
            trouble.append(counted(len(self.not_run), "check did not run", "checks did not run"))
        sentences = ["; ".join(trouble), self._news(self.tallies[0]) if self.tallies else ""]
        return (". ".join(filter(None, sentences)) or "Nothing was checked") + "."

    def _news(self, tally: Tally) -> str:
        news = [counted(tally.passes, "statement passes", "statements pass")] if tally.passes else []
        if tally.errata:
            verbs = ("is", "are") if news else ("statement is", "statements are")
            news.append(f"{counted(len(tally.errata), *verbs)} false {tally.source.wording}")
        if not news and (added := sum(result.status != "FAIL" for result in tally.added)):
            news.append(counted(added, "added statement is as declared", "added statements are as declared"))
        if not news or len(self.tallies) == 1:
            return "; ".join(news)
        title = re.sub(r"^(The|An?) ", lambda article: article[0].lower(), tally.source.title)
        return f"In {title}, {'; '.join(news)}"

    @property
    def caveats(self) -> list[str]:
        """Why this is not the full report of one finished run in the paper's setting."""
        run, notes = self.run, []
        if not run.finished:
            notes.append("This run has not finished: it is still going, or it was stopped.")
        if run.revised:
            notes.append(f"A later run failed: {run.revised}. The results that it put in doubt are replaced here.")
        if run.setting:
            notes.append(f"The setting is changed to {run.setting}. The sources do not claim these statements there.")
        elif run.partial:
            notes.append(f"This is a partial report: {run.partial}.")
        return notes
