"""A network given by its matrices and its output (docs/models.md)."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Protocol

import numpy as np

from lemmacheck.bounds.formula import FormulaError, names, parse_expression
from lemmacheck.verification.harness.arrays import Floats, Numbers

SIZES = ("m", "d", "k")  # the width, the input dimension, and the number of outputs
_TAKEN = (
    "star",
    "prime",
    "reach",
    "rows",
    "counts",
)  # as the end of a symbol or of a parameter, these mean something else
Matrices = Mapping[str, Numbers]  # by layer, each (..., rows, columns)


class Sigma(Protocol):
    """The setting's activation, on each entry."""

    def __call__(self, preactivations: Numbers) -> Numbers: ...

    def slope(self, preactivations: Numbers) -> Numbers: ...


@dataclass(frozen=True)
class Matrix:
    """One layer's weights. `rows`, `columns` and `scale` are numbers, or formulas in m, d and k."""

    rows: str | int
    columns: str | int
    _: KW_ONLY
    scale: str | float = 1  # the network multiplies the weights by it
    trained: bool = True
    among: Sequence[float] = ()  # the only values that an entry may start at, each equally likely
    draw: Callable[[np.random.Generator, tuple[int, ...]], Floats] | None = None  # standard normal by default
    twins: int = 0  # under symmetric initialisation, the second half of the rows is the first half times this


@dataclass(frozen=True, eq=False)
class Architecture:
    """`output(w, x, sigma)` maps the scaled matrices and the inputs (..., d, n) to the outputs (..., k, n).

    `gradient(w, x, sigma, pull)` gives the gradient of sum(pull * output) in each trained matrix of w. Without it,
    autograd does. `kernel(x, setting)` is the Gram matrix at infinite width, (..., n, n).
    """

    name: str
    layers: Mapping[str, Matrix]
    output: Callable[[Matrices, Numbers, Sigma], Numbers]
    _: KW_ONLY
    gradient: Callable[[Matrices, Numbers, Sigma, Numbers], Matrices] | None = None
    kernel: Callable[..., Numbers] | None = None
    about: str = ""  # for its pages: what it is, in words
    latex: str = ""  # and the right side of Phi(W; x) = ...

    def __post_init__(self) -> None:
        if problem := next(self._problems(), None):
            raise ValueError(f"The architecture {self.name!r} {problem}")

    def __repr__(self) -> str:
        return f"Architecture({self.name!r})"

    @property
    def trained(self) -> list[str]:
        return [name for name, layer in self.layers.items() if layer.trained]

    def _problems(self) -> Iterator[str]:
        if not isinstance(self.name, str) or not re.fullmatch(r"[\w-]+", self.name):
            yield "needs a name of letters, digits, _ and -."
        if not isinstance(self.layers, Mapping) or not all(isinstance(each, Matrix) for each in self.layers.values()):
            yield "needs as `layers` a dictionary from names to Matrix(rows, columns)."
        if not callable(self.output):
            yield "needs as `output` a function of (w, x, sigma)."
        if not self.trained:
            yield "has no trained layer."
        for name, layer in self.layers.items():
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", str(name)) or name in _TAKEN:
                yield f"cannot use {name!r} in symbols such as grad_norm_{name}. Choose letters and digits."
            if not all(_is_in_sizes(str(formula)) for formula in (layer.rows, layer.columns, layer.scale)):
                yield f"needs as the rows, columns and scale of {name} numbers, or formulas in m, d and k."
            if layer.twins not in (-1, 0, 1):
                yield f"gives {name} twins={layer.twins!r}; pass 1, -1 or 0."
            if layer.among and layer.draw:
                yield f"gives {name} both `among` and `draw`. Keep one."


def _is_in_sizes(formula: str) -> bool:
    try:
        return {*names(parse_expression(formula))} <= {*SIZES}
    except FormulaError:
        return False
