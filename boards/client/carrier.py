"""What a session needs of a serial line or a network."""

from abc import ABC, abstractmethod
from typing import ClassVar

from art1.rtl.link.protocol import Format

__all__ = ["Carrier"]


class Carrier(ABC):
    """Moves the contents of frames. Each arrives intact, or not at all."""

    format: ClassVar[Format]
    name: str

    @property
    @abstractmethod
    def byte_seconds(self) -> float:
        """The time that one byte takes."""

    @property
    @abstractmethod
    def silence_error(self) -> str:
        """What to tell the user if the board says nothing."""

    @property
    @abstractmethod
    def stall_advice(self) -> str:
        """What to try if only short frames get through."""

    @abstractmethod
    def now(self) -> float:
        """In seconds."""

    @abstractmethod
    def send(self, content: bytes) -> None: ...

    @abstractmethod
    def receive(self, *, wait: bool) -> list[bytes]:
        """What has arrived. If that is nothing, `wait` lets a few milliseconds pass for more."""

    def close(self) -> None:  # noqa: B027 (not every carrier holds anything)
        """Release the port."""
