"""Replaces our files in a folder that may also hold the user's. A manifest says which are ours."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

MANIFEST = "lemmacheck-files.txt"
LOCK = ".lemmacheck-lock"


def ours(folder: Path) -> set[str]:
    """The relative names of the files that lemmacheck wrote. None can lead out of the folder."""
    manifest = folder / MANIFEST
    lines = manifest.read_text(encoding="utf-8").splitlines() if manifest.is_file() else []
    return {name for name in lines if name and not Path(name).anchor and ".." not in Path(name).parts}


def publish(folder: Path, files: Mapping[str, bytes], keep: Collection[str] = ()) -> None:
    """Write `files` (relative name -> content), each atomically, and remove what we wrote before, except `keep`."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK):  # two runs at once write in turn
        earlier = ours(folder)
        changed = {name: content for name, content in files.items() if read(folder / name) != content}
        for name in sorted(changed.keys() - earlier):
            if os.path.lexists(folder / name):
                raise FileExistsError(
                    f"{folder / name} is in the way, and lemmacheck did not write it. "
                    "Move it, or choose another folder for the reports."
                )
        # Listed before they exist and until they are gone, so that a kill in between leaves no orphan.
        _write_manifest(folder, {*earlier, *files})
        remove(folder, earlier - files.keys() - set(keep))
        for name, content in changed.items():
            store(folder / name, content)
        _write_manifest(folder, {*files, *earlier.intersection(keep)})


def remove(folder: Path, names: Collection[str]) -> None:
    """Needs no free space on the disk."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / name).parent.rmdir()


def read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def store(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new, and never a part."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(".lemmacheck-draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_manifest(folder: Path, names: Collection[str]) -> None:
    store(folder / MANIFEST, "\n".join(sorted(names)).encode())
