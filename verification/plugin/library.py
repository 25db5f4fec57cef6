"""The sources that a run knows. Says which one holds a claim, and what the run calls each statement."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

import pytest

from lemmacheck.bounds import Claim, Listed, Source, Term
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import Entry
from lemmacheck.verification.report.order import Contents, describe

HOOK = "pytest_lemmacheck_sources"


def name_in(source: Source | None, declared_id: str) -> str:
    """The id that the run gives to a statement."""
    return f"{source.key}.{declared_id}" if source and source.prefixed else str(declared_id)


class Library:
    def __init__(self, built_in: Sequence[Source], own: Sequence[Source]) -> None:
        self.own = [source for source in own if not any(source is other for other in built_in)]
        self.sources = [*built_in, *self.own]
        for source in self.sources:
            _require_well_formed(source)
        _require_distinct([source.key for source in self.sources], "sources have the key")
        self.by_key = {source.key: source for source in self.sources}
        # A statement that one source imports from another stays with the first.
        self.held: dict[str, list[Claim | Listed]] = {}
        self.by_id: dict[str, list[tuple[Source, Claim | Listed]]] = {}
        for source in self.sources:
            self.held[source.key] = []
            for statement in source.statements:
                namesakes = self.by_id.setdefault(statement.id, [])
                if not any(statement is other for _, other in namesakes):
                    namesakes.append((source, statement))
                    self.held[source.key].append(statement)
        names = [name_in(source, statement.id) for source in self.sources for statement in self.held[source.key]]
        _require_distinct(names, "statements have the id")
        self._require_listed_rows_resolve(set(names))

    def source_of(self, claim: Claim) -> Source | None:
        """A claim that only shares its id with a source's statement is not in that source."""
        namesakes = self.by_id.get(str(claim.id), [])
        same = [source for source, statement in namesakes if statement is claim]
        equal = (source for source, statement in namesakes if statement == claim)
        return same[0] if same else next(equal, None)

    def resolve(self, reference: object, home: Source | None = None) -> str:
        """The id in the run of what a statement of `home` cites. `key.id` names a statement of any source."""
        if not reference:
            return ""
        key, _, declared_id = str(reference).partition(".")
        if declared_id and key in self.by_key:
            is_held = any(statement.id == declared_id for statement in self.held[key])
            return name_in(self.by_key[key], declared_id) if is_held else str(reference)
        return name_in(home, str(reference))

    def row(self, claim: Claim) -> Result:
        """What the declaration says of the claim's place among the others, in a result that is yet to come."""
        source = self.source_of(claim)
        uses = [claim.uses] if isinstance(claim.uses, str) else claim.uses
        return Result(
            name_in(source, claim.id),
            "not-run",
            str(claim.title),
            "The run ended before this check did.",
            part_of=self.resolve(claim.part_of, source),
            uses=[self.resolve(name, source) for name in uses if name] if isinstance(uses, list | tuple) else [],
            cites=[name_in(self.source_of(cited), cited.id) for cited in claim.cited],
            erratum=str(claim.erratum or ""),
            weight=str(claim.weight),
            same_error=self.resolve(claim.same_error, source),
            repairs=self.resolve(claim.repairs, source),
            printed=bool(claim.printed and not claim.repairs),
            note=str(claim.note),
            source=source.key if source else "",
        )

    def rows(self) -> list[Result]:
        return [self.row(claim) for held in self.held.values() for claim in held if isinstance(claim, Claim)]

    def contents(self) -> Contents:
        """The project's own sources come first."""
        contents = Contents(own=[source.key for source in self.own])
        for source in sorted(self.sources, key=lambda source: source.key not in contents.own):
            held = self.held[source.key]
            contents.sources.append(describe(source, {name_in(source, row.id): row.id for row in held}))
            contents.entries += [self._entry(source, statement) for statement in held]
        return contents

    def _entry(self, source: Source, statement: Claim | Listed) -> Entry:
        entry = Entry(
            name_in(source, statement.id),
            str(statement.title),
            note=str(statement.note),
            part_of=self.resolve(statement.part_of, source),
            source=source.key,
            weight=str(statement.weight),
        )
        if isinstance(statement, Listed):
            entry.kind, entry.closed_by = str(statement.kind), self.resolve(statement.closed_by, source)
        return entry

    def _require_listed_rows_resolve(self, names: set[str]) -> None:
        """A `Listed` row has no checker that could fail in its stead."""
        for source in self.sources:
            for row in (row for row in self.held[source.key] if isinstance(row, Listed)):
                for field, cited in (("part_of", row.part_of), ("closed_by", row.closed_by)):
                    if cited and self.resolve(cited, source) not in names:
                        raise ValueError(f"{field} of {row.id} names {cited!r}, which is not in {source.title!r}.")


def _require_well_formed(source: object) -> None:
    if not isinstance(source, Source):
        raise ValueError(f"got {source!r:.60}. Return a list of Source(key, title, statements).")
    if not isinstance(source.key, str) or not re.fullmatch(r"[A-Za-z][\w-]*", source.key, re.ASCII):
        raise ValueError(f"the key {source.key!r} must start with a letter, and go on with letters, digits, _ and -.")
    if not isinstance(source.title, str) or not source.title.strip():
        raise ValueError(f"the source {source.key} needs a title, as text.")
    if not isinstance(source.statements, list | tuple):
        raise ValueError(f"the statements of {source.key} must be a list. For those of a module, use declared(module).")
    for statement in source.statements:
        if not isinstance(statement, Claim | Listed) or not isinstance(statement.id, str):
            raise ValueError(f"{source.key} holds {statement!r:.60}, which is no Claim or Listed with an id.")
        try:
            source.cite(statement.id)
        except Exception as error:
            raise ValueError(f"`cite` of {source.key} fails on {statement.id!r}: {error!r}") from None
    ids = [statement.id for statement in source.statements]
    if not isinstance(source.main, list | tuple) or not all(name in ids for name in source.main):
        raise ValueError(f"`main` of {source.key} is {source.main!r:.60}. Give a list of ids of its statements.")
    if not isinstance(source.terms, list | tuple) or not all(isinstance(term, Term) for term in source.terms):
        raise ValueError(f"`terms` of {source.key} must be a list of Term(latex, meaning).")


def _require_distinct(names: Sequence[str], what: str) -> None:
    """Some file systems ignore case."""
    for name, count in Counter(name.lower() for name in names).items():
        if count > 1:
            raise ValueError(f"{count} {what} {name!r}. Give each its own.")


_LIBRARY = pytest.StashKey[Library]()


def library(config: pytest.Config) -> Library:
    """Made when the first checker needs it, after collection has loaded every conftest.py."""
    if _LIBRARY not in config.stash:
        from lemmacheck.bounds.catalogue import SOURCES
        from lemmacheck.verification.extensions import follow_up

        answers = reversed(config.hook.pytest_lemmacheck_sources())  # pytest asks the outermost conftest.py last
        own: list[Source] = []
        for answer in answers:
            given = answer if isinstance(answer, list | tuple) else [answer]
            own += [source for source in given if not any(source is other for other in own)]
        try:
            config.stash[_LIBRARY] = Library([*SOURCES, follow_up.SOURCE], own)
        except ValueError as error:
            raise pytest.UsageError(f"{HOOK}: {error}") from None
    return config.stash[_LIBRARY]
