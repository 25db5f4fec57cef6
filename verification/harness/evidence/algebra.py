"""Claims about real numbers go to the prover, and to the search where it cannot decide."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from lemmacheck.bounds.formula import Comparison, Name
from lemmacheck.verification.harness.claims.domain import Examples
from lemmacheck.verification.harness.claims.rewriting import ZERO
from lemmacheck.verification.harness.evidence.certain import check_certain, illustrate
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.verdict import conclude
from lemmacheck.verification.harness.prover import Proof, attempt, certify
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.search.finding import Finding, Violation
from lemmacheck.verification.harness.witnesses import files
from lemmacheck.verification.harness.witnesses.judge import judge

_STORABLE = re.compile(r"-?\d{1,308}(/\d{1,308})?")  # a rational within the range of floats
_PROVED_SHARE = 0.05  # of the search's budget, for the tightness and the mutants of what is proved


def _attempt(job: Job, certificate: str) -> Proof:
    goals, first = job.goals, job.goals[0]
    if unknown := [name for goal in goals for name in goal.measured]:
        return Proof("inconclusive", f"The prover does not know {unknown[0]}.")
    given = [first.expand_comparison(part.comparison) for part in first.given]
    given += [Comparison(">", Name(name), ZERO) for name, near in first.free.items() if near]
    if not certificate:
        integers = [name for name in first.whole if any(name in goal.symbols for goal in goals)]
        return attempt(given, [goal.conclusion for goal in goals], integers=integers, seconds=job.prover_seconds)
    if len(goals) > 1 or first.excuse:
        raise ValueError("A certificate proves one comparison. Split the claim.")
    return certify(given, first.conclusion, certificate, seconds=job.prover_seconds)


def _confirmed(job: Job, witness: Mapping[str, str] | None) -> Finding | None:
    """A witness of the prover's, if it can be stored and ball arithmetic agrees."""
    if not witness or not all(map(_STORABLE.fullmatch, witness.values())):
        return None
    values = files.exactly({**dict.fromkeys(job.goals[0].free, "1"), **witness})
    for goal in job.goals:
        if (ruling := judge(goal, values)).outcome == "violated":
            return Finding(goal, violation=Violation(values, ruling, ""))
    return None


def _refute(job: Job, result: Result, proof: Proof) -> bool:
    """With the prover's simplest witness, and its worst one where that differs."""
    if not (simplest := _confirmed(job, proof.witness)):
        return False
    conclude(result, [simplest])
    illustrate(result, [simplest], None, None)
    if proof.worst != proof.witness and (worst := _confirmed(job, proof.worst)) and worst.violation:
        result.witnesses.append(files.written(result.id, worst.goal, worst.violation.values, worst.violation.ruling))
    return True


def _search(job: Job, result: Result, proof: Proof, on: Examples | None) -> None:
    """Where the prover has not decided, or has a witness that cannot be stored."""
    check_certain(job, result, on)
    if result.verdict == "refuted":
        return
    if proof.verdict == "refuted":
        result.verdict, result.summary = "refuted", proof.reason
        result.mutants, result.tightness = [], None
        result.conclusions = [replace(each, verdict="", tightness=None) for each in result.conclusions]
    else:
        result.remarks.append(f"The prover did not decide it: {proof.reason}")


def check_algebra(job: Job, result: Result, certificate: str = "", on: Examples | None = None) -> None:
    proof = _attempt(job, certificate)
    if proof.verdict == "refuted" and _refute(job, result, proof):
        return
    if proof.verdict == "vacuous" or (certificate and proof.verdict == "inconclusive"):
        result.verdict, result.summary = proof.verdict, proof.reason
        return
    if proof.verdict != "proved":
        _search(job, result, proof, on)
        return
    if on or not job.claim.part_of or job.effort == "deep":
        check_certain(replace(job, share=_PROVED_SHARE), result, on)
        if result.verdict == "refuted":
            raise RuntimeError(f"The prover and the confirmer disagree on {job.claim.id}: {result.summary}")
    result.verdict, result.summary = "proved", proof.reason
    result.certificate, result.trusted = list(proof.certificate), list(proof.trusted)
    for conclusion in result.conclusions:
        conclusion.verdict = "proved"
