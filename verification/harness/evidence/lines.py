"""Tries the lines of a proof on instances, as conclusions under the claim's own hypotheses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lemmacheck.bounds.formula import Call, Comparison, FormulaError, Name, parse, substitute, walk
from lemmacheck.verification.harness.claims.domain import Examples, FullSize
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import Reading
from lemmacheck.verification.harness.claims.rewriting import ZERO, lookahead
from lemmacheck.verification.harness.claims.symbols import AXES, Symbol
from lemmacheck.verification.harness.evidence.certain import look_for_violations
from lemmacheck.verification.harness.evidence.coordinates import sides_of
from lemmacheck.verification.harness.evidence.describe import restate
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.proofs.citing import statement_of, symbols_in_proof
from lemmacheck.verification.harness.proofs.reading import Reader
from lemmacheck.verification.harness.proofs.terms import POINTWISE, Gap
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.witnesses.judge import work

MOST_WORK = 100_000  # the product of the sizes of a full-size run that is written out index by index
_ENOUGH_INSTANCES, _MORE = 100, 8  # a fault of the kernel would show on many
Lines = Sequence[tuple[str, Comparison]]  # each comparison with the name of its line


class Tried(NamedTuple):
    results: list[Result]  # for the lines that the engine measures and for those with coordinates, where there are any
    too_large: list[str]  # the full-size runs on which the latter were left out

    def with_verdict(self, *verdicts: str) -> Result | None:
        return next((result for result in self.results if result.verdict in verdicts), None)


def try_lines(job: Job, formulas: Sequence[tuple[str, str]], on: Examples | None) -> Tried:
    """Each formula comes after the name of its line."""
    lines = [(name, part) for name, formula in formulas for part in comparisons_in(job.reading, formula)]
    plain = [line for line in lines if _is_measured(job.reading, line[1])]
    indexed = [line for line in lines if line not in plain]
    source = on or job.reading.domain.ordinary
    examples = [each for each in source(job.seed, job.effort) if each.suits(job.goals[0])] if source else []
    results = [_search(job, _as_goals(job.goals[0], plain), examples)] if plain else []
    if not indexed:
        return Tried(results, [])
    small = [example for example in examples if _is_small(job, example)]
    results.append(_search(job, _by_index(job.reading, indexed), small))
    return Tried(results, [example.label for example in examples if all(example is not each for each in small)])


def comparisons_in(reading: Reading, formula: str) -> tuple[Comparison, ...]:
    """None if the formula cannot be evaluated, as with a misspelt name."""
    try:
        comparisons = parse(formula)
        for comparison in comparisons:
            if not _is_measured(reading, comparison):
                Reader(statement_of(reading)).fact(comparison)
    except (FormulaError, Gap):
        return ()
    return comparisons


def _is_measured(reading: Reading, comparison: Comparison) -> bool:
    goal, symbols = reading.goals[0], symbols_in_proof(reading)
    arities = {name: symbol.arguments for name, symbol in symbols.items()} | dict.fromkeys([*goal.free, "pi"], 0)
    return all(
        arities.get(part.name) == 0 if isinstance(part, Name) else arities.get(part.op) == len(part.args)
        for part in walk(comparison.map(lambda side: substitute(side, goal.where)))
        if isinstance(part, Name) or (isinstance(part, Call) and part.op not in POINTWISE)
    )


def _is_small(job: Job, example: FullSize) -> bool:
    values = example.confirmable(example.scope(job.goals[0], job.seed))
    return values is not None and work(job.goals[0], values) <= MOST_WORK


def _as_goals(first: Goal, lines: Lines) -> list[Goal]:
    return [replace(first, show=part, name=name, error=None) for name, part in lines]


def _by_index(reading: Reading, lines: Lines) -> list[Goal]:
    """Over the domain with two more symbols for each line: its sides."""
    first, reader = reading.goals[0], Reader(statement_of(reading))
    own = {*symbols_in_proof(reading), *first.free}
    symbols: dict[str, Symbol] = {}
    restated = []
    for place, (name, part) in enumerate(lines, 1):
        fact, line = reader.fact(part), first.expand_comparison(part)
        per = "".join(axis for axis in AXES if axis in fact.left.indices | fact.right.indices)
        left, right = Name(f"left_side_{place}"), Name(f"right_side_{place}")
        symbols[left.name], symbols[right.name] = sides_of(line, per, reader.axioms, own)
        but_for_the_last_step = Call("+", (right, Call("next", (ZERO,))))
        restated.append((name, Comparison(line.op, left, but_for_the_last_step if lookahead(line) else right)))
    domain = replace(first.domain, symbols={**first.domain.symbols, **symbols})
    return _as_goals(replace(first, domain=domain), restated)


def _search(job: Job, goals: Sequence[Goal], examples: Sequence[FullSize]) -> Result:
    """With more of the claim's budget, if this share of it hardly meets the hypotheses."""
    reading = replace(job.reading, claim=replace(job.claim, trivial={}), goals=goals)
    look_for_violations(replace(job, reading=reading, witnesses=()), result := restate(reading), lambda *_: examples)
    if result.verdict != "refuted" and result.instances < _ENOUGH_INSTANCES and job.share < 1:
        return _search(replace(job, share=min(_MORE * job.share, 1)), goals, examples)
    return result
