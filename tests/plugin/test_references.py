import pytest

FIELDS = ["uses", "part_of", "repairs", "same_error"]


def citing(project, file, field, **cited):
    lines = [
        f"def test_{name}(verify): verify(Claim({name!r}, 'holds', {field}={[other] if field == 'uses' else other!r}))"
        for name, other in cited.items()
    ]
    project.checker(file, "\n".join(lines))


@pytest.mark.parametrize("field", FIELDS)
def test_a_circle_and_an_unknown_id_fail_with_their_cause(project, field):
    citing(project, "test_a.py", field, first="second", itself="itself", lost="secnod", bystander="first")
    citing(project, "test_b.py", field, second="first", fine="lemma-1", qualified="paper.lemma-3")
    assert project.run("-n2" if field == "uses" else "-n0") == 1
    results = project.results()
    assert {name for name, row in results.items() if row["status"] == "FAIL"} == {"first", "second", "itself", "lost"}
    assert f"`{field}` goes round in a circle: first -> second -> first" in results["first"]["summary"]
    assert "'secnod'" in results["lost"]["summary"]
    assert "Did you mean second?" in project.output
    assert "4 errors" in project.output


@pytest.mark.parametrize("selection", ["--lemma=a", "-ktest_a", "test_a.py", "test_a.py::test_a", "--ignore=test_b.py"])
def test_a_selection_raises_no_false_alarm(project, selection):
    citing(project, "test_a.py", "uses", a="b")
    project.claims("test_b.py", b="holds")
    assert project.run(selection) == 0


def test_a_named_file_that_is_the_whole_project_is_judged(project):
    citing(project, "test_a.py", "uses", a="nowhere")
    assert project.run("test_a.py") == 1
    assert project.verdicts("reports/partial") == {"a": "error"}


def test_a_selection_still_finds_a_circle_among_the_claims_that_it_meets(project):
    citing(project, "test_a.py", "uses", a="b", b="a")
    assert project.run("--lemma=b") == 1


def test_an_erratum_with_a_bad_reference_fails_and_one_id_may_stand_without_a_list(project):
    project.checker("test_a.py", "def test_a(verify): verify(Claim('a', 'refuted', erratum='A slip.', uses='gone'))")
    assert project.run() == 1
    assert "names 'gone'" in project.results()["a"]["summary"]
