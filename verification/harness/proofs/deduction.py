"""One inference: whether a fact follows from some others at every index. The scalar prover decides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain

from lemmacheck.bounds.formula import Comparison, names, parse
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.proofs.normal_form import NormalForm
from lemmacheck.verification.harness.proofs.reading import Reader
from lemmacheck.verification.harness.proofs.terms import ZERO, Fact, Gap, Sign, Term, condition, parts
from lemmacheck.verification.harness.prover import Proof, attempt

REMEMBERED = 2048  # scalar implications; all of the paper's proofs have fewer
_MIRRORED = {">": "<", ">=": "<="}


class Deduction:
    """The premises hold for all neurons and examples, so what follows at unknown ones does too."""

    def __init__(self, reader: Reader, hypotheses: Sequence[Fact], seconds: float) -> None:
        self.reader, self.seconds = reader, seconds
        self.trusted: list[str] = []  # the prover's facts about exp, log, erf and pi
        self._form = cache(NormalForm)
        self._known = list(hypotheses)
        for hypothesis in hypotheses:  # one is true only where it is defined, as a whole power is at any base
            for part, elsewhere in parts(hypothesis.left, hypothesis.right):
                if not elsewhere and part.op != "**" and not part.of_a_radius and (needed := condition(part)):
                    self._known.append(Fact(*needed, ZERO, hypothesis.ahead))

    def require(self, goal: Fact, premises: Sequence[Fact], written_out: frozenset[str]) -> None:
        """Raises Gap unless the goal is defined and true wherever, in its range, the premises hold."""
        defined = self.require_defined([goal.left, goal.right], goal.ahead, premises, written_out)
        self._decide(goal, premises, defined, self._form(written_out))

    def require_defined(
        self, terms: Sequence[Term], ahead: bool, premises: Sequence[Fact], written_out: frozenset[str]
    ) -> list[Fact]:
        """The conditions that this took. What is taken at other steps must be defined at all of them."""
        shown: list[Fact] = []
        for part, elsewhere in parts(*terms):
            if needed := condition(part):
                goal = Fact(*needed, ZERO, ahead and not elsewhere)
                usable = [premise for premise in premises if not (elsewhere and premise.supposed)]
                earlier = [each for each in shown if not (elsewhere and each.supposed)]
                try:
                    self._decide(goal, usable, earlier, self._form(written_out))
                except Gap as gap:
                    if part.of_a_radius:
                        raise Gap(f"the radius of {part.label} must be shown to be positive, and {gap}") from None
                    raise Gap(f"a root, logarithm, power or quotient in it may be undefined, since {gap}") from None
                shown.append(replace(goal, supposed=not elsewhere))
        return shown

    def _decide(self, goal: Fact, cited: Sequence[Fact], at_hand: Sequence[Fact], form: NormalForm) -> None:
        """What is cited is always given to the prover. The rest is given if it brings in no new unknown."""

        def in_range(facts: Sequence[Fact]) -> list[Fact]:
            return [each for each in facts if goal.ahead or not each.ahead]

        def scalar(each: Fact) -> Comparison:
            return Comparison(each.op, form.for_prover(each.left), form.for_prover(each.right))

        def compared(each: Fact) -> object:
            if each.op in _MIRRORED:
                return _MIRRORED[each.op], form.difference(each.right, each.left)
            return each.op, form.difference(each.left, each.right)

        premises = in_range(cited)
        others = [*in_range([*at_hand, *self._known]), *self._range(goal), *_evident([goal, *premises])]
        if compared(goal) in chain([("==", ()), ("<=", ())], map(compared, [*premises, *others])):
            return
        show, given = scalar(goal), [*map(scalar, premises)]
        unknowns = set(names(show, *given))
        given += [each for each in map(scalar, others) if (used := names(each)) and unknowns.issuperset(used)]
        proof = _prove(tuple(dict.fromkeys(given)), show, self.seconds)
        if proof.verdict != "proved":
            beyond = " A line with `next` says nothing of t = T + 1, so it was left out." * (len(premises) < len(cited))
            raise Gap(_why_not(show, proof) + beyond)
        self.trusted += proof.trusted

    def _range(self, goal: Fact) -> list[Fact]:
        steps = parse("1 <= t <= T" if goal.ahead else "1 <= t <= T + 1") if self.reader.axioms.has_steps else ()
        return [self.reader.fact(bound, own=False) for bound in steps]


def _evident(facts: Sequence[Fact]) -> Iterator[Fact]:
    """The signs of their parts, and that a maximum, or a sum with no negative entry, is above each entry."""
    for part, elsewhere in parts(*(side for each in facts for side in (each.left, each.right))):
        if elsewhere:
            continue
        if part.sign and (part.op in ("variable", "symbol", "defined", "sum", "extreme") or part.spans_steps):
            yield Fact(">" if part.sign == Sign.POSITIVE else ">=", part, ZERO, False)
        if part.op == "sum" and part.label.startswith("sum") and part.args[0].sign:
            yield Fact("<=", part.args[0], part, False)
        if part.op == "extreme":
            yield Fact("<=" if part.label.startswith("max") else ">=", part.args[0], part, False)


@lru_cache(maxsize=REMEMBERED)
def _prove(given: tuple[Comparison, ...], show: Comparison, seconds: float) -> Proof:
    return attempt(given, [show], seconds=seconds)


def _why_not(show: Comparison, proof: Proof) -> str:
    if proof.verdict == "vacuous":
        return f"what is cited is contradictory. {proof.reason}"
    if proof.witness is None:
        return f"the prover did not decide {text(show)}. {proof.reason}"
    values = ", ".join(f"{name} = {value}" for name, value in proof.witness.items())
    return f"what is cited allows {values or 'anything'}, which breaks {text(show)}."
