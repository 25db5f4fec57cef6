"""The terminal summary: a line for each result, the counts of each source, and what a changed setting breaks."""

from __future__ import annotations

from collections import Counter

import pytest

from lemmacheck.verification.report.document import Report
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.wording import number, tightness_range, witness_files

COLOURS = {"PASS": "green", "KNOWN-FALSE": "yellow", "FAIL": "red"}
ID_WIDTH = 32  # a longer id pushes only its own line to the right


def summarise(out: pytest.TerminalReporter, report: Report, folder: str) -> None:
    out.write_sep("=", "lemmacheck")
    width = min(ID_WIDTH, max((len(result.id) for result in report.results), default=0))
    for result in report.results:
        tightness = f"tightness {ratios}" if (ratios := tightness_range(result, number)) else ""
        out.write(f"{result.status:<12}", **{COLOURS[result.status]: True})
        out.line(f"{result.id:<{width}} {result.verdict:<12} {tightness:<18} {' '.join(result.title.split())}".rstrip())
    counts = Counter(result.status for result in report.results)
    out.line("")
    out.line(", ".join(f"{counts[status]} {status}" for status in COLOURS), bold=True)
    if report.run.setting:
        _breakage(out, report, folder)
    elif report.sources:
        for tally in Outline(report).tallies:
            out.line(f"{tally.source.title}: {' '.join(tally.sentences())}")
    out.line(f"Report: {folder}/index.html" + (f" (partial: {report.run.partial})" if report.run.partial else ""))


def _breakage(out: pytest.TerminalReporter, report: Report, folder: str) -> None:
    failed = [result for result in report.results if result.status == "FAIL" and not result.erratum]
    broken = [result for result in failed if result.verdict == "refuted"]
    out.line(f"Statements that break under {report.run.setting}: {len(broken) or 'none found'}", bold=True)
    for result in broken:
        files = [f"{folder}/{name}" for name, _ in witness_files(result)]
        out.line(f"  {result.id}: " + (f"witness {files[0]}" if files else result.summary))
    if undecided := [f"{result.id} ({result.verdict})" for result in failed if result.verdict != "refuted"]:
        out.line(f"Not decided under this setting: {', '.join(undecided)}")
