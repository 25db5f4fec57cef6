"""The domain of real variables beside a loss."""

from lemmacheck.bounds import assumption_1
from lemmacheck.bounds.notation import OF_THE_LOSS
from lemmacheck.bounds.paper import facts
from lemmacheck.verification.harness.claims.axioms import NO_AXIOMS, Axioms
from lemmacheck.verification.harness.claims.domain import Domain, Space
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.models.basic.loss_balls import BallLoss
from lemmacheck.verification.models.basic.loss_family import (
    LOSS_PARAMETERS,
    LOSS_SYMBOLS,
    SHAPE_TERMS,
    described_loss,
    written_loss,
)
from lemmacheck.verification.models.basic.loss_floats import FloatLoss

LOSS_AXIOMS = Axioms(
    domain="losses",
    functions=("ell", "dell"),
    positive=("ell", "L", "L_tilde"),  # a self-bounding loss that is 0 anywhere is 0 everywhere, and none here is
    trusted=facts.OF_THE_LOSS,
    shared=("ell", "dell", "L", "L_tilde", "loss_kind", "loss_scale", "loss_shift", "loss_steepness"),
)


def _axioms(setting: Variant) -> Axioms:
    """A setting's own loss need not be convex, or positive."""
    return NO_AXIOMS if setting.own or any(option.startswith("loss") for option in setting.options) else LOSS_AXIOMS


losses = Domain(
    "losses",
    "real numbers and a loss",
    parameters=LOSS_PARAMETERS,
    symbols=LOSS_SYMBOLS,
    in_floats=FloatLoss,
    in_balls=BallLoss,
    standing=[assumption_1],
    open=True,
    instances=lambda sizes, setting: Space(sizes),
    describe=described_loss,
    write_out=written_loss,
    terms=[*OF_THE_LOSS, *SHAPE_TERMS],
    axioms=_axioms,
    takes_settings=True,
    custom=False,
)
