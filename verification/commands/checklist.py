"""Rewrite CHECKLIST.md from the declarations, without running a check."""

from __future__ import annotations

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if the file is stale")


def run(args: argparse.Namespace) -> int:
    from lemmacheck.verification.plugin.checklist import checklist

    path, text = Path("CHECKLIST.md"), checklist()
    if path.is_file() and path.read_text(encoding="utf-8") == text:
        print(f"{path} is up to date.")
    elif args.check:
        print(f"{path} is stale. Run `lemmacheck checklist`.")
        return 1
    else:
        path.write_text(text, encoding="utf-8", newline="\n")
        print(f"Wrote {path}.")
    return 0
