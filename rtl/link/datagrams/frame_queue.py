"""A FIFO for frames that are judged only at their end."""

from amaranth.hdl import Module, ShapeLike, Signal
from amaranth.lib import memory, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

__all__ = ["FrameQueue"]


class FrameQueue(wiring.Component):
    """Words reach `exit` only once their frame has been closed with `keep` high.

    A frame that has `overflowed` is dropped even so. No word may enter while `close` pulses.
    """

    entry: stream.Interface
    close: Signal
    keep: Signal
    overflowed: Signal
    exit: stream.Interface

    def __init__(self, shape: ShapeLike, depth: int) -> None:
        self._words = memory.Memory(shape=shape, depth=depth, init=[])
        super().__init__(
            {
                "entry": In(stream.Signature(shape, always_ready=True)),
                "close": In(1),
                "keep": In(1),
                "overflowed": Out(1),
                "exit": Out(stream.Signature(shape)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.words = words = self._words
        writer, reader = words.write_port(), words.read_port()
        head, kept, tail = (
            Signal(exact_log2(words.depth), name=n) for n in ("head", "kept", "tail")
        )

        # The word at the tail is always free, so writing it does no harm.
        m.d.comb += writer.addr.eq(tail), writer.data.eq(self.entry.payload)
        m.d.comb += writer.en.eq(self.entry.valid)
        with m.If(self.close):
            m.d.sync += self.overflowed.eq(0)
            with m.If(self.keep & ~self.overflowed):
                m.d.sync += kept.eq(tail)
            with m.Else():
                m.d.sync += tail.eq(kept)
        with m.Elif(self.entry.valid & ((tail + 1)[: len(tail)] == head)):
            m.d.sync += self.overflowed.eq(1)
        with m.Elif(self.entry.valid):
            m.d.sync += tail.eq(tail + 1)

        moves = ~self.exit.valid | self.exit.ready
        m.d.comb += reader.addr.eq(head), reader.en.eq(moves), self.exit.payload.eq(reader.data)
        with m.If(moves):
            m.d.sync += self.exit.valid.eq(head != kept), head.eq(head + (head != kept))
        return m
