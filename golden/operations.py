"""What can be asked of a network, and what it answers."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from art1.golden.bits import Bits
from art1.golden.errors import InputError
from art1.golden.parameters import Rule

__all__ = [
    "RESULT",
    "Answer",
    "Clear",
    "Configure",
    "Operation",
    "Present",
    "Read",
    "Receipt",
    "Results",
    "Status",
    "Write",
    "check_bits",
    "count_changes",
]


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


RESULT = np.dtype(
    [
        ("status", np.uint8),
        ("category", np.int32),  # the label: -1 for NO_MATCH, FULL and EMPTY
        ("input_size", np.uint16),
        ("overlap", np.uint16),  # this and the size: before learning, if MATCHED or LEARNED, else 0
        ("prototype_size", np.uint16),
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
    """Patterns, one a row. Learning has both permissions, and predicting has neither."""

    patterns: Bits
    commit: bool = True
    refine: bool = True


@dataclass(frozen=True)
class Read:
    """Fetch a committed prototype. Any other index is refused."""

    category: int


@dataclass(frozen=True, eq=False)
class Write:
    """Replace a committed prototype or append the next one. Any other index is refused."""

    category: int
    prototype: Bits


@dataclass(frozen=True)
class Clear:
    """Forget every category. The settings stay."""


@dataclass(frozen=True)
class Receipt:
    """The answer to any operation but `Present`."""

    status: Status  # DONE or REFUSED
    committed: int  # categories in use after the operation
    prototype: str | None = None  # a bit string, from a `Read` that was done


Operation = Configure | Present | Read | Write | Clear
Answer = Results | Receipt


def check_bits(rows: Bits, inputs: int) -> None:
    """Refuse what packing into words would silently turn into other patterns."""
    if rows.dtype != np.bool_ or rows.shape[1:] != (inputs,):
        raise InputError(f"expected rows of {inputs} booleans, not {rows.dtype} {rows.shape}")


def count_changes(results: Results) -> int:
    """How many patterns changed the network. Training has settled when an epoch has none."""
    return int(np.isin(results["status"], (Status.NEW, Status.LEARNED)).sum())
