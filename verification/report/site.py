"""Every file of a report folder."""

from __future__ import annotations

import hashlib
import json
import shlex
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from lemmacheck.verification.harness.result import PASSING, Result, Witness
from lemmacheck.verification.report import plots, wording
from lemmacheck.verification.report.document import Report, dumps, plain, restore
from lemmacheck.verification.report.folder import ours, publish, read, remove, store
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.render import HERE, render


def write(
    report: Report,
    folder: Path,
    shown: str = "",
    *,
    with_json: bool = True,
    given: Collection[Path] = (),
    tidy: bool = False,
) -> None:
    """Replay commands call the folder `shown`. Without `with_json`, its results.json stays as it is.

    `given` are the stored witnesses that the run was given, as resolved paths. None of them is lost. Other
    witnesses that the report no longer has are removed only with `tidy`, by the run that knows all that it was given.
    """
    report = restore(Report, plain(report))  # a copy, and just what results.json will rebuild
    files = {"results.json": dumps(report).encode()} if with_json else {}
    files |= {name: text.encode() for name, text in _texts(Outline(report), Path(shown or folder))}
    files |= {f"assets/{path.name}": path.read_bytes() for path in (HERE / "assets").iterdir()}

    witnesses = _witnesses(folder)
    in_use = {name for name in witnesses if (folder / name).resolve() in given}
    for name in in_use & files.keys():
        _copy_aside(folder / name, unless=files[name])
    outdated = _outdated(witnesses, report) - in_use if tidy else set()
    publish(folder, files, keep={"results.json", *(witnesses - outdated)})


def retract(folder: Path) -> None:
    """Remove a report that can no longer be kept true. Its witnesses stay, since each carries its own statement."""
    remove(folder, ours(folder) - _witnesses(folder))


def _witnesses(folder: Path) -> set[str]:
    return {name for name in ours(folder) if name.startswith(f"{wording.WITNESSES}/")}


def _outdated(witnesses: set[str], report: Report) -> set[str]:
    """A checker that has not had its turn may still ask for a witness. Those of decided claims can go."""
    if not report.run.finished:
        return set()
    decided = {result.id for result in report.results if result.verdict in (*PASSING, "refuted")}
    if not report.run.partial and len(decided) == len(report.results):
        return witnesses
    return {name for name in witnesses if wording.claim_of_file(name) in decided}


def _copy_aside(path: Path, unless: bytes) -> None:
    """The copy is not in the manifest, so it is the user's from now on."""
    content = read(path)
    if content is not None and content != unless:
        store(path.with_stem(f"{path.stem}@kept-{hashlib.sha256(content).hexdigest()[:8]}"), content)


def _replay(folder: Path, result: Result, name: str, witness: Witness) -> str:
    checker = ["--checker", result.checker] if witness.get("needs_checker") else []
    return shlex.join(["lemmacheck", "replay", (folder / name).as_posix(), *checker])


def _texts(outline: Outline, folder: Path) -> Iterator[tuple[str, str]]:
    replay = partial(_replay, folder)
    for name in ("index.html", "summary.md", "checklist.md", "appendix.tex"):
        yield name, render(name, outline=outline, replay=replay, declared=False)
    for name in ("checklist", "notation"):
        yield outline.page(name), render(f"{name}.html", outline=outline)
    for result in outline.results:
        yield f"{result.id}.html", render("page.html", outline=outline, replay=replay, result=result)
        witnesses = wording.witness_files(result)
        for position, mutant in enumerate(result.mutants, 1):
            if mutant.witness:
                witnesses.append((wording.mutant_file(result, position), mutant.witness))
        for name, witness in witnesses:
            yield name, json.dumps(witness, indent=1, allow_nan=False) + "\n"
        for position, plot in enumerate(result.plots, 1):
            yield wording.plot_file(result, position), plots.table(plot)
