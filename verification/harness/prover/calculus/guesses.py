"""Values of a Function at sample points, in floats. They only tell which proofs are worth trying."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lemmacheck.verification.harness.prover.calculus.functions import Atom, Function
from lemmacheck.verification.harness.prover.point import LARGEST

Floats = NDArray[np.float64]

POINTS = 600
SPREADS = (0.25, 0.7, 1.5)  # of the variables' sizes, in powers of 10; each serves a third of the points
ROUND_OFF = 1e-9  # of a sum, relative to the sizes of its terms
_erf = np.vectorize(math.erf, otypes=[float])


@dataclass(frozen=True)
class Samples:
    """Random values for each variable, but those that are `fixed`."""

    fixed: Mapping[Atom, Floats] = field(default_factory=dict)
    _shares: dict[Function, Floats] = field(default_factory=dict)
    _atoms: dict[Atom, Floats] = field(default_factory=dict)

    def values(self, function: Function) -> Floats:
        with np.errstate(all="ignore"):
            return self._terms(function).sum(axis=0)

    def shares(self, function: Function) -> Floats:
        """The values over the sum of the terms' sizes. Round-off and overflow give 0."""
        if function not in self._shares:
            with np.errstate(all="ignore"):
                terms = self._terms(function)
                shares = terms.sum(axis=0) / np.abs(terms).sum(axis=0)
                self._shares[function] = np.where(np.abs(shares) > ROUND_OFF, shares, 0)
        return self._shares[function]

    def sign(self, function: Function) -> int:
        """1 or -1 if it seems to keep that sign, and 0 if it changes sign."""
        shares = self.shares(function)
        return 1 if shares.min() >= 0 else -1 if shares.max() <= 0 else 0

    def _terms(self, function: Function) -> Floats:
        """Shape (terms, POINTS). Positive atoms are multiplied as logarithms, so that fewer of them overflow."""
        rows = np.zeros((len(function.terms), POINTS))
        for row, (monomial, number) in zip(rows, function.terms.items(), strict=True):
            row += math.log(abs(int(number.p))) - math.log(int(number.q))
            for atom, power in monomial:
                if atom.is_positive:
                    row += float(max(-LARGEST, min(LARGEST, power))) * self._atom(atom)
            np.exp(row, out=row)
            row *= 1 if number > 0 else -1
            for atom, power in monomial:
                if not atom.is_positive:
                    row *= self._atom(atom) ** int(power)
        return rows

    def _atom(self, atom: Atom) -> Floats:
        """The logarithm of a positive atom, and the value of any other."""
        if atom not in self._atoms:
            inner = self._variable(atom) if atom.is_variable else self.values(atom.inner)
            match atom.kind:
                case "positive" | "base" | "log":
                    value = np.log(inner)
                case "pi":
                    value = np.full(POINTS, math.log(math.pi))
                case "erf":
                    value = _erf(inner)
                case "arcsin":
                    value = np.arcsin(inner)
                case _:
                    value = inner
            self._atoms[atom] = np.where(np.isfinite(value), value, np.nan)
        return self._atoms[atom]

    def _variable(self, atom: Atom) -> Floats:
        if atom in self.fixed:
            return self.fixed[atom]
        rng = np.random.default_rng(list(atom.encode()))
        sizes = 10 ** (np.resize(SPREADS, POINTS) * rng.standard_normal(POINTS))
        return sizes if atom.is_positive else sizes * rng.choice((-1, 1), POINTS)
