"""The lecture's maps against ball arithmetic, autograd and closed forms."""

from fractions import Fraction

import autograd
import autograd.numpy as anp
import numpy as np
import pytest

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import parse_expression
from lemmacheck.network import squared
from lemmacheck.verification import Setting
from lemmacheck.verification.harness.balls.ball import precision
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.witnesses.judge import judge
from lemmacheck.verification.models.checking import check, read
from lemmacheck.verification.models.lecture.maps import maps, projected_maps

SHAPES = [(1, 1), (1, 3), (2, 1), (2, 2), (2, 3), (3, 4), (5, 3)]


def instance(n, p, **changes):
    rng = np.random.default_rng([n, p])
    shapes = {"start": n, "matrix": (n, p), "amplitudes": n, "frequencies": (n, p), "phases": n}
    plain = {f"map.{name}": rng.standard_normal(shape) for name, shape in shapes.items()}
    plain |= {"map.counts": 1.0 + np.arange(n), "z": rng.standard_normal(p), "eta": 0.3, "T": 4, "radius": 0.1}
    plain |= {"loss_kind": 0, "loss_scale": 1.5, "loss_shift": 0.2, "loss_steepness": 0.7}
    plain |= {"loss.widths": rng.uniform(0.1, 1, (2, 3)), "loss.rises": rng.random((2, 3))}
    return {name: np.array([values]) for name, values in (plain | changes).items()}


def measure(formula, given, domain=maps, exact=False):
    (goal,) = read(Claim("probe", show=f"{formula} <= 1", over=domain.name))
    with precision(128):
        return np.asarray(Scope.of(goal, given, exact).value(parse_expression(formula))).astype(float).ravel()


def differentiable(given):
    """H, and the objective under the logistic loss."""
    h, M, c, V, phi, counts = (
        given[f"map.{name}"][0] for name in ("start", "matrix", "amplitudes", "frequencies", "phases", "counts")
    )

    def outputs(w):
        return h + M @ w + c * (anp.sin(V @ w + phi) - np.sin(phi))

    return outputs, lambda w: anp.sum(counts * 1.5 * anp.log1p(anp.exp(-0.7 * (outputs(w) - 0.2)))) / counts.sum()


@pytest.mark.parametrize("domain", [maps, projected_maps], ids=lambda domain: domain.name)
@pytest.mark.parametrize(("shape", "kind"), [*zip(SHAPES, (0, 1, 3, 2, 0, 4, 5), strict=True)])
def test_floats_agree_with_balls_on_every_symbol(domain, shape, kind):
    given = instance(*shape, loss_kind=kind)
    for name, symbol in domain.symbols.items():
        formula = f"{name}({', '.join(['risk', '1'][: symbol.arguments])})" if symbol.arguments else name
        floats, exact = (measure(formula, given, domain, exact) for exact in (False, True))
        np.testing.assert_allclose(floats, exact, rtol=1e-9, atol=1e-12, err_msg=name)


@pytest.mark.parametrize("domain", [maps, projected_maps], ids=lambda domain: domain.name)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_run_agrees_with_autograd(domain, shape):
    given = instance(*shape, radius=0.01)
    (outputs, risk), z, path = differentiable(given), given["z"][0], [np.zeros(shape[1])]
    for _ in range(4):
        w = path[-1] - 0.3 * autograd.grad(risk)(path[-1])
        path.append(w * min(1, 0.01 / np.linalg.norm(w)) if domain is projected_maps else w)
    jacobian = autograd.jacobian(outputs)
    expected = {
        "risk": risk,
        "gap": lambda w: np.linalg.norm(w - z),
        "alignment": lambda w: autograd.grad(risk)(w) @ (z - w),
        "row_norm": lambda w: np.linalg.norm(jacobian(w), axis=1).max(),
        "sigma_min**2": lambda w: np.linalg.eigvalsh(jacobian(w) @ jacobian(w).T)[0],
        "shift": lambda w: np.linalg.norm(jacobian(w) - jacobian(path[0]), 2),
        "tangent_error": lambda w: abs(outputs(z) - outputs(w) - jacobian(w) @ (z - w)).max(),
        "transcribed_error": lambda w: abs(outputs(z) - outputs(path[0]) - jacobian(path[0]) @ (z - w)).max(),
    }
    assert (np.linalg.norm(path[-1]) > 0.0101) == (domain is maps)
    assert measure("t", given).tolist() == [0, 1, 2, 3, 4]
    for formula, value in expected.items():
        np.testing.assert_allclose(measure(formula, given, domain), list(map(value, path)), atol=1e-10, err_msg=formula)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_global_bounds_hold_far_from_the_run(shape):
    given = instance(*shape)
    jacobian = autograd.jacobian(differentiable(given)[0])
    rows, spectral, curvature = (measure(name, given)[0] for name in ("row_bound", "jacobian_bound", "curvature"))
    points = 5 * np.random.default_rng(0).standard_normal((30, shape[1]))
    assert max(np.linalg.norm(jacobian(w), axis=1).max() for w in points) <= rows
    assert max(np.linalg.norm(jacobian(w), 2) for w in points) <= spectral
    bends = [np.linalg.norm(autograd.jacobian(jacobian)(w), 2, axis=(1, 2)).max() for w in points]
    assert 0.9 * curvature < max(bends) <= curvature


@pytest.mark.parametrize("scale", ["1e-400", "1", "1e400"])
def test_singular_values_of_a_large_map_are_enclosed(scale):
    matrix = np.diag(np.arange(1, 101)).astype(object) * Fraction(scale)
    given = instance(100, 100, **{"map.matrix": matrix, "map.amplitudes": np.zeros(100)})
    for show, outcome in {"99.999": "violated", "100.001": "satisfied"}.items():
        (goal,) = read(Claim("probe", show=f"sigma_max_0 <= {show}*sigma_min_0", over="maps"))
        assert judge(goal, given).outcome == outcome


def test_a_quadratic_loss_declares_its_own_constants():
    given = instance(2, 2, loss_kind=2)
    hessian = 2 * 1.5 * 0.7**2 * np.array([1, 2]) / 3
    assert [measure(name, given)[0] for name in ("lam", "beta_L", "risk_min")] == pytest.approx([*hessian, 1.5])
    assert measure("lam", instance(2, 2))[0] == 0


def test_a_witness_counts_steps_from_zero():
    (goal,) = read(Claim("probe", show="distance > 0", over="maps"))
    ruling = judge(goal, instance(1, 1))
    assert (ruling.outcome, ruling.values["t"]) == ("violated", "0")


@pytest.mark.parametrize("change", [{"map.counts": [-1.0]}, {"eta": -0.3}, {"T": 1.5}, {"radius": -1.0}])
def test_an_illegal_instance_refutes_nothing(change):
    (goal,) = read(Claim("probe", show="risk <= -100", over="projected_maps"))
    assert judge(goal, instance(1, 1)).outcome == "violated"
    assert judge(goal, instance(1, 1, **change)).outcome == "outside"


def test_a_setting_for_networks_is_refused():
    with pytest.raises(ValueError, match="its own loss"):
        check(Claim("probe", over="maps", show="risk >= 0"), setting=Setting(loss=squared))
