"""The host's side of framing: flags, escapes and the CRC."""

from zlib import crc32

from art1.rtl.link.protocol import CRC_BYTES, ESCAPE, ESCAPE_FLIP, FLAG

__all__ = ["FLAG_BYTE", "FrameReader", "escaped", "frame"]

FLAG_BYTE = bytes([FLAG])

_ESCAPES = [(bytes([byte]), bytes([ESCAPE, byte ^ ESCAPE_FLIP])) for byte in (ESCAPE, FLAG)]


def frame(content: bytes) -> bytes:
    """`content` as it goes on the line. The flag that closes it also opens the next frame."""
    return escaped(content + _crc(content)) + FLAG_BYTE


def escaped(data: bytes) -> bytes:
    for plain, pair in _ESCAPES:
        data = data.replace(plain, pair)
    return data


class FrameReader:
    """Finds the intact frames in whatever arrives, however it is cut into pieces."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, received: bytes) -> list[bytes]:
        *finished, self._unfinished = (self._unfinished + received).split(FLAG_BYTE)
        contents = []
        for wire in finished:
            for plain, pair in reversed(_ESCAPES):
                wire = wire.replace(pair, plain)
            content = wire[:-CRC_BYTES]
            if content and wire[-CRC_BYTES:] == _crc(content):
                contents.append(content)
        return contents


def _crc(content: bytes) -> bytes:
    return crc32(content).to_bytes(CRC_BYTES, "little")
