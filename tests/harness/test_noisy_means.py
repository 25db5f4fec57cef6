"""The search for an expectation sees each mean on a few draws, and must not be led by their noise."""

import numpy as np
import pytest

from lemmacheck.verification import Claim, Domain, Parameter, Size, check, quantity
from lemmacheck.verification.harness.evidence.chance import means
from lemmacheck.verification.harness.evidence.chance.expectations import AveragedTrial
from lemmacheck.verification.harness.search.chance import given, with_chance
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.checking import read

CANDIDATES, DRAWS = 2000, 12

gaussians = Domain(
    "gaussians",
    "n Gaussian numbers",
    sizes={"n": Size("how many", index="i")},
    parameters={
        "spread": Parameter("their standard deviation", positive=True),
        "z": Parameter(axes=["n"], random=lambda rng, values: rng.normal(size=values.shape("z"))),
    },
    symbols={"g": quantity(lambda values: values["spread"][:, None] * values["z"], per="i")},
)


def candidates(show, spread):
    (goal,) = read(Claim("mine", over=gaussians, show=show))
    return goal, *given(goal, {"spread": np.full(CANDIDATES, spread), "n": np.ones(CANDIDATES)})


def best_ratio(show, spread):
    goal, goals, owners, fixed = candidates(show, spread)
    supply = with_chance(lambda name, _: fixed(name), np.random.default_rng(0))
    return AveragedTrial(goals, supply, owners, DRAWS, 0).tightness(goal).max()


def test_the_jackknife_gives_a_plain_mean_its_usual_standard_error():
    goal, *drawn = candidates("E(max_i(g)) <= 1", 0.5)
    draws = means.sampled(*drawn, DRAWS, 0)
    found = draws.standard_error(Trial(draws.leaving_one_out()).ratios(goal))
    usual = 0.5 * draws.scope["z"].reshape(CANDIDATES, DRAWS).std(1, ddof=1) / np.sqrt(DRAWS)
    assert found.ravel() == pytest.approx(usual)


@pytest.mark.parametrize("spread", [1, 10, 1000])
def test_the_luckiest_of_much_noise_ranks_below_a_steady_mean_near_its_bound(spread):
    assert best_ratio("E(max_i(g)) <= 1", spread) < best_ratio("E(0.8 + max_i(g)) <= 1", 0.01)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("bound", "verdict"), [("2.5", "refuted"), ("2.7", "holds")])
def test_a_small_excess_at_the_largest_size_is_found(bound, verdict, seed):
    """The mean of the largest of n standard normal numbers passes 2.5 near n = 100, and is 2.59 at n = 128."""
    claim = Claim("mine", over=gaussians, given=["spread <= 1", "n <= 128"], show=f"E(max(max_i(g), 0)) <= {bound}")
    assert check(claim, seed=seed).verdict == verdict


def test_round_off_late_in_a_run_leaves_its_early_means_known():
    """The run blows up. Each first step has length eta*|l'(0)|*|grad Phi|, whichever input its batch holds."""
    (goal,) = read(
        Claim("mine", show="E(next(step_length)) >= 0", random="batches", under=["batch_size=1", "loss=squared"])
    )
    net = {"m": 2, "net.pairs": [], "net.rows": [[1, 1]], "net.normals": [[0, 0]], "net.offsets": [0]}
    sample = {"sample.inputs": np.eye(2), "sample.labels": [1, 1], "sample.counts": [1, 1], "n": 2, "x_norm": 1}
    values = {name: np.array([value], float) for name, value in {**net, **sample, "eta": 1e4, "T": 12}.items()}
    drawn = means.sampled(*given(goal, values), DRAWS, 0)
    assert drawn.mean(goal.conclusion.left.args[0])[0, 0].item() == pytest.approx(1e4)
