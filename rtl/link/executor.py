"""Running accepted frames through the core, with each result written back over its request."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.codec import byte_count
from art1.rtl.link.memory import SlotAccess, SlotPort
from art1.rtl.link.one_hot import one_hot
from art1.rtl.link.protocol import PREFIX_BYTES, LinkParameters
from art1.rtl.link.window import Execution, execution_port
from art1.rtl.ports import Opcode, StatusCode, request_layout, result_layout

__all__ = ["OUTCOME", "Executor"]

OUTCOME = data.StructLayout({"opcode": Opcode, "status": StatusCode})


class Executor(wiring.Component):
    """Executes the frames that the window has accepted, one request at a time.

    The line is far slower than that. A finished slot holds its length where the frame's prefix
    was, and then its results. Every signal to or from the core meets a register.
    """

    window: Execution
    fetch: SlotAccess
    store: SlotAccess
    requests: stream.Interface
    results: stream.Interface
    outcomes: stream.Interface

    def __init__(self, parameters: LinkParameters) -> None:
        self._parameters = parameters
        super().__init__(
            {
                "window": Out(execution_port(parameters)),
                "fetch": Out(SlotPort(parameters, writes=False)),
                "store": Out(SlotPort(parameters, writes=True)),
                "requests": Out(stream.Signature(request_layout(parameters.core))),
                "results": In(stream.Signature(result_layout(parameters.core))),
                "outcomes": Out(stream.Signature(OUTCOME, always_ready=True)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        records, fetch, store = self._parameters.records, self.fetch, self.store
        header_bytes = byte_count(records.header)

        idle = Signal(init=1)
        reading_header = Signal()
        settling = Signal()
        counting = Signal()
        choosing = Signal()
        reading_record = Signal()
        offering = Signal()
        waiting = Signal()
        loading = Signal()
        writing_result = Signal()
        writing_length = Signal()
        frame_done = Signal()

        # One register holds a request's data and then its result, and moves a byte at a time.
        header = Signal(records.header, reset_less=True)
        word = Signal(8 * max(records.longest_bytes, records.long_result_bytes), reset_less=True)
        fetched = Signal(8, reset_less=True)
        padding = Signal()  # the record is over, and zeros stand for the rest of the data
        answered = Signal()
        move_header = Signal()
        move_word = Signal()
        m.d.sync += [
            fetched.eq(Mux(padding, 0, fetch.data)),
            answered.eq(self.results.valid),
            move_header.eq(reading_header & fetch.done),
            move_word.eq(
                reading_record & fetch.done | waiting & answered | writing_result & store.done
            ),
            self.requests.valid.eq(offering | self.requests.valid & ~self.requests.ready),
            self.results.ready.eq(loading),
        ]
        with m.If(move_header):
            m.d.sync += header.eq(Cat(header.as_value()[8:], fetched))
        with m.If(move_word):
            m.d.sync += word.eq(Mux(loading, self.results.payload, Cat(word[8:], fetched)))
        result = data.View(
            self.results.payload.shape(), word[: len(self.results.payload.as_value())]
        )
        request_data = word[-8 * records.data_bytes :][: records.data_bits]
        taught = header.taught[0] if records.class_bytes else Const(0)
        m.d.comb += self.requests.payload.eq(Cat(request_data, header.control))
        with m.If(taught):
            m.d.comb += self.requests.payload.class_.eq(word[-8 * records.longest_bytes :])
        m.d.comb += [
            self.outcomes.payload.opcode.eq(self.requests.payload.opcode),
            self.outcomes.payload.status.eq(result.status),
            self.outcomes.valid.eq(self.results.ready),
        ]

        index = Signal(range(max(header_bytes, len(word) // 8) + 1), reset_less=True)
        served = Signal.like(header.count, reset_less=True)
        fetch_offset = Signal.like(fetch.offset, reset_less=True)
        length = Signal.like(store.offset, reset_less=True)
        with m.If(fetch.done | store.done):
            m.d.sync += index.eq(index + 1)
        with m.If(idle | choosing | offering):
            m.d.sync += index.eq(0)
        with m.If(fetch.done & ~padding):
            m.d.sync += fetch_offset.eq(fetch_offset + 1)
        with m.If(writing_result & store.done):
            m.d.sync += length.eq(length + 1)
        with m.If(loading):
            m.d.sync += served.eq(served + 1)
        with m.If(idle):
            m.d.sync += served.eq(0), fetch_offset.eq(PREFIX_BYTES), length.eq(PREFIX_BYTES)
        m.d.comb += [
            fetch.valid.eq(reading_header | reading_record),
            fetch.sequence.eq(self.window.number),
            fetch.offset.eq(fetch_offset),
            store.valid.eq(writing_result & ~move_word | writing_length),
            store.sequence.eq(self.window.number),
            store.offset.eq(Mux(writing_length, index[0], length)),
            store.data.eq(Mux(writing_length, Mux(index[0], length[8:], length[:8]), word[:8])),
        ]

        # A byte takes four clocks or more, so every comparison has time to pass a register.
        is_read = Signal()
        all_served = Signal()
        header_ends = Signal()
        data_ends = Signal()
        result_ends = Signal()
        record_bytes = records.longest_bytes, records.data_bytes
        result_bytes = records.long_result_bytes, records.short_result_bytes
        m.d.sync += [
            is_read.eq(self.requests.payload.opcode == Opcode.READ),
            all_served.eq(served == header.count),
            header_ends.eq(index == header_bytes - 1),
            data_ends.eq(Mux(taught, *(index == size - 1 for size in record_bytes))),
            result_ends.eq(Mux(is_read, *(index == size - 1 for size in result_bytes))),
            padding.eq(reading_record & (padding | (index == header.record_bytes[: len(index)]))),
        ]
        one_hot(
            m,
            [
                (idle, self.window.pending, reading_header),
                (reading_header, fetch.done & header_ends, settling),
                (settling, 1, counting),
                (counting, 1, choosing),
                (choosing, ~all_served, reading_record),
                (reading_record, fetch.done & data_ends, offering),
                (offering, 1, waiting),
                (waiting, answered, loading),
                (loading, 1, writing_result),
                (writing_result, store.done & result_ends, settling),
                (choosing, all_served, writing_length),
                (writing_length, store.done & index[0], frame_done),
                (frame_done, 1, idle),
            ],
        )
        m.d.comb += self.window.done.eq(frame_done)
        return m
