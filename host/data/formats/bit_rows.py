"""Text that spells out bits: digits, drawn marks, hexadecimal fingerprints and item lists."""

import re
from array import array
from collections import defaultdict
from dataclasses import replace
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import from_strings
from art1.golden.errors import InputError
from art1.host.data.cells import fold, quoted
from art1.host.data.contents import Matrix, check_pattern_size
from art1.host.data.formats.delimited import SEPARATORS, records
from art1.host.data.formats.lines import SAMPLE_LINES, Text

__all__ = [
    "are_marks",
    "as_pictures",
    "picture_heights",
    "read_fps",
    "read_grid",
    "read_items",
    "read_marks",
]

_ROW_OF_BITS = re.compile(rb" *[01]+(?:( +|\t|, *|; *|_)[01]+(?:\1[01]+)*)? *\r?\n")
_ROW_OF_MARKS = re.compile(r"([#.XOxo]\s*){2,}")
_MARKS_AS_BITS = str.maketrans("#Xx.Oo", "111000", " \t")
_BLOCK_BYTES = 1 << 22


def read_grid(text: Text) -> Matrix | None:
    """The quick way for the usual large file: every line has its digits in the same places."""
    content = text.content
    first = _ROW_OF_BITS.match(content)
    if first is not None and len(content) % first.end():  # no last line end, or several
        content = content.rstrip() + first[0][len(first[0].rstrip()) :]
    if first is None or len(content) % first.end():
        return None
    grid = np.frombuffer(content, np.uint8).reshape(-1, first.end())
    is_digit = grid[0] | 1 == ord("1")
    places = np.flatnonzero(is_digit)
    patterns = np.empty((len(grid), len(places)), np.bool_)
    rows = max(1, _BLOCK_BYTES // first.end())
    for start in range(0, len(grid), rows):
        block = grid[start : start + rows]
        if ((block | is_digit) != (grid[0] | is_digit)).any():  # 0 and 1 differ in the last bit
            return None
        patterns[start : start + rows] = block.take(places, axis=1) == ord("1")
    return Matrix(text.name, patterns, True, np.arange(len(grid)) + text.first_line)


def are_marks(text: Text) -> bool:
    """Whether most lines are drawn with # and . or with X and O."""
    top = [line for _, line in islice(text.filled_lines(), SAMPLE_LINES)]
    return 2 * sum(_ROW_OF_MARKS.fullmatch(line) is not None for line in top) > len(top)


def read_marks(text: Text) -> Matrix:
    """A pattern on each line, in marks or digits."""
    lines, rows = array("q"), []
    for number, line in text.filled_lines():
        row = line.translate(_MARKS_AS_BITS)
        if stray := row.strip("01"):
            raise text.error(number, f"{stray[0]!r} is none of # . X O 1 0")
        if rows and len(row) != len(rows[0]):
            raise text.error(number, f"it has {len(row)} marks, and line {lines[0]} {len(rows[0])}")
        lines.append(number)
        rows.append(row)
    check_pattern_size(text.name, len(rows), len(rows[0]) if rows else 1)
    return Matrix(text.name, from_strings(rows), True, np.array(lines))


def picture_heights(lines: NDArray[np.intp]) -> NDArray[np.intp]:
    """The lengths of the runs of these lines that no blank line breaks."""
    return np.diff(np.flatnonzero(np.diff(lines) > 1) + 1, prepend=0, append=len(lines))


def as_pictures(rows: Matrix) -> Matrix:
    """Blank lines part one picture from the next."""
    assert rows.lines is not None
    heights = picture_heights(rows.lines)
    starts = rows.lines[np.cumsum(heights) - heights]
    if (odd := heights != heights[0]).any():
        problem = f"this picture has {heights[odd][0]} rows, and the first {heights[0]}"
        raise InputError(f"{rows.name}: line {starts[odd][0]}: {problem}")
    pictures = rows.cells.reshape(len(heights), heights[0], -1)
    return replace(rows, cells=pictures, lines=starts, format="drawn")


def read_fps(text: Text, width: int | None) -> Matrix:
    """chemfp's fingerprints. `width` stands in for a `#num_bits` line."""
    lines, rows, identifiers = array("q"), [], []
    for number, line in text.filled_lines():
        if line.startswith("#"):
            width = int(size[1]) if (size := re.fullmatch(r"#num_bits=(\d{1,9})", line)) else width
            continue
        digits, _, rest = line.partition("\t")
        try:
            rows.append(bytes.fromhex(digits))
        except ValueError:
            raise text.error(number, f"{quoted(digits)} is not hexadecimal bytes") from None
        width = width or 8 * len(rows[0])
        if len(rows[-1]) != -(-width // 8) or rows[-1][-1] >> (width - 1) % 8 + 1:
            raise text.error(number, f"it is not a fingerprint of {width} bits")
        lines.append(number)
        identifiers.append(rest.partition("\t")[0])
    check_pattern_size(text.name, len(rows), width or 1)
    packed = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)
    bits = np.unpackbits(packed, axis=1, count=width, bitorder="little").view(np.bool_)
    return Matrix(text.name, bits, True, np.array(lines), identifiers)


def read_items(text: Text, known: tuple[str, ...], warnings: list[str]) -> Matrix:
    """A basket on each line. The `known` items come first, and the others as they appear."""
    present = [mark for mark in SEPARATORS if mark.encode() in text.content and mark != " "]
    separator = max(present, key=lambda mark: text.content.count(mark.encode()), default=None)
    separator = separator or ("," if " " in "".join(known) else " ")
    spellings: defaultdict[str, int] = defaultdict(count().__next__)
    lines, sizes, codes = array("q"), array("q"), array("q")
    for number, fields in records(text, separator):
        lines.append(number)
        sizes.append(len(fields))
        codes.extend(map(spellings.__getitem__, fields))

    bit_of, items = {fold(item): bit for bit, item in enumerate(known)}, list(known)
    bits, merged = np.full(len(spellings), -1), []
    for code, item in enumerate(map(str.strip, spellings)):
        if item:
            bits[code] = bit_of.setdefault(fold(item), len(items))
            items += [item] * (bits[code].item() == len(items))
            merged += [(item, items[bits[code]])] * (item != items[bits[code]])
    for other, usual in merged[:1]:
        warnings.append(f"{text.name}: {quoted(other)} and {quoted(usual)} are taken as one item")
    if not items:
        raise InputError(f"{text.name}: there is no data in it")
    check_pattern_size(text.name, len(lines), len(items))
    cells = np.zeros((len(lines), len(items) + 1), np.bool_)  # the last column takes empty fields
    cells[np.repeat(np.arange(len(lines)), sizes), bits[codes]] = True
    return Matrix(text.name, cells[:, :-1], True, np.array(lines), None, tuple(items), "items")
