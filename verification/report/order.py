"""Puts results in the paper's order, among the catalogue's statements that have no verdict."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from lemmacheck.bounds.claim import Claim, Listed
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import Entry, Report, Run


@cache
def _catalogue() -> dict[str, Claim | Listed]:
    from lemmacheck.bounds.catalogue import STATEMENTS

    return {statement.id: statement for statement in STATEMENTS}


def source(statement: Claim | Listed) -> str:
    """Where a statement is printed. A user's claim has no source, even under an id that the paper uses."""
    if _catalogue().get(str(statement.id)) != statement:
        return ""
    return "lecture" if statement.id.startswith("lecture-") else "paper"


def arrange(results: Iterable[Result], run: Run) -> Report:
    """A full run of the paper lists the whole catalogue; a selection lists the rows that belong to its results."""
    found = {result.id: result for result in results}
    printed = {result.id for result in found.values() if result.source}
    listed = [
        Entry(row.id, row.title, note=row.note, part_of=row.part_of, source=source(row))
        if isinstance(row, Claim)
        else Entry(row.id, row.title, row.kind, row.note, row.part_of, source(row))
        for row in _catalogue().values()
        if row.id not in found and (isinstance(row, Listed) and row.part_of in printed if run.partial else printed)
    ]
    shown = printed | {entry.id for entry in listed}
    order = [name for name in _catalogue() if name in shown] + [name for name in found if name not in printed]
    return Report([found[name] for name in order if name in found], run, listed, order)
