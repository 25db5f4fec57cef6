"""What one phase of a checker tells the main process. It travels on pytest's report, as plain data for xdist."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import pytest

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import plain, restore

_PROPERTY = "lemmacheck outcome"


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)
    named: list[Result] = field(default_factory=list)  # the claims that it gave to `verify`, and --lemma left out
    witnesses: list[str] = field(default_factory=list)  # the stored ones that its checks were given, as resolved paths
    stopped: str = ""  # what the checker's own code raised
    skipped: bool = False  # that was a skip
    passed_over: bool = False  # it verified nothing that --lemma asks for


def attach(outcome: Outcome, report: pytest.TestReport) -> None:
    report.user_properties.append((_PROPERTY, plain(outcome)))


def detach(report: pytest.TestReport) -> Outcome:
    """Takes it off the report again, so that it stays out of a JUnit file."""
    found = [content for name, content in report.user_properties if name == _PROPERTY]
    report.user_properties = [entry for entry in report.user_properties if entry[0] != _PROPERTY]
    return restore(Outcome, found[0]) if found else Outcome()


def overrule(report: pytest.TestReport, outcome: Literal["failed", "skipped"], why: str) -> None:
    """Replace the outcome that pytest gave to a test, also one that was expected to fail."""
    report.outcome = outcome
    report.longrepr = why if outcome == "failed" else (report.location[0], report.location[1] or 0, why)
    if hasattr(report, "wasxfail"):
        del report.wasxfail
