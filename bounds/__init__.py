"""What is claimed: statements as data, and the formula language."""

from lemmacheck.bounds.claim import Binomial, Claim, Definition, Free, Hypothesis, Listed

__all__ = ["Binomial", "Claim", "Definition", "Free", "Hypothesis", "Listed"]
