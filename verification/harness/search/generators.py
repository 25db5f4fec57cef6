"""Two stand-ins for the numpy Generator that a random parameter is drawn with.

One makes each draw a function of standard normal numbers, so that a draw can be nudged. The other goes through every
outcome of discrete draws. Both need the batch as the first axis of what is drawn, and no help from the domain.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.verification.harness.arrays import Floats, Indices, Numbers

Shape = tuple[int, ...]
Asked = int | Sequence[int] | None  # the argument `size` of a Generator's methods
_MOST_CATEGORIES = 16  # of a multinomial that is nudged, since each costs a binomial quantile


def _shape(size: Asked, *arguments: ArrayLike) -> Shape:
    return np.broadcast_shapes(*map(np.shape, arguments)) if size is None else tuple(np.atleast_1d(size).tolist())


def _uniform(normals: Floats) -> Floats:
    from scipy.special import ndtr

    return np.minimum(ndtr(normals), np.nextafter(1, 0))


def _binomial_quantile(normals: Floats, trials: ArrayLike, p: ArrayLike) -> Indices:
    """From the nearer tail, which keeps its digits."""
    from scipy.stats import binom

    upper = normals > 0
    count = binom.ppf(_uniform(-abs(normals)), trials, np.where(upper, 1 - np.asarray(p), p)).clip(0, trials)
    return np.where(upper, trials - count, count).astype(int)


class FromNormals:
    """Draws with the right law that are functions of `table`, an array (batch, columns) of standard normal numbers.

    `columns` says which of them each call uses. With no table, calls are given columns and drawn afresh. A method that
    is not written here is always drawn afresh, which is correct and only slower to reach a tail.
    """

    def __init__(self, rng: np.random.Generator, batch: int, columns: dict[Shape, slice], table: Floats | None) -> None:
        self._rng, self._batch, self._columns, self._table = rng, batch, columns, table
        self._calls = 0

    def __getattr__(self, method: str) -> Callable[..., Numbers]:
        return getattr(self._rng, method)

    def standard_normal(self, size: Asked = None) -> Floats:
        shape = _shape(size)
        self._calls += 1
        call = (self._calls, *shape[1:])
        if shape[:1] == (self._batch,):
            if self._table is None:
                start = max((part.stop for part in self._columns.values()), default=0)
                self._columns[call] = slice(start, start + math.prod(shape[1:]))
            elif call in self._columns:
                return self._table[:, self._columns[call]].reshape(shape).copy()
        return self._rng.standard_normal(shape)

    def normal(self, loc: ArrayLike = 0, scale: ArrayLike = 1, size: Asked = None) -> Floats:
        return np.add(loc, np.multiply(scale, self.standard_normal(_shape(size, loc, scale))))

    def random(self, size: Asked = None) -> Floats:
        return _uniform(self.standard_normal(size))

    def uniform(self, low: ArrayLike = 0, high: ArrayLike = 1, size: Asked = None) -> Floats:
        return np.add(low, np.subtract(high, low) * self.random(_shape(size, low, high)))

    def standard_exponential(self, size: Asked = None) -> Floats:
        from scipy.special import log_ndtr

        return -log_ndtr(self.standard_normal(size))

    def exponential(self, scale: ArrayLike = 1, size: Asked = None) -> Floats:
        return np.multiply(scale, self.standard_exponential(_shape(size, scale)))

    def laplace(self, loc: ArrayLike = 0, scale: ArrayLike = 1, size: Asked = None) -> Floats:
        normals = self.standard_normal(_shape(size, loc, scale))
        return np.subtract(loc, np.multiply(scale, np.sign(normals) * np.log(2 * _uniform(-abs(normals)))))

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Asked = None,
        dtype: type = int,
        endpoint: bool = False,
    ) -> Numbers:
        low, high = (0, low) if high is None else (low, high)
        steps = np.floor((np.subtract(high, low) + endpoint) * self.random(_shape(size, low, high)))
        return np.add(low, steps).astype(dtype)

    def choice(self, a: ArrayLike, size: Asked = None, replace: bool = True, p: ArrayLike | None = None) -> Numbers:
        options = _options(a)
        if not replace:
            return self._rng.choice(options, _shape(size), replace, None if p is None else np.asarray(p, float))
        ends = np.cumsum(_chances(options, p))[:-1]
        return options[np.searchsorted(ends, self.random(size), side="right")]

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Asked = None) -> Indices:
        return _binomial_quantile(self.standard_normal(_shape(size, n, p)), n, p)

    def multinomial(self, n: int, pvals: ArrayLike, size: Asked = None) -> Indices:
        chances = np.asarray(pvals, float)
        shape, categories = _shape(size, n, chances[..., 0]), chances.shape[-1]
        if np.all(n == 1):
            once = _without_repeats(chances)
            ends = once.cumsum(-1)[..., :-1] / once.sum(-1, keepdims=True)
            chosen = (self.random(shape)[..., None] >= ends).sum(-1)
            return (chosen[..., None] == np.arange(categories)).astype(int)
        if categories > _MOST_CATEGORIES:
            return self._rng.multinomial(n, chances, shape)
        counts, left = [], np.broadcast_to(n, shape)
        for k in range(categories - 1):
            share = np.nan_to_num(chances[..., k] / chances[..., k:].sum(-1))
            counts.append(self.binomial(left, share, shape))
            left = left - counts[-1]
        return np.stack([*counts, left], axis=-1)


def _without_repeats(chances: Floats) -> Floats:
    """With length 1 along each leading axis over which it is only broadcast."""
    return chances[tuple(slice(None if stride else 1) for stride in chances.strides[:-1])]


def _options(a: ArrayLike) -> Numbers:
    options = np.asarray(a)
    return options if options.ndim else np.arange(options.item())


def _chances(options: Numbers, p: ArrayLike | None) -> Floats:
    return np.full(len(options), 1 / len(options)) if p is None else np.asarray(p, float)


class NotEnumerable(Exception):
    """A draw is continuous, or has too many outcomes."""


@cache
def _compositions(total: int, parts: int) -> Indices:
    """Every way to write `total` as an ordered sum: (ways, parts)."""
    bars = [(-1, *places, total + parts - 1) for places in combinations(range(total + parts - 1), parts - 1)]
    return np.diff(bars) - 1


class EveryOutcome:
    """Instance k of the batch gets the outcome with the number `numbers[k]`, whose probability is `chances[k]`.

    The calls so far have `count` outcomes together. One that is impossible is swapped for a possible one, at chance 0.
    """

    def __init__(self, numbers: Indices, most: int) -> None:
        self._numbers, self._most = numbers, most
        self.count, self.chances = 1, np.ones(len(numbers))

    def __getattr__(self, method: str) -> NoReturn:
        raise NotEnumerable

    def _require_room(self, shape: Shape, options: int) -> None:
        too_many = math.prod(shape[1:]) * math.log(options) > math.log((self._most + 0.5) / self.count)
        if too_many or shape[:1] != self._numbers.shape:
            raise NotEnumerable

    def _pick(self, shape: Shape, chances: Floats) -> Indices:
        """For each entry, an index along the last axis of `chances`."""
        options, entries = chances.shape[-1], math.prod(shape[1:])
        self._require_room(shape, options)
        chances = np.broadcast_to(chances, (*shape, options))
        picks = (self._numbers[:, None] // (self.count * options ** np.arange(entries)) % options).reshape(shape)
        own = np.take_along_axis(chances, picks[..., None], -1)[..., 0]
        self.count *= options**entries
        self.chances = self.chances * own.reshape(len(own), -1).prod(1)
        return np.where(own > 0, picks, chances.argmax(-1))

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Asked = None,
        dtype: type = int,
        endpoint: bool = False,
    ) -> Numbers:
        low, high = (0, low) if high is None else (low, high)
        shape, spans = _shape(size, low, high), np.asarray(np.subtract(high, low) + endpoint)[..., None]
        self._require_room(shape, spans.max())
        return np.add(low, self._pick(shape, (np.arange(spans.max()) < spans) / spans)).astype(dtype)

    def choice(self, a: ArrayLike, size: Asked = None, replace: bool = True, p: ArrayLike | None = None) -> Numbers:
        if not replace:
            raise NotEnumerable
        return _options(a)[self._pick(_shape(size), _chances(_options(a), p))]

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Asked = None) -> Indices:
        from scipy.stats import binom

        shape, trials = _shape(size, n, p), np.asarray(n)[..., None]
        self._require_room(shape, trials.max() + 1)
        return self._pick(shape, binom.pmf(np.arange(trials.max() + 1), trials, np.asarray(p)[..., None]))

    def multinomial(self, n: int, pvals: ArrayLike, size: Asked = None) -> Indices:
        from scipy.special import gammaln, xlogy

        chances = np.asarray(pvals, float)
        shape, categories = _shape(size, chances[..., 0]), chances.shape[-1]
        if np.ndim(n):
            raise NotEnumerable
        self._require_room(shape, math.comb(n + categories - 1, categories - 1))
        counts = _compositions(n, categories)
        log_chances = gammaln(n + 1) + (xlogy(counts, chances[..., None, :]) - gammaln(counts + 1)).sum(-1)
        return counts[self._pick(shape, np.exp(log_chances))]
