"""A model's answers about rows, for `predict`, `stream` and the estimators."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import ceil

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.network import Network
from art1.golden.operations import (
    NO_CLASS,
    Nearest,
    Present,
    Presentation,
    Results,
    Status,
    familiarity,
)
from art1.host.data.reader import Dataset
from art1.host.model import Job, Model
from art1.host.training.class_names import index_classes
from art1.host.training.trainer import Runner

__all__ = ["Learner", "Prediction", "predict"]

_CHANGES = Status.NEW, Status.LEARNED, Status.REPLACED
_RECOGNISED = Status.MATCHED, Status.LEARNED


@dataclass(frozen=True, eq=False)
class Prediction:
    """Two results for each row of `data`. A row that is outside resembles no category."""

    model: Model
    data: Dataset
    presented: Results  # at the model's vigilance
    nearest: Results
    prototypes: Bits  # for each row, `nearest_rows` says which of these its nearest category had
    nearest_rows: NDArray[np.integer]

    @cached_property
    def labels(self) -> NDArray[np.int32]:
        return np.where(self.data.is_outside, -1, self.presented["category"])

    @cached_property
    def statuses(self) -> NDArray[np.uint8]:
        return np.where(self.data.is_outside, np.uint8(Status.NO_MATCH), self.presented["status"])

    @cached_property
    def familiarity(self) -> NDArray[np.float64]:
        return np.where(self.data.is_outside, 0.0, familiarity(self.nearest))

    @cached_property
    def novel(self) -> Bits:
        return ~np.isin(self.statuses, _RECOGNISED)

    @cached_property
    def predicted(self) -> list[str | None]:
        """The class of each row's nearest category, where it has both."""
        return np.array([*self.model.class_names, None], object)[self.nearest["class_"]].tolist()

    @cached_property
    def accuracy(self) -> float | None:
        """A classifier's, over the rows that have a class."""
        if self.model.job is not Job.CLASSIFY or self.data.classes is None:
            return None
        _, truth = index_classes(self.model, self.data.classes)
        correct = (self.nearest["class_"] == truth)[truth != NO_CLASS]
        return float(correct.mean()) if len(correct) else None

    @cached_property
    def differs(self) -> dict[int, list[str]]:
        """For each novel row, the columns that differ from its nearest prototype, most first."""
        if not len(rows := np.flatnonzero(self.novel)):
            return {}
        # Index -1, for a row that overlaps no category, finds the prototype of zeros.
        prototypes = np.pad(self.prototypes, [(0, 1), (0, 0)])[self.nearest_rows[rows]]
        unequal = np.ascontiguousarray((self.data.patterns[rows] != prototypes).T)
        names, bits = zip(*self.model.encoding.columns, strict=True)
        counts = np.stack([unequal[own].sum(axis=0, dtype=np.int16) for own in bits], axis=1)
        ranked = np.array(names, object)[np.argsort(-counts, axis=1, kind="stable")].tolist()
        lengths = np.count_nonzero(counts, axis=1).tolist()
        found = {row: own[:n] for row, own, n in zip(rows.tolist(), ranked, lengths, strict=True)}
        for row, columns in self.data.outside.items():  # whose bits cannot show how far they are
            found[row] = list(dict.fromkeys(columns + found[row]))
        return found


def predict(runner: Runner, data: Dataset) -> Prediction:
    """A nearest category that passes vigilance is the winner, so only the rest are presented."""
    model, nearest = runner.model, runner.run("finding the nearest", [Nearest(data.patterns)])
    sizes, size_of_row = np.unique(nearest["input_size"], return_inverse=True)
    least_overlaps = np.array([ceil(model.rule.vigilance * size) for size in sizes.tolist()])
    presented, rest = nearest.copy(), nearest["overlap"] < least_overlaps[size_of_row]
    presented[rest] = runner.run("labelling", [Present(data.patterns[rest], False, False)])
    return Prediction(model, data, presented, nearest, model.prototypes, nearest["category"])


class Learner:
    """Answers each row from the network as it stands just before the row, and then learns it.

    So the answers do not depend on how the rows are batched. A copy of the network on the golden
    model finds the rows that will change it, and the back end gets whole runs of rows between them.
    A row that is outside is not learned, nor is one without a class by a classifier.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner, model = runner, runner.model
        self._copy = Network(model.encoding.width, model.rule, runner.backend.capacity)
        self._copy.write_state(model.state)

    def answer(self, data: Dataset) -> Prediction:
        runner, learned, classes = self._runner, ~data.is_outside, None
        if runner.model.job is Job.CLASSIFY:
            if data.classes is None:
                raise InputError(f"{data.name}: a classifier learns only rows with their class")
            runner.model, classes = index_classes(runner.model, data.classes)
            learned &= classes != NO_CLASS
        whole = Present(data.patterns, True, runner.model.refine, classes)
        before = self._copy.read_prototypes()
        foreseen = self._copy.present(
            data.patterns[learned], refine=whole.refine, classes=whole.select(learned).classes
        )
        changing = np.flatnonzero(learned)[np.isin(foreseen["status"], _CHANGES)]
        ends = np.union1d(changing + 1, np.flatnonzero(np.diff(learned)) + 1)
        runs = [slice(*pair) for pair in pairwise(np.union1d(ends, [0, len(learned)]).tolist())]
        requests: list[Presentation] = []
        for run in runs:
            rows = data.patterns[run]
            present = whole.select(run) if learned[run.start] else Present(rows, False, False)
            requests += Nearest(rows), present
        results = runner.run("learning", requests)
        is_nearest = np.repeat(
            np.tile([True, False], len(runs)), [len(r.patterns) for r in requests]
        )
        presented, nearest = results[~is_nearest], results[is_nearest]
        history = _history(before, data.patterns, presented, nearest, changing)
        return Prediction(runner.model, data, presented, nearest, *history)


def _history(
    before: Bits, patterns: Bits, presented: Results, nearest: Results, changing: NDArray[np.intp]
) -> tuple[Bits, NDArray[np.intp]]:
    """Every prototype that the network has held, and the one that was each row's nearest."""
    prototypes = np.vstack([before, patterns[changing]])
    latest, rows, start = np.r_[: len(prototypes), -1], np.empty(len(patterns), np.intp), 0
    for place, row in enumerate(changing.tolist(), len(before)):
        rows[start : row + 1] = latest[nearest["category"][start : row + 1]]
        category, start = presented["category"][row], row + 1
        if presented["status"][row] == Status.LEARNED:
            prototypes[place] &= prototypes[latest[category]]
        latest[category] = place
    rows[start:] = latest[nearest["category"][start:]]
    return prototypes, rows
