import csv
import json
import re
import subprocess
from itertools import combinations, product

import pytest
from markdown_it import MarkdownIt
from markupsafe import Markup

from lemmacheck.verification.harness.result import Plot, Result, Series, SymbolEntry
from lemmacheck.verification.report import graph, plots
from lemmacheck.verification.report.document import Report, SourceRecord
from lemmacheck.verification.report.maths import mathml, terms
from lemmacheck.verification.report.notation import Notation
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.site import write
from lemmacheck.verification.report.wording import figure, sides

PAPER = SourceRecord("paper", "The paper", signs=True)


def words(path):
    return Markup(path.read_text(encoding="utf-8")).striptags()


def parts(report):
    outline = Outline(report)
    return graph.layout(outline, outline.named)


def test_the_headline_leads_with_the_worst_news(site):
    assert "2 checks fail; 1 check did not run. In the paper, 3 statements pass; 1 is false as printed." in words(
        site / "index.html"
    )


def test_a_result_names_the_refuted_steps_it_rests_on(report, site):
    outline = Outline(report)
    flaws = {
        name: [(flaw.step.id, flaw.through and flaw.through.id) for flaw in outline.flaws(outline.rows[name])]
        for name in ("lemma-9", "theorem-12", "eq-5.1-repaired", "lemma-28")
    }
    assert flaws == {
        "lemma-9": [("eq-5.1", None)],
        "theorem-12": [("gap-1", None), ("eq-5.1", "lemma-9")],
        "eq-5.1-repaired": [],
        "lemma-28": [],
    }
    assert re.search(r"rests on \(5.1\)✗ false as printed .* Its repair is proved\.", words(site / "lemma-9.html"))
    assert "Inherited through Lemma 9." in words(site / "theorem-12.html")
    assert "△ It rests on 1 refuted step and 1 gap." in words(site / "index.html")
    assert "○ Theorem 12 △" in words(site / "index.html")  # its box in the graph


@pytest.mark.parametrize("name", ["eq-5.1", "eq-5.1-repaired"])
def test_printed_stands_beside_repaired(site, name):
    assert re.search("As printed ✗ false as printed.*Repaired ✓ proved", words(site / f"{name}.html"))


def test_witnesses_are_files_with_a_replay_command(site, report):
    page = words(site / "hostile.html")
    assert "lemmacheck replay reports/witnesses/hostile.json --checker 'my checks/test_a.py'" in page
    assert "lemmacheck replay reports/witnesses/hostile@2.json How it was decided" in page
    assert json.loads((site / "witnesses/hostile.json").read_text()) == report.results[-2].witnesses[0]


@pytest.mark.parametrize("name", ["summary.md", "checklist.md"])
def test_markdown_keeps_text_in_its_cell(site, text, name):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse((site / name).read_text("utf-8"))
    cells = [
        [(part.type, part.content) for part in token.children if part.content] for token in tokens if token.children
    ]
    assert cells[cells.index([("text", "hostile")], -16) + 1] == [("text", text)]


def test_the_appendix_compiles_and_keeps_text(site, program, tmp_path):
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", str(site / "appendix.tex")]
    compiled = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert compiled.returncode == 0, compiled.stdout[-2000:]
    printed = subprocess.check_output([program("pdftotext"), tmp_path / "appendix.pdf", "-"], text=True)
    assert re.search(r"<b>50% & a.1</b> \| \*x\* \[y\]\(z\) \$a\$ \\input\{no\}", printed)
    assert "Counterexample" in printed


def test_the_csv_holds_the_plot(site, text):
    rows = list(csv.reader((site / "data/hostile@1.csv").open(encoding="utf-8", newline="")))
    assert rows[0] == ["series", text, "'@y"]
    assert rows[1:3] == [[text, "1", "1"], [text, "10", ""]]
    assert rows[5:] == [["'=1+1", "5", "2"], [text, "50.0", ""]]


def test_points_sit_on_the_ticks_of_their_values():
    drawn = plots.draw(Plot("", "", "", [Series("", [1, 100, 1e4, 1e5], [0, 2, 6, None])], log_x=True))
    x, y = ({text: place for place, text in axis.ticks()} for axis in (drawn.x, drawn.y))
    assert drawn.traces[0].markers == [(x["1"], y["0"]), (x["10²"], y["2"]), (x["10⁴"], y["6"])]
    assert x["1"] < x["10²"] and y["2"] < y["0"]
    assert drawn.omitted == 1


def test_any_range_gets_distinct_ticks_inside_the_frame():
    values = [0.0, 5e-324, 1e-300, -3.0, 1.0, 1 + 1e-7, 1 + 1e-15, 7.0, 60.0, 1e30, 1e305, 1e308, -1e308]
    for low, high, log in product(values, values, [False, True]):
        ticks = plots.Axis([low, high], log, 0, 100).ticks()
        assert len({text for _, text in ticks}) == len(ticks) >= 2, (low, high, log)
        assert all(0 <= place <= 100 for place, _ in ticks), (low, high, log)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (1.000001, "1.000001"),
        (0.9999998, "0.9999998"),
        (1 + 4e-16, "1"),
        (0.70711, "0.7071"),
        (1e30, "10³⁰"),
        (12345, "12345"),
    ],
)
def test_a_ratio_near_one_differs_from_one_unless_by_round_off(value, shown):
    assert figure(value) == shown


def test_a_formula_breaks_only_at_its_outermost_signs():
    broken = mathml(r"-a \le -b + \left(c - d\right) \, \ell(x - y) - e^{1 - t} \rightarrow \{u + v\} + z")
    starts = [Markup(piece).striptags()[0] for piece in broken.split("<wbr>")]
    assert "".join(starts).replace("\N{MINUS SIGN}", "-") == "-≤+-+"


def test_the_graph_drops_implied_arrows_and_survives_cycles(report):
    arrows = {(used.id, user.id) for used, user, _ in parts(report)[0].arrows}
    assert arrows == {("lemma-9", "theorem-12"), ("lemma-28", "theorem-12"), ("theorem-12", "theorem-14")}

    uses = {"a": "ab", "b": "a", "c": "b", "d": "ce", "e": "", "f": "", "g": "f"}
    tangle = [Result(name, "holds", uses=list(used)) for name, used in uses.items()]
    tangle += [Result("p", "holds", part_of="q"), Result("q", "holds", part_of="p")]
    tangle += [Result(f"step-{i}", "holds", part_of="ce"[i % 2]) for i in range(40)]
    drawn = parts(Report(tangle))
    assert [len(part.boxes) for part in drawn] == [5, 2, 1, 1]
    for one, other in combinations(sorted(drawn[0].boxes, key=lambda box: box.y), 2):
        assert abs(one.x - other.x) > graph.WIDTH or one.y + one.height < other.y


def test_a_repair_and_a_core_share_the_box_of_their_result():
    family = [Result("a-core", "holds", uses=["b"]), Result("a", "refuted"), Result("fixed", "holds", repairs="a")]
    (drawn,) = parts(Report([*family, Result("b", "holds")]))
    assert {box.row.id: [chip[1] for chip in box.chips()] for box in drawn.boxes} == {
        "a": ["core", "repaired"],
        "b": [],
    }
    assert [(used.id, user.id) for used, user, _ in drawn.arrows] == [("b", "a")]


def test_a_repair_marks_what_it_changes():
    marked = mathml(r"a \le b + 2 c", old=terms(r"a \le b + c"))
    assert [Markup(term).striptags() for term in re.findall("<mark>(.*?)</mark>", marked)] == ["+2c"]


def test_a_mutant_is_typeset_in_the_notation_of_its_statement():
    result = Result("a", "holds", symbols=[SymbolEntry("risk", "F"), SymbolEntry("mean_i", r"\sum_i x")])
    assert Notation([result]).code("mean_i(risk + 1) -> risk in a bound") == [
        (r"\sum_i \left(F + 1\right)", "mean_i(risk + 1)"),
        ("", " → "),
        ("F", "risk"),
        ("", " in "),
        ("", "a bound"),
    ]


def test_only_the_catalogues_prose_gets_signs(tmp_path):
    title = "eps <= 1e-05 for W1, n^2 and n^0.5; beta_star"
    report = Report([Result("a", "holds", title, source="paper"), Result("b", "holds", title)], sources=[PAPER])
    write(report, tmp_path)
    assert "ε ≤ 10⁻⁵ for W₁, n² and n0.5; β" in words(tmp_path / "a.html").partition("The paper")[2]
    assert title in words(tmp_path / "b.html")


def test_two_sides_keep_the_digits_that_tell_them_apart():
    assert sides("1.00000012345", "1") == ("1.0000001", "1")
    assert sides(2.0, 1.69314718) == ("2", "1.693")
    assert sides(None, 0.5) == ("", "0.5")


def test_a_refuted_extension_is_not_counted_against_the_paper():
    results = [Result("lemma-2", "holds", source="paper"), Result("mine", "refuted", erratum="With momentum.")]
    assert Outline(Report(results, sources=[PAPER])).headline == "In the paper, 1 statement passes."
    assert Outline(Report(results[1:])).headline == "1 statement is false as stated."
