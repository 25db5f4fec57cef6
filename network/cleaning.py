"""From a user's features and labels to a sample that meets the paper's conventions."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.network.data import Sample
from lemmacheck.network.validation import finite

CLASSES_SHOWN = 5  # in an error


def clean(X: ArrayLike, y: ArrayLike) -> tuple[Sample, list[object]]:
    """The sample with rows scaled to norm 1, and the two label values that became -1 and +1."""
    X, y = finite("X", X, ("n", "d")), np.asarray(y)
    if y.shape not in ((len(X),), (len(X), 1), (1, len(X))):
        raise ValueError(f"y has shape {y.shape}, and X has {len(X)} rows; pass one label for each row of X.")
    values = y.ravel().astype(str).tolist() if y.dtype.kind == "S" else y.ravel().tolist()
    for row, value in enumerate(values):
        if value is None or value != value:
            raise ValueError(f"y[{row}] is {value}; remove that row, or give it a label.")
    try:
        classes = sorted(set(values))
    except TypeError:
        raise ValueError("y mixes kinds of label; pass only numbers or only strings.") from None
    if len(classes) != 2:
        shown = ", ".join(map(repr, classes[:CLASSES_SHOWN])) + (", ..." if len(classes) > CLASSES_SHOWN else "")
        count = "1 class" if len(classes) == 1 else f"{len(classes)} classes"
        raise ValueError(f"y has {count} ({shown}); pass the rows of exactly two classes.")
    largest = np.abs(X).max(axis=1, keepdims=True)
    if (zero := np.flatnonzero(largest == 0)).size:
        raise ValueError(
            f"Row {zero[0]} of X is all zeros ({zero.size} in all), so it cannot be scaled to norm 1; "
            "remove such rows, or append a constant feature."
        )
    X = X / largest  # so that squaring neither overflows nor underflows
    labels = [1 if value == classes[1] else -1 for value in values]
    return Sample(X / np.linalg.norm(X, axis=1, keepdims=True), labels), classes
