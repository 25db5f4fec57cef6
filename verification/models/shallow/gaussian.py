"""Spaces whose W1 is the paper's i.i.d. Gaussian draw, for claims that hold with a probability."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from lemmacheck.network import Sample, noisy_xor
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes, signed
from lemmacheck.verification.models.setting import Setting
from lemmacheck.verification.models.shallow.floats import unit
from lemmacheck.verification.models.shallow.spaces import Draw, constant, nonzero, spread, task

# The symbols that depend neither on W1 nor on where the inputs lie.
BEFORE_THE_DRAW = ("m", "n", "multiplicity", "T", "eta", "R1", "log_inv_delta", "x_norm", "L", "L_tilde")

DRAWS = 12  # per candidate while searching; a suspect is then confirmed on fresh draws


def _affine_field(scope: Any) -> Any:
    return unit(scope["field.offset"] + scope["field_gain"][:, None, None] * scope["net.rows"] @ scope["field.matrix"])


def xor_field(rows: Any) -> Any:
    """sign(w_1) e_1 where |w_1| >= |w_2|, and -sign(w_2) e_2 elsewhere."""
    first, field = abs(rows[..., 0]) >= abs(rows[..., 1]), np.zeros_like(rows)
    field[..., 0], field[..., 1] = first * np.sign(rows[..., 0]), ~first * -np.sign(rows[..., 1])
    return field


def random_parts(scope: Any, name: str, rng: np.random.Generator) -> Any:
    """The parameters that depend on the draw, and None for the others. W_* has the rows a_j omega(w_{1,j})."""
    if name == "star.direction":
        field = xor_field(scope["net.rows"]) if scope.domain.name == "xor" else _affine_field(scope)
        return np.hstack([field, -field])
    if not name.startswith("net."):
        return None
    width, dim = int(scope["m"][0]), scope["sample.inputs"].shape[-1]
    if name == "net.neurons":  # with net.signs, an initialisation that has no twins
        return rng.standard_normal((scope.size, width, dim))
    if name == "net.signs":
        return 2 * rng.integers(2, size=(scope.size, width)) - 1
    shape = (scope.size, width // 2, dim)
    if name == "net.rows":
        return rng.standard_normal(shape)
    return {"net.pairs": np.ones((shape[0], shape[1] - 1)), "net.offsets": np.zeros(shape[:2])}.get(
        name, np.broadcast_to(0.0, shape)
    )


def space(width: int, n: int, d: int, setting: Setting) -> Space:
    if setting.data:
        n, d = setting.data.inputs.shape

    def offset(genes: Genes, scope: Any) -> Any:
        helpful = (scope["sample.labels"][..., None] * unit(scope["sample.inputs"])).sum(1, keepdims=True)
        return nonzero(
            genes.spread("offset", signed(0, 1), 1, d) + genes.spread("lean", (0, 1, 30, 30), 1, 1) * helpful
        )

    draw: dict[str, Draw] = task(n, d, 4, setting) | {
        "m": constant(width),
        "field.offset": offset,
        "field.matrix": lambda genes, scope: genes.spread("matrix", signed(0, 1, 1), d, d),
        **spread("field_gain", 0, 0, 0.1, 1, 1e3),
        **spread("reach", -30, 0, 0.1, 1, 10, 1e3),
        **spread("R1", 1e-3, 0.03, 0.3, 1, 5),
        # Failures rarer than delta = 0.01 are beyond sampling.
        **spread("log_inv_delta", 0.01, 0.3, 1, 2.3, 4.6),
    }
    draws = DRAWS if width < 100 else DRAWS // 2  # a wide network varies less from draw to draw
    return Space(
        draw,
        "gaussian",
        draws * (0.3 + width * (n + d) / 250),
        draws=draws,
        sizes={"m": width, "d": d},
        resized=lambda sizes: space(sizes["m"], n, sizes["d"], setting),
    )


def xor_space(width: int, d: int, setting: Setting) -> Space:
    points = noisy_xor(d)
    return space(width, 0, 0, replace(setting, data=Sample(points.inputs, points.labels)))
