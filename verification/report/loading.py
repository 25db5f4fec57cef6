"""Reads a results.json, of this release or an earlier one."""

from __future__ import annotations

import json
from pathlib import Path

from lemmacheck.bounds import Claim
from lemmacheck.verification.harness.result import VERDICTS
from lemmacheck.verification.report.document import FORMAT, Report, is_valid_id, restore
from lemmacheck.verification.report.order import describe

MAX_DEPTH = 50  # of lists and objects. A run writes about ten levels, and Python's own limit is in the hundreds.
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"


def results_file(path: Path) -> Path:
    """A command takes the file, or its folder."""
    found = path / "results.json" if path.is_dir() else path
    if not found.is_file():
        raise ValueError(f"There is no {found}. Run `pytest verification/` first, or name a results.json.")
    return found


def load(path: Path) -> Report:
    try:
        content = _parse(path.read_bytes())
        report = restore(Report, content)
        _require_usable(report)
    except ValueError as error:
        raise ValueError(f"Cannot read {path}: {error}. Give the results.json that a pytest run wrote.") from None
    if "sources" not in content:
        _add_sources(report)
    return report


def _parse(text: bytes) -> dict[str, object]:
    try:
        content = json.loads(text, parse_constant=lambda _: None)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if _depth(content) > MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    version = content.get("format") if isinstance(content, dict) else None
    if version != FORMAT:
        raise ValueError(f"its format is {version!r:.40}, and this release reads format {FORMAT}")
    return dict(content)


def _depth(content: object) -> int:
    depth, level = 0, [content]
    while level:
        containers = [value for value in level if isinstance(value, list | dict)]
        level = [item for value in containers for item in (value.values() if isinstance(value, dict) else value)]
        depth += bool(containers)
    return depth


def _require_usable(report: Report) -> None:
    seen = set()
    for result in report.results:
        if not is_valid_id(result.id) or result.id.lower() in seen:
            raise ValueError(f"the id {result.id!r} is repeated or cannot name a page")
        if result.verdict not in VERDICTS:
            raise ValueError(f"{result.id} has the unknown verdict {result.verdict!r}")
        seen.add(result.id.lower())


def _add_sources(report: Report) -> None:
    """Release 0.2 knew only the built-in sources, and did not say which statements they print.

    An id counts as printed if the source prints it today. Its errata stay without a weight, since today's
    declaration of an id need not be the one that was checked.
    """
    from lemmacheck.bounds.catalogue import SOURCES

    for source in SOURCES:
        results = [result for result in report.results if result.source == source.key]
        entries = [entry for entry in report.listed if entry.source == source.key]
        printed = {row.id for row in source.statements if not isinstance(row, Claim) or row.printed}
        for result in results:
            result.printed = result.id in printed and not result.repairs
        ids = [result.id for result in results] + [entry.id for entry in entries]
        report.sources.append(describe(source, {name: name for name in ids}))
