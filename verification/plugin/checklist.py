"""The text of CHECKLIST.md: the catalogue, and the claims of the checkers that pytest collects in verification/."""

from __future__ import annotations

import io
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

import pytest

from lemmacheck.bounds.claim import Claim
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin.discovery import declared, is_checker
from lemmacheck.verification.plugin.scope import is_paper_folder
from lemmacheck.verification.plugin.verifier import pending
from lemmacheck.verification.report.document import Run
from lemmacheck.verification.report.order import arrange
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.render import render


class _Declarations:
    def __init__(self) -> None:
        self.rows: list[Result] = []

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        for claim in declared(item) if is_checker(item) else ():
            verdict = "set in its checker" if claim == Claim(claim.id) else claim.expected
            self.rows.append(replace(pending(claim, item), verdict=verdict))


def checklist() -> str:
    if not is_paper_folder(Path("verification")):
        raise ValueError("Run this at the top of a lemmacheck checkout. Elsewhere, a run writes reports/checklist.md.")
    found, log = _Declarations(), io.StringIO()
    with redirect_stdout(log), redirect_stderr(log):
        options = ["--collect-only", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
        status = pytest.main(["verification", *options], plugins=[found])
    if status != pytest.ExitCode.OK:
        raise ValueError("The checkers cannot be collected. `pytest verification/ --collect-only` says why.")
    return render("checklist.md", outline=Outline(arrange(found.rows, Run())), declared=True)
