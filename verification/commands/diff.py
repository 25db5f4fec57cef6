"""`lemmacheck diff OLD NEW`: what changed between two runs (docs/reports.md)."""

from __future__ import annotations

import argparse
from pathlib import Path

_OPTIONS = ("seed", "effort", "setting")  # of a run, each of which may explain a change


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="a results.json, or its folder")
    parser.add_argument("new", type=Path, metavar="NEW", help="another")
    parser.epilog = "It exits with 0 if no verdict changed, with 1 if one did, and with 2 if it cannot compare."


def run(args: argparse.Namespace) -> int:
    from lemmacheck.verification.report.changes import compare
    from lemmacheck.verification.report.loading import load, results_file
    from lemmacheck.verification.report.wording import counted

    old, new = (load(results_file(path)) for path in (args.old, args.new))
    changes = compare(old, new)
    if changes.skipped and not changes.compared:
        raise ValueError("These partial reports have no result in common. Compare runs of the same claims.")
    for option in _OPTIONS:
        if (before := getattr(old.run, option)) != (after := getattr(new.run, option)):
            print(f"The runs differ in their {option}: {before!r} -> {after!r}.")
    sections = {"verdict": changes.verdicts, "statement": changes.statements, "tightness": changes.tightness}
    for title, changed in sections.items():
        if changed:
            print(f"Changed {title}:", *(f"  {name}: {line}" for name in changed for line in changed[name]), sep="\n")
    counts = ", ".join(f"{len(changed):,} in {title}" for title, changed in sections.items())
    print(f"Compared {counted(changes.compared, 'result')}. Changed: {counts}.")
    if changes.skipped:
        print(f"Not compared, since a report is partial: {counted(changes.skipped, 'result')}.")
    return int(bool(changes.verdicts))
