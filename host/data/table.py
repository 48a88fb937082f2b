"""Text to columns: separators, ragged rows and the decimal mark."""

import csv
import io
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, dropwhile, islice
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
_BRACKETED = re.compile(r'\s*(\[\s*[\[{]|\{\s*"|[\[{]\s*$|\[\s*-?\d[\d.]*[,\s].*\][,\s]*$)')
_MAX_COLUMNS = 10_000
_MAX_CELLS = 200_000_000
_BLOCK_ROWS = 256
_REMEMBERED_CELLS = 1 << 18  # different ones, in all columns together
_SNIFFED_LINES = 50

Record = tuple[int, list[str]]  # the line on which a row starts, and its fields


def columns_of_array(numbers: NDArray[Any], name: str) -> list[Column]:
    _check_size(name, *numbers.shape)
    cells = numbers.T.astype(np.uint8 if numbers.dtype == np.bool_ else numbers.dtype, order="C")
    codes, lines = np.arange(len(numbers), dtype=np.int32), np.arange(1, len(numbers) + 1)
    return [Column(name, i, column, codes, lines) for i, column in enumerate(cells, 1)]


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

    def lines(skipped: int) -> Iterator[str]:
        return islice(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig"), skipped, None)

    try:
        numbered = enumerate(lines(settings.skip_lines), settings.skip_lines + 1)
        start = next((n for n, line in numbered if not _PREAMBLE.fullmatch(line.strip())), None)
        if start is None:
            raise InputError(f"{name}: there is no data in it")
        top = list(islice(lines(start - 1), _SNIFFED_LINES))
        if _BRACKETED.match(top[0]):
            raise InputError(
                f"{name}: line {start} looks like JSON or a printed array: "
                "save it as CSV or .npy, or remove the brackets"
            )
        separator, width = _separator(top)
        records = _records(lines(start - 1), start, separator, name)
        columns = _gather(dropwhile(is_skipped_title, records), width, name)
    except UnicodeDecodeError:
        raise InputError(
            f"{name}: not UTF-8 text or a .npy array: save it as CSV in UTF-8"
        ) from None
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


class _Cells:
    """A column as it is read. Its dictionary is emptied when full, since numbers seldom repeat."""

    def __init__(self, remembered: int) -> None:
        self._remembered, self._codes, self._spellings = remembered, array("i"), []
        self._index: defaultdict[str, int] = defaultdict(count().__next__)

    def extend(self, cells: Iterable[str]) -> None:
        self._codes.extend(map(self._index.__getitem__, cells))
        if len(self._index) > self._remembered:
            self._empty_index()

    def finish(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        self._empty_index()
        return np.concatenate(self._spellings), np.frombuffer(self._codes, np.int32)

    def _empty_index(self) -> None:
        self._spellings.append(np.strings.strip(np.array(list(self._index), StringDType())))
        self._index.clear()


def _gather(records: Iterator[Record], width: int, name: str) -> list[Column]:
    _check_size(name, 1, width)
    columns = [_Cells(max(_BLOCK_ROWS, _REMEMBERED_CELLS // width)) for _ in range(width)]
    starts = array("q")
    while block := list(islice(records, _BLOCK_ROWS)):
        _check_size(name, len(starts) + len(block), width)
        numbers, rows = zip(*block, strict=True)
        if set(map(len, rows)) != {width}:
            raise _ragged(block, width, name, at_top=not starts)
        starts.extend(numbers)
        for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
            column.extend(cells)
    if not starts:
        raise InputError(f"{name}: there is no data in it")
    lines = np.array(starts)
    return [Column(name, i + 1, *columns.pop(0).finish(), lines) for i in range(width)]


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
    with_comma = column.spellings[np.strings.find(column.spellings, ",") >= 0][:SAMPLE_ROWS]
    texts = [text for text in {*column.sample, *with_comma} if "," in text or "." in text]
    marks = Counter(map(decimal_mark, texts))
    return "," if marks[","] > marks["."] else "." if marks["."] else None
