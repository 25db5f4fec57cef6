"""Dispatches to a subcommand. Only the one that is asked for is imported, which keeps --help quick."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS = {
    "new": "write a checker that runs at once",
    "symbols": "list the vocabulary of formulas",
    "prove": "decide a scalar implication",
    "replay": "recompute a witness in ball arithmetic",
    "sharpen": "bracket the best value of a claim's constants",
    "applies": "say whether the theorems apply to a data set",
    "sweep": "map where a conclusion holds against where it is promised",
    "report": "rebuild the reports from results.json",
    "diff": "say which statements, verdicts and tightness figures differ between two runs",
    "checklist": "rewrite CHECKLIST.md from the declarations",
}
FORMULA_OPTIONS = ("--given", "--show")
WRONG_CALL = 2  # as argparse exits
INTERRUPTED = 130  # as a shell reports Ctrl-C


def _formulas_attached(words: Sequence[str]) -> list[str]:
    """argparse would take the formula in `--show -x<=1` for an option, but not in `--show=-x<=1`."""
    rest = iter(words)
    return [f"{word}={next(rest, '')}" if word in FORMULA_OPTIONS else word for word in rest]


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as on stderr: a pipe on Windows has no Greek letters
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="lemmacheck",
        description="Tools around the suite. The suite itself is: pytest --pyargs lemmacheck.verification",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        if words[:1] == [name]:
            module = import_module(f"{__package__}.{name}")
            module.configure(command)
    args = parser.parse_args(_formulas_attached(words))
    try:
        return int(module.run(args))
    except (ValueError, OSError) as error:
        print(f"lemmacheck {args.command}: {error}", file=sys.stderr)
        return WRONG_CALL
    except KeyboardInterrupt:
        print(f"lemmacheck {args.command}: interrupted", file=sys.stderr)
        return INTERRUPTED
