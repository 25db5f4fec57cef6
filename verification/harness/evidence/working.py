"""Writes a counterexample out for a reader with a pencil: the instance, and each value on the way to the two sides."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from lemmacheck.bounds.formula import Call, Expression, Name, Number, names, parse_expression
from lemmacheck.bounds.printing import latex, latex_name, text
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.balls.ball import Undecided, Undefined, precision
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.expectation import expectations
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.premises import bound_of
from lemmacheck.verification.harness.claims.rewriting import lookahead
from lemmacheck.verification.harness.claims.scope import MissingParameter, Scope, without_last_steps
from lemmacheck.verification.harness.claims.symbols import AXES
from lemmacheck.verification.harness.claims.written import MOST_NUMBERS, decimal, written_out
from lemmacheck.verification.harness.evidence.describe import definitions_in, measure_hypotheses, written_in_latex
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.smallest import small_draw
from lemmacheck.verification.harness.result import Result, Value, Working
from lemmacheck.verification.harness.witnesses import files
from lemmacheck.verification.harness.witnesses.entrywise import Place, value_at
from lemmacheck.verification.harness.witnesses.judge import judge, work

_BITS = 320
_MOST_WORK = 2000  # the product of the sizes of an instance that is still worked out
_SIDE_DIGITS = 12


def work_out(job: Job, result: Result) -> None:
    """The first witness. One that counts many draws cannot be followed by hand, so a small draw stands in for it."""
    witness = result.witnesses[0]
    for goal in (goal for goal in job.goals if not expectations(goal.conclusion, *goal.comparisons)):
        if witness.get("sampling"):
            if (values := small_draw(job, goal)) and (working := _in_balls(job, goal, values)):
                result.working = replace(working, is_a_draw=True)
                measure_hypotheses(result, goal, Scope.of(goal, values), "the draw that is worked out")
                return
        elif text(goal.show) == witness["show"]:
            result.working = _in_balls(job, goal, files.exactly(witness["instance"]))
            return


def _in_balls(job: Job, goal: Goal, values: Values) -> Working | None:
    """None for a large instance, and for one whose digits fail only as the rounding of other numbers."""
    if work(goal, values) > _MOST_WORK or (ruling := judge(goal, values)).outcome != "violated" or ruling.reading:
        return None
    try:
        with precision(_BITS, assume_ties=True):
            return _working(job, goal, Scope.of(goal, values, exact=True), ruling.place)
    except (Undecided, Undefined, MissingParameter):  # in a value that the refutation did not need
        return None


def work_out_member(job: Job, result: Result, goal: Goal, scope: Scope, label: str) -> None:
    """One member of a family that refutes a rate, in floats. `goal` has its hidden logarithms written out."""
    goal = job.goals[0] if job.claim.up_to == "1" else goal
    small, great = (scope.value(side) for side in goal.bound.sides)
    place = np.unravel_index((small / great).argmax(), np.broadcast_shapes(small.shape, great.shape))
    result.working = replace(_working(job, goal, scope, tuple(map(int, place))), member=label)


def _working(job: Job, goal: Goal, scope: Scope, place: Place) -> Working:
    written, bound = written_in_latex(job.reading), bound_of(goal.show)
    chain = _Chain(goal, scope, place, written, definitions_in(job.reading))
    assumed = [part.comparison for part in goal.given if part.hypothesis.known != "construction"]
    to_the_sides = chain.down_to([bound.left, bound.right], with_terms=True)
    of_hypotheses = chain.down_to([side for part in (goal.show, *assumed) for side in (part.left, part.right)])
    instance = {value.latex: value for value in (*chain.given, *(goal.domain.write_out or _parameters)(scope))}
    steps, further = ([each for each in part if each.latex not in instance] for part in (to_the_sides, of_hypotheses))
    left, right = (value_at(scope, side, place).digits(_SIDE_DIGITS) for side in (goal.bound.left, goal.bound.right))
    return Working(latex(bound, written), left, right, chain.at, [*instance.values()], steps, further)


def _parameters(scope: Scope) -> list[Value]:
    """Those that were read, as they are stored."""
    declared = scope.domain.parameters
    return [
        written_out(declared[name].latex or latex_name(name), entries[0], meaning=declared[name].meaning)
        for name, entries in scope.parameters.items()
        if name in declared
    ]


class _Chain:
    """Each value comes after those that it is computed from, and comes once."""

    def __init__(
        self, goal: Goal, scope: Scope, place: Place, written: Mapping[str, str], definitions: Mapping[str, str]
    ) -> None:
        self.goal, self.scope, self.place, self.written = goal, scope, place, written
        measured = {name: formula for name, formula in definitions.items() if name in goal.domain.symbols}
        self.definitions = {name: parse_expression(formula) for name, formula in measured.items()} | dict(goal.where)
        self.given: list[Value] = []  # the numbers that are part of the instance
        self._seen: set[Expression] = set()

    @property
    def at(self) -> dict[str, int]:
        """The step and the indices at which the conclusion fails."""
        first = {"t": self.goal.domain.first_step, "j": 1, "i": 1}
        return {axis: first[axis] + self.place[1 + AXES.index(axis)] for axis in self.goal.axes(self.goal.conclusion)}

    def down_to(self, sides: Sequence[Expression], with_terms: bool = False) -> list[Value]:
        found = []
        for side in sides:
            found += [value for node in self._parts(side) for value in self._measured(node)]
            for term in _summands(side) if with_terms else ():
                if term is not side and isinstance(term, Call) and term not in self._seen:
                    number = value_at(self.scope, self.goal.expand(term), self.place)
                    found.append(Value(latex(term, self.written), [[decimal(number)]]))
        return found

    def _parts(self, node: Expression) -> Iterator[Expression]:
        """Its names, and its calls of the domain's functions."""
        if isinstance(node, Number) or node in self._seen:
            return
        name = node.name if isinstance(node, Name) else node.op
        for argument in node.args if isinstance(node, Call) else ():
            yield from self._parts(argument)
        if isinstance(node, Name) and (definition := self.definitions.get(name)):
            inner = [definition] if name in self.goal.where else filter(self._is_a_number, map(Name, names(definition)))
            for part in (part for each in inner for part in self._parts(each)):
                if isinstance(part, Name) or part != definition:
                    yield part
        if name in (*self.goal.domain.symbols, *self.goal.where, *self.goal.free):
            self._seen.add(node)
            yield node

    def _is_a_number(self, node: Name) -> bool:
        """A symbol's definition may also name functions, and what only proofs know."""
        symbol = self.goal.domain.symbols.get(node.name)
        return symbol is not None and not symbol.arguments

    def _measured(self, node: Expression) -> list[Value]:
        goal, expanded = self.goal, self.goal.expand(node)
        try:
            values = without_last_steps(self.scope.value(expanded), lookahead(expanded))[0]
        except MissingParameter:  # which the witness did not need
            return []
        if node == Name("delta") and not float(values.flat[0]):  # below the smallest float
            return self._measured(Name(LOG_INV_DELTA))
        free = [axis for axis in AXES if values.shape[AXES.index(axis)] > 1]
        for axis in [axis for axis in free if axis in self.at]:
            if len(free) > 2 or values.size > MOST_NUMBERS or node == Name("t"):
                values = values.take([self.place[1 + AXES.index(axis)]], AXES.index(axis))
                free.remove(axis)
        name = node.name if isinstance(node, Name) else ""
        value = written_out(latex(node, self.written), np.asarray(values).squeeze(), "".join(free))
        if name in self.definitions:
            formula = latex(self.definitions[name], self.written)
            value.definition = "" if formula.replace(r" \, ", " ") == value.latex else formula
        elif name in goal.parameters or (name and goal.domain.symbols[name].before_draw):
            self.given.append(value)
            return []
        return [] if name == "t" else [value]


def _summands(node: Expression) -> list[Expression]:
    if isinstance(node, Call) and node.op in ("+", "-"):
        return [term for arg in node.args for term in _summands(arg)]
    return [node]
