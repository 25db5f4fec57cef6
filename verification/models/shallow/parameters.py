"""What an instance of the shallow network is made of. docs/witnesses.md describes the arrays."""

from lemmacheck.verification.harness.claims.confidence import CONFIDENCE, LOG_INV_DELTA
from lemmacheck.verification.harness.claims.parameters import Parameter, Size
from lemmacheck.verification.models.basic.loss_family import LOSS_PARAMETERS

# The sizes of the arrays. A row of W1 stands for many equal neurons, and an input for many equal examples.
PAIRS = Size("distinct pairs of neurons", index="j", each="neuron", counted=True, in_a_draw=False)
INPUTS = Size("distinct examples", index="i", each="example", counted=True)
DIMENSION = Size("input dimension", in_a_draw=False)
STEPS = Size("number of steps", limit=100_000, in_a_draw=False)

_LABELS = (-1, 1)
_OF_EACH_ROW = ["2*pairs", "d"]  # the rows with a_j > 0, then their twins

PARAMETERS = {
    "m": Parameter("width", positive=True, multiple_of=2, is_width=True),  # neurons come in mirrored pairs
    "eta": Parameter("step size", positive=True),
    "x_norm": Parameter("norm of every input", latex=r"\|x\|_2", positive=True),
    LOG_INV_DELTA: CONFIDENCE,
    "R1": Parameter("radius of the ball around W1 in the (2, inf) norm", latex="R_1", positive=True, auxiliary=True),
    **LOSS_PARAMETERS,
    "sample.inputs": Parameter(axes=["inputs", "d"]),
    "sample.labels": Parameter(axes=["inputs"], among=_LABELS),
    "sample.counts": Parameter(axes=["inputs"], positive=True, multiple_of=1),
    "sample.batches": Parameter(axes=["batches", "batch_size"], least=0),
    "unseen.inputs": Parameter(axes=["unseen", "d"]),
    "unseen.labels": Parameter(axes=["unseen"], among=_LABELS),
    "population.weights": Parameter(axes=["inputs + unseen"], least=0),
    "net.rows": Parameter(axes=["pairs", "d"]),
    "net.pairs": Parameter(axes=["pairs - 1"], positive=True, multiple_of=1),
    "net.normals": Parameter(axes=["pairs", "d"]),
    "net.offsets": Parameter(axes=["pairs"]),
    "n": Parameter(positive=True, multiple_of=1),  # the search's own: the sample size that it aims at
    "net.band": Parameter(positive=True),  # the search's own: the distance from a kink that it builds around
    "reach": Parameter(),
    "star.direction": Parameter(axes=_OF_EACH_ROW),
    "first.reach": Parameter(),
    "first.direction": Parameter(axes=_OF_EACH_ROW),
    "prime.reach": Parameter(),
    "prime.direction": Parameter(axes=_OF_EACH_ROW),
}

REACH = Parameter("the reference model is W* = W1 + r W_*, for a unit vector W_*", latex="r")
