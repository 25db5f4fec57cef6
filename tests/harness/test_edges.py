"""Thin hypotheses, exact ties, and violations that floats cannot see. Each false claim stands beside a true one."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from lemmacheck.bounds import Claim, logistic_loss
from lemmacheck.bounds.formula import parse
from lemmacheck.verification import Domain, Parameter, quantity
from lemmacheck.verification.harness.claims.like_terms import collected
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.job import replay
from lemmacheck.verification.harness.evidence.verdict import verdict_of
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.finding import CONFIRMATIONS, Finding
from lemmacheck.verification.harness.search.growth import grow
from lemmacheck.verification.harness.search.restarts import cheapest_shapes
from lemmacheck.verification.harness.search.scaling import handles
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.slsqp import Polish
from lemmacheck.verification.harness.witnesses.judge import Ruling, judge
from lemmacheck.verification.harness.witnesses.recognition import recognised
from lemmacheck.verification.models.checking import check, goal_of, read

UNIT_AND_CENTRED = ["sum_i(c**2) == 1", "sum_i(c) == 0"]
STATIONARY = ["curvature == 0", "gradient_norm_z == 0"]

# The domain, the hypotheses, the conclusion, and what makes it false and true.
PAIRS = {
    # l(D) = 0.1 at D = 2.2522
    "a transcendental root": ("runs", [logistic_loss, "risk_star == 0.1"], "D >= {}", "2.6", "2.25"),
    "coupled equalities": ("arrays", UNIT_AND_CENTRED, "max_i(c)**2 <= {}", "0.6", "1 - 1/n"),
    "a minimiser": ("maps", STATIONARY, "risk_0 - risk_z <= {}*beta_L*sigma_max_0**2*distance_z**2", "0.25", "0.5"),
    "a tie at sqrt(3)": ("arrays", ["c > 0"], "sum_i(c + 3/c) {} 2*sqrt(3)*n", ">", ">="),
    "a tie at log(3)": ("losses", [logistic_loss], "ell(a) + a/4 {} log(4/3) + log(3)/4", ">", ">="),
    "under the tolerance": ("arrays", [], "sum_i(abs(c)) <= {}*sqrt(n*sum_i(c**2))", "(1 - 1e-14)", "1"),
    "beside a huge term": ("losses", [logistic_loss], "1e30 + abs(dell(a)) <= {}*ell(a) + 1e30", "0.9", "1"),
    # The largest a/(1 + exp(a)) is W(1/e) = 0.278464542761074.
    "a rounded constant": ("losses", [logistic_loss], "a*abs(dell(a)) <= {}", "0.27846454276", "0.27846454277"),
    "a sharply bent loss": ("losses", ["dell(a) >= 0"], "{} <= 2*ell(a)", "L", "dell(a)"),
}


def goal_for(show, *given, over="scalars"):
    (goal,) = read(Claim("probe", show=show, given=list(given), over=over))
    return goal


def instance(**numbers):
    return {name: np.array([value], float) for name, value in numbers.items()}


@pytest.mark.parametrize("name", PAIRS)
def test_the_false_one_is_refuted_by_a_witness_that_replays(name):
    over, given, show, false, _ = PAIRS[name]
    result = check(Claim("false", over=over, given=given, show=show.format(false)))
    assert result.verdict == "refuted"
    for stored in json.loads(json.dumps(result.witnesses)):
        assert replay(goal_of(stored), stored).outcome == "violated"


@pytest.mark.parametrize("name", PAIRS)
def test_the_true_one_holds(name):
    over, given, show, _, true = PAIRS[name]
    assert check(Claim("true", over=over, given=given, show=show.format(true)), effort="quick").verdict == "holds"


@pytest.mark.parametrize(
    ("given", "show", "numbers", "outcome"),
    [
        (["x**5 + x == 1"], "x <= 0.75", {"x": 0.7548776662466927}, "violated"),
        (["x**5 + x == 1"], "x <= 0.76", {"x": 0.7548776662466927}, "satisfied"),
        (["x**5 + x == 1"], "x <= 0.75", {"x": 0.7549}, "outside"),
        # The float violates this, and the root 0.75487766624669276... does not.
        (["x**5 + x == 1"], "x >= 0.75487766624669275", {"x": 0.7548776662466927}, "satisfied"),
        (["x*x - 2*x + 1 + 1e-30 == 0*x"], "x <= 0", {"x": 1.0}, "outside"),
        (["x + step(x - 1) == 1 + 1e-13"], "x <= 0", {"x": 1 - 1e-15}, "outside"),
        (["x*x + x*y + y*y == 1", "x*x - y*y == x*y*x*y"], "x <= 0", {"x": 0.62, "y": 0.53}, "outside"),
        (["x > 0"], "x + 2/x > 2*sqrt(2)", {"x": math.sqrt(2)}, "violated"),
        (["x > 0"], "x + 2/x + exp(-5000) > 2*sqrt(2)", {"x": math.sqrt(2)}, "satisfied"),
        (["x <= 1/3"], "3*x < 1", {"x": 1 / 3}, "violated"),
        (["x < 1/3"], "3*x < 1", {"x": 1 / 3}, "satisfied"),
        ([], "log(1 + x) < log(2)*x", {"x": 1}, "violated"),
        ([], "log(1 + x) < log(2)*x + exp(-5000)", {"x": 1}, "undecided"),
        ([], "exp(x*log(2)) < 2**x + 0*exp(exp(9*x))", {"x": 0.12345678901234568}, "violated"),
        ([], "sqrt(1 + exp(x))**2*sqrt(6) < (exp(x/2)**2 + 1)*sqrt(2)*sqrt(3)", {"x": 0.3}, "violated"),
        ([], "exp(300) + x <= exp(100)**3", {"x": 1}, "violated"),
    ],
)
def test_the_confirmer_rules_on_the_exact_instance(given, show, numbers, outcome):
    assert judge(goal_for(show, *given), instance(**numbers)).outcome == outcome


def test_recognition_finds_closed_forms_and_little_else():
    numbers = (2 / 3, -math.sqrt(0.3), math.log(7), math.pi / 4, 0.25)
    assert [str(recognised(x)) for x in numbers] == ["2/3", "-sqrt(3/10)", "log(7)", "pi*1/4", "None"]
    assert sum(recognised(x) is not None for x in np.random.default_rng(0).lognormal(size=300).tolist()) == 0


def test_polish_reaches_the_optimum_under_an_equality():
    goal = goal_for("x + 2*y + 2*z <= 4", "x*x + y*y + z*z == 1")
    with np.errstate(all="ignore"):
        polish = Polish(goal, instance(x=1, y=-0.3, z=0.2), goal.scale, batches=80)
        polish.run()
    assert [polish.best[name][0] for name in "xyz"] == pytest.approx([1 / 3, 2 / 3, 2 / 3], abs=1e-4)


@pytest.mark.parametrize("show", ["(x + 1)**2 - y/3 <= x*x + 2*x/y", "x*(y - 2)/y >= -(1/2 - x)*3 + exp(x)"])
def test_collecting_like_terms_keeps_the_gap(show):
    show = f"1e9*y + {show} + y*1e9"
    (comparison,) = parse(show)
    values = {name: np.array([Fraction(k, 7)]) for name, k in (("x", 3), ("y", 5))}
    scope = Scope.of(goal_for(show), values, exact=True)
    assert float(scope.gap(collected(comparison)).item()) == pytest.approx(float(scope.gap(comparison).item()), 1e-6)


def test_a_hypothesis_that_only_degenerate_instances_meet_does_not_pass():
    """The other solutions lie at a jump, where no solver finds them."""
    given = ["c*(step(abs(c - 0.123456789) - 1e-13)) == 0"]
    result = check(Claim("false", over="arrays", given=given, show="sum_i(c) <= sum_i(c**2)"), effort="quick")
    assert result.verdict == "inconclusive" and "degenerate" in result.summary


def test_a_parameter_that_a_user_draws_is_not_moved():
    circle = Parameter(axes=["2"], draw=lambda genes, values: np.eye(2)[genes.choice("axis", [0, 1])])
    length = quantity(lambda values: (values["v"] ** 2).sum(-1))
    domain = Domain("axes", "the two axes", parameters={"v": circle}, symbols={"length": length})
    assert check(Claim("true", over=domain, show="length <= 1.5"), effort="quick").verdict == "holds"


def test_a_witness_describes_its_piecewise_loss():
    pieces = {"loss.widths": [[1, 1, 2], [1, 1, 1]], "loss.rises": [[0, 0, 1], [1, 1, 1]]}
    values = instance(loss_kind=4, loss_scale=1, loss_shift=0, loss_steepness=1, **pieces)
    shown = judge(goal_for("L <= 0", over="losses"), values).values["l(a)"]
    assert shown.startswith("phi(a), where phi(0) = 1.25 and phi' joins (0, -1), (2, 0) by straight lines")


def test_ties_by_underflow_do_not_hide_a_true_one():
    """A step of 2/L takes a quadratic loss to the same value on its other side."""
    claim = Claim("mine", given=["n == 1", "eta <= 2/L", "grad_norm > 0"], show="next(risk) < risk")
    assert check(claim).verdict == "refuted"


@pytest.mark.parametrize(
    ("given", "show"),
    [([], "implies(risk < log(2)/n, error_rate <= 0)"), (["last(risk) < log(2)/n"], "last(error_rate) <= 0")],
)
def test_round_off_does_not_meet_a_strict_premise(given, show):
    """An error costs at least log(2)/n, and exactly that on a dead input."""
    assert check(Claim("mine", given=[logistic_loss, *given], show=show)).verdict == "holds"


def test_an_equality_that_only_short_runs_met_gives_no_pass():
    def verdict(*given):
        claim = Claim("mine", given=[logistic_loss, "last(risk) == 0.6", *given], show="last(error_rate) <= 0.9")
        return check(claim).verdict

    assert (verdict(), verdict("T <= 3")) == ("inconclusive", "holds")


@np.errstate(all="ignore")
def test_each_bound_on_a_norm_finds_its_array_and_its_power():
    goal = goal_for("sum_j(u) <= sum_i(c)", "sum_j(u**2) <= 3", "max_i(abs(c)) >= 5", "n <= 9", over="arrays")
    assert [(handle.array, handle.power) for handle in handles(goal)] == [("u", 2), ("c", -1)]


@pytest.mark.parametrize(("bound", "verdict"), [("2*depth", "refuted"), ("2**(depth - 1)*sqrt(depth)", "holds")])
def test_layers_are_scaled_onto_bounds_on_their_norms(bound, verdict):
    given = [f"op_norm_layer{k} <= 2*sqrt(m)" for k in range(1, 5)]
    claim = Claim("mine", over="pairs", under=["depth=4"], given=given, show=f"feature_norm <= {bound}")
    assert check(claim).verdict == verdict


def test_an_equality_that_chance_meets_needs_no_long_runs():
    claim = Claim("mine", given=[logistic_loss, "last(error_rate) == 0"], show="last(risk) <= log(2)")
    assert check(claim, effort="quick").verdict == "holds"


def test_a_real_variable_is_followed_beyond_its_usual_range():
    show = "implies(2**(k-1) <= T and T <= 2**k, k <= 300)"
    claim = Claim("mine", over="scalars", show=show, given=["k >= 1", "T >= 1"], integers=["k", "T"])
    assert check(claim).verdict == "refuted"


def test_round_off_at_huge_whole_numbers_leaves_a_true_claim_standing():
    show = "implies(2**(k-1) - 1 < T and T <= 2**k - 1, 2**k <= 2*T and k <= 1 + log(T + 1)/log(2))"
    claim = Claim("mine", over="scalars", show=show, given=["k >= 1", "T >= 1"], integers=["k", "T"])
    assert check(claim).status == "PASS"


def test_a_large_table_whose_rows_and_columns_cancel_refutes_a_claim():
    spread = "sqrt(max_j(sum_i(f**2))) + sqrt(max_i(sum_j(f**2)))"
    show = f"sum_j(sum_i(u*f*c)) <= 2*({spread})*sqrt(sum_j(u**2)*sum_i(c**2))"
    claim = Claim("mine", over="arrays", show=show, given=["sum_i(f) == 0", "sum_j(f) == 0"])
    assert check(claim).verdict == "refuted"


def test_more_equalities_than_unknowns_are_not_given_to_slsqp(monkeypatch):
    (goal,) = read(
        Claim("mine", over="arrays", show="sum_j(u) <= 9", given=["u*c == f", "u + c == f", "sum_i(c) <= 9"])
    )
    values = {"u": np.full((1, 4), 1.5), "c": np.full((1, 4), 2.5), "f": np.ones((1, 4, 4))}
    monkeypatch.setattr("scipy.optimize.minimize", lambda *args, **options: pytest.fail("32 equalities, 24 unknowns"))
    polish = Polish(goal, values, goal.scale, 10)
    polish.run()
    assert polish.best is None


def test_a_suspect_at_the_centre_of_a_narrow_hypothesis_need_only_meet_that_hypothesis():
    narrow, centred = (goal_for("x <= 0.75", given) for given in ("abs(x**5 + x - 1) <= 0.001", "x**5 + x == 1"))
    assert not Finding(centred).is_refuted_by(instance(x=0.7549), "drawn")
    assert Finding(centred, stands_for=narrow).is_refuted_by(instance(x=0.7549), "drawn")


@pytest.mark.parametrize(
    ("ruling", "suspects"), [(Ruling("undecided"), 1), (Ruling("satisfied"), CONFIRMATIONS["violation"])]
)
def test_what_a_further_search_leaves_open_is_not_passed(ruling, suspects):
    first, further = (Finding(goal_for("x <= x + 1")) for _ in range(2))
    first.met["drawn"] = 100
    for _ in range(suspects):
        further.settle(instance(x=1), ruling, "drawn")
    assert verdict_of(first) == "holds"
    first.adopt(further)
    assert verdict_of(first) == "inconclusive"


def test_later_stages_start_on_shapes_that_can_meet_the_hypotheses():
    """Entries of at most 1 add up to 10 only in a vector of 10 or more."""
    goals, budget = [goal_for("sum_j(u**2) >= 0", "u <= 1", "sum_j(u) >= 10", over="arrays")], 100_000
    search = Search(goals, [], [0])
    with np.errstate(all="ignore"):
        search.run(shapes(goals), budget)
    assert not search.own_findings[0].met
    grow(search, budget)
    assert min(space.sizes["m"] for space in cheapest_shapes(search, budget)) >= 10
