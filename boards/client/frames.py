"""The host's side of framing: flags, escapes and the CRC."""

from zlib import crc32

from art1.rtl.link.protocol import CRC_BYTES, ESCAPE, ESCAPE_FLIP, FLAG

__all__ = ["FLAG_BYTE", "FrameReader", "checked", "escaped", "frame", "with_crc"]

FLAG_BYTE = bytes([FLAG])

_RESIDUE = crc32(bytes(CRC_BYTES))  # the CRC of any content that ends with its own
_ESCAPES = [(bytes([byte]), bytes([ESCAPE, byte ^ ESCAPE_FLIP])) for byte in (ESCAPE, FLAG)]


def frame(content: bytes) -> bytes:
    """`content` as it goes on the line. The flag that closes it also opens the next frame."""
    return escaped(with_crc(content)) + FLAG_BYTE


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
            if content := checked(wire):
                contents.append(content)
        return contents


def with_crc(content: bytes) -> bytes:
    return content + crc32(content).to_bytes(CRC_BYTES, "little")


def checked(sealed: bytes) -> bytes:
    """The content before a CRC, or nothing if that is wrong."""
    return sealed[:-CRC_BYTES] if crc32(sealed) == _RESIDUE else b""
