"""What a domain is made of."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lemmacheck.bounds import Definition, Hypothesis
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.models.setting import Setting

AXES = "tji"  # after the batch axis, in every measured array: step, row, input
OVER_TIME = ("mean_t", "mean_until", "max_t", "min_t", "first", "last")  # the functions that remove the axis t


@dataclass(frozen=True)
class Symbol:
    """A name that formulas may use. `measure(scope, *arguments)` gives an array (batch, t, j, i), of floats or balls.

    `per` lists the axes that it varies along, and `reduces` those of its argument that it removes.
    """

    latex: str
    meaning: str
    measure: Callable[..., Any]
    per: str = ""
    arguments: int = 0
    reduces: str = ""
    size: Any = None  # size(scope): the size of the terms that may cancel inside it, where any do
    costly: bool = False  # its cost grows steeply with the size of an instance
    custom: bool = False  # defined by a user, so a witness needs their file


@dataclass(frozen=True)
class Space:
    """Instances of one shape. `draw[name](genes, scope)` gives one parameter of each: an array (batch, ...)."""

    draw: Mapping[str, Callable[[Genes, Any], Any]]
    kind: str = ""  # the kind of W1, where there is one
    cost: float = 1.0  # of one evaluation, relative to a tiny instance
    run_cost: float = 0.0  # the part of that which only a claim about the run pays
    draws: int = 1  # for a probability claim, how many random instances stand behind one set of genes
    sizes: Mapping[str, int] = field(default_factory=dict)  # the symbols that this shape fixes, such as T
    resized: Any = None  # resized(sizes) is the same space at other sizes


@dataclass(frozen=True, eq=False)
class Domain:
    """A family of instances. `engine(scope)` and `confirmer(scope)` build what its symbols measure.

    An equality among the hypotheses is met by solving it for a free variable, or for one of the parameters in
    `solvable`. An instance is legal only if its parameters in `positive` are.
    """

    name: str
    about: str
    symbols: dict[str, Symbol]
    spaces: Callable[[Setting], Sequence[Space]]
    engine: Callable[[Any], Any] = lambda scope: None
    confirmer: Callable[[Any], Any] = lambda scope: None
    standing: Sequence[Hypothesis] = ()
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    solvable: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    steps: str = "t = 1..T+1"
    first_step: int = 1
    open: bool = False  # any other name is a real variable


def parameter(name: str, latex: str, meaning: str) -> Symbol:
    """The symbol for a number that is part of the instance."""
    return Symbol(latex, meaning, lambda scope: scope.number(name))


def on_axes(values: Any, per: str) -> Any:
    """From (batch, t or 1, then j and i as `per` has them) to (batch, t, j, i)."""
    sizes = iter(values.shape[2:])
    return values.reshape(*values.shape[:2], *(next(sizes) if axis in per else 1 for axis in "ji"))
