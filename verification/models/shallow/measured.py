"""Quantities that users add to the vocabulary."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import FUNCTIONS
from lemmacheck.bounds.printing import latex_name
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.models.built_in import OF_NETWORKS
from lemmacheck.verification.models.shallow import domains as networks
from lemmacheck.verification.models.shallow.quantities import Quantity
from lemmacheck.verification.models.shallow.state import State

Function = Callable[[State], Any]
SHAPE_REMEDY = (
    "Keep the two leading axes (instance, step): reduce with axis=-1 or with the state's mean, total and norm, and "
    "declare what remains with per=."
)


@dataclass(frozen=True)
class Measurement:
    function: Function
    per: str
    latex: str

    @property
    def name(self) -> str:
        return self.function.__name__

    def __call__(self, state: State) -> Any:
        exact = state.model.scope.exact
        try:
            values = np.asanyarray(self.function(state))
            if exact and values.dtype.kind == "f" and (values % 1).any():
                raise TypeError("it returns rounded floats")
        except TypeError as error:
            if not exact:
                raise
            raise ValueError(
                f"{self.name} cannot be confirmed in ball arithmetic: {error}. Write it with the NumPy operations "
                "that docs/reference.md lists."
            ) from error
        sizes = {"j": state.moves.shape[-2], "i": state.labels.shape[-1]}
        shape = (*state.moves.shape[:2], *(sizes[axis] for axis in self.per))
        if values.shape not in (shape, (shape[0], 1, *shape[2:])):
            raise ValueError(f"{self.name} has shape {values.shape} where {shape} is needed. {SHAPE_REMEDY}")
        return state.model.scope.constant(np.broadcast_to(values, shape, subok=True))

    def register(self) -> None:
        """A notebook may redefine its own quantity. Another file may not, or one checker would use the other's."""
        meaning = (inspect.getdoc(self.function) or "a measured quantity").splitlines()[0]
        quantity = Quantity(self.latex or latex_name(self.name) + "(@)", meaning, self, self.per, custom=True)
        added = [
            (domain, networks.variants(self.name, quantity, domain is not networks.pairs)) for domain in OF_NETWORKS
        ]
        for domain, key in ((domain, key) for domain, symbols in added for key in symbols):
            if (known := _MEASUREMENTS.get(key)) and not self._redefines(known):
                raise ValueError(
                    f"{key!r} is already measured in {known.function.__code__.co_filename}. "
                    "Import it from there, or rename this function."
                )
            if not known and key in (*FUNCTIONS, "pi", *domain.definitions, *domain.symbols):
                raise ValueError(f"{key!r} is already a symbol over {domain.name}. Rename the function.")
        for domain, symbols in added:
            domain.symbols.update(symbols)
            _MEASUREMENTS.update(dict.fromkeys(symbols, self))

    def _redefines(self, other: Measurement) -> bool:
        mine, theirs = self.function, other.function
        in_one_notebook = mine.__module__ == theirs.__module__ == "__main__"
        return self.name == other.name and (in_one_notebook or mine.__code__.co_filename == theirs.__code__.co_filename)


_MEASUREMENTS: dict[str, Measurement] = {}  # by each symbol that it gives


def measured(function: Function | None = None, *, per: str = "", latex: str = "") -> Any:
    """Make a function of a State a symbol of the same name. `per` is "i", "j" or "ji" if it varies along those."""
    if per not in ("", "i", "j", "ji"):
        raise ValueError(f"per is {per!r}; pass '', 'i' (inputs), 'j' (rows) or 'ji'. Steps are always included.")
    if function is None:
        return lambda function: measured(function, per=per, latex=latex)
    if not inspect.isfunction(function) or not function.__name__.isidentifier():
        raise ValueError(f"Got {function!r}. Put @measured above a def, whose name becomes the symbol.")
    Measurement(function, per, latex).register()
    return function


def measurements(goals: Sequence[Goal]) -> dict[str, Measurement]:
    """The users' symbols that these goals need."""
    return {
        name: _MEASUREMENTS[name]
        for goal in goals
        for name in goal.symbols
        if name in _MEASUREMENTS and name in goal.domain.symbols and goal.domain.symbols[name].custom
    }
