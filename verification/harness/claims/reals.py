"""The domain of real variables, in which any name that is not a symbol is a variable."""

from lemmacheck.verification.harness.claims.binomial import BINOMIAL
from lemmacheck.verification.harness.claims.domain import Domain, Space

_COST = 0.3  # of evaluating a formula alone, relative to a tiny instance of a model

REALS = Domain(
    "scalars",
    "real numbers",
    symbols=BINOMIAL,
    open=True,
    instances=lambda sizes, setting: Space(sizes, cost=_COST),
    takes_settings=True,  # and is not changed by any
    custom=False,
)
