"""Counting ones with a tree of full adders."""

from collections.abc import Callable, Sequence
from functools import cache

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

__all__ = ["Popcount", "popcount_latency"]

_Heap = Sequence[Value]
"""Bits that are still to be added: those of weight 1, of weight 2, and so on."""

# Memories hold neighbouring bits together, so adding neighbours first keeps the wires short.
_FIRST_HEAP_BITS = 32
_MERGED_HEAPS, _LEVELS_A_MERGE = 4, 3


class Popcount(wiring.Component):
    """`count` is the number of ones in `bits`, `latency` clocks later. It never stalls.

    With `levels` None it is combinational. Otherwise a register follows every `levels` levels of
    logic, and `count`. `head_start` of the first stage's levels are left to whatever drives `bits`.

    Each level adds three whole vectors of equal weight bit by bit. That takes two small LUTs for
    each bit that it removes, and simulates as a few word operations.
    """

    bits: Signal
    count: Signal

    def __init__(self, width: int, levels: int | None = None, head_start: int = 0) -> None:
        super().__init__({"bits": In(width), "count": Out(range(width + 1))})
        self._levels, self._head_start = levels, head_start
        self.latency = popcount_latency(width, levels, head_start)

    def elaborate(self, platform: object) -> Module:
        m = Module()

        def hold(level: int, name: str, column: Value) -> Value:
            registered = self._levels and (self._head_start + level) % self._levels == 0
            held = Signal(len(column), name=name, reset_less=True)
            m.d["sync" if registered else "comb"] += held.eq(column)
            return held

        heap, _ = _two_rows(self.bits, hold)
        first, second = (
            Cat(column[row] if row < len(column) else Const(0, 1) for column in heap)
            for row in range(2)
        )
        total = Signal.like(self.count, reset_less=True)
        m.d["sync" if self._levels else "comb"] += total.eq(first + second)
        m.d.comb += self.count.eq(total)
        return m


@cache
def popcount_latency(width: int, levels: int | None = None, head_start: int = 0) -> int:
    _, depth = _two_rows(Signal(width), lambda level, name, column: Signal(len(column)))
    return (head_start + depth) // levels + 1 if levels else 0


def _two_rows(bits: Value, hold: Callable[[int, str, Value], Value]) -> tuple[_Heap, int]:
    """A heap of the same sum with at most two bits of each weight, and the levels that it took."""
    higher = [Cat()] * (len(bits).bit_length() - 1)
    starts = range(0, len(bits), _FIRST_HEAP_BITS)
    heaps, level = [[bits[start : start + _FIRST_HEAP_BITS], *higher] for start in starts], 0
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
