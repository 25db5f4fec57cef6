"""Mini-batch SGD: Lemma 21 must sum the risks of the batches that were used. The search chooses their order."""

from dataclasses import replace

from lemmacheck.bounds.paper import lemma_21
from lemmacheck.network import Optimiser
from lemmacheck.verification import Setting

SGD = Setting(Optimiser(batch_size=2))

as_printed = replace(
    lemma_21.lemma,
    id="sgd-lemma-21",
    title="Lemma 21, unchanged, under SGD with batches of two",
    part_of="lemma-21",
    erratum="Beyond the paper's setting: a batch can have a larger risk than the sample, and so take a longer step.",
    printed=False,
)

repaired = replace(
    as_printed,
    id="sgd-lemma-21-repaired",
    title="Each neuron moves little under SGD with batches of two",
    show="drift <= eta*sum_before(batch_risk)/sqrt(m)",
    erratum="",
    repairs=as_printed.id,
)


def test_as_printed(verify):
    verify(as_printed, setting=SGD)


def test_repaired(verify):
    verify(repaired, setting=SGD)
