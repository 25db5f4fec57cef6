"""The domain of real variables beside a loss."""

from lemmacheck.bounds import assumption_1
from lemmacheck.verification.harness.claims.domain import Domain, Space
from lemmacheck.verification.models.basic.loss_balls import BallLoss
from lemmacheck.verification.models.basic.loss_family import LOSS_PARAMETERS, LOSS_SYMBOLS, described_loss
from lemmacheck.verification.models.basic.loss_floats import FloatLoss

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
    takes_settings=True,
    custom=False,
)
