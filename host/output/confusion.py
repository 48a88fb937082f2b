"""Which classes a classifier mistakes for which."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

__all__ = ["Confusion", "confusion"]

_MOST_CLASSES = 30  # rarer ones share the last row and column


@dataclass(frozen=True)
class Confusion:
    """A row for each true class, and a column for each predicted one. None is every other."""

    names: list[str | None]
    counts: list[list[int]]
    accuracy: float


def confusion(truth: Sequence[str | None], predicted: Sequence[str | None]) -> Confusion:
    """Rows with no true class are left out."""
    pairs = Counter(pair for pair in zip(truth, predicted, strict=True) if pair[0] is not None)
    commonest = Counter(filter(None, truth)).most_common(_MOST_CLASSES)
    names: list[str | None] = [*sorted(dict(commonest), key=_numbers_in_order)]
    names += [None] * any(name not in names for pair in pairs for name in pair)
    place = {name: index for index, name in enumerate(names)}
    counts = [[0] * len(names) for _ in names]
    for (true, given), count in pairs.items():
        counts[place.get(true, -1)][place.get(given, -1)] += count
    right = sum(count for (true, given), count in pairs.items() if true == given)
    return Confusion(names, counts, right / max(pairs.total(), 1))


def _numbers_in_order(name: str) -> tuple[int, str]:
    return len(name) * name.isdigit(), name
