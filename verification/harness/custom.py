"""Quantities that users add, and the test that each measures the network and not the way it is stored."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import FUNCTIONS, Name
from lemmacheck.bounds.printing import latex_name
from lemmacheck.verification.harness.domains import networks, spaces
from lemmacheck.verification.harness.domains.genes import Genes
from lemmacheck.verification.harness.domains.quantities import Quantity
from lemmacheck.verification.harness.domains.state import State
from lemmacheck.verification.harness.goal import Goal
from lemmacheck.verification.harness.scope import Scope

Function = Callable[[State], Any]
_DOMAINS = (networks.runs, networks.pairs, networks.initialisations, networks.xor)


def measured(function: Function | None = None, *, per: str = "", latex: str = "") -> Any:
    """Make a function of a State a symbol of the same name. `per` is "i", "j" or "ji" if it varies along those."""
    if function is None:
        return lambda function: measured(function, per=per, latex=latex)
    name = function.__name__
    if per not in ("", "i", "j", "ji"):
        raise ValueError(f"per is {per!r}; pass '', 'i' (inputs), 'j' (rows) or 'ji'. Steps are always included.")

    def shaped(state: State) -> Any:
        try:
            values = function(state)
        except TypeError as error:
            if state.moves.dtype != object:
                raise
            raise ValueError(
                f"{name} cannot be confirmed in ball arithmetic ({error}). Use the NumPy operations that "
                "docs/reference.md lists."
            ) from error
        sizes = {"j": state.moves.shape[-2], "i": state.labels.shape[-1]}
        leading, own = np.shape(values)[:2], np.shape(values)[2:]
        if len(leading) < 2 or leading[0] != len(state.moves) or own != tuple(sizes[axis] for axis in per):
            raise ValueError(
                f"{name} has shape {np.shape(values)}. Keep the two leading axes (instance, step): reduce with axis=-1 "
                "or with mean, total and norm, and declare what remains with per=."
            )
        values = np.broadcast_to(values, (*state.moves.shape[:2], *own), subok=True)
        return state.model.scope.constant(values)

    meaning = (function.__doc__ or "a measured quantity").strip().splitlines()[0]
    quantity = Quantity(latex or latex_name(name) + "(@)", meaning, shaped, per, custom=True)
    for domain in _DOMAINS:
        added = networks.variants(name, quantity, moving=domain is not networks.pairs)
        for key in added:
            if key in (*FUNCTIONS, *domain.definitions) or (key in domain.symbols and not domain.symbols[key].custom):
                raise ValueError(f"{key!r} is already a symbol over {domain.name}. Rename the function.")
        domain.symbols.update(added)
    return function


def require_sound(goals: Sequence[Goal], seed: int) -> None:
    """One network, alone with its counted rows written out and in a batch with them grouped, must measure the same."""
    symbols = goals[0].domain.symbols
    own = {name for goal in goals for name in goal.symbols if name in symbols and symbols[name].custom}
    if not own:
        return
    goal = replace(goals[0], given=(), setting=replace(goals[0].setting, data=None))
    draw, rng = spaces.space(2, 2, 2, 2, goal.setting).draw, np.random.default_rng(seed)
    genes, generic = (
        Genes(rng.random((2, 500)), {}),
        {"net.rows": (2, 2), "sample.inputs": (2, 2), "unseen.inputs": (1, 2)},
    )
    generic |= {f"{point}.direction": (4, 2) for point in ("star", "first", "prime")}
    grouped = {name: rng.standard_normal((2, *shape)) for name, shape in generic.items()}
    fixed = {
        "m": 6,
        "net.pairs": [2],
        "sample.counts": [2, 1],
        "eta": 0.5,
        "net.normals": np.zeros((2, 2)),
        "loss_kind": 0,
    }
    fixed |= {"net.offsets": [0, 0], "x_norm": 1, "loss_shift": 0, "loss_steepness": 1, "loss_scale": 1}
    grouped |= {name: np.array([value, value], float) for name, value in fixed.items()}
    together = Scope([goal], lambda name, scope: grouped[name] if name in grouped else draw[name](genes, scope), [0, 0])
    for name in sorted(own):
        values = together.value(Name(name))[0]
        rows, both = [0, 1, 1], [0, 1, 1, 2, 3, 3]
        spelt = {key: entry[:1] for key, entry in together.parameters.items()}
        for key, entry in spelt.items():
            index = rows if key in ("net.rows", "net.normals", "net.offsets") else both if "direction" in key else None
            spelt[key] = entry if index is None else entry[:, index]
        spelt["net.pairs"] = np.ones((1, 2))
        alone = Scope.of(goal, spelt).value(Name(name))[0]
        if not np.allclose(values[:, both] if "j" in symbols[name].per else values, alone, rtol=1e-6, equal_nan=True):
            raise ValueError(
                f"{name} changes when a row that stands for several neurons is written out, or depends on other "
                "instances of a batch. Sum over neurons with state.total or state.norm, and reduce only trailing axes."
            )
