"""A byte stream to a board, with a clock to time it by."""

import errno
import os
import re
import time
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

import serial

from art1.boards.client.carrier import Carrier
from art1.boards.client.frames import FLAG_BYTE, FrameReader, frame
from art1.golden.errors import InputError, ToolError
from art1.rtl.link.protocol import SERIAL, Kind

__all__ = ["BITS_PER_BYTE", "Line", "RefusedBaud", "SerialLine"]

BITS_PER_BYTE = 10  # with the start and stop bits

_POLL_SECONDS = 0.02
_WRITE_SECONDS = 3
_WINDOWS_ERROR = re.compile(r"\w+Error\((\d+), ['\"](.*?)\.?['\"], None, \d+\)")


class RefusedBaud(InputError):
    """The port's driver cannot run at that rate, but may at another."""


class Line(Carrier):
    """It may lose, change, repeat or invent bytes, but does not reorder them."""

    format = SERIAL
    baud: int

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    def read(self, *, wait: bool) -> bytes:
        """As `receive`, but bytes."""

    @property
    def byte_seconds(self) -> float:
        return BITS_PER_BYTE / self.baud

    @property
    def silence_error(self) -> str:
        return f"no answer from the board on {self.name} at {self.baud} baud"

    @property
    def stall_advice(self) -> str:
        return "try another cable, or a bitstream with a lower --baud"

    def send(self, content: bytes) -> None:
        # A query's own flag ends any part of a frame that noise or a killed program left.
        self.write(FLAG_BYTE * (content[0] != Kind.REQUESTS) + frame(content))
        # The driver's buffer must not overflow while a window goes out.
        self._unread.extend(self.read(wait=False))

    def receive(self, *, wait: bool) -> list[bytes]:
        arrived = bytes(self._unread) + self.read(wait=wait and not self._unread)
        self._unread.clear()
        return self._frames.feed(arrived)

    @cached_property
    def _unread(self) -> bytearray:
        return bytearray()

    @cached_property
    def _frames(self) -> FrameReader:
        return FrameReader()


class SerialLine(Line):
    """A serial port, locked against other programs that would break in on the conversation."""

    def __init__(self, port: str, baud: int) -> None:
        self.name, self.baud = port, baud
        try:
            self._port = serial.Serial(
                port, baud, timeout=_POLL_SECONDS, write_timeout=_WRITE_SECONDS, exclusive=True
            )
        except (ValueError, OverflowError, NotImplementedError, OSError) as error:
            raise _failure_to_open(port, baud, error) from None
        # Linux can stop a USB bridge from holding short replies back for 16 ms.
        with suppress(AttributeError, NotImplementedError, ValueError):
            self._port.set_low_latency_mode(True)

    def now(self) -> float:
        return time.monotonic()

    def write(self, data: bytes) -> None:
        with self._reporting_loss():
            self._port.write(data)

    def read(self, *, wait: bool) -> bytes:
        with self._reporting_loss():
            return self._port.read(self._port.in_waiting or int(wait))

    def close(self) -> None:
        self._port.close()

    @contextmanager
    def _reporting_loss(self) -> Iterator[None]:
        try:
            yield
        except serial.SerialTimeoutException:
            raise ToolError(f"the board on {self.name} has stopped taking data") from None
        except OSError:
            raise ToolError(f"lost the board on {self.name}: was it unplugged?") from None


def _failure_to_open(port: str, baud: int, error: Exception) -> InputError | ToolError:
    """pyserial reports each cause in another way on each system, and on Windows only as text."""
    text, number = str(error), getattr(error, "errno", None)
    is_from_driver = not isinstance(error, serial.SerialException) and number == errno.EINVAL
    if not isinstance(error, OSError) or is_from_driver or text.startswith("Cannot configure"):
        return RefusedBaud(f"{port} cannot run at {baud} baud")
    if windows := _WINDOWS_ERROR.search(text):
        in_use = int(windows[1]) == errno.EACCES  # a COM port opens for one program only
        reason = f"{windows[2]}{' (another program may be using it)' if in_use else ''}"
    elif number == errno.EAGAIN:
        reason = "another program is using it"
    elif number:
        reason = os.strerror(number)
    else:
        reason = "it is not a serial port" if text.startswith("Could not configure") else text
    return ToolError(f"cannot open {port}: {reason}")
