import numpy as np
import pytest
from numpy import log, sqrt

from lemmacheck.verification.harness.evidence.hidden.trends import hidden_power, keeps_rising

RANGES = {"steps": 4.0 ** np.arange(3, 7), "doubling": 2.0 ** np.arange(3, 11), "widths": 1e6 ** np.arange(2, 6)}
every_range = pytest.mark.parametrize("x", RANGES.values(), ids=RANGES)

UNBOUNDED = {
    "a power": lambda x: sqrt(x),
    "a small power": lambda x: x**0.01,
    "a logarithm": lambda x: log(x),
    "a logarithm beside a large constant": lambda x: 50 + log(x),
    "the root of a logarithm": lambda x: sqrt(log(x)),
    "an iterated logarithm": lambda x: log(log(x)),
    "a small power beneath a term that dies out": lambda x: x**0.05 * (1 - 2 / sqrt(x)),
    "a logarithm after a fall": lambda x: log(x) + 100 / x,
}
BOUNDED = {
    "constant": lambda x: 3 + 0 * x,
    "zero": lambda x: 0 * x,
    "falling": lambda x: 1 / log(x),
    "falling to a limit": lambda x: 1 + 100 / x,
    "rising to a limit": lambda x: 1 - 4 / x,
    "rising slowly to a limit": lambda x: 1 - 2 / sqrt(x),
    "a shifted logarithm over a logarithm": lambda x: log(x / 5) / log(x),
    "cut off": lambda x: np.minimum(x, x[-3]),
}


@every_range
@pytest.mark.parametrize("name", [*UNBOUNDED, *BOUNDED])
def test_a_ratio_keeps_rising_if_it_is_unbounded(x, name):
    with np.errstate(all="ignore"):
        assert keeps_rising(x, (UNBOUNDED | BOUNDED)[name](x)) == (name in UNBOUNDED)


def test_a_ratio_that_is_infinite_only_at_the_smallest_size_does_not_rise():
    x = 2.0 ** np.arange(4)
    assert not keeps_rising(x, np.array([np.inf, 1, 1, 1]))
    assert keeps_rising(x, np.array([1, 1, 1, np.inf]))
    assert keeps_rising(x, np.array([1, 1, np.nan, 1]))


def test_a_zigzag_excuses_a_gain_of_its_own_size_and_no_more():
    x = 2.0 ** np.arange(4, 9)
    assert not keeps_rising(x, np.array([1, 1.05, 1, 1.02, 1.04]))
    assert keeps_rising(x, np.array([1, 1.05, 1, 1.2, 1.4]))


@pytest.mark.parametrize("power", [0, 0.1, 0.5])
@pytest.mark.parametrize("logs", [0, 1, 2])
def test_logarithms_hide_no_power(power, logs):
    x = 4.0 ** np.arange(5, 9)
    found = hidden_power(x, x**power * log(x) ** logs / x, log(2 * x) ** 3 * log(x / 3) ** 2 / x)
    assert found == pytest.approx(power, abs=0.02)
