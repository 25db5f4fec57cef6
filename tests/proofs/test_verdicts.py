"""What `check` makes of a proof: the verdict, what it rests on, and what it says about a gap."""

from dataclasses import replace

import pytest

from lemmacheck.bounds.catalogue import STATEMENTS
from lemmacheck.bounds.paper import SOURCE, facts, lemma_9, lemma_21, lemma_24, lemma_25, model, theorem_3
from lemmacheck.network import Network, Optimiser, Sample, softplus
from lemmacheck.verification import Apply, At, Claim, Example, Induction, Line, Setting, Therefore, Use, check, measured
from lemmacheck.verification.harness.proofs import citing
from lemmacheck.verification.harness.proofs.kernel import Outcome
from lemmacheck.verification.models.checking import understand
from lemmacheck.verification.models.shallow import measured as registry
from lemmacheck.verification.report.document import Report
from lemmacheck.verification.report.order import describe
from lemmacheck.verification.report.site import write


def quick(claim, **evidence):
    return check(claim, effort="quick", **evidence)


def test_a_proved_claim_keeps_its_search_and_lists_what_it_rests_on():
    result = quick(lemma_21.lemma)
    assert result.verdict == "proved"
    assert result.tightness == pytest.approx(1, abs=0.01)
    assert result.plots
    assert any(mutant.verdict == "refuted" for mutant in result.mutants)
    assert result.uses == [model.row_gradient.id, facts.self_bounding.id]
    assert result.trusted[0].startswith(facts.self_bounding.id)
    assert [line.name for line in result.proof][:2] == ["row", "triangle"]


def test_the_index_says_that_lemma_9_trusts_lemma_25(tmp_path):
    results = [replace(quick(claim), source=SOURCE.key) for claim in (lemma_9.lemma, lemma_25.lemma)]
    write(Report(results, sources=[describe(SOURCE, {row.id: row.id for row in results})]), tmp_path, "reports")
    index = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert ">Lemma 25</a>" in index.partition("Among them:")[2].partition("</p>")[0]


def test_every_proof_of_the_paper_is_complete():
    audit = citing.Audit(20)
    assert [
        claim.id for claim in STATEMENTS if getattr(claim, "proof", ()) and audit.check(understand(claim)).gap
    ] == []
    assert not audit.unproved


def test_a_claim_that_rests_on_a_search_only_holds():
    searched = Claim("searched", show="drift <= distance")
    result = quick(Claim("twice", show="drift <= 2*distance", proof=[Therefore(searched)]))
    assert (result.verdict, result.uses) == ("holds", ["searched"])
    assert "follows from searched" in result.summary


def test_a_false_claim_that_is_cited_leaves_a_true_one_inconclusive():
    false = Claim("false", show="distance <= drift")
    result = quick(Claim("true", show="drift >= 0", proof=[Therefore(false)]))
    assert result.verdict == "inconclusive"
    assert "It cites false, which is refuted" in result.summary


@pytest.mark.parametrize(
    ("formula", "finding"),
    [
        ("grad_norm <= risk", "only unsupported"),
        ("grad_norm <= risk/2", "finds that line false"),
        ("abs(gradient) <= grad_norm", "only unsupported"),
        ("gradient >= grad_norm", "finds that line false"),
    ],
)
def test_a_gap_is_named_with_values_and_with_what_the_search_finds(formula, finding):
    result = quick(Claim("gap", show="grad_norm <= 2*risk", proof=[Line("bound", formula), Therefore("bound")]))
    assert result.verdict == "inconclusive"
    assert all(words in result.summary for words in ("The line 'bound'", "grad_norm = ", finding))
    assert [(line.name, line.status) for line in result.proof] == [("bound", "gap")]


def test_a_gap_is_named_when_the_search_is_inconclusive_too():
    claim = Claim("huge", show="n <= 1e30")
    alone, result = quick(claim), quick(replace(claim, proof=[Line("size", "n <= 1e29")]))
    assert alone.verdict == result.verdict == "inconclusive"
    assert result.summary.startswith("The line 'size'")
    assert result.summary.endswith(alone.summary)
    assert [(line.name, line.status) for line in result.proof] == [("size", "gap")]


@pytest.mark.parametrize(
    ("function", "radius", "index"),
    [
        ("rademacher_lower", "risk", "t"),
        ("rademacher_lower", "loss_1", "i"),
        ("rademacher_upper", "loss_1", "i"),
        ("member_distance", "move_star", "j"),
    ],
)
def test_a_radius_that_varies_is_refused_by_name(function, radius, index):
    with pytest.raises(ValueError, match=f"radius of {function} varies with {index}"):
        quick(Claim("varying", show=f"{function}(1 + {radius}) >= 0"))


def test_a_radius_may_be_any_one_positive_number():
    radius = "1 + last(sum_j(sum_k(w**2)))"
    line = Line("row", f"sqrt(sum_k((member({radius}) - w_1)**2)) <= ({radius})/sqrt(m)", At("(4.12)", radius))
    twice = Therefore(At("Definition 8", "1 + D"), At("Definition 8", "1+D"))
    assert quick(Claim("one", show="risk >= 0", proof=[line, twice], part_of="any")).verdict == "proved"


def test_with_4_9_for_5_the_proof_of_lemma_24_stops_at_youngs_inequality():
    proof = [replace_in(step, "5*C_tilde", "4.9*C_tilde") for step in lemma_24.lemma.proof]
    assert "The line 'Young'" in quick(replace(lemma_24.lemma, proof=proof)).summary


def replace_in(step, old, new):
    return Line(step.name, step.formula.replace(old, new), *step.reasons) if isinstance(step, Line) else step


@pytest.mark.parametrize("name", [lemma_21.lemma.id, "renamed"])
def test_a_claim_that_no_search_can_refute_is_not_passed_with_its_proof(name):
    barely = replace(lemma_21.lemma, id=name, show="drift <= (1 - 1e-30)*eta*risk_sum/sqrt(m)")
    assert quick(barely).status == "FAIL"


def test_a_variant_is_proved_if_the_inherited_proof_fits_and_is_searched_if_it_is_about_something_else():
    weaker = replace(lemma_21.lemma, id="weaker", show="drift <= 2*eta*risk_sum/sqrt(m)")
    other = replace(weaker, id="other", show="distance <= eta*risk_sum")
    assert [quick(claim).verdict for claim in (weaker, other)] == ["proved", "holds"]
    assert quick(Claim("own", show=other.show, proof=other.proof)).verdict == "inconclusive"


def test_hypotheses_that_cannot_be_met_prove_nothing():
    assert quick(replace(lemma_21.lemma, given=["gram_min > 2"])).verdict == "vacuous"


def test_a_false_claim_is_refuted_whatever_its_proof():
    assert quick(replace(theorem_3.theorem, where={"C_S": "D**2"})).verdict == "refuted"


def test_under_a_checkers_setting_the_search_decides():
    assert quick(lemma_21.lemma, setting=Setting(Optimiser(momentum=0.5))).verdict == "refuted"
    result = quick(lemma_21.lemma, setting=Setting(activation=softplus))
    assert result.verdict == "holds"
    assert "set aside" in result.remarks[-1]


@pytest.mark.parametrize(("show", "line"), [("risk <= 0", "risk >= 0"), ("risk >= 0", "risk <= 0")])
def test_a_kernel_that_accepts_what_the_search_refutes_is_an_error(monkeypatch, show, line):
    monkeypatch.setattr(citing, "check_proof", lambda *arguments: Outcome())
    with pytest.raises(RuntimeError, match="disagree"):
        quick(Claim("faulty", show=show, proof=[line]))


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("sum_k(gradient*x) <= 0.9*row_grad_norm", {"over": "pairs"}),
        ("next(w) == w - 0.999*eta*gradient", {}),
        ("population_loss_star <= population_risk_star", {}),
        ("next(velocity) == gradient", {"under": ["momentum=0.5"]}),
        ("batch_gradient == gradient", {"under": ["batch_size=1"]}),
        ("mean_s(max_v(mean_i(signs*sum_k(member(2)*x)))) <= 0", {}),
    ],
)
def test_so_is_one_that_accepts_a_false_line_with_coordinates(monkeypatch, line, fields):
    monkeypatch.setattr(citing, "check_proof", lambda *arguments: Outcome())
    with pytest.raises(RuntimeError, match="disagree on 'false'"):
        quick(Claim("faulty", show="risk >= 0", proof=[Line("false", line)], part_of="any", **fields))


def test_a_run_that_is_too_large_to_write_out_is_named():
    net, sample = Network.gaussian(4000, 2, 0), Sample([[1, 0], [0, 1]], [1, -1])
    wide = Example("a wide run", net, sample, step_size=1, steps=50, direction=[1, 0], reach=1)
    claim = Claim("large", show="risk >= 0", proof=["next(w) == w - eta*gradient"], part_of="any")
    result = quick(claim, on=lambda *_: [wide])
    assert result.verdict == "proved"
    assert "left out on a wide run" in result.remarks[-1]


def test_a_users_quantity_neither_breaks_a_proof_nor_stands_for_a_coordinate(monkeypatch):
    monkeypatch.setattr(registry, "_MEASUREMENTS", {})  # or the quantity would reach other tests

    @measured
    def gradient(s):
        return 0 * s.risk

    assert quick(lemma_21.lemma).verdict == "proved"
    confused = Claim("confused", show="row_grad_norm**2 <= d*gradient**2", proof=[Therefore("row_grad_norm")])
    assert citing.Audit(20).check(understand(confused)).gap


def test_a_domain_that_is_made_from_another_does_not_inherit_its_axioms():
    mine = replace(understand(lemma_21.lemma).domain, name="mine")
    assert citing.Audit(20).check(understand(replace(model.eq_3_4, over=mine))).gap


def test_bare_formulas_prove_a_claim_over_scalars():
    claim = Claim("chain", over="scalars", given=["0 <= a <= b"], show="a**2 <= b**2", proof=["a**2 <= a*b"])
    assert quick(claim).verdict == "proved"


def test_a_change_to_a_claim_after_its_check_is_seen():
    claim = Claim("small", given=(given := ["eta <= 1"]), show="eta <= 2", proof=[Therefore("eta <= 1")])
    assert quick(claim).verdict == "proved"
    given[0] = "eta <= 1.5"
    assert quick(claim).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("proof", "cause"),
    [
        ([Therefore("typo")], "cites 'typo'"),
        ([Therefore(Use(facts.self_bounding, c="1"))], "has no variable c"),
        ([Therefore(), "risk >= 0"], "must be the last"),
        ([Line("a", "risk >=")], "Cannot read"),
        ([Line("a", "rsk >= 0")], "rsk is no symbol"),
        ([Line("a", "floor(risk) >= 0")], "no rule for floor"),
        ([Line("a", "risk >= 0 or risk < 0")], "no rule for"),
        ([Line("a", "risk >= 0"), Line("a", "risk >= 0")], "has that name"),
        ([Line("a", "risk >= 0"), Therefore(Apply("abs", "a"))], "not known to keep"),
        ([Therefore(At("Lemma 2", "x"))], "no fact that takes a term"),
        ([Therefore(At("Lemma 25", "signs"))], "the same for every s"),
        ([Line("a", "member(1 + risk)**2 >= 0")], "radius in member(1 + risk) varies with t"),
        ([Line("a", "member(D)**2 >= 0")], "radius of member must be shown to be positive"),
        ([Therefore(At("Definition 8", "1"), At("Definition 8", "2"))], "need not suit 2"),
        ([Induction("a", "next(risk) >= 0", step=[])], "without `next`"),
    ],
)
def test_a_slip_in_a_proof_is_named(proof, cause):
    result = quick(Claim("slip", show="risk >= 0", proof=proof))
    assert result.verdict == "inconclusive"
    assert cause in result.summary


@pytest.mark.parametrize(
    "proof",
    [
        [3],
        [Line("a", 3)],
        [Therefore(["a", "b"])],
        [Therefore(At("Lemma 25", 1))],
        [Therefore(Use(facts.logistic, a=0))],
    ],
)
def test_what_is_no_proof_is_refused(proof):
    with pytest.raises(ValueError, match="proof"):
        quick(Claim("bad", show="risk >= 0", proof=proof))
