"""Mini-batch SGD: Lemma 21 must sum the risks of the batches that were used. The search chooses their order."""

from dataclasses import replace

from lemmacheck.bounds.paper import lemma_21, model
from lemmacheck.bounds.proof import Apply, Induction, Line, Schwarz, Therefore

as_printed = replace(
    lemma_21.lemma,
    id="sgd-lemma-21",
    title="Lemma 21, unchanged, under SGD with batches of two",
    part_of="lemma-21",
    erratum="Beyond the paper's setting: a batch can have a larger risk than the sample, and so take a longer step.",
    printed=False,
    under=["batch_size=2"],
    proof=(),
)

_ROW = "sqrt(sum_k(batch_gradient**2))"  # the norm of the gradient on the batch, in one neuron

repaired = replace(
    as_printed,
    id="sgd-lemma-21-repaired",
    title="Each neuron moves little under SGD with batches of two",
    show="drift <= eta*sum_before(batch_risk)/sqrt(m)",
    erratum="",
    repairs=as_printed.id,
    proof=[
        Line(
            "unit input", f"abs(sum_k(batch_gradient*x)) <= {_ROW}", Schwarz("sum_k", "batch_gradient", "x"), "Inputs"
        ),
        Line(
            "one example",
            f"batch_weight*y*slope*a_j*active*sum_k(batch_gradient*x) <= batch_weight*loss*{_ROW}/sqrt(m)",
            "unit input",
            model.SELF_BOUNDING,
        ),
        Line(
            "mean",
            f"{_ROW}**2 <= batch_risk*{_ROW}/sqrt(m)",
            Apply("mean_i", "one example"),
            "batch_gradient",
            "batch_risk",
        ),
        Line("triangle", f"next(move) <= move + eta*{_ROW}", Schwarz("sum_k", "w - w_1", "batch_gradient"), "move"),
        Induction(
            "each neuron",
            "move <= eta*sum_before(batch_risk)/sqrt(m)",
            first=["move"],
            step=[Therefore("each neuron", "triangle", "mean")],
        ),
        Therefore(Apply("max_j", "each neuron"), "drift"),
    ],
)


def test_as_printed(verify):
    verify(as_printed)


def test_repaired(verify):
    verify(repaired)
