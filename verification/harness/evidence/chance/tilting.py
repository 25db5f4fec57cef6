"""Failure probabilities far below one in the number of draws, by drawing near failures that are known.

Every draw is a function of standard normal numbers. Scale and shift those, and weigh each draw by the ratio of the
two densities. The weighted share of failures is then unbiased, and it is precise if the likeliest failures are common.
"""

from __future__ import annotations

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Values
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.evidence.chance.planes import nearest_failures
from lemmacheck.verification.harness.evidence.chance.sampling import portion
from lemmacheck.verification.harness.evidence.chance.splitting import normals_used, width_of
from lemmacheck.verification.harness.search.chance import given, redrawn
from lemmacheck.verification.harness.search.generators import FromNormals
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses.judge import Sampling
from lemmacheck.verification.harness.witnesses.schema import POPULATION

METHOD = "importance sampling"
_AT_ONCE = 4096  # draws, each of which is compared with every shift


def runs(goal: Goal, values: Values, sampling: Sampling, rng: np.random.Generator) -> tuple[Floats, Values | None]:
    """The estimate of each run, and the first draw that failed.

    A draw takes one of the shifts: the plan's own, or those to its nearest `planes`, the likelier ones more often.
    """
    from scipy.special import log_ndtr, log_softmax, logsumexp

    columns = normals_used(goal, values)
    width, scale = width_of(columns), sampling.get("scale", 1.0)
    shifts = np.append(sampling["shift"], np.zeros(width))[None, :width]  # the list may leave its last zeros out
    if "planes" in sampling:
        shifts = nearest_failures(goal, values, columns, rng)[: sampling["planes"]]
    if not len(shifts):
        return np.zeros(sampling["draws"]), None
    log_chances = log_softmax(log_ndtr(-np.linalg.norm(shifts, axis=1)))

    def likelihood_ratios(normals: Floats) -> Floats:
        squares = (normals**2).sum(1, keepdims=True)
        from_shifts = squares - 2 * normals @ shifts.T + (shifts**2).sum(1)
        log_tilted = logsumexp(log_chances - from_shifts / (2 * scale**2), axis=1) - width * np.log(scale)
        return np.exp(-squares[:, 0] / 2 - log_tilted)

    draws, at_once = sampling["draws"] * POPULATION, min(portion(goal, values, sampling), _AT_ONCE)
    weights, failure = [], None
    for done in range(0, draws, at_once):
        centres = rng.choice(shifts, min(at_once, draws - done), p=np.exp(log_chances))
        normals = centres + scale * rng.standard_normal(centres.shape)
        trial = Trial(redrawn(*given(goal, values), len(normals), FromNormals(rng, len(normals), columns, normals)))
        failed = trial.outcome(goal).violated
        weights.append(np.where(failed, likelihood_ratios(normals), 0))
        if failure is None and failed.any():
            failure = trial.values(int(weights[-1].argmax()))
        trial.release()
    return np.concatenate(weights).reshape(-1, POPULATION).mean(1), failure
