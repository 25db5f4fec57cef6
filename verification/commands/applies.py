"""`lemmacheck applies`: what the theorems say about a data set (docs/own-data.md)."""

from __future__ import annotations

import argparse
import json
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, is_zipfile

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

SAVE = "write one with np.savez(path, X=X, y=y)"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="an .npz file with features X (n, d) and labels y (n,) of two classes")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--delta", type=float, default=0.1, help="failure probability (default: %(default)g)")
    parser.add_argument("--step-size", type=float, metavar="ETA", help="default: n / T")
    parser.add_argument("--steps", type=int, metavar="T", help="default: the fewest that each statement allows")
    parser.add_argument("--seeds", type=int, default=3, help="Gaussian networks at each width (default: %(default)s)")
    parser.add_argument("--effort", type=float, default=1, help="scales the budget for finite networks (default: 1)")


def run(args: argparse.Namespace) -> int:
    X, y = _load(args.data)
    from lemmacheck.verification.studies.applicability import applies

    options = {name: getattr(args, name) for name in ("delta", "step_size", "steps", "seeds", "effort")}
    result = applies(X, y, **options)
    print(json.dumps(asdict(result), indent=2, default=str) if args.json else result)
    return 0


def _load(path: Path) -> list[ArrayLike]:
    import numpy as np

    with path.open("rb") as file:
        if not is_zipfile(file):
            raise ValueError(f"{path} is not an npz file; {SAVE}.")
    arrays = []
    try:
        with np.load(path, allow_pickle=False) as archive:
            for name in ("X", "y"):
                if name not in archive:
                    raise ValueError(f"{path} has no array {name}, only [{', '.join(archive)}]; {SAVE}.")
                try:
                    arrays.append(archive[name])
                except ValueError as error:
                    remedy = "X.astype(float)" if name == "X" else "y.astype(str)"
                    raise ValueError(f"Cannot read {name} in {path} ({error}); save it as {remedy}.") from None
    except (BadZipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is damaged ({error}); {SAVE}.") from None
    return arrays
