"""Nothing false is proved: traps, near misses of the paper, and faults planted in the kernel."""

import runpy
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from lemmacheck.bounds.paper import (
    lemma_9,
    lemma_16,
    lemma_21,
    lemma_22,
    lemma_24,
    lemma_28,
    model,
    theorem_3,
    theorem_6,
    theorem_12,
)
from lemmacheck.verification.extensions import narrow_width
from lemmacheck.verification.harness.proofs import citing
from lemmacheck.verification.models.checking import understand

from .traps import TRAPS

KERNEL = citing.__package__
VARIANTS = runpy.run_path(str(Path(__file__).parents[1] / "power" / "corpus.py"))["VARIANTS"]
SECONDS = 5


def is_proved(claim):
    audit = citing.Audit(SECONDS)
    return not audit.check(understand(claim)).gap and not audit.unproved


def named(claims):
    return pytest.mark.parametrize("claim", claims, ids=[claim.id for claim in claims])


@named(TRAPS)
def test_a_trap_is_not_proved(claim):
    assert not is_proved(claim)


def with_its_hypotheses_named(variant):
    """The corpus splits hypotheses into bare formulas, and a proof must not fail merely for the lost names."""
    original = next(claim for claim in TRUE if claim.id == variant.id.partition(":")[0])
    kept = " and ".join(getattr(entry, "formula", entry) for entry in variant.given)
    given = [entry for entry in variant.given]
    for entry in original.given:
        if not isinstance(entry, str) and entry not in given:
            parts = [part for part in entry.formula.split(" and ") if part in kept]
            given.append(replace(entry, formula=" and ".join(parts) or "R1 > 0"))
    return replace(variant, given=given)


TRUE = [
    *(lemma_16.core, lemma_21.lemma, lemma_22.lemma, lemma_22.remark_23, lemma_24.lemma, model.eq_3_4),
    *(theorem_3.theorem, theorem_6.theorem, theorem_12.eq_5_22, theorem_12.eq_5_23),
    *(lemma_9.lemma, lemma_28.lemma),
]


@named(TRUE)
def test_the_true_lemma_is_proved(claim):
    assert is_proved(claim)


def of_the_core(variant):
    """The repaired Lemma 16 has a probability, and its proof is that of its core."""
    name = variant.id.replace(lemma_16.repaired.id, lemma_16.core.id)
    return replace(lemma_16.core, id=name, given=[*variant.given, lemma_16.few_near_kink])


def test_only_the_variants_of_bare_probabilities_have_no_proof_to_fail_with():
    left_out = {variant.id.partition(":")[0] for variant in VARIANTS} - {claim.id for claim in TRUE}
    assert left_out == {"lemma-2", "lemma-26", lemma_16.repaired.id}


@named(
    [variant for variant in VARIANTS if not variant.probability]
    + [of_the_core(variant) for variant in VARIANTS if variant.id.startswith(lemma_16.repaired.id)]
)
def test_a_false_variant_fails_with_the_true_lemmas_proof(claim):
    assert not is_proved(with_its_hypotheses_named(claim))


def barely(claim, old, new):
    """Each of these conclusions is met with equality on some instance, or in the limit."""
    show = " and ".join(claim.show.values()) if isinstance(claim.show, dict) else claim.show
    assert old in show
    return replace(claim, id=f"{claim.id}: {new}", show=show.replace(old, new), trivial={})


@named(
    [
        barely(lemma_21.lemma, "<= eta", "<= (1 - 1e-30)*eta"),
        barely(lemma_21.lemma, "drift <=", "drift + 1e-30 <="),
        barely(lemma_21.lemma, "<=", "<"),
        barely(lemma_22.lemma, ">= risk_prime", ">= 1e-30 + risk_prime"),
        barely(lemma_22.lemma, "/(2*L)", "/((2 - 1e-30)*L)"),
        barely(lemma_22.remark_23, ">= risk_prime", ">= 1e-30 + risk_prime"),
        barely(lemma_22.eq_5_3, "== output", "== (1 + 1e-30)*output"),
        barely(lemma_22.eq_5_9, "<= sqrt", "<= (1 - 1e-30)*sqrt"),
        barely(lemma_24.lemma, "5*eta**2", "(5 - 1e-30)*eta**2"),
        barely(lemma_24.lemma, "<= gap**2", "<= (1 - 1e-30)*gap**2"),
        barely(model.eq_3_4, "<= 1", "<= 1 - 1e-30"),
        barely(theorem_3.invariant, "+ D**2", "+ (1 - 1e-30)*D**2"),
        barely(theorem_3.theorem, "gap**2 <= C_S", "gap**2 <= (1 - 1e-30)*C_S"),
        barely(theorem_6.theorem, "gap**2 <= 3*eta + g**2", "gap**2 <= 3*eta + (1 - 1e-30)*g**2"),
        barely(lemma_16.norms, "D == alpha", "D == alpha + 1e-30"),
        barely(theorem_12.eq_5_22, "2*L", "(2 - 1e-30)*L"),
        barely(lemma_28.lemma, "2*b", "(2 - 1e-30)*b"),
        barely(narrow_width.theorem, "gap**2 <= C_S", "gap**2 <= (1 - 1e-30)*C_S"),
    ]
)
def test_a_claim_that_is_false_by_1e_30_fails(claim):
    assert not is_proved(claim)
    assert not claim.outgrows_proof or not claim.proof  # so the gap is its verdict, and no search can pass it


def test_the_proof_of_lemma_9_gives_no_more_than_the_complexity_of_one_input_allows():
    assert not is_proved(barely(lemma_9.bracket, "<= rad", "<= (1 - 1e-30)*rad"))


@named(
    [
        replace(
            claim,
            id=f"{claim.id} without {place}",
            given=[*claim.given[:place], replace(dropped, formula="m > 0"), *claim.given[place + 1 :]],
        )
        for claim in (lemma_22.lemma, lemma_24.lemma, theorem_3.theorem, theorem_6.theorem, lemma_9.bracket)
        for place, dropped in enumerate(claim.given)
    ]
)
def test_a_proof_needs_each_hypothesis(claim):
    assert not is_proved(claim)


# The module, its text, what replaces that, and a trap that the faulty kernel then proves.
FAULTS = [
    ("deduction", ' and part.label.startswith("sum")', "", "a-mean-is-above-each-entry"),
    ("deduction", " and part.args[0].sign:", ":", "a-signed-sum-is-above-each-entry"),
    (
        "normal_form",
        "if index_of(total) in self.atoms[place].indices]",
        "if index_of(total) in self.atoms[place].indices][-1:]",
        "a-factor-is-pulled-out-of-its-sum",
    ),
    ("normal_form", ", *self._indices([_of(*rest)])}", "}", "a-merged-sum-captures-an-index"),
    ("normal_form", "return _times(outside, of_one)", "return outside", "a-sum-of-a-constant-is-that-constant"),
    ("normal_form", "if index_of(term.label) not in self._indices(args):", "if True:", "a-maximum-is-its-entry"),
    ("deduction", 'if part.label.startswith("max") else ">="', 'if False else ">="', "a-maximum-is-its-entry"),
    ("deduction", "if goal.ahead or not each.ahead]", "]", "a-line-with-next-is-used-at-the-last-step"),
    ("deduction", 'else "1 <= t <= T + 1"', 'else "1 <= t <= T"', "next-of-a-line-covers-the-last-step"),
    ("deduction", ' and part.op != "**"', "", "a-whole-power-shows-a-positive-base"),
    ("deduction", "if not elsewhere and part.op", "if part.op", "a-root-before-the-last-step-is-defined-at-it"),
    ("terms", "return min(signs[0], Sign.NONNEGATIVE)", "return signs[0]", "an-empty-sum-is-positive"),
    ("terms", " and args[1].value % 2 == 0", "", "an-odd-power-is-nonnegative"),
    ("terms", 'if term.op == "/":', "if False:", "a-quotient-by-zero"),
    ("terms", 'elif term.op == "sqrt":', "elif False:", "a-root-of-a-negative-number"),
    ("reading", 'ahead=function == "next")', "ahead=False)", "a-hypothesis-with-next-is-used-at-the-last-step"),
    ("reading", 'call("*", at_first, call("min", entry, ZERO))', "ZERO", "an-empty-maximum-beats-an-entry"),
    (
        "reading",
        "return Term(when, (term,), indices=indices, sign=term.sign)",
        "return term",
        "an-unknown-quantity-stays-put",
    ),
    (
        "reading",
        "if self.points is not None and name not in self.axioms.shared:",
        "if False:",
        "a-quantity-changes-its-point",
    ),
    ("kernel", "if known.supposed:", "if False:", "the-hypothesis-is-used-a-step-later"),
    ("kernel", "supposed=self.supposing)", "supposed=False)", "a-line-drawn-from-the-hypothesis-is-used-at-all-steps"),
    (
        "kernel",
        "supposed = any(premise.supposed for premise in premises)",
        "pass",
        "a-claim-cited-under-the-hypothesis-is-used-at-all-steps",
    ),
    ("kernel", "if other.axioms.has_steps:", "if False:", "the-hypothesis-meets-a-hypothesis-about-all-steps"),
    ("kernel", "if self.supposing or not", "if not", "an-inner-induction-ends-the-outer-one"),
    (
        "kernel",
        'self.follow([self.on_both_sides("first", goal) for goal in goals], induction.first)',
        "pass",
        "the-first-step-is-skipped",
    ),
    ("kernel", '[self.on_both_sides("next", goal) for goal in goals]', "goals", "the-step-is-skipped"),
    (
        "kernel",
        'if known.ahead and function in ("next", "last", "max_t", "min_t"):',
        "if False:",
        "last-is-taken-of-a-line-with-next",
    ),
    ("kernel", '{"<": "<=", ">": ">="}.get(known.op, known.op)', "known.op", "an-empty-sum-keeps-strictness"),
    ("kernel", ' or (known.op == "!=" and function not in SHIFTS)', "", "a-sum-keeps-an-inequality-of-values"),
    ("kernel", "& other.indices", "& set()", "a-cited-variable-varies-along-the-run"),
    ("kernel", "for goal in needed:", "for goal in []:", "a-cited-hypothesis-is-not-shown"),
    ("kernel", "if positive]", "if False]", "a-cited-variable-is-not-positive"),
    (
        "kernel",
        "self.deduction.require_defined([term], term.ahead, certain, written_out)",
        "pass",
        "a-cited-variable-is-undefined",
    ),
    (
        "kernel",
        "ahead=each.ahead or ahead, supposed",
        "supposed",
        "a-cited-claim-takes-a-line-with-next-to-the-last-step",
    ),
    ("kernel", "if (name, words) not in self.statement.words]", "if False]", "a-hypothesis-in-words-is-dropped"),
    ("kernel", "& {*schema.fixed_along}", "& set()", "the-term-of-a-fact-varies-with-the-signs"),
    ("kernel", "self.defined([side for each", "([side for each", "a-fact-is-used-where-it-is-undefined"),
    ("terms", " or term.of_a_radius:", ":", "a-radius-is-negative"),
    ("kernel", "written)) != written:", "written)) is None:", "one-subsample-suits-two-radii"),
    ("kernel", "and part.label in coordinates]", "and False]", "the-radius-depends-on-the-subsample"),
    ("citing", "if claim in statement.axioms.trusted:", "if claim.trusted:", "a-claim-calls-itself-trusted"),
    ("citing", "each.name not in _CITABLE and", "False and", "a-likely-claim-is-certain"),
    ("citing", "if claim.under and", "if False and", "a-cited-claim-is-under-another-setting"),
    ("citing", "(inner := self.check(other, citing)).gap", "False", "a-cited-proof-has-a-gap"),
]


def faulty_kernel(monkeypatch, faulty, old, new):
    for name in ("terms", "reading", "normal_form", "deduction", "kernel", "citing"):
        source = Path(import_module(f"{KERNEL}.{name}").__file__).read_text(encoding="utf-8")
        if name == faulty:
            assert source.count(old) == 1
            source = source.replace(old, new)
        module = ModuleType(f"{KERNEL}.{name}")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(source, vars(module))
    return module


@pytest.mark.parametrize(("module", "old", "new", "trap"), FAULTS, ids=[f"{row[0]}: {row[3]}" for row in FAULTS])
def test_a_planted_fault_is_caught_by_a_trap(monkeypatch, module, old, new, trap):
    """So each guard of the kernel is needed, and the trap fails for the reason that its id gives."""
    claim = next(claim for claim in TRAPS if claim.id == trap)
    audit = faulty_kernel(monkeypatch, module, old, new).Audit(SECONDS)
    assert not audit.check(understand(claim)).gap
