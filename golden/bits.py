"""Bit vectors: boolean arrays with the first input bit first, one pattern a row."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

__all__ = ["Bits", "from_strings", "to_strings"]

Bits = NDArray[np.bool_]


def from_strings(rows: Sequence[str]) -> Bits:
    """One or more equally long strings of 0 and 1, as rows. The caller has checked them."""
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1) == ord("1")


def to_strings(rows: Bits) -> list[str]:
    return [row.tobytes().decode() for row in rows.astype(np.uint8) + ord("0")]
