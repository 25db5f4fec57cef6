"""Each loss is the function that it names, and its declared constants are the least that hold."""

import math

import numpy as np
import pytest
import sympy as sp
from sympy.calculus.util import maximum, minimum

from lemmacheck.network.losses import LOSSES

a = sp.Symbol("a", real=True)
u = sp.Symbol("u", positive=True)
LEFT, RIGHT = sp.Interval(-sp.oo, 0), sp.Interval(0, sp.oo)
PIECES = {
    "logistic": [(sp.log(1 + sp.exp(-a)), sp.Reals)],
    "linexp": [(1 - a, LEFT), (sp.exp(-a), RIGHT)],
    "polynomial-tail": [(1 - a, LEFT), (1 / (1 + a), RIGHT)],
    "quadratic": [(1 + a**2, sp.Reals)],
    "squared": [((1 - a) ** 2 / 2, sp.Reals)],
}


def extremes(name, of):
    """The infimum and supremum of of(l). SymPy finds them once exp(a) is a variable of its own."""
    ends = []
    for curve, domain in PIECES[name]:
        value, variable = of(curve), a
        if value.has(sp.exp):
            value, variable = value.subs(a, sp.log(u)), u
            domain = sp.Interval(sp.exp(domain.inf), sp.oo, left_open=domain.inf.is_infinite)
        ends += [end(sp.simplify(value), variable, domain) for end in (minimum, maximum)]
    return float(min(ends)), float(max(ends))


@pytest.mark.parametrize("name", LOSSES)
def test_value_and_slope_from_tail_to_tail(name):
    for curve, domain in PIECES[name]:
        for point in filter(domain.contains, [-600, -30, -1.5, -1e-9, 0, 1e-9, 0.5, 30, 600]):
            expected = [float(each.subs(a, sp.Float(point, 400))) for each in (curve, curve.diff(a))]
            np.testing.assert_allclose([LOSSES[name].value(point), LOSSES[name].slope(point)], expected, rtol=1e-14)


@pytest.mark.parametrize("name", LOSSES)
def test_convex_with_the_declared_smoothness(name):
    least, most = extremes(name, lambda curve: curve.diff(a, 2))
    assert least >= 0
    assert most == LOSSES[name].smoothness


@pytest.mark.parametrize("name", LOSSES)
def test_declared_lipschitz_constant(name):
    assert max(map(abs, extremes(name, lambda curve: curve.diff(a)))) == LOSSES[name].lipschitz


@pytest.mark.parametrize("name", LOSSES)
def test_declared_self_bound(name):
    declared, curve = LOSSES[name].self_bound, PIECES[name][0][0]
    if declared == math.inf:
        assert sp.limit(abs(curve.diff(a) / curve), a, 1) == sp.oo
    elif name == "logistic":
        # l - |l'| decreases to 0, and |l'| / l tends to 1.
        assert extremes(name, lambda curve: (curve + curve.diff(a)).diff(a))[1] <= 0
        assert sp.limit(curve + curve.diff(a), a, sp.oo) == 0
        assert float(sp.limit(-curve.diff(a) / curve, a, sp.oo)) == declared
    else:
        assert extremes(name, lambda curve: curve)[0] >= 0
        assert max(map(abs, extremes(name, lambda curve: curve.diff(a) / curve))) == declared


@pytest.mark.parametrize("name", ["logistic", "linexp", "polynomial-tail"])
def test_rescaling_carries_the_constants(name):
    loss, grid = LOSSES[name].rescaled(scale=3, shift=2, steepness=0.5), np.linspace(-60, 60, 240_001)
    value, slope = loss.value(grid), loss.slope(grid)
    assert loss.value(2.0) == 3 * LOSSES[name].value(0.0)
    np.testing.assert_allclose(np.diff(value) / np.diff(grid), loss.slope(grid[1:] - 2.5e-4), atol=1e-7)
    measured = [(np.diff(slope) / np.diff(grid)).max(), np.abs(slope / value).max(), np.abs(slope).max()]
    np.testing.assert_allclose(measured, [loss.smoothness, loss.self_bound, loss.lipschitz], rtol=1e-3)
