"""One seed of the corpus. `make measure` gives the rates over several."""

import runpy
from pathlib import Path

import pytest

from lemmacheck.verification.models.checking import check

CORPUS = runpy.run_path(str(Path(__file__).with_name("corpus.py")))


@pytest.mark.parametrize("group", ["VARIANTS", "CONJECTURES"])
def test_search_refutes_false_claims_unaided(group):
    missed = [claim.id for claim in CORPUS[group] if check(claim).verdict != "refuted"]
    assert len(missed) <= 0.05 * len(CORPUS[group]), missed


@pytest.mark.parametrize("seed", range(4))
def test_a_slip_that_one_search_often_misses_is_refuted(seed):
    (claim,) = (claim for claim in CORPUS["VARIANTS"] if claim.id.endswith("no bound on alpha beta^2"))
    assert check(claim, seed=seed).verdict == "refuted"


@pytest.mark.parametrize("claim", CORPUS["FACTS"], ids=lambda claim: claim.id)
def test_true_claim_holds(claim):
    assert check(claim, effort="quick").verdict == "holds"


def test_every_planted_fault_still_applies():
    faults = runpy.run_path(str(Path(__file__).with_name("faults.py")))
    assert [name for name, slip in faults["SLIPS"].items() if not slip.files(faults["ROOT"])] == []
