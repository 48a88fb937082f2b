"""Delimited text to columns: separators, titles, quotes and ragged rows."""

import csv
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, dropwhile, islice
from typing import Any

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from art1.golden.errors import InputError
from art1.host.data.cells import is_number
from art1.host.data.column import Column, check_table_size
from art1.host.data.encoding import Encoding
from art1.host.data.formats.lines import SAMPLE_LINES, Text
from art1.host.data.settings import ReadSettings

__all__ = ["SEPARATORS", "Record", "find_separator", "gather", "records", "without_titles"]

SEPARATORS = "\t;|, "  # on equal evidence the first wins: 1,5;2,5 has two fields
_TITLE = re.compile(r"[^\W\d]{2}")  # a word
_BRACKETED = re.compile(r'\s*(\[\s*[\[{]|\{\s*"|[\[{]\s*$|\[\s*-?\d[\d.]*[,\s].*\][,\s]*$)')
_BLOCK_ROWS = 256
_REMEMBERED_CELLS = 1 << 18  # different ones, in all columns together

Record = tuple[int, list[str]]  # the line on which a row starts, and its fields


def without_titles(
    rows: Iterator[Record], width: int, name: str, settings: ReadSettings, warnings: list[str]
) -> Iterator[Record]:
    """Without any words that stand alone on their rows above the table."""

    def is_title(record: Record) -> bool:
        line, (first, *others) = record
        alone = width > 1 + bool(others) and not "".join(others).strip()
        if alone and _TITLE.search(first) and settings.header is not False:
            warnings.append(f"{name}: line {line} is taken for a title, and skipped")
            return True
        return False

    return dropwhile(is_title, rows)


def _split(lines: Iterable[str], separator: str) -> Any:  # noqa: ANN401
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_separator(text: Text, encoding: Encoding | None, decimal: str | None) -> tuple[str, int]:
    """The separator that gives most lines the same number of fields, and that number."""
    lines = list(islice(filter(str.strip, text.lines()), SAMPLE_LINES))
    if not lines:
        raise InputError(f"{text.name}: there is no data in it")
    if _BRACKETED.match(lines[0]):
        raise InputError(
            f"{text.name}: line {text.first_line} looks like JSON or a printed array: "
            "save it as CSV or .npy, or remove the brackets"
        )
    candidates = SEPARATORS
    if encoding and encoding.layout and len(encoding.layout.roles) == 1:
        candidates = candidates.replace(" ", "")  # New York is one cell
    decimal, numbers = decimal or (encoding and encoding.decimal), lines[1:] or lines
    if decimal != "." and "," in "".join(numbers) and all(is_number(n.strip()) for n in numbers):
        if decimal:
            return ";", 1  # and so is 2,5
        if "," not in lines[0]:
            problem = "the commas below it may part columns or mark decimals"
            raise text.error(text.first_line, f"{problem}: add --decimal . or --decimal ,")
    best, most_lines = (";" if decimal == "," else ",", 1), 0
    for separator in candidates:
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


def records(text: Text, separator: str) -> Iterator[Record]:
    """Every row that is not blank."""
    name, first = text.name, text.first_line
    reader, start = _split(text.lines(), separator), first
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


def gather(
    records: Iterator[Record], width: int, name: str, header: list[str] | None = None
) -> list[Column]:
    check_table_size(name, 1, width)
    columns = [_Cells(max(_BLOCK_ROWS, _REMEMBERED_CELLS // width)) for _ in range(width)]
    starts = array("q")
    while block := list(islice(records, _BLOCK_ROWS)):
        check_table_size(name, len(starts) + len(block), width)
        numbers, rows = zip(*block, strict=True)
        if set(map(len, rows)) != {width}:
            raise _ragged(block, width, name, at_top=not starts)
        starts.extend(numbers)
        for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
            column.extend(cells)
    if not starts:
        raise InputError(f"{name}: there is no data in it")
    lines = np.array(starts)
    titles = enumerate(header or [None] * width, 1)
    return [Column(name, i, *columns.pop(0).finish(), lines, title) for i, title in titles]


def _ragged(block: list[Record], width: int, name: str, *, at_top: bool) -> InputError:
    line, fields = next(record for record in block if len(record[1]) != width)
    problem = f"{name}: line {line} has {len(fields)} of the {width} fields of the other lines"
    if len(fields) > width:
        problem = f"{name}: line {line} has {len(fields)} fields, and the other lines {width}"
    if at_top and line == block[0][0]:
        table = next((line for line, fields in block if len(fields) == width), line + 1)
        problem += f". If the data starts on line {table}, add --skip-lines {table - 1}"
    are_words = not any(is_number(cell) for _, cells in block for cell in cells)
    if are_words or len({len(cells) for _, cells in block}) > 2:
        problem += ". If each line is a list of items, add --format items"
    return InputError(problem)
