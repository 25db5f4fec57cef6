"""Each way to install gives a package that runs, and that a type checker can follow."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PARTS = ("bounds", "network", "verification")

# The lines that a type checker must flag end in a comment.
USERS_FILE = """\
from lemmacheck.bounds import assumption_1
from lemmacheck.network import logistic
from lemmacheck.verification import Claim, Setting, check
from lemmacheck.verification import chek  # reportAttributeAccessIssue
from lemmacheck.verification.test_added import added
from lemmacheck.verification.test_absent import absent  # reportMissingImports

claim = Claim("mine", show="risk >= 0", without=[assumption_1])
Claim("mine", shows="risk >= 0")  # reportCallIssue
check(claim, effort="quick", setting=Setting(loss=logistic)).verdict
check(claim, efort="quick")  # reportCallIssue
check(claim).verdikt  # reportAttributeAccessIssue
"""


def pip(*words, python=sys.executable):
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *words, "--quiet"], check=True)


def pyright_errors(folder, python):
    """basedpyright is pyright with its own Node.js, so it downloads nothing."""
    command = [sys.executable, "-m", "basedpyright", "--outputjson", "--pythonpath", python]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    assert report["summary"]["filesAnalyzed"]
    return [entry for entry in report["generalDiagnostics"] if entry["severity"] == "error"]


@pytest.fixture
def source(tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "reports", "*.egg-info", "tests")
    return shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


def test_wheel_runs_beside_a_users_own_modules(tmp_path, source, project):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, source], check=True)  # by way of the sdist
    site = tmp_path / "site"
    pip("install", "--no-deps", "--target", site, *tmp_path.glob("*.whl"))
    written = (path for part in PARTS for path in (source / part).rglob("*") if "__pycache__" not in path.parts)
    assert [path for path in written if not (site / "lemmacheck" / path.relative_to(source)).exists()] == []

    for name in ("network.py", "bounds.py"):
        (project / name).write_text("raise ImportError('a module of the user')")
    command = [sys.executable, "-m", "pytest", "--pyargs", "lemmacheck.verification", "--lemma", "lemma-28", "-v"]
    run = subprocess.run(
        command, cwd=project, env={**os.environ, "PYTHONPATH": str(site)}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
    results = json.loads((project / "reports/partial/results.json").read_text(encoding="utf-8"))["results"]
    assert [(result["id"], result["verdict"]) for result in results] == [("lemma-28", "proved")]


def test_an_editable_install_is_typed_in_a_users_project_and_sees_new_files(tmp_path, source, project):
    venv.create(tmp_path / "environment")
    python = shutil.which("python", path=tmp_path / "environment" / Path(sys.executable).parent.name)
    pip("install", "--no-deps", "--editable", source, python=python)
    (source / "verification/test_added.py").write_text("added = __file__")

    (project / "mine.py").write_text(USERS_FILE)
    flagged = [(entry["range"]["start"]["line"], entry["rule"]) for entry in pyright_errors(project, python)]
    lines = enumerate(USERS_FILE.splitlines())
    assert flagged == [(number, line.partition("  # ")[2]) for number, line in lines if "  # " in line]

    shutil.rmtree(source / "build")  # only type checkers need it
    program = "from lemmacheck.verification.test_added import added; print(added)"
    printed = subprocess.check_output([python, "-c", program], cwd=project, text=True)
    assert Path(printed.strip()) == source / "verification/test_added.py"

    pip("uninstall", "--yes", "lemmacheck", python=python)
    assert list((tmp_path / "environment").rglob("*lemmacheck*")) == []


def test_pyright_resolves_every_import_of_the_checkout():
    unresolved = [
        f"{entry['file']}: {entry['message']}"
        for entry in pyright_errors(ROOT, sys.executable)
        if entry.get("rule") == "reportMissingImports" or "unknown import symbol" in entry["message"]
    ]
    assert unresolved == [], "Mend these imports, or install again with: pip install -e '.[test]'"
