from xml.etree import ElementTree

import pytest

CHECKERS = """
def test_true(verify):
    assert verify(Claim("true", "holds"), tightness=0.5, max_width=float("nan")).tightness == 0.5

@pytest.mark.parametrize("verdict", ["refuted", "vacuous", "inconclusive", "invalid", "crash"])
def test_bad(verify, verdict):
    verify(Claim(f"bad-{verdict}", verdict))

@pytest.mark.parametrize("verdict", ["refuted", "holds", "vacuous", "crash"])
def test_erratum(verify, verdict):
    verify(Claim(f"erratum-{verdict}", verdict, erratum="A slip."))

def test_several(verify):
    verify(Claim("printed", "refuted", erratum="A slip."))
    verify(Claim("wrong", "refuted"))
    verify(Claim("repaired", "holds"))

def test_raises_after(verify):
    verify(Claim("after", "refuted", erratum="A slip."))
    raise KeyError("oops")

def test_raises_before(verify):
    1 / 0
    verify(Claim("before", "holds"))

def test_skips_after_failing(verify):
    verify(Claim("hidden", "refuted"))
    pytest.skip("never mind")

@pytest.mark.skip(reason="no time")
def test_skipped(verify):
    verify(Claim("skipped", "holds"))

def test_duplicate(verify):
    verify(Claim("True", "proved"))

def test_computed_duplicate(verify):
    verify(Claim("tr" + "ue", "refuted", erratum="A slip."))

@pytest.mark.parametrize("name", ["../x", "index"])
def test_unsafe(verify, name):
    verify(Claim(name, "holds"))

def test_no_claim(verify):
    verify("drift <= 1")

def test_promise_kept(verify):
    verify(STATEMENTS[0])

def test_promise_broken(verify):
    verify(STATEMENTS[2])
"""
EXPECTED = {  # test: (pytest's outcome, id in the report, verdict, status)
    "test_true": ("passed", "true", "holds", "PASS"),
    "test_bad[refuted]": ("failure", "bad-refuted", "refuted", "FAIL"),
    "test_bad[vacuous]": ("failure", "bad-vacuous", "vacuous", "FAIL"),
    "test_bad[inconclusive]": ("failure", "bad-inconclusive", "inconclusive", "FAIL"),
    "test_bad[invalid]": ("failure", "bad-invalid", "error", "FAIL"),
    "test_bad[crash]": ("failure", "bad-crash", "error", "FAIL"),
    "test_erratum[refuted]": ("skipped", "erratum-refuted", "refuted", "KNOWN-FALSE"),
    "test_erratum[holds]": ("failure", "erratum-holds", "holds", "FAIL"),
    "test_erratum[vacuous]": ("failure", "erratum-vacuous", "vacuous", "FAIL"),
    "test_erratum[crash]": ("failure", "erratum-crash", "error", "FAIL"),
    "test_several": ("failure", "repaired", "holds", "PASS"),
    "test_raises_after": ("failure", "after", "error", "FAIL"),
    "test_raises_before": ("failure", "raises-before", "error", "FAIL"),
    "test_skips_after_failing": ("failure", "hidden", "refuted", "FAIL"),
    "test_skipped": ("skipped", "skipped", "not-run", "FAIL"),
    "test_duplicate": ("failure", "duplicate", "error", "FAIL"),
    "test_computed_duplicate": ("failure", "computed-duplicate", "error", "FAIL"),
    "test_unsafe[../x]": ("failure", "unsafe-..-x", "error", "FAIL"),
    "test_unsafe[index]": ("failure", "unsafe-index", "error", "FAIL"),
    "test_no_claim": ("failure", "no-claim", "error", "FAIL"),
    "test_promise_kept": ("passed", "lemma-1", "holds", "PASS"),
    "test_promise_broken": ("failure", "lemma-3", "holds", "FAIL"),
    "test_broken": ("error", "broken", "error", "FAIL"),
}


@pytest.mark.parametrize("workers", ["0", "2"])
def test_each_checker_gets_its_own_outcome_row_and_line(project, workers):
    project.checker("test_all.py", CHECKERS)
    project.checker("test_broken.py", "import no_such_module\ndef test_it(verify): pass")
    assert project.run("-n", workers, "--junitxml=junit.xml") == 1

    cases = ElementTree.parse(project.root / "junit.xml").iter("testcase")
    outcomes = {c.get("name"): next((tag.tag for tag in c if tag.tag != "properties"), "passed") for c in cases}
    assert outcomes == {test: row[0] for test, row in EXPECTED.items()}
    results, lines = project.results(), [line.split()[:3] for line in project.output.splitlines()]
    assert results.keys() == {row[1] for row in EXPECTED.values()} | {"printed", "wrong"}
    for _, name, verdict, status in EXPECTED.values():
        assert (results[name]["verdict"], results[name]["status"]) == (verdict, status)
        assert lines.count([status, name, verdict]) == 1

    for remedy in ("Did you mean drift?", "remove `erratum`", "id of its own", "promises the verdict proved"):
        assert remedy in project.output
    assert "no_such_module" in results["broken"]["summary"]
    assert results["true"]["max_width"] is None
    assert project.report()["order"][:5] == ["lemma-1", "definition-2", "lemma-3", "lemma-4", "true"]
    assert [entry["kind"] for entry in project.report()["listed"]] == ["definition", "not yet checked"]


def test_a_promised_claim_cannot_be_passed_over(project):
    project.checker(
        "test_a.py",
        """
        @pytest.mark.parametrize("claim", STATEMENTS[:1])
        def test_declared(verify, claim):
            if False: verify(claim)

        def test_plain(verify):
            if False: verify(STATEMENTS[2])
        """,
    )
    assert project.run() == 1
    assert "2 failed" in project.output
    assert project.verdicts() == {"lemma-1": "not-run", "plain": "error"}


def test_a_user_may_reuse_an_id_of_the_paper(project):
    project.checker("test_a.py", "def test_it(verify): verify(Claim('lemma-1', 'proved'))")
    assert project.run() == 0
    assert project.results()["lemma-1"]["source"] == ""
    assert project.report()["listed"] == []
