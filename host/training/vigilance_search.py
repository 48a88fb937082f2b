"""Finding the vigilance that gives a wanted number of categories."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from art1.golden.bits import Bits
from art1.golden.parameters import MAX_CATEGORIES
from art1.host.model import Model
from art1.host.training.backends import golden_runner
from art1.host.training.trainer import Schedule

__all__ = ["find_vigilance"]

_STEPS = 1000
_NEIGHBOURS = 2  # tried on each side, since the count does not always rise with vigilance


def find_vigilance(
    model: Model, patterns: Bits, schedule: Schedule, wanted: int, *, shows_progress: bool = False
) -> Fraction:
    """Of the vigilances tried by bisection, the one whose count of categories is nearest."""
    candidates = _distinct_vigilances(patterns)
    # Twice the wanted count is never nearer than one category, so a run may stop growing there.
    limit = min(model.rule.categories or MAX_CATEGORIES, 2 * wanted)
    counts: dict[int, int] = {}

    def count(index: int) -> int:
        if index not in counts:
            rule = replace(model.rule, vigilance=candidates[index], categories=limit)
            runner = golden_runner(replace(model, rule=rule), shows_progress=shows_progress)
            task = f"trying vigilance {float(rule.vigilance)}, epoch"
            counts[index] = len(runner.train(patterns, schedule, task).model.prototypes)
        return counts[index]

    low, high = 0, len(candidates) - 1
    while low < high and wanted not in counts.values():
        middle = (low + high) // 2
        low, high = (middle + 1, high) if count(middle) < wanted else (low, middle)
    for index in range(max(0, low - _NEIGHBOURS), min(len(candidates), low + _NEIGHBOURS + 1)):
        if wanted not in counts.values():
            count(index)
    return candidates[min(counts, key=lambda index: (abs(counts[index] - wanted), index))]


def _distinct_vigilances(patterns: Bits) -> list[Fraction]:
    """In rising order, the shortest decimal for each way that vigilance can act on `patterns`."""
    sizes = np.unique(np.count_nonzero(patterns, axis=1))
    shortest: dict[bytes, int] = {}
    for step in sorted(range(1, _STEPS + 1), key=lambda step: len(str(step / _STEPS))):
        least_overlaps = -(-step * sizes // _STEPS)
        shortest.setdefault(least_overlaps.tobytes(), step)
    return [Fraction(step, _STEPS) for step in sorted(shortest.values())]
