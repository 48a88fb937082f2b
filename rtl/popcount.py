"""Counting ones with a tree of full adders."""

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

__all__ = ["Popcount", "popcount_latency"]


def _registered_levels(width: int, levels: int | None, head_start: int) -> list[bool]:
    """For each level of adders, until two bits of each weight are left: does a register follow?"""
    heights, registered = [width] + [0] * (width.bit_length() - 1), []
    while max(heights) > 2:
        carries = 0
        for weight, height in enumerate(heights):
            heights[weight], carries = height - 2 * (height // 3) + carries, height // 3
        registered.append(levels is not None and (head_start + len(registered) + 1) % levels == 0)
    return registered


def popcount_latency(width: int, levels: int | None = None, head_start: int = 0) -> int:
    return sum(_registered_levels(width, levels, head_start)) + (levels is not None)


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
        self._registered = _registered_levels(width, levels, head_start)
        self._pipelined = levels is not None
        self.latency = popcount_latency(width, levels, head_start)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        columns: list[Value] = [self.bits, *(Cat() for _ in range(len(self.count) - 1))]
        for level, registered in enumerate(self._registered):
            carries: Value = Cat()
            for weight, column in enumerate(columns):
                third = len(column) // 3
                a, b, c = (column[k * third : (k + 1) * third] for k in range(3))
                # What has waited longest goes first, into the next level's adders.
                reduced = Cat(column[3 * third :], a ^ b ^ c, carries)
                carries = a & b | c & (a | b)
                if len(reduced):
                    columns[weight] = held = Signal(
                        len(reduced), name=f"level{level}_weight{2**weight}", reset_less=True
                    )
                    m.d["sync" if registered else "comb"] += held.eq(reduced)

        first, second = (
            Cat(column[row] if row < len(column) else Const(0, 1) for column in columns)
            for row in range(2)
        )
        total = Signal.like(self.count, reset_less=True)
        m.d["sync" if self._pipelined else "comb"] += total.eq(first + second)
        m.d.comb += self.count.eq(total)
        return m
