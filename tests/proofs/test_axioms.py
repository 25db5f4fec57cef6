"""The shallow network's definitions and facts, evaluated index by index, against the engine's quantities."""

from functools import reduce
from itertools import product

import numpy as np
import pytest

from lemmacheck.bounds import Claim, assumption_2
from lemmacheck.bounds.formula import parse, parse_expression
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.coordinates import ByIndex
from lemmacheck.verification.harness.proofs.citing import statement_of
from lemmacheck.verification.harness.proofs.reading import Reader
from lemmacheck.verification.harness.proofs.terms import Sign
from lemmacheck.verification.models.checking import understand

AXES = "tjikzsv"
NEURONS, EXAMPLES = [0, 1, 1, 2, 2, 2, 3, 4, 4, 5, 5, 5], [0, 0, 1, 2]  # each written out, by its row
SUBSAMPLE = np.eye(4)[[0, 0, 2, 3]]  # which of them each draw is
STEPS = 4
SETTINGS = [(), ("momentum=0.5",), ("batch_size=2",), ("activation=leaky-relu:0.25",)]
POINTWISE = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power, "neg": np.negative},
    **{
        "sqrt": np.sqrt,
        "abs": np.abs,
        "log": np.log,
        "step": lambda x: 1.0 * (x >= 0),
        "max": np.maximum,
        "min": np.minimum,
    },
    **dict.fromkeys(("defined", "same"), lambda x: x),
}


def on_axes(values, axes):
    sizes = iter(np.shape(values))
    return np.reshape(values, [next(sizes) if axis in axes else 1 for axis in AXES])


class Network:
    """One instance, both as the engine holds it and with every neuron and example written out."""

    def __init__(self, domain, under, seed, **changes):
        rng = np.random.default_rng(seed)
        inputs, labels, rows = rng.standard_normal((5, 3)), np.array([1, -1, -1, 1, -1]), rng.normal(0, 0.3, (3, 3))
        instance = {
            **{"m": 12, "net.pairs": [2, 3], "net.rows": rows, "net.normals": 0 * rows, "net.offsets": [0, 0, 0]},
            **{"sample.inputs": inputs[:3], "sample.labels": labels[:3], "sample.counts": [2, 1, 1]},
            **{"unseen.inputs": inputs[3:], "unseen.labels": labels[3:], "population.weights": rng.random(5)},
            **{"loss_kind": seed % 4, "loss_scale": 1.5, "loss_shift": 0.2, "loss_steepness": 0.7},
            **{"x_norm": 1.3, "R1": 0.2, "log_inv_delta": 2, "eta": 0.9, "T": STEPS},
            **{f"{point}.direction": rng.standard_normal((6, 3)) for point in ("star", "first", "prime")},
            **{"reach": 1.5, "first.reach": 2.5, "prime.reach": 3.5, "sample.batches": rng.integers(4, size=(5, 2))},
        }
        instance |= changes
        reading = understand(Claim("any", over=domain, show="m >= 0", under=under, without=[assumption_2]))
        self.goal, self.statement = reading.goals[0], statement_of(reading)
        self.reader = Reader(self.statement)
        self.scope = Scope.of(self.goal, {name: np.array([value], float) for name, value in instance.items()})
        self.probabilities = on_axes(instance["population.weights"] / instance["population.weights"].sum(), "z")
        self.coordinates = self._coordinates(self.scope.view, instance, under)

    def _coordinates(self, model, instance, under):
        def weights(rows):
            return on_axes(rows[0][:, NEURONS], "tjk")

        found = {
            "x": on_axes(model.inputs[0, 0][EXAMPLES], "ik"),
            "x_z": on_axes(model.population.inputs[0, 0].T, "kz"),
            "y_z": on_axes(model.population.labels[0, 0], "z"),
            "w_1": weights(model.origin),
        }
        if self.statement.domain == "pairs":
            return found | {
                "w": weights(model.point("first").weights),
                "w_prime": weights(model.point("prime").weights),
            }
        found |= {"w": weights(model.iterates.weights), "direction": weights(model.direction("star").moves)}
        signs = np.array(list(product((1, -1), repeat=len(SUBSAMPLE)))) @ SUBSAMPLE
        found |= {"signs": on_axes(signs.T, "is"), "repeats": on_axes(SUBSAMPLE.sum(0), "i")}
        if "momentum=0.5" in under:
            found["velocity"] = -np.diff(found["w"], axis=0, prepend=found["w_1"]) / instance["eta"]
        if "batch_size=2" in under:
            drawn = (instance["sample.batches"][..., None] == np.arange(len(EXAMPLES))).mean(1)
            found["batch_weight"] = on_axes(drawn * len(EXAMPLES), "ti")
        return found

    def engine(self, formula):
        values = self.scope.value(self.goal.expand(parse_expression(formula)))[0]
        values = values[:, NEURONS] if values.shape[1] > 1 else values
        return on_axes(values[:, :, EXAMPLES] if values.shape[2] > 1 else values, "tji")

    def by_index(self, term):
        args = [self.by_index(arg) for arg in term.args]
        if term.op == "number":
            return on_axes(float(term.value), "")
        if term.label == "member":
            members = self.statement.axioms.values["member"](self.scope, args[0].reshape(1, 1, 1, 1))
            return on_axes(members[0][:, NEURONS].transpose(1, 2, 0), "jkv")
        if term.label == "rademacher_lower":
            return self.engine(f"rademacher_lower({args[0].item()})")
        if term.op == "symbol" and args:
            return {"ell": self.scope.view.loss, "dell": self.scope.view.slope}[term.label](
                args[0].reshape(1, 1, 1, -1)
            ).reshape(args[0].shape)
        if term.op == "symbol":
            return self.coordinates[term.label] if term.label in self.coordinates else self.engine(term.label)
        if term.op == "sum_before":
            return np.cumsum(args[0], 0) - args[0]
        if term.op in POINTWISE:
            return reduce(POINTWISE[term.op], args) if len(args) > 1 else POINTWISE[term.op](*args)
        kind, index = term.label.split("_")
        if index == "z" and kind == "mean":
            return (args[0] * self.probabilities).sum(AXES.index("z"), keepdims=True)
        lengths = {"j": len(NEURONS), "i": len(EXAMPLES), "k": 3, "z": 5, "s": 1, "v": 1}
        entries = args[0] * on_axes(np.ones(lengths[index]), index)
        return getattr(np, kind)(entries, AXES.index(index), keepdims=True)

    def kernel(self, formula):
        return self.by_index(self.reader.term(parse_expression(formula)))


@pytest.fixture(
    params=[(domain, under, seed) for seed, under in enumerate(SETTINGS) for domain in ("runs", "pairs")], ids=str
)
def network(request):
    return Network(*request.param)


def agree(first, second, name):
    np.testing.assert_allclose(*np.broadcast_arrays(first, second), rtol=1e-9, atol=1e-12, err_msg=name)


def test_each_definition_is_the_engines_quantity(network):
    symbols = network.goal.domain.symbols
    measured = [name for name in network.statement.axioms.meanings if name in symbols]
    for name in measured:
        for formula in [f"{name}({value})" for value in (0.2, 0.9)] if symbols[name].arguments else [name]:
            agree(network.kernel(formula), network.engine(formula), formula)
    assert len(measured) > 60


@pytest.mark.parametrize("seed", range(12))
def test_the_schemas_hold_on_every_sign_pattern(seed):
    network = Network("runs", (), seed, reach=[0.3, 1.5][seed % 2])
    near = "step(0.2 - abs(preactivation_1))"
    terms = {"s": ["y*sum_k(member(3)*x) - 0.1", f"{near}*member(9)*x"], AXES: ["0.05", "1", "4", "40"]}
    for name, schema in network.statement.axioms.schemas.items():
        for formula, comparison in product(terms[schema.fixed_along], parse(schema.formula)):
            argument = network.reader.term(parse_expression(formula))
            small, great = (network.by_index(network.reader.term(side, False, argument)) for side in comparison.sides)
            assert (small <= great + 1e-12).all(), (name, formula)
            assert comparison.op != "==" or np.allclose(small, great), (name, formula)


def test_lines_are_evaluated_as_on_the_network_that_is_written_out(network):
    formulas = ["sum_j(sum_k(gradient*w_prime))", "max_z(population_loss) - min_k(mean_i(x))", "mean_z(y_z*sum_k(x_z))"]
    for formula in formulas:
        values = ByIndex(network.scope, network.statement.axioms).entries(parse_expression(formula)).values
        agree(values.ravel(), network.kernel(formula).ravel(), formula)


def test_no_coordinate_hides_a_symbol(network):
    assert not network.statement.axioms.coordinates.keys() & network.goal.domain.symbols.keys()


def test_the_facts_signs_and_sums_hold(network):
    axioms = network.statement.axioms
    for comparison in (part for formula in axioms.facts.values() for part in parse(formula)):
        small, great = (network.by_index(network.reader.term(side)) for side in comparison.sides)
        assert (small <= great + 1e-12).all(), comparison
        assert comparison.op != "==" or np.allclose(small, great), comparison
    for name in {*axioms.positive, *axioms.nonnegative} & {*network.coordinates, *network.goal.domain.symbols} - {
        "ell"
    }:
        least = network.kernel(name).min()
        assert least > 0 if network.reader.of_domain(name).sign == Sign.POSITIVE else least >= 0, name
    for total in axioms.sums.keys() - {"mean_t"}:
        agree(network.kernel(f"{total}(1)"), network.kernel(axioms.sums[total]), total)


@pytest.mark.parametrize("under", SETTINGS, ids=str)
def test_first_and_next_are_the_engines_run(under):
    network = Network("runs", under, 0)
    for name in network.statement.axioms.next:
        agree(network.kernel(f"first({name})"), network.coordinates[name][:1], name)
        agree(network.kernel(f"next({name})")[:-1], network.coordinates[name][1:], name)


@pytest.mark.parametrize(
    "under",
    [["weight_decay=0.1"], ["radius=1"], ["activation=softplus"], ["loss=squared"], ["momentum=0.5", "batch_size=1"]],
)
def test_any_other_setting_has_no_axioms(under):
    axioms = statement_of(understand(Claim("any", show="m >= 0", under=under))).axioms
    assert not (axioms.meanings or axioms.facts or axioms.trusted or axioms.positive)
