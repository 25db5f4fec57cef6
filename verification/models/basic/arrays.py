"""The domain of small tables of numbers, for steps about finite sums and Rademacher averages."""

from __future__ import annotations

from typing import Any

import numpy as np

from lemmacheck.verification.harness.claims.domain import Domain, Space, Symbol, on_axes
from lemmacheck.verification.harness.claims.genes import signed
from lemmacheck.verification.harness.claims.reductions import along, extremes
from lemmacheck.verification.models.shallow.rademacher import sign_patterns

_ENTRY = signed(0, 1e-3, 0.3, 1, 1, 3, 100)


def _space(rows: int, columns: int) -> Space:
    def draw(name: str, knots: Any, *shape: int) -> Any:
        return lambda genes, scope: genes.spread(name, knots, *shape)

    shapes = {"f": (rows, columns), "h": (rows, columns), "u": (rows,), "c": (columns,), "phi.corners": (2,)}
    tables = {name: draw(name, _ENTRY, *shape) for name, shape in shapes.items()}
    return Space(tables | {"phi.slopes": draw("slopes", signed(0, 0.5, 1, 1, 1, 3), 3)})


def _table(name: str, latex: str, meaning: str, per: str) -> Symbol:
    return Symbol(latex, meaning, lambda scope: on_axes(scope[name][:, None], per), per)


def _full(scope: Any, values: Any) -> Any:
    return values + 0 * scope["f"][:, None]


def _signed_sums(scope: Any, values: Any) -> Any:
    """(batch, 1, j, pattern)."""
    return _full(scope, values) @ sign_patterns(scope["f"].shape[-1]).T


def _phi(scope: Any, x: Any) -> Any:
    a, b = (corner.reshape(-1, 1, 1, 1) for corner in scope["phi.corners"].T)
    low, high = np.minimum(a, b), np.maximum(a, b)
    clips = (
        lambda v: np.minimum(v, low),
        lambda v: np.minimum(np.maximum(v, low), high),
        lambda v: np.maximum(v, high),
    )
    pieces = [clip(x) - clip(0) for clip in clips]
    return sum(slope.reshape(-1, 1, 1, 1) * piece for slope, piece in zip(scope["phi.slopes"].T, pieces, strict=True))


def _average(latex: str, meaning: str, over_rows: Any) -> Symbol:
    def measure(scope: Any, values: Any) -> Any:
        return over_rows(_signed_sums(scope, values)).mean(3, keepdims=True)

    return Symbol(latex, meaning + ", averaged over every sign pattern", measure, "", 1, "ji")


arrays = Domain(
    "arrays",
    "tables of real numbers with m rows j and n columns i",
    {
        "f": _table("f", "f_{ji}", "a table; as a class of functions, function j at point i", "ji"),
        "h": _table("h", "h_{ji}", "another table", "ji"),
        "u": _table("u", "u_j", "a number for each row", "j"),
        "c": _table("c", "c_i", "a number for each column", "i"),
        "m": Symbol("m", "number of rows", lambda scope: scope.constant([[[[scope["f"].shape[1]]]]])),
        "n": Symbol("n", "number of columns", lambda scope: scope.constant([[[[scope["f"].shape[2]]]]])),
        "phi": Symbol(r"\phi\left(#1\right)", "a piecewise linear function through 0", _phi, arguments=1),
        "Lip": Symbol(
            r"\mathrm{Lip}(\phi)",
            "its Lipschitz constant",
            lambda scope: abs(scope["phi.slopes"]).max(1).reshape(-1, 1, 1, 1),
        ),
        "sum_j": along("j", r"\sum_{j}", "sum over rows", lambda scope, x: _full(scope, x).sum(2, keepdims=True)),
        "sum_i": along("i", r"\sum_{i}", "sum over columns", lambda scope, x: _full(scope, x).sum(3, keepdims=True)),
        **extremes("j", "rows"),
        **extremes("i", "columns"),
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
    lambda setting: [_space(*shape) for shape in ((1, 1), (2, 2), (3, 2), (4, 3), (3, 5))],
)
