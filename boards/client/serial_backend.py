"""A board as a back end."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np

from art1.boards.client.line import Line, RefusedBaud, SerialLine
from art1.boards.client.session import Session, SilentBoard
from art1.boards.presets import PRESET_BAUD, STANDARD_BAUD
from art1.golden.backend import Backend
from art1.golden.errors import InputError, ToolError
from art1.golden.operations import NO_CLASS, Answer, Operation, Present, Presentation, Read
from art1.golden.parameters import MAX_INPUTS, Rule, check_count
from art1.rtl.codec import Codec, Words, byte_count
from art1.rtl.link.protocol import Records
from art1.rtl.parameters import CoreParameters

__all__ = ["LinkBackend", "SerialBackend"]


@dataclass(frozen=True)
class _Frame:
    """Requests of one operation, and what to expect for them."""

    body: bytes
    count: int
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

    def __init__(self, line: Line, width: int | None = None, rule: Rule | None = None) -> None:
        self._line, self.baud = line, line.baud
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
            width = width or identity.inputs
            self.inputs, self.capacity = width, identity.categories
            self._codec, self._records = Codec(self.parameters, width), Records(self.parameters)
            if rule:
                self.configure(rule)  # refuses wider data, another L, and a feature that it lacks
        except BaseException:
            line.close()
            raise

    def execute(self, operations: Sequence[Operation]) -> list[Answer]:
        # All is encoded first, so that bad input leaves the board as it was.
        plans = [list(self._frames(operation)) for operation in operations]
        frames = [frame for plan in plans for frame in plan]
        replies, answered = [], 0
        for frame, reply in zip(frames, self.session.exchange(f.body for f in frames), strict=True):
            if len(reply) != frame.count * frame.result_bytes:
                raise ToolError(f"the board on {self._line.name} sent results of the wrong size")
            replies.append(np.frombuffer(reply, np.uint8).reshape(frame.count, -1))
            answered += frame.count
            if self.progress:
                self.progress(answered)

        answers: list[Answer] = []
        start = 0
        nothing = [np.zeros((0, self._records.short_result_bytes), np.uint8)]
        for operation, plan in zip(operations, plans, strict=True):
            words = np.concatenate(replies[start : (start := start + len(plan))] or nothing)
            answers += self._codec.decode([operation], words)
        return answers

    def close(self) -> None:
        self._line.close()

    def _frames(self, operation: Operation) -> Iterator[_Frame]:
        records, words = self._records, self._codec.encode([operation])
        if not len(words):
            return
        control, data = divmod(int.from_bytes(words[0].tobytes(), "little"), 2**records.data_bits)
        result_bytes = (
            records.long_result_bytes if isinstance(operation, Read) else records.short_result_bytes
        )
        classes = self._classes(operation, len(words))
        taught = classes.shape[1] > 0
        if isinstance(operation, Presentation):
            # Only the data's own width is sent, but each result must fit where its record was.
            record_bytes = max(-(-self.inputs // 8), result_bytes - classes.shape[1])
        else:
            record_bytes = -(-data.bit_length() // 8)
        rows = np.zeros((len(words), record_bytes), np.uint8)
        rows[:, : words.shape[1]] = words[:, :record_bytes]
        rows = np.hstack([classes, rows])
        record_bytes = rows.shape[1]

        room = self.session.identity.frame_bytes - records.overhead_bytes
        most = min(room // max(record_bytes, 1), 2 ** records.header["count"].width - 1)

        @cache
        def header(count: int) -> bytes:
            fields = records.header.const(
                {"count": count, "taught": taught, "record_bytes": record_bytes, "control": control}
            )
            return fields.as_bits().to_bytes(byte_count(records.header), "little")

        for start in range(0, len(rows), most):
            batch = rows[start : start + most]
            yield _Frame(header(len(batch)) + batch.tobytes(), len(batch), result_bytes)

    def _classes(self, operation: Operation, count: int) -> Words:
        """The bytes that lead each record, which are none unless a pattern is taught a class."""
        classes = operation.classes if isinstance(operation, Present) else None
        if classes is None or (classes == NO_CLASS).all():
            return np.zeros((count, 0), np.uint8)
        codes = (classes.astype(np.int64) - NO_CLASS).astype("<u8")
        return codes[:, None].view(np.uint8)[:, : self._records.class_bytes]


class SerialBackend(LinkBackend):
    """The board on a serial port. With no `baud`, the presets' rate is tried, and then 115200."""

    def __init__(
        self, port: str, width: int | None = None, rule: Rule | None = None, baud: int | None = None
    ) -> None:
        if baud is not None and baud < 1:
            raise InputError(f"the baud rate must be at least 1, not {baud}")
        rates = [baud] if baud else [PRESET_BAUD, STANDARD_BAUD]
        silent, refused = [], []
        for rate in rates:
            try:
                super().__init__(SerialLine(port, rate), width, rule)
                return
            except SilentBoard:
                silent.append(str(rate))
            except RefusedBaud:
                refused.append(str(rate))
        refusal = f"{port} cannot run at {' or '.join(refused)} baud"
        if not silent:
            raise RefusedBaud(refusal)
        advice = "Load a bitstream from `art1 build`, and give --baud if it was built with one."
        if refused:
            advice = f"{refusal}, the presets' rate: build with --baud {STANDARD_BAUD}."
        raise SilentBoard(
            f"no answer from a board on {port} at {' or '.join(silent)} baud.\n{advice}"
        )
