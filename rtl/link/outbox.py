"""Sending frames out: results in order, and a status whenever one is asked for."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from art1.rtl.codec import byte_count
from art1.rtl.link.framing import Framer
from art1.rtl.link.memory import SlotAccess, SlotPort
from art1.rtl.link.one_hot import one_hot
from art1.rtl.link.protocol import PREFIX_BYTES, SERIAL, TOKEN_BYTES, VERSION, Kind, LinkParameters
from art1.rtl.link.window import Delivery, delivery_port

__all__ = ["Outbox"]


class Outbox(wiring.Component):
    """Sends the results of every frame that has been executed.

    They stay in their slots, so after a rewind they are sent again with no help from the core.
    A query waits only for the frame that is on the line.
    """

    window: Delivery
    queries: stream.Interface
    fetch: SlotAccess
    line: stream.Interface

    def __init__(self, parameters: LinkParameters) -> None:
        self._parameters = parameters
        super().__init__(
            {
                "window": Out(delivery_port(parameters)),
                "queries": In(stream.Signature(8 * TOKEN_BYTES, always_ready=True)),
                "fetch": Out(SlotPort(parameters, writes=False)),
                "line": Out(stream.Signature(8)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.framer = framer = Framer()
        wiring.connect(m, framer.line, wiring.flipped(self.line))
        fetch, window, content = self.fetch, self.window, framer.content

        status = Signal(SERIAL.status)
        m.d.comb += [
            status.kind.eq(Kind.STATUS),
            status.version.eq(VERSION),
            status.token.eq(self.queries.payload),
            status.expected.eq(window.expected),
            status.greeted.eq(window.greeted),
            status.identity.eq(self._parameters.identity),
        ]

        status_byte = Signal(8, reset_less=True)
        length = Signal(8 * PREFIX_BYTES, reset_less=True)
        seen = Signal(PREFIX_BYTES)  # bit k: byte k has been fetched
        asked = Signal()
        is_status = Signal()
        status_ends = Signal()
        results_end = Signal()
        position = fetch.offset[: ceil_log2(byte_count(SERIAL.status) + 1)]
        m.d.sync += [
            status_byte.eq(status.as_value().word_select(position, 8)),
            status_ends.eq(position == byte_count(SERIAL.status)),
            results_end.eq(seen[-1] & (fetch.offset == length[: len(fetch.offset)])),
        ]
        m.d.comb += content.payload.last.eq(Mux(is_status, status_ends, results_end))
        with m.If(fetch.done):
            prefix = Mux(seen[0], fetch.sequence, Kind.RESULTS)
            results_byte = Mux(seen[-1], fetch.data, prefix)
            m.d.sync += content.payload.data.eq(Mux(is_status, status_byte, results_byte))
            m.d.sync += fetch.offset.eq(fetch.offset + 1), seen.eq(Cat(1, seen))
            with m.If(~seen[-1]):
                m.d.sync += length.eq(Cat(length[8:], fetch.data))

        # A status takes the same steps as results do, and ignores what the memory gives.
        idle = Signal(init=1)
        measuring = Signal()
        advancing = Signal()
        one_hot(
            m,
            [
                (idle, asked | window.pending, fetch.valid),
                (fetch.valid, fetch.done, measuring),
                (measuring, 1, content.valid),
                (content.valid, content.ready & ~content.payload.last, fetch.valid),
                (content.valid, content.ready & content.payload.last, advancing),
                (advancing, 1, idle),
            ],
        )
        with m.If(idle):
            m.d.sync += fetch.offset.eq(0), seen.eq(0)
            m.d.sync += is_status.eq(asked), asked.eq(0)
        with m.If(self.queries.valid):
            m.d.sync += asked.eq(1)
        m.d.comb += [
            fetch.sequence.eq(window.number),
            window.may_rewind.eq(idle),
            window.done.eq(advancing & ~is_status),
        ]
        return m
