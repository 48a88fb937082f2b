"""The orienting subsystem: it rejects a winner that matches too little of the pattern."""

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.compare import below

__all__ = ["ResetComparator"]


class ResetComparator(wiring.Component):
    """`reset` fires when |c| < ρ·|x|, one cycle after its inputs. Equality resonates.

    `overlap` is |c|. It is an integer, so `least_overlap`, ceil(ρ·|x|), stands for ρ·|x| exactly.
    """

    overlap: Signal
    least_overlap: Signal
    reset: Signal

    def __init__(self, inputs: int) -> None:
        size = range(inputs + 1)
        super().__init__({"overlap": In(size), "least_overlap": In(size), "reset": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        too_little = Signal(reset_less=True)  # rewritten every cycle
        m.d.sync += too_little.eq(below(self.overlap, self.least_overlap))
        m.d.comb += self.reset.eq(too_little)
        return m
