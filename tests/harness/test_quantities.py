"""Every symbol of a run against a naive computation, and the engine against the confirmer."""

import itertools

import numpy as np
import pytest

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import Name, parse_expression
from lemmacheck.verification.harness.balls.ball import Undecided, precision
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.roundoff import UNIT
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.checking import read

RNG = np.random.default_rng(3)
X = RNG.standard_normal((3, 2))
X /= np.linalg.norm(X, axis=1, keepdims=True)
ROWS, DIRECTION = 0.3 * RNG.standard_normal((3, 2)), RNG.standard_normal((6, 2))
LABELS, NEURONS, EXAMPLES = np.array([1, -1, 1]), [0, 1, 1, 2, 2, 2, 3, 4, 4, 5, 5, 5], [0, 0, 1]
M, ETA, T, WEIGHTS = 12, 2.5, 4, np.array([0.5, 0.2, 0.3])
INSTANCE = {
    **{"m": M, "net.pairs": [2, 3], "net.rows": ROWS, "net.normals": 0 * ROWS, "net.offsets": [0, 0, 0]},
    **{"sample.inputs": X[:2], "sample.labels": LABELS[:2], "sample.counts": [2, 1], "x_norm": 1, "R1": 0.2},
    **{"unseen.inputs": X[2:], "unseen.labels": LABELS[2:], "population.weights": WEIGHTS[[2, 0, 1]]},
    **{"loss_kind": 0, "loss_scale": 1, "loss_shift": 0, "loss_steepness": 1, "log_inv_delta": 2},
    **{"eta": ETA, "T": T, "reach": 1.5, "star.direction": DIRECTION},
}


def naive():
    """The paper's formulas on 12 separate neurons and 3 separate examples; rows and inputs are regrouped at the end."""
    first, a = np.vstack([ROWS, ROWS])[NEURONS], np.repeat([1, -1], 6) / np.sqrt(M)
    unit = DIRECTION[NEURONS] / np.linalg.norm(DIRECTION[NEURONS])
    star = first + 1.5 * unit

    def output(w):
        return a @ np.maximum(w @ X.T, 0)

    def loss(w):
        return np.log1p(np.exp(-LABELS * output(w)))

    def slope(w):
        return -1 / (1 + np.exp(LABELS * output(w)))

    def features(w):
        return np.array([a[:, None] * (w @ x >= 0)[:, None] * x for x in X])

    def gradient(w, examples=EXAMPLES):
        return np.mean([LABELS[i] * slope(w)[i] * features(w)[i] for i in examples], axis=0)

    def run(examples):
        return list(itertools.accumulate(range(T), lambda w, _: w - ETA * gradient(w, examples), initial=first))

    def applied(w, other):
        return np.einsum("ijk,jk->i", features(w), other)[:2]

    rows, norm, path = [0, 1, 3, 6, 7, 9], np.linalg.norm, run(EXAMPLES)
    each_step = {
        "risk": lambda w: loss(w)[EXAMPLES].mean(),
        "population_risk": lambda w: loss(w) @ WEIGHTS,
        "loss_variance": lambda w: loss(w) ** 2 @ WEIGHTS - (loss(w) @ WEIGHTS) ** 2,
        "loss_sup": lambda w: loss(w).max(),
        "margin": lambda w: (LABELS * output(w))[:2],
        "slope": lambda w: slope(w)[:2],
        "grad_norm": lambda w: norm(gradient(w)),
        "row_grad_norm": lambda w: norm(gradient(w), axis=1)[rows],
        "feature_norm": lambda w: norm(features(w), axis=(1, 2))[:2],
        "gram_min": lambda w: np.linalg.svd(features(w)[:2].reshape(2, -1))[1][-1] ** 2,
        "distance": lambda w: norm(w - first),
        "drift": lambda w: norm(w - first, axis=1).max(),
        "weight_norm": norm,
        "preactivation": lambda w: (w @ X[:2].T)[rows],
        "flips": lambda w: ((w @ X[:2].T >= 0) != (first @ X[:2].T >= 0)).sum(0),
        "linearised": lambda w: LABELS[:2] * applied(first, w - first),
        "kink_term": lambda w: applied(w, w) - applied(first, w),
        "euler": lambda w: applied(w, w),
        "gap": lambda w: norm(w - star),
        "gap_inf": lambda w: norm(w - star, axis=1).max(),
        "gap_after": lambda w: norm(w - ETA * gradient(w) - star),
        "alignment": lambda w: ((w - star) * gradient(w)).sum(),
        "tangent": lambda w: applied(w, w - star),
        "cross_kink": lambda w: applied(star, star) - applied(w, star),
        "mean_i(abs(slope))": lambda w: abs(slope(w))[EXAMPLES].mean(),
        "sum_j(move)": lambda w: norm(w - first, axis=1).sum(),
    }
    expected = {name: np.array([measure(w) for w in path]) for name, measure in each_step.items()}
    risk = expected["risk"]
    assert expected["flips"].any()
    return expected | {
        "risk_sum": np.cumsum(risk) - risk,
        "max_before(t*risk)": [0, *np.maximum.accumulate(np.arange(1, T + 1) * risk[:T])],
        "mean_t(risk)": risk[:T].mean(),
        "mean_until(risk, 2)": risk[:2].mean(),
        "last(next(risk) - risk)": risk[-1] - risk[-2],
        "step_length": [0, *norm(np.diff(path, axis=0), axis=(1, 2))],
        "stability": norm(np.subtract(path, run([2, 0, 1])), axis=(1, 2)),
        "C_S": 3 * ETA * T * loss(star)[EXAMPLES].mean() + 1.5**2,
        "C_tilde": abs(slope(star))[EXAMPLES].mean(),
        "C_R": 2 * 0.2 * M / np.sqrt(np.pi) + np.sqrt(M * (np.log(3) + 2)),
        "kink_count(R1)": (abs(first @ X[:2].T) <= 0.2).sum(0),
        "ntk_margin": (LABELS[:2] * applied(first, unit)).min(),
        "direction_inf": norm(unit, axis=1).max(),
    }


EXPECTED = naive()


def goal_over(name):
    return read(Claim("any", over=name, show="m >= 0"))[0]


def measure(formula, instance=INSTANCE, exact=False):
    goal = goal_over("runs")
    scope = Scope.of(goal, {name: np.array([value], float) for name, value in instance.items()}, exact)
    with precision(200):
        return np.asarray(scope.value(goal.expand(parse_expression(formula)))).astype(float).squeeze()


@pytest.mark.parametrize("exact", [False, True], ids=["floats", "balls"])
@pytest.mark.parametrize("formula", EXPECTED)
def test_symbol_is_what_the_paper_defines(formula, exact):
    np.testing.assert_allclose(measure(formula, exact=exact), EXPECTED[formula], rtol=1e-9, atol=1e-12)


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


@pytest.mark.parametrize("domain", ["runs", "pairs"])
@pytest.mark.parametrize("shape", [1, 2])
def test_engine_agrees_with_the_confirmer_on_the_searchs_edge_cases(domain, shape):
    """Widths up to 1e40, rows on a kink, and equal, opposite and nearly equal inputs."""
    goal = goal_over(domain)
    space = goal.domain.spaces(goal.setting)[shape]
    trial = Trial.drawn([goal], np.zeros(30, int), space, Genes(np.random.default_rng(0).random((30, 400)), {}), 0)
    names, compared = ("risk", "margin", "drift", "gap", "grad_norm", "population_risk", "kink_term"), 0
    with np.errstate(all="ignore"):
        floats = {name: trial.scope.value(Name(name)) for name in names}
        noise = UNIT * (1 + trial.scope.value(Name("distance")).max((1, 2, 3))) * (1 + floats["risk"].max((1, 2, 3)))
    for row in range(30):
        try:
            with precision(400):
                scope = Scope.of(goal, trial.instance(row), exact=True)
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
