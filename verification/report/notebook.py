"""`check` for a notebook or a prompt, where a result is looked at and not stored."""

from __future__ import annotations

from dataclasses import fields
from typing import Protocol, Unpack

from lemmacheck.bounds.claim import Claim
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.models.checking import Evidence
from lemmacheck.verification.models.checking import check as plain_check
from lemmacheck.verification.report.document import Report, plain, restore


class Printer(Protocol):
    """IPython's."""

    def text(self, text: str) -> None: ...


class DisplayedResult(Result):
    def __repr__(self) -> str:
        return f"{self.status} {self.id} ({self.verdict}): {self.summary}"

    def _repr_pretty_(self, printer: Printer, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        from lemmacheck.verification.report.outline import Outline
        from lemmacheck.verification.report.render import render

        result = restore(Result, plain(self))
        return render("notebook.html", Outline(Report([result])), result=result)


def check(claim: Claim, **evidence: Unpack[Evidence]) -> DisplayedResult:
    """The verdict on a claim. It takes the arguments of `verify`, and raises ValueError for a faulty declaration."""
    result = plain_check(claim, **evidence)
    return DisplayedResult(**{part.name: getattr(result, part.name) for part in fields(result)})
