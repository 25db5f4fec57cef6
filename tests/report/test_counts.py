"""What counts for and against a source, and what its proofs are said to rest on."""

import json

from markupsafe import Markup

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report import graph
from lemmacheck.verification.report.document import Entry, Report, SourceRecord, dumps
from lemmacheck.verification.report.loading import load
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.site import write


def report(*rows):
    for row in rows:
        row.source = "s"
    results, listed = ([row for row in rows if isinstance(row, kind)] for kind in (Result, Entry))
    return Report(results, listed=listed, sources=[SourceRecord("s", "A paper")])


def erratum(name, **fields):
    return Result(name, "refuted", erratum="It fails.", **fields)


def arrows(*rows):
    outline = Outline(report(*rows))
    return {(used.id, user.id) for part in graph.layout(outline, outline.named) for used, user, _ in part.arrows}


def test_each_error_counts_once_by_its_weight_and_additions_count_apart(tmp_path):
    whole = report(
        Result("true", "holds"),
        erratum("slip", weight="slip"),
        erratum("again", same_error="error"),
        erratum("once-more", weight="slip", same_error="again"),
        erratum("error", weight="argument"),
        erratum("unweighed"),
        erratum("ours", weight="argument", printed=False),
        Result("true-core", "holds", printed=False),
        Result("error-repaired", "holds", repairs="error"),
        Entry("typo", kind="typo", weight="slip"),
    )
    expected = (
        "1 of 6 statements passes. 5 are false as printed, through 1 error of the argument, 1 slip of range or typing "
        "and 1 error of no stated weight. 1 typo is listed with no check. "
        "Of the repairs and other additions to it, 2 of 3 checks pass. 1 addition is refuted, as declared."
    )
    write(whole, tmp_path)
    assert expected in Markup((tmp_path / "index.html").read_text(encoding="utf-8")).striptags()
    assert expected in (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert Outline(whole).headline == "1 statement passes; 5 are false as printed."


def test_a_selection_counts_an_error_once_also_without_its_first_record():
    (tally,) = Outline(report(*(erratum(name, weight="slip", same_error="absent") for name in "ab"))).tallies
    assert tally.errors == {"slip": 1}


def test_a_file_without_the_new_keys_does_not_count_additions_as_the_papers(tmp_path):
    rows = [Result(name, "holds") for name in ("lemma-21", "lemma-16-core", "lemma-16-descent")]
    rows += [erratum("lemma-16"), Result("lemma-16-repaired", "holds", repairs="lemma-16")]
    content = json.loads(dumps(Report(rows)))
    del content["sources"]
    for row in content["results"]:
        row["source"] = "paper"
        del row["weight"], row["same_error"], row["printed"]
    (tmp_path / "results.json").write_text(json.dumps(content))
    (tally,) = Outline(load(tmp_path / "results.json")).tallies
    assert tally.sentences() == [
        "1 of 2 statements passes.",
        "1 is false as printed.",
        "Of the repairs and other additions to it, 3 of 3 checks pass.",
    ]


def test_only_a_printed_step_lends_its_arrows_to_its_result():
    rows = [Result(name, "holds") for name in ("lemma", "a", "b", "c", "d")]
    rows += [
        Result("printed", "holds", part_of="lemma", uses=["a"]),
        Result("added", "holds", part_of="lemma", uses=["b"], printed=False),
        Result("lemma-repaired", "holds", repairs="lemma", uses=["c"]),
        Result("lemma-core", "holds", uses=["d"], printed=False),
    ]
    assert arrows(*rows) == {("a", "lemma")}
    rows[0].uses = ["lemma-core"]
    assert arrows(*rows) == {("a", "lemma"), ("d", "lemma")}


def test_a_result_inherits_no_flaw_through_an_added_step():
    step = Result("added", "holds", part_of="lemma", uses=["false"], printed=False)
    outline = Outline(report(Result("lemma", "holds"), erratum("false"), step))
    assert outline.flaws(outline.rows["lemma"]) == []
    assert [flaw.step.id for flaw in outline.flaws(step)] == ["false"]


def test_a_repair_keeps_the_gaps_that_it_does_not_close(tmp_path):
    whole = report(
        erratum("lemma"),
        Result("fixed", "holds", repairs="lemma"),
        Result("theorem", "holds", uses=["fixed"]),
        Entry("open", "The union bound", "gap", part_of="lemma"),
        Entry("closed", "The range", "gap", part_of="lemma", closed_by="fixed"),
    )
    outline = Outline(whole)
    gaps = {
        name: [flaw.step.id for flaw in outline.flaws(outline.rows[name])] for name in ("lemma", "fixed", "theorem")
    }
    assert gaps == {"lemma": ["open", "closed"], "fixed": ["open"], "theorem": ["open"]}
    write(whole, tmp_path)
    assert "leaves a gap open: The union bound." in Markup((tmp_path / "fixed.html").read_text("utf-8")).striptags()
