"""The domain of small tables of numbers, for steps about finite sums and Rademacher averages."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.axioms import Axioms
from lemmacheck.verification.harness.claims.domain import Domain, Space
from lemmacheck.verification.harness.claims.draws import spread
from lemmacheck.verification.harness.claims.genes import signed
from lemmacheck.verification.harness.claims.parameters import Parameter, Size, Sizes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import Symbol
from lemmacheck.verification.harness.claims.variant import Variant

_ENTRY = signed(0, 1e-3, 0.3, 1, 1, 3, 100)
_SLOPE = signed(0, 0.5, 1, 1, 1, 3)  # often 1, where a contraction is tight
_MOST_COLUMNS = 12  # a Rademacher average runs over 2^n sign patterns


def sign_patterns(count: int) -> Numbers:
    return np.array(list(product((1, -1), repeat=count)))


def _space(sizes: Sizes, setting: Variant) -> Space:
    m, n = sizes["m"], sizes["n"]
    shapes = {"f": (m, n), "h": (m, n), "u": (m,), "c": (n,), "phi.corners": (2,)}
    tables = {name: spread(name, _ENTRY, *shape) for name, shape in shapes.items()}
    cost = max(1, m * n / 15)  # fitted to timings of batches
    return Space(sizes, tables | {"phi.slopes": spread("slopes", _SLOPE, 3)}, cost=cost)


def _phi(scope: Scope, x: Numbers) -> Numbers:
    """The sum of three pieces, each of which is linear between two corners and constant beyond."""
    a, b = (corner.reshape(-1, 1, 1, 1) for corner in scope["phi.corners"].T)
    low, high = np.minimum(a, b), np.maximum(a, b)
    clips = (
        lambda v: np.minimum(v, low),
        lambda v: np.minimum(np.maximum(v, low), high),
        lambda v: np.maximum(v, high),
    )
    slopes = (slope.reshape(-1, 1, 1, 1) for slope in scope["phi.slopes"].T)
    left, middle, right = (slope * (clip(x) - clip(0)) for slope, clip in zip(slopes, clips, strict=True))
    return left + middle + right


def _average(latex: str, meaning: str, over_rows: Callable[[Numbers], Numbers]) -> Symbol:
    def measure(scope: Scope, values: Numbers) -> Numbers:
        if scope.length("n") > _MOST_COLUMNS:
            raise ValueError(f"An average over every sign pattern takes at most {_MOST_COLUMNS} columns.")
        table = values + 0 * scope["f"][:, None]
        signed_sums = table @ sign_patterns(scope.length("n")).T  # (batch, 1, j, pattern)
        return over_rows(signed_sums).mean(3, keepdims=True)

    return Symbol(
        latex,
        meaning + ", averaged over every sign pattern",
        measure,
        arguments=1,
        reduces="ji",
        added_cost=lambda sizes: sizes["m"] * 2 ** min(sizes["n"], _MOST_COLUMNS) / 100,  # fitted to timings of batches
        most={"n": _MOST_COLUMNS},
    )


_AXIOMS = Axioms(domain="arrays", sums={"sum_j": "m", "sum_i": "n"}, positive=("m", "n"))

arrays = Domain(
    "arrays",
    "tables of real numbers with m rows j and n columns i",
    sizes={
        "m": Size("number of rows", index="j", each="row"),
        "n": Size("number of columns", index="i", each="column"),
    },
    parameters={
        "f": Parameter("a table; as a class of functions, function j at point i", latex="f_{ji}", axes=["m", "n"]),
        "h": Parameter("another table", latex="h_{ji}", axes=["m", "n"]),
        "u": Parameter("a number for each row", latex="u_j", axes=["m"]),
        "c": Parameter("a number for each column", latex="c_i", axes=["n"]),
        "phi.corners": Parameter(axes=["2"]),
        "phi.slopes": Parameter(axes=["3"]),
    },
    symbols={
        "phi": Symbol(r"\phi\left(#1\right)", "a piecewise linear function through 0", _phi, arguments=1),
        "Lip": Symbol(
            r"\mathrm{Lip}(\phi)",
            "its Lipschitz constant",
            lambda scope: abs(scope["phi.slopes"]).max(1).reshape(-1, 1, 1, 1),
        ),
        "rademacher": _average(
            r"\mathbb{E}_\epsilon \sup_j \sum_i \epsilon_i #(1)",
            "the best row's signed sum",
            lambda sums: sums.max(2, keepdims=True),
        ),
        "signed_norm": _average(
            r"\mathbb{E}_\epsilon \left\| \sum_i \epsilon_i #(1) \right\|_2",
            "norm of the signed sum of the columns",
            lambda sums: np.sqrt((sums * sums).sum(2, keepdims=True)),
        ),
    },
    instances=_space,
    takes_settings=True,  # and is not changed by any
    axioms=lambda setting: _AXIOMS,
    custom=False,
)
