"""The Rademacher bracket against a brute-force search, and the engine against the confirmer."""

import itertools

import numpy as np
import pytest

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import Name, parse_expression
from lemmacheck.verification.harness.balls.ball import Undecided, precision
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import UNIT
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.checking import read

RNG = np.random.default_rng(3)
X = RNG.standard_normal((3, 2))
X /= np.linalg.norm(X, axis=1, keepdims=True)
ROWS, DIRECTION = 0.3 * RNG.standard_normal((3, 2)), RNG.standard_normal((6, 2))
LABELS, NEURONS = np.array([1, -1, 1]), [0, 1, 1, 2, 2, 2, 3, 4, 4, 5, 5, 5]
M, ETA, T, WEIGHTS = 12, 2.5, 4, np.array([0.5, 0.2, 0.3])
INSTANCE = {
    **{"m": M, "net.pairs": [2, 3], "net.rows": ROWS, "net.normals": 0 * ROWS, "net.offsets": [0, 0, 0]},
    **{"sample.inputs": X[:2], "sample.labels": LABELS[:2], "sample.counts": [2, 1], "x_norm": 1, "R1": 0.2},
    **{"unseen.inputs": X[2:], "unseen.labels": LABELS[2:], "population.weights": WEIGHTS[[2, 0, 1]]},
    **{"loss_kind": 0, "loss_scale": 1, "loss_shift": 0, "loss_steepness": 1, "log_inv_delta": 2},
    **{"eta": ETA, "T": T, "reach": 1.5, "star.direction": DIRECTION},
}


def goal_over(name):
    return read(Claim("any", over=name, show="m >= 0"))[0]


def measure(formula, instance):
    goal = goal_over("runs")
    scope = Scope.of(goal, {name: np.array([value], float) for name, value in instance.items()})
    return np.asarray(scope.value(goal.expand(parse_expression(formula)))).astype(float).squeeze()


def test_rademacher_bracket_holds_a_brute_force_estimate():
    instance, C = {**INSTANCE, "sample.counts": [1, 1], "reach": 0.3}, 1.0
    first, a = np.vstack([ROWS, ROWS])[NEURONS], np.repeat([1, -1], 6) / np.sqrt(M)
    star = first + 0.3 * DIRECTION[NEURONS] / np.linalg.norm(DIRECTION[NEURONS])
    best = []
    for signs in itertools.product((1, -1), repeat=2):
        w, top = star.copy(), -np.inf
        for _ in range(3000):  # a random walk uphill, inside both balls
            moved = w + 0.03 * RNG.standard_normal(w.shape) * (RNG.random((M, 1)) < 0.2)
            inside = ((moved - star) ** 2).sum() <= C and np.linalg.norm(moved - first, axis=1).max() <= C / np.sqrt(M)
            if inside and (value := a @ np.maximum(moved @ X[:2].T, 0) @ signs / 2) > top:
                w, top = moved, value
        best.append(top)
    lower, upper = (measure(f"rademacher_{end}({C})", instance) for end in ("lower", "upper"))
    assert 0.5 * np.mean(best) < lower < 1.05 * np.mean(best) < upper


@pytest.mark.parametrize("row", [(3, -1), (7, 5), (11, -13), (1, 1)])
def test_a_row_orthogonal_to_an_input_is_on_its_kink_at_any_width(row):
    """Half of the neurons are rows that W* moves along the input, by 1/sqrt(m) times sqrt(2)*reach each."""
    x, wide = np.array([-row[1], row[0]]), {"m": 1e40, "net.pairs": np.zeros(0), "net.offsets": [0]}
    net = {**wide, "net.rows": [row], "net.normals": [[0, 0]], "star.direction": [x, 0 * x]}
    sample = {"sample.inputs": [x], "sample.labels": [1], "sample.counts": [1], "population.weights": [0, 1]}
    instance = {**INSTANCE, **net, **sample}
    expected = np.log1p(np.exp(-INSTANCE["reach"] / np.sqrt(2)))
    assert not measure("preactivation_1", instance).any()
    assert [measure(name, instance) for name in ("risk_star", "population_risk_star")] == pytest.approx([expected] * 2)


@pytest.mark.parametrize("domain", ["runs", "pairs"])
@pytest.mark.parametrize("shape", [1, 2])
def test_engine_agrees_with_the_confirmer_on_the_searchs_edge_cases(domain, shape):
    """Widths up to 1e40, rows on a kink, and equal, opposite and nearly equal inputs."""
    goal = goal_over(domain)
    space = shapes([goal])[shape]
    trial = Trial.drawn([goal], np.zeros(30, int), space, Genes(np.random.default_rng(0).random((30, 400)), {}), 0)
    names, compared = ("risk", "margin", "drift", "gap", "grad_norm", "population_risk", "kink_term"), 0
    with np.errstate(all="ignore"):
        floats = {name: trial.scope.value(Name(name)) for name in names}
        noise = UNIT * (1 + trial.scope.value(Name("distance")).max((1, 2, 3))) * (1 + floats["risk"].max((1, 2, 3)))
    for row in range(30):
        try:
            with precision(400):
                scope = Scope.of(goal, trial.values(row), exact=True)
                balls = {name: np.asarray(scope.value(Name(name)))[0].astype(float) for name in names}
        except Undecided:
            continue
        for name in names:
            floor = noise[row] / (np.sqrt(trial.scope["m"][row]) if name == "drift" else 1)
            np.testing.assert_allclose(
                floats[name][row], balls[name], rtol=1e-6, atol=floor, err_msg=f"{name}, row {row}"
            )
        compared += 1
    assert compared > 20
