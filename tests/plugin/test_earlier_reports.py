"""No earlier pass stands after a run that failed, and a run that has nothing to do with it changes nothing."""

import pytest

WITHDRAWN = dict.fromkeys("abc", "not-run")
FULL_DISK = """
import pathlib
def full(path, content):
    raise OSError(28, "No space left on device")
pathlib.Path.write_bytes = full
"""


@pytest.fixture
def passed(project):
    project.claims("one/test_a.py", a="holds", b="holds")
    project.claims("two/test_c.py", c="holds")
    project.write("plain/test_plain.py", "def test_plain(): pass\ndef test_wrong(): assert False")
    assert project.run("--deselect=plain") == 0
    return project


def append(project, name, text):
    project.write(name, (project.root / name).read_text() + text)


@pytest.mark.parametrize(
    "fault",
    [
        "import no_such_module",
        "raise SystemExit(3)",
        "def pytest_configure(): 1 / 0",
        "def pytest_sessionstart(): 1 / 0",
        "def pytest_collection_modifyitems(): 1 / 0",
        "collect_ignore_glob = ['*']",
    ],
)
def test_a_broken_conftest(passed, fault):
    append(passed, "conftest.py", fault)
    assert passed.run() != 0
    assert passed.verdicts() == WITHDRAWN
    assert "Summary of a" not in (passed.root / "reports/a.html").read_text()


def test_a_broken_conftest_withdraws_only_what_the_run_covers_in_both_reports(passed):
    assert passed.run("two/test_c.py") == 0
    append(passed, "conftest.py", "import no_such_module")
    before = passed.report()
    for unrelated in (["plain"], ["--collect-only"], ["--ignore=one", "--ignore=two"]):
        assert passed.run(*unrelated) != 0
    assert passed.report() == before
    assert passed.run("two/test_c.py") != 0
    assert passed.verdicts() == {"a": "holds", "b": "holds", "c": "not-run"}
    assert passed.verdicts("reports/partial") == {"c": "not-run"}


@pytest.mark.parametrize("options", [["-k", "test_c"], ["-k", "test_c", "-n1"]])
def test_a_broken_conftest_of_a_subfolder(passed, options):
    passed.write("two/conftest.py", "import no_such_module")
    assert passed.run(*options) != 0
    assert passed.verdicts() == {"a": "holds", "b": "holds", "c": "not-run"}


def test_a_run_that_collects_nothing(passed):
    passed.write("one/test_a.py", "")
    assert passed.run("one/test_a.py") == pytest.ExitCode.NO_TESTS_COLLECTED
    assert passed.verdicts() == {**WITHDRAWN, "c": "holds"}
    (passed.root / "two/test_c.py").unlink()
    assert passed.run("--ignore=plain") == pytest.ExitCode.NO_TESTS_COLLECTED
    assert passed.verdicts() == WITHDRAWN


def test_a_full_disk_removes_the_report_and_keeps_the_witnesses(passed):
    passed.claims("two/test_c.py", c="refuted")
    assert passed.run("--ignore=plain") == 1
    append(passed, "conftest.py", FULL_DISK)
    assert passed.run("--ignore=plain") == pytest.ExitCode.USAGE_ERROR
    assert "No space left" in passed.output
    left = {path.name for path in (passed.root / "reports").rglob("*.*") if not path.name.startswith(".")}
    assert left == {"c.json", "lemmacheck-files.txt"}


@pytest.mark.parametrize("selection", ["one/test_a.py", "--lemma=a", "one/test_a.py::test_a"])
def test_a_failing_selection_replaces_the_pass(passed, selection):
    passed.claims("one/test_a.py", a="refuted", b="holds")
    assert passed.run(selection) == 1
    assert passed.verdicts() == {"a": "refuted", "b": "holds", "c": "holds"}
    assert f"A later run failed: pytest -p no:benchmark -p no:hypothesispytest {selection}." in (
        passed.root / "reports/index.html"
    ).read_text(encoding="utf-8")
    assert "Changed reports/index.html" in passed.output


def test_a_file_that_no_longer_imports_loses_all_its_passes(passed):
    append(passed, "one/test_a.py", "import no_such_module")
    assert passed.run("one/test_a.py") == 1
    assert passed.verdicts() == {"a": "error", "b": "not-run", "c": "holds"}


def test_a_new_failing_claim_joins_the_full_report(passed):
    passed.claims("test_new.py", new="refuted")
    assert passed.run("test_new.py") == 1
    assert passed.verdicts() == {"a": "holds", "b": "holds", "c": "holds", "new": "refuted"}


def test_a_failing_full_run_replaces_the_pass_in_a_partial_report(passed):
    assert passed.run("--lemma=c") == 0
    passed.claims("two/test_c.py", c="refuted", d="refuted")
    assert passed.run() == 1
    assert passed.verdicts("reports/partial") == {"c": "refuted"}


@pytest.mark.parametrize(
    "options",
    [
        ["plain"],
        ["-k", "wrong"],
        ["-k", "nothing_has_this_name"],
        ["--lemma=typo"],
        ["--lemma-witnesses=nowhere"],
        ["--no-such-option"],
        ["no_such_folder"],
        ["--markers"],
        ["--lemma-setting=momentum=0.5"],
    ],
    ids=" ".join,
)
def test_an_unrelated_run_leaves_the_report_alone(passed, options):
    passed.checker("two/test_c.py", "def test_c(verify): verify(Claim('c', 'holds', note='fragile'))")
    before = passed.report()
    passed.run(*options)
    assert passed.report() == before
