"""The declarations are consistent with each other, and the README says what they say."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from lemmacheck.bounds import Claim, Listed
from lemmacheck.bounds.catalogue import STATEMENTS
from lemmacheck.bounds.paper import corollary_20, lemma_24, theorem_3, theorem_6

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
BY_ID = {statement.id: statement for statement in STATEMENTS}
CLAIMS = [statement for statement in STATEMENTS if isinstance(statement, Claim)]


def of_source(source):
    return [row for row in STATEMENTS if row.id.startswith("lecture-") == (source == "Lecture")]


def listed(source, kind):
    return [row for row in of_source(source) if isinstance(row, Listed) and row.kind == kind]


def result_of(name):
    return result_of(BY_ID[name].part_of) if BY_ID[name].part_of else name


@pytest.mark.parametrize("source", ["Paper", "Lecture"])
def test_the_readme_counts_each_error_once_by_its_weight(source):
    weights = [row.weight for row in of_source(source) if isinstance(row, Claim) and row.erratum and not row.same_error]
    counts = [*map(weights.count, ("argument", "slip", "transcription")), len(listed(source, "typo"))]
    assert f"| {source} | {' | '.join(map(str, counts))} |" in README


def test_the_readme_counts_the_gaps():
    assert f"The paper's {len(listed('Paper', 'gap'))} gaps" in README


def test_errata_and_typos_have_a_weight_and_nothing_else_does():
    for row in STATEMENTS:
        faulty = bool(row.erratum) if isinstance(row, Claim) else row.kind == "typo"
        assert bool(row.weight) == faulty, row.id


def test_a_repeated_error_points_at_the_row_that_counts_it():
    for claim in (claim for claim in CLAIMS if claim.same_error):
        first = BY_ID[claim.same_error]
        assert claim.erratum
        assert first.erratum
        assert (first.same_error, first.weight) == ("", claim.weight)


def test_no_result_rests_on_itself_or_on_an_unknown_id():
    between_results = {result_of(claim.id): set() for claim in CLAIMS}
    for claim in CLAIMS:
        between_results[result_of(claim.id)] |= {*map(result_of, claim.rests_on)} - {result_of(claim.id)}
    TopologicalSorter({claim.id: claim.rests_on for claim in CLAIMS}).prepare()
    TopologicalSorter(between_results).prepare()
    assert "theorem-3" not in between_results["lemma-16"]


def test_cores_are_not_counted_as_printed():
    assert [claim.id for claim in CLAIMS if re.search(r"-(core|algebra|network)$", claim.id) and claim.printed] == []


@pytest.mark.parametrize(
    ("display", "result"),
    [
        ("eq-4.4", theorem_3.theorem),
        ("eq-4.5", theorem_3.theorem),
        ("eq-4.7", theorem_6.theorem),
        ("eq-4.8", theorem_6.theorem),
        ("eq-5.10", lemma_24.lemma),
    ],
)
def test_a_display_in_a_result_has_that_results_instances_and_hypotheses(display, result):
    assert (BY_ID[display].over, BY_ID[display].given) == (result.over, result.given)


def test_corollary_20_is_about_2_xor():
    assert any("2-XOR" in hypothesis.words for hypothesis in corollary_20.corollary.given)
