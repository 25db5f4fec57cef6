"""Gives a claim's proof to the kernel, and then the proofs of the claims that it cites."""

from __future__ import annotations

from dataclasses import dataclass, field, fields

from lemmacheck.bounds.claim import Claim
from lemmacheck.bounds.proof import citations
from lemmacheck.verification.harness.claims.axioms import NO_AXIOMS, Axioms
from lemmacheck.verification.harness.claims.reading import Reading
from lemmacheck.verification.harness.claims.symbols import Symbol
from lemmacheck.verification.harness.proofs.kernel import Outcome, check_proof
from lemmacheck.verification.harness.proofs.reading import Statement

# The fields that a cited claim may set. Any other, such as `probability` or `erratum`, changes what the claim says.
_CITABLE = (
    *("id", "over", "given", "show", "where", "free", "without", "under", "proof"),
    *("title", "note", "error", "trivial", "part_of", "uses", "repairs", "printed", "trusted", "written_for", "weight"),
)


def _axioms(reading: Reading) -> Axioms:
    axioms = reading.domain.axioms(reading.setting) if reading.domain.axioms else NO_AXIOMS
    return axioms if axioms.domain == reading.domain.name else NO_AXIOMS


def symbols_in_proof(reading: Reading) -> dict[str, Symbol]:
    """A user's quantity with a name that proofs know, such as `gradient`, is meant only if the statement uses it."""
    axioms = _axioms(reading)
    stated = {name for goal in reading.goals for name in goal.symbols}
    hidden = {*axioms.coordinates, *axioms.meanings} - stated
    return {name: symbol for name, symbol in reading.domain.symbols.items() if not (symbol.custom and name in hidden)}


def statement_of(reading: Reading) -> Statement:
    domain, first = reading.domain, reading.goals[0]
    plain = {name: symbol for name, symbol in symbols_in_proof(reading).items() if not symbol.reduces}
    added = [name for name, symbol in plain.items() if symbol.custom and not symbol.arguments]
    return Statement(
        reading.claim.id,
        domain.name,
        _axioms(reading),
        symbols=tuple((name, symbol.per, symbol.arguments) for name, symbol in plain.items() if not symbol.custom),
        variables=tuple((name, near is not None) for name, near in first.free.items()),
        where=tuple(first.where.items()),
        given=tuple((part.hypothesis.name, part.comparison) for part in first.given),
        words=tuple((entry.name, entry.words) for entry in reading.hypotheses if not entry.formula),
        show=tuple(goal.show for goal in reading.goals),
        added=tuple((name, plain[name].per) for name in added),
    )


@dataclass
class Audit:
    """What a proof rests on, through all that it cites. Every cited claim is read under the citing one's setting."""

    seconds: float
    trusted: list[Claim] = field(default_factory=list)
    unproved: list[Reading] = field(default_factory=list)  # cited, and neither proved here nor trusted
    prover_facts: list[str] = field(default_factory=list)
    _visited: list[Claim] = field(default_factory=list)

    def check(self, reading: Reading, citing: tuple[str, ...] = ()) -> Outcome:
        """The first gap in its proof, or in one that it rests on. `citing` are the ids on the way here."""
        cited: dict[str, tuple[Claim, Reading]] = {}
        citing = (*citing, reading.claim.id)
        for use in citations(reading.claim.proof):
            if use.id not in cited:
                cited[use.id] = use.claim, reading.cite(use.claim)
            if cited[use.id][0] != use.claim or use.id in citing:
                return Outcome(f"Two of the claims that it rests on have the id {use.id}, or it rests on itself.")
            if problem := _why_not_citable(cited[use.id][1], reading):
                return Outcome(f"It cites {use.id}, which {problem}.")
        statements = tuple(statement_of(other) for _, other in cited.values())
        outcome = check_proof(statement_of(reading), tuple(reading.claim.proof), statements, self.seconds)
        if outcome.gap:
            return outcome
        self.prover_facts += outcome.trusted
        for (claim, other), statement in zip(cited.values(), statements, strict=True):
            if claim in self._visited:
                continue
            self._visited.append(claim)
            if claim in statement.axioms.trusted:
                self.trusted.append(claim)
            elif claim.proof and (inner := self.check(other, citing)).gap:
                return Outcome(f"It cites {claim.id}, whose proof has a gap. {inner.sentence}")
            elif not claim.proof and (not other.domain.is_algebra or self.check(other, citing).gap):
                self.unproved.append(other)
        return outcome


def _why_not_citable(other: Reading, reading: Reading) -> str:
    """Only a claim about every instance, in the same setting, can be used at one instance."""
    claim = other.claim
    if changed := [each.name for each in fields(claim) if each.name not in _CITABLE and getattr(claim, each.name)]:
        return f"has `{changed[0]}`, and so does not simply hold for every instance. Make its conclusion a hypothesis"
    is_built_in = isinstance(claim.over, str)  # the kernel tells domains apart by their names alone
    if claim.over != reading.claim.over and (not is_built_in or other.domain.name == reading.domain.name):
        return "is over another domain"
    if claim.under and (
        other.setting.options != reading.setting.options or reading.setting.fixed or other.setting.fixed
    ):
        return "is under another setting"
    return ""
