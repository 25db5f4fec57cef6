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
from lemmacheck.verification.report.document import Run

PACKAGES = ("lemmacheck", "numpy", "scipy", "sympy", "z3-solver", "python-flint", "hypothesis", "pytest")


def describe(config: pytest.Config) -> Run:
    versions, commit = {"python": platform.python_version()}, ""
    for name in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    with suppress(OSError, subprocess.SubprocessError):
        command = ["git", "--no-optional-locks", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
        commit = subprocess.run(command, cwd=config.rootpath, capture_output=True, text=True, timeout=5).stdout.strip()
    return Run(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        finished=False,
        seed=config.option.lemma_seed,
        effort=config.option.lemma_effort,
        setting=str(config.stash.get(SETTING, "")),
        command=shlex.join(["pytest", *map(str, config.invocation_params.args)]),
        commit=commit,
        versions=versions,
    )
