"""What every long check is given, and what it reports."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from art1.golden.bits import Bits
from art1.rtl.parameters import CoreParameters

__all__ = ["Check", "Scope", "Verdict", "describe_size"]


@dataclass(frozen=True, eq=False)
class Scope:
    parameters: CoreParameters  # the size to check; a check that cannot afford it names its own
    seed: int = 0
    quick: bool = False  # a small part, that takes seconds
    folder: Path = Path()  # for what a failure leaves to look at
    real: Bits | None = None  # patterns of real data, to mix with random ones


@dataclass(frozen=True)
class Verdict:
    """One row of the table of `art1 verify`."""

    subject: str  # what was checked, and at which size
    passed: bool
    detail: str  # how much was checked, or what failed
    notes: tuple[str, ...] = ()  # lines to print below the table


Check = Callable[[Executor, Scope], Iterable[Verdict]]
"""Submits its work as module-level functions with picklable arguments, and yields the verdicts.

A check that fails is a verdict. Only a tool that fails raises, with a `ToolError`.
"""


def describe_size(parameters: CoreParameters) -> str:
    p = parameters
    size = f"{p.inputs} × {p.categories}, lanes {p.built_lanes}"
    size += f", word {p.word}" * (p.word < p.inputs) + f", L {p.L}" * (p.L != 2)
    return size + f", classes {p.classes}" * (p.classes > 0) + ", replacement" * p.replacement
