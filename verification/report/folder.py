"""Replaces our files in a folder that may also hold the user's. A manifest says which are ours."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

MANIFEST = "lemmacheck-files.txt"


def publish(folder: Path, files: Mapping[str, bytes], keep: Collection[str] = ()) -> None:
    """Write `files` (relative name -> content), each atomically, and remove what we wrote before, except `keep`."""
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        manifest = folder / MANIFEST
        lines = manifest.read_text(encoding="utf-8").splitlines() if manifest.exists() else []
        ours = {name for name in lines if name and not Path(name).anchor and ".." not in Path(name).parts}
        changed = {name: content for name, content in files.items() if _read(folder / name) != content}
        for name in sorted(changed.keys() - ours):
            if os.path.lexists(folder / name):
                raise FileExistsError(
                    f"{folder / name} is in the way, and lemmacheck did not write it. "
                    "Move it, or choose another folder for the reports."
                )
        # Listed before they exist and until they are gone, so that a kill in between leaves no orphan.
        _replace(manifest, "\n".join(sorted({*ours, *files})).encode())
        for name in ours - files.keys() - set(keep):
            (folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                (folder / name).parent.rmdir()
        for name, content in changed.items():
            _replace(folder / name, content)
        _replace(manifest, "\n".join(sorted({*files, *ours.intersection(keep)})).encode())


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(".lemmacheck-draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two runs at once write in turn, where the file system has locks."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
