import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from lemmacheck.bounds import Binomial, Claim, assumption_2, event_1, logistic_loss
from lemmacheck.bounds.paper import corollary_7, lemma_2, lemma_21, theorem_6, theorem_18
from lemmacheck.network import Network, Sample
from lemmacheck.verification import Example, Family, Rate, instances
from lemmacheck.verification.harness import witness
from lemmacheck.verification.harness.check import check
from lemmacheck.verification.harness.domains import engine
from lemmacheck.verification.harness.job import replay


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
    ],
)
def test_verdict(show, verdict):
    assert quick(show).verdict == verdict


def test_contradictory_hypotheses_are_vacuous_and_name_the_blocker():
    result = quick("drift <= 0", *event_1, "m <= 100", "C_S >= 10")
    assert (result.verdict, result.instances, result.status) == ("vacuous", 0, "FAIL")
    assert "blocked by" in result.summary
    assert quick("x <= 0", "x > 1", "x < 0", over="scalars").verdict == "vacuous"


def test_a_witness_meets_equalities_exactly_and_survives_json():
    result = quick("last(risk) >= risk_1/2", logistic_loss, "eta*T == n", "T >= 3")
    stored = json.loads(json.dumps(result.witnesses[0], allow_nan=False))
    ruling = replay(witness.goal_of(stored), stored)
    assert ruling.outcome == "violated" and all(met for _, met in ruling.hypotheses)
    assert "eta" not in stored["instance"]


def test_a_fault_in_the_engine_does_not_confirm_itself(monkeypatch):
    right = engine.FloatModel.path
    monkeypatch.setattr(engine.FloatModel, "path", lambda model: (2 * moves for moves in right(model)))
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


def one_input(**changes):
    net = Network.gaussian(8, 1, 0)
    fields = {"step_size": 1.0, "steps": 3, "direction": [1.0], "reach": 1.0} | changes
    return lambda seed, effort: [Example("a narrow run", net, Sample([[1.0]], [1]), **fields)]


def test_an_example_outside_the_hypotheses_is_an_error():
    with pytest.raises(ValueError, match="a narrow run is outside the hypotheses"):
        check(theorem_6.theorem, effort="quick", on=one_input())


def test_an_example_refutes_what_the_search_cannot_reach():
    claim = Claim("long", show="t <= 200")
    assert check(claim, effort="quick", on=one_input(steps=250)).verdict == "refuted"


def test_one_bad_draw_refutes_no_probability():
    claim = Claim(
        "any", over="initialisations", given="m >= 20", show="kink_count(1) <= 0.9*m", probability="1 - delta"
    )
    assert check(replace(claim, given=["m >= 20", "n <= 1", "delta >= 0.1"]), effort="quick").verdict == "holds"
    refuted = check(replace(claim, show="kink_count(1) <= 0.6*m"), effort="quick")
    assert refuted.verdict == "refuted" and refuted.witnesses[0]["sampling"]["failures"] > 100


def test_a_wrong_law_is_refused():
    independent = Binomial("kink_count(R1)", "m", "erf(R1/sqrt(2))", copies="n")
    with pytest.raises(ValueError, match="declared law"):
        check(replace(lemma_2.lemma, law=independent), effort="quick")


def test_a_law_cannot_serve_a_hypothesis_about_the_draw():
    claim = replace(lemma_2.lemma, given=["kink_count(R1) <= m/4"], show="kink_count(R1) <= m/3")
    with pytest.raises(ValueError, match="says nothing about kink_count"):
        check(claim, effort="quick")


def test_a_refuted_core_leaves_the_probability_claim_open():
    core = replace(corollary_7.core, show="gap**2 <= g**2/2")
    claim = replace(corollary_7.corollary, show=core.show, halves=[core, lemma_2.lemma])
    assert check(claim, effort="quick").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("change", "gap"),
    [
        ({"show": "gap**2 <= 0"}, "does not conclude gap"),
        ({"given": corollary_7.HYPOTHESES[1:]}, "assumes risk_star"),
        ({"given": [*corollary_7.HYPOTHESES, "R1 == 1"]}, "assumes R1 =="),
        ({"where": {"K": "1/1000"}}, "assumes m >="),
        ({"without": [assumption_2]}, "assumes x_norm"),
        ({"probability": "1 - delta**2"}, "probability delta,"),
        ({"probability": ""}, "at most 0"),
        ({"halves": [corollary_7.core]}, "assumes kink_count"),
        ({"halves": [corollary_7.core, lemma_2.lemma, lemma_2.eq_4_1]}, "probability delta . delta/n"),
        ({"halves": [corollary_7.core, replace(lemma_2.lemma, given=["m <= 4"])]}, "assumes m <= 4"),
        ({"halves": [replace(corollary_7.core, under=["radius=1"]), lemma_2.lemma]}, "another setting"),
        ({"over": "xor"}, "over runs or initialisations"),
    ],
)
def test_a_claim_does_not_pass_on_the_halves_of_another(change, gap):
    with pytest.raises(ValueError, match=f"does not follow from its `halves`.*{gap}"):
        check(replace(corollary_7.corollary, **change), effort="quick")


def test_halves_serve_a_weaker_claim():
    weaker = replace(corollary_7.corollary, given=[*corollary_7.HYPOTHESES, "n >= 2"], probability="1 - 2*delta")
    assert check(weaker, effort="quick").verdict == "holds"


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        (lemma_2.lemma, {"on": one_input()}),
        (Claim("real", over="scalars", show="x*x >= 0"), {"on": one_input()}),
        (lemma_21.lemma, {"rates": lambda seed, effort: []}),
        (lemma_21.lemma, {"family": Family({}, [1, 2])}),
        (lemma_21.lemma, {"certificate": "drift**2"}),
        (replace(lemma_2.lemma, probability=""), {}),
    ],
)
def test_evidence_is_never_passed_over_in_silence(claim, evidence):
    with pytest.raises(ValueError, match="would not use"):
        check(claim, **evidence)


def test_a_hidden_constant_takes_no_equality():
    with pytest.raises(ValueError, match="must be an inequality"):
        check(Claim("equal", show="risk == 1", up_to="1"), rates=lambda seed, effort: [])


@pytest.mark.parametrize(
    ("bound", "control", "verdict"),
    [("1/n", "1/n**2", "consistent"), ("1/n**1.5", "1/n**2", "inconclusive"), ("1/n", "1", "inconclusive")],
)
def test_rate_needs_no_growth_and_a_rejected_control(bound, control, verdict):
    claim = replace(theorem_18.theorem, show=f"mean_t(population_risk) <= {bound}", up_to="log(n)**2")
    rate = Rate("n", instances.growing_sample(0, "quick"), f"mean_t(population_risk) <= {control}")
    assert check(claim, rates=lambda seed, effort: [rate]).verdict == verdict


@pytest.mark.parametrize(("r", "verdict"), [("1/k", "refuted"), ("1 + 1/k", "inconclusive"), ("-1/k", "inconclusive")])
def test_only_an_infinite_limit_inside_the_hypotheses_refutes_a_hidden_constant(r, verdict):
    """(5.20) with the complexity r under the root, as Lemma 27 is transcribed."""
    given = ["r > 0", "F - F_S <= sqrt(F_S*r) + r**2"]
    claim = Claim("root", over="scalars", given=given, show="F - 2*F_S <= r**2", up_to="1")
    family = Family({"r": r, "F_S": "abs(r)/4", "F": "0.7*abs(r)"}, at=(10, 1000))
    assert check(claim, family=family).verdict == verdict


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
