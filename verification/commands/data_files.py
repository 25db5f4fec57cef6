"""Reads features and labels from a user's table or npz file."""

from __future__ import annotations

import csv
import math
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, is_zipfile

import numpy as np

SAVE = "write one with np.savez(path, X=X, y=y)"
SEPARATORS = ",\t;|"
HEADER = "The first line must name the columns, with commas, tabs or semicolons between them: delete any title above it"
COLUMNS_SHOWN = 8  # in an error
LEAST_COUNTED = 5  # rows; a shorter column may read 1, 2, 3 by chance


class Data(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    row_names: Sequence[str] = ()  # the columns that were left out, since they only name or number the rows


def read_npz(path: Path) -> Data:
    with path.open("rb") as file:
        if not is_zipfile(file):
            raise ValueError(f"{path} is not an npz file. For a CSV or TSV table add --label COLUMN; otherwise {SAVE}.")
    # A data frame, a series of strings and a sparse matrix may be saved as Python objects. Loading those runs code.
    remedies = {"X": "np.asarray(X, dtype=float), or X.toarray() if it is sparse", "y": "np.asarray(y, dtype=str)"}
    arrays = []
    try:
        with np.load(path, allow_pickle=False) as archive:
            for name, remedy in remedies.items():
                if name not in archive:
                    raise ValueError(f"{path} has no array {name}, only [{', '.join(archive)}]; {SAVE}.")
                try:
                    arrays.append(archive[name])
                except ValueError as error:
                    raise ValueError(f"Cannot read {name} in {path} ({error}); save it as {remedy}.") from None
    except (BadZipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is damaged ({error}); {SAVE}.") from None
    return Data(arrays[0], arrays[1])


def read_table(path: Path, label: str, ignored: Sequence[str] = ()) -> Data:
    """Every column but the label and those `ignored` is a feature."""
    header, lines = _cells(path)
    for name in (label, *ignored):
        if name not in header:
            shown = ", ".join(map(repr, header[:COLUMNS_SHOWN])) + ", ..." * (len(header) > COLUMNS_SHOWN)
            raise ValueError(f"{path} has no column {name!r}, only {shown}. {HEADER}.")
    if header.count(label) > 1:
        raise ValueError(f"{path} has {header.count(label)} columns named {label!r}. Rename all but the label.")
    columns = list(zip(header, zip(*lines.values(), strict=True), strict=True))
    features, row_names = [], []
    for place, (name, cells) in enumerate(columns):
        if name == label or name in ignored or not (name or any(cells)):
            continue
        if (not name and not place) or _counts_rows(cells):
            row_names.append(name or "the unnamed first one")
        else:
            features.append(_numbers(path, name, cells, list(lines)))
    if not features:
        raise ValueError(f"{path} has no column of features beside {label!r}. Add one.")
    return Data(np.column_stack(features), _labels(path, dict(columns)[label], list(lines)), row_names)


def _cells(path: Path) -> tuple[list[str], dict[int, list[str]]]:
    """The header, and each further line that is not empty, by its number."""
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            separator = csv.Sniffer().sniff(next(filter(str.strip, file), ""), SEPARATORS).delimiter
            file.seek(0)
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
            lines = dict((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'; an npz file needs no --label.") from None
    except csv.Error as error:
        raise ValueError(f"Cannot read {path} as a table ({error}). {HEADER}.") from None
    if len(lines) < 2:
        raise ValueError(f"{path} has no line of data below its header. Add a line for each point.")
    header = [name.strip() for name in lines.pop(min(lines))]
    for number, cells in lines.items():
        if len(cells) != len(header):
            raise ValueError(
                f"Line {number} of {path} has {len(cells)} cell(s), and the header has {len(header)}. "
                f"{HEADER}. Every other line needs a cell for each column."
            )
    return header, lines


def _counts_rows(cells: Sequence[str]) -> bool:
    counts = (all(cell.strip() == str(k) for k, cell in enumerate(cells, first)) for first in (0, 1))
    return len(cells) >= LEAST_COUNTED and any(counts)


def as_number(cell: str) -> float:
    """NaN for a cell that is no number."""
    try:
        return float(cell.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan


def _numbers(path: Path, name: str, cells: Sequence[str], lines: Sequence[int]) -> np.ndarray:
    values = np.fromiter(map(as_number, cells), float)
    if (wrong := np.flatnonzero(~np.isfinite(values))).size:
        raise ValueError(
            f"Line {lines[wrong[0]]} of {path} has {cells[wrong[0]]!r:.60} in the column {name!r}. "
            "Write a number such as -1234.5 there, with a decimal point and no unit; or delete the line; "
            f"or leave the column out with --ignore {name!r}."
        )
    return values


def _labels(path: Path, cells: Sequence[str], lines: Sequence[int]) -> np.ndarray:
    """Numbers if all are, so that 1, +1 and 1.0 are one class."""
    texts = [cell.strip() for cell in cells]
    if "" in texts:
        raise ValueError(f"Line {lines[texts.index('')]} of {path} has no label. Add one, or delete the line.")
    values = np.fromiter(map(as_number, texts), float)
    if not np.isfinite(values).all():
        return np.array(texts)
    return np.array([int(value) if value.is_integer() else value for value in values.tolist()])
