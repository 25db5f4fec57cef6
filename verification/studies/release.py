"""Tells one state of the code from another. A version number does not change with every edit of a checkout."""

from __future__ import annotations

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import scipy

# The folders whose code a cell of a sweep runs. Checkers, reports and commands have no part in its numbers.
_FOLDERS = ("bounds", "network", "verification/harness", "verification/models", "verification/studies")


@cache
def fingerprint() -> str:
    """A hash of that code, and of the versions of NumPy and SciPy, whose random draws may change between releases."""
    root = Path(__file__).parents[2]
    digest = hashlib.sha256(f"{np.__version__} {scipy.__version__}".encode())
    files = [file.relative_to(root).as_posix() for folder in _FOLDERS for file in (root / folder).rglob("*.py")]
    for name in sorted(files):
        digest.update((root / name).read_text(encoding="utf-8").encode())  # as text, so line endings do not count
    return digest.hexdigest()[:16]
