"""Cross-validation: each row is judged by a network that has not learned it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from math import ceil, floor

import numpy as np

from art1.golden.backend import Backend
from art1.golden.bits import Bits
from art1.golden.operations import NO_CLASS, Classes, Status
from art1.host.model import Calibration, Model
from art1.host.training.backends import golden_runner
from art1.host.training.trainer import Schedule
from art1.host.training.vigilance_search import highest

__all__ = ["calibrate", "held_out_classes"]

_FOLDS = 4
_ENOUGH_ALARMS = 100  # to measure their rate to about a tenth


def calibrate(
    model: Model, patterns: Bits, schedule: Schedule, rate: Fraction, candidates: Sequence[Fraction]
) -> tuple[Model, Bits]:
    """`model` at the highest of `candidates` that keeps to `rate`, and the rows that alarm there.

    Neighbouring rows of a time series are alike, so rows are held out in runs. A run is no longer
    than the alarms allowed, so that no single one can set the threshold.
    """
    rows = len(patterns)
    run = max(1, floor(min(rate, Fraction(1, 100)) * rows))
    needed = ceil(_ENOUGH_ALARMS / rate / Fraction(rows, _FOLDS))
    folds = list(islice(_folds(model, patterns, schedule, run), min(needed, _FOLDS)))
    held_out = sum(int(held.sum()) for _, held in folds)

    def alarms(vigilance: Fraction) -> Bits:
        raised = np.zeros(rows, np.bool_)
        for network, held in folds:
            network.configure(replace(model.rule, vigilance=vigilance))
            raised[held] = network.predict(patterns[held])["status"] != Status.MATCHED
        return raised

    vigilance = highest(candidates, lambda rho: int(alarms(rho).sum()) <= rate * held_out)
    raised = alarms(vigilance := vigilance or candidates[0])
    calibration = Calibration(rate, held_out, int(raised.sum()), model.rule.vigilance)
    rule = replace(model.rule, vigilance=vigilance)
    return replace(model, rule=rule, calibration=calibration), raised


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
