"""The leaky ReLU: a flip changes the slope by 1 - leak, so Lemma 22 survives and its error term shrinks by that."""

from dataclasses import replace

from lemmacheck.bounds.paper import lemma_22
from lemmacheck.network import leaky_relu
from lemmacheck.verification import Setting

LEAKY = Setting(activation=leaky_relu(0.25))

as_printed = replace(
    lemma_22.lemma,
    id="leaky-relu-lemma-22",
    title="Lemma 22, unchanged, for the leaky ReLU of left slope 0.25",
    part_of="lemma-22",
    note="",
    printed=False,
)

ERROR = f"(1 - leak)*{as_printed.error}"

corrected = replace(
    as_printed,
    id="leaky-relu-lemma-22-corrected",
    title="Weak convexity for the leaky ReLU of left slope 0.25",
    show=as_printed.show.replace(as_printed.error, ERROR),
    error=ERROR,
)


def test_as_printed(verify):
    verify(as_printed, setting=LEAKY)


def test_corrected(verify):
    verify(corrected, setting=LEAKY)
