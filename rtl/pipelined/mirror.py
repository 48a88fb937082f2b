"""A copy of the prototypes, which has the winner's change ready before it is ordered."""

from collections.abc import Sequence

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import Lookup
from art1.rtl.pipelined.memories import read_port, write_port
from art1.rtl.pipelined.schedule import MIRROR_CYCLES, RAM_CYCLES
from art1.rtl.pipelined.stages import Staged

__all__ = ["Mirror"]


class Mirror(wiring.Component):
    """Fetches a category's prototype and a slot's pattern in every cycle, in case they are needed.

    A fetch during a `write` is lost.
    """

    category: Signal  # these three in cycle 0
    slot: Signal
    hold: Signal  # keep the `prototype` of the cycle before
    overwrite: Signal  # these three in cycle MIRROR_CYCLES
    prototype: Signal
    learned: Signal  # what the pattern would make of it
    write: Signal
    written_category: Signal
    written: Signal
    patterns: Lookup

    def __init__(self, geometry: Geometry, prototypes: Sequence[int]) -> None:
        self._geometry, self._prototypes = geometry, prototypes
        category = geometry.parameters.category_shape
        super().__init__(
            {
                "category": In(category),
                "slot": In(geometry.slot_shape),
                "hold": In(1),
                "overwrite": In(1),
                "prototype": Out(geometry.word),
                "learned": Out(geometry.word),
                "write": In(1),
                "written_category": In(category),
                "written": In(geometry.word),
                "patterns": Out(Lookup.of(geometry.slot_shape, geometry.word)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry = self._geometry
        m.submodules.prototypes = prototypes = Memory(
            shape=geometry.word, depth=geometry.parameters.categories, init=self._prototypes
        )
        write_port(m, prototypes, self.write, self.written_category, self.written)
        fetched = read_port(m, prototypes, self.category, ~self.hold & ~self.write)
        pattern = Staged(m, "pattern", self.patterns.data, RAM_CYCLES).at(MIRROR_CYCLES)
        m.d.comb += [
            self.patterns.address.eq(self.slot),
            self.prototype.eq(Staged(m, "prototype", fetched, RAM_CYCLES).at(MIRROR_CYCLES)),
            self.learned.eq(Mux(self.overwrite, pattern, pattern & self.prototype)),
        ]
        return m
