"""Sending datagrams: results to the host that holds the board, and a status to any that asks."""

from amaranth.hdl import Cat, Const, Module, Mux, ResetInserter, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.link.datagrams.gatekeeper import HOST, REPLY
from art1.rtl.link.datagrams.result_slots import SlotReader, slot_reader_port
from art1.rtl.link.datagrams.words import DATAGRAM_WORD, WORD_BITS, WORD_BYTES, word_crc
from art1.rtl.link.protocol import DATAGRAMS, VERSION, DatagramParameters, Kind
from art1.rtl.link.window import Delivery, delivery_port

__all__ = ["Sender"]


class Sender(wiring.Component):
    """A datagram has no gaps, since a MAC cannot pause. A status waits only for the one before."""

    replies: stream.Interface
    holder: data.View
    window: Delivery
    reader: SlotReader
    to_send: stream.Interface

    def __init__(self, parameters: DatagramParameters) -> None:
        self._parameters = parameters
        super().__init__(
            {
                "replies": In(stream.Signature(REPLY)),
                "holder": In(HOST),
                "window": Out(delivery_port(parameters)),
                "reader": Out(slot_reader_port(parameters)),
                "to_send": Out(stream.Signature(DATAGRAM_WORD)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        reply, window, reader, out = self.replies.payload, self.window, self.reader, self.to_send
        status = Signal(DATAGRAMS.status)
        m.d.comb += [
            status.kind.eq(Kind.STATUS),
            status.version.eq(VERSION),
            status.identity.eq(self._parameters.identity),
            *(status[name].eq(reply[name]) for name, _ in REPLY if name != "host"),
        ]
        status_words = DATAGRAMS.status.size // WORD_BITS

        # A datagram is the run, the words of a frame, and a CRC. `word` is any but results and CRC.
        is_status = Signal(reset_less=True)
        word = Signal(WORD_BITS, reset_less=True)
        from_slot = Signal(reset_less=True)
        index = Signal(range(2 ** len(reader.offset) + 2), reset_less=True)  # of the next word
        words = Signal.like(index, reset_less=True)  # in the frame
        moves = out.valid & out.ready
        crc = word_crc()
        m.submodules.crc = ResetInserter(~out.valid)(crc)
        m.d.comb += [
            crc.data.eq(Mux(from_slot, reader.data, word)),
            crc.valid.eq(moves),
            out.payload.data.eq(Mux(out.payload.last, crc.crc, crc.data)),
            out.payload.bytes.eq(WORD_BYTES * (words + 2)),
            reader.slot.eq(window.number),
            reader.offset.eq(index - 1),
            reader.enable.eq(moves),
        ]
        host = data.View(HOST, Mux(self.replies.valid, reply.host, self.holder))
        peer, last = Signal.like(host.peer, reset_less=True), Signal()
        m.d.comb += out.payload.peer.eq(peer), out.payload.last.eq(last)
        with m.If(~out.valid):
            m.d.comb += window.may_rewind.eq(self.replies.valid)
            m.d.sync += [
                out.valid.eq(self.replies.valid | window.pending),
                is_status.eq(self.replies.valid),
                peer.eq(host.peer),
                word.eq(host.run),
                words.eq(Mux(self.replies.valid, status_words, 1 + reader.words)),
                Cat(index, from_slot, last).eq(0),
            ]
        with m.Elif(out.ready & last):
            m.d.comb += self.replies.ready.eq(is_status), window.done.eq(~is_status)
            m.d.sync += out.valid.eq(0)
        with m.Elif(out.ready):
            status_word = status.as_value().word_select(
                index[: status_words.bit_length()], WORD_BITS
            )
            m.d.sync += [
                word.eq(Mux(is_status, status_word, Cat(Const(Kind.RESULTS, 8), window.number))),
                from_slot.eq(~is_status & (index != 0)),
                last.eq(index == words),
                index.eq(index + 1),
            ]
        return m
