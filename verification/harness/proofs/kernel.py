"""The rules of proof. Each gives facts that are true of every instance that meets the statement's hypotheses."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from lemmacheck.bounds.formula import Expression, FormulaError, parse, parse_expression
from lemmacheck.bounds.printing import text
from lemmacheck.bounds.proof import Apply, At, Induction, Line, Reason, Schwarz, Step, Therefore, Use
from lemmacheck.verification.harness.proofs.deduction import Deduction
from lemmacheck.verification.harness.proofs.reading import Reader, Statement
from lemmacheck.verification.harness.proofs.terms import SHIFTS, TWO, ZERO, Fact, Gap, Term, call, fact, index_of, parts

CONCLUSION = "the conclusion"  # the name of the last line
REMEMBERED = 256  # proofs, since many claims cite the same few


@dataclass(frozen=True)
class Outcome:
    """Every line follows from its reasons and from the cited statements, unless there is a `gap`."""

    gap: str = ""
    line: str = ""  # the name of the line with the gap
    formula: str = ""  # and its formula
    trusted: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        return (
            f"The line {self.line!r} ({self.formula}) does not follow: {self.gap.rstrip('.')}."
            if self.line
            else self.gap
        )


class _Failed(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@lru_cache(maxsize=REMEMBERED)
def check_proof(statement: Statement, proof: tuple[Step, ...], cited: tuple[Statement, ...], seconds: float) -> Outcome:
    """`cited` holds the statement of each claim that the proof cites. Whether those are true is not asked here.

    The prover has `seconds` for each inference.
    """
    try:
        kernel = _Kernel(statement, cited, seconds)
        shown = " and ".join(map(text, statement.show))
        with _blamed(CONCLUSION, shown):
            goals = [kernel.reader.fact(comparison) for comparison in statement.show]
        kernel.block(proof, goals, CONCLUSION, shown)
    except _Failed as failure:
        return failure.outcome
    return Outcome(trusted=tuple(dict.fromkeys(kernel.deduction.trusted)))


@contextmanager
def _blamed(line: str, formula: str) -> Iterator[None]:
    try:
        yield
    except (Gap, FormulaError) as gap:
        raise _Failed(Outcome(str(gap), line, formula)) from None


class _Kernel:
    def __init__(self, statement: Statement, cited: Sequence[Statement], seconds: float) -> None:
        self.statement, self.cited = statement, {other.id: other for other in cited}
        self.reader = reader = Reader(statement)
        self.hypotheses: dict[str, list[Fact]] = {}
        for name, comparison in statement.given:
            with suppress(Gap):  # a hypothesis that cannot be read is not used
                self.hypotheses.setdefault(name, []).append(reader.fact(comparison))
        self.facts = {
            name: [reader.fact(comparison, own=False) for comparison in parse(formula)]
            for name, formula in statement.axioms.facts.items()
        }
        self.lines: dict[str, list[Fact]] = {}
        self.supposing = False
        self.chosen_for: dict[str, Expression] = {}  # the one term of each cited fact that chooses coordinates
        self.definitions = {meaning.label for meaning in statement.axioms.meanings.values()}
        self.definitions |= {name for each in (statement, *cited) for name, _ in each.where}
        known = [each for facts in (*self.hypotheses.values(), *self.facts.values()) for each in facts]
        self.deduction = Deduction(reader, known, seconds)

    def block(self, steps: Sequence[Step], goals: Sequence[Fact], name: str, formula: str) -> None:
        """Lines that end in the goals. Without a last Therefore, those follow from everything before."""
        *lines, last = steps if steps and isinstance(steps[-1], Therefore) else (*steps, None)
        for step in lines:
            if isinstance(step, str):
                self.line(Line(step, step, *self.everything()))
            elif isinstance(step, Line):
                self.line(step)
            elif isinstance(step, Induction):
                self.induction(step)
            else:
                raise _Failed(Outcome("Therefore must be the last line.", name, formula))
        with _blamed(name, formula):
            self.follow(goals, last.reasons if isinstance(last, Therefore) else self.everything())

    def everything(self) -> list[str]:
        return [*self.hypotheses, *self.lines, *self.reader.where]

    def line(self, line: Line) -> None:
        with _blamed(line.name, line.formula):
            goals = self.read(line.name, line.formula)
            self.follow(goals, line.reasons)
        self.lines[line.name] = [replace(goal, supposed=self.supposing) for goal in goals]

    def induction(self, induction: Induction) -> None:
        name, formula = induction.name, induction.formula
        with _blamed(name, formula):
            goals = self.read(name, formula)
            if self.supposing or not self.reader.is_monotone("next") or any(goal.ahead for goal in goals):
                raise Gap("an induction needs a domain with steps and a formula without `next`, and cannot be nested.")
        with _blamed(f"{name}, at t = 1", formula):
            self.follow([self.on_both_sides("first", goal) for goal in goals], induction.first)
        self.supposing, self.lines[name] = True, [replace(goal, supposed=True) for goal in goals]
        self.block(induction.step, [self.on_both_sides("next", goal) for goal in goals], f"{name}, at t + 1", formula)
        # The formula holds at every step, and so does all that was drawn from it.
        self.supposing = False
        self.lines = {key: [replace(each, supposed=False) for each in facts] for key, facts in self.lines.items()}

    def read(self, name: str, formula: str) -> list[Fact]:
        if name in self.lines:
            raise Gap("an earlier line has that name. Choose another.")
        return [self.reader.fact(comparison) for comparison in parse(formula)]

    def follow(self, goals: Sequence[Fact], reasons: Sequence[Reason]) -> None:
        written_out = frozenset(reason for reason in reasons if isinstance(reason, str) and reason in self.definitions)
        premises: list[Fact] = []
        for reason in reasons:
            premises = premises + self.given_by(reason, premises, written_out)
        for goal in goals:
            self.deduction.require(goal, premises, written_out)

    def given_by(self, reason: Reason, premises: Sequence[Fact], written_out: frozenset[str]) -> list[Fact]:
        """`premises` are what the line has cited so far."""
        if isinstance(reason, Use):
            return self.use(reason, premises, written_out)
        if isinstance(reason, Schwarz):
            return [self.schwarz(reason, premises, written_out)]
        if isinstance(reason, At):
            return self.at(reason, premises, written_out)
        if isinstance(reason, Apply):
            facts = self.given_by(reason.reason, premises, written_out)
            return [self.on_both_sides(reason.function, each) for each in facts]
        for named in (self.lines, self.hypotheses, self.facts):
            if reason in named:
                return named[reason]
        if reason not in written_out:
            raise Gap(f"it cites {reason!r}, which is no earlier line, hypothesis with a formula, fact or definition.")
        return []

    def on_both_sides(self, function: str, known: Fact) -> Fact:
        """Only a shift keeps an inequality strict, since sum_before is empty at t = 1."""
        if not self.reader.is_monotone(function) or (known.op == "!=" and function not in SHIFTS):
            raise Gap(f"{function} is not known to keep the comparison {known.op}.")
        ahead = known.ahead
        if self.reader.is_along_steps(function):
            if known.supposed:
                raise Gap(f"{function} takes what is supposed at the step t to other steps.")
            if known.ahead and function in ("next", "last", "max_t", "min_t"):
                raise Gap(f"{function} needs t = T + 1, of which a line with `next` says nothing.")
            ahead = function == "next"
        op = known.op if function in SHIFTS else {"<": "<=", ">": ">="}.get(known.op, known.op)
        left, right = (self.reader.apply(function, side) for side in (known.left, known.right))
        return Fact(op, left, right, ahead, known.supposed)

    def schwarz(self, rule: Schwarz, premises: Sequence[Fact], written_out: frozenset[str]) -> Fact:
        totals = rule.total.split()
        if not totals or any(name not in self.statement.axioms.sums or index_of(name) == "t" for name in totals):
            raise Gap(f"{rule.total!r} is no sum or mean over neurons, examples or coordinates.")
        first, second = self.terms([rule.first, rule.second], premises, written_out)
        sums = [call("*", first, second), call("**", first, TWO), call("**", second, TWO)]
        for total in totals:
            sums = [self.reader.apply(total, term) for term in sums]
        return fact("<=", call("**", sums[0], TWO), call("*", *sums[1:]))

    def at(self, rule: At, premises: Sequence[Fact], written_out: frozenset[str]) -> list[Fact]:
        schemas = self.statement.axioms.schemas
        if rule.fact not in schemas:
            raise Gap(f"{rule.fact!r} is no fact that takes a term. Here those are: {', '.join(schemas) or 'none'}.")
        schema, term = schemas[rule.fact], self.reader.term(parse_expression(rule.term))
        if captured := sorted(term.indices & {*schema.fixed_along}):
            raise Gap(f"{rule.fact} needs a term that is the same for every {captured[0]}, and {rule.term} is not.")
        if schema.chooses:
            self.choose(rule, term, schema.chooses)
        facts = [self.reader.fact(comparison, own=False, argument=term) for comparison in parse(schema.formula)]
        self.defined([side for each in facts for side in (each.left, each.right)], premises, written_out)
        self.deduction.trusted += [f"{claim.id}: {claim.title}" for claim in schema.rests_on]
        self.deduction.trusted.append(f"{rule.fact}: {schema.formula}")
        return facts

    def choose(self, rule: At, term: Term, coordinates: Collection[str]) -> None:
        """Each coordinate has one value in a proof. So they are chosen for one term, which is fixed before them."""
        if circular := [part.label for part, _ in parts(term) if part.op == "symbol" and part.label in coordinates]:
            raise Gap(f"{rule.fact} chooses {circular[0]} to suit its term, so {rule.term} may not depend on that.")
        written = parse_expression(rule.term)
        if (earlier := self.chosen_for.setdefault(rule.fact, written)) != written:
            raise Gap(
                f"{rule.fact} has chosen {', '.join(coordinates)} to suit {text(earlier)}, and they need not suit "
                f"{rule.term}. Prove a claim of its own for each, and cite those."
            )

    def terms(self, formulas: Sequence[str], premises: Sequence[Fact], written_out: frozenset[str]) -> list[Term]:
        """The arguments of a rule, which are shown to be defined without any induction hypothesis."""
        terms = [self.reader.term(parse_expression(formula)) for formula in formulas]
        return self.defined(terms, premises, written_out)

    def defined(self, terms: list[Term], premises: Sequence[Fact], written_out: frozenset[str]) -> list[Term]:
        certain = [premise for premise in premises if not premise.supposed]
        for term in terms:
            self.deduction.require_defined([term], term.ahead, certain, written_out)
        return terms

    def use(self, use: Use, premises: Sequence[Fact], written_out: frozenset[str]) -> list[Fact]:
        """The conclusions of another statement, once its hypotheses are shown."""
        other = self.cited[use.id]
        if missing := [name for name, words in other.words if (name, words) not in self.statement.words]:
            raise Gap(f"{other.id} assumes {missing[0]!r}, and this claim does not.")
        reader, values = self.instance(other, dict(use.values), premises, written_out)
        needed = [fact(">", values[name], ZERO) for name, positive in other.variables if positive]
        needed += [reader.fact(comparison) for _, comparison in other.given]
        ahead = supposed = False
        if other.axioms.has_steps:  # its hypotheses speak of the whole run
            premises = [premise for premise in premises if not premise.supposed]
        else:  # it is used at one step, and holds at those at which the premises do
            ahead = any(premise.ahead for premise in premises) or any(value.ahead for value in values.values())
            supposed = any(premise.supposed for premise in premises)
        for goal in needed:
            try:
                self.deduction.require(replace(goal, ahead=goal.ahead or ahead), premises, written_out)
            except Gap as gap:
                raise Gap(f"a hypothesis of {other.id} is not shown: {gap}") from None
        shown = map(reader.fact, other.show)
        return [replace(each, ahead=each.ahead or ahead, supposed=supposed) for each in shown]

    def instance(
        self, other: Statement, chosen: dict[str, str], premises: Sequence[Fact], written_out: frozenset[str]
    ) -> tuple[Reader, dict[str, Term]]:
        """A reader of the other statement at the chosen values, and those values."""
        if other.domain not in ("scalars", self.statement.domain, *self.statement.axioms.borrows):
            citing = f"a proof over {self.statement.domain} cannot cite under this setting"
            raise Gap(f"{other.id} is over {other.domain}, which {citing}. A hypothesis may fix the loss instead.")
        variables, points = [name for name, _ in other.variables], list(other.axioms.points)
        if unknown := [name for name in chosen if name not in (*variables, *points)]:
            raise Gap(f"{other.id} has no variable {unknown[0]}. It has: {', '.join([*variables, *points]) or 'none'}.")
        formulas = [chosen.get(name, name) for name in (*variables, *points)]
        values = dict(zip((*variables, *points), self.terms(formulas, premises, written_out), strict=True))
        for name, value in values.items():
            own = other.axioms.coordinates[name] if name in points else ""
            if captured := sorted((value.indices | ({"t"} if value.ahead else set())) & other.indices - {*own}):
                raise Gap(f"{name} of {other.id} is the same for every {captured[0]}, and its value here is not.")
        moved = other.domain != self.statement.domain or any(name in chosen for name in points)
        at = {name: values[name] for name in points} if moved else None
        return Reader(other, {name: values[name] for name in variables}, at), values
