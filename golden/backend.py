"""The one protocol of the golden model, the simulators and the boards."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike

from art1.golden.bits import Bits, from_strings
from art1.golden.errors import InputError
from art1.golden.operations import (
    Answer,
    Clear,
    Configure,
    Nearest,
    Operation,
    Present,
    Read,
    Receipt,
    Results,
    Status,
)
from art1.golden.parameters import MAX_CATEGORIES, Rule
from art1.golden.state import State

__all__ = ["Backend"]


class Backend(ABC):
    """An ART1 network. A subclass implements `execute`, and the other methods are built on it."""

    inputs: int
    """Bits in a pattern of the data. The hardware behind may be wider."""

    capacity: int | None
    """The most categories that it can hold, or None if it grows up to `MAX_CATEGORIES`."""

    @abstractmethod
    def execute(self, operations: Sequence[Operation]) -> list[Answer]:
        """Apply `operations` in order, back to back, and give one answer for each."""

    def close(self) -> None:  # noqa: B027 (not every back end holds anything)
        """Release the process or port behind this back end."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def configure(self, rule: Rule) -> None:
        if self._receipts([Configure(rule)])[0].status is Status.REFUSED:
            raise InputError(f"the network holds {self.capacity} categories, not {rule.categories}")

    def present(
        self,
        patterns: Bits,
        *,
        commit: bool = True,
        refine: bool = True,
        classes: ArrayLike | None = None,
    ) -> Results:
        taught = None if classes is None else np.asarray(classes)
        return cast(Results, self.execute([Present(patterns, commit, refine, taught)])[0])

    def predict(self, patterns: Bits) -> Results:
        return self.present(patterns, commit=False, refine=False)

    def nearest(self, patterns: Bits) -> Results:
        return cast(Results, self.execute([Nearest(patterns)])[0])

    def clear(self) -> None:
        self.execute([Clear()])

    def read_state(self) -> State:
        committed = self._receipts([Read(0)])[0].committed
        if not committed:
            return State.empty(self.inputs)
        receipts = self._receipts([Read(category) for category in range(committed)])
        return State(
            from_strings([cast(str, receipt.prototype) for receipt in receipts]),
            [receipt.class_ for receipt in receipts],
            [receipt.marked for receipt in receipts],
            int(np.argmax([receipt.at_hand for receipt in receipts])),
        )

    def write_state(self, state: State) -> None:
        """Make `state` the whole network. If it does not fit, nothing changes."""
        if (count := len(state.prototypes)) > (room := self.capacity or MAX_CATEGORIES):
            raise InputError(f"the network holds {room} categories, not {count}")
        self._load(state)

    def read_prototypes(self) -> Bits:
        return self.read_state().prototypes

    def write_prototypes(self, prototypes: Bits) -> None:
        """`write_state`, for a network without classes or marks."""
        self.write_state(State(prototypes))

    def _load(self, state: State) -> None:
        self.execute([Clear(), *state.writes()])

    def _receipts(self, operations: Sequence[Operation]) -> list[Receipt]:
        return cast(list[Receipt], self.execute(operations))
