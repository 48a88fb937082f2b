"""How well categories agree with known classes.

scikit-learn has the Rand index too, but importing it takes longer than most runs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

__all__ = ["Agreement", "agreement"]


@dataclass(frozen=True)
class Agreement:
    purity: float  # the share of rows that are of their category's commonest class
    adjusted_rand_index: float
    commonest: dict[int, tuple[str, int]]  # for each label, that class and its rows

    def as_json(self) -> dict[str, float]:
        return {"purity": self.purity, "adjusted_rand_index": self.adjusted_rand_index}

    def __str__(self) -> str:
        return f"purity {self.purity:.3f}, adjusted Rand index {self.adjusted_rand_index:.3f}"


def agreement(labels: NDArray[np.int32], classes: Sequence[str]) -> Agreement:
    """Rows with no category count as one more category."""
    names = list(dict.fromkeys(classes))
    index = {name: number for number, name in enumerate(names)}
    truth = np.fromiter(map(index.__getitem__, classes), np.int64, len(classes))
    cells, rows = np.unique(labels.astype(np.int64) * len(names) + truth, return_counts=True)
    commonest = {}
    for cell in np.argsort(-rows, kind="stable"):
        label, number = divmod(int(cells[cell]), len(names))
        commonest.setdefault(label, (names[number], int(rows[cell])))

    together, total = _pairs(rows), _pairs(np.array([len(labels)]))
    by_label, by_class = _pairs(np.bincount(labels + 1)), _pairs(np.bincount(truth))
    by_chance = by_label * by_class
    room = total * (by_label + by_class) - 2 * by_chance
    return Agreement(
        purity=sum(rows for _, rows in commonest.values()) / len(labels),
        adjusted_rand_index=2 * (together * total - by_chance) / room if room else 1.0,
        commonest=commonest,
    )


def _pairs(sizes: NDArray[np.intp]) -> int:
    return int((sizes * (sizes - 1) // 2).sum())
