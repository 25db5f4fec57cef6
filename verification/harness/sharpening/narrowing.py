"""Finds where a claim turns from false to passing: a coarse scan, steps from the refuted side, and a full check."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from lemmacheck.verification.harness.check import check, require_seed_and_effort
from lemmacheck.verification.harness.evidence.describe import written_in_latex
from lemmacheck.verification.harness.proofs.citing import Audit
from lemmacheck.verification.harness.result import Bracket, Result
from lemmacheck.verification.harness.sharpening import wording
from lemmacheck.verification.harness.sharpening.by_draws import DrawingRefuter
from lemmacheck.verification.harness.sharpening.by_search import SearchingRefuter
from lemmacheck.verification.harness.sharpening.caution import WIDTH, moved_with_size, safe_margin
from lemmacheck.verification.harness.sharpening.guessing import guess
from lemmacheck.verification.harness.sharpening.refuting import Refuter, Strength
from lemmacheck.verification.harness.sharpening.variants import DIGITS, NEGLIGIBLE, Variants, short, towards

PROVER_SECONDS = 3.0  # for one line at one value; the claim is searched where they do not suffice

# Multiples of the value as written. The second lot is tried if the first shows no change of verdict.
_SCANS = ((1, 1 / 2, 2, 1 / 8, 8, 1 / 64, 64, 0, -1 / 8, -8), (1e-3, 1e3, NEGLIGIBLE, 1 / NEGLIGIBLE, -1e3))
# These affect how near the refuted end comes to the truth, and how long that takes.
_GLANCE, _SHORT, _LONG = Strength(0.015), Strength(0.04), Strength(0.2, grows=True, fine=0.001)
_FIRST_STEP = 1 / 16  # of the way between two values of the scan
_FIRST_LONG_STEP = 0.0015  # of the value; if that is refuted, the long attempts end only after two misses
_MOST_OF_THE_WAY = 0.8  # to the limit, in one step
_LONGER, _SHORTER = 3, 4  # a step, after one that was refuted and after one that was not
_MOST_STEPS = {_SHORT: 40, _LONG: 12}
_FULL_CHECKS, _WIDER = 4, 3  # and the factor by which a bracket widens, when one of them is not decided
_DONE_AFTER = {_GLANCE: 0.1, _SHORT: 0.35, _LONG: 0.6}  # about the share of the time, for a progress bar

_RUNAWAY = 0.25  # once a larger size has moved the refuted end by this share, more steps would only follow that size

Progress = Callable[[float, str], None]  # is told the share that is done, and the latest verdict


class Edge(NamedTuple):
    refuted: float
    holds: float  # the next value of the scan that is not refuted
    limit: float  # and the last one on that side, before any other that is refuted


def bracket(variants: Variants, seed: int, effort: str, progress: Progress) -> Bracket:
    """`effort` is that of the full checks."""
    require_seed_and_effort(seed, effort)
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        reading = variants.reading(variants.unit)
        kind = DrawingRefuter if reading.domain.is_random and not reading.claim.law else SearchingRefuter
        return _Narrowing(variants, kind(variants, seed), effort, progress).run()


@dataclass
class _Narrowing:
    variants: Variants
    refuter: Refuter
    effort: str
    progress: Progress
    verdicts: dict[float, str] = field(default_factory=dict)  # of the latest attempt at each value

    def run(self) -> Bracket:
        constant, witnesses = self.variants.constant, self.refuter.witnesses
        notation = written_in_latex(self.variants.reading(self.variants.unit))
        found = Bracket(constant.name, constant.place.text(), constant.place.latex(notation), constant.value)
        if edge := self.scan():
            found.stronger = "smaller" if edge.holds > edge.refuted else "larger"
            obstacle = self.narrow(found, edge)
            exception = self.exception_to_the_order(found, edge)
        found.refuted_as_written = constant.value is not None and self.is_known_false(short(constant.value))
        if not edge:
            found.refuted_at = min(witnesses, key=lambda value: abs(value - self.variants.unit), default=None)
            found.summary = wording.without_an_edge(self.verdicts)
        else:
            found.monotone = not exception
            found.summary = f"{wording.with_an_edge(found, WIDTH, obstacle)} {exception}".strip()
        found.witness = None if found.refuted_at is None else witnesses[found.refuted_at]
        return found

    def is_refuted(self, value: float, strength: Strength) -> bool:
        self.verdicts[value] = "refuted" if self.is_known_false(value) else self.refuter.attempt(value, strength)
        self.progress(_DONE_AFTER[strength], f"{self.verdicts[value]} at {value:g}")
        return self.verdicts[value] == "refuted"

    def is_known_false(self, value: float) -> bool:
        """By its own witness, or by that of the nearest refuted value on either side."""
        known = self.refuter.witnesses
        sides = [[each for each in known if each < value], [each for each in known if each > value]]
        nearest = [min(side, key=lambda each: abs(each - value)) for side in sides if side]
        return value in known or any(self.refuter.carries(known[each], value) for each in nearest)

    def scan(self) -> Edge | None:
        for multiples in _SCANS:
            for value in filter(self.variants.is_a_claim, (short(each * self.variants.unit) for each in multiples)):
                self.is_refuted(value, _GLANCE)
            if edge := self.nearest_edge():
                return edge
        holding = [value for value, verdict in self.verdicts.items() if verdict == "holds"]
        for value in sorted({min(holding), max(holding), min(holding, key=abs)} if holding else ()):
            self.is_refuted(value, _LONG)
        return self.nearest_edge()

    def nearest_edge(self) -> Edge | None:
        """To the value as written. A witness that was found late may refute a value that had held."""
        self.verdicts |= {value: "refuted" for value in self.verdicts if self.is_known_false(value)}
        decided = sorted(value for value, verdict in self.verdicts.items() if verdict in ("refuted", "holds"))
        refuted, unit = self.refuter.witnesses, self.variants.unit
        pairs = [pair for a, b in pairwise(decided) for pair in ((a, b), (b, a))]
        edges = [(false, holds) for false, holds in pairs if false in refuted and holds not in refuted]
        if not edges:
            return None

        def remoteness(edge: tuple[float, float]) -> float:
            return sum(abs(math.log(each / unit)) if each / unit > 0 else 1 / NEGLIGIBLE for each in edge)

        false, holds = min(edges, key=remoteness)
        onward = decided[decided.index(holds) :: 1 if holds > false else -1]
        return Edge(false, holds, next((a for a, b in pairwise(onward) if b in refuted), onward[-1]))

    def advance(self, refuted: float, limit: float, step: float, strength: Strength) -> float:
        """Moves the refuted end towards `limit`. A search may miss a violation, so a miss only shortens the step."""
        refuted = self.refuter.farthest(refuted, limit)
        for _ in range(_MOST_STEPS[strength]):
            if min(step, abs(limit - refuted)) < max(self.refuter.fine, strength.fine) * self.variants.scale(refuted):
                break
            if moved_with_size(self.refuter, refuted)[0] > _RUNAWAY:
                break
            value = towards(refuted, limit, min(step, _MOST_OF_THE_WAY * abs(limit - refuted)))
            if self.is_refuted(value, strength):
                refuted, step = self.refuter.farthest(value, limit), _LONGER * step
            else:
                step = abs(value - refuted) / _SHORTER
        return refuted

    def narrow(self, found: Bracket, edge: Edge) -> str:
        """Fills in both ends. Returns what kept them apart, if anything did."""
        limit, width, step, obstacle = edge.limit, WIDTH, _FIRST_LONG_STEP, ""
        refuted = self.advance(edge.refuted, limit, _FIRST_STEP * abs(edge.holds - edge.refuted), _SHORT)
        for _ in range(_FULL_CHECKS):
            found.refuted_at = refuted = self.advance(refuted, limit, step * self.variants.scale(refuted), _LONG)
            if refuted == limit:
                return f"Every value that was tried is refuted, as far as {limit:g}."
            needed, why = safe_margin(self.refuter, refuted, limit)
            if needed > width:
                width, obstacle = needed, why
            if not (checked := self.passing_end(refuted, limit, width)):
                return obstacle
            end, result = checked
            if result.verdict in ("holds", "proved"):
                found.passes_at, found.proved, found.evidence = end, result.verdict == "proved", result.summary
                found.guess = form.formula if (form := guess(refuted, end)) else ""
                return obstacle if abs(end - refuted) > 0.01 * self.variants.scale(refuted) else ""
            if end in self.refuter.witnesses:
                found.refuted_at, refuted, step = end, end, width
            else:
                width, step = _WIDER * width, 0
            obstacle = f"At {end:g} the claim is {result.verdict}. {result.summary}"
        return obstacle

    def passing_end(self, refuted: float, limit: float, width: float) -> tuple[float, Result] | None:
        """A value and its full check. Where no width is safe, only a proof will do."""
        end = towards(refuted, limit, width * self.variants.scale(refuted))
        for value in dict.fromkeys(self.exact_values(refuted, end)):
            if self.proof_checks(value) and (result := self.full_check(value, with_proof=True)).verdict == "proved":
                return value, result
        if width == math.inf:
            return None
        return end, self.full_check(end, bool(self.variants.claim(end).proof) and self.proof_checks(end))

    def exact_values(self, refuted: float, end: float) -> Iterator[float]:
        """Where the best constant may be exactly. Only a proof can put the passing end so near to the refuted one."""
        form, written = guess(refuted, end), self.variants.constant.value
        outward = Context(DIGITS, ROUND_CEILING if end > refuted else ROUND_FLOOR)
        for value in (form.value if form else None, written):
            if value is not None and min(refuted, end) <= value <= max(refuted, end) and value != refuted:
                yield float(outward.create_decimal(repr(value)))

    def proof_checks(self, value: float) -> bool:
        reading = self.variants.reading(value, with_proof=True)
        can_be_proved = (reading.claim.proof or reading.domain.is_algebra) and not reading.claim.probability
        return bool(can_be_proved) and not Audit(PROVER_SECONDS).check(reading).gap

    def full_check(self, value: float, with_proof: bool) -> Result:
        self.progress(_DONE_AFTER[_LONG], f"a full check at {value:g}")
        reading = self.variants.reading(value, with_proof)
        result = check(reading, seed=self.refuter.seed, effort=self.effort, prover_seconds=PROVER_SECONDS)
        if result.verdict == "refuted" and result.witnesses:
            self.refuter.witnesses[value] = result.witnesses[-1]
        self.verdicts[value] = result.verdict
        return result

    def exception_to_the_order(self, found: Bracket, edge: Edge) -> str:
        """A sentence on a value whose verdict is that of the bracket's other side.

        Where the claim is undecided at 0, as when it divides by the constant, the other sign is left aside.
        """
        end, weaker = found.refuted_at or 0.0, math.copysign(1, edge.holds - edge.refuted)
        joined = self.verdicts.get(0) in ("holds", "refuted")
        for value in sorted(self.verdicts, key=lambda value: abs(value - end)):
            if not joined and value * end <= 0:
                continue
            is_weaker = weaker * (value - end) > 0
            if is_weaker and self.verdicts[value] == "refuted":
                return f"It is not monotone in this constant: it is refuted again at {value:g}."
            is_in_the_scan = weaker * (value - edge.refuted) < 0
            if is_in_the_scan and self.verdicts[value] == "holds" and not self.is_refuted(value, _LONG):
                return f"It seems not to be monotone in this constant: a search does not refute it at {value:g}."
        return ""
