"""Reads and validates a claim, into one goal per comparison that it concludes."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from lemmacheck.bounds import Claim, Definition, Free, Hypothesis
from lemmacheck.bounds.formula import (
    FUNCTIONS,
    OPERATORS,
    Call,
    Expression,
    FormulaError,
    Name,
    Number,
    names,
    parse,
    parse_expression,
    refuse_unevaluated,
    substitute,
    walk,
)
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.claims.rewriting import ONE
from lemmacheck.verification.models.built_in import find
from lemmacheck.verification.models.setting import PAPER, Setting


def hypotheses(claim: Claim, domain: Domain, setting: Setting = PAPER) -> list[Hypothesis]:
    """The claim's own, after the domain's standing ones. A setting's loss replaces what is assumed about the loss."""
    given = [claim.given] if isinstance(claim.given, str | Hypothesis) else list(claim.given)
    for entry in given:
        if not isinstance(entry, str | Hypothesis):
            raise ValueError(f"`given` holds {entry!r}. Write each hypothesis as text, such as 'eta <= 1/L'.")
        if isinstance(entry, Hypothesis) and not (entry.formula or entry.words) and _is_formula(entry.name):
            raise ValueError(f"Hypothesis({entry.name!r}) has only a name, so it binds nothing. Pass the text alone.")
    own = [Hypothesis(entry, entry) if isinstance(entry, str) else entry for entry in given]
    every = dict.fromkeys([entry for entry in domain.standing if entry not in claim.without] + own)
    return [entry for entry in every if not (setting.loss and _about_the_loss(entry))]


def _is_formula(words: str) -> bool:
    try:
        return bool(parse(words))
    except FormulaError:
        return False


def _about_the_loss(hypothesis: Hypothesis) -> bool:
    used = names(*parse(hypothesis.formula)) if hypothesis.formula else []
    return hypothesis.known == "construction" and bool({"L_tilde", "loss_kind"} & {*used})


def definitions(claim: Claim, domain: Domain) -> dict[str, Definition]:
    own = {name: Definition(entry) if isinstance(entry, str) else entry for name, entry in claim.where.items()}
    return {name: entry for name, entry in domain.definitions.items() if name not in claim.free} | own


def read(claim: Claim, setting: Setting = PAPER) -> list[Goal]:
    """Raises ValueError, with the remedy, for a claim that cannot be checked as declared."""
    domain = find(claim.over)
    shown = claim.show if isinstance(claim.show, Mapping) else {"": claim.show}
    if not shown or not all(isinstance(formula, str) and formula.strip() for formula in shown.values()):
        raise ValueError(f"{claim.id} has no conclusion. Give it one as text, such as show='drift <= 1'.")
    conclusions = [(name, part) for name, formula in shown.items() for part in parse(formula)]
    given = tuple(
        Condition(entry, part)
        for entry in hypotheses(claim, domain, setting)
        for part in (parse(entry.formula) if entry.formula else ())
    )
    where = {name: parse_expression(entry.formula) for name, entry in definitions(claim, domain).items()}
    try:
        TopologicalSorter({name: names(formula) for name, formula in where.items()}).prepare()
    except CycleError as error:
        raise ValueError(f"The definitions {' -> '.join(error.args[1])} are circular. Break the circle.") from None
    for name in (*claim.free, *claim.where):
        if name in domain.symbols or name in FUNCTIONS or name == "pi":
            raise ValueError(f"{name!r} already has a meaning over {domain.name}. Choose another name.")
    free: dict[str, Expression | None] = {
        name: parse_expression(entry.near if isinstance(entry, Free) else entry) for name, entry in claim.free.items()
    }
    error_term = parse_expression(claim.error) if claim.error else None
    budget = _complement(parse_expression(claim.probability)) if claim.probability else None

    written = [part for _, part in conclusions] + [part.comparison for part in given]
    other = [node for node in (error_term, budget, *free.values()) if node]
    if claim.law:
        other += map(parse_expression, (claim.law.trials, claim.law.p, claim.law.times, claim.law.copies))
    used = [substitute(node, where) for node in [side for part in written for side in (part.left, part.right)] + other]
    if domain.open:
        variables = (part.name for node in used for part in walk(node) if isinstance(part, Name))
        free |= {name: None for name in variables if name not in (*free, *domain.symbols, "pi")}
    for node in used:
        _require_known(node, domain, [*free], [*where])
    return [Goal(domain, setting, given, part, where, free, name, error_term, budget) for name, part in conclusions]


def _require_known(node: Expression, domain: Domain, free: list[str], defined: list[str]) -> None:
    refuse_unevaluated(node)
    for part in walk(node):
        if isinstance(part, Number) or part == Name("pi"):
            continue
        name, count = (part.name, 0) if isinstance(part, Name) else (part.op, len(part.args))
        if count and (name in OPERATORS or name in FUNCTIONS):
            continue
        if name not in domain.symbols and name not in free + defined:
            close = difflib.get_close_matches(name, [*domain.symbols, *free, *defined, *FUNCTIONS], n=3)
            raise ValueError(
                f"{name!r} is not a symbol over {domain.name}. "
                + (f"Did you mean {' or '.join(close)}? " if close else "")
                + f"`lemmacheck symbols {domain.name}` lists them; `where=` and `free=` add your own."
            )
        if count != (expected := domain.symbols[name].arguments if name in domain.symbols else 0):
            raise ValueError(f"{name} takes {expected} argument(s), but is written as {text(part)}. Products need *.")


def _complement(probability: Expression) -> Expression:
    match probability:
        case Call("-", (Number(one), rest)) if one == 1:
            return rest
    return Call("-", (ONE, probability))
