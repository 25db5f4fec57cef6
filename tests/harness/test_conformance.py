"""What every domain must do: the built-in ones, and the toy ones that a user might write."""

import json
import runpy
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from lemmacheck.bounds.formula import Name
from lemmacheck.verification import Claim, Domain, Instance, Parameter, Rate, Size, check, quantity
from lemmacheck.verification.commands.main import main
from lemmacheck.verification.harness.balls.ball import Undecided, Undefined, precision
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import UNIT
from lemmacheck.verification.harness.search.chance import with_chance
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.variables import decoder
from lemmacheck.verification.models.built_in import DOMAINS
from lemmacheck.verification.models.checking import read

TOYS = Path(__file__).with_name("toy_domains.py")
OWN = {name: value for name, value in runpy.run_path(str(TOYS)).items() if isinstance(value, Domain)}
EVERY = DOMAINS | OWN

# A false claim, and a positive parameter or size that a rate can run along.
FALSE = {
    "runs": ("population_risk_star <= stability + 1", "eta"),
    "pairs": ("risk <= risk_prime + gap", "eta"),
    "initialisations": ("margin_star <= 0", "R1"),
    "xor": ("margin_star <= 0", "R1"),
    "wide_xor": ("ntk_margin <= 0", "R1"),
    "losses": ("ell(a) <= 1", "loss_scale"),
    "scalars": ("a + b <= a*b", "a"),
    "arrays": ("phi(f) <= h + u + c", "sum_j(u**2)"),
    "maps": ("gap <= 1", "eta"),
    "projected_maps": ("distance <= radius/2", "eta"),
    "tangents": ("eps <= R/m**2", "R"),
    "consensus": ("next(spread) <= spread/2", "pace"),
    "noise": ("g <= sigma", "sigma"),
}

every_domain = pytest.mark.parametrize("domain", EVERY.values(), ids=EVERY)


def claim_over(domain, show, **fields):
    fields["random"] = ["init"] if domain.name in ("initialisations", "xor") else []
    return Claim("mine", over=domain, show=show, probability="1 - delta" if domain.is_random else "", **fields)


def drawn(domain, show, count, genes=(0.3, 0.7)):
    """A small shape, with all that the formula reads."""
    (goal,) = read(claim_over(domain, show))
    spaces, rng = shapes([goal]), np.random.default_rng(0)
    supply = decoder(goal, spaces[min(1, len(spaces) - 1)], Genes(rng.uniform(*genes, (count, 2000)), {}))
    scope = Scope([goal], with_chance(supply, rng), np.zeros(count, int))
    with np.errstate(all="ignore"):
        for node in (goal.conclusion.left, goal.conclusion.right, *(c.left for c in goal.comparisons)):
            scope.value(node)
    if domain.width:
        scope[domain.width]
    return goal, scope


def test_every_domain_is_covered():
    assert FALSE.keys() == EVERY.keys()


@pytest.mark.parametrize("domain", [d for d in EVERY.values() if d.parameters], ids=lambda domain: domain.name)
def test_floats_agree_with_balls(domain):
    names = [name for name, symbol in domain.symbols.items() if not symbol.arguments]
    goal, batch = drawn(domain, f"{names[0]} <= 0", 8)
    with np.errstate(all="ignore"):
        floats = {name: batch.value(Name(name)) for name in names}
    compared = set()
    for row in range(batch.size):
        exact = Scope.of(goal, {name: values[row : row + 1] for name, values in batch.parameters.items()}, exact=True)
        for name in names:
            try:
                with precision(400):
                    balls = exact.value(Name(name))[0].astype(float)
            except (Undecided, Undefined):
                continue
            cancelled = domain.symbols[name].cancelled
            noise = UNIT * (np.max(cancelled(batch)[row]) if cancelled else 0) + 1e-12
            np.testing.assert_allclose(floats[name][row % len(floats[name])], balls, 1e-6, noise, err_msg=name)
            compared.add(name)
    assert compared == set(names)


@pytest.mark.parametrize("domain", [d for d in EVERY.values() if d.parameters], ids=lambda domain: domain.name)
def test_balls_need_no_parameter_that_floats_did_not_read(domain):
    """Or a violation of that symbol alone could not be confirmed."""
    for name, symbol in (item for item in domain.symbols.items() if item[0] != "E"):  # which takes many instances
        (goal,) = read(claim_over(domain, f"{name}({', '.join('1' * symbol.arguments)}) <= 0".replace("()", "")))
        rng = np.random.default_rng(0)
        genes = Genes(rng.uniform(0.3, 0.7, (1, 2000)), {})
        scope = Scope([goal], with_chance(decoder(goal, shapes([goal])[0], genes), rng), [0])
        with np.errstate(all="ignore"), precision(100), suppress(Undecided, Undefined):
            floats = scope.value(goal.conclusion.left)
            assert Scope.of(goal, scope.parameters, exact=True).value(goal.conclusion.left).shape == floats.shape


@every_domain
def test_a_witness_reloads_and_replays(domain, tmp_path, capsys):
    claim = claim_over(domain, FALSE[domain.name][0])
    found = check(claim, effort="quick").witnesses[0]
    path = tmp_path / "found.json"
    path.write_text(json.dumps(found))
    if domain.custom:
        assert main(["replay", str(path)]) == 2 and "--checker" in capsys.readouterr().err
    assert main(["replay", str(path), "--checker", str(TOYS)]) == 0
    if not domain.is_algebra:  # the prover comes before any stored witness
        assert check(claim, effort="quick", seed=1, witnesses=[path]).witnesses[0]["instance"] == found["instance"]


@every_domain
def test_a_full_size_instance_refutes_what_the_search_does_not_find(domain):
    show, along = FALSE[domain.name]
    parameters = check(claim_over(domain, f"{show} + 0*{along}"), effort="quick").witnesses[0]["instance"]
    (goal,) = read(claim_over(domain, f"{along} <= 0"))
    value = Instance("one", parameters).scope(goal).value(goal.conclusion.left).item()
    needle = claim_over(domain, f"{show} + 1e30*step(abs({along} - {value!r}) - 1e-12) + 0*{along}")
    result = check(needle, effort="quick", on=lambda seed, effort: [Instance("the needle", parameters)])
    assert result.verdict == "refuted"
    used = {name: value for name, value in parameters.items() if name in (along, *domain.parameters)}
    true = replace(needle, show=f"{along} <= 1 + abs({along})")
    result = check(true, effort="quick", on=lambda seed, effort: [Instance("plain", used)])
    assert result.status == "PASS" and result.tables[0].rows[0][0] == "plain"


@every_domain
def test_a_rate_runs(domain):
    along = FALSE[domain.name][1]
    goal, scope = drawn(domain, f"{along} <= 0", 1, genes=(0.6, 0.7))
    scaled = "u" if domain.name == "arrays" else along
    parameters = {name: values[0] for name, values in scope.parameters.items() if name not in goal.solutions}
    runs = [Instance(f"{k}", parameters | {scaled: k + 0 * parameters[scaled]}) for k in (0.1, 0.3, 0.9)]
    rate = Rate(along, runs, control=f"{along} <= 1")
    claim = claim_over(domain, f"{along} <= 2*abs({along})", up_to="1")
    assert check(claim, effort="quick", rates=lambda seed, effort: [rate]).verdict == "consistent"
    assert check(replace(claim, show=f"{along}**2 <= {along}"), rates=lambda *_: [rate]).verdict == "inconclusive"


def test_a_true_claim_over_a_toy_holds_with_teeth():
    result = check(claim_over(OWN["consensus"], "next(spread) <= 0.99*spread"), effort="quick")
    assert (result.verdict, result.tightness) == ("holds", pytest.approx(1, abs=0.01))
    assert [row.needed for row in result.hypotheses] == [True]
    assert result.quantifier == "for every step but the last"


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"pace": 1.5}, 1, "pace must be at most 1"),
        ({"wind": 0.5}, 1, "wind must be one of -1, 0, 1"),
        ({"T": 1.5}, 1, "T must be whole"),
        ({"start": [[0, 1]]}, 2, "'start' has shape (1, 2)"),
        ({"T": 10**9}, 2, "T is over"),
    ],
)
def test_legality_and_the_schema_follow_from_the_declaration(change, status, cause, tmp_path, capsys):
    found = check(claim_over(OWN["consensus"], "spread <= -1"), effort="quick").witnesses[0]
    found["instance"] |= change
    (path := tmp_path / "edited.json").write_text(json.dumps(found))
    assert main(["replay", str(path), "--checker", str(TOYS)]) == status
    assert cause in "".join(capsys.readouterr())


def test_an_equality_is_solved_within_the_declared_range():
    assert check(claim_over(OWN["consensus"], "pace <= 1", given=["pace == 3/T"]), effort="quick").verdict == "holds"


def vectors(function, **fields):
    sizes, parameters = {"d": Size("dimension", index="j")}, {"v": Parameter(axes=["d"])}
    return Domain("vectors", "", **{"sizes": sizes, "parameters": parameters, "symbols": {"q": function}} | fields)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda values: values["v"], "has shape"),
        (lambda values: values["v"].sum(-1) - values["v"].mean(), "mixes several instances"),
        (lambda values: values["v"].astype(float).sum(-1), "rounded floats"),
        (lambda values: values["w"], "declares no parameter 'w'"),
        (lambda values: values["v"][:, 9], "q cannot be measured: index 9"),
        (lambda values: np.negative(values["v"], out=values["v"]).sum(-1), "read-only"),
        (lambda values: values["v"].sum(-1) + np.random.default_rng().random(), "differs between two calls"),
    ],
)
def test_an_unsound_quantity_gets_no_verdict(function, cause):
    with pytest.raises(ValueError, match=cause):
        check(Claim("mine", over=vectors(quantity(function)), show="q**2 >= 0"))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"symbols": {"q": abs}}, "quantity"),
        ({"symbols": {"q": quantity(abs, per="t")}}, "a size named T"),
        ({"parameters": {"v": Parameter(axes=["n"])}}, "none of its sizes"),
        ({"parameters": {"v": Parameter(axes="d")}}, "Write a list"),
        ({"parameters": {"v": Parameter("a matrix", axes=["d", "d"])}}, "leave the meaning out"),
        ({"parameters": {"log": Parameter("a number")}}, "Choose another name"),
        ({"parameters": {"q": Parameter("a number")}}, "'q' two meanings"),
        ({"parameters": {"d": Parameter("a number")}}, "'d' two meanings"),
        ({"sizes": {"d": Size("length"), "T": Size("steps")}, "parameters": {"t": Parameter("time")}}, "'t' two"),
        ({"parameters": {"v": Parameter(random=True)}}, "needs a function"),
        ({"sizes": {"d": Size("dimension", least=5, most=2)}}, "no value"),
    ],
)
def test_a_faulty_declaration_names_the_remedy(fields, cause):
    with pytest.raises(ValueError, match=cause):
        vectors(quantity(abs), **fields)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"random": lambda rng, values: np.full(values.shape("g"), rng.normal())}, "shares a draw"),
        ({"random": lambda rng, values: rng.normal(size=values.shape("g")) + rng.normal()}, "shares a draw"),
        ({"random": lambda rng, values: rng.normal(size=values.shape("g")), "least": 0}, "must be at least 0"),
    ],
)
def test_an_unsound_draw_gets_no_verdict(fields, cause):
    domain = Domain("draws", "single draws", parameters={"g": Parameter("a draw", **fields)})
    with pytest.raises(ValueError, match=cause):
        check(Claim("mine", over=domain, show="g <= 2", probability=0.9))


@pytest.mark.parametrize(
    ("function", "show", "verdict"),
    [
        (lambda values: (values["v"] > 0).mean(-1), "q <= 1", "holds"),
        (lambda values: (values["v"] > 0).mean(-1), "q != 1/3", "refuted"),
        (lambda values: (values["v"] ** 2).mean(-1) - values["v"].mean(-1) ** 2, "q >= 0", "holds"),
        (lambda values: (values["v"] ** 2).mean(-1) - values["v"].mean(-1) ** 2, "q <= 1e40", "refuted"),
    ],
)
def test_shares_cancellation_and_extremes_in_a_quantity(function, show, verdict):
    assert check(Claim("mine", over=vectors(quantity(function)), show=show), effort="quick").verdict == verdict


def test_a_domain_cannot_take_a_built_in_name_or_a_setting():
    with pytest.raises(ValueError, match="name of the built-in"):
        check(Claim("mine", over=replace(OWN["consensus"], name="runs"), show="spread >= 0"))
    with pytest.raises(ValueError, match="cannot take momentum"):
        check(Claim("mine", over=OWN["consensus"], show="spread >= 0", under=["momentum=0.5"]))
