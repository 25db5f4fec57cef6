"""Solves an abstraction, and adds the facts that each model breaks, until no model is left or one is accepted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import z3

from lemmacheck.bounds.formula import Comparison, names, negation
from lemmacheck.verification.harness.prover.abstraction import Abstraction
from lemmacheck.verification.harness.prover.definedness import requirements
from lemmacheck.verification.harness.prover.refinement import Refiner
from lemmacheck.verification.harness.prover.solver import Model, Solver, Unsettled, approximate

ROUNDS = 40  # of adding facts
FEW_ROUNDS = 8  # for a side question
Found = TypeVar("Found")


@dataclass
class Reasoner:
    """The z3 context of one statement, so that earlier ones cannot steer z3, and the facts that its proofs used."""

    context: z3.Context = field(default_factory=z3.Context)
    trusted: list[str] = field(default_factory=list)

    def find(self, problem: Abstraction, accept: Callable[[Model], Found | None], rounds: int = ROUNDS) -> Found | None:
        """What `accept` makes of a model, or None if the problem has no real solution. May raise Unsettled."""
        refiner, clauses, trusted = Refiner(problem), list(problem.clauses), list(problem.trusted)
        solver = Solver(problem.ring, self.context, patience=rounds * 2 // 3, whole=problem.whole)
        for _ in range(rounds):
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
            return self.find(Abstraction(comparisons, names(*comparisons)), lambda model: None, FEW_ROUNDS) is None
        except Unsettled:
            return False

    def proves(self, given: Sequence[Comparison], conclusion: Comparison) -> bool:
        """Whether a short attempt shows that the conclusion is defined and true wherever the hypotheses hold."""
        failures = [failure for requirement in requirements(conclusion, ()) for failure in requirement.failures]
        return all(self.impossible([*given, *way]) for way in [(negation(conclusion),), *failures])
