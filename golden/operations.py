"""What can be asked of a network, and what it answers."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.parameters import MAX_CLASSES, Rule

__all__ = [
    "NO_CLASS",
    "RESULT",
    "UNLABELLED",
    "Answer",
    "Classes",
    "Clear",
    "Configure",
    "Nearest",
    "Operation",
    "Present",
    "Presentation",
    "Read",
    "Receipt",
    "Results",
    "Status",
    "Write",
    "check_bits",
    "check_classes",
    "check_operation",
    "count_changes",
    "familiarity",
]

NO_CLASS = -1

Classes = NDArray[np.integer]
"""One class for each pattern or category: an index from 0, or `NO_CLASS`."""


class Status(IntEnum):
    """How a request ended. The values are the codes on a core's result port."""

    NEW = 0
    LEARNED = 1
    MATCHED = 2
    NO_MATCH = 3
    FULL = 4
    EMPTY = 5
    DONE = 6  # this and REFUSED answer every request that is not a pattern
    REFUSED = 7
    REPLACED = 8
    CONFLICT = 9


UNLABELLED = Status.NO_MATCH, Status.FULL, Status.EMPTY, Status.CONFLICT
"""The results of patterns that no category took."""

RESULT = np.dtype(
    [
        ("status", np.uint8),
        ("category", np.int32),  # the label: -1 for the statuses in UNLABELLED
        ("input_size", np.uint16),
        ("overlap", np.uint16),  # this and the size: before learning, if MATCHED or LEARNED, else 0
        ("prototype_size", np.uint16),
        ("class_", np.int32),  # the category's, or NO_CLASS
    ]
)

Results = NDArray[np.void]
"""One `RESULT` record a pattern."""


@dataclass(frozen=True)
class Configure:
    """Use `rule` from the next pattern on. The prototypes stay."""

    rule: Rule


@dataclass(frozen=True, eq=False)
class Present:
    """Patterns, one a row. Learning has both permissions, and predicting has neither.

    A pattern with a class in `classes` resonates only with a category of that class.
    """

    patterns: Bits
    commit: bool = True
    refine: bool = True
    classes: Classes | None = None

    def select(self, rows: slice | NDArray[np.bool_ | np.intp]) -> Present:
        classes = None if self.classes is None else self.classes[rows]
        return replace(self, patterns=self.patterns[rows], classes=classes)


@dataclass(frozen=True, eq=False)
class Nearest:
    """Find each pattern's best category, whatever the vigilance. Nothing is learned."""

    patterns: Bits

    def select(self, rows: slice | NDArray[np.bool_ | np.intp]) -> Nearest:
        return Nearest(self.patterns[rows])


@dataclass(frozen=True)
class Read:
    """Fetch a committed category. Any other index is refused."""

    category: int


@dataclass(frozen=True, eq=False)
class Write:
    """Overwrite a committed category or append the next one. Any other index is refused."""

    category: int
    prototype: Bits
    class_: int = NO_CLASS
    marked: bool = False
    at_hand: bool = False  # moves the hand to this category


@dataclass(frozen=True)
class Clear:
    """Forget every category, and return the hand to 0. The settings stay."""


@dataclass(frozen=True)
class Receipt:
    """The answer to any operation but a `Presentation`."""

    status: Status  # DONE or REFUSED
    committed: int  # categories in use after the operation
    prototype: str | None = None  # a bit string. This and the rest are from a `Read` that was done
    class_: int = NO_CLASS
    marked: bool = False
    at_hand: bool = False


Presentation = Present | Nearest
"""The operations that carry patterns, and are answered with `Results`."""

Operation = Configure | Presentation | Read | Write | Clear
Answer = Results | Receipt


def check_bits(rows: Bits, inputs: int) -> None:
    """Refuse what packing into words would silently turn into other patterns."""
    if rows.dtype != np.bool_ or rows.shape[1:] != (inputs,):
        raise InputError(f"expected rows of {inputs} booleans, not {rows.dtype} {rows.shape}")


def check_classes(classes: Classes, count: int) -> None:
    if classes.shape != (count,) or (count and classes.dtype.kind not in "iu"):
        raise InputError(f"expected {count} integer classes, not {classes.dtype} {classes.shape}")
    if len(wrong := classes[(classes < NO_CLASS) | (classes >= MAX_CLASSES)]):
        raise InputError(
            f"a class must be from 0 to {MAX_CLASSES - 1}, or {NO_CLASS} for none, not {wrong[0]}"
        )


def check_operation(operation: Operation, inputs: int) -> None:
    """Refuse patterns and classes that no network of `inputs` bits can take."""
    if isinstance(operation, Presentation):
        check_bits(operation.patterns, inputs)
    if isinstance(operation, Present) and operation.classes is not None:
        check_classes(operation.classes, len(operation.patterns))
    if isinstance(operation, Write):
        check_bits(operation.prototype[None], inputs)
        if operation.class_ != NO_CLASS:
            check_classes(np.array([operation.class_]), 1)


def count_changes(results: Results) -> int:
    """How many patterns changed the network. Training has settled when an epoch has none."""
    return int(np.isin(results["status"], (Status.NEW, Status.LEARNED, Status.REPLACED)).sum())


def familiarity(results: Results) -> NDArray[np.float64]:
    """From the results of `Nearest`: the Tanimoto similarity of each pattern and its winner."""
    union = results["input_size"] + results["prototype_size"] - results["overlap"]
    return results["overlap"] / np.maximum(union, 1)
