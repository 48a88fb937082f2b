"""The data sets: scikit-learn's own, and UCI files where the user has them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

__all__ = ["UCI_FILES", "Task", "find_tasks"]

# For each: its file, the lines of its header, its input columns, its class, the normal class.
UCI_FILES = {
    "mushroom": ("agaricus-lepiota.data", 0, slice(1, None), 0, "e"),
    "house votes": ("house-votes-84.data", 1, slice(1, None), 0, "democrat"),
}
_INK = 8  # of 16, as in sample:digits


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    rows: NDArray[Any]
    classes: NDArray[Any]
    is_normal: NDArray[np.bool_]

    def usual_encoder(self) -> Any:  # noqa: ANN401 (scikit-learn has no type for a transformer)
        """How the other methods are given the rows."""
        if self.rows.dtype == np.bool_:
            return FunctionTransformer(np.float32)
        if self.rows.dtype.kind == "U":
            return OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        return StandardScaler()


def find_tasks(folder: Path | None) -> Iterator[Task]:
    images, digits = _bundled("digits")
    yield Task("digits", images >= _INK, digits, digits < 5)
    for name in "breast cancer", "wine", "iris":
        rows, classes = _bundled(name)
        yield Task(name, rows, classes, classes == 1)  # benign, or the middle one of three
    for name, (file, header, inputs, label, normal) in UCI_FILES.items():
        if folder and (folder / file).exists():
            cells = np.loadtxt(folder / file, str, delimiter=",", skiprows=header)
            yield Task(name, cells[:, inputs], cells[:, label], cells[:, label] == normal)


def _bundled(name: str) -> tuple[NDArray[Any], NDArray[Any]]:
    return getattr(datasets, f"load_{name.replace(' ', '_')}")(return_X_y=True)
