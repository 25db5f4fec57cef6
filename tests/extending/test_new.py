import json
import shutil
from pathlib import Path

import pytest

from lemmacheck.verification import Claim, check
from lemmacheck.verification.models.built_in import DOMAINS
from lemmacheck.verification.plugin.scope import INSTALLED

FAULTY = """
from lemmacheck.verification import Claim

def test_misspelt(verify):
    verify(Claim("misspelt", show="drfit <= 1"))

def test_empty(verify):
    verify(Claim("empty", given="eta <= 1"))

def test_twice(verify):
    verify(Claim("my-lemma", show="risk >= 0"))
"""


def test_a_new_checker_runs_at_once_and_faulty_ones_fail_alone(project):
    assert project.lemmacheck("new", "my-lemma")[0] == 0
    assert len(Path("test_my_lemma.py").read_text().splitlines()) <= 10
    project.write("test_with_faults.py", FAULTY)
    _, output = project.pytest()
    assert "3 failed, 1 passed" in output
    assert all(remedy in output for remedy in ("Did you mean drift", "has no conclusion", "an id of its own"))
    results = {result["id"]: result for result in json.loads(Path("reports/results.json").read_text())["results"]}
    mine = results["my-lemma"]
    assert (mine["verdict"], mine["tightness"] > 0.9) == ("holds", True)
    assert any(mutant["verdict"] == "refuted" for mutant in mine["mutants"])
    assert Path("reports/my-lemma.html").exists() and "my-lemma" in Path("reports/checklist.md").read_text()


def test_in_a_checkout_it_gets_a_checklist_row(project):
    for name in ("plugin/scope.py", "harness/result.py"):
        Path("verification", name).parent.mkdir(parents=True)
        shutil.copy(INSTALLED / name, Path("verification", name))
    assert project.run("lemmacheck.verification.commands.main", "new", "my-lemma")[0] == 0
    assert Path("verification/extensions/test_my_lemma.py").exists()
    assert "my-lemma" in Path("CHECKLIST.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "cause"), [("../up", "cannot be an id"), ("Lemma-2", "of the paper"), ("mine", "exists already")]
)
def test_nothing_is_overwritten_or_written_elsewhere(project, name, cause):
    project.write("test_mine.py", "my work")
    status, output = project.lemmacheck("new", name)
    assert (status, cause in output) == (2, True)
    assert [path.read_text() for path in project.root.iterdir()] == ["my work"]


@pytest.mark.parametrize("domain", DOMAINS.values(), ids=DOMAINS)
def test_symbols_lists_every_name(project, domain):
    status, output = project.lemmacheck("symbols", domain.name)
    assert status == 0
    assert {*domain.symbols, *domain.definitions} <= {*output.replace("(", " ").split()}


def test_symbols_of_an_unknown_domain_lists_the_known(project):
    status, output = project.lemmacheck("symbols", "run")
    assert (status, "runs, pairs" in output) == (2, True)


def test_a_result_displays_typeset_in_a_notebook():
    result = check(Claim("mine", "<script>", show="next(risk) <= risk"), effort="quick")
    assert "<math" in result._repr_html_() and "<script>" not in result._repr_html_()
    assert repr(result).startswith("FAIL mine (refuted)")
