import json
import operator
import os
import pickle
import subprocess
import sys
import unicodedata
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.bounds.formula import (
    Call,
    FormulaError,
    Name,
    Number,
    alternatives,
    names,
    negation,
    parse,
    parse_expression,
    substitute,
    walk,
)
from lemmacheck.bounds.printing import latex, text
from lemmacheck.verification import Claim, check
from lemmacheck.verification.commands.main import main

leaves = st.sampled_from(
    [Name("a"), Name("e"), Name("η_1"), Number(Fraction(2)), Number(Fraction("0.25")), Number(Fraction(10**40))]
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
        ("floor(a)*ceil(b)", r"\left\lfloor a\right\rfloor \, \left\lceil b\right\rceil"),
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
        ("a or b <= 1", "'a' is not a comparison"),
        ("implies(a <= 1)", "premise, conclusion"),
        ("(a > 0)*b <= 1", r"step\(a - b\)"),
        ("implies(a > 0, b > 0) == 1", "where a number is needed"),
        ("floor(a, 2) <= 1", "takes 1"),
        ("a <= 1e99999999999999999999999", "past the limit"),
        ("a <= 1e-99999999999999999999999", "past the limit"),
        ("a <= 0x1", "not a decimal"),
        ("max(a, 1,000) <= 1", "no comma"),
        ("not " * 150 + "a <= 1", "nested"),
        ("e^x >= 1 + x", r"exp\(x\)"),
        ("2*e ** -1 <= 1", r"exp\(x\)"),
        ("exp^x >= 1", "in brackets"),
        ("x < inf", "finite"),
        ("x > -Infinity", "finite"),
        ("x < ∞", "finite"),
        ("x != NaN", "finite"),
        ("Pi > 3", "Write pi"),
        ("πx >= 0", r"pi\*x"),
        ("π_1 >= 0", r"pi\*x"),
        ("ηT >= 0", "product or one name"),
        ("2*αβ >= 0", "product or one name"),
        ("\N{SCRIPT SMALL L} > 0", "variant of l"),
        ("\N{GREEK LUNATE EPSILON SYMBOL} > 0", "variant of ε"),
        ("\N{MICRO SIGN} > 0", "variant of μ"),
        ("\N{MATHEMATICAL ITALIC SMALL X} > 0", "variant of x"),
        ("\N{CYRILLIC SMALL LETTER A} > 0", "cyrillic"),
        ("\N{GREEK CAPITAL LETTER ALPHA} > 0", "capital letter alpha"),
        ("a\N{COMBINING CIRCUMFLEX ACCENT} > 0", "combining"),
        ("x² >= 0", r"x\*\*2"),
        ("xⁿ >= 0", r"x\*\*2"),
        ("x₁ >= 0", "x_1"),
        ("|x| >= 0", r"abs\(x\)"),
        ("x' >= 0", "x_prime"),
        ("√x >= 0", r"sqrt\(x\)"),
        (r"\frac{a}{b} \le 1", "not LaTeX"),
        ("\beta <= 1", "not LaTeX"),
        ("x^{2} >= 0", "not LaTeX"),
        ("a··b >= 0", "Cannot read"),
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


def test_signs_from_a_paper_are_read_as_they_are_meant():
    assert parse("a·b^2 \N{MULTIPLICATION SIGN} π ≥ η⋅T") == parse("a*b**2*pi >= η*T")
    assert parse_expression("(e)^2") == Call("**", (Name("e"), Number(Fraction(2))))
    assert names(*parse("e_next <= e*rate**2 + 1e-3")) == ["e_next", "e", "rate"]


E_AS_EULER = [("x > 0", "log(e*x) == 1 + log(x)"), ("x >= e", "log(x) >= 1"), ("n >= 1", "e*n >= 2*n")]
E_AS_A_VARIABLE = [("e > 0", "e >= 1"), ("abs(e) <= R", "R >= 2*e"), ("abs(e) <= R < 1", "e >= 0")]


@pytest.mark.parametrize(("hypothesis", "conclusion"), E_AS_EULER)
def test_nothing_is_refuted_only_because_e_is_a_variable(capsys, hypothesis, conclusion):
    assert main(["prove", "--given", hypothesis, "--show", conclusion]) == 2
    assert "Write exp(1)" in capsys.readouterr().err
    with pytest.raises(FormulaError, match=r"Write exp\(1\)"):
        check(Claim("euler", over="scalars", given=[hypothesis], show=conclusion), effort="quick")


@pytest.mark.parametrize(("hypothesis", "conclusion"), E_AS_A_VARIABLE)
def test_a_false_claim_about_a_variable_e_is_refuted(hypothesis, conclusion):
    assert main(["prove", "--given", hypothesis, "--show", conclusion]) == 1
    assert check(Claim("variable", over="scalars", given=[hypothesis], show=conclusion)).verdict == "refuted"


def test_no_character_is_read_as_another():
    for code in range(128, sys.maxunicode + 1):
        name = "x_" + chr(code)
        if name.isidentifier() and not unicodedata.is_normalized("NFKC", name):
            with pytest.raises(FormulaError):
                parse_expression(name)


@pytest.mark.parametrize(
    ("where", "excess"),
    [
        ({f"a{k + 1}": f"a{k}*a{k}" for k in range(60)} | {"top": "a60"}, "10,000 parts"),
        ({f"a{k + 1}": f"a{k}" for k in range(2000)} | {"top": "a2000"}, "150 deep"),
    ],
)
def test_definitions_that_grow_without_measure_are_refused(where, excess):
    with pytest.raises(ValueError, match=f"With top written out.*{excess}"):
        check(Claim("nested", over="scalars", where=where, show="top >= 0"))


def test_definitions_are_written_out_in_turn():
    where = {"a": parse_expression("b + b"), "b": parse_expression("2*c")}
    assert text(substitute(parse_expression("a/c"), where)) == "(2*c + 2*c)/c"


def test_a_deep_product_is_typeset_in_one_pass():
    assert latex(parse_expression("a*(" * 80 + "a" + ")" * 80)) == r" \, ".join("a" * 81)


def stored_witness(folder, name):
    """As release 0.2.0 wrote it."""
    sample = Path(__file__).parents[1] / "extending/witnesses/scalar.json"
    witness = json.loads(sample.read_text(encoding="utf-8")) | {
        "given": [f"{name} >= 1e-7"],
        "show": f"{name}**2 <= exp(c)",
        "where": {"c": f"{name} - {name}"},
        "instance": {name: "3"},
    }
    (folder / "witness.json").write_text(json.dumps(witness), encoding="utf-8")
    return str(folder / "witness.json")


@pytest.mark.parametrize("name", ["e", "inf", "exp", "Δx", "a·b", "größe", "η"])
def test_a_stored_witness_opens_whatever_its_variables_are_called(tmp_path, capsys, name):
    assert main(["replay", stored_witness(tmp_path, name)]) == 0
    assert "left  = 9" in capsys.readouterr().out


def test_commands_print_to_a_stream_that_has_no_greek(tmp_path):
    program = "import sys; from lemmacheck.verification.commands.main import main; sys.exit(main())"
    for words in (["prove", "--given", "η > 1", "--show", "η > 0"], ["replay", stored_witness(tmp_path, "η")]):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        run = subprocess.run([sys.executable, "-c", program, *words], env=environment, capture_output=True)
        assert (run.returncode, run.stderr) == (0, b"")
        assert rb"\u03b7" in run.stdout


statements = st.recursive(
    st.sampled_from(["a < b", "a <= 0", "b > 0", "b >= a", "a == 1", "b != 0", "0 <= a < b"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["({}) or ({})", "({}) and ({})", "not ({})", "implies({}, {})"]), inner, inner
    ),
    max_leaves=8,
)
COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def holds(comparison, point):
    if comparison.is_logical:
        return any(all(holds(part, point) for part in parts) for parts in alternatives(comparison))
    sides = (point[side.name] if isinstance(side, Name) else side.value for side in (comparison.left, comparison.right))
    return COMPARE[comparison.op](*sides)


@settings(derandomize=True, database=None, deadline=None)
@given(statements)
def test_logic_reads_as_python_reads_it_and_prints_back(statement):
    parts = parse(statement)
    for a, b in product((-1, 0, 1), repeat=2):
        point = {"a": a, "b": b}
        expected = eval(statement, {"implies": lambda premise, conclusion: conclusion or not premise}, point)
        assert all(holds(part, point) for part in parts) == expected
        assert any(holds(negation(part), point) for part in parts) != expected
    for part in parts:
        assert parse(text(part)) == (part,)
        assert set(names(part)) <= {"a", "b"}
        inner = (node for way in alternatives(part) for comparison in way for node in walk(comparison))
        assert not {"not", "implies"} & {node.op for node in inner if isinstance(node, Call)}


def test_an_implication_is_its_denied_premise_or_its_conclusion():
    (implication,) = parse("implies(0 < x < 1, log(x) < 0 and not x == 2)")
    assert alternatives(implication) == (parse("0 >= x"), parse("x >= 1"), parse("log(x) < 0 and x != 2"))
    assert latex(implication) == (
        r"\left(0 < x \text{ and } x < 1\right) \Rightarrow "
        r"\left(\log\left(x\right) < 0 \text{ and } \text{not }\left(x = 2\right)\right)"
    )
