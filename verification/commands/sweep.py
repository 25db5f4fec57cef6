"""`lemmacheck sweep`: maps where a conclusion holds against where it is promised (docs/sweep.md)."""

from __future__ import annotations

import argparse
import difflib
import math
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import TYPE_CHECKING

from lemmacheck.verification.commands import checker_file

if TYPE_CHECKING:  # `lemmacheck --help` imports this module, and should not wait for NumPy
    from lemmacheck.bounds import Claim
    from lemmacheck.verification.commands.checker_calls import Notes
    from lemmacheck.verification.models.setting import Setting

_AXES = {
    "m": "even widths (default: ten from 2 to 1e23)",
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
    parser.add_argument("claim", metavar="ID", help="a claim of the paper, such as theorem-18-core, or of --checker")
    for name, meaning in _AXES.items():
        parser.add_argument(f"--{name}", type=_number, nargs="+", metavar="X", help=meaning)
    for name, meaning in _NUMBERS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=_number, metavar="X", help=meaning)
    parser.add_argument("--setting", action="append", default=[], metavar="KEY=VALUE", help="such as momentum=0.5")
    parser.add_argument("--checker", type=Path, metavar="FILE.py", help="a file with your claims and their checkers")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where to write and resume (default: sweeps/ID)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")


def run(args: argparse.Namespace) -> int:
    from lemmacheck.bounds import Claim
    from lemmacheck.bounds.catalogue import STATEMENTS
    from lemmacheck.verification.models.setting import Setting
    from lemmacheck.verification.studies.sweeping import sweep

    defined: list[object] = []
    notes = None
    if args.checker:
        from lemmacheck.verification.commands.checker_calls import notes_on

        names = checker_file.top_level(args.checker)
        notes = notes_on(args.checker, names)
        defined = [*names.values(), *(part for call in notes.calls for part in call)]
    claims = {claim.id: claim for claim in (*STATEMENTS, *defined) if isinstance(claim, Claim)}
    if args.claim not in claims:
        near = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(args.claim, claims, 1))
        raise ValueError(f"There is no claim {args.claim!r}.{near} For one of your own, add --checker FILE.py.")
    claim, out = claims[args.claim], args.out or _default_folder(args.claim)
    setting = Setting.parse(args.setting, checker_file.own_parts(defined)) if args.setting else None
    if notes and not claim.under:
        setting = _as_checked(claim, setting, notes, [value for value in defined if isinstance(value, Setting)])
    options = {name: value for name in (*_AXES, *_NUMBERS) if (value := getattr(args, name)) is not None}
    print(sweep(claim, **options, setting=setting, out=out, scheduler=args.scheduler))
    print(f"Picture: {out / 'sweep.png'}")
    return 0


def _default_folder(claim_id: str) -> Path:
    from lemmacheck.verification.report.document import ID_RULE, is_valid_id

    if not is_valid_id(claim_id):
        raise ValueError(f"The id {claim_id!r} cannot name a folder: {ID_RULE}. Rename the claim, or pass --out DIR.")
    return Path("sweeps", claim_id)


def _as_checked(claim: Claim, asked: Setting | None, notes: Notes, in_the_file: list[Setting]) -> Setting | None:
    """The setting that the checker passes with this claim. One that is `asked` for may add to it, but drop nothing."""
    checked = {str(call.setting): call.setting for call in notes.calls if call.claim.id == claim.id}
    choose = "Name the setting with --setting; --setting momentum=0 names the paper's."
    if asked:
        if checked and not any({*each.options} <= {*asked.options} and not each.data for each in checked.values()):
            raise ValueError(
                f"The checker of {claim.id} passes {' or '.join(checked)}, which --setting leaves out. "
                "Repeat it there, or sweep with no --setting."
            )
        return asked
    if len(checked) > 1:
        raise ValueError(f"{claim.id} is checked under {', and under '.join(checked)}. {choose}")
    if checked:
        return next(iter(checked.values()))
    if notes.unfinished:
        raise ValueError(f"Cannot tell what {claim.id} is checked under: {notes.unfinished[0]} stopped early. {choose}")
    if others := [setting for setting in in_the_file if setting.options or setting.data]:
        raise ValueError(f"No test passes {claim.id} to `verify`, and the file has a setting, {others[0]}. {choose}")
    return None
