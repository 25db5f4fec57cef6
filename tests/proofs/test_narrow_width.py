"""The narrow forms of Theorems 3 and 18 do save the width that docs/narrow-width.md says."""

from dataclasses import replace

import pytest

from lemmacheck.bounds.formula import parse_expression
from lemmacheck.bounds.paper import theorem_3, theorem_18
from lemmacheck.network import Network, Sample
from lemmacheck.verification import Example, check
from lemmacheck.verification.extensions import narrow_width
from lemmacheck.verification.harness.evidence.demands import demands
from lemmacheck.verification.harness.proofs.citing import Audit
from lemmacheck.verification.models.checking import read, understand
from lemmacheck.verification.studies import infinite_width, narrow_runs


def saving(paper, narrow, symbols):
    return demands(read(paper)[0], symbols)[0].width / demands(read(narrow)[0], symbols)[0].width


def test_theorem_3_needs_less_than_a_twentieth_on_its_featured_run():
    run, goal = narrow_runs.one_input(0, "default"), read(narrow_width.theorem)[0]
    scope = run.scope(goal)
    C_S, row = (scope.value(goal.expand(parse_expression(name))).item() for name in ("C_S", "D_inf*sqrt(m)"))
    symbols = {"C_S": C_S, "D_inf": f"{row}/sqrt(m)", "n": 1, "delta": 0.1}
    assert saving(theorem_3.theorem, narrow_width.theorem, symbols) == pytest.approx(26, abs=0.5)


def test_theorem_18_needs_a_thirty_second():
    symbols = infinite_width.of_run(4096, 4, 1280, 3.2, 0.1) | infinite_width.of_separator(0.315)
    assert saving(theorem_18.core, narrow_width.separable, symbols) == pytest.approx(32, abs=0.2)


def test_the_proof_allows_no_wider_window():
    wider = replace(narrow_width.WINDOW, formula=narrow_width.WINDOW.formula + " + 1e-30")
    given = [wider if entry is narrow_width.WINDOW else entry for entry in narrow_width.HYPOTHESES]
    assert Audit(20).check(understand(replace(narrow_width.invariant, given=given))).line == "width"


@pytest.mark.parametrize(("radius", "reach"), [(0.4, 1.0), (0.5, 30.0)], ids=["another R1", "a far W*"])
def test_a_merged_run_is_refused_where_it_is_not_the_gaussian_one(radius, reach):
    sample = Sample([[1.0]], [1])
    net = Network.merged_gaussian(10_000, sample.inputs, 0.1, seed=0, radii=[0.5])
    run = Example("merged", net, sample, step_size=1, steps=2, direction=[1], reach=reach, values={"R1": radius})
    with pytest.raises(ValueError, match="too close"):
        check(replace(theorem_3.eq_4_5, given=[], show="drift <= 1", proof=()), on=lambda *_: [run], effort="quick")
