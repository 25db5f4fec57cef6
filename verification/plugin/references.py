"""Finds the `uses`, `part_of`, `repairs` and `same_error` that go round in a circle or lead nowhere."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import Entry

Row = Result | Entry


def _cited(row: Row) -> dict[str, list[str]]:
    """By field. Each field is a relation of its own: a remark that is part of a theorem may well use it."""
    fields = {"part_of": [row.part_of]}
    if isinstance(row, Result):
        fields |= {"uses": row.uses, "repairs": [row.repairs], "same_error": [row.same_error]}
    return {field: [name for name in names if name] for field, names in fields.items()}


class References:
    def __init__(self, rows: Iterable[Row], complete: bool) -> None:
        """`rows` are the statements known to exist, and a later one stands for an earlier one of the same id.

        Unless they are `complete`, a claim outside every source may cite one that the run has not met.
        """
        self.complete = complete
        self.everything: dict[str, Row] = {}
        self.in_sources: dict[str, Row] = {}
        for row in rows:
            self.everything[row.id] = row
            if row.source:
                self.in_sources[row.id] = row

    def faults(self, result: Result) -> Iterator[str]:
        for field, names in _cited(result).items():
            if result.source or self.complete:
                known = {*self._within(result), *result.cites}  # what a proof cites is checked with it
                yield from (self._nowhere(result, field, name) for name in names if name not in known)
            if circle := self._circle(result, field):
                yield f"`{field}` goes round in a circle: {' -> '.join(circle)}. Remove one of these links."

    def _within(self, row: Row) -> dict[str, Row]:
        """What it may cite. A user's claim may share an id with the paper, whose statements do not mean that one."""
        return self.in_sources if row.source else self.everything

    def _circle(self, start: Result, field: str) -> list[str]:
        """The shortest way from `start` back to it; empty if there is none."""
        paths: list[list[Row]] = [[start]]
        seen = set()
        for path in paths:  # grows as it is read
            for name in _cited(path[-1]).get(field, ()):
                row = self._within(path[-1]).get(name)
                if row is None or (row.source, name) in seen:
                    continue
                if (row.source, name) == (start.source, start.id):
                    return [*(step.id for step in path), name]
                seen.add((row.source, name))
                paths.append([*path, row])
        return []

    def _nowhere(self, result: Result, field: str, name: str) -> str:
        where = "is in no source" if result.source else "no source holds and no checker verifies"
        if namesake := self.in_sources.get(name.removeprefix(f"{result.source}.")):
            near = [f"{namesake.source}.{namesake.id}"]
        else:
            near = get_close_matches(name, self._within(result).keys() - {result.id}, n=1)
        remedy = f"Did you mean {near[0]}?" if near else "Declare it, or remove it."
        return f"`{field}` names {name!r}, which {where}. {remedy}"
