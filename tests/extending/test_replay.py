"""The files in witnesses/ are of format 1. Never regenerate them: later releases must keep opening them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from lemmacheck.bounds.paper import lemma_21
from lemmacheck.network import Optimiser, Sample
from lemmacheck.verification import Setting, check
from lemmacheck.verification.harness.evidence import job

STORED = Path(__file__).parent / "witnesses"
MOMENTUM = Setting(Optimiser(momentum=0.5))


def edited(project, name, changes):
    """A key that the file lacks is a parameter of its instance, and the value ... removes a key."""
    witness = json.loads((STORED / f"{name}.json").read_text())
    for key, value in changes.items():
        part = witness if key in witness else witness["instance"]
        part[key] = value
        if value is ...:
            del part[key]
    return project.write("edited.json", json.dumps(witness))


@pytest.mark.parametrize("name", ["certain", "exact-law", "sampled", "scalar"])
def test_a_stored_witness_is_confirmed_with_its_own_sides(project, name):
    witness = json.loads((STORED / f"{name}.json").read_text())
    status, output = project.lemmacheck("replay", STORED / f"{name}.json")
    assert status == 0
    assert all(f"met          {formula}" in output for formula in witness["given"])
    for side in ("left ", "right"):
        printed = output.split(f"{side} = ")[1].split()[0]
        assert float(printed) == pytest.approx(float(witness["sides"][side.strip()]), rel=1e-10)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(project, encoding):
    text = json.dumps(json.loads((STORED / "certain.json").read_text()), indent=1)
    Path("saved.json").write_text(text, encoding=encoding, newline="\r\n")
    assert project.lemmacheck("replay", "saved.json")[0] == 0


def test_text_is_read_as_an_exact_number(project):
    barely = {"show": "a <= b", "a": "0.1000000000000000000000000000001", "b": "1/10"}
    assert project.lemmacheck("replay", edited(project, "scalar", barely))[0] == 0
    assert project.lemmacheck("replay", edited(project, "scalar", barely | {"a": 0.1}))[0] == 1


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("certain", {"setting": []}, "the conclusion holds"),
        ("certain", {"loss_steepness": 2}, "NOT MET      L_tilde <= 1"),
        ("certain", {"m": 11}, "m must be even"),
        ("certain", {"eta": -1}, "eta must be positive"),
        ("certain", {"sample.inputs": [[0] * 1]}, "Not confirmed"),
        ("exact-law", {"given": [], "show": "n <= 1", "sample.counts": [1.5]}, "sample.counts must be whole"),
        ("exact-law", {"log_inv_delta": 0.01}, "the conclusion holds"),
        ("sampled", {"sampling": {"seed": 0, "draws": 10, "failures": 10}}, "of 10 draws"),
        ("scalar", {"a": -1}, "not reached  b >= 0"),
        ("scalar", {"show": "a/(a - b) <= 0"}, "division by zero"),
    ],
)
def test_an_edit_that_removes_the_violation_is_not_confirmed(project, name, changes, cause):
    status, output = project.lemmacheck("replay", edited(project, name, changes))
    assert (status, cause in output) == (1, True), output


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("certain", {"format": 2}, "format 2"),
        ("certain", {"format": ...}, "not a witness"),
        ("certain", {"show": ...}, "'show' is missing"),
        ("certain", {"given": "eta <= 1"}, "'given' is of the wrong type"),
        ("certain", {"where": {"risk_sum": 3}}, "'where' must be text"),
        ("certain", {"domain": "run"}, "'run' is not a domain"),
        ("certain", {"setting": ["momentum=2"]}, "momentum is 2"),
        ("certain", {"setting": ["batch_size=1"]}, "sample.batches"),
        ("certain", {"show": "drfit <= 0"}, "Did you mean drift"),
        ("certain", {"show": "0 <= drift <= 0"}, "one comparison"),
        ("certain", {"show": "open('written', 'w') <= 0"}, "has no meaning in a formula"),
        ("certain", {"needs_checker": True}, "--checker"),
        ("certain", {"failure_probability": "delta"}, "needs 'sampling'"),
        ("certain", {"eta": ...}, "no parameter 'eta'"),
        ("certain", {"eta": "fast"}, "'eta' holds 'fast'"),
        ("certain", {"eta": float("nan")}, "'eta' holds nan"),
        ("certain", {"eta": True}, "'eta' holds True"),
        ("certain", {"eta": "1/0"}, "'eta' holds '1/0'"),
        ("certain", {"eta": "1e999999999"}, "'eta' holds"),
        ("certain", {"eta": [1, 2]}, "must be one number"),
        ("certain", {"net.rows": [[1], [1, 2]]}, "differ in length"),
        ("certain", {"sample.labels": [1] * 9}, "'sample.labels' has shape (9,)"),
        ("certain", {"sample.inputs": []}, "'sample.inputs' has shape (0,)"),
        ("certain", {"T": 10**9}, "T is over 100,000"),
        ("sampled", {"sampling": {"seed": 0, "draws": 10**12}}, "draws is over 100,000"),
        ("sampled", {"sampling": {"seed": -1, "draws": 10}}, "'seed'"),
        ("sampled", {"sampling": None}, "needs 'sampling'"),
        ("sampled", {"m": 10**12}, "is over 3,000,000"),
        ("sampled", {"m": 3}, "'m' must be even"),
    ],
)
def test_a_damaged_witness_names_the_cause(project, name, changes, cause):
    status, output = project.lemmacheck("replay", edited(project, name, changes))
    assert (status, cause in output, "edited.json" in output) == (2, True, True), output


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\x00\x81", b'{"format": 1, "cla', b"[" * 100_000])
def test_a_file_that_is_no_witness_is_refused(project, content):
    Path("other.json").write_bytes(content)
    status, output = project.lemmacheck("replay", "other.json")
    assert (status, "other.json" in output) == (2, True)


@pytest.mark.parametrize("name", ["certain", "exact-law", "sampled", "scalar"])
def test_no_single_edit_ends_in_a_traceback(project, name):
    witness = json.loads((STORED / f"{name}.json").read_text())
    few = {"sampling": {"seed": 0, "draws": 20}} if witness["sampling"] else {}
    for key in [*witness, *witness["instance"]]:
        for value in (..., None, 0, -1, "1e400", [], [[0]], {}):
            assert project.lemmacheck("replay", edited(project, name, few | {key: value}))[0] in (0, 1, 2)


def test_a_missing_or_broken_checker_is_named(project):
    project.write("broken.py", "1 / 0")
    for checker, cause in [("absent.py", "no such file"), ("broken.py", "ZeroDivisionError")]:
        status, output = project.lemmacheck("replay", STORED / "scalar.json", "--checker", checker)
        assert (status, cause in output) == (2, True)


@pytest.mark.parametrize(("path", "cause"), [("missing.json", "No such file"), (".", "Is a directory")])
def test_a_witness_that_cannot_be_opened_is_named(project, path, cause):
    message = f"Cannot open the witness {Path(path).absolute()}: {cause}"
    status, output = project.lemmacheck("replay", path)
    assert (status, message in output) == (2, True)
    for claim in (lemma_21.lemma, replace(lemma_21.lemma, up_to="1")):
        with pytest.raises(ValueError) as refusal:
            check(claim, witnesses=[path])
        assert message in str(refusal.value)


def test_a_committed_witness_is_tried_before_any_search(monkeypatch):
    monkeypatch.setattr(job.Search, "run", lambda *arguments, **options: None)
    stored = json.loads((STORED / "certain.json").read_text())
    result = check(lemma_21.lemma, setting=MOMENTUM, witnesses=sorted(STORED.glob("*.json")))
    assert result.verdict == "refuted"
    assert result.witnesses[0]["instance"] == stored["instance"]


def test_a_committed_witness_refutes_only_what_it_violates():
    options = {"witnesses": [STORED / "certain.json"], "effort": "quick"}
    assert check(lemma_21.lemma, **options).verdict == "proved"

    # Opposite labels on one input cancel, so on this data nothing moves.
    still = replace(MOMENTUM, data=Sample([[1.0], [1.0]], [1, -1]))
    assert (
        check(replace(lemma_21.lemma, show="drift <= risk_sum*eta/sqrt(m)"), setting=still, **options).verdict
        == "holds"
    )
