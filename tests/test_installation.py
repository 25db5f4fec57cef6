"""The wheel, installed away from the checkout, runs the main job."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_wheel_runs_beside_a_users_own_modules(tmp_path):
    source, site, project = tmp_path / "source", tmp_path / "site", tmp_path / "project"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "reports", "*.egg-info", "tests"))
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, source], check=True)
    shipped = {path.relative_to(site / "lemmacheck") for path in (site / "lemmacheck").rglob("*") if path.is_file()}
    written = {
        path.relative_to(ROOT) for part in ("bounds", "network", "verification") for path in (ROOT / part).rglob("*")
    }
    assert {path for path in written - shipped if (ROOT / path).is_file() and "__pycache__" not in path.parts} == set()

    project.mkdir()
    for name in ("network.py", "bounds.py"):
        (project / name).write_text("raise ImportError('a module of the user')")
    command = [sys.executable, "-m", "pytest", "--pyargs", "lemmacheck.verification", "--lemma", "lemma-28", "-v"]
    run = subprocess.run(
        command, cwd=project, env={**os.environ, "PYTHONPATH": str(site)}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
    results = json.loads((project / "reports/partial/results.json").read_text(encoding="utf-8"))["results"]
    assert [(result["id"], result["verdict"]) for result in results] == [("lemma-28", "proved")]
