"""The host's side of the link protocol: a window of numbered frames, each applied exactly once."""

import secrets
from collections import deque
from collections.abc import Iterable, Iterator

from amaranth.lib import data

from art1.boards.frames import FLAG_BYTE, FrameReader, frame
from art1.boards.line import BITS_PER_BYTE, Line
from art1.golden.errors import ToolError
from art1.rtl.link.protocol import PREFIX_BYTES, STATUS, TOKEN_BYTES, VERSION, Kind

__all__ = ["Session", "SilentBoard"]

_SEQUENCES = 256
_RETRY_SECONDS = 0.1  # of quiet, before asking the board where it stands
_SILENCE_SECONDS = 2.0  # with no intact frame at all
_STALL_SECONDS = 15.0  # with frames, but not the one that is needed


class SilentBoard(ToolError):
    """Nothing intelligible came back, as also happens at the wrong baud rate."""


class Session:
    """Greets the board on `line`, which changes nothing in its network.

    Whenever results stop or skip a number, the host asks the board where it stands. The board
    then repeats the results that the host lacks, and the host the requests that the board lacks.
    """

    identity: data.Const

    recoveries: int
    """How many times that has happened."""

    def __init__(self, line: Line) -> None:
        self._line, self._reader = line, FrameReader()
        self._arrived: deque[bytes] = deque()
        self._unanswered: deque[bytes] = deque()  # frames as sent, numbered from `_oldest`
        self._frame_seconds = 0.0
        self.recoveries = 0
        self._restart_timers()
        status = self._query(Kind.HELLO, 0)
        self.identity, self._oldest = status.identity, status.expected
        self._frame_seconds = self.identity.frame_bytes * BITS_PER_BYTE / line.baud

    def exchange(self, requests: Iterable[bytes]) -> Iterator[bytes]:
        """The results of each frame of requests, both without their prefixes."""
        if self._unanswered:
            raise ToolError(
                f"an earlier run on {self._line.name} broke off half way: connect again"
            )
        self._restart_timers()
        unsent = iter(requests)
        while True:
            if len(self._unanswered) < self.identity.window and (body := next(unsent, None)):
                sequence = (self._oldest + len(self._unanswered)) % _SEQUENCES
                self._unanswered.append(frame(bytes([Kind.REQUESTS, sequence]) + body))
                self._send(self._unanswered[-1])
                if not self._arrived:
                    continue
            if not self._unanswered:
                return
            reply = self._receive()
            if reply is not None and reply[0] != Kind.RESULTS:
                continue
            ahead = None if reply is None else (reply[1] - self._oldest) % _SEQUENCES
            if reply is not None and ahead == 0:
                self._unanswered.popleft()
                self._oldest = (self._oldest + 1) % _SEQUENCES
                yield reply[PREFIX_BYTES:]
                self._restart_timers()
            elif ahead is None or ahead < len(self._unanswered):  # or else it is a repeat
                self._recover()

    def _recover(self) -> None:
        self.recoveries += 1
        status = self._query(Kind.SYNC, self._oldest)
        if not status.greeted:
            raise ToolError(
                f"the board on {self._line.name} was reset during the run, and lost what it had "
                f"learned"
            )
        accepted = (status.expected - self._oldest) % _SEQUENCES
        if accepted > len(self._unanswered):
            raise ToolError(f"another program is sending to the board on {self._line.name}")
        for wire in list(self._unanswered)[accepted:]:
            self._send(wire)

    def _query(self, kind: Kind, sequence: int) -> data.Const:
        """The token marks a STATUS from after every earlier frame had reached the board."""
        token = secrets.token_bytes(TOKEN_BYTES)
        while True:
            # The first flag ends any part of a frame that noise or a killed program left.
            self._send(FLAG_BYTE + frame(bytes([kind, sequence]) + token))
            while (reply := self._receive()) is not None:
                if reply[0] != Kind.STATUS:
                    continue
                if reply[1] != VERSION:
                    raise ToolError(
                        f"the board on {self._line.name} speaks version {reply[1]} of the link, "
                        f"and this program version {VERSION}: build its bitstream again"
                    )
                status = STATUS.from_bits(int.from_bytes(reply, "little"))
                mine = status.token == int.from_bytes(token, "little")
                if mine and (status.greeted or kind is Kind.SYNC):
                    return status

    def _send(self, wire: bytes) -> None:
        """Also reads, so that the driver's buffer does not overflow while a window goes out."""
        self._line.write(wire)
        self._collect(wait=False)

    def _receive(self) -> bytes | None:
        """The next intact frame, or None after a spell of quiet."""
        began = self._line.now()
        while not self._arrived and not self._collect(wait=True):
            if self._line.now() - began > _RETRY_SECONDS + 4 * self._frame_seconds:
                break
        self._check_timers()
        return self._arrived.popleft() if self._arrived else None

    def _collect(self, *, wait: bool) -> bool:
        contents = self._reader.feed(self._line.read(wait=wait))
        # A line that echoes gives the host its own frames back.
        replies = [
            c for c in contents if len(c) >= PREFIX_BYTES and c[0] in (Kind.STATUS, Kind.RESULTS)
        ]
        if replies:
            self._arrived += replies
            self._heard = self._line.now()
        return bool(replies)

    def _restart_timers(self) -> None:
        self._heard = self._progressed = self._line.now()

    def _check_timers(self) -> None:
        line = self._line
        # A query waits behind every frame that was sent before it.
        now = line.now() - 2 * self._frame_seconds * len(self._unanswered)
        if not self._arrived and now - self._heard > _SILENCE_SECONDS:
            raise SilentBoard(f"no answer from the board on {line.name} at {line.baud} baud")
        if now - self._progressed > _STALL_SECONDS:
            raise ToolError(
                f"the board on {line.name} answers, but no results get through: "
                f"try another cable, or a bitstream with a lower --baud"
            )
