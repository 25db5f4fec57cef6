"""A worked follow-up to the paper, as a Source of its own. It uses only what the docs show."""

from lemmacheck.verification import Source, declared
from lemmacheck.verification.extensions.follow_up import convolutional, deep, independent

SOURCE = Source(
    "follow-up",
    "A follow-up: two layers, convolutions and independent weights",
    declared(deep, convolutional, independent),
    wording="as carried over",
)
