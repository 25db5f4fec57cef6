"""Whether a ratio that was measured at a few sizes goes on rising, or levels off."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Floats

FITTED = 3  # a trend is read from the upper half of the range, and from at least this many points
LEVEL = 0.01  # a ratio that gains a smaller share there is level. x^0.005 gains more from x to 16 x
_MOST_NOISE = 0.1  # a zigzag excuses a gain of its own size, up to this share
# Gains per e-fold that fall like 1/log(x)^q have a finite sum if q > 1. log(log(x)) has q = 1, and 1 - 1/log(x) has 2.
_SUMMABLE = 1.5
_STEEPEST = 0.25  # a ratio that rises like a greater power of x is too far from its limit to tell
_STEEPEST_ON_THREE = 0.02  # the same where three points leave no way to see the gains stop falling
_STEPS_AHEAD = 2  # for which a q that is falling must stay summable
_FITTED_WITH_LOGS = 4  # the last so many points: one more than the fit has unknowns, so that noise shows
_SHIFTS = (0, 1, 2, 4, 8)  # a measured side may have log(1000 x), which without a shift would look like a power
_STANDARD_ERRORS = 6  # generous, since one spare point gives a poor estimate of the noise
_LEAST_POWER_ON_THREE = 0.2  # noise of 3% moves a fit through three points by about this much
_LEAST_POWER = 0.04  # the fit takes log(x/3)^2 for a power of about this size, from x = 100 to 10,000


def upper_half(values: Floats) -> Floats:
    return values[-max(FITTED, (len(values) + 1) // 2) :]


def slope(x: Floats, y: Floats) -> float:
    """Of log y against log x, on the upper half of the range."""
    across, up = np.log(upper_half(x)), np.log(upper_half(y))
    across -= across.mean()
    return float(across @ (up - up.mean()) / (across @ across))


def _e_folds(x: Floats) -> Floats:
    """log x, in a unit that keeps it positive."""
    return np.log(x / min(1, x[0] / 2))


def _noise(ratio: Floats) -> float:
    """The largest fall that comes after a rise. A fall from the start may be a real term that dies out."""
    steps = ratio[1:] / ratio[:-1] - 1
    after_a_rise = np.maximum.accumulate(steps > 0)
    return min(float(np.max(-steps, where=after_a_rise & (steps < 0), initial=0)), _MOST_NOISE)


def _levels_off(x: Floats, ratio: Floats) -> bool:
    """The integral test: whether the gains fall fast enough to have a finite sum."""
    u = _e_folds(x)
    gains, middles = np.diff(ratio) / np.diff(u), np.sqrt(u[1:] * u[:-1])
    if (gains[-2:] <= 0).all():
        return True
    if not slope(x, ratio) <= _STEEPEST or gains[-2] <= 0 < gains[-1]:
        return False
    if gains[-1] <= 0:
        return True
    q = -np.diff(np.log(np.where(gains > 0, gains, np.nan))) / np.diff(np.log(middles))
    if len(q) == 1:
        return bool(q[0] >= _SUMMABLE and gains[-1] / ratio[-1] <= _STEEPEST_ON_THREE)
    # Beneath a term that dies out, a slow growth shows as a q that falls.
    return bool(q[-1] + _STEPS_AHEAD * np.fmin(q[-1] - q[-2], 0) >= _SUMMABLE)


def keeps_rising(x: Floats, ratio: Floats) -> bool:
    """`ratio` is nonnegative at increasing x. That it is not finite at the smallest x is no growth."""
    start = max(np.flatnonzero(~np.isfinite(ratio)), default=-1) + 1
    x, ratio = x[start:], ratio[start:]
    if len(x) < FITTED:
        return True
    level = ratio[-1] <= upper_half(ratio).min() * (1 + LEVEL + _noise(ratio))
    return not (level or _levels_off(x, ratio))


class Fit(NamedTuple):
    """Of y = c x^power (shift + log x)^q with q >= 0. A logarithm's slope falls as x grows, and a power's stays."""

    power: float
    scatter: float  # of log y around the fit
    error: float  # of the power


def _fit(x: Floats, y: Floats, shift: float = 0.0) -> Fit:
    u, height = shift + _e_folds(x)[-_FITTED_WITH_LOGS:], np.log(y[-_FITTED_WITH_LOGS:])
    if not np.isfinite(height).all():
        u, height = u[-FITTED:], height[-FITTED:]
    terms = np.stack([u**0, u, np.log(u)], axis=1)
    solver = np.linalg.pinv(terms)
    _, power, q = coefficients = solver @ height
    scatter = float(np.linalg.norm(terms @ coefficients - height)) if len(u) > FITTED else 0.0
    return Fit(float(power) if q > 0 else slope(x, y), scatter, scatter * float(np.linalg.norm(solver[1])))


def hidden_power(x: Floats, left: Floats, right: Floats) -> float:
    """The power of x by which left outgrows right once the logarithms of both are set aside; 0 if it does not.

    x^0.5 / log(x)^5 falls until x = 22,000, so the ratio alone does not show it.
    """
    of_left = min((_fit(x, left, shift) for shift in _SHIFTS), key=lambda fit: fit.scatter)
    of_right = _fit(x, right)
    power = of_left.power - min(of_right.power + _STANDARD_ERRORS * of_right.error, slope(x, right))
    return power if power > _LEAST_POWER else 0.0


def least_power(x: Floats, y: Floats) -> float:
    """The power of x that a noisy y has for sure beside its logarithms; 0 if none."""
    fit = min((_fit(x, y, shift) for shift in _SHIFTS), key=lambda fit: fit.scatter)
    power = min(fit.power, slope(x, y)) - _STANDARD_ERRORS * _fit(x, y).error
    return power if power > (_LEAST_POWER if len(x) > FITTED else _LEAST_POWER_ON_THREE) else 0.0
