"""The search chooses every size, says how far it got, and does not pass a ratio that is about to overtake its bound."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.bounds.notation import logistic_loss
from lemmacheck.bounds.paper.theorem_12 import bernstein_sampled
from lemmacheck.verification import Claim, Domain, Parameter, Size, check, measured, quantity
from lemmacheck.verification.harness.claims.genes import WRITTEN_OUT, Genes
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.shapes import allowed_sizes, priced_space
from lemmacheck.verification.harness.search.trend import Trend, projected
from lemmacheck.verification.models.checking import read

vectors = Domain(
    "vectors",
    "vectors with entries in [0, 1]",
    sizes={"d": Size("dimension", index="j"), "T": Size("number of steps")},
    parameters={"v": Parameter("an entry", axes=["d"], least=0, most=1)},
)


def over_vectors(show, *hypotheses):
    return check(Claim("mine", over=vectors, show=show, given=hypotheses))


@pytest.mark.parametrize(
    "show", ["d != 4", "d != 7", "d != 57", "sum_j(v) <= 100", "T <= 9000", "sum_j(v)**2 <= 90*sum_j(v**2)"]
)
def test_a_claim_that_fails_at_some_size_is_refuted(show):
    assert over_vectors(show).verdict == "refuted"


def test_a_hypothesis_moves_the_sizes_and_the_result_reports_them():
    result = over_vectors("sum_j(v)*T <= d*T", "d >= 20", "50 <= T <= 700")
    assert result.verdict == "holds"
    assert {name: tuple(span) for name, span in result.coverage.items()} == {"d": (20, 128), "T": (50, 700)}


@pytest.mark.parametrize("show", ["T >= 1", "t <= T + 1"])
def test_a_claim_about_the_steps_alone_is_searched(show):
    assert check(Claim("mine", show=show), effort="quick").verdict == "holds"


def test_a_narrow_network_has_no_more_rows_than_neurons():
    result = check(Claim("mine", show="distance <= sqrt(m)*drift", given=["m == 4"]), effort="quick")
    assert (result.verdict, result.coverage["pairs"]) == ("holds", [1, 2])


def test_a_hypothesis_on_a_size_is_marked_as_needed():
    assert [row.needed for row in over_vectors("sum_j(v) <= 60", "d <= 60").hypotheses] == [True]


@pytest.mark.parametrize("show", ["sum_j(v) <= 1000", "log(d)*max_j(v) <= 20"])
def test_a_ratio_that_heads_past_one_is_no_pass(show):
    result = over_vectors(show)
    assert (result.verdict, result.rising) == ("inconclusive", ["d"])


def test_a_size_that_a_hypothesis_stops_makes_no_trend():
    claim = Claim("mine", over="arrays", given=["m <= 64"], show="log(sum_j(exp(u - max_j(u)))) <= 4.2")
    assert check(claim).verdict == "holds"


def test_a_ratio_that_levels_off_passes():
    assert over_vectors("sum_j(v)/(d + 5) <= 1.1").verdict == "holds"


@pytest.mark.parametrize(
    ("ratios", "limit"),
    [([0.5, 0.75, 0.875], 1), ([0.25, 0.5, 0.75], math.inf), ([0.3, 0.3, 0.6], 0.6), ([0.2, 0.5, 0.5], 0.5)],
)
def test_the_limit_of_a_trend_is_the_sum_of_a_geometric_series(ratios, limit):
    assert projected(ratios) == pytest.approx(limit)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.integers(WRITTEN_OUT + 1, 40), min_size=1, max_size=3))
def test_a_large_array_takes_a_few_genes_and_stays_in_range(shape):
    genes = Genes(np.random.default_rng(0).random((50, 30)), {})
    values = genes.uniform("x", *shape)
    assert values.shape == (50, *shape)
    assert ((values >= 0) & (values <= 1)).all()


def test_a_name_that_comes_after_the_table_is_full_still_gets_genes():
    genes = Genes(np.random.default_rng(0).random((5, 2)), {})
    genes.uniform("early", 2)
    assert genes.uniform("late", 3).shape == (5, 3)
    assert list(genes.columns) == ["early"]


def test_the_layouts_include_the_identity():
    squares = Genes(np.random.default_rng(0).random((200, 30)), {}).uniform("x", 20, 20) - 0.5
    assert any(square[0, 0] and (square == square[0, 0] * np.eye(20)).all() for square in squares)


def test_the_layouts_include_every_sign_pattern_and_orthogonal_ones():
    def signs(rows, columns):
        return np.sign(Genes(np.random.default_rng(0).random((400, 30)), {}).uniform("x", rows, columns) - 0.5)

    assert any(len(np.unique(table, axis=0)) == 32 for table in signs(32, 5))
    assert any((table @ table.T == 16 * np.eye(16)).all() for table in signs(16, 16))


def test_two_of_three_sizes_grow_together():
    sizes = {name: Size("a length") for name in "abc"}
    boxes = Domain("boxes", "three lengths", sizes=sizes)
    assert check(Claim("mine", over=boxes, show="min(a, b) <= 8*c + 12")).verdict == "refuted"


def test_a_ratio_that_approaches_one_from_below_passes():
    assert over_vectors("(1 - 0.999**T)*max_j(v) <= 1").verdict == "holds"


def test_hypotheses_that_are_met_at_one_shape_alone_give_no_pass():
    result = over_vectors("sum_j(v) <= d*T", "d*T <= 1")
    assert result.verdict == "inconclusive"
    assert "only at d = 1, T = 1" in result.summary
    assert over_vectors("sum_j(v) <= d*T", "d == 1", "T == 1").verdict == "holds"


def test_a_small_power_is_seen_behind_a_logarithm():
    def verdict(bound):
        return check(
            Claim("mine", over="arrays", show=f"sum_j(abs(u)) <= {bound}*max_j(abs(u))", up_to="log(m)")
        ).verdict

    assert (verdict("m**0.9"), verdict("m/log(2*m)")) == ("inconclusive", "consistent")


def test_an_axis_may_be_half_of_a_size():
    halves = Domain(
        "halves",
        "a vector of half the length",
        sizes={"m": Size("twice the length", least=2, multiple_of=2)},
        parameters={"v": Parameter(axes=["m/2"], least=0, most=1)},
        symbols={"total": quantity(lambda values: values["v"].sum(-1))},
    )
    assert check(Claim("mine", over=halves, show="total <= 50")).verdict == "refuted"


def test_a_rise_is_seen_beneath_a_tiny_instance_that_is_tight():
    """The sides are equal at d = 1, and the claim first fails near d = 800."""
    result = over_vectors("sum_j(v) <= (1 + 4*log(d))*sqrt(sum_j(v**2))")
    assert (result.verdict, result.rising) == ("inconclusive", ["d"])


@pytest.mark.parametrize("seed", range(3))
def test_a_structure_is_carried_up_a_ladder(seed):
    """It needs over 100 orthogonal rows, and is less tight than one row until it has 70."""
    claim = Claim("mine", over="pairs", show="weight_norm <= log(1 + m*d)*op_norm")
    assert check(claim, seed=seed).verdict == "refuted"


@pytest.mark.parametrize(
    ("show", "under"),
    [
        ("n*mean_i(feature_norm_1**2) <= 4*d*gram_norm_1", []),
        ("n*mean_i(feature_norm_1**2) <= 4*d*gram_norm_1", ["depth=2"]),
        ("implies(min_i(sum_j(active_1)) >= 1, 10*d*max_j(mean_i(active_1)) >= 1)", []),
    ],
)
def test_each_of_many_inputs_can_have_neurons_of_its_own(show, under):
    """Each claim needs far more inputs than dimensions, and a Gram matrix that is nearly diagonal."""
    assert check(Claim("mine", over="pairs", show=show, under=under)).verdict == "refuted"


def test_ties_on_small_shapes_do_not_hide_a_violation_on_a_large_one():
    assert over_vectors("max(sum_j(v), 100) < 100 + 1e-30").verdict == "refuted"


@pytest.mark.parametrize(
    ("hypotheses", "wanted", "nearest"),
    [
        (["T >= 10*d"], (2, 3), (2, 20)),
        (["T >= 10*d"], (128, 1000), (100, 1000)),
        (["d >= 5", "T == d**2"], (1, 1), (5, 25)),
        (["T >= d"], (3, 7), (3, 7)),
    ],
)
def test_a_hypothesis_between_sizes_moves_one_of_them(hypotheses, wanted, nearest):
    (goal,) = read(Claim("mine", over=vectors, show="sum_j(v) <= T", given=hypotheses))
    assert tuple(allowed_sizes(goal, dict(zip("dT", wanted, strict=True))).values()) == nearest


@pytest.mark.parametrize(
    ("hypotheses", "least"),
    [
        (["eta <= 1", "eta*T >= 200"], 201),  # 200 steps meet them at eta = 1 alone
        ([logistic_loss, "eta <= 1/(2*L)", "eta*T >= 200"], 101),
        (["eta == 0.5", "200 <= eta*T <= 300"], 400),
        (["0 < eps <= 0.01", "T >= 3/eps"], 301),
        (["eta*T >= 200"], 1),
        (["eta <= 1/(2*L)", "eta*T >= 200"], 1),  # a flat loss allows any step size
        (["eta <= 1", "eta*T*d >= 100"], 1),  # and a large d any T
        (["eta <= 1", "abs(eta*T - 0.5) <= 1e-9"], 1),  # which no random candidate meets
    ],
)
def test_runs_are_as_long_as_the_bounds_on_other_numbers_force(hypotheses, least):
    (goal,) = read(Claim("mine", show="last(risk) <= eps", given=hypotheses, free={"eps": "0.01"}))
    assert allowed_sizes(goal, {"T": 1}) == {"T": least}


@pytest.mark.parametrize(("show", "eta"), [("T > 200", 1), ("T > 400", 0.5), ("T >= 210", 1)])
def test_the_shortest_runs_that_can_meet_the_hypotheses_are_tried(show, eta):
    assert check(Claim("mine", show=show, given=[f"eta <= {eta}", "eta*T >= 200"])).verdict == "refuted"


def test_a_length_and_the_steps_grow_together():
    assert over_vectors("min(sum_j(v), T/4) <= 100").verdict == "refuted"


@pytest.mark.parametrize(
    ("ratios", "below", "overtakes"),
    [([0.012, 0.016, 0.022], 0.01, True), ([0.012, 0.016, 0.022], 0.5, False), ([0.3, 0.4, 0.55], 1, True)],
)
def test_a_rise_beneath_a_greater_ratio_counts_only_near_one(ratios, below, overtakes):
    assert Trend(("d",), [14, 43, 128], ratios, ratios, True, below).overtakes == overtakes


@pytest.mark.parametrize(
    ("fresh", "overtakes"), [([0.24, 0.26, 0.29], False), ([0.5, 0.75, 0.9], True), ([0.48, 0.77, 0.9], False)]
)
def test_a_rise_on_lucky_draws_counts_only_if_fresh_ones_show_it(fresh, overtakes):
    assert Trend(("n",), [14, 43, 128], [0.7, 1.1, 1.6], fresh, True, 0.5).overtakes == overtakes


@pytest.mark.parametrize("seed", [1, 4])
def test_the_luck_of_the_search_makes_no_trend_in_bernsteins_inequality(seed):
    assert check(bernstein_sampled, seed=seed).verdict == "holds"


@measured
def rectified_gain(state):
    """The squared operator norm of the hidden outputs, over that of the pre-activations."""

    def squared_norm(table):
        return np.linalg.eigvalsh((state.counts[..., None] * table).mT @ table)[..., -1]

    return squared_norm(state.preactivations * state.activations) / (squared_norm(state.preactivations) + 1e-30)


def test_a_structure_that_no_small_instance_leads_to_is_found():
    """The ReLU of a Hadamard matrix of order n has a gain of about n/4."""
    assert check(Claim("mine", over="pairs", show="rectified_gain <= 6")).verdict == "refuted"


@pytest.mark.parametrize(("tightness", "tries"), [(0.3, 1), (0.9, 3), (1.0, 1)])
def test_only_a_claim_near_its_bound_is_tried_again(tightness, tries):
    search = Search(read(Claim("mine", over=vectors, show="sum_j(v) <= d")), [], [0])
    search.own_findings[0].tightness = tightness
    assert len(list(search.tries())) == tries


def test_a_ratio_that_lags_only_at_odd_sizes_is_not_rising():
    assert check(Claim("mine", show="kernel_norm >= n/(4*d)")).verdict == "holds"


def test_a_slip_that_shows_only_on_shapes_too_dear_to_search_is_refuted():
    """The error of a ReLU network's tangent falls as m^(-1/6), and meets this bound near m = 4,000."""
    show, hypotheses = "eps_0 <= 4*R**2*sqrt(log(2*n/delta)/m)", ["R >= 1", "delta <= 0.1"]
    claim = Claim("mine", over="tangents", show=show, given=hypotheses, probability="1 - delta")
    assert check(claim).verdict == "refuted"


def test_a_claim_about_a_vector_is_not_searched_along_the_columns_of_a_table():
    result = check(Claim("mine", over="arrays", show="sum_j(u)**2 <= m*sum_j(u**2)"), effort="quick")
    assert "m" in result.coverage
    assert "n" not in result.coverage


def test_only_an_average_over_sign_patterns_makes_columns_dear():
    plain, averaged = (read(Claim("mine", over="arrays", show=f"{left} <= n")) for left in ("f", "rademacher(f)"))
    sizes = {"m": 4, "n": 12}
    assert 10 * priced_space(plain, sizes).cost < priced_space(averaged, sizes).cost
