"""What the paper's symbols are at infinite width, where the network is linear in W - W1.

A study joins the parts that it knows with `|`, and `demands` then finds the width that a claim asks for.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from lemmacheck.network import Loss, logistic
from lemmacheck.network.arrays import PerInput

Symbols: TypeAlias = dict[str, float | str]  # a number, or a formula for one that shrinks with the width m


def of_run(n: int, d: int, T: int, eta: float, delta: float, loss: Loss = logistic) -> Symbols:
    """The sizes and the schedule, with the eps = 1/T of Theorem 18."""
    return {"n": n, "d": d, "T": T, "eta": eta, "eps": 1 / T, "delta": delta, "L": float(loss.smoothness)}


def of_separator(gamma: float, longest_row: float = 1.0) -> Symbols:
    """The unit vector W_* of Assumption 4, whose rows are no longer than longest_row / sqrt(m)."""
    return {"gamma": gamma, "beta": f"{longest_row!r}/sqrt(m)"}


def of_reference(
    scale: float, norm: float, longest_row: float, margins: PerInput, shares: PerInput, loss: Loss = logistic
) -> Symbols:
    """W* = W1 + scale V, for a V with that norm and those margins, and rows no longer than longest_row / sqrt(m)."""
    return {
        "distance_star": scale * norm,
        "drift_star": f"{scale!r}*({longest_row!r}/sqrt(m))",
        "risk_star": float(shares @ loss.value(scale * margins)),
        "C_tilde": float(shares @ np.abs(loss.slope(scale * margins))),
    }


def numbers(symbols: Mapping[str, float | str]) -> dict[str, float]:
    """Those that are the same at every width."""
    return {name: value for name, value in symbols.items() if not isinstance(value, str)}
