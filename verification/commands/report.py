"""Rebuild a report's pages from its results.json, without rerunning anything."""

from __future__ import annotations

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, nargs="?", default=Path("reports"), help="results.json, or its folder")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where to write (default: beside results.json)")


def run(args: argparse.Namespace) -> int:
    from lemmacheck.verification.report.loading import load, results_file
    from lemmacheck.verification.report.site import write

    source = results_file(args.results)
    folder = args.out or source.parent
    write(load(source), folder, with_json=(folder / "results.json").resolve() != source.resolve())
    print(folder / "index.html")
    return 0
