"""Counting the ones of a vector that arrives a word at a time."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.stages import delayed
from art1.rtl.popcount import Popcount

__all__ = ["Tally"]


class Tally(wiring.Component):
    """`count` is the ones in every `word` since the `first`, `geometry.tally_clocks` later."""

    word: Signal
    first: Signal
    count: Signal

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        super().__init__(
            {
                "word": In(geometry.word),
                "first": In(1),
                "count": Out(geometry.parameters.size_shape),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry = self._geometry
        m.submodules.popcount = popcount = Popcount(geometry.word, geometry.popcount_staging)
        m.d.comb += popcount.bits.eq(self.word)
        if geometry.folds == 1:
            m.d.comb += self.count.eq(popcount.count)
        else:
            total = Signal.like(self.count, reset_less=True)
            first = delayed(m, self.first, popcount.latency, "first")
            m.d.sync += total.eq(Mux(first, 0, total) + popcount.count)
            m.d.comb += self.count.eq(total)
        return m
