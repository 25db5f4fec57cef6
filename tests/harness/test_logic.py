"""Claims with `or`, `not`, `implies`, whole numbers and the value at the best step."""

import json

import pytest

from lemmacheck.bounds import logistic_loss
from lemmacheck.verification import Claim, check
from lemmacheck.verification.harness.evidence.job import replay
from lemmacheck.verification.models.checking import goal_of


def quick(show, *given, **fields):
    return check(Claim("test", show=show, given=given, **fields), effort="quick")


def replayed(witness):
    stored = json.loads(json.dumps(witness))
    return replay(goal_of(stored), stored).outcome


@pytest.mark.parametrize(
    ("show", "verdict"),
    [
        ("implies(margin >= 0, next(margin) >= 0)", "refuted"),
        ("implies(risk <= 0.69/n, error_rate <= 0)", "holds"),
        ("implies(risk <= 0.8/n, error_rate <= 0)", "refuted"),
        ("margin >= 0 or loss > log(2)", "holds"),
        ("margin >= 0 or loss > 0.7", "refuted"),  # read at each example, and not for the whole sample
        ("implies(margin > 0, log(margin) < margin)", "holds"),  # undefined only where it is excused
        ("implies(margin > -1, log(margin) < margin)", "inconclusive"),
        ("sqrt(margin) >= 0 or margin > 5", "inconclusive"),
        ("implies(next(t) == 3, t == 2 and T >= 2)", "holds"),
        ("implies(t == 2, next(t) == 3 and T >= 3)", "refuted"),
        ("not (t > 1 and drift < 0)", "holds"),
        ("not (t > 1 and drift > 0)", "refuted"),
        ("implies(flips <= 0, implies(t >= 2, drift > 0))", "refuted"),
        ("implies(risk < 0, drift <= 0)", "inconclusive"),  # the premise is never true
        ("at_best(risk, risk) == min_t(risk)", "holds"),
        ("at_best(population_risk, risk) <= min_t(population_risk)", "refuted"),
        ("floor(t/2) + ceil(t/2) == t", "holds"),
        ("ceil(eta) <= eta + 0.9", "refuted"),
        ("arccos(y*abs(slope)) <= pi", "holds"),
    ],
)
def test_logic_is_read_at_each_step_and_example(show, verdict):
    result = quick(show, logistic_loss)
    assert result.verdict == verdict
    assert all(replayed(witness) == "violated" for witness in result.witnesses)


def test_a_hypothesis_may_be_a_disjunction():
    given = "eta <= 0.01 or eta >= 100"
    assert quick("abs(eta - 50) >= 49", given).verdict == "holds"
    assert quick("eta <= 0.01", given).verdict == "refuted"
    assert quick("drift <= 0", "eta < 0 or m < 0").verdict == "vacuous"


def test_the_bound_of_an_implication_has_a_tightness_and_mutants():
    result = quick("implies(margin >= 0, loss <= 2*log(2))", logistic_loss)
    assert result.tightness == pytest.approx(0.5, rel=0.01)
    verdicts = {mutant.change: mutant.verdict for mutant in result.mutants}
    assert verdicts["keep only loss <= 2*log(2)"] == verdicts["scale the greater side by 0.25"] == "refuted"
    assert verdicts["scale the greater side by 0.9"] == "survived"


@pytest.mark.parametrize(
    ("given", "show"),
    [
        ("margin >= 0", "next(margin) >= 0"),
        ("risk <= 1", "next(next(risk)) <= 2"),
        ("gap**2 <= C_S", "next(gap**2) <= C_S"),
    ],
)
def test_a_step_of_an_induction_with_its_premise_as_a_hypothesis_is_refused(given, show):
    with pytest.raises(ValueError, match=r"tautology.*implies\("):
        quick(show, given)


def test_a_hypothesis_on_every_step_may_still_serve_a_claim_about_the_next():
    assert quick("next(risk) <= risk", "risk <= 1").verdict == "refuted"


@pytest.mark.parametrize(
    ("show", "over", "real", "whole"),
    [
        ("t**2 <= 9/8*2**t", "scalars", "refuted", "PASS"),
        ("t*(t - 1)*(t - 2) >= 0", "scalars", "refuted", "PASS"),
        ("ell(a)*(t - 1)*(t - 2) >= 0", "losses", "refuted", "PASS"),
        ("t**2 <= 2**t", "scalars", "refuted", "FAIL"),
    ],
)
def test_whole_variables(show, over, real, whole):
    assert quick(show, "t >= 1", over=over).verdict == real
    result = quick(show, "t >= 1", over=over, integers=["t"])
    assert result.status == whole
    for witness in result.witnesses:
        assert replayed(witness) == "violated"
        assert replayed(witness | {"instance": {"t": 2.5}}) == "outside"


def test_a_free_variable_may_be_whole():
    assert quick("k >= 1", free=["k"], integers=["k"]).verdict == "holds"
    with pytest.raises(ValueError, match="'kk', which is no variable"):
        quick("k >= 1", free=["k"], integers=["kk"])


@pytest.mark.parametrize(
    "formula",
    [
        "first(sqrt(1 - t)) >= 0",
        "last(log(t - 1)) >= 0",
        "last(ell(1/(t - 1))) >= 0",
        "next(1/(t - 1)) <= 1",
        "next(t) >= 1/(T + 1 - t)",
        "mean_t(1/(T + 1 - t)) <= 1",
        "mean_until(sqrt(1 - t), 1) >= 0",
        "sum_before(1/(T + 1 - t)) <= T",
        "max_before(log(T + 1 - t)) <= T",
        "last(mean_i(max_j(active/(t - 1)))) >= 0",
        "implies(t > 1, sum_j(active/(t - 1)) >= 0)",
    ],
)
def test_a_formula_may_be_undefined_at_steps_that_it_does_not_use(formula):
    result = quick("risk <= 0.1", formula)
    assert result.verdict == "refuted"
    assert replayed(result.witnesses[0]) == "violated"


@pytest.mark.parametrize(
    "side",
    ["first(1/(t - 1))", "max_t(log(t - 1))", "0*last(sum_before(1/(t - 1)))", "mean_t(sqrt(-t)**0)", "ell(1/(t - 1))"],
)
def test_a_step_that_is_used_must_be_defined_also_in_balls(side):
    witness = quick("risk <= 0.1").witnesses[0]
    assert replayed(witness | {"show": f"risk <= 0.1 + 0*{side}"}) == "undefined"
    assert replayed(witness | {"given": [*witness["given"], f"0*{side} == 0"]}) == "outside"
