"""What the harness needs to know of a setting."""

from __future__ import annotations

from collections.abc import Mapping

from lemmacheck.bounds.claim import Hypothesis, Term
from lemmacheck.verification.harness.arrays import Values


class Variant:
    """A change to a domain's instances, such as another optimiser. This base class changes nothing."""

    @property
    def options(self) -> list[str]:
        """The texts from which it can be rebuilt, which a witness stores."""
        return []

    @property
    def own(self) -> Mapping[str, object]:
        """The parts that a user wrote."""
        return {}

    @property
    def fixed(self) -> Values:
        """The parameters that it sets, for one instance and so without the batch axis."""
        return {}

    @property
    def is_default(self) -> bool:
        return not (self.options or self.fixed)

    @property
    def terms(self) -> list[Term]:
        """The domain's letters to which it gives another meaning."""
        return []

    def waives(self, hypothesis: Hypothesis) -> bool:
        """Whether it takes the place of this hypothesis."""
        return False


UNCHANGED = Variant()
