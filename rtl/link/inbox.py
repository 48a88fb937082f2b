"""Taking frames in: each is stored as it arrives, and counts only once its CRC has passed."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from art1.rtl.link.frame_check import FrameCheck
from art1.rtl.link.framing import Deframer
from art1.rtl.link.memory import SlotAccess, SlotPort
from art1.rtl.link.protocol import PREFIX_BYTES, TOKEN_BYTES, Kind, LinkParameters

__all__ = ["QUERY", "Inbox", "Query"]

QUERY = wiring.Signature(
    {
        "asked": Out(1),  # pulse: a HELLO or a SYNC wants a STATUS
        "rewind": Out(1),  # pulse: a SYNC also wants the results from `sequence` on
        "sequence": Out(8),
        "token": Out(8 * TOKEN_BYTES),
        "greeted": Out(1),
    }
)


class Query(wiring.PureInterface):
    """The members of `QUERY`, for type checkers."""

    asked: Signal
    rewind: Signal
    sequence: Signal
    token: Signal
    greeted: Signal


class Inbox(wiring.Component):
    """Accepts the REQUESTS frame numbered `expected`, and drops every other.

    So a repeated frame is never applied twice. Between a reset and a HELLO none is accepted, so a
    host cannot go on unawares with a network that was emptied. A malformed frame is accepted with
    its count of requests overwritten by 0, so that it gets an answer but changes nothing.
    """

    line: stream.Interface
    store: SlotAccess
    executed: Signal
    expected: Signal
    query: Query

    def __init__(self, parameters: LinkParameters) -> None:
        self._parameters = parameters
        super().__init__(
            {
                "line": In(stream.Signature(8, always_ready=True)),
                "store": Out(SlotPort(parameters, writes=True)),
                "executed": In(8),
                "expected": Out(8),
                "query": Out(QUERY),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.deframer = deframer = Deframer()
        wiring.connect(m, wiring.flipped(self.line), deframer.line)
        byte, store, query = deframer.content.payload, self.store, self.query

        kinds = Kind.HELLO, Kind.SYNC, Kind.REQUESTS
        is_hello, is_sync, is_requests = (Signal(name=f"is_{k.name.lower()}") for k in kinds)
        seen = Signal(PREFIX_BYTES + TOKEN_BYTES)  # bit k: byte k has come
        sequence = Signal.like(query.sequence, reset_less=True)
        token = Signal.like(query.token, reset_less=True)
        slot_filled = Signal()
        too_long = Signal()
        emptying = Signal()
        m.d.comb += query.sequence.eq(sequence), query.token.eq(token)
        m.d.comb += store.sequence.eq(self.expected), store.data.eq(Mux(emptying, 0, byte))

        with m.If(deframer.content.valid):
            m.d.sync += seen.eq(Cat(1, seen)), store.valid.eq(1)
            m.d.sync += too_long.eq(too_long | slot_filled)
            with m.If(~seen[0]):
                m.d.sync += Cat(is_hello, is_sync, is_requests).eq(Cat(byte == k for k in kinds))
            with m.If(~seen[1]):
                m.d.sync += sequence.eq(byte)
            with m.Elif(~seen[-1] & ~is_requests):
                m.d.sync += token.eq(Cat(token[8:], byte))
        with m.If(store.done):
            m.d.sync += store.valid.eq(0), Cat(store.offset, slot_filled).eq(store.offset + 1)
        with m.If(deframer.closed):
            m.d.sync += seen.eq(0), store.offset.eq(0), slot_filled.eq(0), too_long.eq(0)

        m.submodules.check = check = FrameCheck(self._parameters)
        wiring.connect(m, deframer.content, check.content)
        m.d.comb += check.length.eq(Cat(store.offset, slot_filled))
        m.d.comb += check.closed.eq(deframer.closed)

        # A client that keeps to the window is refused only behind frames that another left.
        waiting = Signal(exact_log2(self._parameters.slots), reset_less=True)
        in_order = Signal()
        acceptable = Signal()
        accept = Signal()
        refuse = Signal()
        m.d.sync += [
            waiting.eq(self.expected - self.executed),
            in_order.eq(sequence == self.expected),
            acceptable.eq(is_requests & in_order & query.greeted & ~too_long & ~waiting.all()),
            accept.eq(deframer.intact & acceptable & check.well_formed | emptying & store.done),
            refuse.eq(deframer.intact & acceptable & ~check.well_formed),
            query.asked.eq(deframer.intact & (is_hello | is_sync)),
            query.rewind.eq(deframer.intact & is_sync),
            query.greeted.eq(query.greeted | deframer.intact & is_hello),
        ]
        with m.If(refuse):
            m.d.sync += emptying.eq(1), store.valid.eq(1)
            m.d.sync += store.offset.eq(self._parameters.records.position("count"))
        with m.If(accept):
            m.d.sync += self.expected.eq(self.expected + 1), emptying.eq(0), store.offset.eq(0)
        return m
