"""Cross-validation: each row is judged by a network that has not learned it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import islice
from math import ceil, floor

import numpy as np

from art1.golden.backend import Backend
from art1.golden.bits import Bits
from art1.golden.operations import NO_CLASS, Classes, Status
from art1.host.data.encoding import TableEncoding
from art1.host.data.features import Values
from art1.host.model import Model
from art1.host.training.backends import golden_runner
from art1.host.training.trainer import Schedule
from art1.host.training.vigilance_search import highest

__all__ = ["calibrate", "held_out_classes", "lone_values"]

_FOLDS = 4
_LONGEST_RUN = Fraction(1, 100)  # of all rows
_ENOUGH_ALARMS = 100  # to measure their rate to about a tenth


def calibrate(
    model: Model,
    patterns: Bits,
    schedule: Schedule,
    rate: Fraction,
    candidates: Sequence[Fraction],
    outside: Bits,
) -> tuple[Fraction, Bits, Bits]:
    """The highest of `candidates` that keeps to `rate`, the rows held out, and those that fail it.

    Neighbouring rows of a time series are alike, so rows are held out in runs. A run is no longer
    than the alarms allowed, so that no single one can set the threshold.
    """
    rows = len(patterns)
    run = max(1, floor(min(rate, _LONGEST_RUN) * rows))
    needed = ceil(_ENOUGH_ALARMS / rate / Fraction(rows, _FOLDS))
    folds = list(islice(_folds(model, patterns, schedule, run), min(needed, _FOLDS)))
    held_out = np.logical_or.reduce([held for _, held in folds])

    @cache
    def unmatched(vigilance: Fraction) -> Bits:
        raised = np.zeros(rows, np.bool_)
        for network, held in folds:
            network.configure(replace(model.rule, vigilance=vigilance))
            raised[held] = network.predict(patterns[held])["status"] != Status.MATCHED
        return raised

    # Rows that are outside alarm at any vigilance. They may use up half of what is allowed.
    allowed = rate * int(held_out.sum())
    allowed = max(allowed - int(outside[held_out].sum()), allowed / 2)
    vigilance = highest(candidates, lambda rho: int((unmatched(rho) & ~outside).sum()) <= allowed)
    vigilance = vigilance or candidates[0]
    return vigilance, held_out, unmatched(vigilance)


def lone_values(model: Model, patterns: Bits) -> Bits:
    """For each row and column: whether no other row has its value, so that it would be outside."""
    encoding, lone = model.encoding, np.count_nonzero(patterns, axis=0) == 1
    if isinstance(encoding, TableEncoding):
        pairs = zip(encoding.features, encoding.columns, strict=True)
        columns = [bits[: len(bits) * isinstance(f, Values)] for f, (_, bits) in pairs]
    else:
        columns = [bits[: int(encoding.may_be_outside)] for _, bits in encoding.columns]
    return np.stack([patterns[:, bits[lone[bits]]].any(axis=1) for bits in columns], axis=1)


def held_out_classes(model: Model, patterns: Bits, schedule: Schedule) -> Classes:
    predicted = np.full(len(patterns), NO_CLASS)
    for network, held in _folds(model, patterns, schedule, run=1):
        predicted[held] = network.nearest(patterns[held])["class_"]
    return predicted


def _folds(
    model: Model, patterns: Bits, schedule: Schedule, run: int
) -> Iterator[tuple[Backend, Bits]]:
    """Networks, each with the rows that it has not learned. Runs of rows are dealt at random."""
    runs = np.random.default_rng(0).permutation(ceil(len(patterns) / run))
    fold_of = np.repeat(runs % _FOLDS, run)[: len(patterns)]
    for fold in range(min(_FOLDS, len(runs))):
        held, runner = fold_of == fold, golden_runner(model)
        left_out = held if schedule.left_out is None else held | schedule.left_out
        runner.train(patterns, replace(schedule, left_out=left_out))
        yield runner.backend, held
