"""The parts of a result that restate the claim, derived from the very trees that are checked."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lemmacheck.bounds import Claim, Free
from lemmacheck.bounds.formula import Comparison, names, parse_expression
from lemmacheck.bounds.printing import latex, latex_name, text
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.claims.reading import definitions, hypotheses
from lemmacheck.verification.harness.claims.rewriting import lookahead
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.result import Conclusion, HypothesisRow, Result, SymbolEntry

_EACH = {"j": "every neuron j", "i": "every example i"}


def _notation(claim: Claim, goal: Goal) -> dict[str, SymbolEntry]:
    entries = {name: SymbolEntry(name, symbol.latex, symbol.meaning) for name, symbol in goal.domain.symbols.items()}
    for name, entry in definitions(claim, goal.domain).items():
        entries[name] = SymbolEntry(name, entry.latex or latex_name(name), entry.meaning)
    for name, free in claim.free.items():
        free = free if isinstance(free, Free) else Free(free)
        entries[name] = SymbolEntry(name, free.latex or latex_name(name), free.meaning or "any positive number")
    return entries


def _quantifier(claim: Claim, goals: Sequence[Goal]) -> str:
    axes = {axis for goal in goals for axis in goal.axes(goal.conclusion)}
    ahead = all(lookahead(goal.conclusion) for goal in goals)
    steps = "every step but the last" if ahead else f"every {goals[0].domain.steps}"
    each = [{"t": steps, **_EACH}[axis] for axis in "tij" if axis in axes]
    parts = [
        f"with probability at least {claim.probability}" if claim.probability else "",
        f"for {' and '.join(each)}" + " at once" * bool(claim.probability) if each else "",
        "up to a constant factor" + f" times {claim.up_to}" * (claim.up_to != "1") if claim.up_to else "",
    ]
    return ", ".join(filter(None, parts))


def restate(claim: Claim, goals: Sequence[Goal]) -> Result:
    """A result with everything that needs no run, and the verdict not-run."""
    first = goals[0]
    notation = _notation(claim, first)
    written = {name: entry.latex for name, entry in notation.items()}

    def typeset(comparison: Comparison) -> str:
        return latex(comparison, written)

    rows = []
    for hypothesis in hypotheses(claim, first.domain, first.setting):
        parts = [part.comparison for part in first.given if part.hypothesis == hypothesis]
        if hypothesis.known == "construction" and hypothesis.words:
            parts = []
        words = hypothesis.words
        name = "" if hypothesis.name == hypothesis.formula else hypothesis.name
        for part in parts:
            known = "construction" if first.expand_comparison(part) in first.solved else hypothesis.known
            rows.append(HypothesisRow(name, known, words, text(part), typeset(part)))
            words = ""
        rows += [] if parts else [HypothesisRow(name, hypothesis.known, words)]

    shown = [part.comparison for part in first.given if any(row.text == text(part.comparison) for row in rows)]
    used = names(*(goal.show for goal in goals), *shown, *([parse_expression(claim.up_to)] if claim.up_to else []))
    for name in used:  # grows as it is read
        if name in first.where:
            spelt_out = notation[name].latex.startswith(r"\sum")
            notation[name].definition = "" if spelt_out else latex(first.where[name], written)
            used += [inner for inner in names(first.where[name]) if inner not in used]
    symbols = [notation[name] for name in used if name in notation]
    for entry in symbols:
        entry.latex = entry.latex.replace("#(1)", "x").replace("#1", "x").replace("#2", "y").replace("#3", "z")

    conclusions = [Conclusion(goal.name, text(goal.show), typeset(goal.show)) for goal in goals]
    for conclusion, goal in zip(conclusions, goals, strict=True):
        if claim.up_to:
            conclusion.latex = r" \lesssim ".join(latex(side, written) for side in goal.show.sides)
    return Result(
        claim.id,
        "not-run",
        claim.title or claim.id,
        domain=first.domain.about,
        quantifier=_quantifier(claim, goals),
        conclusions=conclusions,
        symbols=symbols,
        hypotheses=rows,
        part_of=claim.part_of,
        uses=[claim.uses] if isinstance(claim.uses, str) else list(claim.uses),
        erratum=claim.erratum,
        weight=claim.weight,
        same_error=claim.same_error,
        repairs=claim.repairs,
        printed=claim.printed and not claim.repairs,
        note=claim.note,
    )


def row_of(result: Result, condition: Condition) -> HypothesisRow:
    by_text = [row for row in result.hypotheses if row.text == text(condition.comparison)]
    return (by_text or [row for row in result.hypotheses if row.name == condition.hypothesis.name])[0]


def sides(scope: Scope, comparison: Comparison) -> tuple[float, float]:
    """Left and right, at the index where the first instance has least room."""
    left, right, gap = np.broadcast_arrays(
        *scope.aligned(comparison, comparison.left, comparison.right), scope.gap(comparison)
    )
    place = gap[0].argmin() if gap.size else None
    return (np.nan, np.nan) if place is None else (float(left[0].flat[place]), float(right[0].flat[place]))


def measure_hypotheses(result: Result, goal: Goal, scope: Scope, featured: str) -> None:
    """Fill in the table, and mark as binding the inequalities with no room, and the one with the least."""
    result.featured, room = featured, {}
    for part in goal.given:
        row = row_of(result, part)
        if row.text:
            left, right = sides(scope, goal.expand_comparison(part.comparison))
            row.left, row.right = (value if np.isfinite(value) else None for value in (left, right))
            if part.comparison.op not in ("==", "!=") and row.known == "measured" and left * right > 0:
                room[id(row)] = np.log(right / left) * (1 if part.comparison.op[0] == "<" else -1) * np.sign(left)
    least = min((value for value in room.values() if value > 1e-6), default=0)
    for row in result.hypotheses:
        row.binds = bool(room.get(id(row), np.inf) <= max(least, 1e-6))
