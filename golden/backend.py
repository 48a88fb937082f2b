"""The one protocol of the golden model, the simulators and the boards."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self, cast

import numpy as np

from art1.golden.bits import Bits, from_strings
from art1.golden.errors import InputError
from art1.golden.operations import (
    Answer,
    Clear,
    Configure,
    Operation,
    Present,
    Read,
    Receipt,
    Results,
    Status,
    Write,
)
from art1.golden.parameters import Rule

__all__ = ["Backend"]


class Backend(ABC):
    """An ART1 network. A subclass implements `execute`, and the other methods are built on it."""

    inputs: int
    """Bits in a pattern of the data. The hardware behind may be wider."""

    capacity: int | None
    """The most categories that it can hold, or None if it grows."""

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

    def present(self, patterns: Bits, *, commit: bool = True, refine: bool = True) -> Results:
        return cast(Results, self.execute([Present(patterns, commit, refine)])[0])

    def predict(self, patterns: Bits) -> Results:
        return self.present(patterns, commit=False, refine=False)

    def clear(self) -> None:
        self.execute([Clear()])

    def read_prototypes(self) -> Bits:
        committed = self._receipts([Read(0)])[0].committed
        if not committed:
            return np.zeros((0, self.inputs), np.bool_)
        receipts = self._receipts([Read(category) for category in range(committed)])
        return from_strings([cast(str, receipt.prototype) for receipt in receipts])

    def write_prototypes(self, prototypes: Bits) -> None:
        """Make `prototypes` the whole network. If they do not fit, nothing changes."""
        if self.capacity is not None and len(prototypes) > self.capacity:
            raise InputError(f"the network holds {self.capacity} categories, not {len(prototypes)}")
        self._load(prototypes)

    def _load(self, prototypes: Bits) -> None:
        self.execute([Clear(), *(Write(*numbered) for numbered in enumerate(prototypes))])

    def _receipts(self, operations: Sequence[Operation]) -> list[Receipt]:
        return cast(list[Receipt], self.execute(operations))
