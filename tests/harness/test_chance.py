"""Random samples and batches, expectations and far tails."""

import itertools
import json
from dataclasses import replace
from unittest.mock import ANY

import numpy as np
import pytest
from scipy import stats

from lemmacheck.bounds import logistic_loss
from lemmacheck.bounds.formula import Name, names, parse_expression
from lemmacheck.bounds.paper import example_xor, lemma_27
from lemmacheck.verification import Claim, Domain, Parameter, Size
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.chance import estimates, laws, means, sampling, splitting, suspects
from lemmacheck.verification.harness.evidence.chance.expectations import AveragedTrial
from lemmacheck.verification.harness.evidence.chance.intervals import between, enclose
from lemmacheck.verification.harness.evidence.job import replay
from lemmacheck.verification.harness.search.chance import given, redrawn
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.generators import FromNormals
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.witnesses.schema import MAX_MOVES, as_witness, require_instance
from lemmacheck.verification.models.checking import check, goal_of, read

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

TOSSES = {"n": Size("number of tosses", index="i")}
SIGN = Parameter("sign", axes=["n"], random=lambda rng, values: rng.choice([-1, 1], size=values.shape("s")))
signs = Domain("signs", "random signs", sizes=TOSSES, parameters={"c": Parameter("weight", axes=["n"]), "s": SIGN})
walk = Domain("walk", "a long walk", sizes={"n": replace(TOSSES["n"], most=2000)}, parameters={"s": SIGN})
PRIZE = Parameter("prize", least=0, random=lambda rng, values: 1e12 * (rng.random(values.shape("x")) < 1e-9))
lottery = Domain("lottery", "a prize whose mean of 1,000 no draw will show", parameters={"x": PRIZE})
NORMAL = Parameter("standard normal number", random=lambda rng, values: rng.normal(size=values.shape("x")))
gaussian = Domain("gaussian", "one Gaussian number", parameters={"x": NORMAL})

OVER_W1 = {"over": "initialisations", "probability": "1 - delta"}
OVER_SAMPLES = {"random": ["sample"], "probability": "1 - delta"}
TILTED = "importance sampling"
ONE_GAUSSIAN = ["m <= 2", "n <= 1"]
HOEFFDING = "population_risk_star <= risk_star + loss_sup_star*sqrt(log(1/delta)/(2*n))"
SMALL_LINEAR_TERM = {
    "show": "risk_star <= population_risk_star + sqrt(2*loss_variance_star*u) + loss_sup_star*u/6",
    "where": {"u": "log(1/delta)/n"},
}
PLAIN = {"x_norm": 1, "loss_kind": 0, "loss_scale": 1, "loss_shift": 0, "loss_steepness": 1}
POINTS, LABELS, WEIGHTS = np.array([[1, 0], [0.6, 0.8], [-0.3, 1]]), np.array([1, -1, 1]), np.array([0.5, 0.3, 0.2])
NETWORK = PLAIN | {"m": 2, "eta": 2, "T": 2, "net.rows": [[1, 2]], "net.pairs": [], "net.normals": [[0, 0]]}
NETWORK |= {"net.offsets": [0]}


def as_batch(parameters):
    return {name: np.array([value], float) for name, value in parameters.items()}


def on_a_listed_sample(formula, sample, fresh, batches):
    """By the plain domain of runs, with each example written out."""
    (goal,) = read(Claim("plain", show=f"{formula} <= 0", under=["batch_size=1"]))
    data = {"sample.inputs": POINTS[sample], "sample.labels": LABELS[sample], "sample.counts": [1] * len(sample)}
    data |= {"unseen.inputs": POINTS[[fresh, 0, 1, 2]], "unseen.labels": LABELS[[fresh, 0, 1, 2]]}
    data |= {"population.weights": [0, *WEIGHTS, *[0] * len(sample)], "sample.batches": [[k] for k in (*batches, 0)]}
    return Scope.of(goal, as_batch(NETWORK | data)).value(parse_expression(formula)).ravel()


@pytest.mark.parametrize("formula", ["population_risk*max_i(loss)", "stability + max_i(multiplicity)*risk"])
def test_an_exact_expectation_is_the_sum_over_ordered_samples_and_batches(formula):
    expected = sum(
        WEIGHTS[[*sample, fresh]].prod() / 4 * on_a_listed_sample(formula, list(sample), fresh, batches)
        for *sample, fresh in itertools.product(range(3), repeat=3)
        for batches in itertools.product(range(2), repeat=2)
    )
    (goal,) = read(Claim("mine", show=f"E({formula}) <= 0", random=["sample", "batches"], under=["batch_size=1"]))
    support = {"sample.inputs": POINTS, "sample.labels": LABELS, "support.weights": 10 * WEIGHTS, "n": 2}
    candidate, node = given(goal, as_batch(NETWORK | support)), parse_expression(formula)
    assert means.every_outcome(*candidate, 10_000).mean(node).ravel() == pytest.approx(expected)
    assert means.sampled(*candidate, 20_000, 0).mean(node).ravel() == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.normal(1, 2, size),
        lambda rng, size: rng.uniform(-1, 3, size),
        lambda rng, size: rng.exponential(2, size),
        lambda rng, size: rng.laplace(1, 2, size),
        lambda rng, size: rng.integers(2, 5, size, endpoint=True),
        lambda rng, size: rng.choice([3, 1, 7], size, p=[0.2, 0.7, 0.1]),
        lambda rng, size: rng.binomial(30, 0.2, size),
        lambda rng, size: rng.multinomial(1, WEIGHTS, size) @ [1, 2, 3],
        lambda rng, size: rng.multinomial(9, WEIGHTS, size) @ [1, 10, 100],
    ],
)
def test_draws_from_normal_numbers_have_numpys_law(draw):
    rng, size = np.random.default_rng(0), 20_000
    assert stats.ks_2samp(draw(FromNormals(rng, size, {}, None), size), draw(rng, size)).statistic < 0.02


@pytest.mark.parametrize(
    ("show", "m", "exact"),
    [
        ("abs(preactivation_1) <= 6", 2, 2 * stats.norm.sf(6)),
        ("abs(preactivation_1) >= 1e-9", 2, 2e-9 * stats.norm.pdf(0)),
        ("sum_j(active_1) <= 54", 64, stats.binom.sf(27, 32, 0.5)),
    ],
)
def test_splitting_is_unbiased_and_refutes_no_exact_tail(show, m, exact):
    (goal,) = read(Claim("tail", over="initialisations", show=show, probability=f"1 - {exact:.6e}"))
    values = as_batch(PLAIN | {"m": m, "sample.inputs": [[1]], "sample.labels": [1], "sample.counts": [1]})
    (pilot,) = splitting.pilots(goal, values, np.random.default_rng(0))
    plan = sampling.plan(goal, values, 1, 100) | {"levels": pilot.levels, "steps": pilot.steps}
    ruling, runs = estimates.test(goal, values, plan)
    assert ruling.outcome == "satisfied"
    assert runs.mean() == pytest.approx(exact, rel=0.25)


def test_more_moves_bring_a_run_of_splitting_near_a_far_tail():
    active = np.arange(1, 51)  # given how many of 50 neurons are active, the output is Gaussian
    exact = stats.binom.pmf(active, 50, 0.5) @ (2 * stats.norm.sf(5.5 * np.sqrt(50 / active)))
    fields = {"over": "initialisations", "under": ["init=independent"], "probability": f"1 - {exact:.6e}"}
    (goal,) = read(Claim("tail", show="abs(output_1) <= 5.5", **fields))
    values = as_batch(PLAIN | {"m": 50, "sample.inputs": [[1]], "sample.labels": [1], "sample.counts": [1]})
    (pilot,) = splitting.pilots(goal, values, np.random.default_rng(0))
    plan = sampling.plan(goal, values, 1, 24) | {"levels": pilot.levels, "steps": pilot.steps}
    _, hasty = estimates.test(goal, values, plan)
    ruling, runs = estimates.test(goal, values, plan | {"moves": pilot.moves})
    assert ruling.outcome == "satisfied"
    assert np.median(hasty) < exact / 10 < np.median(runs)
    assert exact / 3 < runs.mean() < 3 * exact


@pytest.mark.parametrize("shift", [7, 8, 8.5])
@pytest.mark.parametrize(("allowed", "outcome"), [(1, "satisfied"), (0.6, "violated")])
def test_importance_sampling_is_unbiased_at_any_shift(shift, allowed, outcome):
    exact = stats.norm.sf(8)
    (goal,) = read(Claim("tail", over=gaussian, show="x <= 8", probability=f"1 - {allowed * exact:.6e}"))
    ruling, runs = estimates.test(goal, {}, sampling.plan(goal, {}, 1, 200) | {"shift": [shift]})
    assert ruling.outcome == outcome
    assert runs.mean() == pytest.approx(exact, rel=0.05, abs=0)


@pytest.mark.parametrize(
    ("show", "tilt", "exact"),
    [
        ("weight_norm_1**2 >= 0.01", {"scale": 0.02}, stats.chi2.cdf(0.005, 12)),
        ("weight_norm_1**2 <= 200", {"scale": 2.9}, stats.chi2.sf(100, 12)),
        ("abs(preactivation_1) <= 8", {"planes": 100}, 24 * stats.norm.sf(8)),
        ("max_j(max_i(preactivation_1)) <= 8", {"planes": 100}, 12 * stats.norm.sf(8)),
    ],
)
def test_importance_sampling_measures_a_norm_and_a_union(show, tilt, exact):
    (goal,) = read(Claim("tail", over="initialisations", show=show, probability=f"1 - {exact:.6e}"))
    values = as_batch(PLAIN | {"m": 8, "sample.inputs": np.eye(3), "sample.labels": [1] * 3, "sample.counts": [1] * 3})
    ruling, runs = estimates.test(goal, values, sampling.plan(goal, values, 1, 100) | {"shift": []} | tilt)
    assert ruling.outcome == "satisfied"
    assert runs.mean() == pytest.approx(exact, rel=0.1, abs=0)


@pytest.mark.parametrize("formula", ["a*b - a", "a/b", "b/a", "a**2 + abs(a)", "a**3", "b**-1.5", "sqrt(b)*step(a)"])
def test_an_interval_holds_every_value(formula):
    (goal,) = read(Claim("any", over="scalars", show=f"{formula} <= 0"))
    rng, node = np.random.default_rng(0), parse_expression(formula)
    scope = Scope.of(goal, {"a": rng.uniform(-2, 1, 1000), "b": rng.lognormal(0, 3, 1000)})
    known = {Name("a"): between(-2, 1), Name("b"): between(0, np.inf)}

    def interval(part):
        return known.get(part) if names(part) else between(*[scope.value(part).item()] * 2)

    low, high = enclose(node, scope, interval)
    assert (low <= scope.value(node)).all() and (scope.value(node) <= high).all()


@pytest.mark.parametrize(
    ("fields", "method"),
    [
        ({"show": "E(population_risk) <= 2*E(risk)", "given": [logistic_loss], "random": ["sample"]}, "exact sum"),
        ({"show": "E(next(risk)) <= E(risk)", "random": ["batches"], "under": ["batch_size=1"]}, "exact sum"),
        ({"show": "E(abs(sum_i(c*s))) >= 0.72*sqrt(sum_i(c**2))", "over": signs}, "exact sum"),
        ({"show": "E(weight_norm_1**2) <= 0.9*m*d", "random": ["init"]}, "bounded means"),
        ({"show": HOEFFDING.replace("_star", ""), "given": ["n >= 20", "delta <= 0.1"], **OVER_SAMPLES}, ANY),
        # Importance sampling is not tried on so large an allowance, and so cannot come first.
        ({"show": HOEFFDING.replace("_star", ""), "given": ["n >= 20", "delta >= 0.4"], **OVER_SAMPLES}, None),
        (SMALL_LINEAR_TERM | OVER_SAMPLES | {"given": ["n >= 100"]}, TILTED),
        ({"show": "row_norm_1 <= sqrt(d) + 7 + sqrt(log(1/delta))", "given": ["m >= 1e6"], **OVER_W1}, TILTED),
        ({"show": "abs(preactivation_1) >= 1e-9", "given": ["d >= 2", "delta == 1e-12"], **OVER_W1}, "splitting"),
        ({"show": ["row_norm_1 < 1 + log(1/delta)", "implies(m >= 4, sum_j(active_1) <= m)"], **OVER_W1}, None),
    ],
)
def test_a_false_claim_is_refuted_and_its_witness_replays(fields, method):
    result = check(Claim("false", **fields))
    assert result.verdict == "refuted"
    stored = as_witness(json.loads(json.dumps(result.witnesses[0])))
    assert stored["sampling"].get("method") == method
    assert replay(goal_of(stored, domains=[signs]), stored).outcome == "violated"


@pytest.mark.parametrize(
    "fields",
    [
        {"show": HOEFFDING, **OVER_SAMPLES},
        {"show": "E(risk_star) == population_risk_star", "random": ["sample"]},
        {"show": "E((risk_star - population_risk_star)**2) <= loss_variance_star/n", "random": ["sample"]},
        {"show": "E(abs(sum_i(c*s))) >= sqrt(sum_i(c**2)/2)", "over": signs},
    ],
)
def test_a_true_claim_holds(fields):
    assert check(Claim("true", **fields), effort="quick").verdict == "holds"


@pytest.mark.parametrize("count", ["kink_count(R1/2)", "sum_j(active_1)"])
@pytest.mark.parametrize("under", [[], ["init_scale=0.3"]])
def test_a_known_law_is_that_of_real_draws(count, under):
    (goal,) = read(Claim("count", show=f"{count} <= m/2", under=under, **OVER_W1))
    support = goal.domain.laws
    one_input = {"on one input": next(iter(support.probes(goal).values())) | {"x_norm": np.array([0.5])}}
    assert laws.require_agreement(goal, support.known(goal), replace(support, probes=lambda _: one_input), 0) < 0.05


def test_a_known_law_refutes_a_far_tail_and_its_witness_replays():
    claim = Claim("poisson", show="kink_count(R1) <= 2*m*R1 + 40", given=["delta <= 1e-12"], **OVER_W1)
    (stored,) = check(claim).witnesses[:1]
    assert "binomial_above" in stored["show"]
    assert replay(goal_of(stored), stored).outcome == "violated"


def test_a_known_law_keeps_a_claims_integers_whole():
    show = "sum_j(active_1) <= m - 4*m*(k - floor(k))"
    claim = Claim("whole", show=show, free={"k": "3"}, integers=["k"], **OVER_W1)
    assert check(claim, effort="quick").verdict != "refuted"


def test_a_mean_is_not_refuted_by_draws_that_are_lost_in_round_off():
    claim = Claim("wide", show="E(risk_1) >= E(population_risk_1)/2", random=["sample"], under=["init=independent"])
    assert check(claim).verdict == "holds"


def test_a_deep_networks_far_tail_is_refuted_and_its_witness_replays():
    """By a mixture of chi-square tails, it fails 15,000 times too often at n = 1, m = 32 and delta = 1e-15."""
    show = "feature_norm_layer2_1**2 <= 1/2 + sqrt(2.5*log(n/delta)/m)"
    result = check(Claim("deep", show=show, given=["m == 32", "n == 1", "d == 1"], under=["depth=2"], **OVER_W1))
    stored = as_witness(json.loads(json.dumps(result.witnesses[0])))
    assert stored["sampling"]["moves"] > 1
    goal = goal_of(stored)
    assert replay(goal, stored).outcome == "violated"
    with pytest.raises(ValueError, match="whole number 'moves'"):
        as_witness(stored | {"sampling": stored["sampling"] | {"moves": 0}})
    with pytest.raises(ValueError, match="number of moves"):
        require_instance(stored | {"sampling": stored["sampling"] | {"moves": MAX_MOVES + 1}}, goal.domain)


def test_a_small_excess_of_a_mean_gets_the_draws_that_it_needs():
    """The mean is m d = 16,384, and a confidence bound from 2,048 draws gives up more than 2% of it."""
    given = ["m == 128", "d == 128", "n == 1"]
    result = check(Claim("wide", show="E(weight_norm_1**2) <= 0.98*m*d", given=given, random=["init"]), effort="quick")
    assert result.verdict == "refuted"


@pytest.mark.parametrize(("bound", "may_fail"), [("1e6 + 300", True), ("1e6 + 2*n", False)])
def test_a_mean_is_followed_to_larger_sizes_while_its_room_falls(bound, may_fail):
    """The mean of the square is n, and the ratio of the sides hardly shows it."""
    (goal,) = read(Claim("walk", over=walk, show=f"E(1e6 + sum_i(s)**2) <= {bound}"))
    search = Search([goal], [], [0], AveragedTrial)
    search.run(shapes([goal]), 1000)
    lengths = [values["n"].item() for values in suspects.stretched(search, goal, 30_000, 0)]
    assert (max(lengths, default=0) > 300) == may_fail


def test_a_mean_that_rests_on_rare_draws_is_not_refuted():
    assert check(Claim("rare", over=lottery, show="E(x) >= 500"), effort="quick").verdict == "inconclusive"
    assert check(Claim("capped", over=lottery, show="E(min(x, 1)) >= 0.5"), effort="quick").verdict == "refuted"


def test_a_pass_covers_only_the_delta_that_was_tested():
    claim = Claim("gaussian", show="abs(preactivation_1) <= sqrt(2*log(2/delta))", given=ONE_GAUSSIAN, **OVER_W1)
    result = check(claim)
    assert (result.verdict, result.coverage["delta"][0]) == ("holds", pytest.approx(1e-15, rel=0.01, abs=0))
    assert check(replace(claim, given=[*ONE_GAUSSIAN, "delta == 1e-200"]), effort="quick").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("fields", "remedy"),
    [
        ({"show": HOEFFDING, **OVER_W1}, r"Pass random=\['sample'\]"),
        ({"show": HOEFFDING, "probability": "1 - delta"}, r"Pass random=\['sample'\]"),
        ({"show": "E(risk) <= 1", "random": ["labels"]}, "Choose from init, sample, batches"),
        ({"show": "E(risk) <= 1", "random": ["batches"]}, "batch_size=1"),
        ({"show": "E(risk) <= 1", "random": ["sample"], "under": ["batch_size=1"]}, "Add 'batches'"),
        ({"show": "E(risk) <= 1", "random": ["sample"], "over": "initialisations"}, "Add 'init'"),
        ({"show": "E(risk) <= 1", "random": ["sample"], "over": "pairs"}, "Remove it"),
        ({"show": "E(risk) <= risk", "random": ["sample"]}, "risk is random, and stands outside"),
        ({"show": "E(risk) <= 1", "given": ["flips <= 0"], "random": ["init"]}, "flips is random"),
        ({"show": "E(margin) <= 1", "random": ["sample"]}, "differ from draw to draw"),
        ({"show": "risk <= E(risk)", **OVER_SAMPLES}, "has no `probability`"),
        ({"show": "E(risk) <= 1"}, "random="),
    ],
)
def test_a_claim_with_no_clear_meaning_is_refused(fields, remedy):
    with pytest.raises(ValueError, match=remedy):
        check(Claim("unclear", **fields), effort="quick")


def test_the_chambers_give_the_margin_of_real_gaussian_rows():
    (goal,) = read(example_xor.at_its_width)
    inputs = np.array([[s * (k == 0), s * (k == 1), z] for k in (0, 1) for s in (-1, 1) for z in (-1, 1)]) / np.sqrt(2)
    labels, rng = np.repeat([1, -1], 4), np.random.default_rng(0)

    def real():
        w = rng.standard_normal((5000, 3))
        first = abs(w[:, :1]) >= abs(w[:, 1:2])
        along = np.where(first, np.sign(w[:, :1]) * inputs[:, 0], -np.sign(w[:, 1:2]) * inputs[:, 1])
        return (labels * ((w @ inputs.T >= 0) * along).mean(0)).min()

    values = as_batch(PLAIN | {"m": 1e4, "sample.inputs": inputs, "sample.labels": labels, "sample.counts": [1] * 8})
    drawn = redrawn(*given(goal, values), 1000, 0).value(Name("ntk_margin")).ravel()
    assert stats.ks_2samp(drawn, [real() for _ in range(1000)]).pvalue > 1e-3


def test_the_papers_sampled_claims_have_teeth():
    assert check(replace(example_xor.at_its_width, show="ntk_margin >= 1/(2*d)")).verdict == "refuted"
    no_complexity = replace(lemma_27.sampled, where={**lemma_27.sampled.where, "R": "0"}, part_of="")
    # One default search finds this about half of the time, and an erratum is searched again.
    assert check(replace(no_complexity, erratum="The iterates memorise the sample.")).verdict == "refuted"
