"""The three jobs' defaults, and the choices that are made from the data before a run."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.operations import NO_CLASS, Classes
from art1.golden.parameters import Rule, Uncommitted
from art1.host.data.cells import printable
from art1.host.data.encoding import Encoding
from art1.host.model import Calibration, Job, Model
from art1.host.training.backends import golden_runner
from art1.host.training.held_out import calibrate, lone_values
from art1.host.training.trainer import Schedule
from art1.host.training.vigilance_search import (
    distinct_vigilances,
    highest_that_fits,
    nearest_count,
    try_vigilance,
)

__all__ = [
    "FALSE_ALARMS",
    "Plan",
    "new_model",
    "plan_classifier",
    "plan_clusters",
    "plan_detector",
    "reading_defaults",
]

FALSE_ALARMS = Fraction(1, 100)
_LEVELS = 8
_WIDTH = 128  # the bits of most presets, which a narrow table fills with more levels
_MARGIN = 1 / 6  # one of the eight steps at each end is for numbers beyond those seen
_WORN = 0.5  # prototypes are worn if they keep less than this share of their members' ones
_TOLERATED_MISS = 0.25  # of a wanted count, for prototypes that are not worn
_MOST_TAUGHT = 50_000  # rows, where no vigilance fits
_TRIAL_VIGILANCES = [Fraction(percent, 100) for percent in (50, 60, 70, 80, 85, 90, 95)]


@dataclass(frozen=True, eq=False)
class Plan:
    """A run that any back end can make. The notes tell the user what was chosen."""

    model: Model
    schedule: Schedule
    notes: list[str] = field(default_factory=list)


def reading_defaults(job: Job) -> dict[str, Any]:
    """Fields of `ReadSettings`."""
    if job is Job.CLUSTER:
        return {}
    margin = _MARGIN if job is Job.DETECT else 0
    defaults = {"levels": _LEVELS, "width": _WIDTH, "margin": margin, "complement": True}
    return {f"default_{name}": value for name, value in defaults.items()}


def new_model(job: Job, encoding: Encoding) -> Model:
    rule = Rule() if job is Job.CLUSTER else Rule(uncommitted=Uncommitted.LAST)
    return replace(Model.untrained(rule, job is not Job.DETECT, encoding), job=job)


def plan_clusters(
    plan: Plan, patterns: Bits, wanted: int, *, may_use_last: bool, may_stop_refining: bool
) -> Plan:
    """With about `wanted` categories. Refining to few categories can leave almost no bits."""
    model, trials = plan.model, []
    refines = [model.refine, *[False] * may_stop_refining]
    rules = [model.rule, *[replace(model.rule, uncommitted=Uncommitted.LAST)] * may_use_last]
    for refine, rule in product(refines, rules):
        start = replace(model, rule=rule, refine=refine)
        training = nearest_count(start, patterns, plan.schedule, wanted)
        labels, prototypes = training.labels, training.model.prototypes
        kept = np.count_nonzero(prototypes, axis=1)[labels[labels >= 0]].sum()
        is_worn = bool(kept < _WORN * np.count_nonzero(patterns[labels >= 0]))
        miss = abs(len(prototypes) - wanted)
        chosen = start.with_rule(replace(rule, vigilance=training.model.rule.vigilance))
        trials.append(((miss > _TOLERATED_MISS * wanted and miss, is_worn, miss), chosen))
        if not miss and not is_worn:
            break
    (_, was_worn, _), chosen = trials[0][0], min(trials, key=lambda trial: trial[0])[1]
    options = [f"--vigilance {float(chosen.rule.vigilance):g}"]
    options += ["--uncommitted last"] * (chosen.rule.uncommitted != model.rule.uncommitted)
    options += ["--no-refine"] * (chosen.refine != model.refine)
    why = ": refining left prototypes with under half of their members' bits"
    note = f"Chose {' '.join(options)}{why * (was_worn and chosen.refine != model.refine)}."
    return Plan(chosen, plan.schedule, [note])


def plan_classifier(plan: Plan, patterns: Bits, classes: Classes, room: int | None) -> Plan:
    """With a `room`, the vigilance is chosen to fill it. Without, the model's own is used."""
    model, left_out, notes = plan.model, classes == NO_CLASS, []
    if left_out.any():
        notes.append(f"Rows with no class were not learned ({left_out.sum():,}).")
    if room and (outvoted := _outvoted(patterns, classes) & ~left_out).any():
        left_out = left_out | outvoted
        notes.append(
            f"Rows whose very pattern more often has another class were not learned "
            f"({outvoted.sum():,})."
        )
    schedule = replace(plan.schedule, classes=classes, left_out=left_out if notes else None)
    if room is None:
        return Plan(model, schedule, notes)
    trial = replace(schedule, epochs=schedule.epochs or None)
    if vigilance := highest_that_fits(model, patterns, trial, room, distinct_vigilances(patterns)):
        model = model.with_rule(replace(model.rule, vigilance=vigilance))
        return Plan(model, schedule, [_filled(vigilance, room), *notes])
    return _plan_overflowing(Plan(model, schedule, notes), patterns, classes, room)


def _plan_overflowing(plan: Plan, patterns: Bits, classes: Classes, room: int) -> Plan:
    """The most accurate of a few single passes. A full network can only wear, so they are short.

    The order is random, or data that is sorted by class would lose its later classes.
    """
    schedule, rows = plan.schedule, len(patterns)
    epochs = 1 if schedule.epochs is None else schedule.epochs
    schedule = replace(schedule, epochs=epochs, shuffle=schedule.shuffle or 0)
    left_out = np.zeros(rows, np.bool_) if schedule.left_out is None else schedule.left_out.copy()
    taught, spare = np.split(schedule.order(rows)[: rows - left_out.sum()], [_MOST_TAUGHT])
    left_out[spare] = True
    patterns, trial = patterns[taught], Schedule(epochs or 1, classes=classes[taught])

    def correct(vigilance: Fraction) -> int:
        learned = try_vigilance(plan.model, patterns, trial, vigilance, room).model
        return int(
            (golden_runner(learned).backend.nearest(patterns)["class_"] == trial.classes).sum()
        )

    vigilance = max(_TRIAL_VIGILANCES, key=correct)
    note = (
        f"No vigilance fits in {room:,} categories. Chose {float(vigilance):g}, the most accurate "
        f"that was tried, and learned {len(taught):,} rows in a random order."
    )
    model = plan.model.with_rule(replace(plan.model.rule, vigilance=vigilance, categories=room))
    schedule = replace(schedule, left_out=left_out if left_out.any() else None)
    return Plan(model, schedule, [note, *plan.notes])


def plan_detector(plan: Plan, patterns: Bits, room: int | None, rate: Fraction | None) -> Plan:
    """With a `room`, the vigilance to learn at is chosen to fill it.

    With a `rate` of false alarms, the model's own vigilance is then set from rows held out.
    Without, it stays, and those rows only measure it.
    """
    if len(patterns) < 2:
        raise InputError("a detector needs at least 2 rows, since it holds some out")
    model, candidates = plan.model, distinct_vigilances(patterns)
    # Without refining, a second epoch can add nothing unless an uncommitted category can win.
    is_static = not model.refine and model.rule.uncommitted is Uncommitted.LAST
    trial = replace(plan.schedule, epochs=1 if is_static else plan.schedule.epochs or None)

    def fitted(model: Model, schedule: Schedule, most: Fraction) -> Model:
        if room is None:
            return model
        lower = [rho for rho in candidates if rho <= most]
        if vigilance := highest_that_fits(model, patterns, schedule, room, lower):
            return model.with_rule(replace(model.rule, vigilance=vigilance))
        raise InputError(
            f"the rows have too little in common to fit in {room:,} categories at any vigilance: "
            "raise --categories, or give --vigilance"
        )

    model = fitted(model, trial, Fraction(1))
    thresholds, asked = candidates if rate else [model.rule.vigilance], rate or FALSE_ALARMS
    outside = np.count_nonzero(lone := lone_values(model, patterns), axis=1) > 0
    threshold, held_out, unmatched = calibrate(model, patterns, trial, asked, thresholds, outside)
    left_out, notes = None, []
    if rate and 0 < unmatched.sum() <= rate * len(patterns):
        left_out = unmatched
        model = fitted(model, replace(trial, left_out=left_out), model.rule.vigilance)
        notes.append(f"Rows that matched no other rows were not learned ({left_out.sum():,}).")
    if outside.mean() > asked / 2:
        column, _ = model.encoding.columns[lone.sum(axis=0).argmax()]
        notes.append(
            f"{outside.mean():.1%} of the rows have a value that no other row has, most often in "
            f"{printable(column)}. An unseen value is always flagged: --ignore leaves a column out."
        )
    learning, alarms = model.rule.vigilance, int((unmatched | outside)[held_out].sum())
    calibration = Calibration(rate, int(held_out.sum()), alarms, learning)
    return Plan(
        replace(model, rule=replace(model.rule, vigilance=threshold), calibration=calibration),
        replace(plan.schedule, left_out=left_out, vigilance=learning),
        [_filled(learning, room), *notes] if room else notes,
    )


def _filled(vigilance: Fraction, room: int) -> str:
    return (
        f"Learned at vigilance {float(vigilance):g}, the highest that fits in {room:,} categories."
    )


def _outvoted(patterns: Bits, classes: Classes) -> Bits:
    """Equal patterns can have one class only, and left alone the first of them would decide."""
    packed = np.ascontiguousarray(np.packbits(patterns, axis=1))
    _, groups = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
    pairs = groups * (classes.max() + 2) + classes + 1
    _, pairs, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    votes, most = counts[pairs] * (classes != NO_CLASS), np.zeros(len(groups), np.intp)
    np.maximum.at(most, groups, votes)
    return votes < most[groups]
