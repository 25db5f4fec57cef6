"""setuptools' build backend, with an editable install that type checkers can follow.

Three folders of the checkout install as lemmacheck.bounds, lemmacheck.network and lemmacheck.verification. For an
editable install setuptools does that with an import hook, which pyright and mypy do not run. So a folder of links is
put on the path as well. It is named as a package of stubs (PEP 561), which they read and Python does not import.
"""

from __future__ import annotations

import base64
import hashlib
import os
from pathlib import Path
from zipfile import ZipFile

from setuptools import build_meta
from setuptools.build_meta import (
    build_sdist,
    build_wheel,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

PARTS = ("bounds", "network", "verification")
STUBS = Path("build/types/lemmacheck-stubs")  # pip runs a backend in the checkout


def build_editable(
    wheel_directory: str,
    config_settings: dict[str, str | list[str] | None] | None = None,
    metadata_directory: str | None = None,
) -> str:
    name = build_meta.build_editable(wheel_directory, config_settings, metadata_directory)
    try:
        _link_parts()
    except OSError as error:  # Windows allows links only in developer mode, and the install works without them
        print(f"Type checkers will not find lemmacheck, since {STUBS} could not be made: {error}")
    else:
        _add_to_wheel(Path(wheel_directory, name), "lemmacheck-types.pth", os.fsencode(STUBS.parent.resolve()) + b"\n")
    return name


def _link_parts() -> None:
    STUBS.mkdir(parents=True, exist_ok=True)
    for part in PARTS:
        link = STUBS / part
        link.unlink(missing_ok=True)
        link.symlink_to(os.path.relpath(part, STUBS), target_is_directory=True)


def _add_to_wheel(wheel: Path, name: str, content: bytes) -> None:
    """A wheel lists each of its files in RECORD, which is how pip uninstalls them."""
    with ZipFile(wheel) as archive:
        files = {entry: archive.read(entry) for entry in archive.namelist()}
    record = next(entry for entry in files if entry.endswith(".dist-info/RECORD"))
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    files[record] += f"{name},sha256={digest},{len(content)}\n".encode()
    with ZipFile(wheel, "w") as archive:
        for entry, data in {name: content, **files}.items():
            archive.writestr(entry, data)
