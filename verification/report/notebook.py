"""`check` for a notebook or a prompt, where a result is looked at and not stored."""

from __future__ import annotations

from functools import wraps
from typing import Any, Protocol

from lemmacheck.bounds.claim import Claim
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.models.checking import check as plain_check
from lemmacheck.verification.report.document import Report, plain, restore


class _Printer(Protocol):
    """IPython's pretty printer."""

    def text(self, text: str) -> None: ...


class DisplayedResult(Result):
    def __repr__(self) -> str:
        return f"{self.status} {self.id} ({self.verdict}): {self.summary}"

    def _repr_pretty_(self, printer: _Printer, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        from lemmacheck.verification.report.outline import Outline
        from lemmacheck.verification.report.render import render

        result = restore(Result, plain(self))
        return render("notebook.html", Outline(Report([result])), result=result)


@wraps(plain_check, assigned=["__doc__"])
def check(claim: Claim, **options: Any) -> DisplayedResult:
    return DisplayedResult(**vars(plain_check(claim, **options)))
