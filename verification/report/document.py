"""A run's report as data, and its strict JSON form: results.json (docs/results.md)."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from functools import cache
from numbers import Real
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from lemmacheck.verification.harness.result import VERDICTS, Result

FORMAT = 1
UNCHECKED = "not yet checked"
ID_RULE = "start with a letter or digit, go on with letters, digits and . _ + -, keep it under 80 long, avoid 'index'"


@dataclass
class Run:
    started: str = ""  # ISO 8601, UTC
    seconds: float = 0.0
    finished: bool = True
    partial: str = ""  # why the run is only a selection
    seed: int = 0
    effort: str = "default"
    setting: str = ""  # empty under the paper's setting
    command: str = ""
    commit: str = ""
    versions: dict[str, str] = field(default_factory=dict)


@dataclass
class Entry:
    """A statement that gets no verdict: a `Listed` row of the catalogue, or a claim that no checker covers."""

    id: str
    title: str = ""
    kind: str = UNCHECKED
    note: str = ""
    part_of: str = ""
    source: str = ""


@dataclass
class Report:
    results: list[Result]
    run: Run = field(default_factory=Run)
    listed: list[Entry] = field(default_factory=list)
    order: list[str] = field(default_factory=list)  # the ids of both lists, in the paper's order


def is_valid_id(name: object) -> bool:
    """Whether `name` can be a page's file name, a link and a shell word as it stands."""
    pattern = r"(?!index$|(con|prn|aux|nul|com\d|lpt\d)(\.|$))[a-z0-9][\w.+-]{0,78}"
    return isinstance(name, str) and re.fullmatch(pattern, name, re.ASCII | re.IGNORECASE) is not None


def plain(value: Any) -> Any:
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


_hints = cache(get_type_hints)


def typed(kind: Any, value: Any, place: str = "result") -> Any:
    """The inverse of `plain` for the annotation `kind`. Keys that this release does not know are skipped."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any or (kind is float and (value is None or isinstance(value, int | float))):
        return value
    if origin is UnionType:
        if isinstance(value, dict):
            return typed(arguments[0], value, place)
        if type(value) in arguments or (float in arguments and isinstance(value, int)):
            return value
    elif origin is list and isinstance(value, list):
        return [typed(arguments[0], item, f"{place}[{i}]") for i, item in enumerate(value)]
    elif origin is dict and isinstance(value, dict):
        return {key: typed(arguments[1], item, f"{place}.{key}") for key, item in value.items()}
    elif isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        for item in fields(kind):
            if item.name not in value and item.default is MISSING and item.default_factory is MISSING:
                raise ValueError(f"{place} has no {item.name!r}")
        hints = _hints(kind)
        return kind(**{key: typed(hints[key], value[key], f"{place}.{key}") for key in hints if key in value})
    elif origin is None and isinstance(value, kind):
        return value
    raise ValueError(f"{place} cannot be {value!r:.40}")


def dumps(report: Report) -> str:
    content = plain(report)
    for entry, result in zip(content["results"], report.results, strict=True):
        entry["status"] = result.status
    return json.dumps({"format": FORMAT, "run": content.pop("run"), **content}, indent=1, allow_nan=False) + "\n"


def load(path: Path) -> Report:
    try:
        content = json.loads(path.read_bytes(), parse_constant=lambda _: None)
        version = content.get("format") if isinstance(content, dict) else None
        if version != FORMAT:
            raise ValueError(f"its format is {version!r}, and this release reads format {FORMAT}")
        report: Report = typed(Report, content, "report")
        seen = set()
        for result in report.results:
            if not is_valid_id(result.id) or result.id.lower() in seen:
                raise ValueError(f"the id {result.id!r} is repeated or cannot name a page")
            if result.verdict not in VERDICTS:
                raise ValueError(f"{result.id} has the unknown verdict {result.verdict!r}")
            seen.add(result.id.lower())
    except ValueError as error:
        raise ValueError(f"Cannot read {path}: {error}. Give the results.json that a pytest run wrote.") from None
    return report
