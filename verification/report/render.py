"""Fills the templates. Whatever one prints is escaped for its format, unless it is already `Markup`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report import escaping, graph, maths, notation, plots, wording

HERE = Path(__file__).parent
_TEX_SYNTAX: dict[str, Any] = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


def _unless_markup(escape: Callable[[object], str]) -> Callable[[object], str]:
    return lambda value: value if isinstance(value, Markup) else escape(value)


def _tex_formula(latex: str, text: str = "") -> Markup:
    return Markup(f"${latex}$" if maths.is_portable(latex) else rf"\texttt{{{escaping.tex(text or latex)}}}")


@cache
def _environment(suffix: str) -> Environment:
    options: dict[str, dict[str, Any]] = {
        ".html": {"autoescape": True},
        ".md": {"finalize": _unless_markup(escaping.markdown)},
        ".tex": {"finalize": _unless_markup(escaping.tex), **_TEX_SYNTAX},
    }
    environment = Environment(
        loader=FileSystemLoader([HERE / "templates", HERE / "assets"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        extensions=["jinja2.ext.do"],
        **options[suffix],
    )
    environment.filters |= {"label": wording.label, "figure": wording.figure, "counted": wording.counted}
    environment.tests["result"] = lambda row: isinstance(row, Result)
    formula = maths.mathml if suffix == ".html" else _tex_formula
    environment.globals.update(
        wording=wording, plots=plots, graph=graph, notation=notation, terms=maths.terms, formula=formula
    )
    return environment


def render(template: str, **context: Any) -> str:
    return _environment(Path(template).suffix).get_template(template).render(context)
