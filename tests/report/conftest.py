import os
import shutil

import pytest

from lemmacheck.bounds.paper import SOURCE
from lemmacheck.verification.harness.result import (
    Conclusion,
    HypothesisRow,
    Mutant,
    Plot,
    Result,
    Series,
    SymbolEntry,
    Table,
)
from lemmacheck.verification.report.document import Entry, Report, RunRecord
from lemmacheck.verification.report.order import describe
from lemmacheck.verification.report.site import write

TEXT = r"<b>50% & a_1</b> | *x* [y](z) $a$ \input{no} #1 ~^ η ≤ 10⁻³ é 中"
LONG = r"\|W_t - W^*\|_2^2 \le " + " + ".join([r"\frac{3 \, \eta \, T}{\sqrt{m}}"] * 9) + r" - \left(a - b\right)"


def build():
    """One of everything, with markup wherever a user's text can go."""
    witness = {"values": {"eps": "2", "m": "2e+04", TEXT: TEXT}, "sides": {"text": TEXT, "left": "6.8", "right": "2"}}
    series = [Series(TEXT, [1, 10, 100, 1e3], [1, float("nan"), 0, 1e-30]), Series("=1+1", [5], [2], points=True)]
    full = Result(
        "hostile",
        "refuted",
        TEXT,
        TEXT,
        instances=12345,
        tightness=1.000001,
        max_width=1e30,
        networks={TEXT: 3},
        quantifier=TEXT,
        conclusions=[Conclusion(TEXT, "a <= b", LONG, "refuted", 2.0, True), Conclusion("", "x < y", r"\input{no}")],
        symbols=[SymbolEntry("C_S", "C_S", TEXT, LONG), SymbolEntry("odd", r"\frac{", TEXT)],
        hypotheses=[HypothesisRow(TEXT, "measured", TEXT, "a <= b", LONG, 1e-7, 8e6, True, True)],
        featured=TEXT,
        tightest={TEXT: TEXT, "eta": "0.1"},
        witnesses=[{**witness, "about": TEXT, "needs_checker": True}, witness],
        mutants=[Mutant(TEXT, "refuted", witness), Mutant("3 -> 2.9", "survived")],
        plots=[Plot(TEXT, TEXT, "@y", series, True, True, {TEXT: 50.0}), Plot("Empty", "x", "y", [])],
        tables=[Table(TEXT, [TEXT] * 6, [[TEXT, 1.5, None, 1e300, 7, "x"]])],
        certificate=[TEXT],
        trusted=[TEXT],
        remarks=[TEXT],
        uses=["absent"],
        note=TEXT,
        checker="my checks/test_a.py",
        rerun="pytest --lemma hostile",
    )
    bound = [Conclusion("", "a <= b", r"a \le b")]
    paper = [
        Result("lemma-9", "holds", conclusions=bound),
        Result("eq-5.1", "refuted", part_of="lemma-9", erratum=TEXT, conclusions=bound),
        Result("eq-5.1-repaired", "proved", part_of="lemma-9", repairs="eq-5.1", uses=["eq-5.1"], conclusions=bound),
        Result("theorem-12", "consistent", uses=["lemma-9", "lemma-28"]),
        Result("theorem-14", "not-run", uses=["theorem-12", "lemma-9"]),
        Result("lemma-28", "proved"),
    ]
    for result in paper:
        result.source = "paper"
    listed = [Entry("gap-1", TEXT, "gap", TEXT, "theorem-12", "paper"), Entry("lemma-2", source="paper")]
    sources = [describe(SOURCE, {row.id: row.id for row in [*paper, *listed]})]
    return Report([*paper, full, Result("x" * 79, "error")], RunRecord(setting=TEXT, command=TEXT), listed, [], sources)


@pytest.fixture
def report():
    return build()


@pytest.fixture
def text():
    return TEXT


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write(build(), folder, "reports")
    return folder


@pytest.fixture(scope="session")
def program():
    def find(name):
        if not (path := shutil.which(name)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
        return path

    return find
