"""The claim that a command is asked about, and the setting that it is checked under."""

from __future__ import annotations

import argparse
import difflib
from pathlib import Path
from typing import TYPE_CHECKING

from lemmacheck.verification.commands import checker_file

if TYPE_CHECKING:  # `lemmacheck --help` imports this module, and should not wait for NumPy
    from lemmacheck.bounds import Claim
    from lemmacheck.verification.commands.checker_calls import Notes
    from lemmacheck.verification.models.setting import Setting


def configure(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument("claim", metavar="ID", help=f"a claim of the paper, such as {example}, or of --checker")
    parser.add_argument("--setting", action="append", default=[], metavar="KEY=VALUE", help="such as momentum=0.5")
    parser.add_argument("--checker", type=Path, metavar="FILE.py", help="a file with your claims and their checkers")


def claim_and_setting(args: argparse.Namespace) -> tuple[Claim, Setting | None]:
    from lemmacheck.bounds import Claim
    from lemmacheck.bounds.catalogue import STATEMENTS
    from lemmacheck.verification.models.setting import Setting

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
    claim = claims[args.claim]
    setting = Setting.parse(args.setting, checker_file.own_parts(defined)) if args.setting else None
    if notes and not claim.under:
        setting = _as_checked(claim, setting, notes, [value for value in defined if isinstance(value, Setting)])
    return claim, setting


def folder_in(parent: str, claim_id: str) -> Path:
    from lemmacheck.verification.report.document import ID_RULE, is_valid_id

    if not is_valid_id(claim_id):
        raise ValueError(f"The id {claim_id!r} cannot name a folder: {ID_RULE}. Rename the claim, or pass --out DIR.")
    return Path(parent, claim_id)


def _as_checked(claim: Claim, asked: Setting | None, notes: Notes, in_the_file: list[Setting]) -> Setting | None:
    """The setting that the checker passes with this claim. One that is `asked` for may add to it, but drop nothing."""
    checked = {str(call.setting): call.setting for call in notes.calls if call.claim.id == claim.id}
    choose = "Name the setting with --setting; --setting momentum=0 names the paper's."
    if asked:
        if checked and not any({*each.options} <= {*asked.options} and not each.data for each in checked.values()):
            raise ValueError(
                f"The checker of {claim.id} passes {' or '.join(checked)}, which --setting leaves out. "
                "Repeat it there, or leave --setting out."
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
