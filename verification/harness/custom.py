"""Quantities that users add, and the tests that each measures the network and not the way it is stored."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lemmacheck.bounds import Claim, Hypothesis
from lemmacheck.bounds.formula import FUNCTIONS, Name
from lemmacheck.bounds.printing import latex_name
from lemmacheck.verification.harness.confirm.judge import judge
from lemmacheck.verification.harness.domains import networks, spaces
from lemmacheck.verification.harness.domains.genes import Genes
from lemmacheck.verification.harness.domains.quantities import Quantity
from lemmacheck.verification.harness.domains.state import State
from lemmacheck.verification.harness.goal import Goal
from lemmacheck.verification.harness.reading import read
from lemmacheck.verification.harness.scope import Instance, Scope
from lemmacheck.verification.harness.setting import Setting

Function = Callable[[State], Any]
_DOMAINS = (networks.runs, networks.pairs, networks.initialisations, networks.xor)
_SHAPE_REMEDY = (
    "Keep the two leading axes (instance, step): reduce with axis=-1 or with the state's mean, total and norm, and "
    "declare what remains with per=."
)
no_repeats = Hypothesis(
    "No repeats", "multiplicity <= 1", "A measured quantity counts a repeated example once, so none is repeated."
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
            raise ValueError(f"{self.name} has shape {values.shape} where {shape} is needed. {_SHAPE_REMEDY}")
        return state.model.scope.constant(np.broadcast_to(values, shape, subok=True))

    def register(self) -> None:
        """A notebook may redefine its own quantity. Another file may not, or one checker would use the other's."""
        meaning = (inspect.getdoc(self.function) or "a measured quantity").splitlines()[0]
        quantity = Quantity(self.latex or latex_name(self.name) + "(@)", meaning, self, self.per, custom=True)
        added = [(domain, networks.variants(self.name, quantity, domain is not networks.pairs)) for domain in _DOMAINS]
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


def guarded(claim: Claim, setting: Setting) -> Claim:
    """The claim, restricted to samples with no repeats if a quantity of the user's ignores those.

    Raises ValueError for a quantity that cannot be checked soundly at all.
    """
    goals = read(claim, setting)
    if not (own := measurements(goals)):
        return claim
    goal = replace(goals[0], given=(), budget=None, setting=replace(setting, data=None))
    with np.errstate(all="ignore"):
        weighted = [_probe(goal, name, measurement) for name, measurement in own.items()]
    given = [claim.given] if isinstance(claim.given, str | Hypothesis) else claim.given
    return claim if all(weighted) else replace(claim, given=[*given, no_repeats])


def _generic(goal: Goal) -> Scope:
    """Two networks of two counted rows, on two counted inputs, away from every edge value."""
    draw, rng = spaces.space(2, 2, 3, 2, goal.setting).draw, np.random.default_rng(0)
    genes = Genes(rng.random((2, 500)), {})
    shapes = {"net.rows": (2, 3), "sample.inputs": (2, 3), "unseen.inputs": (1, 3)}
    shapes |= {f"{point}.direction": (4, 3) for point in ("star", "first", "prime")}
    values = {name: rng.standard_normal((2, *shape)) for name, shape in shapes.items()}
    values["net.rows"] += 2 * values["sample.inputs"]  # so that each input has an active neuron
    fixed = {"m": 6, "net.pairs": [2], "net.normals": np.zeros((2, 3)), "net.offsets": [0, 0], "sample.counts": [2, 1]}
    fixed |= dict.fromkeys(("eta", "x_norm", "loss_steepness", "loss_scale", "reach", "first.reach", "prime.reach"), 1)
    fixed |= {"loss_kind": 0, "loss_shift": 0, "population.weights": [1, 1, 1]}
    values |= {name: np.array([value, value], float) for name, value in fixed.items()}
    return Scope([goal], lambda name, scope: values[name] if name in values else draw[name](genes, scope), [0, 0])


def _probe(goal: Goal, name: str, measurement: Measurement) -> bool:
    """Measures one network stored in several ways, and says whether a repeated example counts as often as it occurs."""
    batch, symbol = _generic(goal), goal.domain.symbols[name]
    values = batch.value(Name(name))[0]
    first = {key: entry[:1] for key, entry in batch.parameters.items()}

    def same(expected: Any, **changes: Any) -> bool:
        found = Scope.of(goal, first | changes).value(Name(name))[0]
        return np.allclose(expected, found, rtol=1e-6, equal_nan=True)

    def along(index: list[int], *keys: str) -> Instance:
        return {key: first[key][:, index] for key in keys if key in first}

    in_turn = values
    if "t" in symbol.per:
        path = batch.view.iterates.moves
        steps = [measurement(batch.view.at(path[:, [t]], slice(t, t + 1)))[0] for t in range(path.shape[1])]
        in_turn = np.reshape(steps, values.shape)
    if not (same(values) and same(in_turn)):
        raise ValueError(f"{name} mixes several instances or steps. {_SHAPE_REMEDY} For sums over t, use sum_before.")

    rows, twins = [0, 1, 1], [0, 1, 1, 2, 3, 3]
    neurons = {**along(rows, "net.rows", "net.normals", "net.offsets"), "net.pairs": np.ones((1, 2))}
    neurons |= along(twins, *(key for key in first if key.endswith(".direction")))
    if not same(values[:, twins] if "j" in symbol.per else values, **neurons):
        raise ValueError(
            f"{name} changes when a row that stands for several neurons is written out. "
            "Sum over neurons with the state's total, norm, inner or readout."
        )
    judge(replace(goal, show=replace(goal.show, left=Name(name), right=Name(name))), first)

    examples = {**along([0, 0, 1], "sample.inputs", "sample.labels"), "sample.counts": np.ones((1, 3))}
    examples["population.weights"] = np.array([[1, 0.5, 0.5, 1]])
    return same(values[..., [0, 0, 1]] if "i" in symbol.per else values, **examples)
