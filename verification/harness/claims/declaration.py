"""Reads the fields of a Claim as a user may have typed them. Each comes out in one form, or is refused."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from numbers import Real
from typing import TypeVar, cast, get_args

from lemmacheck.bounds.claim import Binomial, Claim, Definition, Free, Hypothesis, Known, Weight
from lemmacheck.bounds.formula import FormulaError, parse
from lemmacheck.bounds.proof import At, Induction, Line, Schwarz, Step, Therefore, citations, reasons_in

Entry = TypeVar("Entry")


def tidied(claim: Claim) -> Claim:
    """A single entry may stand for a list of one, and a number for its text."""
    if not isinstance(claim, Claim):
        raise ValueError(f"Got {claim!r:.60}; pass a Claim(id, title, given=..., show=...).")
    if claim.law is not None and not isinstance(claim.law, Binomial):
        raise ValueError(f"`law` is {claim.law!r:.60}; pass a Binomial(symbol, trials, p).")
    if claim.weight not in get_args(Weight):
        raise ValueError(f"`weight` is {claim.weight!r:.60}; choose one of {', '.join(get_args(Weight)[1:])}.")
    for name in ("title", "part_of", "erratum", "same_error", "repairs", "note"):
        if not isinstance(getattr(claim, name), str):
            raise ValueError(f"`{name}` is {getattr(claim, name)!r:.60}; pass text.")
    return replace(
        claim,
        given=[_hypothesis(entry) for entry in _listed("given", claim.given, "['eta <= 1/L']", str, Hypothesis)],
        without=_listed("without", claim.without, "[assumption_1]", str, Hypothesis),
        integers=_listed("integers", claim.integers, "['t']", str),
        under=_listed("under", claim.under, "['momentum=0.5']", object),
        random=_listed("random", claim.random, "['init', 'sample']", str),
        uses=_listed("uses", claim.uses, "['lemma-21']", str),
        halves=_listed("halves", claim.halves, "[core, event]", Claim),
        proof=_proof(claim.proof),
        where={name: _definition(name, entry) for name, entry in _named("where", claim.where, "{'c': '3'}").items()},
        free={name: _free(name, entry) for name, entry in _free_names(claim.free).items()},
        trivial={
            name: _text(f"trivial[{name!r}]", bound)
            for name, bound in _named("trivial", claim.trivial, "{'mean risk': 'ell(0)'}").items()
        },
        probability=_text("probability", claim.probability),
        up_to=_text("up_to", claim.up_to),
        error=_text("error", claim.error),
        law=claim.law and _law(claim.law),
    )


def conclusions(claim: Claim) -> list[tuple[str, str]]:
    """Each formula of `show` with its name, which may be empty."""
    if isinstance(claim.show, Mapping):
        shown = list(_named("show", claim.show, "{'drift': 'drift <= 1'}").items())
    else:
        shown = [("", formula) for formula in _listed("show", claim.show, "['drift <= 1']", str)]
    if not shown or not all(isinstance(formula, str) and formula.strip() for _, formula in shown):
        raise ValueError(f"{claim.id} has no conclusion. Give it one as text, such as show='drift <= 1'.")
    return [(name, str(formula)) for name, formula in shown]


def _listed(field: str, value: object, example: str, *kinds: type[Entry]) -> list[Entry]:
    entries = list(value) if isinstance(value, list | tuple) else [value]
    for entry in entries:
        if not isinstance(entry, kinds):
            raise ValueError(f"`{field}` holds {entry!r:.60}. Write a list such as {field}={example}.")
    return cast(list[Entry], entries)


def _proof(value: Sequence[Step]) -> Sequence[Step]:
    """A list is returned as the same object, by which a claim knows an inherited proof."""
    steps: list[Step] = _listed("proof", value, "[Line(name, formula, *reasons)]", str, Line, Induction, Therefore)
    for step in steps:
        if isinstance(step, Induction):
            _proof(step.step)
        if isinstance(step, Line | Induction) and not (isinstance(step.name, str) and isinstance(step.formula, str)):
            raise ValueError(f"A line of a proof starts with its name and its formula, as text. Got {step!r:.80}.")
    for reason in reasons_in(steps):
        if isinstance(reason, At | Schwarz) and not all(isinstance(part, str) for part in vars(reason).values()):
            raise ValueError(f"A proof cites {reason!r:.80}. Write each of its arguments as text.")
    for use in citations(steps):
        if not isinstance(use.claim, Claim) or not all(isinstance(formula, str) for _, formula in use.values):
            raise ValueError(f"A proof cites {use.claim!r:.60}. A reason is text, a Claim, or Use(claim, a='formula').")
    return value if isinstance(value, list | tuple) else steps


def _named(field: str, value: object, example: str) -> Mapping[str, object]:
    if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value):
        raise ValueError(f"`{field}` is {value!r:.60}. Write a dictionary such as {field}={example}.")
    return value


def _text(field: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | Real | Fraction):
        raise ValueError(f"`{field}` is {value!r:.60}. Write a formula as text, or a number.")
    return str(value)


def _hypothesis(entry: str | Hypothesis | object) -> Hypothesis:
    if not isinstance(entry, Hypothesis):
        if not str(entry).strip():
            raise ValueError("`given` holds an empty formula. Remove it.")
        return Hypothesis(str(entry), str(entry))
    if not all(isinstance(part, str) for part in (entry.name, entry.formula, entry.words)):
        raise ValueError(f"{entry!r:.80} must be made of text. Join several formulas with 'and'.")
    if entry.known not in get_args(Known):
        raise ValueError(f"{entry.name} has known={entry.known!r}; choose one of {', '.join(get_args(Known))}.")
    if not (entry.formula or entry.words) and _is_formula(entry.name):
        raise ValueError(f"Hypothesis({entry.name!r}) has only a name, so it binds nothing. Pass the text alone.")
    return entry


def _is_formula(words: str) -> bool:
    try:
        return bool(parse(words))
    except FormulaError:
        return False


def _definition(name: str, entry: object) -> Definition:
    if isinstance(entry, Definition):
        return replace(entry, formula=_text(f"where[{name!r}]", entry.formula))
    return Definition(_text(f"where[{name!r}]", entry))


def _free_names(value: object) -> Mapping[str, object]:
    if isinstance(value, Mapping):
        return _named("free", value, "{'c': '1'}")
    return dict.fromkeys(_listed("free", value, "['c']", str), Free())


def _free(name: str, entry: object) -> Free:
    if isinstance(entry, Free):
        return replace(entry, near=_text(f"free[{name!r}]", entry.near))
    return Free(_text(f"free[{name!r}]", entry))


def _law(law: Binomial) -> Binomial:
    symbol, trials, p, times, copies = (
        _text(f"law.{name}", getattr(law, name)) for name in ("symbol", "trials", "p", "times", "copies")
    )
    return Binomial(symbol, trials, p, times, copies, law.centred)
