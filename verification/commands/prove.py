"""`lemmacheck prove`: decides a scalar implication (docs/prover.md)."""

from __future__ import annotations

import argparse
import json
import re
from dataclasses import asdict

from lemmacheck.bounds.formula import parse
from lemmacheck.verification.harness.prover import Proof, prove
from lemmacheck.verification.harness.prover.calls import SECONDS

EXIT_CODES = {"proved": 0, "refuted": 1, "vacuous": 3, "inconclusive": 3}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--given", action="append", default=[], metavar="FORMULA", help="a hypothesis; repeatable")
    parser.add_argument("--show", action="append", required=True, metavar="FORMULA", help="a conclusion; repeatable")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--timeout", type=float, default=SECONDS, metavar="S", help="seconds (default: %(default)g)")
    parser.epilog = "Exit status: 0 proved, 1 refuted, 2 a wrong call, 3 vacuous or inconclusive."
    # argparse takes "-x<=1" for an option unless it looks like a negative number, and has no public switch for that.
    parser._negative_number_matcher = re.compile(r"-.*[<>=]")


def run(args: argparse.Namespace) -> int:
    given, show = ([part for formula in texts for part in parse(formula)] for texts in (args.given, args.show))
    proof = prove(given, show, seconds=args.timeout)
    print(json.dumps(asdict(proof), indent=2) if args.json else _report(proof))
    return EXIT_CODES[proof.verdict]


def _report(proof: Proof) -> str:
    lines = [*proof.certificate, *(f"Trusted: {fact}" for fact in proof.trusted)]
    return "\n  ".join([f"{proof.verdict}: {proof.reason}", *lines])
