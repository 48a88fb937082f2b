"""An operation that only a simulated core can carry out, and ways to cut up any sequence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from art1.golden.network import Network
from art1.golden.operations import Clear, Configure, Operation, Presentation
from art1.rtl.codec import request_count

__all__ = ["Reset", "Steps", "batches", "count_requests", "restoring"]

Steps = list[list[Operation]]
"""The operations of one `execute` after another. A core runs empty between them."""


@dataclass(frozen=True)
class Reset(Clear):
    """A clear by the reset wire, `after` clocks into `doomed`, whose answers are dropped.

    The rule is sent again afterwards. To any other back end this is a plain `Clear`.
    """

    doomed: tuple[Operation, ...] = ()
    after: int = 0


def count_requests(operations: Iterable[Operation]) -> int:
    return sum(map(request_count, operations))


def restoring(network: Network) -> list[Operation]:
    """What brings an empty back end to the state of `network`."""
    return [Configure(network.rule), *network.read_state().writes()]


def _slices(operations: Iterable[Operation], size: int) -> Iterator[Operation]:
    """The same requests, with at most `size` patterns in one operation."""
    for operation in operations:
        if isinstance(operation, Presentation) and len(operation.patterns) > size:
            for start in range(0, len(operation.patterns), size):
                yield operation.select(slice(start, start + size))
        else:
            yield operation


def batches(operations: Iterable[Operation], size: int) -> Iterator[list[Operation]]:
    """The same requests, in one or more lists of at most `size`."""
    batch, count = [], 0
    for operation in _slices(operations, size):
        if count + request_count(operation) > size:
            yield batch
            batch, count = [], 0
        batch.append(operation)
        count += request_count(operation)
    yield batch
