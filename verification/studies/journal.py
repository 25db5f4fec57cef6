"""cells.jsonl, format 1 (docs/sweep.md): a sweep's definition, then one line for each finished cell."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from lemmacheck.verification.studies.cells import Cell

FORMAT = 1
NAME = "cells.jsonl"
ELSEWHERE = "Choose another folder, or delete that one to start again."


def resume(folder: Path, definition: Mapping[str, Any]) -> list[Cell]:
    """The finished cells of this very sweep. A folder that is new or empty gets a journal."""
    path, header = folder / NAME, json.dumps({"format": FORMAT, "sweep": definition}).encode() + b"\n"
    folder.mkdir(parents=True, exist_ok=True)
    if not path.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} holds other files, and no sweep. Choose a new or empty folder.")
    content = path.read_bytes() if path.exists() else b""
    if header.startswith(content):  # new, or killed before its first cell
        path.write_bytes(header)
        return []
    whole = content[: content.rfind(b"\n") + 1]
    try:
        first, *rows = map(json.loads, whole.splitlines())
        if first["format"] != FORMAT:
            raise ValueError(f"it has format {first['format']!r}, and this release reads {FORMAT}")
        changed = [key for key, value in json.loads(header)["sweep"].items() if first["sweep"][key] != value]
        cells = [Cell(**{field.name: row[field.name] for field in fields(Cell)}) for row in rows]
    except (ValueError, TypeError, KeyError) as error:
        cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"Cannot read {path}: {cause}. {ELSEWHERE}") from None
    if changed:
        raise ValueError(f"{folder} holds a sweep with another {' and '.join(changed)}. {ELSEWHERE}")
    os.truncate(path, len(whole))  # a kill can leave half a line
    return cells


def append(folder: Path, cell: Cell) -> None:
    with (folder / NAME).open("ab") as file:
        file.write(json.dumps(asdict(cell)).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
