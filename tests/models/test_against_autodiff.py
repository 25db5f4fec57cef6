"""Each built-in network, kind of label and update rule against a plain one, on a flat vector of weights."""

import math

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad
from autograd.misc import flatten
from numpy.linalg import norm

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import Name
from lemmacheck.network import Network, Optimiser, Sample, adam, train
from lemmacheck.verification.harness.balls.ball import precision
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.checking import read
from lemmacheck.verification.models.setting import Setting
from lemmacheck.verification.models.shallow.infinite_width import relu_kernel

M, D, ETA, T = 6, 3, 0.7, 3
COUNTS = np.array([2, 1, 1])


class Plain:
    def __init__(self, under):
        rng, self.s = np.random.default_rng(2), Setting.parse(under)
        s, listed, neurons = self.s, 4, [0, 1, 1, 2, 3, 3]  # two of the listed neurons stand for two each
        half = listed // 2 if s.init == "symmetric" else listed
        self.x = rng.standard_normal((3, D))
        self.x /= norm(self.x, axis=1, keepdims=True)
        self.y = np.array([2, 0, 1] if s.classes else [0.3, -2, 1] if s.labels == "real" else [1, -1, 1])
        stored = {"head": rng.choice([-1.0, 1.0], (half, s.classes or 1))}
        for k in range(1, s.depth + 1):
            rows = half if k == s.depth else listed
            stored[f"layer{k}"] = k / 2 + rng.standard_normal((rows, listed if k > 1 else s.filter_size or D))
            stored |= {f"bias{k}": rng.standard_normal((rows, 1))} if s.biases else {}
        self.start = {}
        for name, rows in stored.items():
            rows = rows if len(rows) == listed else np.vstack([rows, -rows if name == "head" else rows])
            self.start[name] = rows[neurons][:, neurons] if name[:-1] == "layer" and name != "layer1" else rows[neurons]
        trained = {name: rows for name, rows in self.start.items() if name != "head" or s.head == "trained"}
        self.first, self.unflatten = flatten(trained)
        self.instance = {f"net.{name}": rows for name, rows in stored.items()} | {
            **{"net.counts": [2, 1, 2][: half - 1], "m": M, "eta": ETA, "T": T, "x_norm": 1},
            **{"sample.inputs": self.x, "sample.labels": self.y, "sample.counts": COUNTS},
            **{"loss_kind": 0, "loss_scale": 1, "loss_shift": 0, "loss_steepness": 1},
        }
        if not s.structure:  # the paper's network, whose first half has a_j > 0
            self.start["head"] = np.repeat([[1], [-1]], M // 2, axis=0)
            self.instance |= {"net.rows": stored["layer1"], "net.pairs": [2], "net.offsets": [0, 0]}
            self.instance |= {"net.normals": 0 * stored["layer1"]}

    def scores(self, flat, x):
        w, s = {**self.start, **self.unflatten(flat)}, self.s

        def layer(k, h):
            z = anp.dot(w[f"layer{k}"], h) / (math.sqrt(M) if k > 1 else 1) + (w[f"bias{k}"][:, 0] if s.biases else 0)
            return anp.where(z >= 0, z, s.activation.leak * z)

        if s.filter_size:
            h = sum(layer(1, np.roll(x, -shift)[: s.filter_size]) for shift in range(D)) / math.sqrt(D)
        else:
            h = x
            for k in range(1, s.depth + 1):
                h = layer(k, h)
        return anp.dot(h, w["head"]) / math.sqrt(M)

    def output(self, flat, i):
        return self.scores(flat, self.x[i])[self.y[i] if self.s.classes else 0]

    def loss(self, flat, i):
        output = self.output(flat, i)
        if self.s.classes:
            return anp.log(anp.sum(anp.exp(self.scores(flat, self.x[i])))) - output
        return (output - self.y[i]) ** 2 / 2 if self.s.labels == "real" else anp.log1p(anp.exp(-self.y[i] * output))

    def risk(self, flat):
        return sum(count * self.loss(flat, i) for i, count in enumerate(COUNTS)) / COUNTS.sum()

    def run(self):
        path, velocity, mean, square, optimiser = [self.first], 0, 0, 0, self.s.optimiser
        for t in range(1, T + 1):
            gradient = grad(self.risk)(path[-1]).round(14)  # twins cancel exactly
            g = velocity = optimiser.momentum * velocity + gradient + optimiser.weight_decay * path[-1]
            mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g**2
            directions = {
                None: g,
                "normalised": g / norm(g),
                "sign": np.sign(g),
                "adam": mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8),
            }
            step = (
                ETA / (math.sqrt(t) if self.s.schedule else 1) * directions[optimiser.update and optimiser.update.name]
            )
            move = path[-1] - step - self.first
            path.append(self.first + move / max(norm(move) / (optimiser.radius or math.inf), 1))
        return path

    def quantities(self, flat):
        features, gradient = np.array([grad(self.output)(flat, i) for i in range(3)]), grad(self.risk)(flat)
        repeated, moves = np.repeat(features, COUNTS, axis=0), self.unflatten(flat - self.first)
        found = {
            "risk": self.risk(flat),
            "output": [self.output(flat, i) for i in range(3)],
            "grad_norm": norm(gradient),
            "distance": norm(flat - self.first),
            "drift": max(norm(rows, axis=1).max() for rows in moves.values()),
            "feature_norm": norm(features, axis=1),
            "euler": features @ flat,
            "gram_min": np.linalg.svdvals(features)[-1] ** 2,
            "gram_norm": norm(repeated, 2) ** 2,
        }
        for name in moves if self.s.structure else ():
            found[f"distance_{name}"] = norm(moves[name])
            found[f"op_norm_{name}"] = norm(self.unflatten(flat)[name], 2)
            found[f"grad_norm_{name}"] = norm(self.unflatten(gradient)[name])
            found[f"feature_norm_{name}"] = [norm(self.unflatten(feature)[name]) for feature in features]
        return found


SETTINGS = [
    "depth=2",
    "depth=3 init=independent activation=leaky-relu:0.2",
    "depth=2 biases=yes head=trained momentum=0.5 weight_decay=0.1 radius=0.3",
    "filter_size=2",
    "filter_size=2 biases=yes head=trained init=independent",
    "labels=real init=independent schedule=1/sqrt(t)",
    "classes=3 depth=2",
    "classes=3 head=trained init=independent",
    *(
        f"{network} update={rule}"
        for network in ("", "depth=2 init=independent")
        for rule in ("normalised", "sign", "adam")
    ),
    "schedule=1/sqrt(t) momentum=0.5 weight_decay=0.1 update=adam",
]


@pytest.mark.parametrize("under", SETTINGS)
def test_a_run_is_that_of_autodiff(under):
    plain = Plain(under.split())
    (goal,) = read(Claim("oracle", show="risk >= 0", under=under.split()))
    batch = {name: np.array([value], float) for name, value in plain.instance.items()}
    expected = [plain.quantities(flat) for flat in plain.run()]
    assert expected[-1]["distance"] > 0.01
    for exact in (False, True):
        with precision(200):
            scope = Scope.of(goal, batch, exact)
            for name in expected[0]:
                measured = np.asarray(scope.value(Name(name))).astype(float).squeeze()
                np.testing.assert_allclose(measured, [step[name] for step in expected], 1e-7, 1e-9, err_msg=name)


def test_the_engine_trains_with_a_rule():
    plain = Plain(["update=adam"])
    net = Network(plain.start["layer1"], plain.start["head"][:, 0])
    run = train(net, Sample(plain.x, plain.y, COUNTS), step_size=ETA, steps=T, optimiser=Optimiser(update=adam))
    np.testing.assert_allclose(run.weights.ravel(), plain.run()[-1], 1e-7)


@pytest.mark.parametrize(
    "under",
    ["depth=2", "depth=3 init=independent init_scale=1.5", "depth=2 init=independent activation=leaky-relu:0.3"],
)
def test_a_wide_gram_matrix_is_near_the_kernel(under):
    (goal,) = read(Claim("gap", show="E(risk) >= 0", random=["init"], under=under.split()))
    rng, x, m, draws = np.random.default_rng(0), Plain([]).x, 200, 60
    fixed = {"m": m, "x_norm": 1, "sample.inputs": x, "sample.labels": [1, 1, 1], "sample.counts": [1, 1, 1]}

    def supply(name, scope):
        return np.array([fixed[name]] * draws, float) if name in fixed else goal.parameters[name].random(rng, scope)

    gram = Scope([goal], supply, np.zeros(draws, int)).view.initial.gram.mean((0, 1))
    kernel = relu_kernel(x.T[None], goal.setting)[0]
    np.testing.assert_allclose(gram, kernel, atol=0.06 * kernel.max())
