"""The host's side of the link protocol: a window of numbered frames, each applied exactly once."""

import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from amaranth.lib import data

from art1.boards.client.carrier import Carrier
from art1.golden.errors import ToolError
from art1.rtl.codec import byte_count
from art1.rtl.link.protocol import TOKEN_BYTES, VERSION, Kind

__all__ = ["BusyBoard", "Session", "SilentBoard"]

_RETRY_SECONDS = 0.1, 1.0  # of quiet before asking the board where it stands: at first, at most
_GREETING_SECONDS, _SILENCE_SECONDS = 2.0, 4.0  # with no intact frame at all
_STALL_SECONDS = 15.0  # with frames, but not the one that is needed
_ALIVE_SECONDS = 1.0  # another host that is heard for so long is more than a late datagram
_GONE_SECONDS = 2.0  # another host that is silent for so long has gone


class SilentBoard(ToolError):
    """Nothing intelligible came back, as also happens at the wrong baud rate."""


class BusyBoard(ToolError):
    """Another host holds the board."""


class Session:
    """Greets the board on `line`, which changes nothing in its network.

    Whenever results stop or skip a number, the host asks the board where it stands. The board
    then repeats the results that the host lacks, and the host the requests that the board lacks.
    """

    identity: data.Const

    recoveries: int
    """How many times that has happened."""

    def __init__(self, line: Carrier) -> None:
        self._line, self._prefix_bytes = line, line.format.prefix_bytes
        self._numbers = 256**line.format.number_bytes
        self._unanswered: deque[bytes] = deque()  # frames as sent, numbered from `_oldest`
        self._answers: deque[bytes] = deque()
        self._oldest, self._skipped = 0, False
        self._token, self._status = b"", None
        self._patience, self._most_silence = _RETRY_SECONDS[0], _GREETING_SECONDS
        self._frame_seconds = 0.0
        self._heard = self._progressed = line.now()
        self.recoveries = 0

        status = self._greet()
        self.identity, self._oldest = status.identity, status.expected
        self._window = self.identity.window
        self._frame_seconds = self.identity.frame_bytes * line.byte_seconds
        self._most_silence = _SILENCE_SECONDS

    def exchange(self, requests: Iterable[bytes]) -> Iterator[bytes]:
        """The results of each frame of requests, both without their prefixes."""
        line, unanswered, answers = self._line, self._unanswered, self._answers
        if unanswered or answers:
            raise ToolError(f"an earlier run on {line.name} broke off: connect again")
        unsent = iter(requests)
        while True:
            for body in islice(unsent, self._window - len(unanswered)):
                content = self._prefix(Kind.REQUESTS, self._oldest + len(unanswered)) + body
                unanswered.append(content)
                line.send(content)
            if not unanswered:
                return
            self._heard = self._progressed = line.now()
            while not answers:
                if not self._wait(lambda: answers or self._skipped) or self._skipped:
                    self._recover()
            while answers:
                yield answers.popleft()

    def _greet(self) -> data.Const:
        """On a serial line, only a damaged HELLO that lent its token to a SYNC needs a second."""
        status = self._query(Kind.HELLO)
        began = last_heard = self._line.now()
        while not status.greeted:
            stamp, quoted = status.stamp, b""
            if not status.held or self._line.now() - last_heard > _GONE_SECONDS:
                quoted = stamp.to_bytes(status.shape()["stamp"].width // 8, "little")
            else:
                self._wait(lambda: False)
            status = self._query(Kind.HELLO, quoted)
            if status.held and status.stamp != stamp:
                last_heard = self._line.now()
            if not status.greeted and last_heard - began > _ALIVE_SECONDS:
                raise BusyBoard(
                    f"the board on {self._line.name} is busy with another host. "
                    f"Try again when that has finished."
                )
        return status

    def _recover(self) -> None:
        self.recoveries += 1
        was_quiet, oldest, sent = not self._skipped, self._oldest, list(self._unanswered)
        status = self._query(Kind.SYNC)
        if not status.greeted:
            also = ", or was taken by another host" * self._line.format.is_shared
            raise ToolError(
                f"the board on {self._line.name} was reset during the run{also}, and lost what it "
                f"had learned"
            )
        accepted = (status.expected - oldest) % self._numbers
        if accepted > len(sent):
            raise ToolError(f"another program is sending to the board on {self._line.name}")
        if was_quiet and len(self._answers) > 1:  # it was only slow, as a simulated one is
            self._patience = min(2 * self._patience, _RETRY_SECONDS[1])
        for content in sent[accepted:]:
            self._line.send(content)

    def _query(self, kind: Kind, more: bytes = b"") -> data.Const:
        """The token tells the STATUS that answers this query from any older one."""
        self._token, self._status = secrets.token_bytes(TOKEN_BYTES), None
        while self._status is None:
            self._line.send(self._prefix(kind, self._oldest) + self._token + more)
            self._wait(lambda: self._status is not None)
        return self._status

    def _prefix(self, kind: Kind, number: int) -> bytes:
        return (kind | number % self._numbers << 8).to_bytes(self._prefix_bytes, "little")

    def _wait(self, has_come: Callable[[], object]) -> bool:
        """False after a spell of quiet, and an error once the board is past hope."""
        line, began = self._line, self._line.now()
        while True:
            self._listen(wait=not has_come())
            # A query waits behind every frame that was sent before it.
            now = line.now() - 2 * self._frame_seconds * len(self._unanswered)
            if now - self._heard > self._most_silence:
                raise SilentBoard(line.silence_error)
            if now - self._progressed > _STALL_SECONDS:
                raise ToolError(
                    f"the board on {line.name} answers, but no results get through: "
                    f"{line.stall_advice}"
                )
            if has_come():
                return True
            if line.now() - max(began, self._heard) > self._patience + 4 * self._frame_seconds:
                return False

    def _listen(self, *, wait: bool) -> None:
        contents, now = self._line.receive(wait=wait), self._line.now()
        for content in contents:
            # Anything else is the host's own frame, from a line that echoes.
            if content[0] == Kind.RESULTS and len(content) >= self._prefix_bytes:
                self._heard = now
                self._take_results(content)
            elif content[0] == Kind.STATUS and len(content) > 1:
                self._heard = now
                self._take_status(content)

    def _take_results(self, content: bytes) -> None:
        number = int.from_bytes(content[1 : self._prefix_bytes], "little")
        ahead = (number - self._oldest) % self._numbers
        if ahead >= len(self._unanswered):  # a repeat, or meant for an earlier host
            return
        if ahead:
            self._skipped = True
            return
        self._unanswered.popleft()
        self._answers.append(content[self._prefix_bytes :])
        self._oldest, self._progressed = (number + 1) % self._numbers, self._heard

    def _take_status(self, content: bytes) -> None:
        if content[1] != VERSION:
            raise ToolError(
                f"the board on {self._line.name} speaks version {content[1]} of the link, and "
                f"this program version {VERSION}: build its bitstream again"
            )
        layout = self._line.format.status
        status = layout.from_bits(int.from_bytes(content[: byte_count(layout)], "little"))
        if self._status is None and status.token.to_bytes(TOKEN_BYTES, "little") == self._token:
            self._status, self._skipped = status, False
