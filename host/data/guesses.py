"""Every guess at how to read a table, for where no option and no model says.

Each shows in the summary or gives a warning. With two readings, the user is asked.
"""

import re
from collections import Counter
from math import isfinite

import numpy as np

from art1.golden.errors import InputError
from art1.host.data.cells import (
    fold,
    is_amount,
    is_bit_string,
    is_data,
    is_missing_number,
    parse_number,
    quoted,
)
from art1.host.data.column import Column

__all__ = [
    "ASK_HEADER",
    "MOST_GRADES",
    "are_bits",
    "decimal_mark",
    "has_header",
    "header_warning",
    "holds_bit_strings",
    "is_identifier",
    "is_numeric",
    "top_cell_kind",
]

ASK_HEADER = "say whether it is a header, with --header or --no-header"
MOST_GRADES = 12  # in a column such as 2, 3, 4, 5more
_IDENTIFIER_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|unnamed: 0)|.*[a-z]I[dD]")
_COUNTER_NAME = re.compile(r"(?i)|#|n|no\.?|nr\.?|num|(row|record|line|serial|obs|sample|case).*")
_WHOLE = re.compile(r"\d\d+")
_LEAST_IDENTIFIED_ROWS = 8  # fewer may all differ by chance
_CELLS_PER_SLIP = 1000


def has_header(columns: list[Column], warnings: list[str]) -> bool:
    """Words above numbers are names. So are words that never recur, above words that do."""
    kinds = list(map(top_cell_kind, columns))
    numeric = [column for column, kind in zip(columns, kinds, strict=True) if kind == "number"]
    if len(numeric) > 2 and all(c.cell(0) == str(i) for i, c in enumerate(numeric)):  # by pandas
        kinds = ["new" if len(numeric[-1].rows_like(0)) == 1 or len(numeric) > 5 else "number"]
    names, numbers, new, recurring = map(kinds.count, ("name", "number", "new", "recurring"))
    if names and (numbers or recurring > names + new):
        column = columns[kinds.index("name")]
        raise column.error(f"{quoted(column.cell(0))} is not a number: {ASK_HEADER}", 0)
    if names or numbers or recurring >= max(new, 1):
        return bool(names)
    if new <= 3 * recurring:
        raise InputError(f"{columns[0].first_place} could be column names or data: {ASK_HEADER}")
    warnings.append(header_warning(columns))
    return True


def header_warning(columns: list[Column]) -> str:
    return f"{columns[0].first_place} is taken as a header: if it is data, add --no-header"


def top_cell_kind(column: Column) -> str | None:
    """Whether the first cell is a number, a name above numbers, or a new or a recurring word."""
    top = column.cell(0)
    if is_data(top):
        return "number"
    cells = (column.sample - Counter([top])).elements()
    below = Counter(fold(text) for text in cells if not is_missing_number(text))
    if is_missing_number(top) or not below:
        return None
    if 2 * sum(times for text, times in below.items() if is_data(text)) > below.total():
        return "recurring" if fold(top) in below else "name"
    if fold(top) in below or len(column.rows_like(0)) > 1:
        return "recurring"
    return "new" if 4 * list(below.values()).count(1) <= below.total() else None


def is_identifier(column: Column) -> bool:
    """Whether it only tells rows apart: by its name, as a row number, or as ever-different text."""
    name, is_first = column.name, column.position == 1
    is_named_so = _IDENTIFIER_NAME.fullmatch(name or "") or (is_first and name == "")  # by pandas
    if len(column) < (3 if is_named_so else _LEAST_IDENTIFIED_ROWS):
        return False
    if 10 * len(column.sample) < 9 * column.sample.total() or column.is_mostly(is_bit_string):
        return False
    if not is_named_so and column.is_mostly(is_amount):
        return bool(is_first and _COUNTER_NAME.fullmatch(name or "")) and column.counts_up
    return 10 * len(column.distinct[0]) >= 9 * len(column)


def is_numeric(column: Column) -> bool:
    """Whether it holds more than two different numbers, and at most some words to be refused."""
    numbers, words = column.numbers[~np.isnan(column.numbers)], len(column.words)
    are_grades = words > max(1, len(column) // 20) and len(column.distinct[0]) <= MOST_GRADES
    if words >= len(numbers) or are_grades:
        return False
    return bool(((numbers > numbers.min()) & (numbers < numbers.max())).any())


def holds_bit_strings(column: Column, *, alone: bool) -> bool:
    """Whether it has several bits in a cell. Beside other columns, 1, 10 and 11 may be numbers."""
    if not column.is_text or not column.is_mostly(lambda t: len(t) > 1 and is_bit_string(t)):
        return False
    is_regular = len(set(map(len, column.sample))) == 1 and all(map(is_bit_string, column.sample))
    return alone or is_regular or max(map(len, column.sample)) > 3


def are_bits(columns: list[Column], *, slips: bool) -> bool:
    """Whether they are bits. A few `slips` or one odd row do not retype them, but are refused."""
    rows = len(columns[0])
    odd, zeros, minus_ones = np.zeros(rows, np.intp), 0, 0
    for numbers in (
        c.numbers for c in columns if not holds_bit_strings(c, alone=len(columns) == 1)
    ):
        odd += (abs(numbers) != 1) & (numbers != 0)
        zeros, minus_ones = zeros + (numbers == 0).sum(), minus_ones + (numbers == -1).sum()
        allowed = max(1, len(columns) * rows // _CELLS_PER_SLIP, odd.max() * (rows > 3))
        if odd.sum() + min(zeros, minus_ones) > allowed * slips:
            return False
    return bool(2 * odd.sum() < len(columns) * rows)


def decimal_mark(
    inputs: list[Column], others: list[Column], known: str | None, separator: str
) -> str | None:
    """The one that most numbers need, or else the `known` one, a model's. 1,234 needs neither."""
    if known and not any(c.cells_with("," if known == "." else ".") for c in inputs):
        return known
    needed, unclear = Counter(), {}
    for column in inputs if known else inputs + others:
        for text in column.cells_with(",") + column.cells_with("."):
            marks = [mark for mark in ".," if isfinite(parse_number(text, mark))]
            needed.update(marks if len(marks) == 1 else ())
            if len(marks) == 2 and column not in others:
                unclear.setdefault(column, text)
    shown = max(".,", key=needed.__getitem__) if needed else None
    for column, text in unclear.items():
        # Python and NumPy write 1.234 too, but seldom between semicolons or beside 950.
        is_odd = "," in text or separator == ";" or any(map(_WHOLE.fullmatch, column.sample))
        if len({shown, known} - {None}) > 1 or (is_odd and not shown and not known):
            raise column.error(
                f"the separator in {quoted(text)} may mark decimals or thousands: "
                "give the decimal mark with --decimal , or --decimal .",
                column.cells().index(text),
            )
    return shown or known or ("." if unclear else None)
