"""Full-size runs at the widths of extensions/narrow_width.py, which are too narrow for the paper's own statements."""

from __future__ import annotations

import math

import numpy as np

from lemmacheck.network import Network, Sample, linearly_separable
from lemmacheck.verification.extensions import narrow_width
from lemmacheck.verification.harness.evidence.demands import admitted_width
from lemmacheck.verification.models.checking import read
from lemmacheck.verification.models.shallow.examples import Example
from lemmacheck.verification.studies import infinite_width, paper_runs

POINTS, DIMENSION, MARGIN = 16, 4, 0.9
# Near the least width at which the bound on the mean risk is a tenth below log 2.
STEP_SIZE, STEPS, REACH = 1.8, 40, 4.8
_ROOM = 1.005  # of C_S over its value at infinite width, from which a draw of this width differs by about 0.05%
_MERGING_REACH = 11  # over sqrt(m): the drift is below 10 on every seed tried, and `train` refuses more

ONE_INPUT_WIDTH = paper_runs.GAUSSIAN_WIDTH // 25
_ONE_INPUT_REACH = 5 * paper_runs.MERGING_REACH  # since R1 goes like 1/sqrt(m)


def _many_inputs(seed: int) -> Example:
    """W* moves each neuron along a_j e1, and half the neurons are active, so it has half the linear margins.

    The width and R1 are chosen before W1 is drawn.
    """
    data = linearly_separable(POINTS, DIMENSION, MARGIN, seed)
    sample, margins = Sample(data.inputs, data.labels), data.labels * data.inputs[:, 0] / 2
    symbols = infinite_width.of_run(POINTS, DIMENSION, STEPS, STEP_SIZE, paper_runs.DELTA)
    symbols |= infinite_width.of_reference(REACH, 1, 1, margins, sample.shares)
    budget = _ROOM * (3 * STEP_SIZE * STEPS * float(symbols["risk_star"]) + REACH**2)
    width = admitted_width(read(narrow_width.theorem)[0], symbols | {"C_S": budget})
    radius = budget / math.sqrt(width)
    return Example(
        f"an i.i.d. Gaussian W1 and {POINTS} separable points in dimension {DIMENSION}",
        Network.merged_gaussian(width, sample.inputs, _MERGING_REACH / math.sqrt(width), [seed, POINTS], [radius]),
        sample,
        step_size=STEP_SIZE,
        steps=STEPS,
        direction=np.eye(DIMENSION)[0],
        reach=REACH,
        values={"R1": radius},
        must_flip=True,
    )


def one_input(seed: int, effort: str) -> Example:
    """The run on one input that checks Theorem 3, at a twenty-fifth of its width."""
    return paper_runs.one_input(ONE_INPUT_WIDTH, _ONE_INPUT_REACH, seed, effort)


def gaussian(seed: int, effort: str) -> list[Example]:
    return [_many_inputs(seed), one_input(seed, effort)]


def separable(seed: int, effort: str) -> list[Example]:
    """A full-size run of Theorem 18's core, at the least width that the narrow form admits."""
    return [paper_runs.linear_run(4096, seed, claim=narrow_width.separable)]
