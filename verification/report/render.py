"""Fills the templates. Whatever one prints is escaped for its format, unless it is already `Markup`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report import escaping, glossary, graph, maths, plots, tex, wording
from lemmacheck.verification.report.citations import citation
from lemmacheck.verification.report.notation import Notation, Piece, terms_in
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.standing import Standing
from lemmacheck.verification.report.tally import Row, is_added
from lemmacheck.verification.report.typography import signs

HERE = Path(__file__).parent
_HYPHENATED = re.compile(r"(\w[\w.]*-[\w.-]*\w)")


def _unless_markup(escape: Callable[[object], str]) -> Callable[[object], str]:
    return lambda value: value if isinstance(value, Markup) else escape(value)


@pass_context
def _label(context: Context, row: Row) -> str:
    outline: Outline = context["outline"]
    return outline.label(row)


@pass_context
def _maths(context: Context, text: object, row: Row | None = None, code: bool = False) -> str:
    """A sentence of the report's own, with its formulas typeset in the notation of `row`."""
    outline: Outline = context["outline"]
    known = outline.notation(row) if row else Notation([])
    return _typeset(context, known.code(str(text)) if code else known.sentence(str(text)))


@pass_context
def _signs(context: Context, text: str, row: Row | None = None) -> str:
    """The same for what a person has typed, such as the meaning of a symbol."""
    outline: Outline = context["outline"]
    return _typeset(context, (outline.notation(row) if row else Notation([])).words(text))


@pass_context
def _prose(context: Context, text: str, row: Row) -> str:
    """An author's words stay as they are, unless their source asks for signs."""
    outline: Outline = context["outline"]
    return _signs(context, text, row) if outline.has_signs(row) else text


@pass_context
def _plain(context: Context, text: str, row: Row) -> str:
    """The same where no formula can be typeset, as in a tooltip."""
    outline: Outline = context["outline"]
    return signs(text) if outline.has_signs(row) else text


@pass_context
def _typeset(context: Context, pieces: Iterable[Piece], linking: bool = True) -> str:
    suffix = Path(context.name or "").suffix
    if suffix == ".html":
        words = partial(_linked, context) if linking else str
        return Markup().join(maths.mathml(*piece) if piece.latex else words(piece.text) for piece in pieces)
    if suffix == ".tex":
        return Markup("".join(tex.formula(*piece) if piece.latex else tex.words(piece.text) for piece in pieces))
    return "".join(signs(piece.text) for piece in pieces)


def _linked(context: Context, words: str) -> Markup:
    """An id such as eq-5.26-repaired becomes a link, under the name that its source cites it by."""
    outline: Outline = context["outline"]
    link = Markup('<a href="{}">{}</a>')
    return Markup().join(
        link.format(outline.href(row), outline.label(row)) if "-" in part and (row := outline.rows.get(part)) else part
        for part in _HYPHENATED.split(words)
    )


@pass_context
def _summary(context: Context, result: Result) -> str:
    """A failure's remedy may quote code."""
    if result.status == "FAIL" and result.verdict != "refuted":
        return result.summary
    return _maths(context, result.summary, result)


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
    environment.filters |= {
        "maths": _maths,
        "signs": _signs,
        "prose": _prose,
        "plain": _plain,
        "typeset": _typeset,
        "summary": _summary,
    }
    environment.tests["result"] = environment.filters["is_result"] = lambda row: isinstance(row, Result)
    environment.tests["added"] = is_added
    formula = maths.mathml if suffix == ".html" else tex.formula
    environment.globals.update(wording=wording, plots=plots, graph=graph, glossary=glossary, Standing=Standing)
    environment.globals.update(formula=formula, terms=maths.terms, terms_in=terms_in, citation=citation)
    if suffix == ".md":
        return environment.overlay(finalize=_unless_markup(escaping.markdown))
    if suffix == ".tex":  # braces belong to TeX
        return environment.overlay("<%", "%>", "<<", ">>", "<#", "#>", finalize=_unless_markup(escaping.tex))
    return environment


def render(template: str, outline: Outline, **context: object) -> str:
    return _environment(Path(template).suffix).get_template(template).render(context, outline=outline)
