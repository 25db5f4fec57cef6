"""The domains of real variables, with and without a loss. Any name that is not a symbol is a variable."""

from __future__ import annotations

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.verification.harness.claims.binomial import BINOMIAL
from lemmacheck.verification.harness.claims.domain import Domain, Space
from lemmacheck.verification.models.basic.loss_balls import BallLoss
from lemmacheck.verification.models.basic.loss_floats import FloatLoss
from lemmacheck.verification.models.shallow import spaces
from lemmacheck.verification.models.shallow.domains import runs

scalars = Domain("scalars", "real numbers", dict(BINOMIAL), lambda setting: [Space({}, cost=0.3)], open=True)

_OF_A_LOSS = ("ell", "dell", "L", "L_tilde", "loss_kind", "loss_scale", "loss_shift", "loss_steepness")

losses = replace(
    runs,
    name="losses",
    about="real numbers and a loss",
    symbols={name: runs.symbols[name] for name in _OF_A_LOSS},
    spaces=lambda setting: [Space(spaces.LOSS)],
    engine=FloatLoss,
    confirmer=BallLoss,
    standing=(notation.assumption_1,),
    definitions={},
    solvable=tuple(name for name in runs.solvable if name in _OF_A_LOSS),
    positive=tuple(name for name in runs.positive if name in _OF_A_LOSS),
    open=True,
)
