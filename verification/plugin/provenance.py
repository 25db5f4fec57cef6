"""What it takes to reproduce a run."""

from __future__ import annotations

import platform
import shlex
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata

import pytest

from lemmacheck.verification.plugin.verifier import SETTING
from lemmacheck.verification.report.document import RunRecord

PACKAGES = ("lemmacheck", "numpy", "scipy", "sympy", "z3-solver", "python-flint", "hypothesis", "pytest")
GIT_SECONDS = 5  # a slow file system costs the commit's name, and not the run


def command_line(config: pytest.Config) -> str:
    return shlex.join(["pytest", *map(str, config.invocation_params.args)])


def _commit(config: pytest.Config) -> str:
    command = ["git", "--no-optional-locks", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        done = subprocess.run(command, cwd=config.rootpath, capture_output=True, text=True, timeout=GIT_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.strip()


def describe(config: pytest.Config) -> RunRecord:
    versions = {"python": platform.python_version()}
    for name in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return RunRecord(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        finished=False,
        seed=config.option.lemma_seed,
        effort=config.option.lemma_effort,
        setting=str(config.stash.get(SETTING, "")),
        command=command_line(config),
        commit=_commit(config),
        versions=versions,
    )
