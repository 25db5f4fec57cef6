"""Quantities that users add to the vocabulary of the shallow network."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, overload

import numpy as np

from lemmacheck.bounds.formula import FUNCTIONS
from lemmacheck.bounds.printing import latex_name
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.arrays import from_user
from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS
from lemmacheck.verification.harness.claims.symbols import Symbol
from lemmacheck.verification.models.shallow.domains import DOMAINS
from lemmacheck.verification.models.shallow.state import Quantity, State
from lemmacheck.verification.models.shallow.symbols import at_each_point

Function = Callable[[State], Numbers]
Per = Literal["", "i", "j", "ji"]
SHAPE_REMEDY = (
    "Keep the two leading axes (instance, step): reduce with axis=-1 or with the state's mean, total and norm, and "
    "declare what remains with per=."
)
_DIVERGED = 1e50  # a product of a few larger moves overflows


@dataclass(frozen=True)
class Measurement:
    function: Function
    per: str
    latex: str

    @property
    def name(self) -> str:
        return self.function.__name__

    def __call__(self, state: State) -> Numbers:
        try:
            return self._at(state)
        except np.linalg.LinAlgError:  # LAPACK refuses a whole batch for one run that has diverged
            diverged = ~(abs(state.moves).max((-2, -1), keepdims=True) < _DIVERGED)
            values = self._at(type(state)(state.model, np.where(diverged, 0, state.moves), state.steps))
            return np.where(diverged.reshape(*values.shape[:2], *[1] * len(self.per)), np.nan, values)

    def _at(self, state: State) -> Numbers:
        values = from_user(self.name, lambda: self.function(state), state.model.scope.exact)
        sizes = {"j": state.moves.shape[-2], "i": state.labels.shape[-1]}
        shape = (*state.moves.shape[:2], *(sizes[axis] for axis in self.per))
        if values.shape not in (shape, (shape[0], 1, *shape[2:])):
            raise ValueError(f"{self.name} has shape {values.shape} where {shape} is needed. {SHAPE_REMEDY}")
        return np.broadcast_to(values, shape, subok=True)

    def symbols(self, domain: Domain) -> dict[str, Symbol]:
        meaning = (inspect.getdoc(self.function) or "a measured quantity").splitlines()[0]
        quantity = Quantity(self.latex or latex_name(self.name) + "(@)", meaning, self, self.per, custom=True)
        return at_each_point(self.name, quantity, moving=STEPS in domain.sizes)

    def register(self) -> None:
        """A notebook may redefine its own quantity. Another file may not, or one checker would use the other's."""
        others = [other for other in _MEASUREMENTS.values() if not self._redefines(other)]
        for domain in DOMAINS:
            for key in self.symbols(domain):
                if key in (*FUNCTIONS, "pi", *domain.definitions, *domain.symbols):
                    raise ValueError(f"{key!r} is already a symbol over {domain.name}. Rename the function.")
                if known := next((other for other in others if key in other.symbols(domain)), None):
                    raise ValueError(
                        f"{key!r} is already measured in {known.function.__code__.co_filename}. "
                        "Import it from there, or rename this function."
                    )
        _MEASUREMENTS[self.name] = self

    def _redefines(self, other: Measurement) -> bool:
        mine, theirs = self.function, other.function
        in_one_notebook = mine.__module__ == theirs.__module__ == "__main__"
        return self.name == other.name and (in_one_notebook or mine.__code__.co_filename == theirs.__code__.co_filename)


_MEASUREMENTS: dict[str, Measurement] = {}  # by name, since that is all that a formula has of one


@overload
def measured(function: Function, *, per: Per = "", latex: str = "") -> Function: ...


@overload
def measured(*, per: Per = "", latex: str = "") -> Callable[[Function], Function]: ...


def measured(
    function: Function | None = None, *, per: Per = "", latex: str = ""
) -> Function | Callable[[Function], Function]:
    """Make a function of a State a symbol of the same name. `per` is "i", "j" or "ji" if it varies along those."""
    if per not in ("", "i", "j", "ji"):
        raise ValueError(f"per is {per!r}; pass '', 'i' (inputs), 'j' (rows) or 'ji'. Steps are always included.")

    def register(function: Function) -> Function:
        if not inspect.isfunction(function) or not function.__name__.isidentifier():
            raise ValueError(f"Got {function!r}. Put @measured above a def, whose name becomes the symbol.")
        Measurement(function, per, latex).register()
        return function

    return register if function is None else register(function)


def with_measured(domain: Domain) -> Domain:
    """A copy of a domain of the network, which also has the users' quantities."""
    if not _MEASUREMENTS:
        return domain
    added = {key: symbol for entry in _MEASUREMENTS.values() for key, symbol in entry.symbols(domain).items()}
    if taken := added.keys() & domain.symbols.keys():
        raise ValueError(f"{min(taken)!r} is already a symbol over {domain.name}. Rename the function.")
    return replace(domain, symbols={**domain.symbols, **added})


def measurements(goals: Sequence[Goal]) -> dict[str, Measurement]:
    """The users' quantities that these goals need, by each symbol that stands for one."""
    domain = goals[0].domain
    used = {name for goal in goals for name, symbol in goal.measured.items() if symbol.custom and not domain.custom}
    return {key: entry for entry in _MEASUREMENTS.values() for key in entry.symbols(domain) if key in used}
