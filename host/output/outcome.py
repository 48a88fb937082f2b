"""All that there is to say about a training run, for the summary, the JSON and the report."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from art1.golden.bits import to_strings
from art1.golden.operations import Status
from art1.golden.parameters import MAX_CATEGORIES, Uncommitted
from art1.host.data.cells import quoted
from art1.host.data.reader import Dataset
from art1.host.model import Job, Model
from art1.host.output.agreement import Agreement, agreement
from art1.host.output.members import Members, group_members
from art1.host.training.held_out import held_out_classes
from art1.host.training.recipes import Plan
from art1.host.training.trainer import Training

__all__ = ["Outcome", "counted", "describe_calibration"]

_LEARNING_STATUSES = Status.NEW, Status.LEARNED, Status.MATCHED, Status.FULL, Status.EMPTY
_LEAST_ADVISED_ROWS = 10


def counted(number: int, one: str, several: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def describe_calibration(model: Model) -> list[str]:
    if not (calibration := model.calibration):
        return []
    supported, asked = calibration.supported_rate, calibration.false_alarms
    lines = [
        f"Alarm: NO_MATCH at vigilance {float(model.rule.vigilance):g}. "
        f"It flagged {calibration.alarms:,} of {counted(calibration.held_out, 'row')} held out, "
        f"which supports a false-alarm rate of {100 * supported:.3g}%."
    ]
    if asked and calibration.held_out + 1 < 1 / asked:
        lines.append(f"To support {100 * float(asked):g}% takes {ceil(1 / asked) - 1:,} rows.")
    return lines


@dataclass(frozen=True, eq=False)
class Outcome:
    data: Dataset
    plan: Plan
    training: Training
    ran_on: str
    checked: bool = False  # against the golden model; a mismatch ends a run before there is this
    stalled_cycles: list[int | None] | None = None  # of a second run, with stalls
    wanted_categories: int | None = None

    @property
    def categories(self) -> int:
        return len(self.training.model.prototypes)

    @cached_property
    def agreement(self) -> Agreement | None:
        if self.data.classes is None or not self.training.epochs:
            return None
        return agreement(self.training.labels, self.data.classes)

    @cached_property
    def members(self) -> list[Members]:
        return group_members(self.data.patterns, self.training.labels, self.categories)

    @cached_property
    def predicted(self) -> list[str | None] | None:
        """A classifier's class for each row, from a network that learned 3/4 of the other rows."""
        model = self.plan.model
        if model.job is not Job.CLASSIFY or not self.training.epochs:
            return None
        classes = held_out_classes(model, self.data.patterns, self.plan.schedule)
        return np.array([*model.class_names, None], object)[classes].tolist()

    @property
    def statuses(self) -> list[Status]:
        """All that this run could give."""
        model, schedule = self.plan.model, self.plan.schedule
        optional = {
            Status.REPLACED: model.rule.replace,
            Status.CONFLICT: schedule.classes is not None,
            Status.NO_MATCH: schedule.left_out is not None,
        }
        return [*_LEARNING_STATUSES, *(status for status, may in optional.items() if may)]

    @property
    def notes(self) -> list[str]:
        """What was chosen for the user."""
        return [*self.plan.notes, *describe_calibration(self.training.model)]

    @property
    def largest_first(self) -> list[int]:
        return np.argsort(-self.training.sizes, kind="stable").tolist()

    @property
    def headline(self) -> str:
        state = "settled" if self.training.settled else "not yet settled"
        epochs = counted(len(self.training.epochs), "epoch")
        return f"{counted(self.categories, 'category', 'categories')}, {state} after {epochs}"

    @property
    def verdict(self) -> str | None:
        if not self.checked:
            return None
        results = counted(len(self.training.epochs) * len(self.data.patterns), "result")
        stalls = ", with and without stalls" if self.stalled_cycles else ""
        return (
            f"0 mismatches: {results} and {counted(self.categories, 'prototype')} "
            f"equal the golden model's{stalls}"
        )

    @property
    def epoch_table(self) -> list[list[str]]:
        """A heading, then a row for each epoch."""
        epochs, patterns = self.training.epochs, len(self.data.patterns)
        timed = any(epoch.cycles for epoch in epochs)
        table = [["epoch", *(status.name for status in self.statuses)]]
        table[0] += ["cycles", "cycles per pattern"] * timed
        for number, epoch in enumerate(epochs, 1):
            table.append([str(number), *(f"{epoch.count(s):,}" for s in self.statuses)])
            if epoch.cycles:
                table[-1] += [f"{epoch.cycles:,}", f"{epoch.cycles / patterns:.2f}"]
        return table

    @cached_property
    def advice(self) -> list[str]:
        if not self.training.epochs:
            return []
        last, sizes, advice = self.training.epochs[-1], self.training.sizes, []
        model = self.training.model
        if full := last.count(Status.FULL) or max(
            e.count(Status.FULL) for e in self.training.epochs
        ):
            remedies = ["raise --categories (on a board, build a larger core)"]
            remedies *= self.categories < MAX_CATEGORIES
            if model.job is Job.CLUSTER or not remedies:
                remedies += "lower --vigilance", "add --replace", "for noisy data try --no-refine"
            advice.append(
                f"{counted(full, 'pattern')} refused as FULL in an epoch, with all "
                f"{self.categories:,} categories in use: {', or '.join(remedies)}."
            )
        if lost := sorted(set(model.class_names) - set(model.category_classes)):
            advice.append(
                f"{counted(len(lost), 'class', 'classes')} with no category can never be "
                f"predicted, such as {quoted(lost[0])}."
            )
        if self.plan.schedule.left_out is None and (conflicts := last.count(Status.CONFLICT)):
            advice.append(
                f"{counted(conflicts, 'pattern')} could not be told from a category of another "
                "class (CONFLICT): check the labels, or use more --levels or columns."
            )
        if empty := last.count(Status.EMPTY):
            advice.append(
                f"{counted(empty, 'pattern')} with no bit on, and so no category (EMPTY): "
                "--complement makes zeros count."
            )
        if self.wanted_categories is not None and self.wanted_categories != self.categories:
            # Under the other rules the uncommitted category wins some patterns at any vigilance.
            is_last = model.rule.uncommitted is Uncommitted.LAST
            may_go_lower = self.categories > self.wanted_categories and not is_last
            advice.append(
                f"No vigilance that was tried gives {self.wanted_categories:,} categories: this is "
                f"the nearest. Try another --shuffle{', or --uncommitted last' * may_go_lower}."
            )
        is_free = self.wanted_categories is None and model.job is Job.CLUSTER
        if is_free and sizes.sum() >= _LEAST_ADVISED_ROWS:
            if self.categories == 1 and not full:
                advice.append("All is one category: raise --vigilance, or use --target-categories.")
            elif 2 * np.count_nonzero(sizes == 1) > np.count_nonzero(sizes):
                advice.append(
                    "Most categories are singletons: lower --vigilance, or use --target-categories."
                )
        return advice

    def as_json(self) -> dict[str, Any]:
        model, epochs = self.training.model, []
        for number, epoch in enumerate(self.training.epochs):
            statuses = {status.name: epoch.count(status) for status in self.statuses}
            epochs.append(
                {"labels": epoch.labels.tolist(), "changes": epoch.changes, "statuses": statuses}
            )
            if self.checked or epoch.cycles:
                epochs[-1]["cycles"] = epoch.cycles
            if self.stalled_cycles:
                epochs[-1]["stalled_cycles"] = self.stalled_cycles[number]
        document = {
            "patterns": len(self.data.patterns),
            "bits": self.data.encoding.width,
            "ran_on": self.ran_on,
            "vigilance": str(model.rule.vigilance),
            "uncommitted": model.rule.uncommitted.value,
            "refine": model.refine,
            "categories": self.categories,
            "settled": self.training.settled,
            "epochs": epochs,
            "prototypes": to_strings(model.prototypes),
            "sizes": self.training.sizes.tolist(),
            "representatives": [members.representative for members in self.members],
            "columns": [*self.data.encoding.describe(), *self.data.left_out],
            "warnings": self.data.warnings,
            "notes": self.notes,
            "advice": self.advice,
        }
        if model.job is Job.CLASSIFY:
            document["classes"] = model.category_classes
        if model.calibration:
            document["calibration"] = model.calibration.as_json()
        if self.checked:
            document["mismatches"] = 0
        return document | (self.agreement.as_json() if self.agreement else {})
