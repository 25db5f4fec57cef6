"""A bracket in words, which say no more than was seen."""

from __future__ import annotations

from collections.abc import Mapping

from lemmacheck.verification.harness.result import Bracket


def _listed(values: list[float]) -> str:
    return f"{values[0]:g}" if len(values) == 1 else f"{len(values)} values from {min(values):g} to {max(values):g}"


def without_an_edge(verdicts: Mapping[float, str]) -> str:
    """Where no refuted value was found beside one that holds."""
    refuted, holding = ([value for value in verdicts if verdicts[value] == each] for each in ("refuted", "holds"))
    if holding:
        return (
            f"No value was refuted: a short search found no violation at {_listed(holding)}. "
            "The claim may not need this constant, or its counterexamples may be beyond the search."
        )
    if refuted:
        rest = " The others were not decided." * (len(refuted) < len(verdicts))
        return f"No value passes among those tried: it is refuted at {_listed(refuted)}.{rest}"
    return f"Nothing was decided at {_listed(list(verdicts))}. Check the claim itself, to see why."


def with_an_edge(found: Bracket, width: float, obstacle: str) -> str:
    """`width` is the one that was aimed at, and `obstacle` says what kept the bracket from it."""
    assert found.refuted_at is not None
    sentences = [f"It is refuted at {found.refuted_at:g}, and no value was found to pass."]
    if found.passes_at is not None:
        passes = "proved" if found.proved else "passes a full check"
        sentences = [f"It is refuted at {found.refuted_at:g}, and {passes} at {found.passes_at:g}."]
        sentences += ["That is evidence, not proof."] * (not found.proved)
    if obstacle:
        sentences.append(f"The bracket is not within {width:.0%}: {obstacle}" if found.passes_at else obstacle)
    sentences.append(f"Near there, a {found.stronger} value is the stronger claim.")
    sentences += [f"A guess at the best value: {found.guess}."] * bool(found.guess)
    sentences += ["It is false as written."] * found.refuted_as_written
    return " ".join(sentences)
