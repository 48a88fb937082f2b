"""Frames in UDP datagrams."""

import secrets
import select
import socket
import time
import weakref
from abc import abstractmethod
from contextlib import suppress
from threading import Event, Thread

from art1.boards.client.carrier import Carrier
from art1.boards.client.frames import checked, with_crc
from art1.golden.errors import InputError, ToolError
from art1.rtl.link.protocol import DATAGRAMS, RUN_BYTES, UDP_PORT, Kind

__all__ = ["DatagramLine", "UdpLine", "parse_address"]

_POLL_SECONDS = 0.02
_HOLD_SECONDS = 0.2
_LONGEST_DATAGRAM = 2048
_CHECKLIST = (
    "Check that the board has a bitstream from `art1 build` with that --ip, that its port has a "
    "gigabit link, that this computer has an address in the same subnet, and that ping reaches it."
)


class DatagramLine(Carrier):
    """It may lose, change, repeat, delay and reorder datagrams, and carry those of other runs."""

    format = DATAGRAMS

    def __init__(self, name: str) -> None:
        self.name, self._run = name, secrets.token_bytes(RUN_BYTES)

    @abstractmethod
    def write(self, datagram: bytes) -> None: ...

    @abstractmethod
    def read(self, *, wait: bool) -> list[bytes]:
        """As `receive`, but whole datagrams."""

    @property
    def byte_seconds(self) -> float:
        return 8e-9

    @property
    def silence_error(self) -> str:
        return f"no answer from a board on {self.name}.\n{_CHECKLIST}"

    @property
    def stall_advice(self) -> str:
        return "check that the whole path has an MTU of at least 1500 bytes"

    def send(self, content: bytes) -> None:
        self.write(with_crc(self._run + content))

    def receive(self, *, wait: bool) -> list[bytes]:
        ours = (datagram for datagram in self.read(wait=wait) if datagram.startswith(self._run))
        return [content for datagram in ours if (content := checked(datagram)[RUN_BYTES:])]

    def close(self) -> None:
        self.write(self._signal(Kind.RELEASE))

    def _signal(self, kind: Kind) -> bytes:
        return with_crc(self._run + kind.to_bytes(DATAGRAMS.prefix_bytes, "little"))


class UdpLine(DatagramLine):
    """A socket for `HOST` or `HOST:PORT`. While it is open, a thread keeps hold of the board."""

    def __init__(self, address: str) -> None:
        host, port = parse_address(address)
        super().__init__(f"udp:{host}:{port}")
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        try:
            self._socket.connect((host, port))  # the system then drops what others send
        except socket.gaierror, UnicodeError, TypeError:
            self._socket.close()
            raise InputError(f"{host!r} is neither an IPv4 address nor a known name") from None
        except OSError as error:
            self._socket.close()
            raise self._unreachable(error) from None
        closed = Event()
        signals = self._signal(Kind.HOLD), self._signal(Kind.RELEASE)
        holder = Thread(target=_hold, args=(self._socket, closed, *signals), daemon=True)
        holder.start()
        self._close = weakref.finalize(self, _let_go, closed, holder)

    def now(self) -> float:
        return time.monotonic()

    def write(self, datagram: bytes) -> None:
        try:
            self._socket.send(datagram)
        except BlockingIOError:
            pass  # lost like any other
        except OSError as error:
            raise self._unreachable(error) from None

    def read(self, *, wait: bool) -> list[bytes]:
        datagrams = []
        try:
            if wait:
                select.select([self._socket], [], [], _POLL_SECONDS)
            while True:
                datagrams.append(self._socket.recv(_LONGEST_DATAGRAM))
        except BlockingIOError:
            return datagrams
        except OSError as error:
            raise self._unreachable(error) from None

    def close(self) -> None:
        self._close()

    def _unreachable(self, error: OSError) -> ToolError:
        return ToolError(f"no answer from a board on {self.name}: {error.strerror}.\n{_CHECKLIST}")


def parse_address(address: str) -> tuple[str, int]:
    host, colon, port = address.partition(":")
    if not host or (colon and not (port.isdecimal() and len(port) < 6 and 0 < int(port) < 2**16)):
        raise InputError(
            f"a board's address is HOST or HOST:PORT, with a port from 1 to 65535, not {address!r}"
        )
    return host, int(port) if colon else UDP_PORT


def _hold(line: socket.socket, closed: Event, hold: bytes, release: bytes) -> None:
    with line:
        while not closed.wait(_HOLD_SECONDS):
            with suppress(OSError):
                line.send(hold)
        with suppress(OSError):
            line.send(release)


def _let_go(closed: Event, holder: Thread) -> None:
    closed.set()
    with suppress(RuntimeError):  # the garbage collector may call this in that very thread
        holder.join()
