"""What an instance is made of: parameters, and the sizes that shape them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from lemmacheck.bounds.formula import Expression, Name, Number, names, parse_expression
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.ball import OPERATIONS, Ball
from lemmacheck.verification.harness.claims.genes import Genes

if TYPE_CHECKING:
    from lemmacheck.verification.harness.claims.scope import Scope

Draw = Callable[[Genes, "Scope"], Numbers]  # how the search chooses a parameter: an array (batch, ...)
RandomDraw = Callable[[np.random.Generator, "Scope"], Numbers]  # how chance does
Sizes = Mapping[str, int]
STEPS = "T"  # the size that counts the steps of a run
MOST_ENTRIES, MOST_STEPS = 128, 10_000
MAX_WORK = 3_000_000  # the product of an instance's sizes that ball arithmetic gets through in about a minute


@dataclass(frozen=True)
class Size:
    """A whole number that shapes an instance: the length of an axis, or the number of steps if it is named T."""

    meaning: str
    _: KW_ONLY
    least: int = 1
    most: int = 0  # the search goes no further; by default 128, or 10,000 for the steps T
    multiple_of: int = 1
    limit: int = MAX_WORK  # a witness with a larger one is refused
    index: str = ""  # "j" or "i", if formulas run along this axis
    each: str = "index"  # what one entry along it is called
    counted: bool = False  # an entry stands for several equal ones, so formulas see neither its length nor plain sums
    in_a_draw: bool = True  # whether the arrays of one random draw grow with it
    follows: bool = False  # from the other sizes, so that the search does not choose it
    degree: int = 1  # the work on an instance grows as this power of it
    is_free: bool = False  # no array and no loop grows with it, so it adds nothing to the cost of an instance

    @property
    def choices(self) -> range:
        return range(self.multiple_of * math.ceil(self.least / self.multiple_of), self.most + 1, self.multiple_of)


@dataclass(frozen=True)
class Parameter:
    """A number or an array that is part of an instance, with its legal values. docs/domains.md describes each field."""

    meaning: str = ""  # with one, formulas can name it
    _: KW_ONLY
    latex: str = ""
    axes: Sequence[str] = ()  # each the name of a size, or a formula in them such as "2*pairs"
    positive: bool = False
    least: float | None = None
    most: float | None = None
    multiple_of: int | None = None
    among: Sequence[float] = ()
    draw: Draw | None = None
    random: RandomDraw | None = None
    names_cases: bool = False  # its values stand for cases, so the search tries none between those that it draws
    is_width: bool = False  # results report how large it got, and plot the tightness against it
    auxiliary: bool = False  # only statements speak of it, so a proof may choose it
    in_constants: bool = False  # a hidden constant may depend on it

    @property
    def solvable(self) -> bool:
        """Whether an equality among the hypotheses may be solved for it."""
        return not (self.axes or self.multiple_of or self.among or self.random)

    def bounds(self, name: str) -> list[str]:
        """Its range, as formulas."""
        limits = {">": 0 if self.positive else None, ">=": self.least, "<=": self.most}
        return [f"{name} {relation} {limit}" for relation, limit in limits.items() if limit is not None]

    def broken_rule(self, value: Ball) -> str:
        """What one of its entries must be and is not; empty for a legal one."""
        if self.positive and not value > 0:
            return "positive"
        if self.least is not None and not value >= Ball(self.least):
            return f"at least {self.least:g}"
        if self.most is not None and not value <= Ball(self.most):
            return f"at most {self.most:g}"
        if self.multiple_of and not (value / self.multiple_of).is_whole:
            return {1: "whole", 2: "even"}.get(self.multiple_of, f"a multiple of {self.multiple_of}")
        if self.among and not any(value == Ball(option) for option in self.among):
            return f"one of {', '.join(map(str, self.among))}"
        return ""


def axis_length(axis: str, length_of: Callable[[str], int]) -> int:
    """The length of an axis such as "2*pairs", given those of the plain ones."""

    def value(node: Expression) -> Ball:
        if isinstance(node, Number):
            return Ball(node.value)
        if isinstance(node, Name):
            return Ball(Fraction(length_of(node.name)))
        return OPERATIONS[node.op](*map(value, node.args))

    return value(parse_expression(axis)).floor()


def axis_names(axis: str) -> list[str]:
    return names(parse_expression(axis))
