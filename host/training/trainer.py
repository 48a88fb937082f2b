"""Learning, written once for every back end."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

from art1.golden.backend import Backend
from art1.golden.bits import Bits
from art1.golden.operations import (
    RESULT,
    Classes,
    Present,
    Presentation,
    Results,
    Status,
    count_changes,
)
from art1.golden.parameters import Rule
from art1.host.model import Model
from art1.host.system.progress import progress

if TYPE_CHECKING:
    from art1.boards.client.link_backend import LinkBackend
    from art1.sim.simulation import Simulation

__all__ = ["Epoch", "Runner", "Schedule", "Training"]

_BLOCK = 8192  # patterns between reports of progress


@dataclass(frozen=True, eq=False)
class Schedule:
    """How a set of patterns is learned."""

    epochs: int | None = None  # None: until an epoch changes nothing, or one with replacement
    shuffle: int | None = None  # seeds one order, which every epoch keeps
    classes: Classes | None = None  # each pattern's, to be taught with it
    left_out: Bits | None = None  # patterns that are only labelled, at the end of each epoch
    vigilance: Fraction | None = None  # to learn at, where the model's own is an alarm threshold

    def epoch_numbers(self, rule: Rule) -> Iterable[int]:
        if self.epochs is None:
            return [1] if rule.replace else count(1)
        return range(1, self.epochs + 1)

    def order(self, rows: int) -> NDArray[np.intp]:
        if self.shuffle is None:
            order = np.arange(rows)
        else:
            order = np.random.default_rng(self.shuffle).permutation(rows)
        if self.left_out is None:
            return order
        return order[np.argsort(self.left_out[order], kind="stable")]

    def requests(self, patterns: Bits, refine: bool) -> tuple[Present, Present]:
        """One epoch, in `order`: the patterns that are learned, and those that are left out."""
        whole = Present(patterns, True, refine, self.classes)
        if self.shuffle is not None or self.left_out is not None:
            order = self.order(len(patterns))
            classes = None if self.classes is None else self.classes[order]
            whole = Present(patterns[order], True, refine, classes)
        learned = len(patterns) - (0 if self.left_out is None else int(self.left_out.sum()))
        rest = replace(whole.select(slice(learned, None)), commit=False, refine=False)
        return whole.select(slice(learned)), rest


@dataclass(frozen=True, eq=False)
class Epoch:
    """Labels and statuses are in the data's order, however it was presented."""

    labels: NDArray[np.int32]
    statuses: NDArray[np.uint8]
    changes: int
    births: NDArray[np.intp]  # how many patterns were presented before each NEW
    cycles: int | None

    def count(self, status: Status) -> int:
        return int(np.count_nonzero(self.statuses == status))


@dataclass(frozen=True, eq=False)
class Training:
    model: Model
    epochs: list[Epoch]

    @property
    def labels(self) -> NDArray[np.int32]:
        """Those of the last epoch."""
        return self.epochs[-1].labels if self.epochs else np.zeros(0, np.int32)

    @property
    def sizes(self) -> NDArray[np.intp]:
        """Each category's members in the last epoch."""
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.model.prototypes))

    @property
    def settled(self) -> bool:
        return bool(self.epochs) and not self.epochs[-1].changes


@dataclass
class Runner:
    """Drives `backend`, which starts with `model`. `simulation` or `board` is behind it."""

    backend: Backend
    model: Model
    description: str = "the golden model"
    simulation: Simulation | None = None
    shows_progress: bool = False
    on_read: Callable[[Model], object] | None = None  # told of each model that is read back
    board: LinkBackend | None = None

    def train(self, patterns: Bits, schedule: Schedule, task: str = "epoch") -> Training:
        rule = self.model.rule
        requests = schedule.requests(patterns, self.model.refine)
        restore = np.argsort(schedule.order(len(patterns)), kind="stable")
        if schedule.vigilance:
            self.backend.configure(replace(rule, vigilance=schedule.vigilance))
        epochs = []
        for number in schedule.epoch_numbers(rule):
            results = self.run(f"{task} {number}", requests)
            epochs.append(
                Epoch(
                    labels=results["category"][restore],
                    statuses=results["status"][restore],
                    changes=count_changes(results),
                    births=np.flatnonzero(results["status"] == Status.NEW),
                    cycles=self.simulation.cycles if self.simulation else None,
                )
            )
            if schedule.epochs is None and not epochs[-1].changes:
                break
        if schedule.vigilance:
            self.backend.configure(rule)
        return Training(self.current(), epochs)

    def current(self) -> Model:
        """The model as the back end holds it now."""
        model = replace(self.model, state=self.backend.read_state())
        if self.on_read:
            self.on_read(model)
        return model

    def run(self, task: str, requests: Sequence[Presentation]) -> Results:
        """The results of all `requests`, one after another."""
        requests = [request for request in requests if len(request.patterns)]
        results = np.empty(sum(len(request.patterns) for request in requests), RESULT)
        if not requests:
            return results
        with progress(task if self.shows_progress else None, len(results)) as report:
            if device := self.simulation or self.board:  # in one piece, or a pipeline would drain
                device.progress = report
                try:
                    return np.concatenate(cast(list[Results], self.backend.execute(requests)))
                finally:
                    device.progress = None
            done = 0
            for request in requests:
                for start in range(0, len(request.patterns), _BLOCK):
                    block = request.select(slice(start, start + _BLOCK))
                    rows = slice(done, done := done + len(block.patterns))
                    [results[rows]] = self.backend.execute([block])
                    report(done)
            return results
