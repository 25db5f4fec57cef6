"""`lemmacheck sharpen`: brackets the best value of a claim's constants (docs/sharpen.md)."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from lemmacheck.verification.commands import choosing


def configure(parser: argparse.ArgumentParser) -> None:
    choosing.configure(parser, example="lemma-24")
    parser.add_argument("constant", nargs="?", help="a name or a number in the claim (default: each in turn)")
    parser.add_argument("--seed", type=int, default=0, help="of the search (default: 0)")
    parser.add_argument("--effort", default="default", help="of the passing end's check: quick, default or deep")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where to write witnesses (default: sharpened/ID)")
    parser.add_argument("--json", action="store_true", help="print the brackets as JSON")


def run(args: argparse.Namespace) -> int:
    from lemmacheck.verification.models.sharpening import brackets

    claim, setting = choosing.claim_and_setting(args)
    out, found = args.out or choosing.folder_in("sharpened", claim.id), []
    for each in brackets(claim, args.constant, setting, args.seed, args.effort):
        found.append(asdict(each))
        lines = [str(each)]
        if each.witness:
            out.mkdir(parents=True, exist_ok=True)
            path = out / (each.constant.replace("/", "-over-").replace("#", "-") + ".json")
            path.write_text(json.dumps(each.witness), encoding="utf-8")
            lines.append(f"  Witness: {path}")
        if not args.json:
            print(*lines, sep="\n", flush=True)
    if args.json:
        print(json.dumps(found, indent=2))
    return 0
