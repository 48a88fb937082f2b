"""What mutation needs of a design and its bench."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Generic, TypeVar

from amaranth.lib import wiring

__all__ = ["TIMED_PARTS", "Player", "Target"]

TIMED_PARTS = 9
"""Tests pin the timing of a bench's first parts, so a change of it there counts as caught."""

Part = TypeVar("Part")
Player = Callable[[int, Part], int | None]
"""Resets the netlist with the mutant of this number in force, and runs one part on it.

Gives None if it goes wrong, or else a number that changes with its timing.
"""


class Target(ABC, Generic[Part]):
    """A bench is worked out once, against the model. Its parts are then played to every mutant."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def component(self) -> wiring.Component: ...

    @abstractmethod
    def record(self, verilog: str, seed: int, quick: bool) -> list[Part]:
        """The parts, after one that overwrites whatever outlives a reset."""

    @abstractmethod
    def player(self, verilog: str) -> AbstractContextManager[Player[Part]]: ...

    @abstractmethod
    def miter(self) -> str:
        """Module `miter`: output `differs` says that mutant `select` and the original differ.

        Its other inputs are free, and must allow all that the design's ports allow.
        """
