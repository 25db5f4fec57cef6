"""The domains of the shallow network, which share one vocabulary: runs, pairs, initialisations and xor."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lemmacheck.bounds import notation
from lemmacheck.verification.harness.arrays import Mask
from lemmacheck.verification.harness.claims.binomial import BINOMIAL
from lemmacheck.verification.harness.claims.domain import Chance, Domain
from lemmacheck.verification.harness.claims.parameters import Parameter
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.witnesses.judge import numbers_read
from lemmacheck.verification.models.basic.loss_family import SHAPE_TERMS, described_loss
from lemmacheck.verification.models.setting import MAX_XOR
from lemmacheck.verification.models.shallow import axioms, chambers, gaussian, spaces
from lemmacheck.verification.models.shallow.balls import BallModel
from lemmacheck.verification.models.shallow.examples import ordinary
from lemmacheck.verification.models.shallow.floats import FloatModel
from lemmacheck.verification.models.shallow.parameters import DIMENSION, INPUTS, PAIRS, PARAMETERS, REACH, STEPS
from lemmacheck.verification.models.shallow.ranges import RANGES
from lemmacheck.verification.models.shallow.symbols import LINEAR_MARGIN, OF_PAIRS, OF_RUNS
from lemmacheck.verification.models.shallow.written import write_out

_STANDING = (notation.symmetric_initialisation, notation.assumption_1, notation.assumption_2)
_KINDS = {
    "gaussian": "W1 is an i.i.d. Gaussian draw, as in the paper.",
    "stratified": "W1 stands in for a Gaussian draw that is too wide to make. Each row counts for many equal neurons, "
    "and as many neurons lie near each kink as a Gaussian has on average.",
    "adversarial": "The search or the checker chose the rows of W1 to do most harm. Each counts for many neurons.",
    "by the exact law": "Nothing is drawn. For a Gaussian W1 the failure probability is a binomial tail.",
}
_COUNTED = {"pairs": PAIRS, "inputs": INPUTS, "d": DIMENSION}
_DRAWN = {"m": gaussian.WIDTH, **_COUNTED, "pairs": replace(PAIRS, follows=True), "T": STEPS}
_ON_XOR = {"pairs": _DRAWN["pairs"], "inputs": replace(INPUTS, follows=True)}


def _describe(scope: Scope) -> Mapping[str, str]:
    shown = [name for name in ("m", "T", "eta") if name in scope.domain.symbols]
    return {**numbers_read(scope, shown), **described_loss(scope)}


def _too_narrow(scope: Scope) -> Mask:
    """Where the other rows leave row 0 no pair of neurons."""
    if "net.pairs" not in scope.parameters:
        return np.zeros(scope.size, bool)
    return np.asarray(scope["m"] < 2 * (scope["net.pairs"].sum(1) + 1))


runs = Domain(
    "runs",
    "runs of gradient descent from a symmetric W1, each with a reference model W*",
    sizes={**_COUNTED, "T": STEPS},
    parameters={**PARAMETERS, "reach": REACH},
    symbols=OF_RUNS,
    in_floats=FloatModel,
    in_balls=BallModel,
    standing=_STANDING,
    definitions=notation.OF_RUNS,
    instances=spaces.space,
    ordinary=ordinary,
    describe=_describe,
    write_out=write_out,
    terms=[*notation.OF_THE_NETWORK, *SHAPE_TERMS],
    kinds=_KINDS,
    too_narrow=_too_narrow,
    axioms=axioms.of_runs,
    chance=Chance(ranges=RANGES),
    takes_settings=True,
    custom=False,
)

pairs = replace(
    runs,
    name="pairs",
    about="pairs of weights W and W' around a symmetric W1",
    sizes=_COUNTED,
    parameters={**PARAMETERS, "T": Parameter(positive=True, multiple_of=1)},  # for a user's quantity that takes a step
    symbols=OF_PAIRS,
    definitions={"C_R": notation.C_R},
    ordinary=None,
    axioms=axioms.of_pairs,
)

initialisations = replace(
    runs,
    name="initialisations",
    about="i.i.d. Gaussian draws of W1, where W_* has the rows a_j omega(w_{1,j}) for a unit field omega",
    sizes=_DRAWN,
    parameters=gaussian.parameters(gaussian.affine_field) | gaussian.FIELD,
    symbols={**OF_RUNS, **BINOMIAL, "linear_margin": LINEAR_MARGIN},
    instances=gaussian.space,
    ordinary=None,
    laws=gaussian.LAWS,
    chance=gaussian.CHANCE,
    within=runs.name,
)

xor = replace(
    initialisations,
    name="xor",
    about="i.i.d. Gaussian draws of W1 on all points of noisy 2-XOR, where W_* follows the larger of w_1 and w_2",
    sizes={**_DRAWN, **_ON_XOR, "d": replace(DIMENSION, least=3, most=MAX_XOR)},
    parameters=gaussian.parameters(lambda scope: gaussian.xor_field(scope["net.rows"])),
    symbols=OF_RUNS,
    instances=gaussian.xor_space,
    laws=None,
    within="",
)

wide_xor = replace(
    xor,
    name="wide_xor",
    about="the NTK margin of xor in dimension 3, at widths from 1e4 to 1e15",
    sizes={**_ON_XOR, "d": replace(DIMENSION, least=chambers.DIMENSION, most=chambers.DIMENSION)},
    parameters=chambers.parameters(),
    symbols={name: OF_RUNS[name] for name in chambers.SYMBOLS},
    definitions={},
    instances=chambers.space,
    chance=Chance(["init"]),
    axioms=None,
    takes_settings=False,
)

DOMAINS = (runs, pairs, initialisations, xor)  # those on which any quantity of the network can be measured
