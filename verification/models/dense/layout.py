"""Where each layer of a network lies: among the parameters of an instance, and in the array of all trained rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from lemmacheck.bounds.formula import parse_expression, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.parameters import axis_length
from lemmacheck.verification.models.architecture import Architecture, Matrices
from lemmacheck.verification.models.dense.networks import architecture_of
from lemmacheck.verification.models.dense.passes import Sigma
from lemmacheck.verification.models.setting import Setting


def twins(setting: Setting) -> dict[str, int]:
    """The layers whose second half of rows starts as the first, each with the factor between them."""
    layers = architecture_of(setting).layers if setting.init == "symmetric" else {}
    return {name: layer.twins for name, layer in layers.items() if layer.twins}


def unit(setting: Setting) -> int:
    """What the width is a multiple of."""
    return 2 if twins(setting) else 1


def axes(setting: Setting, name: str, halved: bool = False, counted: bool = False) -> list[str]:
    """Of a layer, as formulas in m and d, or if `counted` in rows and d. If `halved`, without the twins' rows."""
    layer, outputs = architecture_of(setting).layers[name], {"k": parse_expression(str(setting.classes or 1))}
    rows, columns = (text(substitute(parse_expression(str(axis)), outputs)) for axis in (layer.rows, layer.columns))
    if counted:
        rows, columns = ({"m": "2*rows" if twins(setting) else "rows"}.get(axis, axis) for axis in (rows, columns))
    if halved and name in twins(setting):
        rows = "rows" if rows == "2*rows" else f"({rows})/2"
    return [rows, columns]


@dataclass(frozen=True)
class Layout:
    """The trained layers are stacked into one array (..., rows, columns), with zeros to the right of narrower ones."""

    setting: Setting
    m: int  # the neurons that are written out
    d: int

    @cached_property
    def architecture(self) -> Architecture:
        return architecture_of(self.setting)

    @cached_property
    def sizes(self) -> Mapping[str, int]:
        return {"m": self.m, "d": self.d, "k": self.setting.classes or 1}

    @cached_property
    def shapes(self) -> Mapping[str, tuple[int, int]]:
        def length(axis: str | int) -> int:
            return axis_length(str(axis), self.sizes.__getitem__)

        return {name: (length(layer.rows), length(layer.columns)) for name, layer in self.architecture.layers.items()}

    def stored_shape(self, name: str) -> tuple[int, int]:
        rows, columns = self.shapes[name]
        return (rows // 2 if name in twins(self.setting) else rows, columns)

    @cached_property
    def rows(self) -> Mapping[str, slice]:
        names = self.architecture.trained
        ends = list(accumulate(self.shapes[name][0] for name in names))
        return {name: slice(start, end) for name, start, end in zip(names, [0, *ends], ends, strict=False)}

    @cached_property
    def shape(self) -> tuple[int, int]:
        return sum(self.shapes[name][0] for name in self.rows), max(self.shapes[name][1] for name in self.rows)

    @cached_property
    def units(self) -> int:
        """How many pre-activations an example has."""
        w, sigma = {name: np.ones((1, 1, *shape)) for name, shape in self.shapes.items()}, Sigma(abs, np.sign)
        try:
            with np.errstate(all="ignore"):
                self.architecture.output(w, np.ones((1, 1, self.d, 1)), sigma)
        except (ValueError, IndexError) as error:
            raise ValueError(
                f"The output of the architecture {self.architecture.name!r} fails with m = {self.m} and d = {self.d}: "
                f"{str(error).rstrip('.')}. Rule out such sizes with a hypothesis, such as d >= 2."
            ) from error
        return sum(each.size for each in sigma.seen)

    def cut(self, stacked: Numbers, name: str) -> Numbers:
        return stacked[..., self.rows[name], : self.shapes[name][1]]

    def stack(self, matrices: Matrices) -> Numbers:
        first, *others = (matrices[name] for name in self.rows)
        if not others:
            return first
        stacked = np.zeros_like(first, shape=(*first.shape[:-2], *self.shape))
        for name in self.rows:
            self.cut(stacked, name)[...] = matrices[name]
        return stacked + 0 * first[..., :1, :1] if first.dtype == object else stacked  # whose zeros are balls

    def layer_total(self, stacked: Numbers) -> Numbers:
        """For each row, the sum over its layer."""
        totals = [self.cut(stacked, name).sum((-2, -1), keepdims=True) for name in self.rows]
        return np.repeat(np.concatenate(totals, axis=-2), [self.shapes[name][0] for name in self.rows], axis=-2)
