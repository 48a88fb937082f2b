"""The rows of a table that are no data, where nothing says which. In doubt, the user is asked."""

from collections import Counter

import numpy as np

from art1.golden.errors import InputError
from art1.host.data.cells import BOOLEANS, fold, is_missing_number, is_number, parse_number, quoted
from art1.host.data.column import Column

__all__ = [
    "guess_header",
    "header_warning",
    "is_data",
    "refuse_footer",
    "refuse_repeated_header",
    "refuse_second_header",
]

_ASK = "say whether it is a header, with --header or --no-header"
_ROWS_PER_HEADER = 10  # a row of words that recurs more often is data
_ROWS_BELOW_A_SCALE = 8  # among fewer, any row may stand out by chance


def guess_header(columns: list[Column], warnings: list[str]) -> bool:
    """Words above numbers are names. So are words that never recur, above words that do."""
    votes = list(map(_vote, columns))
    names, numbers, new, recurring = map(votes.count, ("name", "number", "new", "recurring"))
    numeric = [column for column, vote in zip(columns, votes, strict=True) if vote == "number"]
    if _is_scale(numeric):
        if any(c.cell(0) != str(i) for i, c in enumerate(numeric)):  # pandas writes 0, 1, 2
            raise InputError(f"{_place(columns)} is a scale of numbers, unlike the rest: {_ASK}")
    elif names and (numbers or recurring > names + new):
        column = columns[votes.index("name")]
        raise column.error(f"{quoted(column.cell(0))} is not a number: {_ASK}", 0)
    elif names or numbers or recurring >= max(new, 1):
        return bool(names)
    elif new <= 3 * recurring:
        raise InputError(f"{_place(columns)} could be column names or data: {_ASK}")
    warnings.append(header_warning(columns))
    return True


def header_warning(columns: list[Column]) -> str:
    return f"{_place(columns)} is taken as a header: if it is data, add --no-header"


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
    votes = Counter(map(_vote, body))
    if votes["name"] + votes["new"] > 1 and not votes["number"] + votes["recurring"]:
        raise InputError(
            f"{_place(body)} looks like a title, units or a second header: "
            "remove the extra lines, or pass over those above the header with --skip-lines N"
        )


def refuse_footer(body: list[Column]) -> None:
    """Totals or a note at the end would be learned as a pattern."""
    first, *others = body
    last, blanks = first.cell(-1), [not column.cell(-1) for column in others]
    is_total = fold(last).rstrip(":") in ("total", "totals", "grand total", "sum")
    is_total = is_total and (any(blanks) or any(map(_ends_with_its_sum, others)))
    is_apart = len(first) > 1 and first.lines[-1] > first.lines[-2] + 1
    if is_total or (is_apart and others and all(blanks)):
        raise first.error(
            f"{quoted(last)} looks like a row of totals, or a note below the table: remove it", -1
        )


def is_data(text: str) -> bool:
    """Whether it is a number, a truth value, or a bit string with perhaps a slip in it."""
    is_bits = text.startswith(("0", "1")) and 2 * sum(map(text.count, "01")) > len(text)
    return is_bits or is_number(text) or text.lower() in BOOLEANS


def _place(columns: list[Column]) -> str:
    return f"{columns[0].source}: line {columns[0].lines[0]}"


def _vote(column: Column) -> str | None:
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


def _is_scale(columns: list[Column]) -> bool:
    """Whether the first row is like 0, 1, 2, or years or wavelengths, and no other row is."""
    if len(columns) < 3 or len(columns[0]) < 2:
        return False
    top = np.array([parse_number(column.cell(0), column.decimal) for column in columns])
    steps = np.diff(top)
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    rows = np.stack([column.numbers[1:] for column in columns], axis=1)
    if np.isclose(np.diff(rows), steps, atol=0).all(axis=1).any() or top[-1] in rows[:, -1]:
        return False
    low, high = np.fmin.reduce(rows), np.fmax.reduce(rows)
    is_far = ((top < 2 * low - high) | (top > 2 * high - low)).all()
    stands_out = is_far or np.allclose(steps, steps[0], atol=0)
    return bool((steps == 1).all() or (stands_out and len(rows) >= _ROWS_BELOW_A_SCALE))


def _ends_with_its_sum(column: Column) -> bool:
    *above, last = np.split(column.numbers, [-1])
    return bool(last[0] != 0 and np.isclose(np.nansum(above), last[0], rtol=0.01))
