"""Counting ones with a tree of full adders."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

__all__ = ["Popcount", "Staging", "popcount_latency"]

_Heap = Sequence[Value]
"""Bits that are still to be added: those of weight 1, of weight 2, and so on."""

_MERGED_HEAPS, _LEVELS_A_MERGE = 4, 3


class Staging(NamedTuple):
    """Where a popcount has its registers, and in which order it adds."""

    levels: int  # of logic, between registers
    head_start: int  # so many of the first clock's levels are left to whatever drives the bits
    span: int | None = None  # add neighbours first, in runs of so many bits


class Popcount(wiring.Component):
    """`count` is the number of ones in `bits`, `latency` clocks later. It never stalls.

    Without a `staging` it is combinational. With one, `count` is a register too.

    Each level adds three whole vectors of equal weight bit by bit. That takes two small LUTs for
    each bit that it removes, and simulates as a few word operations.
    """

    bits: Signal
    count: Signal

    def __init__(self, width: int, staging: Staging | None = None) -> None:
        super().__init__({"bits": In(width), "count": Out(range(width + 1))})
        self._staging = staging
        self.latency = popcount_latency(width, staging) if staging else 0

    def elaborate(self, platform: object) -> Module:
        m, staging = Module(), self._staging

        def hold(level: int, name: str, column: Value) -> Value:
            registered = staging and (staging.head_start + level) % staging.levels == 0
            held = Signal(len(column), name=name, reset_less=True)
            m.d["sync" if registered else "comb"] += held.eq(column)
            return held

        heap, _ = _two_rows(self.bits, staging.span if staging else None, hold)
        first, second = (
            Cat(column[row] if row < len(column) else Const(0, 1) for column in heap)
            for row in range(2)
        )
        total = Signal.like(self.count, reset_less=True)
        m.d["sync" if staging else "comb"] += total.eq(first + second)
        m.d.comb += self.count.eq(total)
        return m


@cache
def popcount_latency(width: int, staging: Staging) -> int:
    _, depth = _two_rows(
        Signal(width), staging.span, lambda level, name, column: Signal(len(column))
    )
    return (staging.head_start + depth) // staging.levels + 1


def _two_rows(
    bits: Value, span: int | None, hold: Callable[[int, str, Value], Value]
) -> tuple[_Heap, int]:
    """A heap of the same sum with at most two bits of each weight, and the levels that it took."""
    higher = [Cat()] * (len(bits).bit_length() - 1)
    span = span or len(bits)
    heaps, level = [[bits[start : start + span], *higher] for start in range(0, len(bits), span)], 0
    while len(heaps) > 1 or max(map(len, heaps[0])) > 2:
        level += 1
        heaps = [
            [
                hold(level, f"level{level}_heap{number}_weight{2**weight}", column)
                if len(column)
                else column
                for weight, column in enumerate(_add_threes(heap))
            ]
            for number, heap in enumerate(heaps)
        ]
        if level % _LEVELS_A_MERGE == 0:
            heaps = [
                [
                    Cat(columns)
                    for columns in zip(*heaps[first : first + _MERGED_HEAPS], strict=True)
                ]
                for first in range(0, len(heaps), _MERGED_HEAPS)
            ]
    return heaps[0], level


def _add_threes(heap: _Heap) -> _Heap:
    """One level of full adders. No carry can leave the top weight, as the sum fits."""
    added, carries = [], Cat()
    for column in heap:
        third = len(column) // 3
        a, b, c = (column[k * third : (k + 1) * third] for k in range(3))
        # What has waited longest goes first, into the next level's adders.
        added.append(
            Cat(column[3 * third :], a ^ b ^ c, carries) if third or len(carries) else column
        )
        carries = a & b | c & (a | b)
    return added
