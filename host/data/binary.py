"""Columns as bit patterns: 0 and 1, ±1, True and False, bit strings, or numbers and a threshold."""

from collections import Counter

import numpy as np

from art1.golden.bits import Bits, from_strings
from art1.host.data.cells import quoted
from art1.host.data.column import Column
from art1.host.data.guesses import holds_bit_strings

__all__ = ["bits_of", "thresholded"]

_REMEDY = "mend it, add --threshold 1 for counts, or read the file as a table with --text {}"


def bits_of(columns: list[Column], *, expected: int | None = None) -> Bits:
    """The columns side by side. `expected` is a model's width. A cell of no bits is an error."""
    remedy = "the model learned bit patterns" if expected else _REMEDY
    alone = len(columns) == 1
    strings = {c for c in columns if expected != len(columns) and holds_bit_strings(c, alone=alone)}
    single = [column for column in columns if column not in strings]
    off = max((0, -1), key=lambda off: sum(np.count_nonzero(c.numbers == off) for c in single))
    parts = [_string_bits(c) if c in strings else _single_bits(c, off, remedy) for c in columns]
    return parts[0] if alone else np.hstack(parts)


def thresholded(columns: list[Column], threshold: float) -> Bits:
    bits = np.empty((len(columns), len(columns[0])), np.bool_)
    for column, its_bits in zip(columns, bits, strict=True):
        numbers = column.numbers
        if (unread := np.isnan(numbers)).any():
            row = int(unread.argmax())
            raise column.error(f"--threshold needs a number, not {quoted(column.cell(row))}", row)
        its_bits[:] = numbers >= threshold
    return np.ascontiguousarray(bits.T)


def _single_bits(column: Column, off: int, remedy: str) -> Bits:
    numbers = column.numbers
    on = numbers == 1
    if (strays := ~on & (numbers != off)).any():
        row = int(strays.argmax())
        cell = column.cell(row)
        problem = f"{quoted(cell) if cell else 'an empty cell'} is not {off} or 1"
        raise column.error(f"{problem}: {remedy.format(column.position)}", row)
    return on[:, None]


def _string_bits(column: Column) -> Bits:
    texts = [cell.replace("_", "") for cell in column.cells()]
    [(width, _)] = Counter(map(len, texts)).most_common(1)
    if "".join(texts).encode().translate(None, b"01") or set(map(len, texts)) != {width}:
        for row, text in enumerate(texts):
            if rest := text.lstrip("01"):
                place = column.cell(row).index(rest[0]) + 1
                raise column.error(f"character {place} is {rest[0]!r}, not 0 or 1", row)
            if len(text) != width:
                problem = f"it has {len(text)} bits, and the other lines {width}"
                lost = all(text.startswith("1") for text in texts if 1 < len(text) < width)
                hint = " (were leading zeros lost?)" * (lost and len(text) < width)
                raise column.error(problem + hint, row)
    return from_strings(texts)
