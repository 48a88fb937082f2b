"""What a column holds, where no option and no model says so. Each guess is reported."""

import re
from dataclasses import replace
from math import isfinite

import numpy as np

from art1.host.data.cells import fold, is_bit_string, is_number, parse_number, quoted
from art1.host.data.column import SAMPLE_ROWS, Column

__all__ = [
    "are_bits",
    "has_long_bit_strings",
    "holds_bit_strings",
    "is_identifier",
    "is_numeric",
    "warn_of_roles",
    "with_decimal_marks",
]

_IDENTIFIER_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|unnamed: 0)|.*[a-z]I[dD]")
_COUNTER_NAME = re.compile(r"(?i)|#|n|no\.?|nr\.?|num|(row|record|line|serial|obs|sample|case).*")
_LONG_BITS = re.compile(r"0[01_]{3,}|[01_]{8,}|1\.[01]+E\+\d\d+")  # 11 may be a month, 1100 a price
_WITH_UNIT = re.compile(r"[-+(]?([$€£¥]\s?-?\d[\d.,\s]*\)?|\d[\d.,\s]*[^\d.,\s]{1,4})")
_MOST_GRADES = 12  # in a column such as 2, 3, 4, 5more
_LEAST_IDENTIFIED_ROWS = 8  # fewer may all differ by chance
_CELLS_PER_SLIP = 1000


def is_identifier(column: Column) -> bool:
    """Whether it only tells rows apart: by its name, as a row number, or as ever-different text."""
    is_named_so = _IDENTIFIER_NAME.fullmatch(column.name or "")
    is_named_so = is_named_so or (column.position, column.name) == (1, "")  # as pandas writes it
    if len(column) < (3 if is_named_so else _LEAST_IDENTIFIED_ROWS):
        return False
    if 10 * len(column.sample) < 9 * column.sample.total() or column.is_mostly(is_bit_string):
        return False
    if not is_named_so and column.is_mostly(_is_amount):
        is_first = column.position == 1 and _COUNTER_NAME.fullmatch(column.name or "")
        return bool(is_first) and _counts_up(column)
    return not column.is_text or 10 * len(column.distinct[0]) >= 9 * len(column)


def warn_of_roles(inputs: list[Column], warnings: list[str]) -> None:
    """Of inputs that may be no inputs."""
    for column in inputs:
        if fold(column.name or "") in ("class", "label", "target"):
            problem = f"it is learned: if it is the true class, add --label {column.position}"
            warnings.append(str(column.error(problem)))
        elif len(column) >= _LEAST_IDENTIFIED_ROWS and _counts_up(column):
            problem = f"it is learned: if it only counts the rows, add --ignore {column.position}"
            warnings.append(str(column.error(problem)))


def has_long_bit_strings(column: Column) -> bool:
    """Whether they are plainly no numbers, whatever else the table holds."""
    is_long = column.is_text and any(map(_LONG_BITS.fullmatch, column.sample))
    return is_long and column.is_mostly(lambda t: is_bit_string(t) or _LONG_BITS.fullmatch(t))


def holds_bit_strings(column: Column, *, alone: bool) -> bool:
    """Whether it has several bits in a cell, if the whole table is bits."""
    if not column.is_text:
        return False
    lengths = {len(text) if is_bit_string(text) else 0 for text in column.sample}
    if alone:
        return column.is_mostly(lambda text: len(text) > 1 and is_bit_string(text))
    return (len(lengths) == 1 and max(lengths) > 1) or has_long_bit_strings(column)


def are_bits(columns: list[Column], *, slips: bool) -> bool:
    """Whether they are bits. A few `slips` or one odd row do not retype them, but are refused."""
    rows, alone = len(columns[0]), len(columns) == 1
    odd, zeros, minus_ones = np.zeros(rows, np.intp), 0, 0
    for column in columns:
        if not holds_bit_strings(column, alone=alone):
            numbers = column.numbers
            odd += (abs(numbers) != 1) & (numbers != 0)
            zeros, minus_ones = zeros + (numbers == 0).sum(), minus_ones + (numbers == -1).sum()
            allowed = max(1, len(columns) * rows // _CELLS_PER_SLIP, odd.max() * (rows > 3))
            if odd.sum() + min(zeros, minus_ones) > allowed * slips:
                return False
    return bool(2 * odd.sum() < len(columns) * rows)


def is_numeric(column: Column, warnings: list[str]) -> bool:
    """Whether it holds more than two different numbers, and at most some words to be refused."""
    remedy = f"--text {column.position}"
    if has_long_bit_strings(column):
        raise column.error(
            "it holds bit strings that a spreadsheet has rounded, or beside columns that do not: "
            f"name those with --label or --ignore, or add {remedy} or --numeric {column.position}"
        )
    numbers, words = column.numbers[~np.isnan(column.numbers)], len(column.words)
    are_grades = words > max(1, len(column) // 20) and len(column.distinct[0]) <= _MOST_GRADES
    has_three = len(numbers) and ((numbers > numbers.min()) & (numbers < numbers.max())).any()
    if has_three and words < len(numbers) and not are_grades:
        return True
    values = len(column.distinct[0])
    is_varied = values > _MOST_GRADES or values == len(column) > 2
    if words and values > 2 and column.is_mostly(_is_amount):
        problem = column.error(
            f"{quoted(column.cell(column.words[0]))} is not a plain number: mend it, "
            f"or add {remedy} to take each of the {values:,} values as a word",
            column.words[0],
        )
        if is_varied:
            raise problem
        warnings.append(str(problem))
    elif is_varied and 2 * values > len(column):
        problem = f"its {values:,} values in {len(column):,} rows take a bit each: add --ignore"
        problem += f" {column.position} if it is an identifier, or else {remedy}"
        warnings.append(str(column.error(problem)))
    return False


def with_decimal_marks(
    inputs: list[Column], others: list[Column], known: str | None, separator: str
) -> tuple[list[Column], str | None]:
    """The inputs with their decimal marks, and the table's mark. `known` is a model's.

    A number such as 1,234 or 1.234 is read by the mark that is known or that other numbers show.
    """
    if known and not any(_cells_with(column, {",": ".", ".": ","}[known]) for column in inputs):
        return [c if c.decimal == known else replace(c, decimal=known) for c in inputs], known
    found = {column: _by_mark(column) for column in (inputs if known else inputs + others)}
    shown = {
        c: max(".,", key=lambda mark: len(f[mark])) for c, f in found.items() if f["."] + f[","]
    }
    marks = {*shown.values(), known} - {None}
    for column in inputs:
        for text in found[column][".,"]:
            # Python and NumPy write 1.234 too, but not between semicolons or beside 950.
            is_odd = "," in text or separator == ";" or any(map(_is_whole, column.sample))
            if (known and len(marks) > 1) or (not marks and is_odd):
                raise column.error(
                    f"the separator in {quoted(text)} may mark decimals or thousands: "
                    "give the decimal mark with --decimal , or --decimal .",
                    column.cells().index(text),
                )
            marks = marks or {"."}
            break
    mark = "," if "," in marks else "." if marks else None
    return [replace(c, decimal=shown.get(c, mark or ".")) for c in inputs], known or mark


def _by_mark(column: Column) -> dict[str, list[str]]:
    """Some of the cells that have a mark, by the decimal marks with which they are numbers."""
    cells: dict[str, list[str]] = {"": [], ".": [], ",": [], ".,": []}
    for text in _cells_with(column, ",") + _cells_with(column, "."):
        cells["".join(mark for mark in ".," if isfinite(parse_number(text, mark)))].append(text)
    return cells


def _cells_with(column: Column, mark: str) -> list[str]:
    cells = column.spellings[np.strings.find(column.spellings, mark) >= 0]
    return cells[:: len(cells) // SAMPLE_ROWS + 1].tolist()


def _is_amount(text: str) -> bool:
    return is_number(text) or _WITH_UNIT.fullmatch(text) is not None


def _is_whole(text: str) -> bool:
    return text.isdecimal() and len(text) > 1


def _counts_up(column: Column) -> bool:
    return len(column.spellings) >= len(column) and bool((np.diff(column.numbers) == 1).all())
