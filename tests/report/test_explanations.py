"""What a reader with only the report needs: definitions, formulas, and counterexamples that can be recomputed."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from markupsafe import Markup

from lemmacheck.bounds.paper import SOURCE, lemma_2, lemma_16, model
from lemmacheck.verification import Claim, Domain, Parameter, Size, Source, Term, check, quantity
from lemmacheck.verification.harness.result import Conclusion, Mutant, Plot, Result, Series
from lemmacheck.verification.report.document import Report
from lemmacheck.verification.report.notation import Notation, terms_in
from lemmacheck.verification.report.order import describe
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.site import write


def pages(folder, *results, source=SOURCE):
    for result in results:
        result.source = source.key
    write(Report([*results], sources=[describe(source, {result.id: result.id for result in results})]), folder)
    return {path.stem: path.read_text(encoding="utf-8") for path in folder.glob("*.html")}


def words(page):
    return Markup(page).striptags()


def printed(working):
    return {value.latex: np.array(value.rows, float) for value in working.instance if value.rows}


def total(values):
    return values["v"].sum(1)


VECTORS = Domain(
    "vectors",
    "vectors v",
    sizes={"d": Size("dimension", most=4)},
    parameters={"v": Parameter(axes=["d"], least=0, most=1)},
    symbols={"total": quantity(total, latex=r"S(v)", meaning="the total mass")},
    terms=[Term("v", "a vector of masses", r"v \in [0, 1]^d"), Term("Q", "a letter that no statement has")],
)


def test_the_printed_numbers_of_lemma_16_give_its_left_side(tmp_path):
    result = check(lemma_16.lemma, effort="quick")
    shown = printed(result.working)
    weights = shown["w_{1,j}"] + shown["w^*_j - w_{1,j}"]
    outputs = (shown["m_j"] * shown["a_j"]) @ np.maximum(weights @ shown["x_i"].T, 0)
    losses = np.log1p(np.exp(-shown["y_i"] * outputs))
    assert losses.max() == pytest.approx(float(result.working.left), rel=1e-5)
    assert losses.max() > shown[r"\epsilon"].item()
    assert shown["m"].item() < 10
    assert result.witnesses[0]["sampling"]  # the refutation is still the count of draws
    assert "One draw refutes no probability" in words(pages(tmp_path, result)["lemma-16"])


def test_your_own_domain_and_source_define_their_letters_and_write_a_counterexample_out(tmp_path):
    claim = Claim("lemma-1", over=VECTORS, show="total <= 1.5", erratum="Two masses suffice.")
    result = check(claim, effort="quick")
    assert printed(result.working)["v"].sum() == pytest.approx(float(result.working.left))
    source = Source("mine", "Masses", [claim], about="On masses (A. Author)", caveat="A draft.", main=["lemma-1"])
    site = pages(tmp_path, result, source=source)
    assert "a vector of masses" in site["lemma-1"] and "the total mass" in site["lemma-1"]
    assert "no statement has" in site["notation"] and "no statement has" not in site["lemma-1"]
    assert re.search(r"On masses \(A\. Author\).*False as printed: Lemma 1.*A draft\.", words(site["index"]))


def test_the_counterexample_of_an_erratum_is_as_small_as_it_can_be():
    claim = Claim("sum", over=replace(VECTORS, name="long", sizes={"d": Size("dimension")}), show="total <= 5.5")
    result = check(replace(claim, erratum="Six masses suffice."))
    assert 6 <= len(result.witnesses[0]["instance"]["v"]) < 12


def test_a_bound_that_is_tight_only_at_rest_gives_its_tightness_in_motion():
    def drifting(values):
        return values["x"][:, None] + values["h"][:, None] * np.arange(values.length("T") + 1)

    walks = Domain(
        "walks",
        "walks with equal steps",
        sizes={"T": Size("steps", most=8)},
        parameters={"x": Parameter("the start", positive=True), "h": Parameter("a step", positive=True)},
        symbols={"place": quantity(drifting, per="t")},
    )
    (conclusion,) = check(Claim("walk", over=walks, show="place <= x + 4*h*T"), effort="quick").conclusions
    assert conclusion.at_rest and math.isclose(conclusion.tightness, 1, rel_tol=0.01)
    assert conclusion.moving == pytest.approx(1 / 4, rel=0.01)


def test_a_proof_with_names_that_only_proofs_know_is_typeset_and_linked(tmp_path):
    page = pages(tmp_path, check(model.row_gradient, effort="quick"))["eq-3.4-row"]
    proof = page[page.index('id="proof"') : page.index("<h2>Evidence")]
    assert "<code>" not in proof
    assert not re.search(r"[a-z]_[a-z]|\*\*", words(proof))
    assert "Our definitions of the symbols" in proof
    assert '<a href="#line-2">line 2</a>' in proof


def test_a_setting_is_part_of_the_statement_and_of_the_definitions(tmp_path):
    result = check(Claim("lemma-1", show="drift <= eta*risk_sum/sqrt(m)/9", under=["momentum=0.5"]), effort="quick")
    page = words(pages(tmp_path, result)["lemma-1"])
    assert "Under momentum = 0.5." in page
    assert "plus 0.5 times the direction before" in page and "by (3.1)" not in page


def test_the_verdict_says_whether_any_instance_was_gaussian():
    claim = Claim("slopes", over="pairs", show="abs(slope) <= loss")
    assert "None of the instances is gaussian." in check(claim, effort="quick").summary


def test_the_index_gives_each_conclusion_its_figure_and_lists_the_loosest(tmp_path):
    conclusions = [Conclusion("sharp", "a <= b", "a", "holds", 0.99999), Conclusion("slack", "c", "c", "holds", 4.4e-6)]
    index = words(pages(tmp_path, Result("lemma-1", "holds", conclusions=conclusions, tightness=0.99999))["index"])
    assert re.search("sharp 0.99999 slack 4.4.10⁻⁶.*The loosest bounds.*Lemma 1c4.4.10⁻⁶", index)


def test_all_that_rests_on_a_result_is_listed():
    rows = [Result("a", "holds"), Result("step", "holds", uses=["a"], part_of="b"), Result("b", "holds")]
    rows += [Result("c", "holds", uses=["b"]), Result("other", "holds"), Result("d", "holds", repairs="a", uses=["a"])]
    assert [result.id for result in Outline(Report(rows)).dependents(rows[0])] == ["step", "b", "c"]


def test_a_plot_without_data_is_left_out(tmp_path):
    empty = Plot("No failures", "x", "y", [Series("seen", [], []), Series("allowed", [1, 2], [1, 2])])
    full = replace(empty, title="Some failures", series=empty.series[::-1])
    page = pages(tmp_path, Result("lemma-1", "holds", plots=[empty, full]))["lemma-1"]
    assert "Some failures" in page and "No failures" not in page


def test_a_result_may_have_the_name_of_a_page_of_ours(tmp_path):
    site = pages(tmp_path, Result("notation", "holds", "My own"))
    assert "My own" in site["notation"] and 'href="notation@report.html"' in site["index"]


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("The risk and the gap are small, by (4.1).", []),
        ("It needs mean_until(risk, T**(1/4)) <= 1/n (or less).", ["mean_until(risk, T**(1/4)) <= 1/n"]),
        ("It holds at risk = 1/2, n = 2.", ["risk = 1/2", "n = 2"]),
        ("Here b_* + L is no product, and nor is W* a.", ["b_*", "W*"]),
        ("The point has risk -n/2.", ["-n/2"]),
        ("A risk-free step of my_function(n).", []),
    ],
)
def test_formulas_are_found_in_a_sentence_and_words_stay_words(sentence, formulas):
    notation = {"risk": "F", "gap": "G", "mean_until": r"\operatorname{mean}_{#2} #(1)"}
    pieces = Notation([Result("a", "holds", notation=notation)]).sentence(sentence)
    assert [piece.text for piece in pieces if piece.latex] == formulas
    assert "".join(piece.text for piece in pieces) == sentence


def test_a_letter_is_not_found_inside_another():
    terms = [Term(sign, "") for sign in ("F", "F_S", "W", "W^*", "W_*", "f")]
    assert [term.latex for term in terms_in([r"F_{S}(W^*) + \mathrm{flips}"], terms)] == ["F_S", "W^*"]


def test_the_verdict_names_the_proved_parts_and_the_terms_that_were_never_needed(tmp_path):
    mutants = [Mutant("drop the term 2*x", "survived"), Mutant("drop the term 3*y", "refuted")]
    core = Result("lemma-1-core", "proved", "Inside its events", printed=False)
    page = words(pages(tmp_path, Result("lemma-1", "holds", mutants=mutants), core)["lemma-1"])
    assert "Proved in part. Inside its events." in page
    assert re.search(r"without the term 2\s*x, so", page)


def test_no_scaling_below_the_tightness_of_a_law_survives():
    result = check(lemma_2.lemma, effort="quick")
    assert result.tightness > 0.5
    assert {each.verdict for each in result.mutants if each.change.endswith(("by 0.5", "by 0.25"))} == {"refuted"}


@pytest.mark.parametrize(
    ("name", "part_of", "label"),
    [
        ("sgd-lemma-21-repaired", "lemma-21", "Lemma 21, SGD, repaired"),
        ("lemma-21-much-sharper", "lemma-21", "Lemma 21, much sharper"),
        ("lemma-210", "lemma-21", "lemma-210"),
        ("lemma-21-sharper", "", "lemma-21-sharper"),
        ("lemma-22-sharper", "lemma-22", "lemma-22-sharper"),
    ],
)
def test_a_variant_of_a_result_in_the_report_is_named_after_it(name, part_of, label):
    variant = Result(name, "holds", "Under SGD", part_of=part_of)
    sources = [describe(SOURCE, {"lemma-21": "lemma-21"})]
    outline = Outline(Report([Result("lemma-21", "proved", source="paper"), variant], sources=sources))
    assert outline.label(variant) == label
