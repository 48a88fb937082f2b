"""A board as a back end."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import chain

import numpy as np

from art1.boards.client.carrier import Carrier
from art1.boards.client.session import Session
from art1.golden.backend import Backend
from art1.golden.errors import ToolError
from art1.golden.operations import NO_CLASS, Answer, Operation, Present, Presentation, Read
from art1.golden.parameters import MAX_INPUTS, Rule, check_count
from art1.rtl.codec import Codec, Words, request_count
from art1.rtl.link.protocol import Records
from art1.rtl.parameters import CoreParameters

__all__ = ["LinkBackend"]


@dataclass(frozen=True)
class _Plan:
    """How one operation travels."""

    frames: Iterator[bytes]
    counts: list[int]  # of the requests in each frame
    result_bytes: int


class LinkBackend(Backend):
    """The board on `line`, set to follow `rule` on data of `width` bits. It keeps its prototypes.

    With neither, it has its full width and keeps its settings too, which suits reading it out.
    After a `ToolError` the operations may have been applied in part, each at most once.
    """

    parameters: CoreParameters
    """The board's n, m, L and features. It does not report `lanes` and `word`."""

    progress: Callable[[int], object] | None = None
    """Called during an `execute`, with the count of its requests answered so far."""

    def __init__(self, line: Carrier, width: int | None = None, rule: Rule | None = None) -> None:
        self._line = line
        try:
            if width is not None:
                check_count("the width of the data", width, MAX_INPUTS)
            self.session = Session(line)
            identity = self.session.identity
            L = Fraction(identity.L_numerator, identity.L_denominator)
            self.parameters = CoreParameters(
                identity.inputs,
                identity.categories,
                L,
                classes=identity.classes,
                replacement=bool(identity.replacement),
            )
            self.inputs, self.capacity = width or self.parameters.inputs, identity.categories
            self._codec = Codec(self.parameters, self.inputs)
            self._records = Records(self.parameters, line.format)
            if rule:
                self.configure(rule)  # refuses wider data, another L, and a feature that it lacks
        except BaseException:
            line.close()
            raise

    def execute(self, operations: Sequence[Operation]) -> list[Answer]:
        # All is checked first, so that bad input leaves the board as it was.
        plans = [self._plan(operation) for operation in operations]
        replies = self.session.exchange(chain.from_iterable(plan.frames for plan in plans))
        results, answered = [], 0
        for plan in plans:
            received = bytearray()
            for count, reply in zip(plan.counts, replies, strict=False):
                if len(reply) != count * plan.result_bytes:
                    name = self._line.name
                    raise ToolError(f"the board on {name} sent results of the wrong size")
                received += reply
                answered += count
                if self.progress:
                    self.progress(answered)
            results.append(np.frombuffer(received, np.uint8).reshape(-1, plan.result_bytes))
        decoded = map(
            self._codec.decode, ([operation] for operation in operations), results, strict=True
        )
        return [answer for [answer] in decoded]

    def close(self) -> None:
        self._line.close()

    def _plan(self, operation: Operation) -> _Plan:
        records, total = self._records, request_count(operation)
        self._codec.check(operation)
        first = operation.select(slice(1)) if isinstance(operation, Presentation) else operation
        word = int.from_bytes(self._codec.encode([first]).tobytes(), "little")
        control, data = divmod(word, 2**records.data_bits)
        result_bytes = (
            records.long_result_bytes if isinstance(operation, Read) else records.short_result_bytes
        )
        classes = self._classes(operation, total)
        if isinstance(operation, Presentation):
            rows = np.packbits(operation.patterns, axis=1, bitorder="little")
            # Only the data's own width is sent, but each result must fit where its record was.
            record_bytes = max(classes.shape[1] + records.format.padded(self.inputs), result_bytes)
        else:
            record_bytes = records.format.padded(data.bit_length())
            rows = np.frombuffer(data.to_bytes(record_bytes, "little"), np.uint8)[None]
        if record_bytes > rows.shape[1]:
            padding = np.zeros((total, record_bytes - classes.shape[1] - rows.shape[1]), np.uint8)
            rows = np.hstack([classes, rows, padding])

        room = self.session.identity.frame_bytes - records.overhead_bytes
        most = min(room // max(record_bytes, 1), records.most_requests)
        counts = [most] * (total // most) + [total % most] * (total % most > 0)
        header = partial(records.header_bytes, classes.shape[1] > 0, record_bytes, control)
        headers = {count: header(count) for count in set(counts)}
        body, step = np.ascontiguousarray(rows).reshape(-1).data, most * record_bytes
        frames = (headers[n] + body[k * step : (k + 1) * step] for k, n in enumerate(counts))
        return _Plan(frames, counts, result_bytes)

    def _classes(self, operation: Operation, count: int) -> Words:
        """The bytes that lead each record, which are none unless a pattern is taught a class."""
        classes = operation.classes if isinstance(operation, Present) else None
        if classes is None or (classes == NO_CLASS).all():
            return np.zeros((count, 0), np.uint8)
        codes = (classes.astype(np.int64) - NO_CLASS).astype("<u8")
        return codes[:, None].view(np.uint8)[:, : self._records.class_bytes]
