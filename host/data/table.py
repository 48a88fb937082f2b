"""Text to columns: separators, ragged rows and the decimal mark."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile, islice
from typing import Any

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from art1.golden.errors import InputError
from art1.host.data.cells import decimal_mark, is_number
from art1.host.data.column import SAMPLE_ROWS, Column
from art1.host.data.settings import ReadSettings

__all__ = ["columns_of_array", "parse_table"]

_SEPARATORS = "\t;|, "  # on equal evidence the first wins: 1,5;2,5 has two fields
_PREAMBLE = re.compile(r"#(\s.*)?|sep=.?|")  # above the data: comments, Excel's hint, blank lines
_TITLE = re.compile(r"[^\W\d]{2}")  # a word
_MAX_COLUMNS = 10_000
_MAX_CELLS = 200_000_000
_BLOCK_CELLS = 50_000
_SNIFFED_LINES = 50

Record = tuple[int, list[str]]  # the line on which a row starts, and its fields


def columns_of_array(array: NDArray[Any], name: str) -> list[Column]:
    _check_size(name, *array.shape)
    cells = array.T.astype(np.uint8 if array.dtype == np.bool_ else array.dtype, order="C")
    rows = np.arange(1, len(array) + 1)
    return [Column(name, i + 1, None, column, rows) for i, column in enumerate(cells)]


def parse_table(
    content: bytes, name: str, settings: ReadSettings, warnings: list[str]
) -> list[Column]:
    """Every row that is not blank or a title, any header included."""

    def is_skipped_title(record: Record) -> bool:
        line, (first, *others) = record
        alone = width > 1 + bool(others) and not "".join(others).strip()
        if alone and _TITLE.search(first) and settings.header is not False:
            warnings.append(f"{name}: line {line} is taken for a title, and skipped")
            return True
        return False

    def lines() -> Iterator[tuple[int, str]]:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig")
        numbered = islice(enumerate(text, 1), settings.skip_lines, None)
        return dropwhile(lambda line: _PREAMBLE.fullmatch(line[1].strip()), numbered)

    try:
        top = list(islice(lines(), _SNIFFED_LINES))
        if not top:
            raise InputError(f"{name}: there is no data in it")
        separator, width = _separator([line for _, line in top])
        records = _records((line for _, line in lines()), top[0][0], separator, name)
        cells, starts = _gather(dropwhile(is_skipped_title, records), width, name)
    except UnicodeDecodeError:
        raise InputError(
            f"{name}: not UTF-8 text or a .npy array: save it as CSV in UTF-8"
        ) from None
    columns = [Column(name, i + 1, None, column, starts) for i, column in enumerate(cells)]
    return _with_decimal_marks(columns, settings.decimal)


def _split(lines: Iterable[str], separator: str) -> Any:  # noqa: ANN401
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> tuple[str, int]:
    """The separator that gives most lines the same number of fields, and that number."""
    lines = [line for line in lines if line.strip()]
    best, most_lines = (",", 1), 0
    for separator in _SEPARATORS:
        try:
            rows = list(_split(lines, separator))
        except csv.Error:
            continue
        [(width, agreeing)] = Counter(map(len, rows)).most_common(1)
        if separator == " " and most_lines:
            # Text has spaces too, so they win only if they alone make numbers: 1,5 2,5.
            if agreeing >= most_lines and width > 1 and all(map(is_number, rows[-1])):
                best = separator, width
        elif width > 1 and agreeing > most_lines:
            best, most_lines = (separator, width), agreeing
    return best


def _records(lines: Iterable[str], first: int, separator: str, name: str) -> Iterator[Record]:
    reader, start = _split(lines, separator), first
    try:
        for fields in reader:
            if fields and (fields[0].strip() or "".join(fields).strip()):
                if first + reader.line_num > start + 1 and separator in "".join(fields):
                    _check_quotes(fields, separator, f"{name}: line {start}")
                yield start, fields
            start = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}: line {start}: {error}") from None


def _check_quotes(fields: list[str], separator: str, place: str) -> None:
    """A quote that is never closed would swallow the rows below it."""
    for field in fields:
        swallowed = field.splitlines()[1:]
        if swallowed and all(line.count(separator) >= len(fields) - 1 for line in swallowed):
            raise InputError(f'{place}: a quote (") is opened and not closed')


def _gather(
    records: Iterator[Record], width: int, name: str
) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The cells, one row of the array for each column, and the line of each record."""
    blocks, starts = [], []
    while block := list(islice(records, max(1, _BLOCK_CELLS // width))):
        _check_size(name, len(starts) + len(block), width)
        if any(len(fields) != width for _, fields in block):
            raise _ragged(block, width, name, at_top=not starts)
        starts += [line for line, _ in block]
        blocks.append(np.strings.strip(np.array([fields for _, fields in block], StringDType())))
    if not blocks:
        raise InputError(f"{name}: there is no data in it")
    cells, end = np.empty((width, len(starts)), StringDType()), len(starts)
    while blocks:  # freeing each block as it is copied
        cells[:, end - len(blocks[-1]) : end] = blocks[-1].T
        end -= len(blocks.pop())
    return cells, np.array(starts)


def _ragged(block: list[Record], width: int, name: str, *, at_top: bool) -> InputError:
    line, fields = next(record for record in block if len(record[1]) != width)
    problem = f"{name}: line {line} has {len(fields)} of the {width} fields of the other lines"
    if len(fields) > width:
        problem = f"{name}: line {line} has {len(fields)} fields, and the other lines {width}"
    if at_top and line == block[0][0]:
        table = next((line for line, fields in block if len(fields) == width), line + 1)
        problem += f". If the data starts on line {table}, add --skip-lines {table - 1}"
    return InputError(problem)


def _check_size(name: str, rows: int, columns: int) -> None:
    if columns > _MAX_COLUMNS or rows * columns > _MAX_CELLS:
        raise InputError(
            f"{name}: the limit for a table is {_MAX_COLUMNS:,} columns and {_MAX_CELLS:,} cells"
        )


def _with_decimal_marks(columns: list[Column], given: str | None) -> list[Column]:
    """Each column with the mark that its own numbers show, or else the rest of the table's."""
    if given:
        return [replace(column, decimal=given) for column in columns]
    shown = [_shown_mark(column) for column in columns]
    overall = "," if "," in shown else "." if "." in shown else None
    return [replace(c, decimal=mark or overall) for c, mark in zip(columns, shown, strict=True)]


def _shown_mark(column: Column) -> str | None:
    with_comma = column.cells[np.strings.find(column.cells, ",") >= 0][:SAMPLE_ROWS].tolist()
    texts = [text for text in {*column.sample, *with_comma} if "," in text or "." in text]
    marks = Counter(map(decimal_mark, texts))
    return "," if marks[","] > marks["."] else "." if marks["."] else None
