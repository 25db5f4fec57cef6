import numpy as np

from lemmacheck.bounds.lecture import strong_convexity
from lemmacheck.network import Network, Sample, linearly_separable
from lemmacheck.verification import Example
from lemmacheck.verification.models.setting import PAPER
from lemmacheck.verification.plugin.cases import each_claim


def interpolating(seed, effort):
    """Random labels on fewer points than dimensions, so that the Gram matrix is well conditioned."""
    rng = np.random.default_rng(seed)
    sample = Sample(linearly_separable(4, 16, 0.01, rng).inputs, rng.choice([-1, 1], 4))
    net, label = Network.gaussian(64, 16, rng), "a Gaussian W1 on four random labels"
    return [Example(label, net, sample, step_size=0.9, steps=100, direction=np.eye(16)[0], reach=0.0)]


def test_network(verify):
    verify(strong_convexity.on_a_network, on=interpolating)


@each_claim(strong_convexity, strong_convexity.on_a_network)
def test_claim(verify, claim):
    verify(claim, setting=PAPER)
