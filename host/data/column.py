"""One column of a table, as it was written."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from art1.golden.errors import InputError
from art1.host.data.cells import is_missing_number, is_number, parse_number, printable, quoted

__all__ = ["SAMPLE_ROWS", "Column"]

SAMPLE_ROWS = 500  # enough to tell what kind of thing a file or a column holds


@dataclass(frozen=True, eq=False)
class Column:
    source: str
    position: int  # from 1
    name: str | None
    cells: NDArray[Any]  # stripped strings, or the numbers of an array
    lines: NDArray[np.intp]  # where each row starts in the file
    decimal: str | None = "."  # None: the file does not show which mark it uses

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def title(self) -> str:
        return self.name or f"column {self.position}"

    def error(self, problem: str, row: int | None = None) -> InputError:
        line = "" if row is None else f"line {self.lines[row]}, "
        name = f" ({printable(self.name)})" if self.name else ""
        return InputError(f"{self.source}: {line}column {self.position}{name}: {problem}")

    def cell(self, row: int) -> str:
        return str(self.cells[row])

    @cached_property
    def sample(self) -> Counter[str]:
        """The first cell, and others from all through the column."""
        return Counter(map(str, self.cells[:: -(-len(self) // SAMPLE_ROWS)].tolist()))

    def is_mostly(self, kind: Callable[[str], bool]) -> bool:
        """Whether at least half of the sample is of that kind."""
        return (
            2 * sum(times for text, times in self.sample.items() if kind(text))
            >= self.sample.total()
        )

    @cached_property
    def distinct(self) -> tuple[list[str], NDArray[np.int32]]:
        """The different cells in order of appearance, and for each row an index into them."""
        index: defaultdict[str, int] = defaultdict(count().__next__)
        texts = self.cells.astype(StringDType(), copy=False).tolist()
        codes = np.fromiter(map(index.__getitem__, texts), np.int32, len(self))
        return list(index), codes

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """NaN where a cell is missing or is not a finite number."""
        is_text = isinstance(self.cells.dtype, StringDType)
        repeats = 10 * len(self.sample) < self.sample.total()  # then parse each spelling once
        if not is_text or (self.decimal != "," and not repeats):
            with suppress(ValueError):
                numbers = self.cells.astype(np.float64)
                return np.where(np.isfinite(numbers), numbers, np.nan)
        texts, codes = self.distinct
        for code, text in enumerate(texts if self.decimal is None else ()):
            if "," in text and is_number(text):
                raise self.error(
                    f"the comma in {quoted(text)} may mark decimals or thousands: "
                    "give the decimal mark with --decimal , or --decimal .",
                    int(np.argmax(codes == code)),
                )
        return np.array([parse_number(text, self.decimal or ".") for text in texts])[codes]

    @cached_property
    def words(self) -> NDArray[np.intp]:
        """The rows whose cell is neither a number nor missing."""
        unread = np.isnan(self.numbers)
        if unread.any():
            texts, codes = self.distinct
            unread &= ~np.array([is_missing_number(text) for text in texts])[codes]
        return np.flatnonzero(unread)

    @property
    def is_empty(self) -> bool:
        return not self.cell(0) and self.distinct[0] == [""]
