"""The comparison layer (layer 1), where the pattern meets the winner's prototype."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

__all__ = ["CLayer"]


class CLayer(wiring.Component):
    """Each bit of `c` is the two-out-of-three vote of `x`, `t` and `G1`, one cycle later.

    So c = x while no category is active (G1 = 1, t = 0), and c = x & t while one is (G1 = 0).
    """

    x: Signal
    t: Signal
    G1: Signal
    c: Signal

    def __init__(self, inputs: int) -> None:
        super().__init__({"x": In(inputs), "t": In(inputs), "G1": In(1), "c": Out(inputs)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # With G1's vote in hand one more is enough. Without it, both are needed.
        vote = Signal.like(self.c, reset_less=True)  # rewritten every cycle
        m.d.sync += vote.eq(Mux(self.G1, self.x | self.t, self.x & self.t))
        m.d.comb += self.c.eq(vote)
        return m
