"""Rows and columns that could be read, but were probably not meant as they would be.

Nothing here changes how a file is read: each check refuses it, or adds a warning.
"""

import re
from collections import Counter

import numpy as np

from art1.golden.errors import InputError
from art1.host.data.cells import fold, is_amount, is_bit_string, is_data, parse_number, quoted
from art1.host.data.column import Column
from art1.host.data.guesses import ASK_HEADER, MOST_GRADES, top_cell_kind

__all__ = [
    "check_roles",
    "check_values",
    "refuse_bit_strings",
    "refuse_footer",
    "refuse_repeated_header",
    "refuse_scale",
    "refuse_second_header",
]

_LONG_BITS = re.compile(r"0[01_]{3,}|[01_]{8,}|1\.[01]+E\+\d\d+")  # 11 may be a month, 1100 a price
_ROWS_PER_HEADER = 10  # a row of words that recurs more often is data
_SURE_ROWS = 8  # among fewer, anything may happen by chance


def refuse_scale(columns: list[Column]) -> None:
    """A first row of years or wavelengths rises or falls in a way that no other row does."""
    columns = [column for column in columns if is_data(column.cell(0))]
    top = np.array([parse_number(column.cell(0), ".") for column in columns])
    steps = np.diff(top)
    if len(top) < 3 or len(columns[0]) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return
    rows = np.stack([column.numbers[1:] for column in columns], axis=1)
    low, high = np.fmin.reduce(rows), np.fmax.reduce(rows)
    is_far = ((top < 2 * low - high) | (top > 2 * high - low)).all()
    stands_out = len(rows) >= _SURE_ROWS and (is_far or np.allclose(steps, steps[0], atol=0))
    recurs = np.isclose(np.diff(rows), steps, atol=0).all(axis=1).any() or top[-1] in rows[:, -1]
    if (stands_out or (steps == 1).all()) and not recurs:
        problem = "is a scale of numbers, unlike the rest"
        raise InputError(f"{columns[0].first_place} {problem}: {ASK_HEADER}")


def refuse_repeated_header(columns: list[Column]) -> None:
    """Joined files each bring their header, which then passes for a row that recurs."""
    first, copies = columns[0], columns[0].rows_like(0)
    if len(columns) > 1 and len(copies) > 1 and not any(is_data(c.cell(0)) for c in columns):
        is_rare = _ROWS_PER_HEADER * len(copies) <= len(first)
        is_odd = is_rare or any(column.is_mostly(is_data) for column in columns)
        if is_odd and all(np.array_equal(column.rows_like(0), copies) for column in columns):
            raise InputError(
                f"{first.source}: line {first.lines[copies[1]]} repeats line {first.lines[0]}, "
                "which looks like a header: remove it, or add --no-header if both are data"
            )


def refuse_second_header(body: list[Column]) -> None:
    kinds = Counter(map(top_cell_kind, body))
    are_words = kinds["name"] + kinds["new"] > 1 and not kinds["number"] + kinds["recurring"]
    if are_words or (len(body) > 1 and {column.cell(0) for column in body} <= {"-", ""}):
        raise InputError(
            f"{body[0].first_place} looks like a title, units or a second header: "
            "remove the extra lines, or pass over those above the header with --skip-lines N"
        )


def refuse_footer(body: list[Column]) -> None:
    """A total has blanks or sums beside it. A note stands alone below a blank line."""
    first, others = body[0], [column for column in body[1:] if not column.is_empty]
    last, blanks = first.cell(-1), [not column.cell(-1) for column in others]
    sums = (np.isclose(np.nansum(c.numbers[:-1]), c.numbers[-1] or np.nan, 0.01) for c in others)
    is_total = fold(last).rstrip(":") in ("total", "totals", "grand total", "sum")
    is_apart = len(first) > 1 and first.lines[-1] > first.lines[-2] + 1
    if (is_total and (any(blanks) or any(sums))) or (is_apart and others and all(blanks)):
        problem = "looks like a row of totals, or a note below the table: remove it"
        raise first.error(f"{quoted(last)} {problem}", -1)


def refuse_bit_strings(column: Column, problem: str) -> None:
    """Read as numbers, they would lose all but their first bits."""
    is_long = column.is_text and any(map(_LONG_BITS.fullmatch, column.sample))
    if is_long and column.is_mostly(lambda text: is_bit_string(text) or _LONG_BITS.fullmatch(text)):
        raise column.error(problem)


def check_roles(inputs: list[Column], warnings: list[str]) -> None:
    for column in inputs:
        if fold(column.name or "") in ("class", "label", "target"):
            problem = f"it is learned: if it is the true class, add --label {column.position}"
            warnings.append(str(column.error(problem)))
        elif len(column) >= _SURE_ROWS and column.counts_up:
            problem = f"it is learned: if it only counts the rows, add --ignore {column.position}"
            warnings.append(str(column.error(problem)))


def check_values(column: Column, warnings: list[str]) -> None:
    """For a column that is about to take a bit for each value."""
    values, remedy = len(column.distinct[0]), f"--text {column.position}"
    is_varied = values > MOST_GRADES or values == len(column) > 2
    if len(column.words) and values > 2 and column.is_mostly(is_amount):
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
