"""The parts of a result that restate the claim, derived from the very trees that are checked."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from lemmacheck.bounds.formula import Comparison, parse_expression
from lemmacheck.bounds.printing import latex, latex_name, text
from lemmacheck.verification.harness.claims.axioms import ARGUMENT, NO_AXIOMS, Axioms
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.claims.reading import Reading, names_through
from lemmacheck.verification.harness.claims.rewriting import lookahead
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.result import Conclusion, HypothesisRow, Result, SymbolEntry

_NO_ROOM = 1e-6  # in the logarithm of the ratio of a hypothesis's sides


def restate(reading: Reading) -> Result:
    """A result with everything that needs no run, and the verdict not-run."""
    claim, notation = reading.claim, _notation(reading)
    written = {name: entry.latex for name, entry in notation.items()}
    rows = _hypothesis_rows(reading, written)
    changed = {term.latex: term for term in reading.setting.terms}
    return Result(
        claim.id,
        "not-run",
        claim.title or claim.id,
        domain=reading.domain.about,
        quantifier=_quantifier(reading),
        conclusions=[_conclusion(goal, written, bool(claim.up_to)) for goal in reading.goals],
        symbols=_symbols_used(reading, notation, {row.text for row in rows}),
        hypotheses=rows,
        setting=reading.setting.options,
        terms=[changed.get(term.latex, term) for term in reading.domain.terms],
        kinds=dict(reading.domain.kinds),
        part_of=claim.part_of,
        uses=claim.rests_on,
        cites=[cited.id for cited in claim.cited],
        erratum=claim.erratum,
        weight=claim.weight,
        same_error=claim.same_error,
        repairs=claim.repairs,
        printed=claim.printed and not claim.repairs,
        note=claim.note,
    )


def written_in_latex(reading: Reading) -> dict[str, str]:
    """Every name that the claim or its proof may use. A function has a template in #1, #2, ..."""
    axioms = _axioms(reading)
    sums = {name: rf"\sum_{{{name[-1]}}} #(1)" for name in axioms.sums if name.startswith("sum")}
    indexed = {name: f"{{{latex_name(name)}}}_{{{indices}}}" for name, indices in axioms.coordinates.items()}
    return sums | indexed | dict(axioms.latex) | {name: entry.latex for name, entry in _notation(reading).items()}


def _axioms(reading: Reading) -> Axioms:
    return reading.domain.axioms(reading.setting) if reading.domain.axioms else NO_AXIOMS


def definitions_in(reading: Reading) -> dict[str, str]:
    """The formula of each symbol that proofs can write out."""
    own = {name for name, symbol in reading.domain.symbols.items() if symbol.custom and not reading.domain.custom}
    return {name: meaning.formula for name, meaning in _axioms(reading).meanings.items() if name not in own}


def _equation(name: str, formula: str, reading: Reading) -> str:
    symbol = reading.domain.symbols.get(name)
    return f"{name}({ARGUMENT}) == {formula}" if symbol and symbol.arguments else f"{name} == {formula}"


def _trusted_formulas(axioms: Axioms, reading: Reading) -> list[str]:
    """A definition is given at one point, and is the same at the others."""
    steps = [f"{at}({name}) == {to}" for at in ("first", "next") for name, to in getattr(axioms, at).items()]
    defined = [_equation(name, each.formula, reading) for name, each in axioms.meanings.items() if name == each.label]
    return [*steps, *axioms.facts.values(), *defined]


def add_vocabulary(result: Result, reading: Reading) -> None:
    """What a page needs to typeset the texts of a finished result, and to show what its proof cites."""
    reasons = {reason.split(" of ", 1)[-1] for line in result.proof for reason in line.reasons}
    reasons |= {reason for line in result.proof for reason in line.reasons}
    defined = definitions_in(reading) | {name: entry.formula for name, entry in reading.definitions.items()}
    for name, formula in defined.items():
        if name in reasons:
            result.unfolded[name] = _equation(name, formula, reading)
    result.unfolded |= {name: formula for name, formula in _axioms(reading).facts.items() if name in reasons}
    result.axioms = _trusted_formulas(_axioms(reading), reading) if result.proof else []
    words = set(re.findall(r"\w+", repr(result)))
    result.notation = {name: shown for name, shown in written_in_latex(reading).items() if name in words}


def _notation(reading: Reading) -> dict[str, SymbolEntry]:
    entries = {name: SymbolEntry(name, symbol.latex, symbol.meaning) for name, symbol in reading.domain.symbols.items()}
    for name, entry in reading.definitions.items():
        entries[name] = SymbolEntry(name, entry.latex or latex_name(name), entry.meaning)
    for name, free in reading.free.items():
        entries[name] = SymbolEntry(name, free.latex or latex_name(name), free.meaning or "any positive number")
    return entries


def _quantifier(reading: Reading) -> str:
    claim, domain = reading.claim, reading.domain
    axes = {axis for goal in reading.goals for axis in goal.axes(goal.conclusion)}
    ahead = all(lookahead(goal.conclusion) for goal in reading.goals)
    every = {size.index: f"every {size.each} {size.index}" for size in domain.sizes.values()}
    every["t"] = "every step but the last" if ahead else f"every {domain.steps}"
    parts = [f"with probability at least {claim.probability}"] if claim.probability else []
    if axes:
        ranges = " and ".join(every[axis] for axis in "tij" if axis in axes)
        parts.append(f"for {ranges} at once" if claim.probability else f"for {ranges}")
    if claim.up_to:
        parts.append("up to a constant factor" + ("" if claim.up_to == "1" else f" times {claim.up_to}"))
    return ", ".join(parts)


def _hypothesis_rows(reading: Reading, written: Mapping[str, str]) -> list[HypothesisRow]:
    """One for each comparison. What holds by construction is told in its words, if it has any."""
    goal, rows = reading.goals[0], []
    for hypothesis in reading.hypotheses:
        name = "" if hypothesis.name == hypothesis.formula else hypothesis.name
        if not hypothesis.formula or (hypothesis.known == "construction" and hypothesis.words):
            rows.append(HypothesisRow(name, hypothesis.known, hypothesis.words))
            continue
        parts = [part.comparison for part in goal.given if part.hypothesis == hypothesis]
        for index, part in enumerate(parts):
            known = "construction" if goal.expand_comparison(part) in goal.solved else hypothesis.known
            rows.append(HypothesisRow(name, known, "" if index else hypothesis.words, text(part), latex(part, written)))
    return rows


def _conclusion(goal: Goal, written: Mapping[str, str], hides_constant: bool) -> Conclusion:
    if hides_constant:
        return Conclusion(goal.name, text(goal.show), r" \lesssim ".join(latex(s, written) for s in goal.show.sides))
    return Conclusion(goal.name, text(goal.show), latex(goal.show, written))


def _symbols_used(reading: Reading, notation: Mapping[str, SymbolEntry], shown: set[str]) -> list[SymbolEntry]:
    goal, written = reading.goals[0], {name: entry.latex for name, entry in notation.items()}
    comparisons = [each.show for each in reading.goals]
    comparisons += [part.comparison for part in goal.given if text(part.comparison) in shown]
    nodes = [side for part in comparisons for side in (part.left, part.right)]
    nodes += [parse_expression(reading.claim.up_to)] if reading.claim.up_to else []
    entries = [notation[name] for name in names_through(nodes, goal.where) if name in notation]
    for entry in entries:
        spelt_out = entry.latex.startswith(r"\sum")
        entry.formula = text(goal.where[entry.name]) if entry.name in goal.where else ""
        if entry.name in goal.where and not spelt_out:
            entry.definition = latex(goal.where[entry.name], written)
        several = "#2" in entry.latex or "#(2)" in entry.latex
        for number, letter in enumerate("xyz" if several else [r"{\cdot}"], 1):
            entry.latex = entry.latex.replace(f"#({number})", letter).replace(f"#{number}", letter)
    return entries


def row_of(result: Result, condition: Condition) -> HypothesisRow:
    by_text = [row for row in result.hypotheses if row.text == text(condition.comparison)]
    by_name = [row for row in result.hypotheses if row.name == condition.hypothesis.name]
    return (by_text or by_name)[0]


def sides(scope: Scope, comparison: Comparison) -> tuple[float, float]:
    """Left and right, at the index where the first instance has least room."""
    left, right, gap = np.broadcast_arrays(
        *scope.aligned(comparison, comparison.left, comparison.right), scope.gap(comparison)
    )
    if not gap.size:
        return np.nan, np.nan
    place = gap[0].argmin()
    return float(left[0].flat[place]), float(right[0].flat[place])


def measure_hypotheses(result: Result, goal: Goal, scope: Scope, featured: str) -> None:
    """Fill in the table, and mark the inequalities with no room, and the one with the least."""
    result.featured, rooms = featured, []
    for part in goal.given:
        row, relation = row_of(result, part), part.comparison.op
        if row.text and not part.comparison.is_logical:
            left, right = sides(scope, goal.expand_comparison(part.comparison))
            row.left, row.right = (value if np.isfinite(value) else None for value in (left, right))
            if relation not in ("==", "!=") and row.known == "measured" and left * right > 0:
                rooms.append((row, np.log(right / left) * np.sign(left) * (1 if relation[0] == "<" else -1)))
    least = min((room for _, room in rooms if room > _NO_ROOM), default=_NO_ROOM)
    for row, room in rooms:
        row.least_room = bool(room <= least)
