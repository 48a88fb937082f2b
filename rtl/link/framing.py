"""Frames on a byte stream: a flag at each end, escapes within, and a CRC-32 before the last flag.

Both directions take a few clocks over each byte, as a UART leaves them eighty or more.
"""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, ResetInserter, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.crc.catalog import CRC32_ISO_HDLC
from amaranth.lib.wiring import In, Out

from art1.rtl.link.one_hot import one_hot
from art1.rtl.link.protocol import CRC_BYTES, ESCAPE, ESCAPE_FLIP, FLAG

__all__ = ["FRAME_BYTE", "Deframer", "Framer"]

FRAME_BYTE = data.StructLayout({"data": 8, "last": 1})


def _new_crc() -> Any:  # noqa: ANN401 (the type stubs lack lib.crc)
    return CRC32_ISO_HDLC(8).create()


class Deframer(wiring.Component):
    """Offers each byte of a frame, its CRC included. The payload holds until the next.

    A flag pulses `closed`, and `intact` with it if the CRC is right.
    """

    line: stream.Interface
    content: stream.Interface
    closed: Signal
    intact: Signal

    def __init__(self) -> None:
        super().__init__(
            {
                "line": In(stream.Signature(8, always_ready=True)),
                "content": Out(stream.Signature(8, always_ready=True)),
                "closed": Out(1),
                "intact": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        crc = _new_crc()
        m.submodules.crc = ResetInserter(self.closed)(crc)
        m.d.comb += crc.data.eq(self.content.payload), crc.valid.eq(self.content.valid)

        arrived = Signal()
        is_flag = Signal()
        is_escape = Signal()
        escaped = Signal()
        crc_matches = Signal()
        m.d.sync += [
            arrived.eq(self.line.valid),
            is_flag.eq(self.line.payload == FLAG),
            is_escape.eq(self.line.payload == ESCAPE),
            crc_matches.eq(crc.match_detected),
            self.content.valid.eq(arrived & ~is_flag & ~is_escape),
            self.closed.eq(arrived & is_flag),
            self.intact.eq(arrived & is_flag & ~escaped & crc_matches),
        ]
        with m.If(self.line.valid):
            m.d.sync += self.content.payload.eq(self.line.payload ^ Mux(escaped, ESCAPE_FLIP, 0))
        with m.If(arrived):
            m.d.sync += escaped.eq(is_escape)
        return m


class Framer(wiring.Component):
    """Sends the bytes up to one marked `last` as a frame."""

    content: stream.Interface
    line: stream.Interface

    def __init__(self) -> None:
        super().__init__(
            {"content": In(stream.Signature(FRAME_BYTE)), "line": Out(stream.Signature(8))}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        content, line = self.content, self.line
        idle = Signal(init=1)
        opening = Signal()
        fetching = Signal()
        fetching_crc = Signal()
        examining = Signal()
        choosing = Signal()
        escaping = Signal()
        sending = Signal()
        closing = Signal()

        crc = _new_crc()
        m.submodules.crc = ResetInserter(idle)(crc)
        byte = Signal(8, reset_less=True)
        crc_index = Signal(range(CRC_BYTES), reset_less=True)
        reserved = Signal()
        content_over = Signal()
        crc_over = Signal()
        m.d.sync += crc.valid.eq(fetching & content.valid), reserved.eq(byte.matches(FLAG, ESCAPE))
        with m.If(fetching):
            m.d.sync += byte.eq(content.payload.data), content_over.eq(content.payload.last)
            m.d.sync += crc_index.eq(0), crc_over.eq(0)
        with m.If(fetching_crc):
            m.d.sync += byte.eq(crc.crc.word_select(crc_index, 8))
            m.d.sync += Cat(crc_index, crc_over).eq(crc_index + 1)

        plain = byte ^ Mux(reserved, ESCAPE_FLIP, 0)
        m.d.comb += [
            crc.data.eq(byte),
            content.ready.eq(fetching),
            line.valid.eq(opening | escaping | sending | closing),
            line.payload.eq(Mux(sending, plain, Mux(escaping, ESCAPE, FLAG))),
        ]
        one_hot(
            m,
            [
                (idle, content.valid, opening),
                (opening, line.ready, fetching),
                (fetching, content.valid, examining),
                (fetching_crc, 1, examining),
                (examining, 1, choosing),
                (choosing, reserved, escaping),
                (choosing, ~reserved, sending),
                (escaping, line.ready, sending),
                (sending, line.ready & ~content_over, fetching),
                (sending, line.ready & content_over & ~crc_over, fetching_crc),
                (sending, line.ready & content_over & crc_over, closing),
                (closing, line.ready, idle),
            ],
        )
        return m
