"""Checks a claim with a hidden constant: on the runs that its checker passes, and by the search."""

from __future__ import annotations

from lemmacheck.verification.harness.evidence.hidden.rates import Rates, run_rates
from lemmacheck.verification.harness.evidence.hidden.ratios import with_logs
from lemmacheck.verification.harness.evidence.hidden.search import search_rate, why_not_searched
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.result import Result

_ENDINGS = {
    "consistent": "No finite run settles a hidden constant.",
    "inconclusive": "Only a family with an infinite limit refutes a hidden constant.",
}


def check_hidden_constant(job: Job, result: Result, rates: Rates | None) -> None:
    claim, obstacle = job.claim, why_not_searched(job.reading)
    if len(job.goals) > 1:
        raise ValueError(f"{claim.id} hides a constant, so it takes one conclusion. Split the claim.")
    if obstacle and not rates:
        evidence = "rates=" if claim.probability or job.reading.domain.is_random else "rates= or family="
        raise ValueError(f"{claim.id} hides a constant, and cannot be searched: {obstacle}. Pass {evidence}.")
    goal, sentences = with_logs(job.goals[0], job.goals[0].show, claim.up_to), []
    if rates:
        run_rates(job, result, goal, rates(job.seed, job.effort))
        sentences.append(result.summary)
    if obstacle:
        sentences.append(f"It was not searched for worse instances: {obstacle}.")
    elif not rates or result.verdict == "consistent":
        search_rate(job, result, goal)
        sentences.insert(0, result.summary)
        if rates and result.verdict == "vacuous":  # the runs show that the hypotheses can be met
            result.verdict = "inconclusive"
    result.conclusions[0].verdict = result.verdict
    result.summary = " ".join(filter(None, [*sentences, _ENDINGS.get(result.verdict)]))
