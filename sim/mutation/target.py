"""What mutation needs of a design and its bench."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from enum import StrEnum

from amaranth.lib import wiring

__all__ = ["Fate", "Player", "Target"]


class Fate(StrEnum):
    WRONG = "wrong"  # a wrong answer, no answer, or a broken rule of the ports
    LATE = "too slow"  # right answers, but later than the documented bounds
    EQUIVALENT = "proved equivalent"
    RETIMED = "only retimed"  # right answers, in other cycles but within the bounds
    UNNOTICED = "unnoticed"


type Player[Part] = Callable[[int, Part], int | Fate]
"""Resets the netlist with the mutant of this number in force, and runs one part on it.

Gives WRONG or LATE, or else a number that changes with its timing.
"""


class Target[Part](ABC):
    """A bench is worked out once, against the model. Its parts are then played to every mutant."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def component(self) -> wiring.Component: ...

    @abstractmethod
    def record(self, verilog: str, seed: int) -> list[Part]:
        """The parts, after one that overwrites whatever outlives a reset."""

    @abstractmethod
    def player(self, verilog: str) -> AbstractContextManager[Player[Part]]: ...

    @abstractmethod
    def miter(self) -> str:
        """Module `miter`: output `differs` says that mutant `select` and the original differ.

        Its other inputs are free, and must allow all that the design's ports allow.
        """
