"""Where twins are summed in floats, huge weights lose the digits of the output, and every later step inherits that."""

import numpy as np
import pytest

from lemmacheck.verification import Claim
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.checking import read


def is_flagged(size, distrustful):
    """Whether floats find that one pair of rows of this size, standing for 2e12 neurons, moves at all."""
    values = {
        "sample.inputs": [[1.0, 1.0, 1.0]],
        "sample.labels": [-1],
        "sample.counts": [1.0],
        "x_norm": 1.0,
        "m": 2e12,
        "net.counts": [],
        "net.layer1": [[size, size, size]],
        "net.head": [[1.0]],
        "eta": 1e-21,
        "T": 3,
    }
    (goal,) = read(Claim("still", show="drift <= 0", under=["loss=logistic", "filter_size=3"]))
    trial = Trial(Scope.of(goal, {name: np.array([value]) for name, value in values.items()}))
    trial.distrustful = distrustful
    return trial.clearly_violated(goal)[0]


@pytest.mark.parametrize(
    ("size", "distrustful", "flagged"),
    [(1.0, False, True), (1.0, True, True), (3e11, False, True), (3e11, True, False)],
)
def test_a_run_without_digits_is_suspect_only_until_floats_have_misled(size, distrustful, flagged):
    assert is_flagged(size, distrustful) == flagged
