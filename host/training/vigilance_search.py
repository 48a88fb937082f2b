"""Searches over vigilance. They run on the golden model, whatever the back end."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from art1.golden.bits import Bits
from art1.golden.operations import Status, count_changes
from art1.golden.parameters import MAX_CATEGORIES
from art1.host.model import Model
from art1.host.training.backends import golden_runner
from art1.host.training.trainer import Schedule, Training

__all__ = ["distinct_vigilances", "highest", "highest_that_fits", "nearest_count", "try_vigilance"]

_STEPS = 1000
_NEIGHBOURS = 2  # tried on each side, since the count does not always rise with vigilance
_BLOCK = 512  # patterns between looks for one that was refused
_FIRST_ROWS = 10_000


def distinct_vigilances(patterns: Bits, *, prefer_high: bool = True) -> list[Fraction]:
    """In rising order, the shortest decimal for each way that vigilance can act on `patterns`."""
    sizes = np.unique(np.count_nonzero(patterns, axis=1))
    shortest: dict[bytes, int] = {}
    steps = range(_STEPS, 0, -1) if prefer_high else range(1, _STEPS + 1)
    for step in sorted(steps, key=lambda step: len(str(step / _STEPS))):
        least_overlaps = -(-step * sizes // _STEPS)
        shortest.setdefault(least_overlaps.tobytes(), step)
    return [Fraction(step, _STEPS) for step in sorted(shortest.values())]


def highest(candidates: Sequence[Fraction], passes: Callable[[Fraction], bool]) -> Fraction | None:
    """Down from the top in doubling steps, then by bisection: a failure is the quicker to find."""
    failing, step = len(candidates), 1
    while not passes(candidates[passing := max(0, failing - step)]):
        if passing == 0:
            return None
        failing, step = passing, 2 * step
    while failing - passing > 1:
        middle = (passing + failing) // 2
        passing, failing = (middle, failing) if passes(candidates[middle]) else (passing, middle)
    return candidates[passing]


def highest_that_fits(
    model: Model, patterns: Bits, schedule: Schedule, room: int, candidates: Sequence[Fraction]
) -> Fraction | None:
    """At which no pattern is refused, with `room` categories and no replacement."""
    epoch, _ = schedule.requests(patterns, model.refine)

    def fits(vigilance: Fraction, rows: int) -> bool:
        rule = replace(model.rule, vigilance=vigilance, categories=room, replace=False)
        network, request = golden_runner(model.with_rule(rule)).backend, epoch.select(slice(rows))
        for _ in schedule.epoch_numbers(rule):
            changes = 0
            for start in range(0, len(request.patterns), _BLOCK):
                block = request.select(slice(start, start + _BLOCK))
                results = network.present(
                    block.patterns, refine=model.refine, classes=block.classes
                )
                if (results["status"] == Status.FULL).any():
                    return False
                changes += count_changes(results)
            if not changes:
                break
        return True

    if len(patterns) > 2 * _FIRST_ROWS:  # the first rows give a ceiling, which saves long runs
        if (ceiling := highest(candidates, lambda rho: fits(rho, _FIRST_ROWS))) is None:
            return None
        candidates = [rho for rho in candidates if rho <= ceiling]
    return highest(candidates, lambda rho: fits(rho, len(patterns)))


def try_vigilance(
    model: Model, patterns: Bits, schedule: Schedule, vigilance: Fraction, limit: int
) -> Training:
    rule = replace(model.rule, vigilance=vigilance, categories=limit)
    return golden_runner(model.with_rule(rule)).train(patterns, schedule)


def nearest_count(model: Model, patterns: Bits, schedule: Schedule, wanted: int) -> Training:
    """Of the runs tried by bisection, the one whose count of categories is nearest `wanted`."""
    candidates = distinct_vigilances(patterns, prefer_high=False)
    # Twice the wanted count is never nearer than one category, so a run may stop growing there.
    limit = min(model.rule.categories or MAX_CATEGORIES, 2 * wanted)
    learned: dict[int, Training] = {}
    counts: dict[int, int] = {}

    def count(index: int) -> int:
        if index not in counts:
            trial = try_vigilance(model, patterns, schedule, candidates[index], limit)
            learned[index], counts[index] = trial, len(trial.model.prototypes)
        return counts[index]

    low, high = 0, len(candidates) - 1
    while low < high and wanted not in counts.values():
        middle = (low + high) // 2
        low, high = (middle + 1, high) if count(middle) < wanted else (low, middle)
    for index in range(max(0, low - _NEIGHBOURS), min(len(candidates), low + _NEIGHBOURS + 1)):
        if wanted not in counts.values():
            count(index)
    return learned[min(counts, key=lambda index: (abs(counts[index] - wanted), index))]
