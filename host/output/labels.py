"""The label file: CSV, with one row for each row of the data."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from art1.golden.operations import Status
from art1.host.data.cells import is_number, printable
from art1.host.data.reader import Dataset
from art1.host.model import Job
from art1.host.training.prediction import Prediction
from art1.host.training.trainer import Epoch

__all__ = ["prediction_rows", "training_rows"]

Columns = dict[str, Iterable[object]]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_STATUS_NAMES = np.array([status.name for status in Status], object)
_SPECIAL = re.compile('[,"\r\n]')
_BLOCK = 10_000


def training_rows(data: Dataset, epoch: Epoch, *, printed: bool) -> Iterator[str]:
    """The file's text, in pieces. If it is `printed`, control characters are spelled out."""
    cell = _printed if printed else _inert
    return _csv(_first_columns(data, epoch.labels, epoch.statuses) | _last_columns(data, cell))


def prediction_rows(prediction: Prediction, *, printed: bool, header: bool = True) -> Iterator[str]:
    data, model, cell = prediction.data, prediction.model, _printed if printed else _inert
    known_cell = cache(cell)

    def names(by_row: Mapping[int, list[str]]) -> list[str]:
        cells = [""] * len(data.patterns)
        for row, columns in by_row.items():
            cells[row] = _quoted(";".join(map(known_cell, columns)))
        return cells

    values, codes = np.unique(prediction.familiarity, return_inverse=True)  # repr is slow
    columns = _first_columns(data, prediction.labels, prediction.statuses)
    columns["familiarity"] = np.array([*map(repr, values.tolist())], object)[codes].tolist()
    if model.job is Job.CLASSIFY:
        columns["predicted"] = map(
            cache(lambda name: _quoted(cell(name or ""))), prediction.predicted
        )
    if model.job is Job.DETECT:
        columns["novel"] = prediction.novel.astype(np.uint8).tolist()
        columns["differs"] = names(prediction.differs)
    columns |= _last_columns(data, cell)
    if model.encoding.may_be_outside:
        columns["outside"] = names(data.outside)
    return _csv(columns, header=header)


def _first_columns(
    data: Dataset, labels: NDArray[np.int32], statuses: NDArray[np.uint8]
) -> Columns:
    names = _STATUS_NAMES[statuses].tolist()
    return {"line": data.lines.tolist(), "label": labels.tolist(), "status": names}


def _last_columns(data: Dataset, cell: Callable[[str], str]) -> Columns:
    def field(text: str) -> str:
        return _quoted(cell(text))

    texts = {"identifier": (data.identifiers, field), "class": (data.classes, cache(field))}
    return {name: map(as_cell, cells) for name, (cells, as_cell) in texts.items() if cells}


def _csv(columns: Columns, *, header: bool = True) -> Iterator[str]:
    """Text must be `_quoted` already. The csv module would look at every digit, which is slow."""
    rows = chain([tuple(columns)] * header, zip(*columns.values(), strict=True))
    line = ",".join(["%s"] * len(columns)) + "\n"
    while block := tuple(chain.from_iterable(islice(rows, _BLOCK))):
        yield line * (len(block) // len(columns)) % block


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _SPECIAL.search(text) else text


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) and not is_number(text) else text


def _printed(text: str) -> str:
    """Standard output may reach a terminal through any pipe, so it is always treated as one."""
    return _inert(text if text.isprintable() else printable(text))
