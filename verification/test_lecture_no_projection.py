import math

import numpy as np

from lemmacheck.bounds.lecture import no_projection
from lemmacheck.network import Network, linearly_separable
from lemmacheck.verification import Example
from lemmacheck.verification.harness.evidence.demands import admitted_width
from lemmacheck.verification.models.checking import read
from lemmacheck.verification.models.setting import PAPER
from lemmacheck.verification.plugin.cases import each_claim


def wide_enough(seed, effort):
    """At the least width that each R admits. The longer run has a bound on the risk sum below T log 2."""
    rng, examples = np.random.default_rng(seed), []
    sample = linearly_separable(8, 3, 0.9, rng).draw(8, rng)
    for radius, steps in ((20, 1000), (2, 3)):
        known = {"R": radius, "eta": 0.5, "n": sample.size, "delta": 0.1}
        width = admitted_width(read(no_projection.on_a_network)[0], known)
        bands = [1 / math.sqrt(width), radius / math.sqrt(width), (2 * radius**2 / width) ** (1 / 3)]
        net = Network.stratified(width, sample.inputs, bands, rng, bulk=64, per_stratum=2)
        examples.append(
            Example(
                f"8 separable points, R = {radius}",
                net,
                sample,
                step_size=0.5,
                steps=steps,
                direction=np.eye(3)[0],
                reach=0.499 * radius,
                values={"R": radius},
                must_flip=True,
            )
        )
    return examples


def test_network(verify):
    verify(no_projection.on_a_network, setting=PAPER, on=wide_enough)


@each_claim(no_projection, no_projection.on_a_network)
def test_claim(verify, claim):
    verify(claim, setting=PAPER)
