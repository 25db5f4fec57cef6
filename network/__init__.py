"""The engine: shallow networks of any width, their data, and gradient descent. Steps count from t = 1."""

from lemmacheck.network.activations import Activation, leaky_relu, relu, softplus
from lemmacheck.network.data import Distribution, Sample, linearly_separable, noisy_xor
from lemmacheck.network.kernels import gram, jacobian
from lemmacheck.network.losses import Loss, linexp, logistic, polynomial_tail, quadratic, squared
from lemmacheck.network.model import Network
from lemmacheck.network.optimisers import Optimiser
from lemmacheck.network.training import Run, train
from lemmacheck.network.updates import Step, Update, adam, normalised, sign

__all__ = [
    "Activation",
    "Distribution",
    "Loss",
    "Network",
    "Optimiser",
    "Run",
    "Sample",
    "Step",
    "Update",
    "adam",
    "gram",
    "jacobian",
    "leaky_relu",
    "linearly_separable",
    "linexp",
    "logistic",
    "noisy_xor",
    "normalised",
    "polynomial_tail",
    "quadratic",
    "relu",
    "sign",
    "softplus",
    "squared",
    "train",
]
