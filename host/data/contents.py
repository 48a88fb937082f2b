"""What the reader of a format gives: a matrix or a table, not yet encoded."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from art1.golden.errors import InputError
from art1.golden.parameters import MAX_INPUTS
from art1.host.data.column import Column

__all__ = ["Contents", "Matrix", "Table", "check_pattern_size"]

_MAX_BITS = 1 << 33  # in all patterns together


@dataclass(frozen=True, eq=False)
class Matrix:
    """A row of numbers, or a picture, for each first index."""

    name: str
    cells: NDArray[Any]
    are_bits: bool = False  # they are finished bits, so a threshold does not apply
    lines: NDArray[np.intp] | None = None  # None: the rows are numbered from 1
    identifiers: list[str] | None = None
    items: tuple[str, ...] | None = None  # for item lists, the item that each bit stands for
    format: str | None = None  # for a model to keep, if an extension cannot show it


@dataclass(frozen=True, eq=False)
class Table:
    """Columns, which have names if there was a header."""

    columns: list[Column]
    separator: str | None = None  # None: no text, so its numbers have decimal points


Contents = Matrix | Table


def check_pattern_size(name: str, rows: int, width: int) -> None:
    """Before the patterns are made, as a small file can stand for more than fits in memory."""
    if not 1 <= width <= MAX_INPUTS:
        raise InputError(f"{name}: a pattern has from 1 to {MAX_INPUTS} bits, not {width}")
    if not rows:
        raise InputError(f"{name}: there is no data in it")
    if rows * width > _MAX_BITS:
        raise InputError(f"{name}: {rows:,} patterns of {width} bits pass the limit of 2^33 bits")
