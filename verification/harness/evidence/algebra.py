"""Claims about real numbers go to the prover, and to the search where it cannot decide."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from lemmacheck.bounds.formula import Comparison, Name
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.rewriting import ZERO
from lemmacheck.verification.harness.evidence.certain import check_certain, illustrate
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.verdict import conclude
from lemmacheck.verification.harness.prover import Proof, certify, prove
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.witnesses import files as witness
from lemmacheck.verification.harness.witnesses.judge import judge


def _attempt(goals: Sequence[Goal], certificate: str) -> Proof:
    first = goals[0]
    if any(name in first.domain.symbols for goal in goals for name in goal.symbols):
        return Proof("inconclusive", "The prover does not know the binomial tails.")
    given = [first.expand_comparison(part.comparison) for part in first.given]
    given += [Comparison(">", Name(name), ZERO) for name, near in first.free.items() if near]
    if certificate and len(goals) > 1:
        raise ValueError("A certificate proves one comparison. Split the claim.")
    return certify(given, first.conclusion, certificate) if certificate else prove(given, [g.conclusion for g in goals])


def _refute(result: Result, goals: Sequence[Goal], proof: Proof) -> bool:
    """With the prover's own witness, where it is rational and within the range of floats, and so can be stored."""
    if not proof.witness or not all(re.fullmatch(r"-?\d{1,308}(/\d{1,308})?", v) for v in proof.witness.values()):
        return False
    instance = witness.instance_of({"instance": dict.fromkeys(goals[0].free, "1") | proof.witness})
    for goal in goals:
        if (ruling := judge(goal, instance)).outcome == "violated":
            conclude(result, findings := [Finding(goal, violation=(instance, ruling))])
            illustrate(result, findings, None, None)
            return True
    return False


def check_algebra(job: Job, result: Result, goals: Sequence[Goal], certificate: str = "") -> None:
    proof = _attempt(goals, certificate)
    if proof.verdict == "refuted" and _refute(result, goals, proof):
        return
    if proof.verdict == "vacuous" or (certificate and proof.verdict == "inconclusive"):
        result.verdict, result.summary = proof.verdict, proof.reason
        return
    if proof.verdict != "proved":
        check_certain(job, result, goals)
        if proof.verdict == "refuted" and result.verdict != "refuted":
            result.verdict, result.summary, result.mutants, result.tightness = "refuted", proof.reason, [], None
            result.conclusions = [replace(each, verdict="", tightness=None) for each in result.conclusions]
        elif result.verdict != "refuted":
            result.remarks.append(f"The prover did not decide it: {proof.reason}")
        return
    if not job.claim.part_of or job.effort == "deep":  # for its tightness and its mutants
        check_certain(replace(job, share=0.05), result, goals)
        if result.verdict == "refuted":
            raise RuntimeError(f"The prover and the confirmer disagree on {job.claim.id}: {result.summary}")
    result.verdict, result.summary = "proved", proof.reason
    result.certificate, result.trusted = list(proof.certificate), list(proof.trusted)
    for conclusion in result.conclusions:
        conclusion.verdict = "proved"
