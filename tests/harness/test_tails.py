from fractions import Fraction
from math import comb

import numpy as np
import pytest
from flint import arb

from lemmacheck.verification import Claim, check
from lemmacheck.verification.harness.balls import tails
from lemmacheck.verification.harness.balls.ball import Ball, Undecided, Undefined, precision
from lemmacheck.verification.harness.claims.binomial import BINOMIAL


class Floats:
    exact = False


def summed(k, trials, p):
    return sum(comb(trials, j) * p**j * (1 - p) ** (trials - j) for j in range(max(k, 0), trials + 1))


CASES = [
    (k, trials, Fraction(p)) for trials in (1, 7, 60) for p in ("1/1000", "3/10", "1/2") for k in (0, 1, 4, 30, 60)
]


@pytest.mark.parametrize("bracket", [False, True], ids=["summed", "Zubkov-Serov"])
def test_ball_holds_the_exact_sum(bracket, monkeypatch):
    monkeypatch.setattr(tails, "SUMMED_VARIANCE", -1 if bracket else 1e4)
    with precision(200):
        for k, trials, p in CASES:
            above, truth = tails.above(Ball(k), Ball(trials), Ball(p)), Ball(summed(k + 1, trials, p))
            below, rest = tails.below(Ball(k), Ball(trials), Ball(p)), Ball(1 - summed(k, trials, p))
            assert above.enclosure.overlaps(truth.enclosure) and below.enclosure.overlaps(rest.enclosure)
            assert bracket or above.enclosure.rad() <= 1e-20 * truth.enclosure


def test_floats_match_the_exact_sum():
    k, trials, p = np.array(CASES, float).T
    with np.errstate(all="ignore"):
        above, below = (BINOMIAL[f"binomial_{side}"].measure(Floats, k, trials, p) for side in ("above", "below"))
    np.testing.assert_allclose(above, [float(summed(k + 1, *rest)) for k, *rest in CASES], rtol=1e-10)
    np.testing.assert_allclose(below, [float(1 - summed(k, *rest)) for k, *rest in CASES], rtol=1e-10)


def test_tail_at_1e30_trials_is_the_normal_one():
    with precision(300):
        tail = tails.above(Ball(5 * 10**29 + 10**15), Ball(10**30), Ball("1/2"))
        assert abs(tail.enclosure - (arb(2).sqrt()).erfc() / 2) < 1e-12


def test_an_undecided_comparison_is_not_silently_false():
    with precision(100):
        root = Ball(2).sqrt()
        assert Ball("16/5") == 4 / (5 * Ball(0.25)) and float((root * root - 2) ** 2) < 1e-50
        with pytest.raises(Undecided):
            bool(root * root <= 2)
        with pytest.raises(Undefined):
            Ball(-1) ** 0.5


def test_a_bound_on_delta_that_only_the_far_tail_needs_is_marked():
    given = ["m == 2", "n == 1", "delta >= 1e-8"]  # P(|Z| > 6) is 2e-9
    claim = Claim(
        "mine", over="initialisations", show="abs(preactivation_1) <= 6", given=given, probability="1 - delta"
    )
    assert check(claim).hypotheses[-1].needed
