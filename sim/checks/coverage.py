"""Functional coverage: the situations that a run put the pipelined core in.

docs/verification.md is the plan. Each point is judged from the requests, their answers and the
count of requests that the core held, so it does not depend on a signal inside the core.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import cast

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.operations import (
    Answer,
    Clear,
    Configure,
    Operation,
    Present,
    Receipt,
    Results,
    Status,
    Write,
)
from art1.golden.parameters import Rule, Uncommitted, simplest_choice
from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined.geometry import Geometry
from art1.sim.lockstep.sequences import Reset

__all__ = ["HAZARDS", "Coverage"]

HAZARDS = (
    "a new category wins",
    "a refined winner wins again",
    "a refined winner loses",
    "a refined category overtakes",
    "a category changes again",
)
_RECEIPTS = (
    *(
        f"{name} {status}"
        for name in ("configure", "read", "write")
        for status in ("DONE", "REFUSED")
    ),
    "clear DONE",
)


@dataclass(frozen=True, eq=False)
class _Change:
    request: int
    category: int
    before: Bits | None  # None if the category is new
    horizon: int  # the last request that was in the core with it


class Coverage:
    """Follows a core that starts empty and under `rule`, and is never stalled."""

    def __init__(self, parameters: CoreParameters, rule: Rule) -> None:
        self._geometry, self._rule = Geometry(parameters), rule
        self._n, self._capacity = parameters.inputs, parameters.categories
        self._p, self._q = simplest_choice(rule.L, self._n).as_integer_ratio()
        self._prototypes = np.zeros((0, self._n), np.bool_)
        self._request = 0
        self._changes: list[_Change] = []  # that may still be in flight, the latest last
        self._replaced_rule: Rule | None = None  # by a request between two patterns
        self.hits: Counter[str] = Counter()

    @property
    def points(self) -> list[str]:
        geometry = self._geometry
        points = [status.name for status in Status if status < Status.DONE]
        points += [*_RECEIPTS, "commit without refine", "refine without commit"]
        points += ["a tie across lanes"] * (geometry.lanes > 1)
        points += ["a tie across rows"] * (geometry.rows > 1)
        points += ["a tie across groups"] * (geometry.groups > 1)
        points += [f"the uncommitted category {verb}" for verb in ("wins", "ties", "loses")]
        points += ["vigilance met exactly", "vigilance missed by one", "the last category wins"]
        points += ["the capacity is reached in flight", "the limit is reached in flight"]
        points += ["new settings change the next answer", "a reset drops requests"]
        points += ["more changes in flight than recent lanes"] * (geometry.recent_lanes > 0)
        distances = range(1, geometry.slots)
        return points + [f"{name} at distance {d}" for name in HAZARDS for d in distances]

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
            if isinstance(operation, Present):
                for pattern, result in zip(operation.patterns, cast(Results, answer), strict=True):
                    status, category = Status(result["status"]), int(result["category"])
                    self.hits.update(self._of_decision(operation, pattern, status, category))
                    self.hits.update(self._of_hazards(pattern, status, category))
                    self._learn(pattern, status, category, next(held))
                    follows_pattern, self._replaced_rule = True, None
            else:
                self._command(operation, cast(Receipt, answer), next(held), follows_pattern)
                follows_pattern = False

    def _scores(self, prototypes: Bits, pattern: Bits, rule: Rule) -> NDArray[np.float64]:
        """Zero for a category that fails vigilance. Exact, for the golden model's reason."""
        overlaps = (prototypes & pattern).sum(axis=1)
        scores = overlaps / (self._p - self._q + self._q * prototypes.sum(axis=1))
        return np.where(overlaps >= ceil(rule.vigilance * int(pattern.sum())), scores, 0)

    def _of_decision(
        self, present: Present, pattern: Bits, status: Status, category: int
    ) -> Iterator[str]:
        yield status.name
        if status is Status.EMPTY:
            return
        rule, size = self._rule, int(pattern.sum())
        scores = self._scores(self._prototypes, pattern, rule)
        best, overlaps = scores.max(initial=0), (self._prototypes & pattern).sum(axis=1)
        if self._replaced_rule and _best(scores) != _best(
            self._scores(self._prototypes, pattern, self._replaced_rule)
        ):
            yield "new settings change the next answer"
        if best == 0:
            if ceil(rule.vigilance * size) - 1 in overlaps[overlaps > 0]:
                yield "vigilance missed by one"
            return

        has_room = len(self._prototypes) < (rule.categories or self._capacity)
        if present.commit and has_room and rule.uncommitted is not Uncommitted.LAST:
            hagan = rule.uncommitted is Uncommitted.HAGAN
            rival = size / (self._q * self._n + (self._p - self._q if hagan else self._q))
            verb = "wins" if rival > best else "ties" if rival == best else "loses"
            yield f"the uncommitted category {verb}"
        if status is Status.NEW:
            return
        if overlaps[category] == rule.vigilance * size:
            yield "vigilance met exactly"
        if category == self._capacity - 1:
            yield "the last category wins"
        if (
            present.commit != present.refine
            and overlaps[category] < self._prototypes[category].sum()
        ):
            yield "commit without refine" if present.commit else "refine without commit"
        rows, lanes = np.divmod(np.flatnonzero(scores == best), self._geometry.lanes)
        beside = lanes[rows == rows[0]]
        if len(beside) > 1:
            yield "a tie across lanes"
        if len(set(beside // self._geometry.structure.group_lanes)) > 1:
            yield "a tie across groups"
        if rows[0] != rows[-1]:
            yield "a tie across rows"

    def _of_hazards(self, pattern: Bits, status: Status, category: int) -> Iterator[str]:
        """How the answer depends on the latest change, if the core held both requests at once."""
        self._changes = [change for change in self._changes if change.horizon >= self._request]
        if not self._changes:
            return
        if len(self._changes) > self._geometry.recent_lanes:
            yield "more changes in flight than recent lanes"
        change = self._changes[-1]
        wins, where = category == change.category, f"at distance {self._request - change.request}"
        if wins and status is Status.LEARNED:
            yield f"a category changes again {where}"
        if change.before is None:
            if wins:
                yield f"a new category wins {where}"
            elif status is Status.FULL:
                full = len(self._prototypes) == self._capacity
                yield f"the {'capacity' if full else 'limit'} is reached in flight"
            return
        stale = self._prototypes.copy()
        stale[change.category] = change.before
        led = _best(self._scores(stale, pattern, self._rule)) == change.category
        leads = _best(self._scores(self._prototypes, pattern, self._rule)) == change.category
        if led and wins:
            yield f"a refined winner wins again {where}"
        elif led and not leads:
            yield f"a refined winner loses {where}"
        elif wins:
            yield f"a refined category overtakes {where}"

    def _learn(self, pattern: Bits, status: Status, category: int, held: int) -> None:
        request, self._request = self._request, self._request + 1
        if status is Status.NEW:
            self._changes.append(_Change(request, category, None, request + held - 1))
            self._prototypes = np.vstack([self._prototypes, pattern])
        elif status is Status.LEARNED:
            before = self._prototypes[category].copy()
            self._changes.append(_Change(request, category, before, request + held - 1))
            self._prototypes[category] &= pattern

    def _command(
        self, operation: Operation, receipt: Receipt, held: int, follows_pattern: bool
    ) -> None:
        self.hits[f"{type(operation).__name__.lower()} {receipt.status.name}"] += 1
        self.hits["a reset drops requests"] += isinstance(operation, Reset) and held > 0
        self._changes, self._replaced_rule = [], None
        if receipt.status is Status.REFUSED:
            return
        match operation:
            case Configure(rule):
                self._replaced_rule = self._rule if follows_pattern else None
                self._rule = rule
            case Write(j, bits):
                self._prototypes = np.vstack(
                    [self._prototypes[:j], bits, self._prototypes[j + 1 :]]
                )
            case Clear():
                self._prototypes = self._prototypes[:0]


def _best(scores: NDArray[np.float64]) -> int | None:
    return int(scores.argmax()) if scores.any() else None
