"""A run's report as data, and its strict JSON form: results.json (docs/results.md)."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from numbers import Real
from typing import TypeVar

from lemmacheck.bounds import Term
from lemmacheck.verification.harness.result import Result

FORMAT = 1
UNCHECKED = "not yet checked"
ID_RULE = "start with a letter or digit, go on with letters, digits and . _ + -, keep it under 80 long, avoid 'index'"
_RESERVED = r"index$|(con|prn|aux|nul|com\d|lpt\d)(\.|$)"  # our front page, and the device names of Windows
Record = TypeVar("Record")


@dataclass
class RunRecord:
    """How a pytest run was made."""

    started: str = ""  # ISO 8601, UTC
    seconds: float = 0.0
    finished: bool = True
    partial: str = ""  # why the run is only a selection
    revised: str = ""  # the command of a later run, whose failures replace results of this one
    seed: int = 0
    effort: str = "default"
    setting: str = ""  # empty under the paper's setting
    command: str = ""
    commit: str = ""
    versions: dict[str, str] = field(default_factory=dict)


@dataclass
class Entry:
    """A statement that gets no verdict: a `Listed` row of a source, or a claim that no checker covers."""

    id: str
    title: str = ""
    kind: str = UNCHECKED
    note: str = ""
    part_of: str = ""
    source: str = ""
    weight: str = ""
    closed_by: str = ""


@dataclass
class SourceRecord:
    """What the pages need of a `Source`."""

    key: str
    title: str
    wording: str = "as printed"
    signs: bool = False
    labels: dict[str, str] = field(default_factory=dict)  # id -> how the source cites it
    about: str = ""
    caveat: str = ""
    main: list[str] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)


@dataclass
class Report:
    results: list[Result]
    run: RunRecord = field(default_factory=RunRecord)
    listed: list[Entry] = field(default_factory=list)
    order: list[str] = field(default_factory=list)  # the ids of both lists, in the order of their sources
    sources: list[SourceRecord] = field(default_factory=list)


def is_valid_id(name: object) -> bool:
    """Whether `name` can be a page's file name, a link and a shell word as it stands."""
    pattern = rf"(?!{_RESERVED})[a-z0-9][\w.+-]{{0,78}}"
    return isinstance(name, str) and re.fullmatch(pattern, name, re.ASCII | re.IGNORECASE) is not None


def plain(value: object) -> object:
    """`value` in JSON's types. NaN and the infinities, which JSON lacks, become None."""
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else None
    if is_dataclass(value):
        return {item.name: plain(getattr(value, item.name)) for item in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else str(value)


def restore(kind: type[Record], content: object) -> Record:
    """The inverse of `plain`. Keys that this release does not know are skipped; a wrong type raises ValueError."""
    import msgspec

    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None


def dumps(report: Report) -> str:
    content = {
        "format": FORMAT,
        "run": report.run,
        "results": [asdict(result) | {"status": result.status} for result in report.results],
        "listed": report.listed,
        "order": report.order,
        "sources": report.sources,
    }
    return json.dumps(plain(content), indent=1, allow_nan=False) + "\n"
