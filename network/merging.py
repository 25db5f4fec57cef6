"""Rows that share a sign and an activation pattern move alike, so one counted row can stand for them all."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lemmacheck.network.activations import Activation
from lemmacheck.network.arrays import Bits, Counts, Inputs, PerRow, Weights

# A mean of rows has no exact offset from a kink, so it must clear the kink by far more than its round-off.
LEAST_CLEARANCE = 1e-10  # relative to the row's length
_WORD = 8  # bytes
UNMERGED = "use the network before merging"


@dataclass(frozen=True, eq=False)
class Merging:
    """Where a merged network stands for the original: on these inputs, while no row has moved as far as `reach`."""

    inputs: Inputs
    reach: float
    radii: tuple[float, ...] = ()  # at each, as at any below `reach`, it has the original's number of rows near a kink

    @cached_property
    def _known(self) -> set[tuple[float, ...]]:
        """x and -x share a kink."""
        return {*map(tuple, self.inputs.tolist()), *map(tuple, (-self.inputs).tolist())}

    def require_same_outputs(self, inputs: Inputs, activation: Activation) -> None:
        if activation.leak is None:
            raise ValueError(
                f"Merged rows act alike only under a ReLU or a leaky one, not {activation.name}; {UNMERGED}."
            )
        for row in inputs.tolist():
            if tuple(row) not in self._known:
                raise ValueError(
                    f"The network was merged on other inputs than {np.array(row)}; "
                    "merge the original on all the inputs that it will see, a population's too."
                )

    def require_within_reach(self, drift: float) -> None:
        if not drift < self.reach:
            raise ValueError(
                f"A row moved by {drift:.3g}, and the network was merged for a reach of {self.reach:.3g}; "
                f"merge the original with a reach well above that move, or {UNMERGED}."
            )


def merge(bits: Bits, weights: Weights, signs: PerRow, counts: Counts) -> tuple[Weights, PerRow, Counts]:
    """One row for each distinct row of bits, leaving out counts of 0. The mean weight keeps Phi(W1)."""
    if bits.shape[1] <= 2:  # few enough patterns to be their own labels, which saves a sort
        labels = bits.view(f"u{bits.shape[1]}")[:, 0].astype(np.intp)
    elif bits.shape[1] <= _WORD:  # whole numbers sort several times faster than bytes
        words = np.pad(bits, ((0, 0), (0, _WORD - bits.shape[1]))).view(f">u{_WORD}")
        labels = np.unique(words[:, 0].astype(np.uint64), return_inverse=True)[1]
    else:
        labels = np.unique(bits.view(f"V{bits.shape[1]}")[:, 0], return_inverse=True)[1]
    masses = counts.astype(float)
    group_masses = np.bincount(labels, masses)
    used = group_masses > 0
    group_counts = np.zeros(len(used), counts.dtype)
    np.add.at(group_counts, labels, counts)

    def means(column: PerRow) -> PerRow:
        return np.bincount(labels, masses * column)[used] / group_masses[used]

    return np.stack([means(column) for column in weights.T], axis=1), np.sign(means(signs)), group_counts[used]
