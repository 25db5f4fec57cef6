"""Loads the file that a user names with --checker."""

from __future__ import annotations

import runpy
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmacheck.network import Activation, Loss
    from lemmacheck.verification.harness.claims.domain import Domain


def definitions(path: Path | None) -> list[object]:
    return [] if path is None else list(top_level(path).values())


def top_level(path: Path) -> dict[str, object]:
    """Run the file, as pytest does on importing it, and give what it defines at its top level."""
    if not path.is_file():
        raise ValueError(f"--checker {path}: no such file.")
    sys.path += [str(path.resolve().parent), str(Path.cwd())]
    try:
        return runpy.run_path(str(path.resolve()))
    except Exception as error:
        raise ValueError(f"--checker {path} cannot be imported: {type(error).__name__}: {error}") from error


def own_parts(values: list[object]) -> list[Loss | Activation]:
    """The user's losses and activations among the values, alone or inside a Setting."""
    from lemmacheck.network import Activation, Loss
    from lemmacheck.verification.models.setting import Setting

    inside = [part for value in values if isinstance(value, Setting) for part in value.own.values()]
    return inside + [value for value in values if isinstance(value, Loss | Activation)]


def own_domains(values: list[object]) -> list[Domain]:
    """The domains among the values, alone or as a claim's `over`."""
    from lemmacheck.bounds import Claim
    from lemmacheck.verification.harness.claims.domain import Domain

    candidates = [value.over if isinstance(value, Claim) else value for value in values]
    return [value for value in candidates if isinstance(value, Domain)]
