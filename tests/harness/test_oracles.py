"""Every symbol of every built-in domain against an oracle that shares no code with it.

Floats and balls compute most symbols by the same function, so the confirmer would confirm a fault there. An oracle
writes out each neuron and each example, takes derivatives by autograd, and tries every case of a supremum.
"""

import math
import re
from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import elementwise_grad, grad, jacobian
from numpy.linalg import norm

from lemmacheck.bounds import Claim, assumption_2
from lemmacheck.bounds.formula import parse_expression
from lemmacheck.verification import Setting
from lemmacheck.verification.harness.balls.ball import precision
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.built_in import DOMAINS
from lemmacheck.verification.models.checking import read


class Case(NamedTuple):
    """`expected` maps a formula, which begins with the symbol that it tests, to its values along t, j and i."""

    domain: str
    instance: dict
    expected: dict
    under: tuple = ()


def measure(case, formula, exact):
    claim = Claim(
        "oracle", over=case.domain, show=f"{formula} >= 0", without=[assumption_2] * ("x_norm" in case.instance)
    )
    (goal,) = read(claim, Setting.parse(case.under))
    batch = {name: np.array([value], float) for name, value in case.instance.items()}
    node = parse_expression(formula)
    with precision(200):
        values = Scope.of(goal, batch, exact).value(goal.expand(node) if formula in goal.where else node)
        return np.asarray(values).astype(float).squeeze()


def symbol_in(formula):
    return re.match(r"\w+", formula)[0]


def along(path, quantities):
    return {name: np.array([quantity(point) for point in path]) for name, quantity in quantities.items()}


def at(point, quantities, suffix=""):
    return {name + suffix: quantity(point) for name, quantity in quantities.items()}


def own_symbols(instance, *names):
    return {name: instance[name] for name in names}


def confidence(instance):
    return {"log_inv_delta": instance["log_inv_delta"], "delta": math.exp(-instance["log_inv_delta"])}


# Losses

PIECES = {"loss.widths": [[2, 0.5, 0.5], [0.5, 1, 1]], "loss.rises": [[2, 0, 2], [1, 0, 2]]}


def falling(a):
    """phi' joins (0, -1), (0.5, -0.5), (1, -0.5) and (3, 0). Before the lift, |phi'| - phi peaks at 2, with 1/8."""
    return 1 / 8 + anp.select(
        [a < 0, a < 0.5, a < 1, a < 3], [9 / 8 - a, 9 / 8 - a + a**2 / 2, 1 - a / 2, (3 - a) ** 2 / 8], 0.0
    )


def valley(a):
    """phi' goes on to (3.5, 0.25), (4.5, 0.25) and (5.5, 0.75). The peak is now at 3.5, with 3/16."""
    rising = [0 * a, (a - 3) ** 2 / 4, a / 4 - 13 / 16, a / 4 - 13 / 16 + (a - 4.5) ** 2 / 4, 3 * a / 4 - 53 / 16]
    return falling(a) + 1 / 16 + anp.select([a < 3, a < 3.5, a < 4.5, a < 5.5, a >= 5.5], rising)


SHAPES = (
    lambda a: anp.log1p(anp.exp(-a)),
    lambda a: anp.where(a > 0, anp.exp(-a), 1 - a),
    lambda a: 1 + a**2,
    lambda a: anp.where(a > 0, 1 / (1 + anp.where(a > 0, a, 0)), 1 - a),
    falling,
    valley,
)


class PlainLoss:
    scale, shift, steepness = 1.5, 0.2, 0.7

    def __init__(self, kind):
        self.kind, self.slope = kind, elementwise_grad(self.value)
        self.instance = {f"loss_{part}": getattr(self, part) for part in ("kind", "scale", "shift", "steepness")}
        self.numbers = dict(self.instance)
        self.instance |= PIECES if kind >= 4 else {}
        # Each shape is at its most curved, and at its steepest for its height, at a multiple of 1/2 or far right.
        grid = self.shift + (np.linspace(-40, 40, 161) + 1e-12) / self.steepness
        self.curvatures = elementwise_grad(self.slope)(grid)
        self.self_bound = max(abs(self.slope(grid)) / self.value(grid))
        self.least = self.value(grid).min()

    def value(self, a):
        return self.scale * SHAPES[self.kind](self.steepness * (a - self.shift))

    def symbols(self):
        return self.numbers | {
            "L": self.curvatures.max(),
            "L_tilde": self.self_bound,
            **{f"ell({a})": self.value(a) for a in (-1.5, 0.5, 1.2, 2.5, 4.8, 6.5, 7.5, 9.5)},
            **{f"dell({a})": self.slope(a) for a in (-1.5, 0.5, 1.2, 2.5, 4.8, 6.5, 7.5, 9.5)},
        }


def losses(kind):
    loss = PlainLoss(kind)
    return Case("losses", loss.instance, loss.symbols())


# The paper's network


class PlainNetwork:
    """12 neurons, of which 6 are distinct, on a sample of 4 with 3 distinct inputs, from a support of 4."""

    m, eta, T, x_norm = 12, 2.5, 4, 1.3
    neurons, distinct = (0, 1, 1, 2, 2, 2, 3, 4, 4, 5, 5, 5), (0, 1, 3, 6, 7, 9)
    labels, probabilities = np.array([1, -1, -1, 1]), np.array([0.4, 0.1, 0.2, 0.3])
    seen, sample, neighbour = slice(3), (0, 0, 1, 2), (3, 0, 1, 2)

    def __init__(self, kind=0, leak=0.0, row_size=0.3):
        rng = np.random.default_rng(3)
        raw, rows = rng.standard_normal((4, 5)), row_size * rng.standard_normal((3, 5))
        self.loss, self.leak = PlainLoss(kind), leak
        self.x = self.x_norm * raw / norm(raw, axis=1, keepdims=True)
        self.a = np.repeat([1, -1], self.m // 2) / math.sqrt(self.m)
        self.first = np.vstack([rows, rows]).take(self.neurons, 0)
        self.instance = self.loss.instance | {
            **{"m": self.m, "net.pairs": [2, 3], "net.rows": rows, "net.normals": 0 * rows, "net.offsets": [0, 0, 0]},
            **{"sample.inputs": raw[:3], "sample.labels": self.labels[:3], "sample.counts": [2, 1, 1]},
            **{"unseen.inputs": raw[3:], "unseen.labels": self.labels[3:]},
            "population.weights": np.roll(self.probabilities, 1),  # the unseen input comes first
            **{"x_norm": self.x_norm, "R1": 0.2, "log_inv_delta": 2, "eta": self.eta, "T": self.T},
            **{f"{point}.direction": rng.standard_normal((6, 5)) for point in ("star", "first", "prime")},
            **{"reach": 1.5, "first.reach": 2.5, "prime.reach": 3.5},
        }

    def unit(self, point):
        direction = self.instance[f"{point}.direction"].take(self.neurons, 0)
        return direction / norm(direction)

    def point(self, point):
        return self.first + self.instance["reach" if point == "star" else f"{point}.reach"] * self.unit(point)

    def outputs(self, w):
        z = anp.dot(w, self.x.T)
        return anp.dot(self.a, anp.where(z >= 0, z, self.leak * z))

    def margins(self, w):
        return self.labels * self.outputs(w)

    def losses(self, w):
        return self.loss.value(self.margins(w))

    def risk(self, w, examples=sample):
        return anp.mean(self.losses(w)[list(examples)])

    def features(self, w):
        """grad Phi(W; x_i): (i, j, k)."""
        return jacobian(self.outputs)(w)[self.seen]

    def applied(self, w, other):
        return np.tensordot(self.features(w), other)

    def preactivations(self, w):
        return w @ self.x[self.seen].T

    def by_row(self, values):
        return values.take(self.distinct, 0)

    def run(self, batches, momentum=0.0, weight_decay=0.0):
        path, velocity = [self.first], 0
        for batch in batches[: self.T]:
            velocity = momentum * velocity + grad(self.risk)(path[-1], batch) + weight_decay * path[-1]
            path.append(path[-1] - self.eta * velocity)
        return np.array(path)

    def kernel(self):
        """Two inputs are on the same side of a Gaussian row with probability 1 - angle / pi."""
        products = self.x[self.seen] @ self.x[self.seen].T
        angles = np.arccos(np.where(np.eye(3), 1, products / self.x_norm**2))
        return products * ((1 + self.leak**2) / 2 * (1 - angles / math.pi) + self.leak * angles / math.pi)

    def kernel_margin(self):
        """The best of the interpolants of margin 1 on a subset, by their least margin over their norm."""
        signed = np.outer(self.labels[self.seen], self.labels[self.seen]) * self.kernel()
        subsets = [np.flatnonzero(chosen) for chosen in list(product((0, 1), repeat=3))[1:]]
        weights = [np.linalg.solve(signed[np.ix_(some, some)], np.ones(len(some))) for some in subsets]
        return max(min(signed[:, some] @ q) / q.sum() ** 0.5 for some, q in zip(subsets, weights, strict=True))

    def at_a_point(self):
        first, seen, gradient = self.first, self.seen, grad(self.risk)

        def active(w):
            return np.where(self.preactivations(w) >= 0, 1, self.leak)

        def repeated(matrix):
            return matrix[np.ix_(self.sample, self.sample)]

        def gram(w):
            return np.tensordot(self.features(w), self.features(w), ((1, 2), (1, 2)))

        return {
            "risk": self.risk,
            "population_risk": lambda w: self.losses(w) @ self.probabilities,
            "error_rate": lambda w: np.mean(self.margins(w).take(self.sample).round(12) <= 0),
            "loss_sup": lambda w: self.losses(w).max(),
            "loss_variance": lambda w: np.cov(self.losses(w), aweights=self.probabilities, ddof=0),
            "output": lambda w: self.outputs(w)[seen],
            "margin": lambda w: self.margins(w)[seen],
            "loss": lambda w: self.losses(w)[seen],
            "slope": lambda w: self.loss.slope(self.margins(w))[seen],
            "grad_norm": lambda w: norm(gradient(w)),
            "row_grad_norm": lambda w: self.by_row(norm(gradient(w), axis=1)),
            "feature_norm": lambda w: norm(self.features(w), axis=(1, 2)),
            "gram_min": lambda w: np.linalg.eigvals(gram(w)).real.min(),
            "gram_norm": lambda w: norm(repeated(gram(w)), 2),
            "gram_change": lambda w: norm(repeated(gram(w) - gram(first)), 2),
            "kernel_gap": lambda w: norm(repeated(gram(w) - self.kernel()), 2),
            "op_norm": lambda w: norm(w, 2),
            "distance": lambda w: norm(w - first),
            "drift": lambda w: norm(w - first, axis=1).max(),
            "move": lambda w: self.by_row(norm(w - first, axis=1)),
            "weight_norm": norm,
            "row_norm": lambda w: self.by_row(norm(w, axis=1)),
            "preactivation": lambda w: self.by_row(self.preactivations(w)),
            "active": lambda w: self.by_row(active(w)),
            "flipped": lambda w: self.by_row(active(w) != active(first)),
            "flips": lambda w: (active(w) != active(first)).sum(0),
            "linearised": lambda w: self.labels[seen] * self.applied(first, w - first),
            "kink_term": lambda w: self.applied(w, w) - self.applied(first, w),
            "euler": lambda w: self.applied(w, w),
        }

    def against(self, other):
        gradient = grad(self.risk)
        return {
            "gap": lambda w: norm(w - other),
            "gap_inf": lambda w: norm(w - other, axis=1).max(),
            "row_gap": lambda w: self.by_row(norm(w - other, axis=1)),
            "gap_after": lambda w: norm(w - self.eta * gradient(w) - other),
            "alignment": lambda w: np.vdot(w - other, gradient(w)),
            "tangent": lambda w: self.applied(w, w - other),
            "cross_kink": lambda w: self.applied(other, other) - self.applied(w, other),
        }

    def before_training(self):
        start = self.preactivations(self.first)
        return {
            **self.loss.symbols(),
            **confidence(self.instance),
            **own_symbols(self.instance, "m", "eta", "x_norm", "R1"),
            **at(self.first, self.at_a_point(), "_1"),
            **{"n": 4, "d": 5, "multiplicity": [2, 1, 1], "y": self.labels[self.seen], "a_j": self.by_row(self.a)},
            **{"momentum": 0, "weight_decay": 0, "leak": self.leak, "init_scale": 1, "depth": 1},
            "kernel_min": np.linalg.eigvals(self.kernel()).real.min(),
            "kernel_norm": norm(self.kernel()[np.ix_(self.sample, self.sample)], 2),
            "kernel_margin": self.kernel_margin(),
            "kink_count(R1)": (abs(start) <= 0.2).sum(0),
            "C_R": 2 * 0.2 * self.m / math.sqrt(math.pi) + math.sqrt(self.m * math.log(4 / math.exp(-2))),
            "mean_i(preactivation_1)": self.by_row(start.take(self.sample, 1).mean(1)),
            "max_i(preactivation_1)": self.by_row(start.max(1)),
            "min_i(preactivation_1)": self.by_row(start.min(1)),
            "sum_j(preactivation_1)": start.sum(0),
            "max_j(preactivation_1)": start.max(0),
            "min_j(preactivation_1)": start.min(0),
        }

    def along_a_run(self, path):
        star = self.point("star")
        return {
            **along(path, self.at_a_point() | self.against(star)),
            **at(star, self.at_a_point(), "_star"),
            "step_length": [0, *norm(np.diff(path, axis=0), axis=(1, 2))],
        }


def in_time(risks):
    """The functions along t, for the risks of all the iterates."""
    return {
        "sum_before(risk)": [sum(risks[:step]) for step in range(len(risks))],
        "max_before(1/risk)": [max(1 / risks[:step], default=0) for step in range(len(risks))],
        "max_t(risk)": max(risks),
        "min_t(risk)": min(risks),
        "next(risk)": [*risks[1:], risks[-1]],  # a comparison drops the last entry
    }


def runs(domain):
    net = PlainNetwork()
    path, star, unit = net.run([net.sample] * net.T), net.point("star"), net.unit("star")
    risks = np.array([net.risk(w) for w in path])
    near = abs(net.preactivations(net.first)) <= 0.9 / math.sqrt(net.m)
    steady = ~near & (net.preactivations(net.first) > 0)
    expected = {
        **net.before_training(),
        **net.along_a_run(path),
        **own_symbols(net.instance, "T", "reach"),
        **in_time(risks),
        "t": [1, 2, 3, 4, 5],
        "eta_t": [net.eta] * 5,
        "mean_t(risk)": risks[:4].mean(),
        "mean_until(risk, 2)": risks[:2].mean(),
        "first(risk)": risks[0],
        "last(risk)": risks[4],
        "at_best(t, abs(risk - first(next(risk))))": 2,
        "last(next(risk) - risk)": risks[4] - risks[3],
        "batch_risk": risks,
        "stability": norm(path - net.run([net.neighbour] * net.T), axis=(1, 2)),
        "ntk_margin": min(net.labels[net.seen] * net.applied(net.first, unit)),
        "direction_inf": norm(unit, axis=1).max(),
        "rademacher_upper(0.9)": net.x_norm
        * ((0.9 * steady.mean(0).max()) ** 0.5 + 0.9 * near.mean(0).max() ** 0.5)
        / 2,
        "D": norm(star - net.first),
        "D_inf": norm(star - net.first, axis=1).max(),
        "C_S": 3 * net.eta * net.T * net.risk(star) + norm(star - net.first) ** 2,
        "C_tilde": abs(net.loss.slope(net.margins(star))).take(net.sample).mean(),
        "risk_sum": np.cumsum(risks) - risks,
    }
    assert expected["flips"].any() and near.any()
    return Case(domain, net.instance, expected)


def runs_under_a_setting():
    net = PlainNetwork(kind=3, leak=0.2)
    places = [[0, 1], [3, 2], [1, 3], [2, 2], [0, 3]]  # in the sample
    batches = np.take(net.sample, places)
    path = net.run(batches, momentum=0.5, weight_decay=0.1)
    expected = {
        **net.before_training(),
        **net.along_a_run(path),
        **{"momentum": 0.5, "weight_decay": 0.1},
        "batch_risk": [net.risk(w, batch) for w, batch in zip(path, batches, strict=True)],
    }
    under = ("momentum=0.5", "weight_decay=0.1", "batch_size=2", "activation=leaky-relu:0.2")
    return Case("runs", net.instance | {"sample.batches": places}, expected, under)


def far_from_the_kinks(domain):
    """The network is linear on the set (4.12), which is a whole ball, so its Rademacher complexity is known."""
    net, C = PlainNetwork(row_size=300), 25
    assert abs(net.preactivations(net.first)).min() > C / math.sqrt(net.m)
    features = net.features(net.first)
    suprema = [math.sqrt(C) * norm(np.tensordot(signs, features, 1)) for signs in product((1, -1), repeat=3)]
    expected = {f"rademacher_lower({C})": np.mean(suprema) / 3, f"member_distance({C})": 1.5 + math.sqrt(C)}
    return Case(domain, net.instance | {"sample.counts": [1, 1, 1]}, expected)


def constant_field():
    net, v = PlainNetwork(), np.array([3.0, 0, -4, 0, 12])
    instance = net.instance | {"star.direction": np.outer([1, 1, 1, -1, -1, -1], v), "field_gain": 0.3}
    margin = min((net.labels * (net.x @ v))[net.seen]) / 13
    return Case("initialisations", instance, {"linear_margin": margin, "field_gain": 0.3})


def pairs():
    net = PlainNetwork(kind=1)
    w, prime = net.point("first"), net.point("prime")
    expected = {
        **net.before_training(),
        **at(w, net.at_a_point() | net.against(prime)),
        **at(prime, net.at_a_point() | net.against(w), "_prime"),
    }
    return Case("pairs", net.instance, expected)


# Numbers and tables


def binomials(domain):
    def chance(counts):
        return float(sum(math.comb(10, k) * Fraction(3, 10) ** k * Fraction(7, 10) ** (10 - k) for k in counts))

    expected = {
        "binomial_above(4, 10, 0.3)": chance(range(5, 11)),
        "binomial_above(3.5, 10, 0.3)": chance(range(4, 11)),
        "binomial_below(4, 10, 0.3)": chance(range(4)),
        "binomial_below(4.5, 10, 0.3)": chance(range(5)),
        "any_of(0.3, 10)": chance(range(1, 11)),
    }
    return Case(domain, PlainNetwork().instance if domain != "scalars" else {}, expected)


def arrays():
    rng = np.random.default_rng(0)
    f, h, u, c = (rng.standard_normal(shape) for shape in ((3, 4), (3, 4), 3, 4))
    tables = {"f": f, "h": h, "u": u, "c": c}
    signed_sums = [f @ signs for signs in product((1, -1), repeat=4)]
    expected = tables | {
        **{"m": 3, "n": 4, "Lip": 3},
        "phi(f)": np.interp(f, [-10.5, -0.5, 0, 0.25, 10.25], [-3.5, 1.5, 0, -0.75, 19.25]),
        **{"sum_j(f)": f.sum(0), "max_j(f)": f.max(0), "min_j(f)": f.min(0), "sum_j(c)": 3 * c},
        **{"sum_i(f)": f.sum(1), "max_i(f)": f.max(1), "min_i(f)": f.min(1), "sum_i(u)": 4 * u},
        "rademacher(f)": np.mean([max(sums) for sums in signed_sums]),
        "signed_norm(f)": np.mean([norm(sums) for sums in signed_sums]),
    }
    assert (f < -0.5).any() and (abs(f) < 0.25).any() and (f > 0.25).any()
    return Case("arrays", tables | {"phi.corners": [0.25, -0.5], "phi.slopes": [0.5, -3, 2]}, expected)


# The lecture


def maps(domain, kind):
    rng, loss = np.random.default_rng(0), PlainLoss(kind)
    shapes = {"start": 2, "matrix": (2, 3), "amplitudes": 2, "frequencies": (2, 3), "phases": 2}
    parts = {f"map.{name}": rng.standard_normal(shape) for name, shape in shapes.items()}
    h, M, c, V, phi = parts.values()
    z, shares, radius = rng.standard_normal(3), np.array([1, 2]) / 3, 0.05
    instance = parts | loss.instance | {"map.counts": [1, 2], "z": z, "eta": 0.3, "T": 4, "radius": radius}

    def H(w):
        return h + anp.dot(M, w) + c * (anp.sin(anp.dot(V, w) + phi) - np.sin(phi))

    def L(outputs):
        return anp.sum(shares * loss.value(outputs))

    J, gradient, start = jacobian(H), grad(lambda w: L(H(w))), np.zeros(3)
    path = [start]
    for _ in range(4):
        w = path[-1] - 0.3 * gradient(path[-1])
        path.append(w * min(1, radius / norm(w)) if domain == "projected_maps" else w)
    assert norm(path[-1]) >= radius * (1 - 1e-12)

    at_a_point = {
        "risk": lambda w: L(H(w)),
        "distance": norm,
        "output_norm": lambda w: norm(H(w)),
        "gradient_norm": lambda w: norm(gradient(w)),
        "pull_norm": lambda w: norm(grad(L)(H(w))),
        "pull_sum": lambda w: norm(grad(L)(H(w)), 1),
        "row_norm": lambda w: norm(J(w), axis=1).max(),
        "sigma_max": lambda w: math.sqrt(np.linalg.eigvalsh(J(w) @ J(w).T)[-1]),
        "sigma_min": lambda w: math.sqrt(np.linalg.eigvalsh(J(w) @ J(w).T)[0]),
        "shift": lambda w: norm(J(w) - J(start), 2),
    }
    against_z = {
        "gap": lambda w: norm(w - z),
        "alignment": lambda w: gradient(w) @ (z - w),
        "tangent_error": lambda w: abs(H(z) - H(w) - J(w) @ (z - w)).max(),
        "transcribed_error": lambda w: abs(H(z) - H(start) - J(start) @ (z - w)).max(),
    }
    crest = np.linalg.lstsq(V, np.pi / 2 - phi)[0]  # every wave is at its most curved here
    waves = np.diag(c) @ V
    expected = {
        **loss.numbers,
        **own_symbols(instance, "eta", "T", *["radius"] * (domain == "projected_maps")),
        **along(path, at_a_point | against_z),
        **at(start, at_a_point, "_0"),
        **at(z, at_a_point, "_z"),
        **in_time(risks := np.array([L(H(w)) for w in path])),
        **{"mean_t(risk)": risks[:4].mean(), "mean_until(risk, 2)": risks[:3].mean()},
        **{"first(risk)": risks[0], "last(risk)": risks[4], "at_best(risk, (t - 3)**2)": risks[3]},
        **{"t": [0, 1, 2, 3, 4], "n": 2, "p": 3, "A": loss.self_bound, "risk_min": loss.least},
        "beta_L": np.outer(shares, loss.curvatures).max(),
        "lam": np.outer(shares, loss.curvatures).min(),
        "row_bound": max(norm(M, axis=1) + norm(waves, axis=1)),
        "jacobian_bound": norm(M, 2) + norm(waves, 2),
        "curvature": norm(jacobian(J)(crest), 2, axis=(1, 2)).max(),
    }
    return Case(domain, instance, expected)


def tangents():
    rng, m, R = np.random.default_rng(0), 7, 1.2
    start, signs, raw = rng.standard_normal((m, 3)), np.array([1, -1, -1, 1, 1, -1, 1]), rng.standard_normal((2, 3))
    instance = {"m": m, "R": R, "log_inv_delta": 2, "net.neurons": start, "net.signs": signs, "sample.inputs": raw}
    inputs = raw / norm(raw, axis=1, keepdims=True)

    def error(x, V, W):
        def f(rows):
            return anp.dot(signs, anp.maximum(anp.dot(rows, x), 0)) / math.sqrt(m)

        return abs(f(V) - f(W) - np.vdot(grad(f)(W), V - W))

    def outward(x, moved):
        """A distance R, shared by these neurons, away from their kinks."""
        return R * np.outer(moved * np.sign(start @ x), x) / norm(moved)

    def one_point(x):
        every_set = np.array(list(product((0, 1), repeat=m))[1:])
        return max(error(x, start - outward(x, moved), start) for moved in every_set)

    def two_points(x):
        """W takes the nearest neurons of one sign just across their kinks, and V moves them the other way."""
        depths, errors = abs(start @ x), [one_point(x)]
        for sign, depth in zip(signs, depths, strict=True):
            moved = (signs == sign) & (depths <= depth)
            across = -(1 + 1e-9) * np.outer(moved * (start @ x), x)
            if norm(across) <= R:
                errors.append(error(x, start + outward(x, moved), start + across))
        return max(errors)

    expected = {
        **confidence(instance),
        **along(inputs, {"eps_0": one_point, "eps": two_points}),
        **{"m": m, "R": R, "n": 2, "kink_count(0.6)": (abs(start @ inputs.T) <= 0.6).sum(0)},
    }
    errors = np.array(expected["eps"])
    expected |= {"d": 3, "sum_i(eps)": errors.sum(), "max_i(eps)": errors.max(), "min_i(eps)": errors.min()}
    assert (expected["eps"] > expected["eps_0"]).all()
    return Case("tangents", instance, expected)


OF_RUNS = ("runs", "initialisations", "xor")
BUILDERS = {
    **{domain: partial(runs, domain) for domain in OF_RUNS},
    **{f"{domain} far from the kinks": partial(far_from_the_kinks, domain) for domain in OF_RUNS},
    "runs under a setting": runs_under_a_setting,
    "a constant field": constant_field,
    "pairs": pairs,
    **{f"binomials over {domain}": partial(binomials, domain) for domain in ("scalars", "initialisations")},
    **{f"loss {kind}": partial(losses, kind) for kind in range(len(SHAPES))},
    "arrays": arrays,
    **{
        f"{name}, loss {kind}": partial(maps, name, kind)
        for name in ("maps", "projected_maps")
        for kind in (0, 2, 4, 5)
    },
    "tangents": tangents,
}


@cache
def cases():
    return {label: build() for label, build in BUILDERS.items()}


def agrees(case, formula, exact):
    measured, expected = measure(case, formula, exact), np.asarray(case.expected[formula], float)
    return measured.shape == expected.shape and np.allclose(measured, expected, rtol=1e-8, atol=1e-11)


@pytest.mark.parametrize("exact", [False, True], ids=["floats", "balls"])
@pytest.mark.parametrize("label", BUILDERS)
def test_each_symbol_is_what_its_oracle_says(label, exact):
    case = cases()[label]
    wrong = [formula for formula in case.expected if not agrees(case, formula, exact)]
    assert not wrong, {formula: (measure(case, formula, exact), case.expected[formula]) for formula in wrong}


@pytest.mark.parametrize("name", DOMAINS)
def test_every_symbol_has_an_oracle(name):
    """test_chance.py has those of E, and holds wide_xor, which borrows its symbols, against real draws."""
    lender = "xor" if name == "wide_xor" else name
    covered = {symbol_in(formula) for case in cases().values() if case.domain == lender for formula in case.expected}
    assert {*DOMAINS[name].symbols, *DOMAINS[name].definitions} - covered - {"E"} == set()
