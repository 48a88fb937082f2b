"""What the members of each category look like, where its prototype has too few bits to say."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits

__all__ = ["Members", "group_members"]


@dataclass(frozen=True, eq=False)
class Members:
    """The rows of `patterns` that one category took."""

    patterns: Bits
    rows: NDArray[np.intp]

    @property
    def average(self) -> NDArray[np.float64]:
        """For each bit, the share of members that have it."""
        return self._ones / max(len(self.rows), 1)

    @cached_property
    def representative(self) -> int | None:
        """The first of the rows that differ from the other members in the fewest bits."""
        if not len(self.rows):
            return None
        # A one adds the members without that bit to a row's differences, and saves those with it.
        costs = np.einsum("ij,j->i", self.patterns[self.rows], len(self.rows) - 2 * self._ones)
        return int(self.rows[costs.argmin()])

    @cached_property
    def _ones(self) -> NDArray[np.intp]:
        return self.patterns[self.rows].sum(axis=0)


def group_members(patterns: Bits, labels: NDArray[np.int32], categories: int) -> list[Members]:
    by_label = np.argsort(labels, kind="stable")
    starts = np.searchsorted(labels[by_label], np.arange(categories + 1))
    return [Members(patterns, rows) for rows in np.split(by_label, starts)[1:-1]]
