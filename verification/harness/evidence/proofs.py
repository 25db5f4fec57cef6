"""A claim with a proof: the kernel checks the lines, and the search tries the claim and each line all the same."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lemmacheck.bounds.printing import latex
from lemmacheck.bounds.proof import Induction, Line, Step
from lemmacheck.verification.harness.claims.domain import Examples
from lemmacheck.verification.harness.evidence.algebra import check_algebra
from lemmacheck.verification.harness.evidence.certain import check_certain
from lemmacheck.verification.harness.evidence.describe import written_in_latex
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.lines import comparisons_in, try_lines
from lemmacheck.verification.harness.proofs.citing import Audit
from lemmacheck.verification.harness.proofs.kernel import CONCLUSION, Outcome
from lemmacheck.verification.harness.result import ProofLine, Result

# Of the search's budget, for all lines together. A fault of the kernel would show on many instances.
_LINES_SHARE = 0.02


class _Written(NamedTuple):
    name: str
    formula: str
    reasons: list[str]


def check_proof(job: Job, result: Result, on: Examples | None, run: Callable[[Job], Result]) -> None:
    """`run` gives the verdict on a cited claim that has no proof."""
    audit, reading = Audit(job.prover_seconds), job.reading
    outcome = audit.check(reading)
    if outcome.gap and reading.domain.is_algebra:
        check_algebra(job, result, on=on)
    else:
        check_certain(replace(job, is_proved=not (outcome.gap or audit.unproved)), result, on)
    cited = [] if outcome.gap else [run(replace(job, reading=other, witnesses=())) for other in audit.unproved]
    if failed := next((other for other in cited if other.verdict not in ("proved", "holds")), None):
        outcome = Outcome(f"It cites {failed.id}, which is {failed.verdict}: {failed.summary}")
    searched = [other.id for other in cited if other.verdict == "holds"]

    if result.verdict == "refuted" and not outcome.gap and not searched:
        raise RuntimeError(f"The kernel and the confirmer disagree on {job.claim.id}: {result.summary}")
    if result.verdict not in ("holds", "proved") and not (outcome.gap and result.verdict == "inconclusive"):
        result.remarks += [f"Its proof has a gap. {outcome.sentence}"] if outcome.gap else []
        return
    if outcome.gap and (job.claim.outgrows_proof or not (reading.setting.is_default or job.claim.under)):
        result.uses, result.cites = list(job.claim.uses), []
        result.remarks.append(
            f"The proof of {job.claim.written_for.id} does not carry over, and is set aside. {outcome.sentence}"
        )
    elif outcome.gap:
        _report_gap(job, result, outcome, on)
    else:
        result.trusted = [f"{claim.id}: {claim.title}" for claim in audit.trusted]
        result.trusted += [] if reading.domain.is_algebra else [f"The definitions and facts of {reading.domain.name}"]
        result.trusted += dict.fromkeys([*audit.prover_facts, *(fact for other in cited for fact in other.trusted)])
        _report_proof(job, result, searched, on)


def _report_proof(job: Job, result: Result, searched: Sequence[str], on: Examples | None) -> None:
    lines = list(_written(job.claim.proof))
    tried = try_lines(replace(job, share=_LINES_SHARE), [(line.name, line.formula) for line in lines], on)
    if false := tried.with_verdict("refuted"):
        name = next(each.name for each in false.conclusions if each.verdict == "refuted")
        if not searched:
            raise RuntimeError(f"The kernel and the confirmer disagree on {name!r} of {job.claim.id}: {false.summary}")
        sentence = f"The line {name!r} is false, and so is one of {', '.join(searched)}: {false.summary}"
        _conclude(result, "inconclusive", sentence)
        return
    if unsettled := tried.with_verdict("inconclusive", "vacuous"):
        result.remarks.append(f"The search of its lines was {unsettled.verdict}. {unsettled.summary}")
    result.remarks += [
        f"Its lines with coordinates were left out on {label}: it is too large." for label in tried.too_large
    ]
    result.proof = [_row(job, line, "follows") for line in lines]
    if searched:
        result.summary = f"It follows from {' and '.join(searched)}, which is searched and not proved. {result.summary}"
    else:
        _conclude(
            result,
            "proved",
            "Every line of its proof follows, so it holds for every instance that meets the hypotheses, of any size. "
            f"The search found {result.instances:,} such instances, and no violation.",
        )


def _report_gap(job: Job, result: Result, outcome: Outcome, on: Examples | None) -> None:
    lines = list(_written(job.claim.proof))
    place = next((place for place, line in enumerate(lines) if line.name == outcome.line), None)
    found = ""
    if place is not None:
        result.proof = [_row(job, line, "follows") for line in lines[:place]] + [_row(job, lines[place], "gap")]
        tried = try_lines(job, [(outcome.line, outcome.formula)], on)
        if false := tried.with_verdict("refuted"):
            found = f" The search finds that line false: {false.summary}"
        elif tried.results and not tried.with_verdict("inconclusive", "vacuous"):
            found = (
                " The search does not refute that line, so it is only unsupported: cite more, or add a line before it."
            )
    remedy = "The search did not refute the claim itself. To search it without a proof, pass proof=()."
    if result.verdict == "inconclusive":
        remedy = f"The search of the claim itself was inconclusive too. {result.summary}"
    _conclude(result, "inconclusive", f"{outcome.sentence}{found} {remedy}")


def _conclude(result: Result, verdict: str, summary: str) -> None:
    result.verdict, result.summary = verdict, summary
    for conclusion in result.conclusions:
        conclusion.verdict = verdict


def _written(steps: Sequence[Step], end: str = CONCLUSION) -> Iterator[_Written]:
    """The lines in the order that they are checked, with the kernel's names. One that ends a block has no formula."""
    reasons = ["all of the above"]
    for step in steps:
        if isinstance(step, str):
            yield _Written(step, step, ["all of the above"])
        elif isinstance(step, Line):
            yield _Written(step.name, step.formula, [*map(str, step.reasons)])
        elif isinstance(step, Induction):
            yield _Written(f"{step.name}, at t = 1", "", [*map(str, step.first)])
            yield from _written(step.step, f"{step.name}, at t + 1")
            yield _Written(step.name, step.formula, ["induction on t"])
        else:
            reasons = [*map(str, step.reasons)]
    yield _Written(end, "", reasons)


def _row(job: Job, line: _Written, status: str) -> ProofLine:
    parts = comparisons_in(job.reading, line.formula)
    written: Mapping[str, str] = written_in_latex(job.reading)
    return ProofLine(line.name, line.formula, [latex(part, written) for part in parts], line.reasons, status)
