import json
from dataclasses import asdict, replace
from fractions import Fraction

import numpy as np
import pytest

from lemmacheck.bounds import Claim, Hypothesis, event_1, logistic_loss
from lemmacheck.bounds.paper import lemma_2, lemma_21, theorem_6
from lemmacheck.network import Network, Sample, train
from lemmacheck.verification import Example, Family, Rate
from lemmacheck.verification.harness.evidence.job import replay
from lemmacheck.verification.models.checking import check, goal_of
from lemmacheck.verification.models.shallow import floats as engine


def quick(show, *given, **fields):
    return check(Claim("test", show=show, given=given, **fields), effort="quick")


@pytest.mark.parametrize(
    ("show", "verdict"),
    [
        ("drift <= eta*risk_sum/sqrt(m)", "holds"),  # tight, so round-off falls on both sides
        ("drift <= (1 - 1e-6)*eta*risk_sum/sqrt(m)", "refuted"),
        ("drift <= (1 - 1e-11)*eta*risk_sum/sqrt(m)", "refuted"),  # below the tolerance, on the tightest instance
        ("drift < eta*risk_sum/sqrt(m)", "refuted"),  # a tie at t = 1
        ("risk > 0", "holds"),  # it underflows in floats
        ("drift <= 1/(t - 1) + eta*risk_sum", "inconclusive"),
        ("-1 <= sqrt(margin)", "inconclusive"),
        ("min(1/drift, 1) <= 1", "inconclusive"),
        ("log(drift) <= log(1 + drift)", "inconclusive"),
        ("next(t) == t + 1", "holds"),
        ("t <= T", "refuted"),
        ("mean_until(next(t), T) == (T + 3)/2", "holds"),
    ],
)
def test_verdict(show, verdict):
    assert quick(show).verdict == verdict


def test_contradictory_hypotheses_are_vacuous_and_name_the_blocker():
    result = quick("drift <= 0", *event_1, "m <= 100", "C_S >= 10")
    assert (result.verdict, result.instances, result.status) == ("vacuous", 0, "FAIL")
    assert "blocked by" in result.summary
    assert quick("x <= 0", "x > 1", "x < 0", over="scalars").verdict == "vacuous"


def test_a_mean_is_over_the_steps_that_have_a_value():
    assert quick("mean_t(next(next(t))) == (T + 4)/2", "T >= 3").verdict == "holds"


@pytest.mark.parametrize(
    ("given", "implied"),
    [
        ("delta == 0.1", "log_inv_delta == log(10)"),
        ("delta == 1/(n + 1)", "log(1/delta) == log(n + 1)"),
        ("eta**2*T == 1", "eta == 1/sqrt(T)"),
        ("sqrt(eta) == n - 2", "n >= 3"),
    ],
)
def test_an_equality_is_solved_through_logarithms_and_powers(given, implied):
    assert quick(implied, given).verdict == "holds"
    stored = json.loads(json.dumps(quick("risk <= risk_1", given).witnesses[0]))
    assert replay(goal_of(stored), stored).outcome == "violated"


@pytest.mark.parametrize("given", ["D == 2", "L == 3", "risk_star == 0.1", "D**2 == T"])
@pytest.mark.parametrize("seed", range(3))
def test_an_equality_that_is_met_by_chance_passes_nothing(given, seed):
    result = check(Claim("false", given=[given], show="risk <= risk_1"), seed=seed, effort="quick")
    assert result.verdict == "refuted" or (result.status == "FAIL" and f"cannot solve {given}" in result.summary)


def test_an_equality_between_whole_numbers_needs_no_solving():
    assert quick("risk >= 0", "n == 2", "T == 3").verdict == "holds"


def test_a_formula_in_the_place_of_a_name_is_refused():
    with pytest.raises(ValueError, match="binds nothing"):
        quick("next(risk) <= risk", Hypothesis("eta <= 1e-9"))


def test_a_witness_meets_equalities_exactly_and_survives_json():
    result = quick("last(risk) >= risk_1/2", logistic_loss, "eta*T == n", "T >= 3")
    stored = json.loads(json.dumps(result.witnesses[0], allow_nan=False))
    ruling = replay(goal_of(stored), stored)
    assert ruling.outcome == "violated" and all(met for _, met in ruling.hypotheses)
    assert "eta" not in stored["instance"]


def test_a_fault_in_the_engine_does_not_confirm_itself(monkeypatch):
    right = engine.FloatModel.descend
    monkeypatch.setattr(
        engine.FloatModel, "descend", lambda model: (step._replace(moves=2 * step.moves) for step in right(model))
    )
    result = check(lemma_21.lemma, effort="quick")
    assert (result.verdict, result.witnesses) == ("inconclusive", [])


def test_the_seed_decides_every_number_and_the_id_none():
    def numbers(claim, seed):
        fields = asdict(check(claim, seed=seed, effort="quick"))
        return [fields[name] for name in ("instances", "tightness", "tightest", "plots", "hypotheses")]

    assert numbers(lemma_21.lemma, 1) == numbers(replace(lemma_21.lemma, id="other"), 1) != numbers(lemma_21.lemma, 2)


def test_the_search_takes_the_sizes_that_the_hypotheses_ask_for():
    result = quick("risk <= ell(0)", "T == 150", "d >= 6")
    instance = result.witnesses[0]["instance"]
    assert (instance["T"], len(instance["sample.inputs"][0])) == (150, 6)


def test_mutants_mark_what_is_needed():
    result = quick("distance <= 2*eta*(t - 1)", logistic_loss, "m >= 4")
    needed = {row.name or row.text: row.needed for row in result.hypotheses}
    assert (needed["Logistic loss"], needed["Assumption 2"], needed["m >= 4"]) == (True, True, False)
    verdicts = {mutant.change: mutant.verdict for mutant in result.mutants}
    assert (verdicts["scale the greater side by 0.5"], verdicts["reverse the inequality"]) == ("survived", "refuted")
    assert result.tightness == pytest.approx(0.25, rel=0.02)


def narrow_run(**changes):
    net = Network.gaussian(8, 1, 0)
    fields = {"step_size": 1.0, "steps": 3, "direction": [1.0], "reach": 1.0} | changes
    return lambda seed, effort: [Example("a narrow run", net, Sample([[1.0]], [1]), **fields)]


def test_an_example_outside_the_hypotheses_is_an_error():
    with pytest.raises(ValueError, match="a narrow run is outside the hypotheses"):
        check(theorem_6.theorem, effort="quick", on=narrow_run())


def test_an_example_refutes_what_the_search_cannot_reach():
    claim = Claim("long", show="t <= 200")
    assert check(claim, effort="quick", on=narrow_run(steps=250)).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        (lemma_2.lemma, {"on": narrow_run()}),
        (Claim("real", over="scalars", show="x*x >= 0"), {"on": narrow_run()}),
        (lemma_21.lemma, {"rates": lambda seed, effort: []}),
        (lemma_21.lemma, {"family": Family({}, [1, 2])}),
        (lemma_21.lemma, {"certificate": "drift**2"}),
        (replace(lemma_2.lemma, probability=""), {}),
    ],
)
def test_evidence_is_never_passed_over_in_silence(claim, evidence):
    with pytest.raises(ValueError, match="would not use"):
        check(claim, **evidence)


def test_a_neuron_that_flips_back_has_flipped():
    """One twin crosses the first input's kink, and the second input pulls it back."""
    net, sample = Network([[0.01, 1.0]] * 2, [1, -1]), Sample([[1, 0], [0.6, 0.8]], [1, -1])
    flips = [train(net, sample, step_size=1, steps=steps).flips for steps in (1, 2)]
    assert flips[0] > 0 == flips[1]
    run = Example("back", net, sample, step_size=1, steps=2, direction=[1, 0], reach=1, must_flip=True)
    assert check(lemma_21.lemma, effort="quick", on=lambda seed, effort: [run]).verdict == "proved"


def test_a_run_that_must_flip_does_so_in_a_rate_too():
    still = [narrow_run(steps=steps, step_size=1e-9, must_flip=True)(0, "quick")[0] for steps in (2, 4, 8)]
    claim = Claim("flat", show="mean_t(risk) <= 1", up_to="1")
    with pytest.raises(ValueError, match="No activation flipped"):
        check(claim, rates=lambda seed, effort: [Rate("T", still, "mean_t(risk) <= 1/T")])


@pytest.mark.parametrize(
    ("given", "show", "verdict"),
    [
        ("x >= 1", "x**0.01 <= log(x) + 1", "refuted"),  # from 1e282
        ("x >= 1 and y == x**2", "y**0.0005 <= log(x) + 1", "refuted"),  # from 1e3960
        ("0 < x < 1", "(1 - x)**0.01 >= 1/(1 - log(1 - x))", "refuted"),
        ("n >= 2 and m >= n**2", "m**0.02*n <= n*(log(m)**2 + 1) + log(n)", "refuted"),
        ("x >= 1e400", "x <= 1", "refuted"),
        ("n >= 2", "(1 - 1/n)**n >= 1/4", "proved"),  # floats make it 0.1 near n = 1e16
    ],
)
def test_real_variables_beyond_the_reach_of_floats(given, show, verdict):
    assert quick(show, given, over="scalars").verdict == verdict


def test_a_loss_that_underflows_is_no_suspect():
    assert quick("ell(b) <= ell(a)*exp(abs(a - b))", over="losses").verdict == "holds"


def test_a_scalar_refutation_has_the_worst_witness_beside_the_simplest():
    witnesses = quick("x*(3 - x) <= 1", "0 <= x <= 3", over="scalars").witnesses
    simplest, worst = (abs(float(Fraction(str(witness["instance"]["x"]))) - 1.5) for witness in witnesses)
    assert worst < 0.1 < simplest


@pytest.mark.parametrize(("factor", "verdict"), [("1", "holds"), ("(1 - 1e-6)", "refuted")])
def test_a_loss_that_vanishes_keeps_its_round_off(factor, verdict):
    show = f"next(risk) <= {factor}*(1 - eta*gram_min)**2*risk"
    assert quick(show, "n == 1 and flips <= 0 and eta <= 1", under=["loss=squared"]).verdict == verdict


def test_theorem_6_fails_on_a_run_that_goes_on_past_its_horizon():
    """Its hypotheses, with a horizon H of its own in the place of T."""
    given = [
        logistic_loss,
        "eta <= 16/5",
        "H >= 16",
        "risk_star <= 1/H",
        *event_1,
        "m >= 64*log(n/delta)*(12 + D**2)**2",
    ]
    where = {"C_S": "3*eta*H*risk_star + D**2"}
    claim = Claim("past T", free={"H": "16"}, where=where, given=given, show="gap**2 <= 3*eta + D**2")
    net = Network([[1.0], [1.0]], [1, -1], [10**10, 10**10], kind="adversarial")
    run = Example("long", net, Sample([[1.0]], [1]), step_size=3.2, steps=400, direction=[1.0], reach=np.log(16))
    result = check(claim, effort="quick", on=lambda seed, effort: [run])
    assert (
        result.verdict == "refuted" and float((values := result.witnesses[0]["values"])["t"]) > float(values["H"]) + 1
    )
