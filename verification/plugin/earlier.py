"""Keeps the reports of earlier runs from showing a pass that this run has put in doubt."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin import provenance
from lemmacheck.verification.plugin.scope import Command, shown
from lemmacheck.verification.report.document import Report
from lemmacheck.verification.report.order import revise

PARTIAL = "partial"  # the folder of a selection's report, inside that of the full one


def save(report: Report, folder: Path, command: Command, given: Collection[Path] = (), tidy: bool = False) -> None:
    """If the report cannot be written, as on a full disk, the one that it was to replace is removed."""
    from lemmacheck.verification.report import site

    try:
        site.write(report, folder, shown(folder, command.config), given=given, tidy=tidy)
    except Exception:
        with suppress(OSError):
            site.retract(folder)
        raise


def _without_verdict(row: Result, reason: str) -> Result:
    """Only the declaration is left of it."""
    return Result(
        row.id,
        "not-run",
        row.title,
        reason,
        part_of=row.part_of,
        uses=row.uses,
        erratum=row.erratum,
        weight=row.weight,
        same_error=row.same_error,
        repairs=row.repairs,
        printed=row.printed,
        source=row.source,
        checker=row.checker,
        rerun=row.rerun,
    )


def _load(folder: Path) -> Report | None:
    """Every pytest run asks, so the imports wait until there is a report."""
    with suppress(OSError, ValueError):
        if (folder / "results.json").is_file():
            from lemmacheck.verification.report.folder import ours
            from lemmacheck.verification.report.loading import load

            return load(folder / "results.json") if ours(folder) else None
    return None


def _is_covered(row: Result, command: Command) -> bool:
    return bool(row.checker) and command.covers(command.absolute(row.checker))


def clear_full_report(command: Command) -> None:
    """Before a run of the whole project collects, in case it dies there or finds nothing."""
    if command.filters_tests or not (earlier := _load(command.reports)):
        return
    if any(_is_covered(row, command) for row in earlier.results) and not command.why_partial:
        rows = [_without_verdict(row, "The run ended before its checkers were collected.") for row in earlier.results]
        with suppress(OSError):
            save(replace(earlier, results=rows, run=provenance.describe(command.config)), command.reports, command)


def withdraw_covered(command: Command, cause: str) -> None:
    """The run could collect none of its checkers."""
    for folder in (command.reports, command.reports / PARTIAL):
        correct(folder, command, lambda row: True, cause)


def correct(
    folder: Path,
    command: Command,
    in_doubt: Callable[[Result], bool],
    cause: str,
    later: Report | None = None,
    given: Collection[Path] = (),
) -> bool:
    """Withdraw the covered results that are `in_doubt`, and enter the failures of `later`. Says if anything changed."""
    earlier = _load(folder)
    if not earlier:
        return False
    reason = f"Withdrawn, since a later run {cause}."
    doubted = [row for row in earlier.results if row.status != "FAIL" and _is_covered(row, command) and in_doubt(row)]
    rows = [_without_verdict(row, reason) for row in doubted]
    if later and later.run.setting == earlier.run.setting:
        rows += _new_failures(later.results, earlier)
    if rows:
        earlier.run.revised = provenance.command_line(command.config)
        with suppress(OSError):
            save(revise(earlier, rows, later.sources if later else ()), folder, command, given)
    return bool(rows)


def _new_failures(results: Sequence[Result], earlier: Report) -> list[Result]:
    """A full report takes any failure that it lacks. A partial one takes only those of its own claims."""
    statuses = {row.id: row.status for row in earlier.results}
    return [
        replace(result, remarks=[*result.remarks, "This result comes from a later run than the rest of the report."])
        for result in results
        if result.status == "FAIL" and result.verdict != "not-run" and statuses.get(result.id) != "FAIL"
        if result.id in statuses or not earlier.run.partial
    ]
