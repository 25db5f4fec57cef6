"""Every file of a report folder."""

from __future__ import annotations

from pathlib import Path

from lemmacheck.verification.report.document import Report, dumps
from lemmacheck.verification.report.folder import publish


def write(report: Report, folder: Path) -> None:
    publish(folder, {"results.json": dumps(report).encode()})
