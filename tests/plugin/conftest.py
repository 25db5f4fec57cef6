"""A user's project in a temporary folder, run by a real pytest. The harness is a stub that does as the title says."""

import json
import os
import signal
import subprocess
import sys
import textwrap

import pytest

STUB = """
import json, os, sys, time, types
from pathlib import Path
from lemmacheck.bounds import Claim, Listed, Source
from lemmacheck.verification.harness.result import Result

def check(claim, *, seed, effort, setting, witnesses, prover_seconds="unset", **fields):
    verdict = "refuted" if setting and claim.note == "fragile" else claim.title
    if verdict == "subtle":  # false, but only a stored witness shows it
        verdict = "refuted" if any(json.loads(path.read_text())["claim"] == claim.id for path in witnesses) else "holds"
    if verdict == "invalid":
        raise ValueError("Unknown symbol drfit. Did you mean drift?")
    if verdict == "crash":
        1 / 0
    if verdict == "die":
        os._exit(1)
    if verdict == "hang":
        Path("hanging").touch()
        time.sleep(60)
    seen = [seed, effort, [path.name for path in witnesses], os.getpid(), os.environ.get("OPENBLAS_NUM_THREADS")]
    Path("checked.log").open("a").write(f"{claim.id} {prover_seconds}\\n")
    found = [{"claim": claim.id, "values": {"m": str(seed)}}] if verdict == "refuted" else []
    return Result(claim.id, verdict, claim.title, f"Summary of {claim.id}.", witnesses=found, erratum=claim.erratum,
                  remarks=list(map(str, seen)), **fields)

def module(name, **content):
    sys.modules[name] = types.ModuleType(name)
    vars(sys.modules[name]).update(content)

module("lemmacheck.verification.models.checking", check=check)
STATEMENTS = [
    Claim("lemma-1", "holds"),
    Listed("definition-2", "A definition", "definition"),
    Claim("lemma-3", "holds", over="scalars"),
    Claim("lemma-4", "holds"),
]
PAPER = Source("paper", "The paper", STATEMENTS, prefixed=False)
module("lemmacheck.bounds.catalogue", STATEMENTS=STATEMENTS, SOURCES=[PAPER])
"""
HEADER = "import pytest\nfrom lemmacheck.bounds import Claim\nfrom lemmacheck.bounds.catalogue import STATEMENTS\n"


class Project:
    def __init__(self, root):
        self.root = root
        self.write("pytest.ini", "[pytest]\n")
        self.write("conftest.py", STUB)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(textwrap.dedent(text))

    def checker(self, name, source):
        self.write(name, HEADER + textwrap.dedent(source))

    def claims(self, name, **verdicts):
        tests = (f"def test_{key}(verify):\n    verify(Claim({key!r}, {value!r}))\n" for key, value in verdicts.items())
        self.checker(name, "\n".join(tests))

    def start(self, *arguments):
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "OPENBLAS_"))}
        command = [sys.executable, "-m", "pytest", "-p", "no:benchmark", "-p", "no:hypothesispytest", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        # A shell ignores SIGINT in its background jobs, and their children would inherit that.
        apart = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        return subprocess.Popen(command, cwd=self.root, env=environment, **apart, **pipes)

    def run(self, *arguments):
        process = self.start(*arguments)
        self.output = process.communicate(timeout=120)[0]
        print(self.output)
        return process.returncode

    def report(self, folder="reports"):
        return json.loads((self.root / folder / "results.json").read_text(), parse_constant=pytest.fail)

    def results(self, folder="reports"):
        return {result["id"]: result for result in self.report(folder)["results"]}

    def verdicts(self, folder="reports"):
        return {name: result["verdict"] for name, result in self.results(folder).items()}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def paper(project):
    """A project whose verification/ folder passes for lemmacheck's own."""
    for name in ("plugin/scope.py", "harness/result.py"):
        project.write(f"verification/{name}", "")
    return project
