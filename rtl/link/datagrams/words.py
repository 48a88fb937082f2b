"""Datagrams as streams of 32-bit words, with the first byte in the lowest bits."""

from typing import Any

from amaranth.lib import data
from amaranth.lib.crc.catalog import CRC32_ISO_HDLC

from art1.rtl.link.protocol import DATAGRAMS

__all__ = ["DATAGRAM_WORD", "PEER", "WORD", "WORD_BITS", "WORD_BYTES", "word_crc"]

WORD_BYTES = DATAGRAMS.word_bytes
WORD_BITS = 8 * WORD_BYTES

WORD = data.StructLayout({"data": WORD_BITS, "last": 1})
PEER = data.StructLayout({"ip": 32, "port": 16})
DATAGRAM_WORD = data.StructLayout({"data": WORD_BITS, "last": 1, "peer": PEER, "bytes": 16})
"""`peer` and `bytes` describe the whole datagram, and are the same for all its words."""


def word_crc() -> Any:  # noqa: ANN401 (the type stubs lack lib.crc)
    return CRC32_ISO_HDLC(WORD_BITS).create()
