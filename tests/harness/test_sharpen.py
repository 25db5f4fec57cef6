"""`sharpen`, against constants that are known in closed form, and what a result says about its own slack."""

import json
import math
from dataclasses import replace

import pytest

from lemmacheck.bounds.paper import lemma_2, lemma_16, lemma_22, lemma_24, theorem_14
from lemmacheck.verification import Binomial, Claim, check, sharpen
from lemmacheck.verification.commands.main import main
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.sharpening.guessing import guess
from lemmacheck.verification.models.sharpening import add_constants
from lemmacheck.verification.report.document import Report, plain, restore
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.render import render


def scalar(show, *given, **fields):
    return Claim("mine", over="scalars", show=show, given=given, **fields)


def assert_brackets(found, truth, within=0.01):
    assert min(found.refuted_at, found.passes_at) <= truth <= max(found.refuted_at, found.passes_at)
    assert found.passes_at == pytest.approx(found.refuted_at, rel=within)


DESCENT = Claim("descent", given=["eta <= 1/(10*L)", "flips <= 0"], show="next(risk) <= risk")
KNOWN = {
    "lemma 2": (lemma_2.lemma, "2", math.sqrt(2), "sqrt(2)"),
    "lemma 22": (lemma_22.lemma, "C_R", 1 / 2, "1/2"),
    "lemma 16": (lemma_16.core, "2#1", 4 / 3, "4/3"),
    "lemma 24": (lemma_24.lemma, "5", 5, "5"),
    "a hypothesis": (DESCENT, "1", 20, "20"),
    "a definition": (scalar("x*exp(-x) <= K", where={"K": "c/2", "c": 5}), "c", 2 / math.e, "2/exp(1)"),
    "a negative one": (scalar("x**2 + x >= c"), "c", -1 / 4, "-1/4"),
    "losses": (Claim("mine", over="losses", show="dell(a)**2 <= 7*L*ell(a)"), "7", 2, "2"),
}  # fmt: skip


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_constant_is_bracketed(name):
    claim, constant, truth, form = KNOWN[name]
    found = sharpen(claim, constant, effort="quick")
    assert_brackets(found, truth)
    assert (found.guess, found.monotone, found.refuted_as_written) == (form, True, False)
    assert found.stronger == ("smaller" if found.refuted_at < truth else "larger")
    assert found.proved == (name in ("lemma 24", "a definition", "a negative one"))


def test_two_sides_and_a_pole():
    both = sharpen(scalar("x**2 - c*x + 1 >= 0", where={"c": 3}), "c")
    assert_brackets(both, 2)
    assert not both.monotone and both.refuted_as_written
    assert sharpen(scalar("x*y <= (x**2 + y**2)/c"), "c").monotone


def test_no_value_passes_or_none_is_refuted():
    false, idle = sharpen(scalar("x**2 <= c*x"), "c"), sharpen(scalar("x**2 + c**2 >= 0"), "c")
    assert false.passes_at is None and false.witness and "No value passes" in false.summary
    assert (idle.refuted_at, idle.passes_at) == (None, None) and "No value was refuted" in idle.summary


@pytest.mark.parametrize(
    "claim",
    [
        Claim("lost-root", over="arrays", show="sum_j(abs(u)) <= k*sqrt(sum_j(u**2))"),
        Claim("lost-logarithm", over="pairs", show="grad_norm*log(m) <= k*risk"),
    ],
    ids=lambda claim: claim.id,
)
def test_a_constant_that_grows_with_a_size_has_no_passing_end(claim):
    found = sharpen(claim, "k", effort="quick")
    assert found.passes_at is None and "still moving with m" in found.summary


def test_a_constant_that_is_reached_only_beyond_the_floats():
    """Hoeffding's 1/2 is the limit as delta goes to 0. At delta = 1e-300 only 0.4933 is needed."""
    given = ["N >= 1", "0 < p < 1", "0 < delta < 1"]
    claim = scalar("K <= N*p + sqrt(c*N*log(1/delta))", *given, probability="1 - delta", law=Binomial("K", "N", "p"))
    assert_brackets(sharpen(claim, "c"), 1 / 2, within=0.1)


def test_a_quantile_on_random_draws():
    fields = {"over": "initialisations", "given": ["m <= 2", "n <= 1"], "probability": "0.9"}
    found = sharpen(Claim("mine", show="abs(preactivation_1) <= 3", **fields), "3", effort="quick")
    assert_brackets(found, 1.6448536, within=0.06)


def test_each_number_in_turn():
    found = sharpen(scalar("x + y <= 3*sqrt(x**2 + y**2) + 1/(2*n)", "n >= 4"), effort="quick")
    assert [each.constant for each in found] == ["3", "2", "4"]
    assert found[0].place == "x + y <= [3]*sqrt(x**2 + y**2) + 1/(2*n)"
    assert_brackets(found[0], math.sqrt(2))


@pytest.mark.parametrize(
    ("claim", "constant", "message"),
    [
        (lemma_16.core, "2", "2#1 .* alpha = "),
        (DESCENT, "eta", "has no constant 'eta'"),
        (theorem_14.theorem, None, "hides a constant"),
        (scalar("x <= abs(x)"), None, "no number"),
    ],
)
def test_what_cannot_be_sharpened_is_refused(claim, constant, message):
    with pytest.raises(ValueError, match=message):
        sharpen(claim, constant)


def test_a_number_with_no_simple_form_gets_no_guess():
    assert guess(0.7978, 0.8054).formula == "sqrt(2/pi)"
    assert guess(7.31234, 7.31239) is None


def test_the_command_writes_a_witness_that_replays(tmp_path, capsys):
    checker = tmp_path / "mine.py"
    checker.write_text(
        'from lemmacheck.verification import Claim\nc = Claim("a", over="scalars", show="x - x**2 <= 1/3")'
    )
    assert main(["sharpen", "a", "--checker", str(checker), "--out", str(tmp_path), "--json"]) == 0
    (found,) = json.loads(capsys.readouterr().out)
    assert (found["constant"], found["passes_at"], found["proved"]) == ("1/3", 0.25, True)
    assert main(["replay", str(tmp_path / "1-over-3.json")]) == 0


def test_a_result_that_sharpening_refutes_passes_no_more():
    true = scalar("x - x**2 <= 0.3")
    result: Result = check(true)
    add_constants(result, replace(true, show="x - x**2 <= 0.2"), None, 0)
    assert result.verdict == "inconclusive"


@pytest.mark.parametrize(("factor", "shares"), [(5, [0.2]), (1, [])])
def test_a_tight_bound_names_its_loose_term(factor, shares):
    (conclusion,) = check(Claim("mine", show=f"gap <= D + {factor}*eta*risk_sum"), effort="quick").conclusions
    assert conclusion.tightness == pytest.approx(1, abs=0.01)
    assert list(conclusion.loose_terms.values()) == pytest.approx(shares, abs=0.02)


@pytest.mark.parametrize(("bound", "binds"), [("1/(10*L)", False), ("2/L", True)])
def test_a_hypothesis_binds_only_if_a_looser_one_is_refuted(bound, binds):
    result = check(replace(DESCENT, given=[f"eta <= {bound}", "flips <= 0"]), effort="quick")
    (row,) = (row for row in result.hypotheses if row.text.startswith("eta"))
    assert (row.needed, row.binds) == (True, binds)


def test_the_page_has_a_table_of_constants():
    claim = scalar("x - x**2 <= 0.3")
    add_constants(result := check(claim), claim, None, 0)
    restored = restore(Result, plain(result))
    assert restored.constants == result.constants
    page = render("page.html", Outline(Report([restored])), result=replace(restored, mutants=[]))
    assert "<th>Printed</th><th>Needed</th><th>Proved</th>" in page and "at 0.25</td>" in page
