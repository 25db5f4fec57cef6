"""The runs behind the paper's rates reject the false rates next to them."""

from dataclasses import replace

import pytest

from lemmacheck.bounds.paper import lemma_27, theorem_18
from lemmacheck.network import train
from lemmacheck.verification import check
from lemmacheck.verification.studies import paper_runs
from lemmacheck.verification.studies.paper_rates import in_n_and_margin, of_lemma_27


def on_the_runs_of_theorem_18(**changes):
    return check(replace(theorem_18.theorem, **changes), rates=in_n_and_margin(theorem_18.theorem))


@pytest.mark.parametrize(
    "show",
    [
        "1/sqrt(n) <= 1/n",
        "1/(sqrt(n)*gamma**2) <= 1/(n*gamma**2)",
        "mean_until(population_risk, sqrt(T)) <= 1/(n*gamma**2)",
        "mean_t(population_risk) <= 1/(n**1.1*gamma**2)",
    ],
)
def test_the_logarithms_of_theorem_18_hide_no_power_of_n(show):
    result = on_the_runs_of_theorem_18(show=show)
    assert result.verdict == "inconclusive" and "the ratio of the sides" in result.summary


def test_a_run_that_stops_early_has_the_earlier_rate_and_only_the_full_run_the_papers():
    earlier = "mean_until(population_risk, sqrt(T)) <= 1/(sqrt(n)*gamma**2)"
    assert on_the_runs_of_theorem_18(show=earlier).verdict == "consistent"
    assert on_the_runs_of_theorem_18().verdict == "consistent"


def test_theorem_18_needs_a_logarithm_and_the_square_of_the_margin():
    assert "from n = " in on_the_runs_of_theorem_18(up_to="1").summary
    assert "from 1/gamma = " in on_the_runs_of_theorem_18(show="mean_t(population_risk) <= 1/(n*gamma)").summary


def test_the_population_risk_is_far_from_the_training_risk_at_every_n():
    for example in paper_runs.growing_sample(0, "default"):
        run = train(
            example.net, example.sample, step_size=example.step_size, steps=example.steps, population=example.population
        )
        assert run.population_risk.mean() > 1.5 * run.risk.mean()


def test_lemma_27_needs_its_complexity_term():
    without = replace(lemma_27.lemma, where={**lemma_27.lemma.where, "R": "0"})
    result = check(without, rates=of_lemma_27)
    assert result.verdict == "inconclusive" and "does not level off" in result.summary
