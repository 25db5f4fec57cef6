import pickle
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.bounds.formula import Call, FormulaError, Name, Number, parse, parse_expression
from lemmacheck.bounds.printing import latex, text

leaves = st.sampled_from(
    [Name("a"), Name("eta"), Number(Fraction(2)), Number(Fraction("0.25")), Number(Fraction(10**40))]
)
trees = st.recursive(
    leaves,
    lambda inner: (
        st.builds(Call, st.sampled_from(["+", "-", "*", "/", "**", "min"]), st.tuples(inner, inner))
        | st.builds(Call, st.sampled_from(["neg", "sqrt", "abs"]), st.tuples(inner))
    ),
    max_leaves=10,
)


@settings(derandomize=True, database=None, deadline=None)
@given(trees)
def test_printed_text_reads_back_as_the_same_tree(tree):
    assert parse_expression(text(tree)) == tree


def test_a_chain_asserts_every_link():
    assert [text(part) for part in parse("0 < delta < 1 and a == b")] == ["0 < delta", "delta < 1", "a == b"]


def test_numbers_stay_exact_and_signs_read_as_typed():
    assert parse_expression("0.1") == Number(Fraction(1, 10))
    assert parse("-a^2 \u2264 ln(b)") == parse("-(a**2) <= log(b)")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a - (b - c)", r"a - \left(b - c\right)"),
        ("(a*b)**2", r"\left(a \, b\right)^{2}"),
        ("2*3", r"2 \cdot 3"),
        ("a*(-b)", r"a \, \left(-b\right)"),
        ("(a + b)/sqrt(m)", r"\frac{a + b}{\sqrt{m}}"),
    ],
)
def test_latex_keeps_the_meaning(formula, expected):
    assert latex(parse_expression(formula)) == expected


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("__import__('os').system('true') <= 1", "not allowed"),
        ("a.b <= 1", "not allowed"),
        ("a = b", "equality with =="),
        ("2 a <= 1", "products with"),
        ("a + b", "not a comparison"),
        ("a <= 1 or b <= 1", "not a comparison"),
        ("a <= 1 # + b", "no meaning"),
        ("log(a, 2) <= 1", "takes 1"),
        ("a <= 1e999999", "past the limit"),
        ("a <= " + "1+" * 2000 + "1", "the limit is"),
    ],
)
def test_anything_else_is_refused_with_its_cause(formula, cause):
    with pytest.raises(FormulaError, match=cause):
        parse(formula)


def test_a_tree_leaves_its_hash_behind():
    assert b"_hash" not in pickle.dumps(parse("a + b <= c"))
