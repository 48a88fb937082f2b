"""The lines of a file or a pipe, as soon as they have come, in bounded memory."""

import sys
from collections.abc import Iterator
from queue import Empty, Queue
from threading import Thread

from art1.host.data.source import opened

__all__ = ["BATCH_ROWS", "LONGEST_LINE", "arriving_lines"]

BATCH_ROWS = 8192
LONGEST_LINE = 1 << 20
_READ_BYTES = 1 << 16  # as much as a pipe holds
_WAITING_READS = 64
_IDLE_SECONDS = 0.1


def arriving_lines(source: str) -> Iterator[list[bytes]]:
    """Batches of the lines that are waiting. While none is, an empty batch comes now and then.

    A line is cut short just beyond `LONGEST_LINE`.
    """
    reads: Queue[bytes | Exception] = Queue(_WAITING_READS)
    # A thread, since not every system can ask a pipe whether reading it would block.
    Thread(target=_read, args=(source, reads), daemon=True).start()
    unfinished, after_return, is_open = b"", False, True
    while is_open:
        lines: list[bytes] = []
        for _ in range(_WAITING_READS):
            try:
                block = reads.get(block=not lines, timeout=_IDLE_SECONDS)
            except Empty:
                break
            if isinstance(block, Exception):
                yield lines
                raise block
            if not (is_open := bool(block)):
                lines += [unfinished] * bool(unfinished)
                break
            text = unfinished + (block.removeprefix(b"\n") if after_return else block)
            after_return = block.endswith(b"\r")  # which ends a line, with or without a line feed
            *whole, unfinished = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n")
            unfinished = unfinished[: LONGEST_LINE + 1]
            lines += whole
            if len(lines) >= BATCH_ROWS:
                break
        yield lines


def _read(source: str, reads: Queue[bytes | Exception]) -> None:
    try:
        # Python would abort at exit, if this thread were then waiting inside `sys.stdin` itself.
        with (
            open(sys.stdin.fileno(), "rb", closefd=False) if source == "-" else opened(source) as f
        ):
            while block := f.read1(_READ_BYTES):  # pyright: ignore[reportAttributeAccessIssue]
                reads.put(block)
        reads.put(b"")
    except Exception as error:  # the reader of the queue raises it
        reads.put(error)
