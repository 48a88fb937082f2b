"""The rows of a table that are no data: headers, totals and notes. In doubt, the user is asked."""

from collections import Counter
from collections.abc import Collection, Iterable
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from art1.golden.errors import InputError
from art1.host.data.cells import (
    fold,
    is_bit_string,
    is_missing_number,
    is_number,
    parse_number,
    quoted,
)
from art1.host.data.column import Column

__all__ = ["has_header", "refuse_footer", "refuse_repeated_header", "split_header"]

_ASK = "say whether it is a header, with --header or --no-header"
_ROWS_PER_HEADER = 10
_ROWS_BELOW_A_SCALE = 8  # among fewer, any row may stand out by chance
_TOTALS = {"total", "totals", "grand total", "sum"}


class _Sign(Enum):
    """How a cell at the top of a column compares with those below."""

    WORD_OVER_NUMBERS = auto()
    NUMBER_OVER_NUMBERS = auto()
    NEW_WORD = auto()  # in a column whose other words recur
    RECURRING_WORD = auto()
    NOTHING = auto()


def split_header(columns: list[Column]) -> list[Column]:
    if len(columns[0]) == 1:
        raise InputError(f"{columns[0].source}: there is a header, and no data below it")
    return [column.under_header() for column in columns]


def has_header(columns: list[Column], names: Collection[str], values: Collection[str]) -> bool:
    """`names` are known to be column names, and `values` to be data."""
    first = {fold(column.cell(0)) for column in columns}
    words = {fold(name) for name in names if not is_number(name)}
    if words & (first - set(values)) or (bool(words) and first == set(map(fold, names))):
        header = True
    elif first & set(values) and not any(_sign(c) is _Sign.WORD_OVER_NUMBERS for c in columns):
        header = False
    else:
        header = _judge(columns, data_unless_shown=bool(names or values) and len(columns[0]) == 1)
    if header and len(columns[0]) > 2:
        _refuse_second_header(map(Column.under_header, columns), columns[0])
    return header


def refuse_footer(columns: list[Column]) -> None:
    """Totals or a note below a table would be learned as a pattern."""
    first, *others = columns
    if len(first) < 2 or len(first.rows_like(-1)) > 1:
        return
    last, stands_apart = first.cell(-1), first.lines[-1] > first.lines[-2] + 1
    if fold(last).rstrip(":") in _TOTALS:
        raise first.error(f"{quoted(last)} looks like a row of totals: remove it", -1)
    if stands_apart and others and not is_number(last) and not any(c.cell(-1) for c in others):
        raise first.error(f"{quoted(last)} looks like a note below the table: remove it", -1)


def refuse_repeated_header(columns: list[Column]) -> None:
    """Joined files each bring their header, which then passes for a row that recurs."""
    first, rows = columns[0], columns[0].rows_like(0)
    if len(rows) == 1 or len(columns) == 1:
        return
    for column in columns:
        top = column.cell(0)
        if is_number(top) or _is_bits(top) or not np.array_equal(column.rows_like(0), rows):
            return
    is_rare = _ROWS_PER_HEADER * len(rows) <= len(first)
    if is_rare or any(column.is_mostly(is_number) for column in columns):
        raise InputError(
            f"{first.source}: line {first.lines[rows[1]]} repeats line {first.lines[0]}, which "
            "looks like a header: remove it, or add --no-header if both are data"
        )


def _judge(columns: list[Column], *, data_unless_shown: bool) -> bool:
    place = f"{columns[0].source}: line {columns[0].lines[0]}"
    signs = [_sign(column) for column in columns]
    count = Counter(signs)
    words, numbers = count[_Sign.WORD_OVER_NUMBERS], count[_Sign.NUMBER_OVER_NUMBERS]
    new, recurring = count[_Sign.NEW_WORD], count[_Sign.RECURRING_WORD]
    numeric = [
        c for c, sign in zip(columns, signs, strict=True) if sign is _Sign.NUMBER_OVER_NUMBERS
    ]
    if _counts_columns(numeric):
        if numeric[0].cell(0) == "0":  # as pandas names the columns of an array
            return True
        raise InputError(f"{place} counts up, unlike the lines below: {_ASK}")
    if _is_scale(numeric):
        raise InputError(f"{place} is a scale of numbers, unlike the lines below: {_ASK}")
    if words and (numbers or recurring > words + new):
        column = columns[signs.index(_Sign.WORD_OVER_NUMBERS)]
        problem = (
            f"{quoted(column.cell(0))} is not a number. If this line is a header, add --header"
        )
        raise column.error(problem, 0)
    if words or (new > 3 * recurring and not numbers):
        return True
    if numbers or recurring >= max(new, 1) or data_unless_shown:
        return False
    if any(is_number(column.cell(0)) for column in columns):
        return False
    if len(columns) == 1 and _is_bits(columns[0].cell(0)):
        return False
    if len(columns[0]) == 1:
        raise InputError(
            f"{place} looks like a header with no data. If it is data, add --no-header"
        )
    raise InputError(f"{place} could be column names or data: {_ASK}")


def _refuse_second_header(body: Iterable[Column], first: Column) -> None:
    count = Counter(map(_sign, body))
    if count[_Sign.NUMBER_OVER_NUMBERS] or count[_Sign.RECURRING_WORD]:
        return
    if count[_Sign.WORD_OVER_NUMBERS] + count[_Sign.NEW_WORD] > 1:
        raise InputError(
            f"{first.source}: line {first.lines[1]} looks like a title, units or a second header: "
            f"remove the extra lines, or pass over those above the header with --skip-lines N"
        )


def _sign(column: Column) -> _Sign:
    top = column.cell(0)
    others = (column.sample - Counter([top])).items()
    below = Counter({text: times for text, times in others if not is_missing_number(text)})
    if is_missing_number(top) or not below:
        return _Sign.NOTHING
    numbers = [text for text in below if is_number(text) or is_bit_string(text)]
    if 2 * sum(map(below.__getitem__, numbers)) > below.total():
        like_bits = _is_bits(top) and is_bit_string(numbers[0]) and len(top) == len(numbers[0])
        if is_number(top) or is_bit_string(top) or like_bits:
            return _Sign.NUMBER_OVER_NUMBERS
        return _Sign.RECURRING_WORD if top in below else _Sign.WORD_OVER_NUMBERS
    if fold(top) in map(fold, below) or len(column.rows_like(0)) > 1:
        return _Sign.RECURRING_WORD
    singles = sum(times == 1 for times in below.values())
    return _Sign.NEW_WORD if 4 * singles <= below.total() else _Sign.NOTHING


def _is_bits(top: str) -> bool:
    """Whether it is a bit string, if perhaps a mistyped one."""
    return 2 * (top.count("0") + top.count("1")) > len(top)


def _counts_columns(numeric: list[Column]) -> bool:
    """Whether the first row is like 0, 1, 2 or 2019, 2020, 2021, and no other row is."""
    if len(numeric) < 3 or not all(column.cell(0).isdecimal() for column in numeric):
        return False
    if any(float(b.cell(0)) != float(numeric[0].cell(0)) + i for i, b in enumerate(numeric)):
        return False
    rows = np.stack([column.numbers[1:] for column in numeric])
    top = float(numeric[-1].cell(0))
    return not (np.diff(rows, axis=0) == 1).all(axis=0).any() and not (rows[-1] == top).any()


def _is_scale(numeric: list[Column]) -> bool:
    """Whether the first row names its columns by years, wavelengths or the like.

    It then rises or falls throughout, and is far from the rows below or alone in its equal steps.
    """
    if len(numeric) < 3 or len(numeric[0]) <= _ROWS_BELOW_A_SCALE:
        return False
    top = np.array([parse_number(column.cell(0), column.decimal or ".") for column in numeric])
    steps = np.diff(top)
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    rows = np.stack([column.numbers[1:] for column in numeric], axis=1)
    low, high = np.fmin.reduce(rows), np.fmax.reduce(rows)
    if ((top < 2 * low - high) | (top > 2 * high - low)).all():
        return True
    return bool(_is_even(top) and not _is_even(rows).any() and not (rows == top).any())


def _is_even(rows: NDArray[np.float64]) -> NDArray[np.bool_]:
    steps = np.diff(rows)
    return np.isclose(steps, steps[..., :1], atol=0).all(axis=-1) & (steps[..., 0] != 0)
