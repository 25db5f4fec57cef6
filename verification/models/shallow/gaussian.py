"""Instances whose W1 is the paper's i.i.d. Gaussian draw, for claims that hold with a probability.

W_* has the rows a_j omega(w_{1,j}) for a unit field omega, which is fixed before the draw.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from lemmacheck.bounds import one_input
from lemmacheck.bounds.claim import Binomial
from lemmacheck.bounds.formula import Call, Name, names
from lemmacheck.bounds.printing import text
from lemmacheck.network import Sample, noisy_xor, relu
from lemmacheck.verification.harness.arrays import Floats, Values, unit
from lemmacheck.verification.harness.claims.domain import Chance, Laws, Space
from lemmacheck.verification.harness.claims.draws import nonzero, spread
from lemmacheck.verification.harness.claims.genes import Genes, signed
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import Draw, Parameter, RandomDraw, Size, Sizes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.harness.search.shapes import DRAWS
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.basic.loss_family import HUBER
from lemmacheck.verification.models.setting import as_setting, setting_in
from lemmacheck.verification.models.shallow import spaces
from lemmacheck.verification.models.shallow.parameters import PARAMETERS, REACH
from lemmacheck.verification.models.shallow.ranges import RANGES
from lemmacheck.verification.models.shallow.tasks import helpful_direction, task

WIDTH = Size("width", least=2, most=20_000, multiple_of=2)
_NARROW = 100  # a wider network varies less from draw to draw, and gets half the draws
_OFFSET, _OFFSET_LEAN = signed(0, 1), (0, 1, 30, 30)
_MATRIX, _GAIN = signed(0, 1, 1), (0, 0, 0.1, 1, 1e3)
_REACH, _RADIUS = (-30, 0, 0.1, 1, 10, 1e3), (1e-3, 0.03, 0.3, 1, 5)
_WIDEST_LAW = 1e24  # beyond it a float no longer resolves a binomial's standard deviation well
_PROBE_WIDTH, _PROBE_RADIUS = 40, 0.7  # where a law is compared with real draws: about half the neurons are near a kink


def affine_field(scope: Scope) -> Floats:
    return unit(scope["field.offset"] + scope["field_gain"][:, None, None] * scope["net.rows"] @ scope["field.matrix"])


def xor_field(rows: Floats) -> Floats:
    """sign(w_1) e_1 where |w_1| >= |w_2|, and -sign(w_2) e_2 elsewhere."""
    first, field = abs(rows[..., 0]) >= abs(rows[..., 1]), np.zeros_like(rows)
    field[..., 0] = first * np.sign(rows[..., 0])
    field[..., 1] = ~first * -np.sign(rows[..., 1])
    return field


def _half(scope: Scope) -> tuple[int, int, int]:
    """The shape of the rows with a_j > 0, each of which is one neuron."""
    return scope.size, scope.length("m") // 2, scope.length("d")


def parameters(field: Callable[[Scope], Floats]) -> dict[str, Parameter]:
    random: dict[str, RandomDraw] = {
        "net.rows": lambda rng, scope: setting_in(scope).init_scale * rng.standard_normal(_half(scope)),
        "net.pairs": lambda rng, scope: np.ones(_half(scope)[:2])[:, 1:],
        "net.normals": lambda rng, scope: np.broadcast_to(0.0, _half(scope)),
        "net.offsets": lambda rng, scope: np.zeros(_half(scope)[:2]),
        "star.direction": lambda rng, scope: np.hstack([rows := field(scope), -rows]),
    }
    return PARAMETERS | {"reach": REACH} | {name: replace(PARAMETERS[name], random=random[name]) for name in random}


FIELD = {
    "field.offset": Parameter(axes=["1", "d"]),
    "field.matrix": Parameter(axes=["d", "d"]),
    "field_gain": Parameter("omega(w) is v + gain A w, normalised; 0 makes it constant", latex=r"\kappa_\omega"),
}


def space(sizes: Sizes, variant: Variant) -> Space:
    setting, width = as_setting(variant), sizes["m"]
    n, d = setting.data.inputs.shape if setting.data else (sizes["inputs"], sizes["d"])

    def offset(genes: Genes, scope: Scope) -> Floats:
        helpful = helpful_direction(scope)
        return nonzero(genes.spread("offset", _OFFSET, 1, d) + genes.spread("lean", _OFFSET_LEAN, 1, 1) * helpful)

    draw: dict[str, Draw] = task(n, d, sizes["T"], setting) | {
        "field.offset": offset,
        "field.matrix": spread("matrix", _MATRIX, d, d),
        "field_gain": spread("field_gain", _GAIN),
        "reach": spread("reach", _REACH),
        "R1": spread("R1", _RADIUS),
    }
    following = {"pairs": width // 2, "inputs": n}
    draws = DRAWS if width < _NARROW else DRAWS // 2
    cost_of_a_draw = 0.3 + (width * (n + d) + n * d) / 250  # fitted to timings of batches
    run_cost = draws * sizes["T"] * (0.04 + width * (n + d) / 1600)
    return Space(sizes, draw, "gaussian", draws * cost_of_a_draw + run_cost, run_cost, draws, following)


def xor_space(sizes: Sizes, variant: Variant) -> Space:
    points = noisy_xor(sizes["d"])
    return space(sizes, replace(as_setting(variant), data=Sample(points.inputs, points.labels)))


def _probe(goal: Goal, inputs: Floats) -> Values:
    ones, axes = np.ones(len(inputs)), np.eye(inputs.shape[1])
    plain = {"m": _PROBE_WIDTH, "sample.inputs": inputs, "sample.labels": ones, "sample.counts": ones, "T": 1}
    plain |= dict.fromkeys(("x_norm", "log_inv_delta", "eta", "loss_scale", "loss_steepness"), 1)
    plain |= dict.fromkeys(("R1", "reach", *goal.free), _PROBE_RADIUS)
    plain |= {"loss_kind": 0, "loss_shift": 0, "field_gain": 0, "field.offset": axes[:1], "field.matrix": axes}
    return {name: np.array([value], float) for name, value in (plain | HUBER).items()}


def _probes(goal: Goal) -> Mapping[str, Values]:
    """One input, and three orthogonal ones unless the hypotheses rule those out."""
    probes = {f"at m = {_PROBE_WIDTH}. Correct `law`, or": _probe(goal, np.array([[0.6, 0.8]]))}
    several = _probe(goal, np.eye(3))
    trial = Trial(Scope.of(replace(goal, given=()), several))
    if not any(trial.excess_of(part)[0] > 0 for part in goal.comparisons if {*names(part)} <= {"n", "multiplicity"}):
        remedy = "Give it copies='n', or the claim the hypothesis one_input. Or else"
        probes[f"at m = {_PROBE_WIDTH} on 3 orthogonal inputs. {remedy}"] = several
    return probes


def _known(goal: Goal) -> Binomial | None:
    """Twins are near a kink together, and active together."""
    setting = as_setting(goal.setting)
    for side in goal.show.sides:
        match side:
            case Call("kink_count", (radius,)):
                near = f"erf(max({text(radius)}, 0)/(sqrt(2)*{setting.init_scale!r}*x_norm))"
                return Binomial(text(side), trials="m/2", p=near, times="2")
            case Call("sum_j", (Name("active_1"),)) if setting.activation == relu:
                return Binomial(text(side), trials="m/2", p="1/2", times="2")
    return None


CHANCE = Chance(["init"], ranges=RANGES, group=2, of_one_entry=["row_norm_1", "preactivation_1", "active_1"])
LAWS = Laws(
    lambda setting: spaces.space({"pairs": 1, "inputs": 1, "d": 1}, setting, _WIDEST_LAW), _probes, [one_input], _known
)
