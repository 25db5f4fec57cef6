"""Heavy-ball momentum: each gradient is applied again at every later step, so Lemma 21 loses a factor 1 - mu."""

from dataclasses import replace

from lemmacheck.bounds.paper import lemma_21
from lemmacheck.network import Optimiser
from lemmacheck.verification import Claim, Setting

MOMENTUM = Setting(Optimiser(momentum=0.5))

as_printed = replace(
    lemma_21.lemma,
    id="momentum-lemma-21",
    title="Lemma 21, unchanged, under momentum 0.5",
    part_of="lemma-21",
    erratum="Beyond the paper's setting: the velocity keeps moving a neuron after its gradient has been paid for.",
    printed=False,
)

induction = Claim(
    "momentum-lemma-21-induction",
    "The drift and what the velocity will still add stay below the bound",
    over="scalars",
    given=["0 <= mu < 1", "r + mu*v/(1 - mu) <= S/(1 - mu)", "0 <= v2 <= mu*v + F", "r2 <= r + v2"],
    show="r2 <= r2 + mu*v2/(1 - mu) <= (S + F)/(1 - mu)",
    part_of="lemma-21",
    note="r is a neuron's drift and v its speed, in units of eta/sqrt(m), and r2 and v2 are the same a step later. "
    "F is the risk at this step, and S its sum over the earlier ones.",
    printed=False,
)

repaired = replace(
    as_printed,
    id="momentum-lemma-21-repaired",
    title="Each neuron moves little under momentum 0.5",
    show="drift <= eta*risk_sum/((1 - momentum)*sqrt(m))",
    erratum="",
    repairs=as_printed.id,
    uses=[induction.id],
)


def test_as_printed(verify):
    verify(as_printed, setting=MOMENTUM)


def test_repaired(verify):
    verify(induction)
    verify(repaired, setting=MOMENTUM)
