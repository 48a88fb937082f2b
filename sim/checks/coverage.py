"""Functional coverage: the situations that a run put the pipelined core in.

Each point is judged from the requests, their answers and the count of requests that the core held,
so it does not depend on a signal inside the core.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import cast

import numpy as np
from numpy.typing import NDArray

from art1.golden.operations import (
    NO_CLASS,
    Answer,
    Clear,
    Configure,
    Nearest,
    Operation,
    Presentation,
    Receipt,
    Results,
    Status,
    Write,
)
from art1.golden.parameters import Rule
from art1.golden.state import State
from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined.geometry import Geometry
from art1.sim.checks.situations import Decision, Situations
from art1.sim.lockstep.sequences import Reset

__all__ = ["UNKNOWN_RUNNER_UP", "Coverage"]

UNKNOWN_RUNNER_UP = "a rescan for an unknown runner-up"

_HAZARDS = (
    "a new category wins",
    "a refined winner wins again",
    "a refined winner loses",
    "a refined category overtakes",
    "a category changes again",
    "a change decides the nearest category",
)
_CLASS_HAZARDS = ("match tracking resets the changed category", "match tracking follows a change")
_REPLACEMENT_HAZARDS = (
    "the victim was this pattern's best",
    "a replaced category wins",
    "a replacement follows another",
    "a new mark saves the category at the hand",
)
_RECEIPTS = (
    *(
        f"{name} {status}"
        for name in ("configure", "read", "write")
        for status in ("DONE", "REFUSED")
    ),
    "clear DONE",
)
_CHANGING = Status.NEW, Status.LEARNED, Status.REPLACED


@dataclass(frozen=True, eq=False)
class _Event:
    """A decision that changed a prototype or set a mark."""

    decision: Decision
    request: int
    horizon: int  # the last request that was in the core with it
    calm: float  # requests since the change before it


class Coverage:
    """Follows a core that starts empty and under `rule`, and is never stalled."""

    def __init__(self, parameters: CoreParameters, rule: Rule) -> None:
        self._parameters, self._geometry = parameters, Geometry(parameters)
        self._situations = Situations(parameters)
        self._state, self._rule = State.empty(parameters.inputs), rule
        self._request, self._last_change = 0, -inf
        self._changes: list[_Event] = []  # that may still be in flight, the latest last
        self._marks: list[_Event] = []  # likewise
        self._earlier_rule: Rule | None = None  # if a request between two patterns changed it
        self.hits: Counter[str] = Counter()

    @property
    def points(self) -> list[str]:
        parameters, geometry = self._parameters, self._geometry
        points = [*self._situations.points, *_RECEIPTS]
        points += ["the capacity is reached in flight", "the limit is reached in flight"]
        points += ["new settings change the next answer", "a reset drops requests"]
        if geometry.recent_lanes:
            points += ["more changes in flight than recent lanes", UNKNOWN_RUNNER_UP]
            points += ["match tracking follows several changes"] * (parameters.classes > 0)
        points += ["a write moves the hand"] * parameters.replacement
        hazards = _HAZARDS + _CLASS_HAZARDS * (parameters.classes > 0)
        hazards += _REPLACEMENT_HAZARDS * parameters.replacement
        return points + [f"{name} at distance {d}" for name in hazards for d in self._distances]

    @property
    def missed(self) -> list[str]:
        return [point for point in self.points if not self.hits[point]]

    def sample(
        self,
        operations: Sequence[Operation],
        answers: Sequence[Answer],
        in_flight: NDArray[np.uint16],
    ) -> None:
        """One `execute` of a `Simulation`."""
        held, follows_pattern = iter(in_flight.tolist()), False
        for operation, answer in zip(operations, answers, strict=True):
            if isinstance(operation, Presentation):
                for row, result in enumerate(cast(Results, answer)):
                    self._pattern(self._decision(operation, row, result), next(held))
                    follows_pattern = True
            else:
                self._command(operation, cast(Receipt, answer), next(held), follows_pattern)
                follows_pattern = False

    @property
    def _distances(self) -> range:
        return range(1, self._geometry.slots)

    def _decision(self, operation: Presentation, row: int, result: np.void) -> Decision:
        status, category = Status(result["status"]), int(result["category"])
        known = self._state, self._rule, operation.patterns[row], status, category
        if isinstance(operation, Nearest):
            return Decision(*known, nearest=True)
        taught = NO_CLASS if operation.classes is None else int(operation.classes[row])
        return Decision(*known, commit=operation.commit, refine=operation.refine, taught=taught)

    def _pattern(self, decision: Decision, held: int) -> None:
        request = self._request
        self._changes = [event for event in self._changes if event.horizon >= request]
        self._marks = [event for event in self._marks if event.horizon >= request]
        self.hits.update(self._situations.of(decision))
        if self._earlier_rule and decision.best != replace(decision, rule=self._earlier_rule).best:
            self.hits["new settings change the next answer"] += 1
        if self._changes:
            self.hits.update(self._of_changes(decision))
        for mark in self._marks:
            if decision.passed[:1] == [mark.decision.category]:
                where = f"at distance {request - mark.request}"
                self.hits[f"a new mark saves the category at the hand {where}"] += 1

        event = _Event(decision, request, request + held - 1, request - self._last_change)
        if decision.status in _CHANGING:
            self._changes.append(event)
            self._last_change = request
        if _sets_a_mark(decision):
            self._marks.append(event)
        self._state, self._request, self._earlier_rule = _after(decision), request + 1, None

    def _of_changes(self, decision: Decision) -> Iterator[str]:
        """How the answer depends on the changes that the core held together with this request."""
        if len(self._changes) > self._geometry.recent_lanes:
            yield "more changes in flight than recent lanes"
        if len(self._changes) > 1 and decision.tracked:
            yield "match tracking follows several changes"
        change = self._changes[-1]
        distance, changed = self._request - change.request, change.decision
        stale = replace(decision, state=changed.state)  # as a scan before the change saw it
        yield from (f"{name} at distance {distance}" for name in _hazards(decision, stale, changed))
        if changed.status is Status.NEW and decision.status is Status.FULL:
            full = len(self._state.prototypes) == self._parameters.categories
            yield f"the {'capacity' if full else 'limit'} is reached in flight"
        # Right behind a lone change, a pattern has been scanned before that change is written.
        scanned_before = distance == 1 and change.calm > self._geometry.slots
        overtaken = stale.best == changed.category and decision.best not in (None, stale.best)
        if scanned_before and overtaken and decision.category == decision.best:
            yield UNKNOWN_RUNNER_UP

    def _command(
        self, operation: Operation, receipt: Receipt, held: int, follows_pattern: bool
    ) -> None:
        self.hits[f"{type(operation).__name__.lower()} {receipt.status.name}"] += 1
        self.hits["a reset drops requests"] += isinstance(operation, Reset) and held > 0
        self._changes, self._marks, self._earlier_rule = [], [], None
        if receipt.status is Status.REFUSED:
            return
        match operation:
            case Configure(rule):
                self._earlier_rule = self._rule if follows_pattern else None
                self._rule = rule
            case Write():
                moves = operation.at_hand and operation.category != self._state.hand
                self.hits["a write moves the hand"] += moves
                self._state = _written(self._state, operation)
            case Clear():
                self._state = State.empty(self._parameters.inputs)


def _hazards(decision: Decision, stale: Decision, changed: Decision) -> Iterator[str]:
    j, status = changed.category, decision.status
    if decision.nearest:
        if decision.best != stale.best:
            yield "a change decides the nearest category"
        return
    wins = decision.category == j and status in (Status.MATCHED, Status.LEARNED)
    led, lost = stale.best == j, stale.best == j != decision.best
    met = {
        "a category changes again": wins and status is Status.LEARNED,
        "match tracking resets the changed category": j in decision.tracked,
        "match tracking follows a change": decision.tracked and j not in decision.tracked,
    }
    met |= {
        Status.NEW: {"a new category wins": wins},
        Status.LEARNED: {
            "a refined winner wins again": led and wins,
            "a refined winner loses": lost,
            "a refined category overtakes": wins and not led,
        },
        Status.REPLACED: {
            "the victim was this pattern's best": lost,
            "a replaced category wins": wins,
            "a replacement follows another": status is Status.REPLACED,
        },
    }[changed.status]
    yield from (name for name, holds in met.items() if holds)


def _sets_a_mark(decision: Decision) -> bool:
    marks = decision.rule.replace and decision.commit
    wins = decision.status in (Status.MATCHED, Status.LEARNED)
    return marks and wins and not decision.state.marks[decision.category]


def _after(decision: Decision) -> State:
    state, j, pattern = decision.state, decision.category, decision.pattern
    if decision.status is Status.NEW:
        return _written(state, Write(j, pattern, decision.taught))
    if decision.status is Status.REPLACED:
        marks = state.marks & ~np.isin(np.arange(len(state.marks)), decision.passed)
        swept = State(state.prototypes, state.classes, marks, (j + 1) % len(marks))
        return _written(swept, Write(j, pattern, decision.taught))
    if decision.status is Status.LEARNED or _sets_a_mark(decision):
        prototype = state.prototypes[j] & (pattern | (decision.status is Status.MATCHED))
        marked = state.marks[j] or _sets_a_mark(decision)
        return _written(state, Write(j, prototype, state.classes[j], marked))
    return state


def _written(state: State, write: Write) -> State:
    j = write.category
    return State(
        np.vstack([state.prototypes[:j], write.prototype, state.prototypes[j + 1 :]]),
        [*state.classes[:j], write.class_, *state.classes[j + 1 :]],
        [*state.marks[:j], write.marked, *state.marks[j + 1 :]],
        j if write.at_hand else state.hand,
    )
