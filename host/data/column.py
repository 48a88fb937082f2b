"""One column of a table, as it was written."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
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
    """Row i holds `spellings[codes[i]]`, so that cells which repeat are stored and parsed once."""

    source: str
    position: int  # from 1
    spellings: NDArray[Any]  # stripped strings or an array's numbers, in order of appearance
    codes: NDArray[np.int32]
    lines: NDArray[np.intp]  # where each row starts in the file
    name: str | None = None
    decimal: str | None = "."  # None: the file does not show which mark it uses

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def title(self) -> str:
        return self.name or f"column {self.position}"

    def error(self, problem: str, row: int | None = None) -> InputError:
        line = "" if row is None else f"line {self.lines[row]}, "
        name = f" ({printable(self.name)})" if self.name else ""
        return InputError(f"{self.source}: {line}column {self.position}{name}: {problem}")

    def cell(self, row: int) -> str:
        return str(self.spellings[self.codes[row]])

    def cells(self) -> list[str]:
        return list(map(self._texts().__getitem__, self.codes.tolist()))

    def rows_like(self, row: int) -> NDArray[np.intp]:
        """All rows with the same cell as `row`."""
        return np.flatnonzero((self.spellings == self.spellings[self.codes[row]])[self.codes])

    def under_header(self) -> "Column":
        """With its first cell as its name."""
        unused = int(self.codes[1:].all())
        spellings, codes = self.spellings[unused:], self.codes[1:] - unused
        return replace(
            self, name=self.cell(0), spellings=spellings, codes=codes, lines=self.lines[1:]
        )

    @cached_property
    def sample(self) -> Counter[str]:
        """The first cell, and others from all through the column."""
        codes, times = np.unique(self.codes[:: -(-len(self) // SAMPLE_ROWS)], return_counts=True)
        sample: Counter[str] = Counter()
        for spelling, rows in zip(self.spellings[codes].tolist(), times.tolist(), strict=True):
            sample[str(spelling)] += rows
        return sample

    def is_mostly(self, kind: Callable[[str], bool]) -> bool:
        """Whether at least half of the sample is of that kind."""
        of_kind = sum(times for text, times in self.sample.items() if kind(text))
        return 2 * of_kind >= self.sample.total()

    @cached_property
    def distinct(self) -> tuple[list[str], NDArray[np.int32]]:
        """The different cells in order of appearance, and for each row an index into them."""
        index: defaultdict[str, int] = defaultdict(count().__next__)
        merged = np.fromiter(map(index.__getitem__, self._texts()), np.int32)
        return list(index), self.codes if len(index) == len(merged) else merged[self.codes]

    @property
    def numbers(self) -> NDArray[np.float64]:
        """NaN where a cell is missing or is not a finite number."""
        return self._parsed[self.codes]

    @cached_property
    def words(self) -> NDArray[np.intp]:
        """The rows whose cell is neither a number nor missing."""
        unread = np.isnan(self._parsed)
        unread[unread] = [not is_missing_number(str(text)) for text in self.spellings[unread]]
        return np.flatnonzero(unread[self.codes])

    @property
    def is_empty(self) -> bool:
        return not self.cell(0) and self.distinct[0] == [""]

    def _texts(self) -> list[str]:
        return self.spellings.astype(StringDType(), copy=False).tolist()

    @cached_property
    def _parsed(self) -> NDArray[np.float64]:
        """The number that each spelling stands for."""
        is_text = isinstance(self.spellings.dtype, StringDType)
        if not is_text or (self.decimal != "," and "_" not in "".join(self.sample)):
            with suppress(ValueError):
                numbers = self.spellings.astype(np.float64)
                return np.where(np.isfinite(numbers), numbers, np.nan)
        texts = self._texts()
        for code, text in enumerate(texts if self.decimal is None else ()):
            if "," in text and is_number(text):
                raise self.error(
                    f"the comma in {quoted(text)} may mark decimals or thousands: "
                    "give the decimal mark with --decimal , or --decimal .",
                    int(np.argmax(self.codes == code)),
                )
        return np.array([parse_number(text, self.decimal or ".") for text in texts])
