"""Checks one claim, by the kind of evidence that its declaration calls for."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from lemmacheck.bounds.euler import EULER, require_one_reading
from lemmacheck.verification.harness.claims.domain import Examples
from lemmacheck.verification.harness.claims.expectation import expectations
from lemmacheck.verification.harness.claims.reading import Reading, read
from lemmacheck.verification.harness.evidence.algebra import check_algebra
from lemmacheck.verification.harness.evidence.certain import check_certain
from lemmacheck.verification.harness.evidence.chance.expectations import check_expectation
from lemmacheck.verification.harness.evidence.chance.halves import join_halves, require_implied
from lemmacheck.verification.harness.evidence.chance.probability import check_probability
from lemmacheck.verification.harness.evidence.describe import add_vocabulary, restate
from lemmacheck.verification.harness.evidence.hidden.constants import check_hidden_constant
from lemmacheck.verification.harness.evidence.hidden.families import Family, check_family
from lemmacheck.verification.harness.evidence.hidden.rates import Rates
from lemmacheck.verification.harness.evidence.job import EFFORTS, Job
from lemmacheck.verification.harness.evidence.offsets import beyond_offsets
from lemmacheck.verification.harness.evidence.proofs import check_proof
from lemmacheck.verification.harness.evidence.tautologies import require_no_tautology
from lemmacheck.verification.harness.evidence.verdict import state_coverage, withhold_refutation
from lemmacheck.verification.harness.evidence.working import work_out
from lemmacheck.verification.harness.prover.calls import SECONDS
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.search.probing import require_consistent
from lemmacheck.verification.harness.witnesses.files import require_file


def check(
    reading: Reading,
    *,
    seed: int = 0,
    effort: str = "default",
    witnesses: Sequence[Path | str] = (),
    on: Examples | None = None,
    rates: Rates | None = None,
    family: Family | None = None,
    certificate: str = "",
    prover_seconds: float = SECONDS,
) -> Result:
    """The verdict on a claim. docs/reference.md describes the arguments."""
    require_seed_and_effort(seed, effort)
    if not isinstance(prover_seconds, int | float) or not prover_seconds > 0:
        raise ValueError(f"prover_seconds is {prover_seconds!r}; pass a positive number.")
    for name, function in {"on": on, "rates": rates}.items():
        if function is not None and not callable(function):
            raise ValueError(f"{name}= takes a function of the seed and the effort: lambda seed, effort: [...].")
    _require_used(reading, bool(on), bool(rates), bool(family), bool(certificate))
    paths = [witnesses] if isinstance(witnesses, str | Path) else witnesses
    job = Job(reading, int(seed), effort, [Path(path) for path in paths], prover_seconds)
    for path in job.witnesses:  # also where the evidence would never open one
        require_file(path)
    # The last digits of a BLAS sum depend on its threads, and a seed must give the same numbers in any run.
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        return _run(job, on, rates, family, certificate)


def require_seed_and_effort(seed: int, effort: str) -> None:
    if effort not in EFFORTS:
        raise ValueError(f"effort is {effort!r}; choose one of {', '.join(EFFORTS)}.")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"seed is {seed!r}; pass a whole number >= 0.")


def _run(
    job: Job, on: Examples | None, rates: Rates | None = None, family: Family | None = None, certificate: str = ""
) -> Result:
    started, claim, domain = time.perf_counter(), job.claim, job.reading.domain
    result = restate(job.reading)
    require_no_tautology(job.goals)
    if domain.custom:
        require_consistent(job.goals)
    if family:
        check_family(job, result, family)
    elif claim.up_to:
        check_hidden_constant(job, result, rates)
    elif claim.halves:
        core, *events = (replace(job, reading=half, witnesses=()) for half in job.reading.halves)
        require_implied(job.goals, core.goals, [event.goals for event in events])
        join_halves(result, [_run(core, on), *(_run(event, None) for event in events)])
    elif claim.law:
        check_probability(job, result, on)
    elif claim.probability:
        result = beyond_offsets(check_probability, job, result, on)
    elif claim.proof and not domain.is_random:
        check_proof(job, result, on, lambda cited: _run(cited, None))
    elif domain.is_algebra:
        check_algebra(job, result, certificate, on)
    elif domain.is_random and any(expectations(goal.conclusion) for goal in job.goals):
        result = beyond_offsets(check_expectation, job, result, on)
    elif domain.is_random:
        certain = f" For any instance, use over={domain.within!r}." if domain.within else ""
        raise ValueError(f"A claim over {domain.name} needs probability='1 - delta', or E(...).{certain}")
    else:
        result = beyond_offsets(check_certain, job, result, on)
    if result.verdict == "refuted" and domain.open and "e" not in (*claim.free, *claim.where):
        given, show = job.goals[0].comparisons, [goal.conclusion for goal in job.goals]
        require_one_reading(given, show, lambda: _with_euler(job, on, rates, family).verdict)
    if claim.proof and (claim.probability or claim.up_to or claim.halves):
        result.remarks.append("Its proof is not used, since a proof covers no probability and no hidden constant.")
    if not family:  # which answers for the hypotheses in words itself
        withhold_refutation(result, job.reading.in_words)
    state_coverage(result, domain)
    if result.verdict == "refuted" and result.witnesses:
        work_out(job, result)
    add_vocabulary(result, job.reading)
    result.seconds = time.perf_counter() - started
    return result


def _with_euler(job: Job, on: Examples | None, rates: Rates | None, family: Family | None) -> Result:
    claim = replace(job.claim, where={**job.claim.where, "e": EULER})
    return _run(replace(job, reading=read(claim, job.reading.domain, job.reading.setting)), on, rates, family)


def _require_used(reading: Reading, on: bool, rates: bool, family: bool, certificate: bool) -> None:
    """Evidence that was passed over in silence would make a pass look as if it had survived it."""
    claim = reading.claim
    proved = reading.domain.is_algebra and not (claim.up_to or claim.probability or claim.halves)
    takers = {
        "on=": (on, not (claim.up_to or claim.law), "a claim that has neither a `law` nor `up_to`"),
        "rates=": (rates, claim.up_to and not family, "a claim with `up_to` and no family="),
        "family=": (
            family,
            claim.up_to and not (claim.probability or reading.domain.is_random),
            "a claim with `up_to` and no `probability`, in which nothing is random",
        ),
        "certificate=": (
            certificate,
            proved and not claim.proof,
            "a claim over scalars with no `probability`, `up_to` or `proof`",
        ),
        "`law`": (claim.law, claim.probability, "a claim with a `probability`"),
    }
    for name, (given, used, taker) in takers.items():
        if given and not used:
            raise ValueError(f"{claim.id} would not use {name}, which is for {taker}. Remove it.")
    if claim.up_to and any(goal.show.op in ("==", "!=") for goal in reading.goals):
        raise ValueError(f"{claim.id} hides a constant, so its conclusion must be an inequality. State each direction.")
