"""The paper's network without twins. Each statement stands beside a false variant, which shows what it needs."""

from dataclasses import replace

from lemmacheck.bounds import logistic_loss
from lemmacheck.verification import Claim, Definition, Hypothesis


def _variant(claim: Claim, title: str, show: str, erratum: str) -> Claim:
    return replace(claim, id=f"{claim.id}-variant", title=title, show=show, erratum=erratum, printed=False, note="")


output = Claim(
    "initial-output",
    "The output at W1 is of order sqrt(log(n/delta))",
    under=["init=independent"],
    random=["init"],
    probability="1 - delta",
    show="abs(output_1) <= sqrt(2*log(2*n/delta))",
    note="Each a_j sigma(w_j . x) is symmetric, and no larger than a Gaussian of variance 1/m.",
)
output_variant = _variant(
    output,
    "The same without log n",
    "abs(output_1) <= sqrt(log(2/delta))",
    "The largest of n outputs grows with n.",
)

concentration = Claim(
    "gram-concentration",
    "The Gram matrix at W1 is near the kernel",
    under=["init=independent"],
    random=["init"],
    probability="1 - delta",
    show="kernel_gap_1 <= n*sqrt(log(2*n**2/delta)/(2*m))",
    note="By Hoeffding's inequality for each entry.",
)
concentration_variant = _variant(
    concentration,
    "The same without the factor n",
    "kernel_gap_1 <= sqrt(log(2*n**2/delta)/(2*m))",
    "That bounds each entry. The errors of similar inputs add up in the operator norm.",
)

convergence = Claim(
    "linear-convergence",
    "The squared loss converges linearly if few neurons start near a kink",
    under=["init=independent", "labels=real"],
    where={"R": Definition("2*n*sqrt(2*risk_1/m)/gram_min_1", meaning="the farthest that a neuron will move")},
    given=[
        Hypothesis("Step size", "eta <= 1"),
        Hypothesis("Definite", "gram_min_1 > 0"),
        Hypothesis("Few near a kink", "kink_count(R) <= m*gram_min_1/(4*n)"),
    ],
    show="risk <= (1 - eta*gram_min_1/(2*n))**(2*(t - 1))*risk_1",
    note="A step multiplies the residuals by I - eta K(W1)/n, up to an error from the neurons near a kink.",
)
convergence_variant = _variant(
    convergence,
    "The same at a rate that is free of n",
    "risk <= (1 - eta*gram_min_1/2)**(2*(t - 1))*risk_1",
    "Each example has only the share 1/n of the gradient.",
)

sgd = Claim(
    "sgd-risk",
    "In expectation, SGD competes with any reference model, up to the kink term",
    under=["init=independent", "batch_size=1"],
    random=["batches"],
    given=[logistic_loss, "eta <= 1"],
    show="E(mean_t(risk)) <= 2*risk_star + D**2/(eta*T) + 2*E(mean_t(mean_i(loss*abs(cross_kink))))",
    note="It holds for each W1, and so also on average over a random one.",
)
sgd_variant = _variant(
    sgd,
    "The same without the kink term",
    "E(mean_t(risk)) <= 2*risk_star + D**2/(eta*T)",
    "A dead network never moves, however near a good model is.",
)
