# amaranth: UnusedElaboratable=no
"""The bounds on a core's timing that users rely on, each tried where it is tightest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil

import numpy as np

from art1.golden.operations import Clear, Configure, Nearest, Operation, Present, Read, Write
from art1.golden.parameters import Rule, Uncommitted
from art1.golden.state import State
from art1.rtl.parameters import CoreParameters
from art1.rtl.pipelined import PipelinedCore
from art1.rtl.ports import Core

__all__ = ["Timed", "timed_operations"]

_STREAM = 100  # patterns


@dataclass(frozen=True, eq=False)
class Timed:
    """After `setup`, which leaves the core idle, `operation` takes at most `most_cycles`."""

    bound: str
    setup: list[Operation]
    operation: Operation
    most_cycles: int  # from its first request to its last result, both included


def timed_operations(core: type[Core], parameters: CoreParameters) -> Iterator[Timed]:
    """To be run in order and without stalls, on data as wide as the core."""
    n, m = parameters.inputs, parameters.categories
    rule = Rule(Fraction(1, n), parameters.L, Uncommitted.LAST, replace=parameters.replacement)
    ones, idle = np.ones((_STREAM, n), np.bool_), [Configure(rule)]
    latency = core(parameters).worst_latency + 1

    def alone(setup: Sequence[Operation], operation: Operation) -> Timed:
        return Timed("worst_latency", [*setup, *idle], operation, latency)

    # Zero prototypes never resonate, so a search tries them all, and the hand passes every mark.
    full = State(np.zeros((m, n), np.bool_), marks=[parameters.replacement] * m)
    yield alone([Clear(), *full.writes()], Present(ones[:1]))
    yield alone([], Write(m - 1, ones[0]))
    yield alone([], Read(m - 1))
    yield alone([], Nearest(ones[:1]))
    yield alone([], Present(np.eye(1, n, dtype=np.bool_)))
    if parameters.classes:
        # Each of these ranks below the one before it (if L ≤ 2) but overlaps one bit more. None has
        # the taught class, and the pattern's last bit keeps the last of them from a CONFLICT.
        half, bits = n // 2 + 1, np.arange(n)
        overlaps = np.arange(1, m + 1)[:, None]
        chain = (overlaps < half) & ((bits < overlaps) | (bits > n - overlaps))
        taught = Present((bits < half)[None], classes=np.zeros(1, int))
        yield alone(State(chain, marks=full.marks).writes(), taught)
    yield alone([], Configure(rule))
    yield alone([], Clear())
    if core is PipelinedCore:  # whose features must cost no time unless they are used
        plain = PipelinedCore(replace(parameters, classes=0, replacement=False))
        stream = Present(ones, commit=False, refine=False)
        for committed in 1, m:
            # The first stream ends the throttling that follows a change.
            setup = [*State(np.ones((committed, n), np.bool_)).writes(), stream, *idle]
            cycles = ceil(_STREAM * plain.cycles_per_pattern(committed)) + plain.worst_latency
            yield Timed("cycles_per_pattern", setup, stream, cycles)
