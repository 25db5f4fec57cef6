"""`lemmacheck new`: writes a checker that runs at once."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from lemmacheck.verification.commands import checklist

_TEMPLATE = """\
from lemmacheck.verification import Claim, Verifier

# `lemmacheck symbols` lists the names that a formula may use.
claim = Claim({id}, "A step is short", given=["eta <= 1/L"], show="next(step_length) <= risk/L")


def test_{name}(verify: Verifier):
    verify(claim)
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", help="the claim's id, such as my-lemma")
    parser.add_argument(
        "--dir", type=Path, help="where to write (default: verification/extensions in a checkout, else here)"
    )


def run(args: argparse.Namespace) -> int:
    from lemmacheck.bounds.catalogue import SOURCES
    from lemmacheck.verification.plugin.scope import is_paper_folder
    from lemmacheck.verification.report.document import ID_RULE, is_valid_id

    if not is_valid_id(args.id):
        raise ValueError(f"{args.id!r} cannot be an id: {ID_RULE}.")
    for source in SOURCES:
        if args.id.casefold() in (statement.id.casefold() for statement in source.statements):
            raise ValueError(
                f"{args.id!r} is the id of a statement of {source.title.lower()}. Choose another, such as "
                f"my-{args.id}, or give your paper a Source of its own."
            )
    in_checkout = is_paper_folder(Path("verification"))
    name = "".join(char if char.isalnum() else "_" for char in args.id.lower())
    path = (args.dir or Path("verification/extensions" if in_checkout else ".")) / f"test_{name}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(_TEMPLATE.format(id=f'"{args.id}"', name=name))
    except FileExistsError:
        raise ValueError(f"{path} exists already. Edit it, or choose another id.") from None
    print(f"Wrote {path}. Put your claim in it, and run: pytest {shlex.quote(path.as_posix())}")
    if in_checkout and path.resolve().is_relative_to(Path("verification").resolve()):
        checklist.run(argparse.Namespace(check=False))
        print("After you change its title or add a claim, `lemmacheck checklist` updates that again.")
    return 0
