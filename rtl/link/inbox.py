"""Taking frames in: each is stored as it arrives, and counts only once its CRC has passed."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.link.frame_check import FrameCheck
from art1.rtl.link.framing import Deframer
from art1.rtl.link.memory import SlotAccess, SlotPort
from art1.rtl.link.protocol import PREFIX_BYTES, TOKEN_BYTES, Kind, LinkParameters
from art1.rtl.link.window import Admission, admission_port

__all__ = ["Inbox"]


class Inbox(wiring.Component):
    """Accepts the REQUESTS frame that the window admits, and drops every other.

    A malformed frame is accepted with its count of requests overwritten by 0, so that it gets an
    answer but changes nothing. `queries` has the token of each HELLO and SYNC, and holds it.
    """

    line: stream.Interface
    store: SlotAccess
    window: Admission
    queries: stream.Interface

    def __init__(self, parameters: LinkParameters) -> None:
        self._parameters = parameters
        super().__init__(
            {
                "line": In(stream.Signature(8, always_ready=True)),
                "store": Out(SlotPort(parameters, writes=True)),
                "window": Out(admission_port(parameters)),
                "queries": Out(stream.Signature(8 * TOKEN_BYTES, always_ready=True)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.deframer = deframer = Deframer()
        wiring.connect(m, wiring.flipped(self.line), deframer.line)
        byte, store, window = deframer.content.payload, self.store, self.window

        kinds = Kind.HELLO, Kind.SYNC, Kind.REQUESTS
        is_hello, is_sync, is_requests = (Signal(name=f"is_{k.name.lower()}") for k in kinds)
        seen = Signal(PREFIX_BYTES + TOKEN_BYTES)  # bit k: byte k has come
        sequence = Signal.like(window.number, reset_less=True)
        token = Signal.like(self.queries.payload, reset_less=True)
        stored = Signal(len(store.offset) + 1)  # bytes of this frame
        too_long = Signal()
        emptying = Signal()
        m.d.comb += window.number.eq(sequence), self.queries.payload.eq(token)
        m.d.comb += store.sequence.eq(window.expected), store.data.eq(Mux(emptying, 0, byte))

        with m.If(deframer.content.valid):
            m.d.sync += seen.eq(Cat(1, seen)), store.valid.eq(1)
            m.d.sync += too_long.eq(too_long | stored[-1])
            with m.If(~seen[0]):
                m.d.sync += Cat(is_hello, is_sync, is_requests).eq(Cat(byte == k for k in kinds))
            with m.If(~seen[1]):
                m.d.sync += sequence.eq(byte)
            with m.Elif(~seen[-1] & ~is_requests):
                m.d.sync += token.eq(Cat(token[8:], byte))
        with m.If(store.done):
            m.d.sync += store.valid.eq(0), stored.eq(stored + 1)
        with m.If(deframer.closed):
            m.d.sync += seen.eq(0), too_long.eq(0)
        with m.If(deframer.closed | emptying):
            m.d.sync += stored.eq(0)
        count_position = self._parameters.records.position("count")
        m.d.comb += store.offset.eq(stored | Mux(emptying, count_position, 0))

        m.submodules.check = check = FrameCheck(self._parameters)
        wiring.connect(m, deframer.content, check.content)
        m.d.comb += check.length.eq(stored)
        m.d.comb += check.closed.eq(deframer.closed)

        acceptable = Signal()
        accept = Signal()
        refuse = Signal()
        m.d.sync += [
            acceptable.eq(is_requests & window.admits & ~too_long),
            accept.eq(deframer.intact & acceptable & check.well_formed | emptying & store.done),
            refuse.eq(deframer.intact & acceptable & ~check.well_formed),
            self.queries.valid.eq(deframer.intact & (is_hello | is_sync)),
            window.rewind.eq(deframer.intact & is_sync),
        ]
        m.d.comb += window.greet.eq(deframer.intact & is_hello), window.accept.eq(accept)
        with m.If(refuse):
            m.d.sync += emptying.eq(1), store.valid.eq(1)
        with m.If(accept):
            m.d.sync += emptying.eq(0)
        return m
