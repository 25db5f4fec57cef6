"""A hypothesis such as m >= 16*log(n/delta) is where a tail is heaviest, so the search must go there."""

import numpy as np
import pytest

from lemmacheck.verification import Claim, check
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.evidence.chance import thresholds
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.models.checking import read


def a_quarter_is_active(*hypotheses):
    """On one input, Chernoff's bound gives a failure probability of exp(-m/15.3), which is exact to first order."""
    show = "feature_norm_1**2 >= 1/4"
    return Claim("mine", over="initialisations", given=hypotheses, show=show, probability="1 - delta")


@pytest.mark.parametrize("depth", [5, 30])
def test_a_shape_grows_to_about_the_least_width_that_admits_a_delta(depth):
    (goal,) = read(a_quarter_is_active("m >= 16*log(1/delta)"))
    narrowest = shapes([goal])[0]
    grown = thresholds.admitting(goal, narrowest, depth).sizes
    assert 16 * depth <= grown["m"] <= 1.35 * 16 * depth
    assert {**grown, "m": 2} == narrowest.sizes


@pytest.mark.parametrize("hypothesis", ["m >= 1e9*log(1/delta)", "delta <= 0.01"])
def test_a_shape_stays_where_no_width_would_help(hypothesis):
    (goal,) = read(a_quarter_is_active(hypothesis))
    narrowest = shapes([goal])[0]
    assert thresholds.admitting(goal, narrowest, 1) is narrowest


def test_only_a_delta_beyond_the_threshold_is_moved_onto_it():
    (goal,) = read(a_quarter_is_active("m >= 16*log(1/delta)"))
    values = {"m": np.full(3, 160), LOG_INV_DELTA: np.array([2.0, 11.0, 34.0])}
    depths = thresholds.within_thresholds(goal, values, 0.1)[LOG_INV_DELTA]
    assert depths == pytest.approx([2, 10, 10], abs=0.01)
    assert (depths <= 10).all()


@pytest.mark.parametrize("width", ["m >= 16*log(1/delta)", "m >= 11*log(n/delta)"], ids=["union bound", "constant"])
def test_a_threshold_that_is_too_low_is_refuted(width):
    assert check(a_quarter_is_active(width, "delta <= 0.01")).verdict == "refuted"


def test_a_threshold_that_suffices_holds():
    assert check(a_quarter_is_active("m >= 16*log(n/delta)", "delta <= 0.01")).verdict == "holds"
