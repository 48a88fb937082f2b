"""The size and the class of each category, which the lanes do not need."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.golden.state import State
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import Access, Lookup, Updates
from art1.rtl.pipelined.memories import read_port, write_port

__all__ = ["CategoryTable"]


class CategoryTable(wiring.Component):
    """`entries` gives a size, with the class above it. A read during an update is lost.

    A READ takes the read port over, and `class_read` is then the class of its category.
    """

    updates: Updates
    access: Access
    entries: Lookup
    class_read: Signal

    def __init__(self, geometry: Geometry, state: State) -> None:
        self._parameters, self._state = geometry.parameters, state
        super().__init__(
            {
                "updates": In(Updates.of(geometry)),
                "access": In(Access.of(geometry)),
                "entries": In(self.lookup(geometry)),
                "class_read": Out(geometry.parameters.class_shape),
            }
        )

    @staticmethod
    def lookup(geometry: Geometry) -> wiring.Signature:
        parameters = geometry.parameters
        bits = parameters.size_shape.width + parameters.class_shape.width
        return Lookup.of(parameters.category_shape, bits)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        parameters, updates, reading = self._parameters, self.updates, self.access.reading
        size_bits = parameters.size_shape.width
        sizes, classes = self._state.prototypes.sum(axis=1), self._state.classes + 1
        m.submodules.entries = entries = Memory(
            shape=len(self.entries.data),
            depth=parameters.categories,
            init=(sizes | classes << size_bits).tolist(),
        )
        entry = updates.entry
        write_port(m, entries, updates.valid, entry.category, Cat(entry.size, entry.class_))

        address = self.entries.address
        if parameters.classes:
            address = Mux(reading, self.access.change.entry.category, address)
        m.d.comb += [
            self.entries.data.eq(read_port(m, entries, address, ~updates.valid)),
            self.class_read.eq(Mux(reading, self.entries.data[size_bits:], 0)),
        ]
        return m
