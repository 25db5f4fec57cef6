"""`lemmacheck sweep`: maps where a conclusion holds against where it is promised (docs/sweep.md)."""

from __future__ import annotations

import argparse
import math
from decimal import Decimal, InvalidOperation
from pathlib import Path

from lemmacheck.verification.commands import choosing

_AXES = {
    "m": "widths, which must be even where neurons have twins (default: ten from 2 to 1e23)",
    "n": "sample sizes (default: 64)",
    "gamma": "NTK margins, up to 0.2 (default: 0.05 0.1 0.2)",
    "eta": "step sizes (default: 1)",
}
_NUMBERS = {
    "seeds": "runs at each point of the grid (default: 3)",
    "T": "steps (default: n / eta)",
    "d": "input dimension (default: 4)",
    "delta": "failure probability (default: 0.1)",
    "gaussian_up_to": "the widest i.i.d. Gaussian network; wider ones are stratified (default: 1048576)",
    "jobs": "processes (default: one for each core)",
}


def _number(text: str) -> float:
    """1e30 is that very integer."""
    try:
        value = Decimal(text)
        return int(value) if math.isfinite(value) and value == int(value) else float(value)
    except (InvalidOperation, ValueError):
        raise argparse.ArgumentTypeError(f"{text!r} is no number; separate values with spaces") from None


def configure(parser: argparse.ArgumentParser) -> None:
    choosing.configure(parser, example="theorem-18-core")
    for name, meaning in _AXES.items():
        parser.add_argument(f"--{name}", type=_number, nargs="+", metavar="X", help=meaning)
    for name, meaning in _NUMBERS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=_number, metavar="X", help=meaning)
    parser.add_argument("--out", type=Path, metavar="DIR", help="where to write and resume (default: sweeps/ID)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")


def run(args: argparse.Namespace) -> int:
    from lemmacheck.verification.studies.sweeping import sweep

    claim, setting = choosing.claim_and_setting(args)
    out = args.out or choosing.folder_in("sweeps", claim.id)
    options = {name: value for name in (*_AXES, *_NUMBERS) if (value := getattr(args, name)) is not None}
    print(sweep(claim, **options, setting=setting, out=out, scheduler=args.scheduler))
    print(f"Picture: {out / 'sweep.png'}")
    return 0
