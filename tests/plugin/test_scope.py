import os

import pytest


def test_a_selection_leaves_the_full_report_alone(project):
    project.claims("one/test_a.py", a="holds", b="holds")
    project.claims("two/test_c.py", c="holds")
    project.write("two/test_plain.py", "def test_plain(): pass")
    assert project.run("-k", "not plain") == 0
    full = project.report()
    assert len(full["results"]) == 3
    for selection, ids in [("one", "ab"), ("two/test_c.py", "c"), ("-knot test_b", "ac"), ("--ignore=one", "c")]:
        assert project.run(selection) == 0
        assert "".join(project.results("reports/partial")) == ids
    assert project.run("--collect-only") == 0
    assert project.run("two/test_plain.py") == 0
    assert project.report() == full


def test_an_unrelated_project_notices_nothing(project):
    project.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--seed')")
    project.write(
        "test_own.py",
        """
        import sys, pytest

        @pytest.fixture
        def verify():
            return "mine"

        def test_fixture(verify):
            assert verify == "mine"

        def test_imports():
            heavy = {"numpy", "scipy", "sympy", "z3", "flint", "jinja2", "math_core", "lemmacheck.bounds.catalogue"}
            heavy |= {"msgspec", "filelock", "lemmacheck.bounds.paper"}
            assert not heavy & sys.modules.keys()
        """,
    )
    assert project.run("--seed=1") == 0
    assert "= lemmacheck =" not in project.output
    assert not (project.root / "reports").exists()


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_the_paper_runs_a_file_per_worker_with_one_thread_each(paper):
    paper.claims("verification/test_a.py", a1="holds", a2="holds", a3="holds", a4="holds")
    paper.claims("verification/test_b.py", b1="holds", b2="holds", b3="holds")
    paper.claims("elsewhere/test_c.py", c="holds")
    assert paper.run("verification/") == 0
    places = {(name[0], *result["remarks"][3:]) for name, result in paper.results().items()}
    assert len(places) == len({process for _, process, _ in places}) == 2
    assert {threads for _, _, threads in places} == {"1"}


@pytest.mark.parametrize("option", ["-n0", "-pno:xdist", "--pdb", "--lemma=a"])
def test_the_paper_runs_in_one_process_when_asked(paper, option):
    paper.claims("verification/test_a.py", a="holds")
    assert paper.run("verification/", option) == 0
    assert "workers" not in paper.output


def test_slow_files_start_first(paper):
    checker = "@pytest.mark.parametrize('claim', [Claim({})])\ndef test_{}(verify, claim): verify(claim)"
    paper.checker("verification/test_a.py", checker.format("'a', 'proved', over='scalars'", "a"))
    paper.checker("verification/test_b.py", checker.format("'b', 'consistent', up_to='1'", "b"))
    assert paper.run("verification", "-n1", "-v") == 0
    assert paper.output.index("::test_b") < paper.output.index("::test_a")
    assert list(paper.results()) == ["a", "b"]
