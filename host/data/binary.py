"""Tables that are bit patterns already: 0 and 1, ±1 or bit strings."""

from collections import Counter

import numpy as np

from art1.golden.bits import Bits, from_strings
from art1.host.data.cells import is_bit_string, quoted
from art1.host.data.column import Column

__all__ = ["are_bits", "bits_of", "holds_bit_strings"]

_LEAST_CODE_LENGTH = 4  # 01, 10 and 11 may be months
_LEAST_UNPADDED_LENGTH = 8  # with no leading zero, 1000 and 1100 may be prices
_CELLS_PER_STRAY = 1000


def holds_bit_strings(column: Column) -> bool:
    """Whether it is plainly meant as strings of several bits, whatever else the table holds."""
    return column.is_mostly(is_bit_string) and any(
        len(text) >= (_LEAST_CODE_LENGTH if text[0] == "0" else _LEAST_UNPADDED_LENGTH)
        for text in filter(is_bit_string, column.sample)
    )


def are_bits(columns: list[Column]) -> bool:
    """Whether they are meant as bit patterns. A slip or two is for `bits_of` to report."""
    if len(columns) == 1 and columns[0].is_mostly(_mostly_bits):
        return True
    strays, allowed = 0, max(1, len(columns) * len(columns[0]) // _CELLS_PER_STRAY)
    zeros = minus_ones = 0
    for column in columns:
        if not _is_strings(column):
            numbers = column.numbers
            low, zero, high = (np.count_nonzero(numbers == bit) for bit in (-1, 0, 1))
            strays += len(numbers) - low - zero - high
            zeros, minus_ones = zeros + zero, minus_ones + low
        if strays + min(zeros, minus_ones) > allowed:
            return False
    return bool(2 * strays < len(columns) * len(columns[0]))


def bits_of(columns: list[Column]) -> Bits:
    """The columns side by side. The first cell that is not bits is an error."""
    strings = [_is_strings(column, alone=len(columns) == 1) for column in columns]
    single = [column for column, several in zip(columns, strings, strict=True) if not several]
    off = max((0, -1), key=lambda off: sum(np.count_nonzero(c.numbers == off) for c in single))
    parts = [
        _string_bits(column) if several else _single_bits(column, off)
        for column, several in zip(columns, strings, strict=True)
    ]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def _mostly_bits(text: str) -> bool:
    bits = text.count("0") + text.count("1")
    return len(text) > 1 and "." not in text and 3 * bits > 2 * len(text)


def _is_strings(column: Column, *, alone: bool = False) -> bool:
    several = [text for text in column.sample if len(text) > 1 and is_bit_string(text)]
    if alone:
        return any(len(text) > 2 and _mostly_bits(text) for text in column.sample) or bool(several)
    regular = len(several) == len(column.sample) and len(set(map(len, several))) == 1
    return regular or holds_bit_strings(column)


def _single_bits(column: Column, off: int) -> Bits:
    on = column.numbers == 1
    if len(strays := np.flatnonzero(~on & (column.numbers != off))):
        cell = column.cell(strays[0])
        raise column.error(
            f"{quoted(cell) if cell else 'an empty cell'} is not {off} or 1, unlike the rest: mend "
            f"it, or read the file as a table with --text {column.position}",
            strays[0],
        )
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
