"""The names that formulas may use, and how each is measured."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np

from lemmacheck.bounds.printing import latex_name
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.arrays import from_user

if TYPE_CHECKING:
    from lemmacheck.verification.harness.claims.scope import Scope

AXES = "tji"  # after the batch axis, in every measured array: the step, and two indices of the domain's choice
UNIT = 1e-13  # of round-off: some hundred units in the last place, for errors that add up along a run
View = TypeVar("View")


@dataclass(frozen=True, eq=False)
class Symbol:
    """`measure(scope, *arguments)` gives an array (batch, t, j, i), of floats or balls.

    `per` lists the axes that it varies along, and `reduces` those of its argument that it removes.
    """

    latex: str
    meaning: str
    measure: Callable[..., Numbers]
    per: str = ""
    arguments: int = 0
    reduces: str = ""
    cancelled: Callable[[Scope], Numbers] | None = None  # the size of the terms that may cancel inside it
    inherited: Callable[[Scope], Numbers] | None = None  # its relative error from earlier steps, at worst, in UNITs
    increasing: bool = False  # in its argument, so that a constant there has a stronger direction
    passes_on_error: bool = False  # a relative error in its value is at most the absolute error of its argument
    cost: float = 1.0  # how many times dearer it makes an instance
    added_cost: Callable[[Mapping[str, int]], float] | None = None  # at given sizes, if it outgrows the instance
    most: Mapping[str, int] = field(default_factory=dict)  # sizes beyond which it cannot be computed
    custom: bool = False  # defined by a user, so a witness needs their file
    before_draw: bool = False  # known before anything random is drawn
    is_count: bool = False  # a whole number >= 1 that says how large an instance is


def on_axes(values: Numbers, per: str) -> Numbers:
    """From (batch, t or 1, then j and i as `per` has them) to (batch, t, j, i)."""
    sizes = iter(values.shape[2:])
    return values.reshape(*values.shape[:2], *(next(sizes) if axis in per else 1 for axis in "ji"))


def parameter_symbol(name: str, latex: str, meaning: str, per: str = "") -> Symbol:
    """The symbol for a number that is part of the instance, or for the entries of an array along `per`."""

    def measure(scope: Scope) -> Numbers:
        return on_axes(scope[name][:, None], per) * 1.0

    return Symbol(latex or latex_name(name), meaning, measure, per)


def length_symbol(size: str, meaning: str) -> Symbol:
    """The symbol for the length of an axis."""

    def measure(scope: Scope) -> Numbers:
        return scope.constant([[[[scope.length(size)]]]])

    return Symbol(latex_name(size), meaning, measure, before_draw=True, is_count=True)


def quantity(function: Callable[[View], Numbers], *, per: str = "", latex: str = "", meaning: str = "") -> Symbol:
    """A symbol of your own domain. `function` gets the domain's view, and gives an array (batch, *per).

    `per` holds those of the letters t, j and i that it varies along, in this order.
    """
    if per != "".join(axis for axis in AXES if axis in per):
        raise ValueError(f"per is {per!r}; pass some of the letters t, j and i, in this order.")
    name = function.__name__

    def measure(scope: Scope) -> Numbers:
        values = from_user(name, lambda: function(cast(View, scope.view)), scope.exact)
        expected = (scope.size, *map(scope.index_length, per))
        if values.shape != expected:
            raise ValueError(
                f"{name} has shape {values.shape} where {expected} is needed. "
                f"Keep the batch as the first axis, and declare each further one with per= (now {per!r})."
            )
        return on_axes(values if "t" in per else values[:, np.newaxis], per)

    described = meaning or (inspect.getdoc(function) or "a measured quantity").splitlines()[0]
    return Symbol(latex, described, measure, per, cancelled=_largest_input, custom=True)


def _largest_input(scope: Scope) -> Numbers:
    """A guess at the size of the terms inside a user's function: the square of its largest parameter, or 1."""
    largest = [abs(1.0 * values).reshape(scope.size, -1).max(1, initial=1) for values in scope.parameters.values()]
    return np.max([np.ones(scope.size), *largest], axis=0).reshape(-1, 1, 1, 1) ** 2
