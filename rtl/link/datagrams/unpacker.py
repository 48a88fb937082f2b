"""From frames to requests, at a word a cycle."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.link.datagrams.words import WORD, WORD_BITS, WORD_BYTES
from art1.rtl.link.protocol import Records
from art1.rtl.ports import Opcode, request_layout

__all__ = ["BATCH", "Unpacker"]

BATCH = data.StructLayout({"count": 8, "opcode": Opcode})


class Unpacker(wiring.Component):
    """Issues requests without waiting for results. `batches` says first how many a frame has.

    A malformed frame has none. `frames` is a `Gatekeeper`'s, so each is whole and has no gaps.
    """

    frames: stream.Interface
    batches: stream.Interface
    requests: stream.Interface

    def __init__(self, records: Records) -> None:
        self._records = records
        super().__init__(
            {
                "frames": In(stream.Signature(WORD)),
                "batches": Out(stream.Signature(BATCH)),
                "requests": Out(stream.Signature(request_layout(records.core))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        records, frames, requests = self._records, self.frames, self.requests
        word = frames.payload.data
        size = Signal(16, reset_less=True)
        header = Signal(records.header, reset_less=True)
        class_ = Signal(records.core.class_shape, reset_less=True)
        pattern = Signal(8 * records.data_bytes, reset_less=True)
        taught = header.taught[0] if records.class_bytes else Const(0)
        m.d.comb += requests.payload.eq(Cat(pattern[: records.data_bits], header.control))
        with m.If(taught):
            m.d.comb += requests.payload.class_.eq(class_)

        count, record_bytes = header.count, header.record_bytes
        record_words = record_bytes[: records.longest_bytes.bit_length()] // WORD_BYTES
        too_short = (requests.payload.opcode == Opcode.READ) | (
            record_bytes < records.short_result_bytes
        )
        well_formed = Signal(reset_less=True)
        m.d.sync += well_formed.eq(
            (size == records.overhead_bytes + WORD_BYTES * (count * record_words))
            & (record_bytes % WORD_BYTES == 0)
            & (record_bytes <= Mux(taught, records.longest_bytes, records.data_bytes))
            & (header.taught <= int(records.class_bytes > 0))
            & ~((count > 1) & too_short)
            & (count <= records.most_requests)
        )
        m.d.comb += self.batches.payload.count.eq(Mux(well_formed, count, 0))
        m.d.comb += self.batches.payload.opcode.eq(requests.payload.opcode)

        header_words = records.header.size // WORD_BITS
        index = Signal(range(max(header_words, records.longest_bytes // WORD_BYTES)))
        left = Signal.like(count, reset_less=True)
        is_free = ~requests.valid | requests.ready
        with m.If(requests.ready):
            m.d.sync += requests.valid.eq(0)
        with m.FSM():
            with m.State("size"), m.If(is_free & frames.valid):
                m.d.comb += frames.ready.eq(1)
                m.d.sync += size.eq(word), index.eq(0), pattern.eq(0), class_.eq(0)
                m.next = "header"
            with m.State("header"):
                m.d.comb += frames.ready.eq(1)
                m.d.sync += header.eq(Cat(header.as_value()[WORD_BITS:], word)), index.eq(index + 1)
                with m.If(index == header_words - 1):
                    m.next = "check"
            with m.State("check"):
                m.next = "announce"
            with m.State("announce"):
                m.d.comb += self.batches.valid.eq(1)
                m.d.sync += left.eq(count), index.eq(0)
                with m.If(self.batches.ready & (self.batches.payload.count != 0)):
                    m.next = "records"
                with m.Elif(self.batches.ready):
                    m.next = "skip"
            with m.State("records"), m.If(is_free):
                m.d.comb += frames.ready.eq(record_words != 0)
                m.d.sync += index.eq(index + 1)
                with m.If(frames.ready & taught & (index == 0)):
                    m.d.sync += class_.eq(word)
                for place in range(len(pattern) // WORD_BITS):
                    with m.If(frames.ready & (index == place + taught)):
                        m.d.sync += pattern.word_select(place, WORD_BITS).eq(word)
                with m.If(index + 1 >= record_words):
                    m.d.sync += requests.valid.eq(1), index.eq(0), left.eq(left - 1)
                    with m.If(left == 1):
                        m.next = "skip"
            with m.State("skip"):  # the CRC, or all of a malformed frame
                m.d.comb += frames.ready.eq(1)
                with m.If(frames.payload.last):
                    m.next = "size"
        return m
