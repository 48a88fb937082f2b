"""The label file: CSV, with one row for each row of the data."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from art1.golden.operations import Status
from art1.host.data.cells import is_number
from art1.host.data.reader import Dataset

__all__ = ["label_file"]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_BLOCK = 10_000


def label_file(
    data: Dataset,
    labels: NDArray[np.int32],
    statuses: NDArray[np.uint8],
    familiarity: NDArray[np.float64] | None = None,
) -> Iterator[str]:
    """The file's text, in pieces."""
    names = np.array([status.name for status in Status], object)
    columns = {
        "line": data.lines.tolist(),
        "label": labels.tolist(),
        "status": names[statuses].tolist(),
        "familiarity": None if familiarity is None else familiarity.tolist(),
        "identifier": data.identifiers and map(_inert, data.identifiers),
        "class": data.classes and map(_inert, data.classes),
    }
    present = {name: column for name, column in columns.items() if column is not None}
    rows = chain([present], zip(*present.values(), strict=True))
    while block := list(islice(rows, _BLOCK)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(block)
        yield text.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) and not is_number(text) else text
