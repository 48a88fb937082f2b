"""One column of a table, as it was written."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from art1.golden.errors import InputError
from art1.host.data.cells import BOOLEANS, is_missing_number, parse_number, printable

__all__ = ["Column", "check_table_size", "columns_of"]

_SAMPLE_ROWS = 500  # enough to tell what kind of thing a file or a column holds
_MAX_COLUMNS = 10_000
_MAX_CELLS = 200_000_000


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds `spellings[codes[i]]`, so that cells which repeat are stored and parsed once."""

    source: str
    position: int  # from 1
    spellings: NDArray[Any]  # stripped strings or an array's numbers, in order of appearance
    codes: NDArray[np.int32]
    lines: NDArray[np.intp]  # where each row starts in the file
    name: str | None = None
    decimal: str = "."
    is_nominal: bool = False  # its file or DataFrame declares that it holds values, not amounts

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def title(self) -> str:
        return self.name or f"column {self.position}"

    @property
    def is_text(self) -> bool:
        return isinstance(self.spellings.dtype, StringDType)

    @property
    def first_place(self) -> str:
        return f"{self.source}: line {self.lines[0]}"

    def error(self, problem: str, row: int | None = None) -> InputError:
        line = "" if row is None else f"line {self.lines[row]}, "
        name = f" ({printable(self.name)})" if self.name else ""
        return InputError(f"{self.source}: {line}column {self.position}{name}: {problem}")

    def cell(self, row: int) -> str:
        return str(self.spellings[self.codes[row]])

    def cells(self) -> list[str]:
        return list(map(self._texts().__getitem__, self.codes.tolist()))

    def cells_with(self, part: str) -> list[str]:
        """A sample of the different cells that contain `part`."""
        cells = self.spellings[np.strings.find(self.spellings, part) >= 0]
        return cells[:: len(cells) // _SAMPLE_ROWS + 1].tolist()

    def rows_like(self, row: int) -> NDArray[np.intp]:
        """All rows with the same cell as `row`."""
        return np.flatnonzero((self.spellings == self.spellings[self.codes[row]])[self.codes])

    def under_header(self) -> Column:
        """With its first cell as its name."""
        unused = int(self.codes[1:].all())
        spellings, codes = self.spellings[unused:], self.codes[1:] - unused
        return replace(
            self, name=self.cell(0), spellings=spellings, codes=codes, lines=self.lines[1:]
        )

    @cached_property
    def sample(self) -> Counter[str]:
        """The first cell, and others from all through the column."""
        codes, times = np.unique(self.codes[:: -(-len(self) // _SAMPLE_ROWS)], return_counts=True)
        sample: Counter[str] = Counter()
        for spelling, rows in zip(self.spellings[codes].tolist(), times.tolist(), strict=True):
            sample[str(spelling)] += rows
        return sample

    def is_mostly(self, kind: Callable[[str], object]) -> bool:
        """Whether at least half of the sample is of that kind."""
        of_kind = sum(times for text, times in self.sample.items() if kind(text))
        return 2 * of_kind >= self.sample.total()

    @cached_property
    def distinct(self) -> tuple[list[str], NDArray[Any]]:
        """The different cells, and for each row an index into them."""
        if not self.is_text:
            numbers, merged = np.unique(self.spellings, return_inverse=True)
            return numbers.astype(StringDType()).tolist(), merged[self.codes]
        index: defaultdict[str, int] = defaultdict(count().__next__)
        merged = np.fromiter(map(index.__getitem__, self._texts()), np.int32)
        return list(index), self.codes if len(index) == len(merged) else merged[self.codes]

    @property
    def numbers(self) -> NDArray[np.float64]:
        """True is 1 and False is 0. NaN where a cell is missing or is not a finite number."""
        return self._parsed[self.codes]

    @cached_property
    def words(self) -> NDArray[np.intp]:
        """The rows whose cell is neither a number nor missing."""
        if not self.is_text:
            return np.flatnonzero(np.isinf(self.spellings)[self.codes])
        unread = np.isnan(self._parsed)
        unread[unread] = [not is_missing_number(str(text)) for text in self.spellings[unread]]
        return np.flatnonzero(unread[self.codes])

    @property
    def counts_up(self) -> bool:
        return len(self.spellings) >= len(self) and bool((np.diff(self.numbers) == 1).all())

    @property
    def is_empty(self) -> bool:
        return not self.cell(0) and self.distinct[0] == [""]

    def _texts(self) -> list[str]:
        return self.spellings.astype(StringDType(), copy=False).tolist()

    @cached_property
    def _parsed(self) -> NDArray[np.float64]:
        """The number that each spelling stands for."""
        if not self.is_text or (self.decimal == "." and "_" not in "".join(self._texts())):
            with suppress(ValueError):  # NumPy is quick, and like float() it takes 1_2 for 12
                numbers = self.spellings.astype(np.float64)
                return np.where(np.isfinite(numbers), numbers, np.nan)
        texts, decimal = self._texts(), self.decimal
        return np.array([BOOLEANS.get(text.lower(), parse_number(text, decimal)) for text in texts])


def columns_of(
    source: str, arrays: Sequence[NDArray[Any]], lines: NDArray[np.intp] | None = None
) -> list[Column]:
    """A column for each array. Numbers stay numbers, and anything else becomes text."""
    rows = len(arrays[0])
    check_table_size(source, rows, len(arrays))
    in_order = np.arange(rows, dtype=np.int32)
    lines = np.arange(1, rows + 1) if lines is None else lines

    def stored(cells: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
        if cells.dtype.kind in "biuf":
            return np.ascontiguousarray(cells, np.uint8 if cells.dtype == bool else None), in_order
        index: defaultdict[object, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(index.__getitem__, map(_text, cells.tolist())), np.int32, rows)
        return np.strings.strip(np.array(list(index), StringDType())), codes

    return [Column(source, i, *stored(cells), lines) for i, cells in enumerate(arrays, 1)]


def check_table_size(source: str, rows: int, columns: int) -> None:
    if columns > _MAX_COLUMNS or rows * columns > _MAX_CELLS:
        raise InputError(
            f"{source}: the limit for a table is {_MAX_COLUMNS:,} columns and {_MAX_CELLS:,} cells"
        )


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None or cell != cell else str(cell)  # NaN differs from itself
