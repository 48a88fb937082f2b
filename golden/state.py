"""Everything that a network has learned."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.operations import NO_CLASS, Classes, Write, check_classes

__all__ = ["State"]


@dataclass(frozen=True, eq=False, init=False)
class State:
    """Each category's prototype, class and mark, and the category at the hand.

    By default no category has a class or a mark. States are equal if their contents are.
    """

    prototypes: Bits
    classes: Classes
    marks: NDArray[np.bool_]
    hand: int

    def __init__(
        self,
        prototypes: Bits,
        classes: ArrayLike | None = None,
        marks: ArrayLike | None = None,
        hand: int = 0,
    ) -> None:
        count = len(prototypes)
        classes = np.full(count, NO_CLASS) if classes is None else np.asarray(classes)
        marks = np.zeros(count, np.bool_) if marks is None else np.asarray(marks, np.bool_)
        check_classes(classes, count)
        if marks.shape != (count,):
            raise InputError(f"expected {count} marks, not {marks.size}")
        if hand not in range(max(count, 1)):
            raise InputError(f"the hand must be at one of the {count} categories, not at {hand}")
        object.__setattr__(self, "prototypes", prototypes)
        object.__setattr__(self, "classes", classes.astype(np.int32))
        object.__setattr__(self, "marks", marks)
        object.__setattr__(self, "hand", int(hand))

    @classmethod
    def empty(cls, inputs: int) -> State:
        return cls(np.zeros((0, inputs), np.bool_))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and all(
            map(np.array_equal, vars(self).values(), vars(other).values(), strict=True)
        )

    def writes(self) -> list[Write]:
        """The operations that bring an empty network to this state."""
        rows = zip(self.prototypes, self.classes.tolist(), self.marks.tolist(), strict=True)
        return [Write(j, *row, at_hand=j == self.hand) for j, row in enumerate(rows)]
