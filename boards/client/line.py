"""A byte stream to a board, with a clock to time it by."""

import errno
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from art1.golden.errors import InputError, ToolError

__all__ = ["BITS_PER_BYTE", "Line", "SerialLine"]

BITS_PER_BYTE = 10  # with the start and stop bits

_POLL_SECONDS = 0.02
_WRITE_SECONDS = 3


class Line(ABC):
    """It may lose, change, repeat or invent bytes, but does not reorder them."""

    name: str
    baud: int

    @abstractmethod
    def now(self) -> float:
        """In seconds."""

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    def read(self, *, wait: bool) -> bytes:
        """What has arrived. If that is nothing, `wait` lets a few milliseconds pass for more."""

    def close(self) -> None:  # noqa: B027 (not every line holds anything)
        """Release the port."""


class SerialLine(Line):
    """A serial port, locked against other programs that would break in on the conversation."""

    def __init__(self, port: str, baud: int) -> None:
        self.name, self.baud = port, baud
        try:
            self._port = serial.Serial(
                port, baud, timeout=_POLL_SECONDS, write_timeout=_WRITE_SECONDS, exclusive=True
            )
        except (ValueError, OverflowError):
            raise InputError(f"{port} cannot run at {baud} baud") from None
        except serial.SerialException as error:
            reason = os.strerror(error.errno) if error.errno else "it is not a serial port"
            if error.errno == errno.EAGAIN:
                reason = "another program is using it"
            raise ToolError(f"cannot open {port}: {reason}") from None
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
