"""Counting the ones of a vector that arrives a word at a time."""

from amaranth.hdl import Module, Mux, Signal, Value

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.stages import Staged
from art1.rtl.popcount import Popcount

__all__ = ["tally"]


def tally(m: Module, geometry: Geometry, word: Value, first: Value, cycle: int) -> Staged[Value]:
    """The ones in every `word` since the `first`. Both are of that `cycle`."""
    m.submodules.popcount = popcount = Popcount(geometry.word, geometry.structure.popcount)
    m.d.comb += popcount.bits.eq(word)
    counted = cycle + popcount.latency
    if geometry.folds == 1:
        return Staged(m, "count", popcount.count, counted)
    total = Signal(geometry.parameters.size_shape, reset_less=True)
    restarts = Staged(m, "first", first, cycle).at(counted)
    m.d.sync += total.eq(Mux(restarts, 0, total) + popcount.count)
    return Staged(m, "count", total, counted + 1)
