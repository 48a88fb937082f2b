# amaranth: UnusedElaboratable=no
"""The map field of ARTMAP: each category's class, and match tracking."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from art1.rtl.parameters import CoreParameters, Preload

__all__ = ["MapField"]


class MapField(wiring.Component):
    """Sets the bar of the reset comparator, and raises it above a winner of the wrong class.

    `stored` is the class of `category`, one cycle later, and `store` makes it `taught`. `mismatch`
    says that a class is taught, and that it is not `stored`.

    `bar` is `least_overlap`, until `passes` pulses during a mismatch. From the next cycle it is
    `overlap` + 1, which resets the winner. G2 = 0 lowers it again for the next pattern.
    """

    G2: Signal
    category: Signal
    taught: Signal
    store: Signal
    stored: Signal
    mismatch: Signal
    passes: Signal  # a committed winner has passed vigilance
    overlap: Signal
    least_overlap: Signal  # ceil(ρ·|x|)
    bar: Signal

    def __init__(self, parameters: CoreParameters, preload: Preload) -> None:
        self.classes = memory.Memory(
            shape=parameters.class_shape,
            depth=2 ** max(1, ceil_log2(parameters.categories)),
            init=(preload.state.classes + 1).tolist(),
        )
        self._read, self._write = self.classes.read_port(), self.classes.write_port()
        super().__init__(
            {
                "G2": In(1),
                "category": In(parameters.category_shape),
                "taught": In(parameters.class_shape),
                "store": In(1),
                "stored": Out(parameters.class_shape),
                "mismatch": Out(1),
                "passes": In(1),
                "overlap": In(parameters.size_shape),
                "least_overlap": In(parameters.size_shape),
                "bar": Out(range(parameters.inputs + 2)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.classes = self.classes
        raised = Signal.like(self.bar)  # zero until the first mismatch
        m.d.comb += [
            self._read.addr.eq(self.category),
            self._write.addr.eq(self.category),
            self._write.data.eq(self.taught),
            self._write.en.eq(self.store),
            self.stored.eq(self._read.data),
            self.mismatch.eq(self.taught.any() & (self.taught != self.stored)),
            self.bar.eq(Mux(raised.any(), raised, self.least_overlap)),
        ]
        with m.If(~self.G2):
            m.d.sync += raised.eq(0)
        with m.Elif(self.passes & self.mismatch):
            m.d.sync += raised.eq(self.overlap + 1)
        return m
