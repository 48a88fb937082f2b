"""The two gain signals, which tell each layer what the other is doing."""

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

__all__ = ["GainControl"]


class GainControl(wiring.Component):
    """G2 = OR of the input bits, and G1 = G2 AND NOT R0, one cycle after `x` and `y`.

    `y` is the R layer's output, one bit a category, and R0 is the OR of those.
    """

    x: Signal
    y: Signal
    G1: Signal
    G2: Signal

    def __init__(self, inputs: int, categories: int) -> None:
        super().__init__({"x": In(inputs), "y": In(categories), "G1": Out(1), "G2": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        R0 = Signal()
        m.d.comb += R0.eq(self.y.any())
        m.d.sync += self.G2.eq(self.x.any()), self.G1.eq(self.x.any() & ~R0)
        return m
