"""Claims about other networks get the right verdict, and a faulty architecture, rule or setting is refused."""

from dataclasses import replace

import autograd.numpy
import numpy as np
import pytest

from lemmacheck.network import Network, Sample, Update
from lemmacheck.verification import Architecture, Claim, Example, Matrix, Setting, along, check, measured, sweep
from lemmacheck.verification.harness.evidence.job import replay
from lemmacheck.verification.models.checking import goal_of, read
from lemmacheck.verification.models.shallow import measured as registry
from lemmacheck.verification.studies.applicability import out_of_scope

HEAD = Matrix("k", "m", scale="1/sqrt(m)", among=[-1, 1], trained=False)
LAYERS = {"first": Matrix("m", "d"), "head": HEAD}
DRAWN = {"random": ["init"], "probability": "1 - delta"}


def network(output=lambda w, x, sigma: w["head"] @ sigma(w["first"] @ x), layers=LAYERS, **options):
    return Architecture("mine", layers, output, **options)


def uncapped(w, x, sigma, pull):
    return {"first": (w["head"].mT @ pull * sigma.slope(w["first"] @ x)) @ x.mT}


def row_norms(matrices):
    return autograd.numpy.linalg.norm(matrices, axis=-1, keepdims=True)


def capped(at):
    return network(lambda w, x, s: w["head"] @ (s(w["first"] @ x) - s(w["first"] @ x - at)), gradient=uncapped)


inputs = np.random.default_rng(0).standard_normal((100, 20))
DATA = Sample(inputs / np.linalg.norm(inputs, axis=1, keepdims=True), np.sign(inputs[:, 0]))


@pytest.mark.parametrize(
    ("under", "show", "fields"),
    [
        (["depth=2"], "flips <= 1000000", {}),  # only when wide
        (["depth=2"], "feature_norm_1 > 0", {}),  # only when dead
        (["depth=2"], "op_norm_layer1 > 0", {}),  # only for a matrix of exact zeros
        (["labels=real"], "gram_min > 0", {}),
        (["depth=2"], "abs(output) <= 0.69*op_norm_layer1*op_norm_layer2/sqrt(m)", {}),  # 1/sqrt(2) is true
        (["depth=2", "update=sign"], "step_length <= eta*sqrt(m*d)", {}),
        (["depth=2", DATA], "drift <= eta*risk_sum/sqrt(m)", {}),
        (["init=independent"], "abs(output_1) <= 1000*max_j(row_norm_1)", {}),
        (["init=independent", "init_scale=2"], "abs(output_1) <= sqrt(2*log(2*n/delta))", DRAWN),
        (["init_scale=3"], "row_norm_1 <= sqrt(d) + sqrt(2*log(m/delta))", DRAWN),
        (["schedule=1/sqrt(t)"], "drift <= eta_t*risk_sum/sqrt(m)", {}),
        (["update=normalised"], "step_length <= eta*max_t(grad_norm)", {}),
        (["classes=3"], "grad_norm <= risk", {}),
        (["labels=real"], "risk_1 <= 1", {}),
        ([network(gradient=uncapped)], "euler == 2*output", {}),
    ],
)
def test_a_false_claim_has_a_witness_that_replays(under, show, fields):
    result = check(Claim("false", show=show, under=under, **fields))
    assert result.verdict == "refuted"
    witness = result.witnesses[0]
    own = [part for part in under if isinstance(part, Architecture)]
    assert replay(goal_of(witness, own), witness).outcome == "violated"


@pytest.mark.parametrize(
    ("under", "show"),
    [
        (["depth=2"], "output_1 == 0 and grad_norm_layer1_1 == 0"),
        (["head=trained", "biases=yes"], "euler_head == output"),
        (["schedule=1/sqrt(t)"], "drift <= sum_before(eta_t*risk)/sqrt(m)"),
        (["update=normalised"], "implies(grad_norm > 0, next(step_length) == eta)"),
        (["classes=3"], "error_rate*log(2) <= risk"),
        (["labels=real"], "grad_norm**2 <= 2*risk"),
        ([network(lambda w, x, s: w["head"] @ np.tanh(w["first"] @ x))], "abs(output) <= sqrt(m)"),
    ],
)
def test_a_true_claim_holds(under, show):
    assert check(Claim("true", show=show, under=under), effort="quick").verdict == "holds"


def test_neurons_are_counted_only_where_that_keeps_the_network():
    averaged = network(lambda w, x, s: s(w["first"] @ x).mean(axis=-2, keepdims=True), {"first": Matrix("m", "d")})
    for architecture, is_counted in ((network(), True), (averaged, False)):
        (goal,) = read(Claim("any", show="risk >= 0", under=[architecture]))
        assert ("net.counts" in goal.parameters) == is_counted


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (lambda: network(lambda w, x, s: (w["head"] @ s(w["first"] @ x))[..., 0, :]), "output of shape"),
        (lambda: network(lambda w, x, s: w["head"] @ s(w["first"] @ (x - x.mean(-1, keepdims=True)))), "mixes"),
        (lambda: network(lambda w, x, s: w["head"] @ np.clip(w["first"] @ x, 0, 1)), "autograd.numpy"),
        (lambda: network(gradient=lambda *given: {"first": 1.01 * uncapped(*given)["first"]}), "not the derivative"),
        (lambda: capped(at=20), "not the derivative"),
        (lambda: network(layers=LAYERS | {"first": Matrix("m", "d", twins=1)}), "do not cancel"),
        (lambda: network(layers=LAYERS | {"first": Matrix("width", "d")}), "formulas in m, d and k"),
        (lambda: network(layers=LAYERS | {"first": Matrix("m", "d", draw=lambda rng, _: rng.random())}), "`shape`"),
        (lambda: Update("rows", lambda step: step.gradient / abs(step.gradient).sum(-1, keepdims=True)), "stored"),
        (lambda: Update("scalar", lambda step: step.gradient / max(1, step.norm(step.gradient))), "np.maximum"),
        (lambda: Update("late", lambda step: step.gradient / (1 + (step.t > 100) * step.gradient.std())), "stored"),
        (lambda: network(lambda w, x, s: w["head"] @ (w["first"] @ x / row_norms(w["first"]))), "Write a norm as"),
        (lambda: network(layers=LAYERS | {"first": Matrix("m/2", "d")}), r"write m and 2\*m"),
        (lambda: "schedule=1 + cos(t)", "Its functions may be"),
        (lambda: "schedule=1/log(t)", "at t = 1"),
        (lambda: "schedule=(T - 20)*(T - 30)", "with T = 21"),
        (lambda: "schedule=1/m", "formula in t and T"),
        (lambda: "depth=0", "from 1 to 8"),
        (lambda: "labels=real", "Real labels have no margin"),
        (lambda: 2, "`under` holds 2"),
    ],
)
def test_what_would_mislead_is_refused(part, cause):
    with pytest.raises(ValueError, match=cause):
        read(Claim("any", show="margin >= 0", under=[part()]))


def test_a_gradient_that_is_wrong_only_far_out_confirms_nothing():
    with pytest.raises(ValueError, match="not the derivative of its output, at weights"):
        check(Claim("true", show="abs(euler) <= 100000*sqrt(m)", under=[capped(at=100_000)]))


def test_a_measured_quantity_is_counted_or_asks_for_every_neuron(monkeypatch):
    monkeypatch.setattr(registry, "_MEASUREMENTS", {})

    @measured
    def by_the_state(s):
        return s.layer("layer2").norm(s.layer("layer2").weights)

    @measured
    def by_hand(s):
        return np.sqrt((s.layer("layer2").weights ** 2).sum((-2, -1)))

    for name, restricted in (("by_the_state", False), ("by_hand", True)):
        result = check(Claim("same", show=f"{name} == weight_norm_layer2", under=["depth=2"]), effort="quick")
        assert result.verdict == "holds"
        assert any(row.name == "Written out" for row in result.hypotheses) == restricted


def test_a_sweep_and_a_rate_draw_the_setting_s_network():
    claim = Claim("euler", show="euler == output")
    held = {
        depth: [
            cell.held for cell in sweep(claim, m=8, n=8, gamma=0.2, seeds=2, setting=Setting(depth=depth), jobs=1).cells
        ]
        for depth in (1, 2)
    }
    assert held == {1: [True, True], 2: [False, False]}
    norm = replace(
        claim, show="weight_norm_layer1_1 <= m", up_to="1", probability="0.9", random=["init"], under=["depth=2"]
    )
    runs = along("m", [8, 32, 128], control="weight_norm_layer1_1 <= 1", T=1)
    assert check(norm, rates=runs).verdict == "consistent"


@pytest.mark.parametrize(("option", "y"), [("labels=real", [0.25, -2.5, 7]), ("classes=3", [2, 0, 2])])
def test_a_fixed_sample_keeps_the_labels_of_its_setting(option, y):
    under = [Sample(np.eye(3), y), option]
    exact = Claim("mean", show=f"3*mean_i(y) == {sum(y)}", under=under)
    assert check(exact, effort="quick").verdict == "holds"
    witness = check(replace(exact, show="risk_1 <= 1"), effort="quick").witnesses[0]
    assert witness["instance"]["sample.labels"] == y
    assert replay(goal_of(witness), witness).outcome == "violated"


@pytest.mark.parametrize(
    ("under", "y", "cause"),
    [
        ([], [1, 0], r"y\[1\] = 0. A label is \+1 or -1"),
        (["depth=2"], [1.5, 1], r"y\[0\] = 1.5. .*labels=real"),
        (["classes=3"], [1, 3], r"y\[1\] = 3. .*from 0 to 2"),
        (["classes=3"], [0.5, 1], r"y\[0\] = 0.5"),
        (["classes=2"], [1, -1], r"y\[1\] = -1"),
    ],
)
def test_a_label_that_the_setting_lacks_is_named(under, y, cause):
    with pytest.raises(ValueError, match=cause):
        read(Claim("any", show="risk >= 0", under=[*under, Sample(np.eye(2), y)]))


def test_a_run_of_the_paper_s_network_takes_no_other_labels():
    run = Example("real", Network.gaussian(2, 1, 0), Sample([[1]], [1.5]), step_size=1, steps=1, direction=[1], reach=1)
    with pytest.raises(ValueError, match=r"y\[0\] is 1.5"):
        check(Claim("signs", show="abs(y) <= 1"), on=lambda *_: [run], effort="quick")


def swept(show, under, m):
    return sweep(Claim("swept", show=show, under=under), m=m, n=8, gamma=0.2, seeds=1, jobs=1).cells


@pytest.mark.parametrize("under", [["init=independent"], ["init=independent", "depth=2"], [network()]])
def test_a_network_without_twins_is_run_at_odd_widths(under):
    cells = swept("sum_j(copies) >= m and m <= 3", under, [1, 3, 5])
    assert [(cell.m, cell.held) for cell in cells] == [(1, True), (3, True), (5, False)]
    rate = Claim("rate", show="weight_norm_1 <= m", up_to="1", under=under, **DRAWN)
    assert check(rate, rates=along("m", [9, 33, 129], control="weight_norm_1 <= 1", T=1)).verdict == "consistent"


@pytest.mark.parametrize("under", [[], ["depth=2"]])
def test_twins_need_an_even_width(under):
    with pytest.raises(ValueError, match="pass an even one"):
        swept("risk >= 0", under, [2, 3])
    rate = Claim("rate", show="risk <= 1", up_to="1", under=under, **DRAWN)
    with pytest.raises(ValueError, match="pass an even one"):
        check(rate, rates=along("m", [9, 33, 129], control="risk <= 1/m", T=1))


@pytest.mark.parametrize("m", [8, 10**10])
def test_a_sweep_of_the_paper_s_network_starts_at_the_setting_s_scale(m):
    (usual,), (small,) = (swept("row_norm_1 <= 1", [f"init_scale={scale}"], m) for scale in (1, 0.01))
    assert small.ratio == pytest.approx(0.01 * usual.ratio)


@pytest.mark.parametrize(
    ("option", "show"), [("labels=real", "risk_1 == 1/2"), ("classes=3", "risk_1 == log(3) and 0 <= y <= 1")]
)
def test_a_sweep_takes_other_labels(option, show):
    assert [cell.held for cell in swept(show, [option], 8)] == [True]


def test_a_size_at_which_an_output_fails_is_named():
    of_two = network(lambda w, x, s: w["head"] @ s(w["first"] @ x[..., [0, 1], :]), LAYERS | {"first": Matrix("m", 2)})
    claim = Claim("euler", show="euler == output", under=[of_two])
    with pytest.raises(ValueError, match=r"'mine' fails with m = \d+ and d = 1.*hypothesis"):
        check(claim, effort="quick")
    assert check(replace(claim, given=["d >= 2"]), effort="quick").verdict == "holds"


def test_applies_leaves_out_another_network_for_that_reason():
    assert "checked under depth=2" in out_of_scope(Claim("deep", show="risk >= 0", under=["depth=2"]))
