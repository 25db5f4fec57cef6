"""Reads and validates a claim, into one goal per comparison that it concludes."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np

from lemmacheck.bounds.claim import Claim, Definition, Free, Hypothesis
from lemmacheck.bounds.formula import (
    CONNECTIVES,
    FUNCTIONS,
    OPERATORS,
    RELATIONS,
    Call,
    Expression,
    FormulaError,
    Name,
    Number,
    names,
    parse,
    parse_expression,
    substitute,
    walk,
)
from lemmacheck.bounds.printing import text
from lemmacheck.bounds.proof import words
from lemmacheck.verification.harness.balls.ball import Undecided, Undefined
from lemmacheck.verification.harness.claims.declaration import conclusions, tidied
from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.expectation import E
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.claims.premises import with_one_bound
from lemmacheck.verification.harness.claims.rewriting import ONE
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.variant import UNCHANGED, Variant

_RESEMBLANCE = 0.8  # difflib's ratio for two letters swapped in a word of five


def _uncitable(claim: Claim) -> Reading:
    raise ValueError(f"{claim.id} is cited by a claim that was read without the names of the domains. Use `check`.")


@dataclass(frozen=True)
class Reading:
    """A claim as the harness understands it. Its fields are in the forms that `tidied` gives them."""

    claim: Claim
    goals: Sequence[Goal]
    hypotheses: Sequence[Hypothesis]  # the domain's standing ones, then the claim's own
    definitions: Mapping[str, Definition]
    free: Mapping[str, Free]
    halves: Sequence[Reading] = ()
    cite: Callable[[Claim], Reading] = _uncitable  # reads a claim that its proof cites, under the same setting

    @property
    def domain(self) -> Domain:
        return self.goals[0].domain

    @property
    def setting(self) -> Variant:
        return self.goals[0].setting

    @property
    def in_words(self) -> list[Hypothesis]:
        """The hypotheses that no instance is checked against. The domain builds its own into every instance."""
        return [entry for entry in self.hypotheses if not entry.formula and entry not in self.domain.standing]


def read(claim: Claim, domain: Domain, setting: Variant = UNCHANGED, stored: bool = False) -> Reading:
    """Raises ValueError, with the remedy, for a claim that cannot be checked as declared.

    A `stored` statement was not typed, so it is not searched for slips of spelling.
    """
    claim = tidied(claim)
    shown = [
        (name, part)
        for name, formula in conclusions(claim)
        for whole in parse(formula)
        for part in with_one_bound(whole)
    ]
    hypotheses = _hypotheses(claim, domain, setting)
    given = tuple(Condition(entry, part) for entry in hypotheses if entry.formula for part in parse(entry.formula))

    _require_new_names(claim, domain)
    variables = {name: entry for name, entry in claim.free.items() if isinstance(entry, Free)}
    definitions = {name: entry for name, entry in domain.definitions.items() if name not in variables}
    definitions |= {name: entry for name, entry in claim.where.items() if isinstance(entry, Definition)}
    where = {name: parse_expression(entry.formula) for name, entry in definitions.items()}
    _require_no_circle(where)
    free: dict[str, Expression | None] = {name: parse_expression(entry.near) for name, entry in variables.items()}
    error_term = parse_expression(claim.error) if claim.error else None
    budget = _complement(parse_expression(claim.probability)) if claim.probability else None

    comparisons = [part for _, part in shown] + [part.comparison for part in given]
    written = [side for part in comparisons for side in (part.left, part.right)]
    written += [node for node in (error_term, budget, *free.values()) if node]
    written += [parse_expression(formula) for formula in _further_formulas(claim)]
    expanded = [substitute(node, where) for node in written]
    if domain.open:
        found = (part.name for node in expanded for part in walk(node) if isinstance(part, Name))
        free |= {name: None for name in found if name not in (*free, *domain.symbols, "pi")}
    for node in expanded:
        _require_known(node, domain, setting, [*free, *where])
    if not stored:
        _require_used(claim, names_through(written, where))

    whole = _whole_variables(claim, domain, free)
    goals = [Goal(domain, setting, given, part, where, free, name, error_term, budget, whole) for name, part in shown]
    _require_probability(claim, goals[0])
    return Reading(claim, goals, hypotheses, definitions, variables)


def names_through(nodes: Iterable[Expression], where: Mapping[str, Expression]) -> list[str]:
    """The names that the formulas use, then those that the definitions of these use, and so on."""
    used = names(*nodes)
    for name in used:  # grows as it is read
        if name in where:
            used += [inner for inner in names(where[name]) if inner not in used]
    return used


def _further_formulas(claim: Claim) -> list[str]:
    law = claim.law
    of_the_law = [law.trials, law.p, law.times, law.copies] if law else []
    return [*of_the_law, *claim.trivial.values(), *filter(None, [claim.up_to])]


def _hypotheses(claim: Claim, domain: Domain, setting: Variant) -> list[Hypothesis]:
    dropped = [_standing(entry, domain) for entry in claim.without]
    standing = [entry for entry in domain.standing if entry not in dropped]
    own = [entry for entry in claim.given if isinstance(entry, Hypothesis)]
    return [entry for entry in dict.fromkeys(standing + own) if not setting.waives(entry)]


def _standing(entry: Hypothesis | str, domain: Domain) -> Hypothesis:
    """The standing hypothesis that an entry of `without` means."""
    name = entry if isinstance(entry, str) else entry.name
    meant = next((known for known in domain.standing if entry in (known, known.name)), None)
    if meant and meant.formula:
        return meant
    problem = "is built into every instance, so it cannot be dropped" if meant else "is no standing hypothesis"
    droppable = " and ".join(repr(known.name) for known in domain.standing if known.formula)
    remedy = f"Only {droppable} can be dropped." if droppable else "Remove `without`."
    raise ValueError(f"`without` holds {name!r}, which over {domain.name} {problem}. {remedy}")


def _require_new_names(claim: Claim, domain: Domain) -> None:
    for name in (*claim.free, *claim.where):
        if name in (*domain.symbols, *FUNCTIONS, "pi") or (name in claim.free and name in domain.parameters):
            raise ValueError(f"{name!r} already has a meaning over {domain.name}. Choose another name.")
        if name in claim.free and name in claim.where:
            raise ValueError(f"{name!r} is both in `free` and in `where`. Keep it in one.")
        if not _is_name(name):
            raise ValueError(f"A formula cannot use {name!r} as a name. Write one such as C_1 or eta_max.")


def _is_name(name: str) -> bool:
    try:
        return parse_expression(name) == Name(name)
    except FormulaError:
        return False


def _require_no_circle(where: Mapping[str, Expression]) -> None:
    try:
        TopologicalSorter({name: names(formula) for name, formula in where.items()}).prepare()
    except CycleError as error:
        raise ValueError(f"The definitions {' -> '.join(error.args[1])} are circular. Break the circle.") from None


def _require_known(node: Expression, domain: Domain, setting: Variant, own: Sequence[str]) -> None:
    for part in walk(node):
        if isinstance(part, Number) or part == Name("pi"):
            continue
        name, count = (part.name, 0) if isinstance(part, Name) else (part.op, len(part.args))
        if count and name in (*OPERATORS, *FUNCTIONS, *RELATIONS, *CONNECTIVES):
            continue
        if name not in domain.symbols and name not in own:
            close = difflib.get_close_matches(name, [*domain.symbols, *own, *FUNCTIONS], n=3)
            guess = f"Did you mean {' or '.join(close)}? " if close else ""
            guess = f"{domain.lacking[name]}. " if name in domain.lacking else guess
            if name == E and count:
                raise ValueError(f"E(...) is an expectation, but nothing is random over {domain.name}. Pass random=.")
            command = f"lemmacheck symbols {domain.name}" + (
                " --checker FILE.py" if domain.custom or setting.own else ""
            )
            raise ValueError(
                f"{name!r} is not a symbol over {domain.name}. {guess}"
                f"`{command}` lists them; `where=` and `free=` add your own."
            )
        expected = domain.symbols[name].arguments if name in domain.symbols else 0
        if count != expected:
            raise ValueError(f"{name} takes {expected} argument(s), but is written as {text(part)}. Products need *.")


def _require_used(claim: Claim, used: Collection[str]) -> None:
    """Claims share their definitions, so one may go unused. If it resembles a name in use, it was meant for that.

    Names that differ in their first letter or their digits, such as C_R and C_R2, are meant to differ.
    """

    def spelling(name: str) -> str:
        return name.casefold().replace("_", "")

    def marks(name: str) -> list[str]:
        return [spelling(name)[:1], *filter(str.isdigit, name)]

    declared = [*claim.where, *claim.free]
    for name in (name for name in declared if name not in (*used, *words(claim.proof))):
        others = {spelling(other): other for other in used if other not in declared and marks(other) == marks(name)}
        if close := difflib.get_close_matches(spelling(name), others, n=1, cutoff=_RESEMBLANCE):
            raise ValueError(
                f"Nothing uses {name!r}, which {claim.id} declares, but it uses {others[close[0]]!r}. "
                "Correct the spelling, or remove it."
            )


def _whole_variables(claim: Claim, domain: Domain, variables: Collection[str]) -> tuple[str, ...]:
    """The domain's own counts and steps are whole already."""
    for name in claim.integers:
        symbol = domain.symbols.get(name)
        if name not in variables and not (symbol and (symbol.is_count or name == "t")):
            listed = ", ".join(variables) or "none"
            raise ValueError(
                f"`integers` holds {name!r}, which is no variable of {claim.id}. Its variables are: {listed}."
            )
    return tuple(name for name in claim.integers if name in variables)


def _require_probability(claim: Claim, goal: Goal) -> None:
    if goal.budget is None or names(budget := goal.expand(goal.budget)):
        return
    try:
        with np.errstate(all="ignore"):
            in_range = 0 <= Scope.of(goal, {}, exact=True).value(budget).item() < 1
    except (Undefined, Undecided):
        in_range = False
    if not in_range:
        raise ValueError(f"`probability` is {claim.probability}, which is not in (0, 1]. Write 95% as '0.95'.")


def _complement(probability: Expression) -> Expression:
    match probability:
        case Call("-", (Number(one), rest)) if one == 1:
            return rest
    return Call("-", (ONE, probability))
