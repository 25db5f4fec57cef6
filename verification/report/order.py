"""Puts results in the order of their sources, among the statements that have no verdict."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from lemmacheck.bounds import Source
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import UNCHECKED, Entry, Report, RunRecord, SourceRecord


@dataclass
class Contents:
    """Every statement of the sources that a run knows, in order and with no verdict yet."""

    sources: list[SourceRecord] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    own: list[str] = field(default_factory=list)  # the keys of the project's own sources


def describe(source: Source, declared_ids: Mapping[str, str]) -> SourceRecord:
    """`declared_ids` leads from a statement's id in the run to the one that it has in its source."""
    labels = {name: str(source.cite(declared)) for name, declared in declared_ids.items()}
    in_the_run = {declared: name for name, declared in declared_ids.items()}
    main = [in_the_run[declared] for declared in source.main if declared in in_the_run]
    about, caveat = str(source.about), str(source.caveat)
    return SourceRecord(
        source.key, source.title, source.wording, source.signs, labels, about, caveat, main, [*source.terms]
    )


def arrange(results: Iterable[Result], run: RunRecord, contents: Contents) -> Report:
    """A full run lists all of each source that it touches. A selection lists the rows that belong to its results."""
    found = {result.id: result for result in results}
    sourced = [result for result in found.values() if result.source]
    keys = {result.source for result in sourced}
    if run.partial:
        homes = {name for result in sourced for name in (result.id, result.repairs) if name}
        wanted = [entry for entry in contents.entries if entry.kind != UNCHECKED and entry.part_of in homes]
    else:
        keys.update(contents.own)
        wanted = [entry for entry in contents.entries if entry.source in keys]
    listed = [entry for entry in wanted if entry.id not in found]

    shown = {result.id for result in sourced} | {entry.id for entry in listed}
    order = [entry.id for entry in contents.entries if entry.id in shown]
    order += [name for name in found if name not in shown]
    sources = [
        replace(source, labels={name: label for name, label in source.labels.items() if name in shown})
        for source in contents.sources
        if source.key in keys
    ]
    return Report([found[name] for name in order if name in found], run, listed, order, sources)


def revise(report: Report, results: Iterable[Result], sources: Iterable[SourceRecord] = ()) -> Report:
    """`report` with `results` in place of the rows that have their ids. New ones, and new `sources`, come last."""
    by_id = {result.id.lower(): result for result in [*report.results, *results]}
    listed = [entry for entry in report.listed if entry.id.lower() not in by_id]
    order = list(dict.fromkeys([*report.order, *(result.id for result in by_id.values())]))
    known = {source.key: source for source in report.sources}
    for source in sources:
        earlier = known.get(source.key, source)
        known[source.key] = replace(earlier, labels=earlier.labels | source.labels)
    return Report(list(by_id.values()), report.run, listed, order, list(known.values()))
