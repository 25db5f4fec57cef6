"""The integrals that some statements take as their definitions."""

import numpy as np
import pytest
import sympy

from lemmacheck.bounds.formula import parse_expression
from lemmacheck.bounds.paper import example_1
from lemmacheck.network import Network, noisy_xor
from lemmacheck.verification.harness.prover import to_sympy
from lemmacheck.verification.models.shallow.gaussian import xor_field

z, c, m = sympy.Symbol("z", real=True), *sympy.symbols("c m", positive=True)


@pytest.mark.parametrize(
    ("definition", "integrand", "low", "high"),
    [
        (example_1.eq_4_19.where["mean"], sympy.sqrt(m) * (z + c), -c, c),
        (example_1.eq_4_19_repaired.where["up"], z + c, -c, sympy.oo),
        (example_1.eq_4_19_repaired.where["down"], z - c, c, sympy.oo),
    ],
)
def test_means_of_example_1(definition, integrand, low, high):
    density = sympy.exp(-(z**2) / 2) / sympy.sqrt(2 * sympy.pi)
    antiderivative = sympy.integrate(sympy.expand(integrand * density), z)
    integral = sympy.limit(antiderivative, z, high) - antiderivative.subs(z, low)
    assert sympy.simplify(integral - to_sympy(parse_expression(definition.formula), {"c": c, "m": m})) == 0


@pytest.mark.parametrize("d", [3, 5])
def test_xor_margin_on_a_real_draw_of_the_stated_width(d):
    data = noisy_xor(d)
    width = 2 * int((240 * d) ** 2 * np.log(2**d / 0.1) / 2 + 1)
    rows = Network.gaussian(width, d, 0).weights[: width // 2]
    field = xor_field(rows)
    margins = [y * np.mean((rows @ x >= 0) * (field @ x)) for x, y in zip(data.inputs[:8], data.labels, strict=False)]
    np.testing.assert_allclose(margins, np.arcsin((2 * (d - 1)) ** -0.5) / (np.pi * np.sqrt(d - 1)), atol=3e-3)
    assert min(margins) >= 1 / (120 * d)
