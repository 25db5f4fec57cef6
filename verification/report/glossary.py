"""What the notation page defines: the report's own words, and the symbols of each domain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from lemmacheck.bounds import Term
from lemmacheck.verification.harness.result import Result, SymbolEntry

_COMMON = 0.2  # the share of statements that name a common symbol
WORDS = {
    "instance": "One choice of everything that a statement is about, such as a network, a sample, a loss and a step "
    "size. Only those that meet every hypothesis count.",
    "search": "It varies instances so as to bring the left side of a bound as near to its right side as it can, from "
    "tiny sizes up to those that a verdict names as covered.",
    "counterexample": "An instance that meets every hypothesis and on which the conclusion fails. Its file is called a "
    "witness.",
    "ball arithmetic": "Arithmetic with a rigorous bound on every rounding error. A second implementation recomputes "
    "each counterexample in it.",
    "tightness": "The largest ratio of a left side to its bound that the search found, for each conclusion. At 1 no "
    "smaller factor on the whole bound would do, though one of its terms may still be too large. "
    "A small figure means a loose bound, or a search that missed the worst case. "
    "Where the sides have signs it is the share of the error term that is used, and for a probability the share of "
    "the bound that all but the allowed draws stay within.",
    "at rest": "A run whose left side stays at its first value. A bound can be tight there and say nothing about the "
    "algorithm. Its tightness is then given in motion: the largest share that a run uses of the room between that "
    "first value and the bound.",
    "step": "A numbered equation or a sentence of a proof, checked as a statement of its own.",
    "repair": "A statement of ours that mends a false one with a small change.",
    "core": "A statement of ours: a result with its random events taken as hypotheses, so that no probability is "
    "left. A proved core leaves the probability of those events unproved.",
    "added": "Not printed in the source, as a repair or a core is. It counts neither for nor against the source.",
    "gap": "A step that does not follow as written, where no counterexample is claimed.",
    "error of the argument": "A step or a statement that is wrong in substance, though the result may survive it.",
    "slip": "A forgotten range or a misprint, which changes no result.",
    "rests on": "A result rests on the steps of its proof, on the results that these use, and so on. It keeps its own "
    "verdict when one of them is refuted or has a gap, and is then marked △.",
    "binds": "The search refutes the statement once this hypothesis is loosened by a quarter.",
    "least room": "Marks each hypothesis that is met with equality, and the one with the least room among the "
    "others, on the instance where they were measured. It may still be far stricter than it need be.",
    "needed": "Without this hypothesis the search refutes the statement. A weaker one may do.",
    "by construction": "Every instance is built to meet this hypothesis. One that is measured is computed on each "
    "instance, and one that is assumed is not checked.",
    "altered statement": "The statement made stronger by one small change, also called a mutant. If the search "
    "refutes it, the check would have noticed such a mistake. One that survives is true, or was missed.",
    "control": "A false statement near a rate: a faster rate, or the same rate for a larger left side. The test of "
    "the rate counts only if it rejects the control on the same runs.",
    "full-size run": "A run of ordinary size that the checker builds, beside the instances of the search.",
    "flips": "How often a neuron's input changed its sign in a run.",
    "kink": "The point 0, where the slope of the ReLU jumps.",
    "splitting": "A way to estimate a tiny probability, as a product of larger conditional ones.",
    "trusted": "A fact that a proof uses and that is not itself proved here.",
}


@dataclass
class Vocabulary:
    """Of the domains that are written in the same letters."""

    terms: list[Term]
    results: list[Result] = field(default_factory=list)

    @property
    def domains(self) -> list[str]:
        """The most used first."""
        return [domain for domain, _ in Counter(result.domain for result in self.results).most_common()]

    @property
    def common(self) -> list[SymbolEntry]:
        """The symbols that many of the statements name. With no letters to lead the page, all of them."""
        uses = Counter((entry.latex, entry.definition) for result in self.results for entry in result.symbols)
        least = _COMMON * len(self.results) if self.terms else 0
        return [entry for entry in self.symbols if uses[entry.latex, entry.definition] >= least]

    @property
    def symbols(self) -> list[SymbolEntry]:
        """Each with a meaning, once. Statements may define one letter in several ways."""
        found = {(entry.latex, entry.definition): entry for result in self.results for entry in result.symbols}
        return sorted((entry for entry in found.values() if entry.meaning), key=lambda entry: entry.name.lower())


def vocabularies(results: Iterable[Result]) -> list[Vocabulary]:
    """A setting may give a letter another meaning, which only the pages of its own results show."""
    found: dict[object, Vocabulary] = {}
    results = list(results)
    for result in [result for result in results if not result.setting] or results:
        if result.terms or any(entry.meaning for entry in result.symbols):
            found.setdefault(tuple(result.terms) or result.domain, Vocabulary(result.terms)).results.append(result)
    return sorted(found.values(), key=lambda vocabulary: -len(vocabulary.results))


def kinds(results: Iterable[Result]) -> dict[str, str]:
    return {kind: meaning for result in results for kind, meaning in result.kinds.items()}
