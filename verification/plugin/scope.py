"""Which checker files a pytest command covers, told without importing any of them."""

from __future__ import annotations

import os
import re
from argparse import Namespace
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cached_property
from glob import glob
from importlib.util import find_spec
from pathlib import Path

import pytest

INSTALLED = Path(__file__).resolve().parents[1]
_CHECKER = re.compile(rb"^ *def \w+\([^)]*\b(verify|lemma_verifier)\b", re.MULTILINE)
_FILTERS = ("lemma", "lemma_list", "keyword", "markexpr", "deselect", "lf", "stepwise")
_DRY_RUNS = (
    *("help", "version", "markers", "cacheshow", "lemma_list"),
    *("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test"),
)


def is_paper_folder(path: Path) -> bool:
    """Whether `path` is lemmacheck's verification/, installed or in any checkout."""
    return os.path.isfile(path / "plugin" / "scope.py") and os.path.isfile(path / "harness" / "result.py")


def module_name(path: Path) -> str:
    """Of a file under INSTALLED."""
    return ".".join(["lemmacheck.verification", *path.relative_to(INSTALLED).with_suffix("").parts])


def is_checker_file(path: Path) -> bool:
    """For a file that pytest leaves out or cannot import, of which there is only the text."""
    try:
        return _CHECKER.search(path.read_bytes()) is not None
    except OSError:
        return False


def shown(path: Path, config: pytest.Config) -> str:
    """`path` as the user would type it."""
    here = config.invocation_params.dir
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


class Command:
    """A pytest command line. `options` are those parsed so far, where a conftest.py has cut the parsing short."""

    def __init__(self, config: pytest.Config, options: Namespace | None = None) -> None:
        self.config, self.here = config, config.invocation_params.dir
        self.options = options or config.option
        self.arguments = [str(argument) for argument in (self._early_arguments() if options else config.args)]
        self.reports: Path = self.here / self.options.lemma_reports

    def _early_arguments(self) -> list[str]:
        """As pytest would have chosen them."""
        patterns = self.config.getini("testpaths") if self.here == self.config.rootpath else []
        configured = [path for pattern in patterns for path in glob(pattern, recursive=True)]
        return self.options.file_or_dir or configured or [str(self.here)]

    def _has(self, *names: str) -> bool:
        return any(getattr(self.options, name, None) for name in names)

    @property
    def filters_tests(self) -> bool:
        return self._has(*_FILTERS)

    @property
    def is_dry_run(self) -> bool:
        return self._has(*_DRY_RUNS)

    @cached_property
    def paths(self) -> list[Path]:
        return [self._locate(argument.partition("::")[0]) for argument in self.arguments]

    def _locate(self, name: str) -> Path:
        try:
            spec = find_spec(name) if self.options.pyargs else None
        except (ImportError, ValueError, AttributeError):
            spec = None
        if spec:
            name = next(iter(spec.submodule_search_locations or [spec.origin or name]))
        return self.absolute(name)

    def absolute(self, name: str) -> Path:
        return Path(os.path.abspath(self.here / name))

    def covers(self, file: Path) -> bool:
        """Whether pytest would collect `file`, which need no longer exist."""
        rules = [str(self.absolute(rule)) for rule in (*(self.options.ignore or ()), *(self.options.ignore_glob or ()))]
        if any(fnmatch(str(part), rule) for part in (file, *file.parents) for rule in rules):
            return False
        for path in self.paths:
            between = [folder for folder in file.parents if folder != path and folder.is_relative_to(path)]
            if file.is_relative_to(path) and not any(map(self._is_never_entered, between)):
                return True
        return False

    def _is_never_entered(self, folder: Path) -> bool:
        is_environment = any(os.path.exists(folder / sign) for sign in ("pyvenv.cfg", "conda-meta"))
        return is_environment or self._matches(folder.name, "norecursedirs")

    def _matches(self, name: str, setting: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.config.getini(setting))

    def _left_out(self, project: Path) -> Iterator[Path]:
        for parent, folders, names in os.walk(project):
            folders[:] = [name for name in sorted(folders) if not self._is_never_entered(Path(parent, name))]
            files = [Path(parent, name) for name in sorted(names) if self._matches(name, "python_files")]
            yield from (file for file in files if not self.covers(file) and is_checker_file(file))

    @cached_property
    def _paper_folder(self) -> Path | None:
        near = [folder for path in self.paths for folder in (path, *path.parents, path / "verification")]
        return next(filter(is_paper_folder, near), None)

    @property
    def _home(self) -> Path:
        """The folder of pytest's configuration file, or else the current folder."""
        if self.config.inipath:
            return self.config.rootpath
        first = self.paths[0]
        if first.is_relative_to(self.here):
            return self.here
        return first if first.is_dir() else first.parent

    @property
    def _collects_whole_files(self) -> bool:
        return not self._has("lf") and not any("::" in argument for argument in self.arguments)

    @cached_property
    def why_partial(self) -> str:
        """Why the command gives only a partial report; empty if it covers its project.

        The project is lemmacheck's verification/ for a run that touches it, and the home folder for any other.
        """
        if self.options.lemma_setting:
            return "the setting is changed"
        if self.options.lemma or not self._collects_whole_files:
            return "only some checkers were selected"
        if not any(path.is_dir() for path in self.paths):
            return "single files were named"
        file = next(self._left_out(self._paper_folder or self._home), None)
        return f"{shown(file, self.config)} was left out" if file else ""

    @property
    def collects_every_checker(self) -> bool:
        """Of every project that it touches. Only then can an id be said to exist nowhere."""
        paper = self._paper_folder
        projects = [paper] if paper else []
        if not paper or not all(path.is_relative_to(paper) for path in self.paths):
            projects.append(self._home)
        return self._collects_whole_files and not any(any(self._left_out(project)) for project in projects)
