import subprocess
import sys
import textwrap

import pytest

from lemmacheck.verification.commands.main import main
from lemmacheck.verification.models.shallow import measured as custom


@pytest.fixture(autouse=True)
def forget_measured_quantities(monkeypatch):
    """They are registered for the life of a process, and would reach other tests."""
    monkeypatch.setattr(custom, "_MEASUREMENTS", {})


class Project:
    """An empty folder outside the checkout, which is the current one."""

    def __init__(self, root, capsys):
        self.root, self.capsys = root, capsys

    def write(self, name, text):
        (self.root / name).write_text(textwrap.dedent(text), encoding="utf-8")
        return self.root / name

    def lemmacheck(self, *words):
        """The exit status, and all that was printed."""
        self.capsys.readouterr()
        status = main([str(word) for word in words])
        return status, "".join(self.capsys.readouterr())

    def command(self, module, *words):
        """The module's main function, in a process of its own."""
        return [sys.executable, "-c", f"from {module} import main; raise SystemExit(main())", *words]

    def run(self, module, *words):
        done = subprocess.run(self.command(module, *words), capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def pytest(self, *words):
        unused = [f"-pno:{plugin}" for plugin in ("benchmark", "hypothesispytest", "xdist")]
        return self.run("pytest", "--lemma-effort", "quick", *unused, *words)


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return Project(tmp_path, capsys)
