"""A claim with a hidden constant is searched, with no runs from its checker."""

from dataclasses import replace

import pytest

from lemmacheck.bounds import logistic_loss
from lemmacheck.verification import Claim, Domain, Hypothesis, Parameter, Size, along, check

ONE_INPUT = [logistic_loss, "n == 1", "eta <= 1"]
MEAN_RISK = Claim("rate", given=ONE_INPUT, show="eta*feature_norm_1**2*mean_t(risk) <= 1/T", up_to="log(T)")
DRIFT = Claim("drift", given=[logistic_loss], show="last(drift) <= eta*T/sqrt(m)", up_to="1")
IN_WIDTH = along("m", [10**10, 10**16, 10**22], control="last(drift) <= eta*T/m", T=8)


def rate(show, *given, up_to="1", **fields):
    return check(Claim("rate", show=show, given=given, up_to=up_to, **fields), effort="quick")


def test_a_lost_logarithm_is_shown_with_its_curve_and_its_instance():
    assert check(MEAN_RISK).verdict == "consistent"
    result = check(replace(MEAN_RISK, up_to="1"))
    assert (result.verdict, result.rising, result.tightest["T"]) == ("inconclusive", ["T"], "10000")
    (line,) = result.plots[0].series
    assert line.x[-1] == 10_000 and list(line.y) == sorted(set(line.y))


def test_friendly_runs_do_not_save_a_rate_that_fails_on_other_data():
    """The risk of an input with both labels stays at log 2."""
    claim = Claim("rate", show="mean_t(risk) <= 1/(eta*T)", up_to="log(T)**2")
    runs = along("T", [64, 256, 1024, 4096], control="mean_t(risk) <= 1/(eta*T)**1.5", gamma=0.2)
    result = check(claim, rates=runs, effort="quick")
    assert result.verdict == "inconclusive" and "each control is rejected" in result.summary


@pytest.mark.parametrize(
    ("show", "up_to", "along"),
    [
        ("last(drift) <= eta*T/m**0.55", "1", "m"),
        ("drift <= distance/log(m)", "1", "m"),
        ("loss <= sqrt(n)*risk", "log(n)**5", "n"),
        ("last(distance) <= eta**1.1*T", "1", "1/eta"),
        ("last(distance) <= eta*sqrt(T)", "log(T)**5", "T"),
    ],
)
def test_the_ratio_may_rise_with_no_number_of_an_instance(show, up_to, along):
    result = check(Claim("rate", given=[logistic_loss], show=show, up_to=up_to))
    assert result.verdict == "inconclusive" and along in result.rising


@pytest.mark.parametrize(
    ("show", "given", "verdict"),
    [
        ("log(x) <= x**0.1", "x >= 1", "consistent"),
        ("min(x, 1) <= 1 - exp(-x)", "x >= 0", "consistent"),
        ("x <= 1", "0 <= x <= 1e7", "consistent"),
        ("x <= log(1 + exp(x))", "0 <= x", "consistent"),
        ("log(log(x)) <= 1", "x >= 3", "inconclusive"),
        ("x*log(1/x) <= x", "0 < x <= 1", "inconclusive"),
        ("log(1/(1 - x)) <= 1", "0 <= x < 1", "inconclusive"),
        ("x*exp(-x) <= exp(-x)", "x >= 0", "inconclusive"),
        ("x**0.6 <= sqrt(x)*log(x)**5", "x >= 2", "inconclusive"),
        ("1 <= x", "0 <= x <= 1", "inconclusive"),
        ("x <= 1", "x < 0 < x", "vacuous"),
    ],
)
def test_rates_in_real_numbers(show, given, verdict):
    assert rate(show, given, over="scalars").verdict == verdict


@pytest.mark.parametrize("show", ["risk_1 <= log(n)", "risk_1 <= log(log(n))", "risk_1 <= sqrt(n - 1)"])
def test_a_ratio_that_is_infinite_only_at_a_small_size_is_no_growth(show):
    assert rate(show, logistic_loss).verdict == "consistent"


def test_the_constant_may_depend_on_the_loss():
    assert rate("dell(a)**2 <= ell(a)", over="losses").verdict == "consistent"
    assert rate("abs(dell(a)) <= 1", over="losses").verdict == "inconclusive"  # the quadratic loss is not Lipschitz


def test_a_ratio_may_rise_up_to_a_size_that_a_hypothesis_sets():
    assert rate("last(distance) <= eta", logistic_loss, "T <= 2000").verdict == "consistent"
    assert rate("last(distance) <= eta", logistic_loss).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("power", "held", "verdict"), [(1, True, "consistent"), (1, False, "inconclusive"), (0.9, True, "inconclusive")]
)
def test_a_domain_of_your_own_says_what_the_constant_depends_on(power, held, verdict):
    parameters = {"v": Parameter("entry", axes=["d"]), "c": Parameter("scale", positive=True, in_constants=held)}
    vectors = Domain("vectors", "vectors", sizes={"d": Size("dimension", index="j")}, parameters=parameters)
    assert rate(f"c*sum_j(abs(v)) <= d**{power}*max_j(abs(v))", over=vectors).verdict == verdict


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"probability": "1 - delta"}, "only with a probability"),
        ({"given": [logistic_loss, Hypothesis("Nice data", words="The data is nice.")]}, "'Nice data'"),
    ],
)
def test_a_claim_that_cannot_be_searched_needs_runs_and_says_so(changes, cause):
    claim = replace(DRIFT, **changes)
    with pytest.raises(ValueError, match=f"cannot be searched.*{cause}.*Pass rates="):
        check(claim)
    result = check(claim, rates=IN_WIDTH)
    assert result.verdict == "consistent" and "was not searched" in result.summary and cause in result.summary


@pytest.mark.parametrize("seed", [2, 4])
def test_a_lucky_find_on_one_rung_is_no_rise(seed):
    assert check(DRIFT, seed=seed).verdict == "consistent"
