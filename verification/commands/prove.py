"""`lemmacheck prove`: decides a scalar implication (docs/prover.md)."""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import cast

from lemmacheck.bounds.formula import Comparison, parse
from lemmacheck.verification.harness.prover import Proof, attempt
from lemmacheck.verification.harness.prover.calls import SECONDS, require_refuted_with_euler, with_integers
from lemmacheck.verification.harness.prover.isolation import isolated

SEARCH = "lemmacheck.verification.studies.counterexample:counterexample"
PROVER_SHARE = 0.8  # of the time limit, so that the search has a turn even if z3 overruns
CONFIRM = "lemmacheck.verification.harness.prover.decision:refuted_at"
EXIT_CODES = {"proved": 0, "refuted": 1, "vacuous": 3, "inconclusive": 3}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--given", action="append", default=[], metavar="FORMULA", help="a hypothesis; repeatable")
    parser.add_argument("--show", action="append", required=True, metavar="FORMULA", help="a conclusion; repeatable")
    parser.add_argument("--integer", action="append", default=[], metavar="NAME", help="a whole number; repeatable")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--timeout", type=float, default=SECONDS, metavar="S", help="seconds (default: %(default)g)")
    parser.epilog = "Exit status: 0 proved, 1 refuted, 2 a wrong call, 3 vacuous or inconclusive."


def run(args: argparse.Namespace) -> int:
    given, show = ([part for formula in texts for part in parse(formula)] for texts in (args.given, args.show))
    given = with_integers(given, show, args.integer)
    deadline = time.monotonic() + args.timeout
    proof = attempt(given, show, seconds=args.timeout * PROVER_SHARE)
    if proof.verdict == "inconclusive":
        proof = _searched(given, show, deadline) or proof
    if proof.verdict == "refuted":
        require_refuted_with_euler(given, show, deadline)
    print(json.dumps(asdict(proof), indent=2) if args.json else _report(proof))
    return EXIT_CODES[proof.verdict]


def _searched(given: Sequence[Comparison], show: Sequence[Comparison], deadline: float) -> Proof | None:
    """A refutation by the numeric search, in the time that is left. Its witness is checked as it will be printed."""
    # ValueError: the search reserves some names, and limits the length of a formula.
    with suppress(TimeoutError, ChildProcessError, ValueError):
        if (witness := isolated(SEARCH, (given, show), deadline - time.monotonic())) is not None:
            return cast(Proof | None, isolated(CONFIRM, (given, show, witness), deadline - time.monotonic()))
    return None


def _report(proof: Proof) -> str:
    lines = [*proof.certificate, *(f"Trusted: {fact}" for fact in proof.trusted)]
    return "\n  ".join([f"{proof.verdict}: {proof.reason}", *lines])
