"""Solves an abstraction, and adds the facts that each model breaks, until no model is left or one is accepted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import z3

from lemmacheck.bounds.formula import Comparison, names, negation
from lemmacheck.verification.harness.prover.abstraction import Abstraction
from lemmacheck.verification.harness.prover.definedness import requirements
from lemmacheck.verification.harness.prover.refinement import Refiner
from lemmacheck.verification.harness.prover.solver import Model, Solver, Unsettled, approximate


class Effort(NamedTuple):
    rounds: int  # of adding facts
    patience: int  # how many of z3's attempts may fail


# Tuned on tests/prover/statements.toml, all of which USUAL settles.
BRIEF = Effort(8, 5)  # for a side question
USUAL = Effort(16, 5)
FULL = Effort(40, 26)

Found = TypeVar("Found")


@dataclass
class Reasoner:
    """The z3 context of one statement, so that earlier ones cannot steer z3, and the facts that its proofs used."""

    context: z3.Context = field(default_factory=z3.Context)
    trusted: list[str] = field(default_factory=list)

    def find(
        self, problem: Abstraction, accept: Callable[[Model], Found | None], effort: Effort = FULL
    ) -> Found | None:
        """What `accept` makes of a model, or None if the problem has no real solution. May raise Unsettled."""
        refiner, clauses, trusted = Refiner(problem), list(problem.clauses), list(problem.trusted)
        solver = Solver(problem.ring, self.context, effort.patience, problem.whole)
        for _ in range(effort.rounds):
            model = (problem.preferred and solver.solve(clauses + problem.preferred)) or solver.solve(clauses)
            if model is None:
                self.trusted += trusted
                return None
            if (found := accept(model)) is not None:
                return found
            lemmas = refiner.broken(list(map(approximate, model)))
            if not lemmas:
                break
            for lemma in lemmas:
                clauses += lemma.clauses
                trusted += lemma.trusted
        raise Unsettled("the known facts about exp, log, erf, arccos and pi do not settle it")

    def impossible(self, comparisons: Sequence[Comparison]) -> bool:
        """Whether a short attempt shows that comparisons with no logic are nowhere all true."""
        try:
            return self.find(Abstraction(comparisons, names(*comparisons)), lambda model: None, BRIEF) is None
        except Unsettled:
            return False

    def proves(self, given: Sequence[Comparison], conclusion: Comparison) -> bool:
        """Whether a short attempt shows that the conclusion is defined and true wherever the hypotheses hold."""
        failures = [failure for requirement in requirements(conclusion, ()) for failure in requirement.failures]
        return all(self.impossible([*given, *way]) for way in [(negation(conclusion),), *failures])
