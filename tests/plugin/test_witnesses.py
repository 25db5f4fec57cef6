"""A stored witness is read, and is not lost, also where it lies in the report's own folder."""

import json

import pytest

WITNESS = "reports/witnesses/a.json"
WAYS = {  # the checker's argument, the option, and the report's folder
    "option": ("", ["--lemma-witnesses=reports/witnesses"], "reports"),
    "argument": (f", witnesses=[__import__('pathlib').Path({WITNESS!r})]", [], "reports"),
    "beside the checker": ("", ["--lemma-reports=."], "."),
}


def stored(project, folder):
    return sorted(json.loads(path.read_text())["values"]["m"] for path in (project.root / folder).glob("witnesses/*"))


@pytest.mark.parametrize(("argument", "options", "folder"), WAYS.values(), ids=WAYS)
def test_a_witness_of_the_last_report_is_read_and_survives_anything(project, argument, options, folder):
    def run(title, *more):
        project.checker("test_a.py", f"def test_a(verify): verify(Claim('a', {title!r}){argument})")
        return project.run(*options, *more)

    project.claims("test_a.py", a="refuted")
    assert project.run(f"--lemma-reports={folder}", "--lemma-seed=1") == 1
    assert run("subtle", "--lemma-seed=1") == 1
    assert project.verdicts(folder) == {"a": "refuted"}
    for title in ("die", "crash", "holds"):
        run(title)
        assert stored(project, folder) == ["1"], title
    assert run("subtle", "--lemma-seed=2") == 1
    assert stored(project, folder) == ["1", "2"]


def test_a_selection_keeps_the_witnesses_of_other_claims(project):
    project.claims("test_a.py", a="refuted", b="holds")
    assert project.run("--lemma=a") == 1
    assert project.run("--lemma=b") == 0
    assert stored(project, "reports/partial") == ["0"]


def test_a_witness_that_nothing_was_given_goes_with_its_refutation(project):
    project.claims("test_a.py", a="refuted")
    assert project.run() == 1
    project.claims("test_a.py", a="holds")
    assert project.run() == 0
    assert stored(project, "reports") == []
