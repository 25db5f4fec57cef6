"""The full-size runs on which the paper's results are checked. Each set is built once and shared between checkers."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from lemmacheck.bounds import Claim
from lemmacheck.bounds.paper import theorem_18
from lemmacheck.network import Distribution, Network, Sample, linearly_separable, noisy_xor
from lemmacheck.network.arrays import Floats, Seed, Weights
from lemmacheck.verification.harness.claims.genes import ABOVE
from lemmacheck.verification.harness.evidence.demands import admitted_width
from lemmacheck.verification.models.checking import read
from lemmacheck.verification.models.shallow.examples import Example
from lemmacheck.verification.models.shallow.gaussian import xor_field
from lemmacheck.verification.studies import infinite_width
from lemmacheck.verification.studies.separable import reach_within, strata_radii

Field = Callable[[Weights], Floats]  # the rows of W1 -> the directions of the rows of W_*

LONGEST_STEP = 16 / 5  # that Theorem 18 allows
DELTA = 0.1  # what an Example takes unless it is told otherwise
# About half the neurons are active on an input, so the NTK margin of e1 is near half the linear one.
NTK_OVER_LINEAR_MARGIN = 0.35  # below 1/2, to leave room for the sampling error of the bulk rows
LINEAR_BULK = 256  # pairs of Gaussian rows that keep within that room
XOR_BULK = 1024  # more for 2-XOR, whose margin is far smaller
RARE_POINTS, RARE_MARGIN, RARE_SPREAD = 6, 0.2, 0.1  # so close to the common points that they get their label
RARE_DRAWS = 2  # expected in a sample, which has none with probability e^-2. That is over DELTA, so a bound covers it
GAUSSIAN_WIDTH = 8_300_000  # about the least at which Theorem 3 bounds the mean risk below log 2, on one input
MERGING_REACH = 0.007  # just above that run's R1, and so above its drift


def _first_axis(rows: Weights) -> Floats:
    return np.eye(rows.shape[1])[0]


def separable_run(
    label: str,
    data: Distribution,
    sample: Sample,
    gamma: float,
    field: Field,
    seed: Seed,
    bulk: int,
    adversarial: bool = False,
    claim: Claim = theorem_18.core,
    hyperplanes: int = 16,
) -> Example:
    """The setting of Theorem 18 at the least width that the claim admits: eta T = n, and W* = W^(1/T) of Lemma 16."""
    rng, n = np.random.default_rng(seed), sample.size
    steps = math.ceil(n / LONGEST_STEP)
    alpha = reach_within(steps, gamma)
    schedule = infinite_width.of_run(n, data.inputs.shape[1], steps, n / steps, DELTA)
    width = admitted_width(read(claim)[0], schedule | infinite_width.of_separator(gamma))
    if adversarial:
        net = Network.adversarial(width, sample.inputs, int(alpha * math.sqrt(width)), rng, bulk)
    else:
        radii = strata_radii(alpha, width)
        net = Network.stratified(width, sample.inputs, radii, rng, bulk, per_stratum=2, max_hyperplanes=hyperplanes)
    return Example(
        f"{label}, n = {n}",
        net,
        sample,
        step_size=n / steps,
        steps=steps,
        direction=field(net.weights),
        reach=alpha,
        population=data,
        values={"gamma": gamma, "eps": 1 / steps},
        must_flip=True,
    )


def linear_run(n: int, seed: int, adversarial: bool = False, claim: Claim = theorem_18.core) -> Example:
    """Every input has strata. At a narrow width, a heavy row would now and then land on the kink of one without."""
    points, dim, margin = 32, 4, 0.9
    data = linearly_separable(points, dim, margin, seed)
    label = f"{points} separable points of margin {margin:g} in dimension {dim}"
    gamma = NTK_OVER_LINEAR_MARGIN * margin
    sample = data.draw(n, [seed, n])
    return separable_run(label, data, sample, gamma, _first_axis, seed, LINEAR_BULK, adversarial, claim, points)


def _xor(dim: int, n: int, seed: int) -> Example:
    gamma = 1 / (120 * dim)  # the margin that the paper gives it
    data = noisy_xor(dim)
    sample = data.draw(n, [seed, dim, n])
    return separable_run(f"2-XOR in dimension {dim}", data, sample, gamma, xor_field, [seed, dim], XOR_BULK)


@cache
def separable(seed: int, effort: str) -> list[Example]:
    """Long enough for the bound on the mean training risk to be below log 2."""
    return [linear_run(4096, seed), linear_run(640, seed, adversarial=True)]


def one_input(width: int, reach: float, seed: int, effort: str) -> Example:
    """An i.i.d. Gaussian W1, merged within `reach`. The step size, steps and W* were tuned to make C_S small."""
    sample = Sample([[1.0]], [1])
    net = Network.gaussian(width, 1, seed)
    if effort != "deep":
        net = net.merged(sample.inputs, reach)
    return Example(
        "an i.i.d. Gaussian W1 and one input",
        net,
        sample,
        step_size=1.85,
        steps=14,
        direction=net.weights >= 0,
        reach=3.05,
        must_flip=True,
    )


@cache
def gaussian_and_separable(seed: int, effort: str) -> list[Example]:
    return [one_input(GAUSSIAN_WIDTH, MERGING_REACH, seed, effort), *separable(seed, effort)]


def _large_samples(effort: str) -> list[int]:
    return [4**k for k in {"quick": (5, 6, 7), "default": (5, 6, 7, 8), "deep": (5, 6, 7, 8, 9)}[effort]]


def _missing_the_rare(n: int, seed: int) -> Example:
    """Two common inputs, and rare ones of the other label that lie close to them, across the plane x_1 = 0."""
    labels = np.array([1, 1] + [-1] * RARE_POINTS)
    turns = RARE_SPREAD * np.array([-1, 1, *np.linspace(-1, 1, RARE_POINTS)])
    across = math.sqrt(1 - RARE_MARGIN**2)
    inputs = np.stack([RARE_MARGIN * labels, across * np.cos(turns), across * np.sin(turns)], axis=1)
    rare = RARE_DRAWS / n
    data = Distribution(inputs, labels, [(1 - rare) / 2] * 2 + [rare / RARE_POINTS] * RARE_POINTS)
    sample = Distribution(inputs[:2], labels[:2]).draw(n, [seed, n])
    gamma = NTK_OVER_LINEAR_MARGIN * RARE_MARGIN
    return separable_run("a sample that misses the rare points", data, sample, gamma, _first_axis, seed, LINEAR_BULK)


@cache
def growing_sample(seed: int, effort: str) -> list[Example]:
    """The network gets wrong what its sample missed, so its population risk is nearly twice its training risk.

    A bound holds for every distribution, so each n has its own, whose rare points weigh RARE_DRAWS/n in all.
    """
    return [_missing_the_rare(n, seed) for n in _large_samples(effort)]


def _orthogonal(points: int, n: int, seed: int) -> Example:
    labels = (-1) ** np.arange(points)
    data = Distribution(np.diag(labels), labels)
    gamma = NTK_OVER_LINEAR_MARGIN / math.sqrt(points)
    sample, diagonal = data.draw(n, [seed, points]), np.ones(points)
    return separable_run(f"{points} orthogonal inputs", data, sample, gamma, lambda _: diagonal, seed, LINEAR_BULK)


@cache
def shrinking_margin(seed: int, effort: str) -> list[Example]:
    """k orthogonal inputs have the margin 1/sqrt(k), and each is learnt alone, so the risk does go like 1/gamma^2."""
    return [_orthogonal(points, 16384 if effort == "deep" else 2048, seed) for points in (2, 4, 8, 16)]


@cache
def xor_growing_sample(seed: int, effort: str) -> list[Example]:
    return [_xor(3, n, seed) for n in _large_samples(effort)]


@cache
def xor_growing_dimension(seed: int, effort: str) -> list[Example]:
    """The margin goes like 1/(d - 1), so at a large n the risk over d^2 first rises: d must range past that."""
    n, largest = (4096, 10) if effort == "deep" else (512, 8)
    return [_xor(dim, n, seed) for dim in range(3, largest + 1)]


@cache
def random_labels(seed: int, effort: str) -> list[Example]:
    """Nothing can be learnt, so all that a few steps gain on the sample is a generalisation gap."""
    rng = np.random.default_rng(seed)
    data = Distribution(linearly_separable(1024, 16, 0.01, rng).inputs, rng.choice([-1, 1], 1024))
    net = Network.gaussian(32, 16, rng)
    return [
        Example(
            f"random labels on 1,024 points, n = {n}",
            net,
            data.draw(n, rng),
            step_size=3.0,
            steps=2,
            direction=_first_axis(net.weights),
            reach=0.0,
            population=data,
            values={"C": 9.0},
        )
        for n in (8, 32, 128)
        for _ in range(32 if effort == "deep" else 8)
    ]


@cache
def memorised_labels(seed: int, effort: str) -> list[Example]:
    """On orthogonal inputs the network fits its sample and learns nothing else, so the gap does not fall with n.

    Only the complexity of a set that grows with n can account for that.
    """
    return [_memorising(n, seed) for n in (8, 16, 32, 64, 128)]


def _memorising(n: int, seed: int) -> Example:
    rng, points = np.random.default_rng([seed, n]), 2 * n
    data = Distribution(np.eye(points), rng.choice([-1, 1], points))
    net = Network.gaussian(32, points, rng)
    return Example(
        f"random labels on {points} orthogonal inputs, n = {n}",
        net,
        data.draw(n, rng),
        step_size=4.0 * n,
        steps=4,
        direction=_first_axis(net.weights),
        reach=0.0,
        population=data,
        values={"C": f"{ABOVE}*max(gap**2, sqrt(m)*drift)"},
    )
