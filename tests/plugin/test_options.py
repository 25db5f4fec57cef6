import shlex

import pytest

FORMS = """
import types
first, other = Claim("lemma-2", "holds"), Claim("lemma-21", "holds")
steps = [Claim("step-1", "holds"), Claim("step-2", "holds")]
module = types.SimpleNamespace(claim=Claim("attribute", "holds"), loop=[Claim("looped", "holds")])

def test_global(verify):
    verify(first)

def test_mentions_another(verify):
    verify(other, note=first.id)

def test_attribute(verify):
    verify(module.claim)

@pytest.mark.parametrize("claim", steps)
def test_parameter(verify, claim):
    verify(claim)

def test_loop(verify):
    for claim in module.loop:
        verify(claim)

def test_local(verify):
    claim = Claim(id="local", title="holds")
    verify(claim)

def test_unrelated():
    assert False
"""


def test_lemma_selects_exactly_however_the_claim_is_passed(project):
    project.checker("test_forms.py", FORMS)
    wanted = ["lemma-2", "attribute", "step-2", "looped", "local"]
    assert project.run(*(f"--lemma={name}" for name in wanted)) == 0
    assert list(project.results("reports/partial")) == wanted
    assert not (project.root / "reports/results.json").exists()

    assert project.run("--lemma", "lemma_21") == pytest.ExitCode.USAGE_ERROR
    assert "Did you mean lemma-21" in project.output


def test_lemma_finds_a_computed_id_and_still_rejects_an_unknown_one(project):
    project.checker("test_a.py", "def test_it(verify): verify(Claim(f'step-{1}', 'holds'))")
    assert project.run("--lemma=step-1", "--lemma=step-9") == pytest.ExitCode.USAGE_ERROR
    assert project.verdicts("reports/partial") == {"step-1": "holds"}
    assert "--lemma step-9" in project.output
    assert "--lemma step-1" not in project.output


def test_options_reach_the_check_and_the_rerun_command_repeats_them(project):
    project.claims("my checks/test_a.py", a="holds", b="holds")
    project.write("my checks/witnesses/beside.json", "{}")
    project.write("kept/chosen.json", "{}")
    assert project.run("--lemma-reports=out") == 0
    assert project.results("out")["a"]["remarks"][:3] == ["0", "default", "['beside.json']"]

    assert project.run("--lemma-seed=7", "--lemma-effort=deep", "--lemma-witnesses=kept") == 0
    assert project.run(*shlex.split(project.results()["b"]["rerun"])[1:]) == 0
    (result,) = project.results("reports/partial").values()
    assert [result["id"], *result["remarks"][:3]] == ["b", "7", "deep", "['chosen.json']"]


@pytest.mark.parametrize(
    "option",
    [
        "--lemma-seed=-1",
        "--lemma-prover-seconds=0",
        "--lemma-prover-seconds=nan",
        "--lemma-witnesses=nowhere",
        "--lemma-setting=oops",
        "--lemma-reports=pytest.ini",
    ],
)
def test_a_bad_option_is_a_usage_error(project, option):
    project.claims("test_a.py", a="holds")
    assert project.run(option) == pytest.ExitCode.USAGE_ERROR
    assert option.partition("=")[0] in project.output
    assert "Traceback" not in project.output


def test_a_changed_setting_lists_what_breaks(project):
    project.claims("test_a.py", sturdy="holds", blocked="vacuous")
    project.checker("test_b.py", "def test_it(verify): verify(Claim('frail', 'holds', note='fragile'))")
    assert project.run("--lemma-setting", "momentum=0.5") == 1
    ending = project.output.partition("Statements that break")[2].partition("Report:")[0]
    assert "frail: witness reports/partial/witnesses/frail.json" in ending
    assert "blocked (vacuous)" in ending
    assert "sturdy" not in ending
    assert (project.root / "reports/partial/witnesses/frail.json").exists()
    assert not (project.root / "reports/results.json").exists()


def test_the_provers_time_limit_is_passed_only_when_given(project):
    project.claims("test_a.py", a="holds")
    project.checker("test_b.py", "def test_b(verify): verify(Claim('b', 'holds'), prover_seconds=7)")
    assert project.run() == 0
    assert project.run("--lemma-prover-seconds=2.5") == 0
    assert (project.root / "checked.log").read_text().splitlines() == ["a unset", "b 7", "a 2.5", "b 7"]
    assert "--lemma-prover-seconds 2.5" in project.results()["a"]["rerun"]


@pytest.mark.parametrize("workers", ["0", "2"])
def test_lemma_checks_no_other_claim_unless_its_result_is_looked_at(project, workers):
    project.checker(
        "test_a.py",
        """
        def run(verify, name):
            return verify(Claim(name, "holds"))

        def test_false(verify):
            verify(Claim("false", "refuted"))

        @pytest.mark.xfail(strict=True)
        def test_expected_to_fail(verify):
            run(verify, "other")

        def test_raises(verify):
            1 / 0

        def test_wanted(verify):
            run(verify, "first")
            assert run(verify, "looked-at").verdict == "holds"
            run(verify, "wanted")
        """,
    )
    assert project.run("--lemma=wanted", "-n", workers) == 0
    assert "1 passed, 3 deselected" in project.output
    assert project.verdicts("reports/partial") == {"wanted": "holds"}
    assert (project.root / "checked.log").read_text().split()[::2] == ["looked-at", "wanted"]


def test_lemma_runs_no_other_checker_for_a_declared_claim(project):
    project.checker(
        "test_a.py",
        """
        def test_plain(verify):
            open("ran", "w").close()

        @pytest.mark.parametrize("claim", [Claim("a", "holds"), Claim("b", "refuted")])
        def test_declared(verify, claim):
            verify(claim)
        """,
    )
    assert project.run("--lemma=a") == 0
    assert not (project.root / "ran").exists()


def test_lemma_names_a_checker_that_raised_before_it_came_to_its_claim(project):
    project.claims("test_a.py", a="holds", b="holds")
    assert project.run() == 0
    project.checker("test_a.py", "def test_a(verify): verify(Claim('a', {}['typo']))")
    assert project.run("--lemma=a") == pytest.ExitCode.USAGE_ERROR
    assert "test_a.py::test_a may be its checker, but raised KeyError" in project.output
    assert project.verdicts() == {"a": "not-run", "b": "holds"}
