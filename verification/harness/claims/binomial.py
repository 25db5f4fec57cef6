"""Exact binomial tails as functions of the formula language, in floats. balls/tails.py has them in balls."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls import tails
from lemmacheck.verification.harness.balls.ball import Ball
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import Symbol

_SERIES_BELOW = 1e-4  # three terms of the series are then exact to 1e-12
_RESOLVED_DEVIATIONS = 1e12  # a float resolves one standard deviation of a mean that is at most so many of them


def _entropy(x: Numbers) -> Numbers:
    """(1 + x) log(1 + x) - x, which cancels for small x."""
    from scipy.special import xlog1py

    return np.where(abs(x) < _SERIES_BELOW, x * x * (1 / 2 - x / 6 + x * x / 12), xlog1py(1 + x, x) - x)


def _beyond(k: Numbers, trials: Numbers, p: Numbers, upper: bool) -> Numbers:
    """P(K >= k) if `upper`, else P(K < k). Past SciPy's accurate range, the smaller end of the Zubkov-Serov bracket."""
    from scipy.special import betainc, betaincc, ndtr

    k, trials, p = np.broadcast_arrays(k, trials, p)
    mean, rest = trials * p, trials * (1 - p)
    excess = np.clip(k - (not upper), 0, trials) - mean
    z = np.sign(excess) * np.sqrt(2 * (mean * _entropy(excess / mean) + rest * _entropy(-excess / rest)))
    value = np.array(ndtr(-z if upper else z))
    small = (mean * (1 - p) <= tails.SUMMED_VARIANCE) & (k > 0) & (k <= trials)
    value[small] = (betainc if upper else betaincc)(k[small], (trials - k + 1)[small], p[small])
    value = np.where(k <= 0, upper, np.where(k > trials, not upper, value))
    resolved = mean < _RESOLVED_DEVIATIONS * np.sqrt(1 + mean * (1 - p))
    return np.where(resolved & (trials == np.floor(trials)) & (trials >= 0) & (p >= 0) & (p <= 1), value, np.nan)


def _symbol(latex: str, meaning: str, count: int, floats: Callable[..., Numbers], balls: Callable[..., Ball]) -> Symbol:
    def measure(scope: Scope, *arguments: Numbers) -> Numbers:
        return (np.frompyfunc(balls, count, 1) if scope.exact else floats)(*arguments)

    return Symbol(latex, meaning, measure, arguments=count, before_draw=True)


BINOMIAL = {
    "binomial_above": _symbol(
        r"\Pr\left[\mathrm{Bin}\left(#2, #3\right) > #1\right]",
        "P(K > x) for K ~ Binomial(trials, p), given x, trials, p",
        3,
        lambda x, trials, p: _beyond(np.floor(x) + 1, trials, p, True),
        tails.above,
    ),
    "binomial_below": _symbol(
        r"\Pr\left[\mathrm{Bin}\left(#2, #3\right) < #1\right]",
        "P(K < x), likewise",
        3,
        lambda x, trials, p: _beyond(np.ceil(x), trials, p, False),
        tails.below,
    ),
    "any_of": _symbol(
        r"\left(1 - \left(1 - #(1)\right)^{#2}\right)",
        "the chance of at least one of several independent events, given one's chance and their number",
        2,
        lambda q, copies: -np.expm1(copies * np.log1p(-np.minimum(q, 1))),
        tails.any_of,
    ),
}
