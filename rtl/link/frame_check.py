"""Checking the header of a frame of requests, while the frame arrives."""

from amaranth.hdl import Cat, Module, Mux, Shape, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.compare import exceeds
from art1.rtl.link.protocol import LinkParameters
from art1.rtl.ports import Opcode

__all__ = ["FrameCheck"]


class FrameCheck(wiring.Component):
    """Says whether a frame is as long as its header makes it, and has records that can be served.

    `well_formed` is ready long before the next byte or flag can come. `closed` starts a new frame.
    """

    content: stream.Interface
    length: Signal  # of the frame so far, in bytes
    closed: Signal
    well_formed: Signal

    def __init__(self, parameters: LinkParameters) -> None:
        self._records = parameters.records
        super().__init__(
            {
                "content": In(stream.Signature(8, always_ready=True)),
                "length": In(range(parameters.frame_bytes + 1)),
                "closed": In(1),
                "well_formed": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        records, byte = self._records, self.content.payload
        seen = Signal(records.position("control") + 1)  # bit k: byte k has come
        with m.If(self.content.valid):
            m.d.sync += seen.eq(Cat(1, seen))
        with m.If(self.closed):
            m.d.sync += seen.eq(0)

        # Each of these follows the line until its own byte has passed.
        uncounted = Signal(8, reset_less=True)
        several = Signal(reset_less=True)
        taught = Signal(reset_less=True)
        taught_is_valid = Signal(reset_less=True)
        size = Signal(records.header["record_bytes"].width, reset_less=True)
        is_read = Signal(reset_less=True)
        with m.If(~seen[records.position("count")]):
            m.d.sync += uncounted.eq(byte), several.eq(exceeds(byte, 1))
        with m.If(~seen[records.position("taught")]):
            m.d.sync += taught.eq(byte[0])
            m.d.sync += taught_is_valid.eq(~exceeds(byte, int(records.class_bytes > 0)))
        for index in range(len(size) // 8):
            with m.If(~seen[records.position("record_bytes") + index]):
                m.d.sync += size.word_select(index, 8).eq(byte)
        with m.If(~seen[-1]):
            m.d.sync += is_read.eq(byte[: Shape.cast(Opcode).width] == Opcode.READ.value)

        # The length that is due, by adding the size of one record in every other cycle.
        due = Signal(len(self.length), reset_less=True)
        carry = Signal(reset_less=True)
        overflowed = Signal(reset_less=True)
        adding = Signal(reset_less=True)
        m.d.sync += adding.eq(seen[-1] & uncounted.any() & ~adding)
        m.d.sync += overflowed.eq(overflowed | carry)
        with m.If(~seen[-1]):
            m.d.sync += due.eq(records.overhead_bytes), carry.eq(0), overflowed.eq(0)
        with m.Elif(adding):
            m.d.sync += uncounted.eq(uncounted - 1)
            m.d.sync += Cat(due, carry).eq(due + size[: records.longest_bytes.bit_length()])

        # Results are written over records, and must not reach one that is still to be read.
        too_short = Signal(reset_less=True)
        too_long = Signal(reset_less=True)
        length_agrees = Signal(reset_less=True)
        limits = records.longest_bytes, records.data_bytes
        m.d.sync += [
            too_short.eq(several & (is_read | ~exceeds(size, records.short_result_bytes - 1))),
            too_long.eq(Mux(taught, *(exceeds(size, limit) for limit in limits))),
            length_agrees.eq((self.length == due) & ~overflowed),
            self.well_formed.eq(
                seen[-1] & taught_is_valid & length_agrees & ~too_short & ~too_long
            ),
        ]
        return m
