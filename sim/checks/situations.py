"""The coverage points that one pattern's answer shows, given the network that it met."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.operations import NO_CLASS, Status
from art1.golden.parameters import Rule, Uncommitted, simplest_choice
from art1.golden.state import State
from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined.geometry import Geometry

__all__ = ["Decision", "Situations"]


@dataclass(frozen=True, eq=False)
class Decision:
    """A request for one pattern, its answer, and the state and the rule before it."""

    state: State
    rule: Rule
    pattern: Bits
    status: Status
    category: int
    nearest: bool = False
    commit: bool = False
    refine: bool = False
    taught: int = NO_CLASS

    @cached_property
    def size(self) -> int:
        return int(self.pattern.sum())

    @cached_property
    def least_overlap(self) -> int:
        return max(1, 0 if self.nearest else ceil(self.rule.vigilance * self.size))

    @cached_property
    def overlaps(self) -> NDArray[np.int64]:
        return (self.state.prototypes & self.pattern).sum(axis=1)

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        """Zero for a category that fails vigilance. Exact, for the golden model's reason."""
        p, q = self._choice
        scores = self.overlaps / (p - q + q * self.state.prototypes.sum(axis=1))
        return np.where(self.overlaps >= self.least_overlap, scores, 0)

    @cached_property
    def best(self) -> int | None:
        """Of the committed categories that pass vigilance, whatever their classes."""
        return int(self.scores.argmax()) if self.scores.any() else None

    @property
    def uncommitted_score(self) -> float:
        (p, q), n = self._choice, len(self.pattern)
        if self.rule.uncommitted is Uncommitted.LAST:
            return 0
        return self.size / (q * n + (p - q if self.rule.uncommitted is Uncommitted.HAGAN else q))

    @cached_property
    def tracked(self) -> list[int]:
        """The categories that match tracking reset, in order."""
        reset: list[int] = []
        floor = self.uncommitted_score if self.status is Status.NEW else 0
        while self.taught != NO_CLASS:
            left = np.where(self.overlaps > self.overlaps[reset].max(initial=0), self.scores, 0)
            if not left.any() or left.max() < floor or left.argmax() == self.category:
                break
            reset.append(int(left.argmax()))
        return reset

    @cached_property
    def passed(self) -> list[int]:
        """The marked categories that the hand passed on its way to the victim, in order."""
        if self.status is not Status.REPLACED:
            return []
        committed, hand = len(self.state.marks), self.state.hand
        steps = committed if self.state.marks.all() else (self.category - hand) % committed
        return [(hand + step) % committed for step in range(steps)]

    @property
    def _choice(self) -> tuple[int, int]:
        return simplest_choice(self.rule.L, len(self.pattern)).as_integer_ratio()


class Situations:
    """The points that do not depend on what else was in flight."""

    def __init__(self, parameters: CoreParameters) -> None:
        self._parameters, self._geometry = parameters, Geometry(parameters)

    @property
    def points(self) -> list[str]:
        geometry, parameters = self._geometry, self._parameters
        points = [status.name for status in Status if status < Status.DONE]
        points += ["commit without refine", "refine without commit"]
        points += ["a tie across lanes"] * (geometry.lanes > 1)
        points += ["a tie across rows"] * (geometry.rows > 1)
        points += ["a tie across groups"] * (geometry.groups > 1)
        points += [f"the uncommitted category {verb}" for verb in ("wins", "ties", "loses")]
        points += ["vigilance met exactly", "vigilance missed by one", "the last category wins"]
        points += [f"nearest gives {name}" for name in ("MATCHED", "NO_MATCH", "EMPTY")]
        points += ["the nearest category fails vigilance"]
        if parameters.classes:
            ends = ["NEW", "LEARNED", "MATCHED", "NO_MATCH", "FULL", "CONFLICT"]
            ends += ["REPLACED"] * parameters.replacement
            points += [f"match tracking ends in {name}" for name in ends]
            points += [
                "match tracking resets twice",
                "match tracking resets a category of no class",
            ]
            points += ["the raised bar is met exactly", "the raised bar shuts out the taught class"]
            points += ["the highest class wins"]
        if parameters.replacement:
            points += [
                "REPLACED",
                "the last category is replaced",
                "the limit forces a replacement",
            ]
            points += ["the hand wraps among marks", "every category is marked"]
            points += ["a prediction leaves its winner unmarked"]
        return points

    def of(self, decision: Decision) -> Iterator[str]:
        if decision.nearest:
            yield f"nearest gives {decision.status.name}"
            asked = decision.rule.vigilance * decision.size
            if decision.best is not None and decision.overlaps[decision.best] < asked:
                yield "the nearest category fails vigilance"
            return
        yield decision.status.name
        yield from self._of_replacement(decision)
        if decision.tracked:
            yield from self._of_match_tracking(decision)
        elif decision.best is not None:
            yield from self._of_competition(decision)
        elif decision.least_overlap - 1 in decision.overlaps[decision.overlaps > 0]:
            yield "vigilance missed by one"

    def _of_competition(self, decision: Decision) -> Iterator[str]:
        rule, state, category = decision.rule, decision.state, decision.category
        best, capacity = decision.scores.max(), self._parameters.categories
        has_room = len(state.prototypes) < (rule.categories or capacity)
        if decision.commit and has_room and (rival := decision.uncommitted_score):
            verb = "wins" if rival > best else "ties" if rival == best else "loses"
            yield f"the uncommitted category {verb}"
        if decision.status is Status.NEW:
            return
        overlap = decision.overlaps[category]
        if overlap == rule.vigilance * decision.size:
            yield "vigilance met exactly"
        if category == capacity - 1:
            yield "the last category wins"
        if state.classes[category] == self._parameters.classes - 1:
            yield "the highest class wins"
        if decision.commit != decision.refine and overlap < state.prototypes[category].sum():
            yield "commit without refine" if decision.commit else "refine without commit"
        rows, lanes = np.divmod(np.flatnonzero(decision.scores == best), self._geometry.lanes)
        beside = lanes[rows == rows[0]]
        if len(beside) > 1:
            yield "a tie across lanes"
        if len(set(beside // self._geometry.structure.group_lanes)) > 1:
            yield "a tie across groups"
        if rows[0] != rows[-1]:
            yield "a tie across rows"

    def _of_match_tracking(self, decision: Decision) -> Iterator[str]:
        classes, overlaps, tracked = decision.state.classes, decision.overlaps, decision.tracked
        yield f"match tracking ends in {decision.status.name}"
        if len(tracked) > 1:
            yield "match tracking resets twice"
        if NO_CLASS in classes[tracked]:
            yield "match tracking resets a category of no class"
        if decision.status in (Status.MATCHED, Status.LEARNED):
            if overlaps[decision.category] == overlaps[tracked[-1]] + 1:
                yield "the raised bar is met exactly"
        elif decision.taught in classes[decision.scores > 0] and decision.status is not Status.NEW:
            yield "the raised bar shuts out the taught class"

    def _of_replacement(self, decision: Decision) -> Iterator[str]:
        marks, capacity = decision.state.marks, self._parameters.categories
        predicts = decision.status is Status.MATCHED and not decision.commit
        if decision.rule.replace and predicts and not marks[decision.category]:
            yield "a prediction leaves its winner unmarked"
        if decision.status is not Status.REPLACED:
            return
        if decision.category == capacity - 1:
            yield "the last category is replaced"
        if len(marks) < capacity:
            yield "the limit forces a replacement"
        if decision.category < decision.state.hand:
            yield "the hand wraps among marks"
        if len(decision.passed) == len(marks) > 1:
            yield "every category is marked"
