"""Taking datagrams in, and deciding which host holds the board."""

from amaranth.hdl import Cat, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from art1.rtl.link.datagrams.frame_queue import FrameQueue
from art1.rtl.link.datagrams.words import DATAGRAM_WORD, PEER, WORD, WORD_BYTES, word_crc
from art1.rtl.link.protocol import (
    DATAGRAMS,
    RUN_BYTES,
    STAMP_BYTES,
    TOKEN_BYTES,
    DatagramParameters,
    Kind,
)
from art1.rtl.link.window import Admission, admission_port

__all__ = ["HOST", "REPLY", "Gatekeeper"]

HOST = data.StructLayout({"peer": PEER, "run": 8 * RUN_BYTES})
REPLY = data.StructLayout(
    {"host": HOST}
    | {name: DATAGRAMS.status[name].shape for name in ("token", "expected", "greeted", "stamp")}
    | {"held": 1}
)

_RUN, _PREFIX, _TOKEN, _STAMP = range(4)  # the words that lead a datagram


class Gatekeeper(wiring.Component):
    """Queues the requests of the host that holds the board, and has every host's queries answered.

    A HELLO takes hold of the board if it quotes the current stamp. The stamp advances with each
    datagram from the holder, so an old HELLO is void, and others can tell when the holder has gone.

    A frame in `frames` is its datagram's size in bytes, and then all that follows the prefix.
    """

    received: stream.Interface
    window: Admission
    frames: stream.Interface
    replies: stream.Interface
    holder: data.View

    def __init__(self, parameters: DatagramParameters) -> None:
        self._parameters = parameters
        super().__init__(
            {
                "received": In(stream.Signature(DATAGRAM_WORD)),
                "window": Out(admission_port(parameters)),
                "frames": Out(stream.Signature(WORD)),
                "replies": Out(stream.Signature(REPLY)),
                "holder": Out(HOST),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        parameters, window, word = self._parameters, self.window, self.received.payload
        m.submodules.queue = queue = FrameQueue(WORD, parameters.memory_bytes // WORD_BYTES)
        connect(m, queue.exit, flipped(self.frames))

        # After its last word, a datagram is checked, obeyed and answered in a cycle each.
        checking = Signal()
        obeying = Signal()
        answering = Signal()
        arrives = self.received.valid & self.received.ready
        m.d.comb += self.received.ready.eq(~(checking | obeying | answering))
        m.d.sync += Cat(checking, obeying, answering).eq(
            Cat(arrives & word.last, checking, obeying)
        )

        crc = word_crc()
        m.submodules.crc = ResetInserter(obeying)(crc)
        m.d.comb += crc.data.eq(word.data), crc.valid.eq(arrives)

        sender = Signal(HOST, reset_less=True)
        size = Signal.like(word.bytes, reset_less=True)
        kind = Signal(8, reset_less=True)
        number = Signal.like(window.number, reset_less=True)
        token = Signal(8 * TOKEN_BYTES, reset_less=True)
        quoted = Signal(8 * STAMP_BYTES, reset_less=True)
        count = Signal(len(size) - 2)  # of words so far
        with m.If(arrives):
            m.d.sync += count.eq(count + 1)
            with m.Switch(count):
                with m.Case(_RUN):
                    m.d.sync += sender.peer.eq(word.peer), sender.run.eq(word.data)
                    m.d.sync += size.eq(word.bytes)
                with m.Case(_PREFIX):
                    m.d.sync += Cat(kind, number).eq(word.data)
                with m.Case(_TOKEN):
                    m.d.sync += token.eq(word.data)
                with m.Case(_STAMP):
                    m.d.sync += quoted.eq(word.data)
        with m.If(obeying):
            m.d.sync += count.eq(0)
        m.d.comb += [
            queue.entry.valid.eq(arrives & (count != _RUN)),
            queue.entry.payload.data.eq(Mux(count == _PREFIX, size, word.data)),
            queue.entry.payload.last.eq(word.last),
        ]

        def has(index: int) -> Value:
            return count > index + 1  # the CRC comes after it

        held = Signal()
        stamp = Signal.like(quoted, reset_less=True)
        intact = Signal()
        from_holder = Signal()
        asks = Signal()
        claims = Signal()
        has_requests = Signal()
        is_recent = Signal()
        m.d.sync += [
            intact.eq(checking & crc.match_detected & (size == WORD_BYTES * count) & has(_PREFIX)),
            from_holder.eq(held & (sender == self.holder)),
            # While one query is being answered, others are as good as lost.
            asks.eq(kind.matches(Kind.HELLO, Kind.SYNC) & has(_TOKEN) & ~self.replies.valid),
            claims.eq((kind == Kind.HELLO) & has(_STAMP) & (quoted == stamp)),
            has_requests.eq(
                (kind == Kind.REQUESTS)
                & (size >= parameters.records.overhead_bytes)
                & (size <= parameters.frame_bytes)
            ),
            is_recent.eq((window.expected - number)[: len(number)] <= parameters.window),
        ]
        obeys, takes_hold = intact & from_holder, intact & ~from_holder & asks & claims
        m.d.comb += [
            queue.close.eq(obeying),
            queue.keep.eq(obeys & has_requests & window.admits),
            window.accept.eq(queue.keep & ~queue.overflowed),
            window.greet.eq(takes_hold),
            # A new holder is sent none of the results of the last.
            window.rewind.eq(takes_hold | obeys & asks & (kind == Kind.SYNC) & is_recent),
            window.number.eq(Mux(takes_hold, window.expected, number)),
        ]
        with m.If(takes_hold):
            m.d.sync += held.eq(1), self.holder.eq(sender)
        with m.If(obeys & (kind == Kind.RELEASE)):
            m.d.sync += held.eq(0)

        # Until the first datagram the stamp counts cycles, so it differs after each power-up.
        has_heard = Signal()
        m.d.sync += has_heard.eq(has_heard | intact)
        with m.If(obeys | takes_hold | ~has_heard):
            m.d.sync += stamp.eq(stamp + 1)

        reply = self.replies.payload
        is_asked = Signal()
        is_greeted = Signal()
        m.d.sync += is_asked.eq(intact & asks), is_greeted.eq(obeys | takes_hold)
        with m.If(self.replies.ready):
            m.d.sync += self.replies.valid.eq(0)
        with m.If(is_asked):
            m.d.sync += [
                self.replies.valid.eq(1),
                reply.host.eq(sender),
                reply.token.eq(token),
                reply.expected.eq(window.expected),
                reply.greeted.eq(is_greeted),
                reply.stamp.eq(stamp),
                reply.held.eq(held),
            ]
        return m
