"""The golden model in lockstep with any device."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from art1.golden.backend import Backend
from art1.golden.errors import CheckError
from art1.golden.network import Network
from art1.golden.operations import (
    NO_CLASS,
    Answer,
    Operation,
    Presentation,
    Read,
    Receipt,
    Results,
    Status,
    Write,
)
from art1.golden.parameters import Rule
from art1.rtl.codec import request_count
from art1.sim.lockstep.sequences import Steps, count_requests, restoring

__all__ = ["Lockstep", "Mismatch"]

_MOST_HISTORY = 100_000  # requests, before the state that they led to stands in for them


class Mismatch(CheckError):
    """`device` and the golden model differ.

    From empty and under `rule`, one `execute` for each of `steps` leads there. The fault shows
    within the first `requests` of their requests.
    """

    def __init__(
        self, message: str, device: Backend, rule: Rule, steps: Steps, requests: int
    ) -> None:
        super().__init__(message)
        self.device, self.rule, self.steps, self.requests = device, rule, steps, requests

    def __reduce__(self) -> tuple[type[CheckError], tuple[object, ...]]:
        """A device cannot leave its process, so only the message does."""
        return CheckError, self.args


class Lockstep(Backend):
    """Gives the device's answers, once each is found equal to the golden model's.

    The device must follow `rule`, and be empty or be cleared first. Closing this closes it.
    """

    def __init__(self, device: Backend, rule: Rule) -> None:
        self.device, self.inputs, self.capacity = device, device.inputs, device.capacity
        self.golden = Network(device.inputs, rule, device.capacity)
        self._first_rule = rule
        self._history: Steps = []
        self._history_requests = 0
        self._presented = 0

    def execute(self, operations: Sequence[Operation]) -> list[Answer]:
        if self._history_requests > _MOST_HISTORY:
            self._history = [restoring(self.golden)]
            self._history_requests = count_requests(self._history[0])
        try:
            answers = self.device.execute(operations)
        except CheckError as fault:
            self._history.append(list(operations))
            raise self._mismatch(str(fault), count_requests(operations)) from fault
        self._history.append(list(operations))
        for operation, answer in zip(operations, answers, strict=True):
            [expected] = self.golden.execute([operation])
            if isinstance(operation, Presentation):
                answer, expected = cast(Results, answer), cast(Results, expected)
                if len(differing := np.flatnonzero(answer != expected)):
                    row = int(differing[0])
                    raise self._mismatch(
                        f"pattern {self._presented + row + 1} of the run differs: the core gave "
                        f"{_describe_result(answer[row])}, and the golden model "
                        f"{_describe_result(expected[row])}",
                        row + 1,
                    )
                self._presented += len(answer)
            elif answer != expected:
                raise self._mismatch(
                    f"{_describe_operation(operation)} after {self._presented} patterns differs: "
                    f"the core gave {_describe_receipt(cast(Receipt, answer))}, and the golden "
                    f"model {_describe_receipt(cast(Receipt, expected))}",
                    1,
                )
            self._history_requests += request_count(operation)
        return answers

    def close(self) -> None:
        self.device.close()

    def _mismatch(self, message: str, requests_on: int) -> Mismatch:
        requests = self._history_requests + requests_on
        return Mismatch(message, self.device, self._first_rule, self._history, requests)


def _describe_result(result: np.void) -> str:
    status, category, input_size, overlap, prototype_size, class_ = result.item()
    return (
        f"{Status(status).name} category {category}{_describe_class(class_)} "
        f"(input size {input_size}, overlap {overlap}, prototype size {prototype_size})"
    )


def _describe_operation(operation: Operation) -> str:
    category = f" of category {operation.category}" if isinstance(operation, Read | Write) else ""
    return f"the {type(operation).__name__.lower()}{category}"


def _describe_receipt(receipt: Receipt) -> str:
    prototype = f", prototype {receipt.prototype}" if receipt.prototype else ""
    extras = _describe_class(receipt.class_) + ", marked" * receipt.marked
    extras += ", at the hand" * receipt.at_hand
    return f"{receipt.status.name} ({receipt.committed} committed{prototype}{extras})"


def _describe_class(class_: int) -> str:
    return "" if class_ == NO_CLASS else f" of class {class_}"
