"""A second paper in a user's project, on the real harness. The recipe is that of docs/sources.md."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lemmacheck.verification.commands.main import main

RECIPE = (Path(__file__).parents[2] / "docs/sources.md").read_text(encoding="utf-8")
BOTH = ("--pyargs", "lemmacheck.verification", ".", "--lemma-effort=quick")


@pytest.fixture
def second(project):
    for block in re.findall(r"```python\n(# \S+\.py\n.*?)```", RECIPE, re.DOTALL):
        project.write(block.split()[1], block)
    return project


def edit(project, old, new):
    text = (project.root / "means.py").read_text()
    assert old in text
    project.write("means.py", text.replace(old, new))


def test_the_recipe_prints_what_its_page_shows(second):
    for command, shown in re.findall(r"^\$ pytest(.*)\n((?:[^$`].*\n)*)", RECIPE, re.MULTILINE):
        assert second.run(*shlex.split(command)) == 0
        assert [
            line for line in shown.splitlines() if " ".join(line.split()) not in " ".join(second.output.split())
        ] == []
    order = ["definition-1", "lemma-2", "theorem-3", "theorem-3-repaired", "theorem-3-equality"]
    assert second.report()["order"] == [f"means.{name}" for name in order]
    index = (second.root / "reports/index.html").read_text(encoding="utf-8")
    assert "<title>Theorem 3 uses Lemma 2</title>" in index
    assert "The paper" not in index
    assert "## Bounds on means" in (second.root / "reports/checklist.md").read_text(encoding="utf-8")
    assert main(["replay", str(second.root / "reports/witnesses/means.theorem-3.json")]) == 0


def test_its_lemma_2_runs_beside_ours(second):
    wanted = ["lemma-2", "means.lemma-2", "means.theorem-3", "paper.lemma-28"]
    assert second.run(*BOTH, *(f"--lemma={name}" for name in wanted)) == 0
    results = second.results("reports/partial")
    assert {name: (row["source"], row["verdict"]) for name, row in results.items()} == {
        "means.lemma-2": ("means", "proved"),
        "means.theorem-3": ("means", "refuted"),
        "lemma-2": ("paper", "holds"),
        "lemma-28": ("paper", "proved"),
    }
    assert results["means.theorem-3"]["uses"] == ["means.lemma-2"]
    pages = {name: (second.root / f"reports/partial/{name}.html").read_text(encoding="utf-8") for name in results}
    assert "<h1>means: Lemma 2" in pages["means.lemma-2"]
    assert "<h1>Lemma 2" in pages["lemma-2"]
    assert "Used by" in pages["means.lemma-2"]
    assert "Used by" not in pages["lemma-2"]


def test_a_bare_id_in_a_source_never_means_ours(second):
    edit(second, 'uses=["lemma-2"]', 'uses=["lemma-21"]')
    assert second.run("--lemma=means.theorem-3") == 1
    assert "Did you mean paper.lemma-21?" in second.output
    assert second.run("--lemma=lemma-2") == pytest.ExitCode.USAGE_ERROR
    assert "Did you mean means.lemma-2?" in second.output


def test_the_checklist_command_serves_the_project(second):
    def checklist():
        command = [shutil.which("lemmacheck", path=Path(sys.executable).parent), "checklist"]
        return subprocess.run(command, cwd=second.root, capture_output=True, text=True)

    second.write("CHECKLIST.md", "Buy milk.")
    assert "in the way" in checklist().stderr
    (second.root / "CHECKLIST.md").unlink()
    assert checklist().returncode == 0
    assert re.search(r"means.theorem-3\*\* .* refuted", (second.root / "CHECKLIST.md").read_text(encoding="utf-8"))
    assert not (second.root / "reports").exists()


def own_source(project, source, where="conftest.py"):
    before = (project.root / where).read_text() if (project.root / where).exists() else ""
    hook = f"from lemmacheck.bounds import *\ndef pytest_lemmacheck_sources(): return [{source}]"
    project.write(where, f"{before}\n{hook}")


@pytest.mark.parametrize("workers", ["0", "2"])
def test_stored_witnesses_stay_with_their_source(project, workers):
    own_source(project, "Source('mine', 'Mine', [Claim('lemma-1', 'proved', over='scalars')])")
    project.checker(
        "test_a.py",
        """
        def test_ours(verify): verify(STATEMENTS[0])
        def test_mine(verify): verify(Claim('lemma-1', 'proved', over='scalars'))
        """,
    )
    for name, content in {"ours": {"source": "paper"}, "mine": {"source": "mine"}, "older": {}}.items():
        project.write(f"witnesses/{name}.json", json.dumps({"claim": "lemma-1", **content}))
    assert project.run("-n", workers) == 0
    assert {name: row["remarks"][2] for name, row in project.results().items()} == {
        "mine.lemma-1": "['mine.json', 'older.json']",
        "lemma-1": "['older.json', 'ours.json']",
    }


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("'mine'", "Return a list of Source"),
        ("Source('paper', 'Mine', [])", "2 sources have the key 'paper'"),
        ("Source('../up', 'Mine', [])", "must start with a letter"),
        ("Source('mine', 'Mine', [Claim('a')], cite=int)", "`cite` of mine fails on 'a'"),
        ("Source('mine', 'Mine', ['lemma-1'])", "no Claim or Listed"),
        ("Source('mine', 'Mine', [Claim('a'), Claim('A')])", "2 statements have the id 'mine.a'"),
        ("Source('mine', 'Mine', [Listed('a', 'A', 'gap', part_of='b')])", "part_of of a names 'b'"),
    ],
)
@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_malformed_source_is_refused_with_its_cause(project, source, cause, workers):
    own_source(project, source)
    project.claims("test_a.py", a="holds")
    assert project.run("-n", workers) != 0
    assert cause in project.output
    assert "INTERNALERROR" not in project.output
