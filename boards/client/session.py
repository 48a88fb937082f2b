"""The host's side of the link protocol: a window of numbered frames, each applied exactly once."""

import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from amaranth.lib import data

from art1.boards.client.frames import FLAG_BYTE, FrameReader, frame
from art1.boards.client.line import BITS_PER_BYTE, Line
from art1.golden.errors import ToolError
from art1.rtl.codec import byte_count
from art1.rtl.link.protocol import PREFIX_BYTES, STATUS, TOKEN_BYTES, VERSION, Kind

__all__ = ["Session", "SilentBoard"]

_SEQUENCES = 256
_RETRY_SECONDS = 0.1, 1.0  # of quiet before asking the board where it stands: at first, at most
_GREETING_SECONDS, _SILENCE_SECONDS = 2.0, 4.0  # with no intact frame at all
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
        self._unanswered: deque[bytes] = deque()  # frames as sent, numbered from `_oldest`
        self._answers: deque[bytes] = deque()
        self._oldest, self._skipped = 0, False
        self._token, self._status = b"", None
        self._patience, self._most_silence = _RETRY_SECONDS[0], _GREETING_SECONDS
        self._frame_seconds = 0.0
        self._heard = self._progressed = line.now()
        self.recoveries = 0

        while not (status := self._query(Kind.HELLO)).greeted:
            pass  # that answered an earlier host's SYNC, and a damaged HELLO lent it the token
        self.identity, self._oldest = status.identity, status.expected
        self._frame_seconds = self.identity.frame_bytes * BITS_PER_BYTE / line.baud
        self._most_silence = _SILENCE_SECONDS

    def exchange(self, requests: Iterable[bytes]) -> Iterator[bytes]:
        """The results of each frame of requests, both without their prefixes."""
        if self._unanswered or self._answers:
            raise ToolError(f"an earlier run on {self._line.name} broke off: connect again")
        unsent, window = iter(requests), self.identity.window
        while True:
            self._heard = self._progressed = self._line.now()
            while (
                not self._answers
                and len(self._unanswered) < window
                and (body := next(unsent, None))
            ):
                sequence = (self._oldest + len(self._unanswered)) % _SEQUENCES
                self._unanswered.append(wire := frame(bytes([Kind.REQUESTS, sequence]) + body))
                self._send(wire)
            if not (self._unanswered or self._answers):
                return
            while not self._answers:
                if not self._wait(lambda: self._answers or self._skipped) or self._skipped:
                    self._recover()
            yield self._answers.popleft()

    def _recover(self) -> None:
        self.recoveries += 1
        was_quiet = not self._skipped
        status = self._query(Kind.SYNC)
        if not status.greeted:
            raise ToolError(
                f"the board on {self._line.name} was reset during the run, and lost what it had "
                f"learned"
            )
        accepted = (status.expected - self._oldest) % _SEQUENCES
        if accepted > len(self._unanswered):
            raise ToolError(f"another program is sending to the board on {self._line.name}")
        if was_quiet and len(self._answers) > 1:  # it was only slow, as a simulated one is
            self._patience = min(2 * self._patience, _RETRY_SECONDS[1])
        for wire in list(self._unanswered)[accepted:]:
            self._send(wire)

    def _query(self, kind: Kind) -> data.Const:
        """The token marks a STATUS from after every earlier frame had reached the board."""
        self._token, self._status = secrets.token_bytes(TOKEN_BYTES), None
        while self._status is None:
            # The first flag ends any part of a frame that noise or a killed program left.
            self._send(FLAG_BYTE + frame(bytes([kind, self._oldest]) + self._token))
            self._wait(lambda: self._status is not None)
        return self._status

    def _send(self, wire: bytes) -> None:
        """Also reads, so that the driver's buffer does not overflow while a window goes out."""
        self._line.write(wire)
        self._listen(wait=False)

    def _wait(self, has_come: Callable[[], object]) -> bool:
        """False after a spell of quiet, and an error once the board is past hope."""
        line, began = self._line, self._line.now()
        while True:
            self._listen(wait=not has_come())
            # A query waits behind every frame that was sent before it.
            now = line.now() - 2 * self._frame_seconds * len(self._unanswered)
            if now - self._heard > self._most_silence:
                raise SilentBoard(f"no answer from the board on {line.name} at {line.baud} baud")
            if now - self._progressed > _STALL_SECONDS:
                raise ToolError(
                    f"the board on {line.name} answers, but no results get through: "
                    f"try another cable, or a bitstream with a lower --baud"
                )
            if has_come():
                return True
            if line.now() - max(began, self._heard) > self._patience + 4 * self._frame_seconds:
                return False

    def _listen(self, *, wait: bool) -> None:
        for content in self._reader.feed(self._line.read(wait=wait)):
            # Anything else is the host's own frame, from a line that echoes.
            if len(content) >= PREFIX_BYTES and content[0] in (Kind.RESULTS, Kind.STATUS):
                self._heard = self._line.now()
                (self._take_results if content[0] == Kind.RESULTS else self._take_status)(content)

    def _take_results(self, content: bytes) -> None:
        ahead = (content[1] - self._oldest) % _SEQUENCES
        if ahead >= len(self._unanswered):  # a repeat, or meant for an earlier host
            return
        if ahead:
            self._skipped = True
            return
        self._unanswered.popleft()
        self._answers.append(content[PREFIX_BYTES:])
        self._oldest, self._progressed = (self._oldest + 1) % _SEQUENCES, self._heard

    def _take_status(self, content: bytes) -> None:
        if content[1] != VERSION:
            raise ToolError(
                f"the board on {self._line.name} speaks version {content[1]} of the link, and "
                f"this program version {VERSION}: build its bitstream again"
            )
        status = STATUS.from_bits(int.from_bytes(content[: byte_count(STATUS)], "little"))
        if self._status is None and status.token.to_bytes(TOKEN_BYTES, "little") == self._token:
            self._status, self._skipped = status, False
