"""`lemmacheck replay`: recomputes a witness in ball arithmetic (docs/witnesses.md)."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lemmacheck.verification.commands import checker_file

if TYPE_CHECKING:
    from lemmacheck.verification.harness.result import Witness
    from lemmacheck.verification.harness.witnesses.judge import Ruling


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("witness", type=Path, metavar="FILE", help="a witness, from the folder witnesses/ of a report")
    parser.add_argument(
        "--checker",
        type=Path,
        metavar="FILE.py",
        help="run this file first, for its own domain, quantities or parts of a setting",
    )
    parser.epilog = "Exit status: 0 the violation is confirmed, 1 it is not, 2 a bad file."


def run(args: argparse.Namespace) -> int:
    from lemmacheck.verification.harness.evidence.job import replay
    from lemmacheck.verification.harness.witnesses.files import load
    from lemmacheck.verification.models.checking import goal_of

    stored = load(args.witness)
    if stored.get("needs_checker") and not args.checker:
        raise ValueError(
            f"{args.witness} uses a domain, quantity or part of a setting that its checker defines. "
            "Add --checker FILE.py."
        )
    defined = checker_file.definitions(args.checker)
    try:
        ruling = replay(goal_of(stored, checker_file.own_parts(defined), checker_file.own_domains(defined)), stored)
    except (ValueError, ArithmeticError, RecursionError) as error:
        remedy = f" What it needs must be at the top level of {args.checker}, outside any test." if args.checker else ""
        raise ValueError(f"{args.witness} cannot be replayed: {str(error).rstrip('.')}.{remedy}") from error
    print(*_lines(stored, ruling), sep="\n")
    return int(ruling.outcome != "violated")


def _lines(stored: Witness, ruling: Ruling) -> Iterator[str]:
    mutant = f", changed to a mutant ({stored['change']})" if stored.get("change") else ""
    yield ", ".join([f"{stored['claim']}{mutant}", f"over {stored['domain']}", *stored["setting"]])
    yield from (f"  where {name} = {formula}" for name, formula in stored["where"].items())
    yield "Hypotheses:" + " none" * (not stored["given"])
    yield from (f"  {'met' if met else 'NOT MET':<13}{formula}" for formula, met in ruling.hypotheses)
    yield from (f"  not reached  {formula}" for formula in stored["given"][len(ruling.hypotheses) :])
    yield f"Conclusion: {stored['show']}"
    counted = bool(ruling.sampling and "method" not in ruling.sampling)
    if ruling.sampling and not counted and ruling.outcome == "violated":
        yield f"  {ruling.reason}"
    if ruling.sampling and counted:
        budget = ruling.values["allowed failure probability"]
        yield "  fails on {failures} of {draws} draws".format(**ruling.sampling) + f"; a share of {budget} may"
    if ruling.sides:
        yield from ["  on the first draw that fails:"] * counted
        left, right = ruling.sides
        yield from (f"  left  = {left.digits(17)}", f"  right = {right.digits(17)}")
        yield f"  left - right is in {(left - right).enclosure.str(6, more=True)}"
        yield "  at " + (", ".join(f"{name} = {value}" for name, value in ruling.values.items()) or "no variable")
    if ruling.reading:
        yield ruling.reading
    if ruling.outcome == "violated":
        yield (
            "Confirmed: the hypotheses hold and the conclusion fails"
            + " too often" * bool(ruling.sampling and stored.get("failure_probability"))
            + "."
        )
    else:
        yield f"Not confirmed: {(ruling.reason or 'the conclusion holds on this instance').rstrip('.')}."
