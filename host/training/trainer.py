"""Learning and predicting, written once for every back end."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from art1.golden.backend import Backend
from art1.golden.bits import Bits
from art1.golden.operations import RESULT, Results, Status, count_changes
from art1.golden.parameters import Rule
from art1.host.model import Model
from art1.host.system.progress import progress

if TYPE_CHECKING:
    from art1.sim.simulation import Simulation

__all__ = ["Epoch", "Runner", "Schedule", "Training"]

_BLOCK = 8192  # patterns between reports of progress


@dataclass(frozen=True)
class Schedule:
    epochs: int | None = None  # None: until an epoch changes nothing
    shuffle: int | None = None  # seeds one order, which every epoch keeps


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


@dataclass(frozen=True)
class Runner:
    """Drives `backend`, which holds `model`. `simulation` is the simulator behind it, if any."""

    backend: Backend
    model: Model
    description: str = "the golden model"
    simulation: "Simulation | None" = None
    shows_progress: bool = False

    def train(self, patterns: Bits, schedule: Schedule, task: str = "epoch") -> Training:
        restore = slice(None)
        if schedule.shuffle is not None:
            order = np.random.default_rng(schedule.shuffle).permutation(len(patterns))
            patterns, restore = patterns[order], np.argsort(order)
        epochs = []
        for number in count(1) if schedule.epochs is None else range(1, schedule.epochs + 1):
            results = self._present(f"{task} {number}", patterns, True, self.model.refine)
            epochs.append(
                Epoch(
                    labels=results["category"][restore].copy(),
                    statuses=results["status"][restore].copy(),
                    changes=count_changes(results),
                    births=np.flatnonzero(results["status"] == Status.NEW),
                    cycles=self.simulation.cycles if self.simulation else None,
                )
            )
            if schedule.epochs is None and not epochs[-1].changes:
                break
        return Training(replace(self.model, prototypes=self.backend.read_prototypes()), epochs)

    def predict(self, patterns: Bits) -> Results:
        return self._present("labelling", patterns, False, False)

    def familiarity(self, patterns: Bits) -> NDArray[np.float64]:
        """The best score of any category: that of the winner at the lowest vigilance."""
        rule = self.model.rule
        lowest = Fraction(1, self.backend.inputs)
        self.backend.configure(Rule(lowest, rule.L, rule.uncommitted, rule.categories))
        results = self._present("scoring", patterns, False, False)
        self.backend.configure(rule)
        return results["overlap"] / (float(rule.L - 1) + results["prototype_size"])

    def _present(self, task: str, patterns: Bits, commit: bool, refine: bool) -> Results:
        with progress(task if self.shows_progress else None, len(patterns)) as report:
            if self.simulation:  # in one piece, or the pipeline would drain and count more cycles
                self.simulation.progress = report
                try:
                    return self.backend.present(patterns, commit=commit, refine=refine)
                finally:
                    self.simulation.progress = None
            results = np.empty(len(patterns), RESULT)
            for start in range(0, len(patterns), _BLOCK):
                block = slice(start, start + _BLOCK)
                results[block] = self.backend.present(patterns[block], commit=commit, refine=refine)
                report(min(block.stop, len(patterns)))
            return results
