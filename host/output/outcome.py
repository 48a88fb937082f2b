"""All that there is to say about a training run, for the summary, the JSON and the report."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from art1.golden.bits import to_strings
from art1.golden.operations import Status
from art1.golden.parameters import Uncommitted
from art1.host.data.reader import Dataset
from art1.host.output.agreement import Agreement, agreement
from art1.host.training.trainer import Training

__all__ = ["Outcome", "counted"]

_LEARNING_STATUSES = Status.NEW, Status.LEARNED, Status.MATCHED, Status.FULL, Status.EMPTY
_LEAST_ADVISED_ROWS = 10


def counted(number: int, one: str, several: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


@dataclass(frozen=True, eq=False)
class Outcome:
    data: Dataset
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
        table = [["epoch", *(status.name for status in _LEARNING_STATUSES)]]
        table[0] += ["cycles", "cycles per pattern"] * timed
        for number, epoch in enumerate(epochs, 1):
            table.append([str(number), *(f"{epoch.count(s):,}" for s in _LEARNING_STATUSES)])
            if epoch.cycles:
                table[-1] += [f"{epoch.cycles:,}", f"{epoch.cycles / patterns:.2f}"]
        return table

    @cached_property
    def advice(self) -> list[str]:
        if not self.training.epochs:
            return []
        last, sizes, advice = self.training.epochs[-1], self.training.sizes, []
        if full := last.count(Status.FULL) or max(
            e.count(Status.FULL) for e in self.training.epochs
        ):
            advice.append(
                f"{counted(full, 'pattern')} refused as FULL in an epoch, with all "
                f"{self.categories:,} categories in use: raise --categories (on a board, build a "
                "larger core), lower --vigilance, or for noisy data try --no-refine."
            )
        if empty := last.count(Status.EMPTY):
            advice.append(
                f"{counted(empty, 'pattern')} with no bit on, and so no category (EMPTY): "
                "--complement makes zeros count."
            )
        if self.wanted_categories is not None and self.wanted_categories != self.categories:
            # Under the other rules the uncommitted category wins some patterns at any vigilance.
            is_last = self.training.model.rule.uncommitted is Uncommitted.LAST
            may_go_lower = self.categories > self.wanted_categories and not is_last
            advice.append(
                f"No vigilance that was tried gives {self.wanted_categories:,} categories: this is "
                f"the nearest. Try another --shuffle{', or --uncommitted last' * may_go_lower}."
            )
        if self.wanted_categories is None and sizes.sum() >= _LEAST_ADVISED_ROWS:
            if self.categories == 1 and not full:
                advice.append("All is one category: raise --vigilance, or use --target-categories.")
            elif 2 * np.count_nonzero(sizes == 1) > np.count_nonzero(sizes):
                advice.append(
                    "Most categories are singletons: lower --vigilance, or use --target-categories."
                )
        return advice

    def as_json(self) -> dict[str, Any]:
        rule, epochs = self.training.model.rule, []
        for number, epoch in enumerate(self.training.epochs):
            statuses = {status.name: epoch.count(status) for status in _LEARNING_STATUSES}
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
            "vigilance": str(rule.vigilance),
            "categories": self.categories,
            "settled": self.training.settled,
            "epochs": epochs,
            "prototypes": to_strings(self.training.model.prototypes),
            "sizes": self.training.sizes.tolist(),
            "columns": [*self.data.encoding.describe(), *self.data.left_out],
            "warnings": self.data.warnings,
            "advice": self.advice,
        }
        if self.checked:
            document["mismatches"] = 0
        return document | (self.agreement.as_json() if self.agreement else {})
