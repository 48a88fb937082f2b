"""Arrays and DataFrames to patterns, through the same encoder as files."""

from dataclasses import replace
from typing import Any

import numpy as np

from art1.golden.errors import InputError
from art1.host.data.column import columns_of
from art1.host.data.contents import Contents, Matrix, Table
from art1.host.data.dataset import Dataset, check_agrees, encoded
from art1.host.data.encoding import Encoding, threshold_of
from art1.host.data.formats.arrays import sparse_bits
from art1.host.data.settings import ReadSettings

__all__ = ["encode_rows"]

Rows = Any  # an array, a sparse matrix, a DataFrame or a list of rows
_NAME = "X"


def encode_rows(
    rows: Rows,
    settings: ReadSettings | None = None,
    encoding: Encoding | None = None,
    *,
    extend: bool = False,
) -> Dataset:
    """As `read_data`. A DataFrame's column names count as a header, if all are strings."""
    settings = settings or ReadSettings()
    check_agrees(settings, encoding)
    if hasattr(rows, "tocsr"):
        contents = sparse_bits(rows, _NAME, threshold_of(encoding, settings))
    else:
        contents = _frame(rows) if hasattr(rows, "iloc") and rows.ndim == 2 else _array(rows)
    return encoded(contents, settings, encoding, [], extend=extend, guess=False)


def _array(rows: Rows) -> Contents:
    cells = np.asarray(rows)
    if cells.ndim < 2 or not cells.size or cells.dtype.kind == "c":
        problem = f"expected rows of real numbers or text, not {cells.dtype} of shape {cells.shape}"
        raise InputError(f"{_NAME}: {problem}")
    if cells.dtype.kind in "biuf":
        return Matrix(_NAME, cells)
    return Table(columns_of(_NAME, list(cells.reshape(len(cells), -1).T)))


def _frame(frame: Rows) -> Contents:
    is_named = all(isinstance(name, str) for name in frame.columns)
    if frame.empty:
        return _array(frame.to_numpy())
    series = [cells for _, cells in frame.items()]
    columns = columns_of(_NAME, list(map(_cells, series)))
    return Table(
        [
            replace(c, name=s.name if is_named else None, is_nominal=s.dtype.name == "category")
            for c, s in zip(columns, series, strict=True)
        ]
    )


def _cells(series: Rows) -> np.ndarray:
    if series.dtype.kind not in "biuf":
        return series.to_numpy(object, na_value=None)
    is_plain = isinstance(series.dtype, np.dtype)
    return series.to_numpy() if is_plain else series.to_numpy(np.float64, na_value=np.nan)
