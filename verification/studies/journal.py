"""cells.jsonl, format 1 (docs/sweep.md): a sweep's definition, then one line for each finished cell."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import NamedTuple

from lemmacheck.verification.studies.cells import Cell

FORMAT = 1
NAME = "cells.jsonl"
ELSEWHERE = "Choose another folder, or delete that one to start again."


class Saved(NamedTuple):
    cell: Cell
    release: str | None  # the fingerprint of the code that computed it; None where the line has none


def resume(folder: Path, definition: Mapping[str, object]) -> list[Saved]:
    """The finished cells of this very sweep. A folder that is new or empty gets a journal."""
    path, header = folder / NAME, _line({"format": FORMAT, "sweep": definition})
    folder.mkdir(parents=True, exist_ok=True)
    if not path.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} holds other files, and no sweep. Choose a new or empty folder.")
    content = path.read_bytes() if path.exists() else b""
    if header.startswith(content):  # new, or killed before its first cell
        path.write_bytes(header)
        return []
    whole_lines = content[: content.rfind(b"\n") + 1]
    try:
        first, *rows = map(json.loads, whole_lines.splitlines())
        if first["format"] != FORMAT:
            raise ValueError(f"it has format {first['format']!r}, and this release reads {FORMAT}")
        changed = [key for key, value in json.loads(header)["sweep"].items() if first["sweep"][key] != value]
        keys = [field.name for field in fields(Cell)]
        saved = [Saved(Cell(**{key: row[key] for key in keys}), row.get("release")) for row in rows]
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"Cannot read {path}: {cause}. {ELSEWHERE}") from None
    if changed:
        raise ValueError(f"{folder} holds a sweep with another {' and '.join(changed)}. {ELSEWHERE}")
    os.truncate(path, len(whole_lines))  # a kill can leave half a line
    return saved


def append(folder: Path, cell: Cell, release: str) -> None:
    _write(folder / NAME, "ab", _line({**asdict(cell), "release": release}))


def adopt(folder: Path, release: str) -> None:
    """Record that this release gives the numbers of every saved cell. A kill leaves the old journal or the new one."""
    path, draft = folder / NAME, folder / f".{NAME}.draft"
    header, *lines = path.read_bytes().splitlines(keepends=True)
    rows = [_line({**json.loads(line), "release": release}) for line in lines]
    _write(draft, "wb", b"".join([header, *rows]))
    draft.replace(path)


def _line(value: Mapping[str, object]) -> bytes:
    return json.dumps(value).encode() + b"\n"


def _write(path: Path, mode: str, content: bytes) -> None:
    with path.open(mode) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
