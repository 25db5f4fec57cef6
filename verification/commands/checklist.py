"""Rewrite CHECKLIST.md from the declarations, without running a check."""

from __future__ import annotations

import argparse
from pathlib import Path

SIGNATURE = "`lemmacheck checklist` writes this file"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if the file is stale")


def run(args: argparse.Namespace) -> int:
    from lemmacheck.verification.plugin.checklist import checklist

    path, text = Path("CHECKLIST.md"), checklist()
    old = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    if old == text:
        print(f"{path} is up to date.")
    elif args.check:
        print(f"{path} is stale. Run `lemmacheck checklist`.")
        return 1
    elif old and SIGNATURE not in old:
        raise ValueError(f"{path} is in the way, and lemmacheck did not write it. Move it first.")
    else:
        path.write_text(text, encoding="utf-8", newline="\n")
        print(f"Wrote {path}.")
    return 0
