"""Loads the file that a user names with --checker."""

from __future__ import annotations

import runpy
import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmacheck.verification.harness.claims.domain import Domain
    from lemmacheck.verification.models.setting import Part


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


def own_parts(values: list[object]) -> list[Part]:
    """The parts of a setting that the user wrote: alone, inside a Setting, or in a claim's `under`."""
    from lemmacheck.bounds import Claim
    from lemmacheck.verification.models.setting import Part, Setting

    inside = [part for value in values if isinstance(value, Setting) for part in value.own.values()]
    stated = [value.under for value in values if isinstance(value, Claim) and isinstance(value.under, list | tuple)]
    return [value for value in chain(inside, values, *stated) if isinstance(value, Part)]


def own_domains(values: list[object]) -> list[Domain]:
    """The domains among the values, alone or as a claim's `over`."""
    from lemmacheck.bounds import Claim
    from lemmacheck.verification.harness.claims.domain import Domain

    candidates = [value.over if isinstance(value, Claim) else value for value in values]
    return [value for value in candidates if isinstance(value, Domain)]
