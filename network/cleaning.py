"""From a user's features and labels to a sample that meets the paper's conventions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lemmacheck.network.arrays import Inputs, Ints
from lemmacheck.network.data import Sample
from lemmacheck.network.memory import require_memory
from lemmacheck.network.validation import finite

Features: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix  # a data frame is an ArrayLike

CLASSES_SHOWN = 5  # in an error
COPIES = 6  # of the features, that scaling them and finding their norm hold at once


def clean(
    X: Features, y: ArrayLike, classes: Sequence[object] | None = None, most_rows: float = math.inf
) -> tuple[Sample, list[object]]:
    """The sample with rows scaled to norm 1, and the two label values that became -1 and +1.

    X has a row, or an image, for each label. With `classes`, the rows of any other class are left out.
    """
    table = sparse.csr_array(X) if sparse.issparse(X) else _array(X)
    if table.ndim < 2 or 0 in table.shape:
        raise ValueError(f"X has shape {table.shape}; pass a row of features, or an image, for each point.")
    values = _labels(y, table.shape[0])
    pair = _two_classes(values, classes)
    rows = np.flatnonzero([value in pair for value in values])
    if len(rows) > most_rows:
        raise ValueError(f"X has {len(rows)} rows in the two classes; pass a subset of at most {most_rows}.")
    require_memory(COPIES * len(rows) * math.prod(table.shape[1:]), f"X of shape {table.shape}", "pass fewer features")
    kept = table[rows].reshape(len(rows), -1) if isinstance(table, np.ndarray) else table[rows].toarray()
    inputs = _on_the_sphere(_numbers(kept, rows, getattr(X, "columns", None)), rows)
    return Sample(inputs, [1 if values[row] == pair[1] else -1 for row in rows]), pair


def _array(X: Features) -> np.ndarray:
    try:
        return np.asarray(X)
    except ValueError:
        raise ValueError("The rows of X differ in length; give every point the same features.") from None


def _labels(y: ArrayLike, n: int) -> list[object]:
    labels = np.asarray(y)
    if labels.shape not in ((n,), (n, 1), (1, n)):
        raise ValueError(f"y has shape {labels.shape}, and X has {n} rows; pass one label for each row of X.")
    values = labels.ravel().astype(str).tolist() if labels.dtype.kind == "S" else labels.ravel().tolist()
    for row, value in enumerate(values):
        if not isinstance(value, str | Real | np.bool_) or value != value:
            raise ValueError(f"y[{row}] is {value}; remove that row, or give it a number or a string as its label.")
    return values


def _two_classes(values: Sequence[object], chosen: Sequence[object] | None) -> list[object]:
    if len({isinstance(value, str) for value in values}) > 1:
        raise ValueError("y mixes kinds of label; pass only numbers or only strings.")
    classes = np.unique(np.array(values, dtype=object)).tolist()
    shown = ", ".join(map(repr, classes[:CLASSES_SHOWN])) + (", ..." if len(classes) > CLASSES_SHOWN else "")
    if len(classes) == 1:
        raise ValueError(f"y has 1 class ({shown}); pass the rows of two classes.")
    pair = classes if chosen is None else [value for value in classes if value in list(chosen)]
    if len(pair) != 2 or len(chosen or pair) != 2:
        asked = "" if chosen is None else f", and {list(chosen)} are not two of them"
        raise ValueError(f"y has {len(classes)} classes ({shown}){asked}; choose two with --classes A B or classes=.")
    return pair


def _numbers(features: np.ndarray, rows: Ints, columns: Sequence[object] | None) -> Inputs:
    """A data frame with columns of several types arrives as an array of objects. Errors count the caller's rows."""
    if features.dtype == object:
        wrong = ~np.vectorize(lambda value: isinstance(value, Real | np.bool_), otypes=[bool])(features)
        features = features if wrong.any() else features.astype(float)
    else:
        wrong = np.full(features.shape, features.dtype.kind not in "biuf")
    if not wrong.any():
        wrong = ~np.isfinite(features)
    if wrong.any():
        row, column = np.argwhere(wrong)[0].tolist()
        named = "" if columns is None else f", in the column {columns[column]!r},"
        raise ValueError(
            f"X[{rows[row]}, {column}]{named} is {features.item(row, column)!r:.60}; "
            "put a finite real number there, or remove that row or column."
        )
    return finite("X", features, ("n", "d"))


def _on_the_sphere(X: Inputs, rows: Ints) -> Inputs:
    largest = np.abs(X).max(axis=1, keepdims=True)
    if (zero := rows[largest[:, 0] == 0]).size:
        raise ValueError(
            f"Row {zero[0]} of X is all zeros ({zero.size} in all), so it cannot be scaled to norm 1; "
            "remove such rows, or append a feature that is always 1."
        )
    X = X / largest  # so that squaring neither overflows nor underflows
    return X / np.linalg.norm(X, axis=1, keepdims=True)
