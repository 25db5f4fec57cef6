"""Every file of a report folder."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lemmacheck.verification.harness.result import Result, Witness
from lemmacheck.verification.report import plots, wording
from lemmacheck.verification.report.document import Report, dumps, plain, typed
from lemmacheck.verification.report.folder import publish
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.render import HERE, render
from lemmacheck.verification.report.typography import polish


def write(report: Report, folder: Path, shown: str = "", with_json: bool = True) -> None:
    """Replay commands call the folder `shown`. Without `with_json`, its results.json stays as it is."""
    report = typed(Report, plain(report))  # a copy, and just what results.json will rebuild
    files = {"results.json": dumps(report).encode()} if with_json else {}
    polish(report)
    files |= {name: text.encode() for name, text in _texts(Outline(report), Path(shown or folder))}
    files |= {f"assets/{path.name}": path.read_bytes() for path in (HERE / "assets").iterdir()}
    publish(folder, files, keep=["results.json"])


def _replay(folder: Path, result: Result, name: str, witness: Witness) -> str:
    checker = ["--checker", result.checker] if witness.get("needs_checker") else []
    return shlex.join(["lemmacheck", "replay", (folder / name).as_posix(), *checker])


def _texts(outline: Outline, folder: Path) -> Iterator[tuple[str, str]]:
    replay = partial(_replay, folder)
    for name in ("index.html", "summary.md", "checklist.md", "appendix.tex"):
        yield name, render(name, outline=outline, replay=replay, declared=False)
    for result in outline.results:
        yield f"{result.id}.html", render("page.html", outline=outline, replay=replay, result=result)
        mutants = [(wording.mutant_file(result, i), m.witness) for i, m in enumerate(result.mutants, 1) if m.witness]
        for name, witness in [*wording.witness_files(result), *mutants]:
            yield name, json.dumps(witness, indent=1, allow_nan=False) + "\n"
        for position, plot in enumerate(result.plots, 1):
            yield wording.plot_file(result, position), plots.table(plot)
