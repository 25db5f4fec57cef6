"""The plugin on the real harness and the real catalogue."""

import json
import subprocess
import sys
from pathlib import Path

from lemmacheck.bounds.catalogue import SOURCES, STATEMENTS
from lemmacheck.verification import Claim, check
from lemmacheck.verification.harness.evidence.describe import restate
from lemmacheck.verification.models.checking import understand
from lemmacheck.verification.report.document import is_valid_id
from lemmacheck.verification.report.tex import is_portable

ROOT = Path(__file__).parents[2]


def command(*words, cwd):
    program = "import sys; from lemmacheck.verification.commands.main import main; sys.exit(main())"
    return subprocess.run([sys.executable, "-c", program, *words], cwd=cwd, capture_output=True, text=True)


def test_checklist_md_is_current():
    done = command("checklist", "--check", cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_checklist_lists_the_catalogue_and_notices_a_new_checker(paper):
    paper.write("conftest.py", "")
    paper.checker("verification/test_a.py", "mine = Claim('mine', show='m > 0')\ndef test_it(verify): verify(mine)")
    assert command("checklist", "--check", cwd=paper.root).returncode == 1
    paper.checker(
        "verification/test_b.py", "import lemmacheck.bounds.paper.lemma_28 as it\ndef test_it(verify): verify(it.lemma)"
    )
    assert command("checklist", cwd=paper.root).returncode == 0
    lines = (paper.root / "CHECKLIST.md").read_text(encoding="utf-8").splitlines()
    rows = {line.split("|")[1].strip(" *↳"): line for line in lines if line.startswith("| ")}
    assert rows.keys() >= {statement.id for statement in SOURCES[0].statements}
    assert "| holds | [test_a.py]" in rows["mine"]
    assert "| proved | [test_b.py]" in rows["lemma-28"]
    assert "not yet checked" in rows["lemma-21"]


def test_the_catalogue_has_usable_ids_and_no_dangling_one():
    ids = [statement.id for statement in STATEMENTS]
    assert len({name.lower() for name in ids}) == len(ids)
    assert all(map(is_valid_id, ids))
    cited = {name for s in STATEMENTS for name in (s.part_of, getattr(s, "repairs", ""), *getattr(s, "uses", ()))}
    assert cited - {"", *ids} == set()


def test_every_formula_of_the_catalogue_typesets():
    results = [restate(understand(claim)) for claim in STATEMENTS if isinstance(claim, Claim)]
    formulas = {row.latex for result in results for row in (*result.conclusions, *result.hypotheses, *result.symbols)}
    formulas |= {symbol.definition for result in results for symbol in result.symbols}
    assert [latex for latex in formulas if latex and not is_portable(latex)] == []


def test_the_installed_suite_runs_beside_a_users_own_verification_package(project):
    project.write("conftest.py", "")
    project.write("verification/__init__.py", "")
    project.checker(
        "verification/test_mine.py",
        "def test_it(verify): verify(Claim('mine', over='scalars', show='2*a*b <= a**2 + b**2'))",
    )
    selection = ["--lemma=lemma-28", "--lemma=mine", "--lemma-effort=quick"]
    assert project.run("--pyargs", "lemmacheck.verification", "verification", *selection) == 0
    assert project.verdicts("reports/partial") == {"lemma-28": "proved", "mine": "proved"}


def test_a_result_displays_typeset_and_prints_briefly():
    result = check(Claim("wrong", "<i>", over="scalars", show="a/2 <= a"), effort="quick")
    assert repr(result).startswith("FAIL wrong (refuted): ")
    assert "\n" not in repr(result)
    page = result._repr_html_()
    assert "<mfrac>" in page
    assert "&lt;i&gt;" in page


def test_the_provers_time_limit_reaches_the_prover(project):
    project.write("conftest.py", "")
    claim = "Claim('mine', over='scalars', given=['x > 0'], show='log(1 + x) >= x/(1 + x)')"
    project.checker("test_a.py", f"def test_it(verify): verify({claim})")
    assert project.run("--lemma-effort=quick") == 0
    assert project.verdicts() == {"mine": "proved"}
    project.run("--lemma-effort=quick", "--lemma-prover-seconds=1e-6")
    assert project.verdicts() == {"mine": "holds"}


def test_a_type_checker_flags_a_misspelt_keyword_of_verify(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "from lemmacheck.verification import Claim, Verifier\n"
        "def test_it(verify: Verifier) -> None:\n"
        "    verify(Claim('a'), certificate='x**2')\n"
        "    verify(Claim('a'), certficate='x**2')\n"
    )
    checker = [sys.executable, "-m", "basedpyright", "--pythonpath", sys.executable, "--outputjson", "test_a.py"]
    found = json.loads(subprocess.run(checker, cwd=tmp_path, capture_output=True).stdout)["generalDiagnostics"]
    errors = [entry for entry in found if entry["severity"] == "error"]
    assert [(entry["range"]["start"]["line"], entry["rule"]) for entry in errors] == [(3, "reportCallIssue")]
