"""Binomial tails in balls: exact sums, and for large variance the bracket of Zubkov and Serov."""

from __future__ import annotations

from flint import arb

from lemmacheck.verification.harness.balls.ball import Ball, Undefined

SUMMED_VARIANCE = 1e4  # up to it a tail is summed, in some hundred terms; beyond, the bracket is narrow enough
_NEGLIGIBLE = 1e-25  # a sum stops once the rest is this share of it


def _summed(k: int, trials: int, p: arb, q: arb) -> arb:
    """P(K >= k) for k above the mean, where the terms fall at least geometrically."""
    if not (p > 0 and q > 0):  # a ball around 0 has no logarithm, and the sum would run to the last trial
        return arb(0).union(trials * p / k)  # Markov's inequality
    choose = arb(trials + 1).lgamma() - arb(k + 1).lgamma() - arb(trials - k + 1).lgamma()
    total = term = (choose + k * p.log() + (trials - k) * q.log()).exp()
    for j in range(k, trials):
        ratio = (trials - j) * p / ((j + 1) * q)
        if ratio < 1 and (rest := term * ratio / (1 - ratio)) < total * _NEGLIGIBLE:
            return total.union(total + rest)
        term *= ratio
        total += term
    return total


def _normal_bound(k: int, trials: int, p: arb, q: arb) -> arb:
    """1 - C(k), where C(k) <= P(K <= k) <= C(k + 1)."""
    divergence = sum((j * (j / (trials * r)).log() for j, r in ((k, p), (trials - k, q)) if j), arb(0))
    z = divergence.nonnegative_part().sqrt()
    z = z if k > trials * p else -z if k < trials * p else z.union(-z)
    return z.erfc() / 2


def _at_least(k: int, trials: int, p: Ball, q: Ball) -> Ball:
    if k <= 0 or k > trials or p.is_zero or q.is_zero:
        return Ball(int(k <= 0 or (k <= trials and q.is_zero)))
    a, b = p.enclosure, q.enclosure
    if float(trials * p * q) > SUMMED_VARIANCE:
        return Ball(_normal_bound(k, trials, a, b).union(_normal_bound(k - 1, trials, a, b)))
    return Ball(_summed(k, trials, a, b) if k > float(trials * p) else 1 - _summed(trials - k + 1, trials, b, a))


def _trials(trials: Ball, p: Ball) -> int:
    if not (trials == trials.floor() and trials >= 0 and 0 <= p <= 1):
        raise Undefined("a binomial law without a whole number of trials and a probability")
    return trials.floor()


def above(x: Ball, trials: Ball, p: Ball) -> Ball:
    """P(K > x)."""
    return _at_least(x.floor() + 1, _trials(trials, p), p, 1 - p)


def below(x: Ball, trials: Ball, p: Ball) -> Ball:
    """P(K < x)."""
    return above(trials - x, trials, 1 - p)


def any_of(chance: Ball, copies: Ball) -> Ball:
    """1 - (1 - chance)^copies, which is increasing, from the ends of the ball."""
    if chance.is_zero:
        return chance
    ends = (chance.enclosure.lower().nonnegative_part(), chance.enclosure.upper())
    low, high = (-(copies.enclosure * (-end).log1p()).expm1() if end < 1 else arb(1) for end in ends)
    return Ball(low.union(high))
