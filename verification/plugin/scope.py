"""Which checker files a pytest command covers, told without importing any of them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

import pytest

INSTALLED = Path(__file__).resolve().parents[1]


def is_paper_folder(path: Path) -> bool:
    """Whether `path` is lemmacheck's verification/, installed or in any checkout."""
    return os.path.isfile(path / "plugin" / "scope.py") and os.path.isfile(path / "harness" / "result.py")


def module_name(path: Path) -> str:
    """Of a file under INSTALLED."""
    return ".".join(["lemmacheck.verification", *path.relative_to(INSTALLED).with_suffix("").parts])


def is_checker_file(path: Path) -> bool:
    try:
        return re.search(rb"^ *def test\w*\([^)]*\bverify\b", path.read_bytes(), re.MULTILINE) is not None
    except OSError:
        return False


def shown(path: Path, config: pytest.Config) -> str:
    """`path` as the user would type it."""
    here = config.invocation_params.dir
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def arguments(config: pytest.Config) -> list[Path]:
    def locate(name: str) -> Path:
        try:
            spec = find_spec(name) if config.option.pyargs else None
        except (ImportError, ValueError, AttributeError):
            spec = None
        found = next(iter(spec.submodule_search_locations or [spec.origin or name])) if spec else name
        return Path(os.path.abspath(config.invocation_params.dir / found))

    return [locate(str(argument).partition("::")[0]) for argument in config.args]


def checker_files(folder: Path, config: pytest.Config) -> Iterator[Path]:
    def matches(name: str, option: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in config.getini(option))

    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in sorted(folders)
            if not matches(name, "norecursedirs")
            and not any(os.path.exists(Path(parent, name, sign)) for sign in ("pyvenv.cfg", "conda-meta"))
        ]
        yield from filter(is_checker_file, (Path(parent, name) for name in names if matches(name, "python_files")))


def filters_tests(config: pytest.Config) -> bool:
    return any(config.getoption(name, None) for name in ("lemma", "keyword", "markexpr", "deselect", "lf", "stepwise"))


def why_partial(config: pytest.Config) -> str:
    """Why the command gives only a partial report; empty if it covers its project.

    The project is lemmacheck's verification/ for a run that touches it. For any other it is the folder of pytest's
    configuration file, or else the current folder.
    """
    option, paths = config.option, arguments(config)
    if option.lemma_setting:
        return "the setting is changed"
    if option.lemma or config.getoption("lf", None) or any("::" in str(argument) for argument in config.args):
        return "only some checkers were selected"
    if not any(path.is_dir() for path in paths):
        return "single files were named"
    near = [folder for path in paths for folder in (path, *path.parents, path / "verification")]
    ignored = [config.invocation_params.dir / name for name in [*(option.ignore or ()), *(option.ignore_glob or ())]]
    here = config.invocation_params.dir
    home = config.rootpath if config.inipath else here if paths[0].is_relative_to(here) else paths[0]
    for file in checker_files(next(filter(is_paper_folder, near), home), config):
        skipped = any(fnmatch(str(part), os.path.abspath(rule)) for part in (file, *file.parents) for rule in ignored)
        if skipped or not any(file.is_relative_to(path) for path in paths):
            return f"{shown(file, config)} was left out"
    return ""
