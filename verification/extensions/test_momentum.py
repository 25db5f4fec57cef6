"""Heavy-ball momentum: each gradient is applied again at every later step, so Lemma 21 loses a factor 1 - mu."""

from dataclasses import replace

from lemmacheck.bounds.paper import lemma_21
from lemmacheck.bounds.proof import Apply, Induction, Line, Schwarz, Therefore
from lemmacheck.network import Optimiser
from lemmacheck.verification import Setting

MOMENTUM = Setting(Optimiser(momentum=0.5))

as_printed = replace(
    lemma_21.lemma,
    id="momentum-lemma-21",
    title="Lemma 21, unchanged, under momentum 0.5",
    part_of="lemma-21",
    erratum="Beyond the paper's setting: the velocity keeps moving a neuron after its gradient has been paid for.",
    printed=False,
    proof=(),
)

_SPEED = "sqrt(sum_k(velocity**2))"  # of one neuron

repaired = replace(
    as_printed,
    id="momentum-lemma-21-repaired",
    title="Each neuron moves little under momentum 0.5",
    show="drift <= eta*risk_sum/((1 - momentum)*sqrt(m))",
    erratum="",
    under=MOMENTUM.options,
    repairs=as_printed.id,
    proof=[
        lemma_21.ROW,
        Line(
            "speed",
            f"next({_SPEED}) <= momentum*{_SPEED} + row_grad_norm",
            Schwarz("sum_k", "velocity", "gradient"),
            "row_grad_norm",
        ),
        Line(
            "triangle",
            f"next(move) <= move + eta*next({_SPEED})",
            Schwarz("sum_k", "w - w_1", "next(velocity)"),
            "move",
        ),
        # The second term is what the velocity will still add.
        Induction(
            "each neuron",
            f"(1 - momentum)*move + eta*momentum*{_SPEED} <= eta*risk_sum/sqrt(m)",
            first=["move", "risk_sum"],
            step=[Therefore("each neuron", "triangle", "speed", "row", "risk_sum")],
        ),
        Line("bound", "move <= eta*risk_sum/((1 - momentum)*sqrt(m))", "each neuron"),
        Therefore(Apply("max_j", "bound"), "drift"),
    ],
)


def test_as_printed(verify):
    verify(as_printed, setting=MOMENTUM)


def test_repaired(verify):
    verify(repaired)
