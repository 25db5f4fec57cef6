"""`lemmacheck applies`: what the theorems say about a data set (docs/own-data.md)."""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmacheck.verification.commands.checker_calls import Call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a CSV or TSV table, or an npz file with features X and labels y")
    parser.add_argument("--label", metavar="COLUMN", help="the table's column of labels")
    parser.add_argument("--ignore", action="append", default=[], metavar="COLUMN", help="a column that is no feature")
    parser.add_argument("--classes", nargs=2, metavar=("A", "B"), help="keep only the rows with these labels")
    parser.add_argument("--checker", type=Path, metavar="FILE.py", help="ask about this file's claims, not the paper's")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--delta", type=float, default=0.1, help="failure probability (default: %(default)g)")
    parser.add_argument("--step-size", type=float, metavar="ETA", help="default: n / T")
    parser.add_argument("--steps", type=int, metavar="T", help="default: the fewest that each statement allows")
    parser.add_argument("--seeds", type=int, default=3, help="Gaussian networks at each width (default: %(default)s)")
    parser.add_argument("--effort", type=float, default=1, help="scales the budget for finite networks (default: 1)")


def run(args: argparse.Namespace) -> int:
    from lemmacheck.verification.commands.data_files import as_number, read_npz, read_table

    if args.ignore and args.label is None:
        raise ValueError("--ignore names a column of a table, which needs --label COLUMN too. Add that, or remove it.")
    X, y, row_names = read_npz(args.data) if args.label is None else read_table(args.data, args.label, args.ignore)
    for name in row_names:
        print(f"A column only names the rows, and is left out: {name}.", file=sys.stderr)
    from lemmacheck.verification.studies.applicability import applies

    classes = args.classes and [name if y.dtype.kind in "SU" else as_number(name) for name in args.classes]
    options = {name: getattr(args, name) for name in ("delta", "step_size", "steps", "seeds", "effort")}
    result = applies(X, y, classes=classes, claims=_claims_in(args.checker) if args.checker else (), **options)
    print(json.dumps(asdict(result), indent=2, default=str) if args.json else result)
    return 0


def _claims_in(path: Path) -> list[Call]:
    """Those that a sample can say something about. Each of the others is named, with the reason."""
    from lemmacheck.verification.commands.checker_calls import claims_in
    from lemmacheck.verification.studies.applicability import out_of_scope

    asked = []
    for call in claims_in(path):
        if reason := out_of_scope(*call):
            print(f"{call.claim.id} is left out: {reason}.", file=sys.stderr)
        else:
            asked.append(call)
    if not asked:
        raise ValueError(f"{path} has no claim about a run of the network. Add one, or leave --checker out.")
    return asked
