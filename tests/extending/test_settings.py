import json
from dataclasses import replace

import numpy as np
import pytest

from lemmacheck.bounds.formula import Name
from lemmacheck.bounds.paper import lemma_21, lemma_22
from lemmacheck.network import Activation, Loss, Optimiser, Sample, logistic, relu
from lemmacheck.verification import Claim, Setting, check
from lemmacheck.verification.harness.balls.ball import precision
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.checking import read

LOG_COSH = Loss("log-cosh", lambda a: np.logaddexp(a - 1, 1 - a) + 1, lambda a: np.tanh(a - 1), smoothness=1)
TANH = Activation("tanh", np.tanh, lambda z: 1 - np.tanh(z) ** 2)
OPTIONS = [
    *("momentum=0.5", "weight_decay=0.1", "radius=0.3", "batch_size=2"),
    *("activation=leaky-relu:0.1", "activation=softplus", "activation=tanh"),
    *(f"loss={name}" for name in ("logistic", "linexp", "polynomial-tail", "quadratic", "squared", "log-cosh")),
    "momentum=0.9 weight_decay=0.01 radius=0.5 batch_size=1 activation=softplus loss=squared",
]
SYMBOLS = ("risk", "drift", "distance", "grad_norm", "margin", "batch_risk", "stability", "population_risk", "gap")


def measure(setting, width, exact=False):
    """Each symbol on one generic run, in which activations flip at the smaller width."""
    rng = np.random.default_rng(5)
    shapes = {"net.rows": (3, 2), "sample.inputs": (3, 2), "unseen.inputs": (1, 2), "star.direction": (6, 2)}
    instance = {name: 0.3 * rng.standard_normal(shape) for name, shape in shapes.items()} | {
        **{"m": width, "net.pairs": [width // 10, width // 5], "net.normals": np.zeros((3, 2)), "net.offsets": [0] * 3},
        **{"sample.labels": [1, -1, 1], "sample.counts": [2, 1, 3], "unseen.labels": [-1], "reach": 2},
        **{"sample.batches": rng.integers(6, size=(6, setting.optimiser.batch_size or 1)), "T": 5, "eta": 0.7},
        **{"loss_kind": 0, "loss_scale": 3, "loss_shift": 0.5, "loss_steepness": 0.9, "x_norm": 1},
        "population.weights": [1, 2, 3, 4],
    }
    (goal,) = read(Claim("any", show="risk >= 0"), setting)
    with precision(320):
        scope = Scope.of(goal, {name: np.array([value], float) for name, value in instance.items()}, exact)
        return np.concatenate([np.asarray(scope.value(Name(name))).astype(float).ravel() for name in SYMBOLS])


@pytest.mark.parametrize("options", OPTIONS)
def test_the_engine_agrees_with_the_confirmer(options):
    setting = Setting.parse(options.split(), [LOG_COSH, TANH])
    assert sorted(setting.options) == sorted(options.split())
    # Weight decay moves W by a share of its norm sqrt(m), so that the outputs are differences of numbers that large.
    for width in (10, 10**6 if "weight_decay" in options else 10**20):
        floats = measure(setting, width)
        balls = measure(setting, width, exact=True)  # one around zero has a midpoint near 2^-320
        np.testing.assert_allclose(floats, balls, rtol=1e-9, atol=1e-80)
        assert not np.allclose(floats, measure(Setting(), width))


@pytest.mark.parametrize(
    ("claim", "option"),
    [
        (lemma_21.lemma, "momentum=0.5"),
        (lemma_21.lemma, "batch_size=1"),
        (lemma_21.lemma, "weight_decay=0.01"),
        (lemma_21.lemma, "loss=squared"),
        (lemma_22.eq_5_3, "activation=softplus"),
    ],
    ids=lambda value: getattr(value, "id", value),
)
def test_what_breaks_has_a_witness_that_replays(project, claim, option):
    result = check(claim, setting=Setting.parse([option]), effort="quick")
    assert result.verdict == "refuted"
    for witness in result.witnesses:
        assert project.lemmacheck("replay", project.write("found.json", json.dumps(witness)))[0] == 0


@pytest.mark.parametrize("option", ["radius=1", "activation=leaky-relu:0.1", "activation=tanh", "loss=log-cosh"])
def test_lemma_21_survives_where_its_proof_does(option):
    setting = Setting.parse([option], [LOG_COSH, TANH])
    assert check(lemma_21.lemma, setting=setting, effort="quick").verdict == "holds"


@pytest.mark.parametrize("fields", [{}, {"over": "initialisations", "probability": "1 - delta"}], ids=["runs", "draws"])
def test_a_witness_under_fixed_data_is_on_that_data(fields):
    data = Sample([[np.cos(1), np.sin(1)], [np.cos(2), np.sin(2)]], [1, -1])
    claim = Claim("mine", show="drift <= eta*risk_sum/(9*sqrt(m))", **fields)
    witnesses = check(claim, setting=Setting(data=data), effort="quick").witnesses
    assert witnesses and all(found["instance"]["sample.inputs"] == data.inputs.tolist() for found in witnesses)


def test_a_sample_of_100_by_20_is_searched():
    X = np.random.default_rng(0).normal(size=(100, 20))
    data = Sample(X / np.linalg.norm(X, axis=1, keepdims=True), np.sign(X[:, 0]))
    result = check(Claim("mine", show="distance <= eta*risk_sum/20"), setting=Setting(data=data), effort="quick")
    assert result.verdict == "refuted"
    assert result.witnesses[0]["instance"]["sample.inputs"] == data.inputs.tolist()


def test_the_option_lists_what_breaks(project):
    modules = ["lemmacheck.verification.test_lemma_21", "lemmacheck.verification.test_lemma_22"]
    chosen = [word for name in ("lemma-21", "eq-5.3", "eq-5.9") for word in ("--lemma", name)]
    changes = ["--lemma-setting", "momentum=0.5", "--lemma-setting", "activation=softplus"]
    status, output = project.pytest("--pyargs", *modules, *chosen, *changes)
    results = json.loads((project.root / "reports/partial/results.json").read_text())["results"]
    assert status == 1
    assert {result["id"] for result in results if result["verdict"] == "refuted"} == {"lemma-21", "eq-5.3"}
    for name in ("lemma-21", "eq-5.3"):
        assert f"witnesses/{name}.json" in output
        assert project.lemmacheck("replay", f"reports/partial/witnesses/{name}.json")[0] == 0


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"loss": "logistic"}, "pass a value from lemmacheck.network"),
        ({"loss": replace(LOG_COSH, slope=np.sin)}, "not the derivative"),
        ({"loss": replace(LOG_COSH, smoothness=0.5)}, "declares smoothness = 0.5"),
        ({"loss": replace(logistic, smoothness=1)}, "name of the shipped"),
        ({"activation": replace(TANH, slope=np.cos)}, "not the derivative"),
        ({"activation": replace(relu, leak=0.5)}, "no leaky ReLU"),
        ({"data": Sample(np.eye(70), [1] * 70)}, "at most 4096 numbers"),
        ({"optimiser": Optimiser(batch_size=1000)}, "at most 64"),
    ],
)
def test_a_setting_that_would_mislead_is_refused(parts, cause):
    with pytest.raises(ValueError, match=cause):
        Setting(**parts)


@pytest.mark.parametrize(
    ("option", "cause"),
    [("momentum", "Write one like"), ("momentum=1", r"\[0, 1\)"), ("data=xor:40", "at most 8"), ("loss=hinge", "like")],
)
def test_a_bad_option_names_the_remedy(option, cause):
    with pytest.raises(ValueError, match=cause):
        Setting.parse([option])


def test_two_losses_of_one_name_are_not_guessed_between():
    with pytest.raises(ValueError, match="name of its own"):
        Setting.parse(["loss=rescaled logistic"], [logistic.rescaled(2), logistic.rescaled(3)])
