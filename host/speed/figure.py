"""One line of the benchmark."""

from dataclasses import dataclass

__all__ = ["RATE", "Figure"]

RATE = "patterns/s"


@dataclass(frozen=True)
class Figure:
    subject: str
    task: str
    value: float
    unit: str
    basis: str = ""  # what the value was worked out from
