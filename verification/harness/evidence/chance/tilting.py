"""Failure probabilities far below one in the number of draws, by drawing around a failure that is known.

Every draw is a function of standard normal numbers. Scale and shift those, and weigh each draw by the ratio of the
two densities. The weighted share of failures is then unbiased, and it is precise if the likeliest failures are common.
"""

from __future__ import annotations

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.evidence.chance.sampling import portion
from lemmacheck.verification.harness.evidence.chance.splitting import normals_used, width_of
from lemmacheck.verification.harness.search.chance import given, redrawn
from lemmacheck.verification.harness.search.generators import FromNormals
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses.judge import Sampling
from lemmacheck.verification.harness.witnesses.schema import POPULATION

METHOD = "importance sampling"


def runs(goal: Goal, values: Values, sampling: Sampling, rng: np.random.Generator) -> tuple[Floats, Values | None]:
    """The estimate of each run, and the first draw that failed."""
    columns = normals_used(goal, values)
    width, scale = width_of(columns), sampling.get("scale", 1.0)
    shift = np.append(sampling["shift"], np.zeros(width))[:width]  # the list may leave its last zeros out
    draws, at_once = sampling["draws"] * POPULATION, portion(goal, values, sampling)
    weights, failure = [], None
    for done in range(0, draws, at_once):
        noise = rng.standard_normal((min(at_once, draws - done), width))
        normals = shift + scale * noise
        source = FromNormals(rng, len(noise), columns, normals)
        trial = Trial(redrawn(*given(goal, values), len(noise), source))
        failed = trial.outcome(goal).violated
        log_ratio = width * np.log(scale) + (noise**2 - normals**2).sum(1) / 2
        weights.append(np.where(failed, np.exp(log_ratio), 0))
        if failure is None and failed.any():
            failure = trial.values(int(weights[-1].argmax()))
        trial.release()
    return np.concatenate(weights).reshape(-1, POPULATION).mean(1), failure
