"""Fills the templates. Whatever one prints is escaped for its format, unless it is already `Markup`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report import escaping, graph, maths, notation, plots, tex, wording
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.tally import Row, is_added

HERE = Path(__file__).parent


def _unless_markup(escape: Callable[[object], str]) -> Callable[[object], str]:
    return lambda value: value if isinstance(value, Markup) else escape(value)


@pass_context
def _label(context: Context, row: Row) -> str:
    outline: Outline = context["outline"]
    return outline.label(row)


@cache
def _environment(suffix: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([HERE / "templates", HERE / "assets"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        extensions=["jinja2.ext.do"],
        autoescape=suffix == ".html",
    )
    environment.filters |= {"label": _label, "figure": wording.figure, "counted": wording.counted}
    environment.tests["result"] = lambda row: isinstance(row, Result)
    environment.tests["added"] = is_added
    formula = maths.mathml if suffix == ".html" else tex.formula
    environment.globals.update(
        wording=wording, plots=plots, graph=graph, notation=notation, terms=maths.terms, formula=formula
    )
    if suffix == ".md":
        return environment.overlay(finalize=_unless_markup(escaping.markdown))
    if suffix == ".tex":  # braces belong to TeX
        return environment.overlay("<%", "%>", "<<", ">>", "<#", "#>", finalize=_unless_markup(escaping.tex))
    return environment


def render(template: str, outline: Outline, **context: object) -> str:
    return _environment(Path(template).suffix).get_template(template).render(context, outline=outline)
