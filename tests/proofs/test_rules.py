"""The kernel's rules, on random formulas, against exact arithmetic on small tables."""

import random
from fractions import Fraction
from math import prod

import pytest

from lemmacheck.bounds.formula import names, parse_expression
from lemmacheck.bounds.proof import Apply, Induction, Schwarz, Therefore
from lemmacheck.verification.harness.proofs.kernel import check_proof
from lemmacheck.verification.harness.proofs.normal_form import NormalForm
from lemmacheck.verification.harness.proofs.reading import Reader
from lemmacheck.verification.harness.proofs.terms import Sign

from .exact_tables import DEFINED, MONOTONE, POINTWISE, Instance, random_formula, statement


def value_of(polynomial, form, instance, at):
    """An atom is evaluated with only the indices that it declares, and any other set to its first value."""

    def atom_value(atom):
        here = {index: at[index] if index in atom.indices else span[0] for index, span in instance.ranges.items()}

        def entry(elsewhere, functions=()):
            if functions:
                return instance.applied(functions[0], lambda inner: entry(inner, functions[1:]), elsewhere)
            return value_of(atom.args[0], form, instance, elsewhere)

        if atom.op in POINTWISE:
            return POINTWISE[atom.op](*(value_of(arg, form, instance, here) for arg in atom.args))
        if atom.op == "symbol":
            return instance.named(atom.label[0], here)
        return entry(here, {"defined": (), "sum": atom.label, "extreme": atom.label}.get(atom.op, (atom.op,)))

    return sum(c * prod(atom_value(form.atoms[place]) for place in monomial) for monomial, c in polynomial)


def extremes_of(instance, formula):
    node = parse_expression(formula)
    values = [instance.value(node, at) for at in instance.places(node)]
    return min(values), max(values)


def is_accepted(given, show, *proof):
    return not check_proof(statement(given, show), proof, (), 20).gap


@pytest.mark.parametrize("seed", range(4))
def test_the_normal_form_keeps_every_value_sign_and_range(seed):
    rng, compared = random.Random(seed), 0
    for _ in range(250):
        instance, node = Instance(rng), parse_expression(formula := random_formula(rng, 4))
        try:
            expected = [(at, instance.value(node, at)) for at in instance.places(node)]
        except ZeroDivisionError:
            continue
        term = Reader(statement([], "0 <= 0")).term(node)
        form = NormalForm(rng.sample(sorted(DEFINED), rng.randint(0, 2)))
        assert term.ahead == ("next" in names(node)), formula
        for at, value in expected:
            assert value_of(form.polynomial(term), form, instance, at) == value, formula
            assert {Sign.UNKNOWN: True, Sign.NONNEGATIVE: value >= 0, Sign.POSITIVE: value > 0}[term.sign], formula
        compared += 1
    assert compared > 150


def test_what_is_drawn_from_a_tight_hypothesis_is_true():
    """The conclusion is what the rule gives, or a near miss of it."""
    rng, accepted, false = random.Random(0), 0, 0
    for _ in range(300):
        instance, left, right = Instance(rng), random_formula(rng, 2), random_formula(rng, 1, ahead=False)
        try:
            slack = extremes_of(instance, f"{left} - {right}")[1] + (strict := rng.choice([0, Fraction(1, 100)]))
        except ZeroDivisionError:
            continue
        hypothesis = f"{left} {'<' if strict else '<='} {right} + ({slack})"
        applied = rng.choice(MONOTONE)
        written = applied if rng.random() < 0.7 else rng.choice(MONOTONE)
        if "next" in left and written[-1] not in "ji":
            left, written = left.replace("next", "abs"), ""
        show = f"{written}({left}) {rng.choice(['<', '<='])} {written}({right} + ({slack}))"
        if is_accepted([hypothesis], show, Therefore(Apply(applied, hypothesis))):
            assert instance.holds(show), (hypothesis, applied, show)
            accepted += 1
        else:
            false += not instance.holds(show)
    assert min(accepted, false) > 50


def test_what_an_induction_gives_is_true():
    rng, accepted, false = random.Random(1), 0, 0
    for _ in range(100):
        instance, term = Instance(rng), random_formula(rng, 2, ahead=False)
        try:
            start = extremes_of(instance, f"first({term})")[1]
            growth = extremes_of(instance, f"next({term}) - {term}")[1]
        except ZeroDivisionError:
            continue
        given = [f"first({term}) <= {start}", f"next({term}) - {term} <= {growth}"]
        show = f"{term} <= {start} + ({growth})*(t - {rng.choice([0, 1, 1, 2])}) - {rng.choice([0, 0, '1e-30'])}"
        if is_accepted(given, show, Induction("bound", show, first=given[:1], step=[Therefore("bound", given[1])])):
            assert instance.holds(show), (given, show)
            accepted += 1
        else:
            false += not instance.holds(show)
    assert min(accepted, false) > 20


def test_what_cauchy_schwarz_gives_is_true():
    rng, accepted, false = random.Random(2), 0, 0
    for _ in range(100):
        instance, total, a, b = Instance(rng), rng.choice(["sum_j", "mean_i"]), *(random_formula(rng, 1) for _ in "ab")
        show = f"{total}({a}*{b})**2 <= {rng.choice(['1', '1', '1/2'])}*{total}(({a})**2)*{total}(({b})**2)"
        if is_accepted([], show, Therefore(Schwarz(total, a, b))):
            assert instance.holds(show), show
            accepted += 1
        else:
            false += not instance.holds(show)
    assert min(accepted, false) > 10
