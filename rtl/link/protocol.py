"""What is said on the link, defined once for the circuit and for the host's driver.

Layouts are sent least significant byte first.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from amaranth.hdl import unsigned
from amaranth.lib import data
from amaranth.utils import ceil_log2

from art1.golden.errors import InputError
from art1.rtl.codec import byte_count
from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import Opcode, request_layout, result_layout

__all__ = [
    "CRC_BYTES",
    "DATAGRAMS",
    "ESCAPE",
    "ESCAPE_FLIP",
    "FLAG",
    "IDENTITY",
    "PREFIX_BYTES",
    "RESULT_SLOT_BYTES",
    "RUN_BYTES",
    "SERIAL",
    "STAMP_BYTES",
    "TOKEN_BYTES",
    "UDP_PORT",
    "VERSION",
    "DatagramParameters",
    "Format",
    "Kind",
    "LinkParameters",
    "Records",
]

VERSION = 2

FLAG, ESCAPE, ESCAPE_FLIP = 0x7E, 0x7D, 0x20  # as in PPP
TOKEN_BYTES = 4
CRC_BYTES = 4

UDP_PORT = 4177
RUN_BYTES = 4  # a host's random number for its run, which leads every datagram
STAMP_BYTES = 4
RESULT_SLOT_BYTES = 1024  # the most results in one frame

_LEAST_FRAME_BYTES = 256  # keeps the overhead of a frame near 5%
_DATAGRAM_BYTES = 1472  # the most that Ethernet carries without fragments
_MOST_SLOTS = 64  # far enough below the 256 sequence numbers that old and new never look alike


class Kind(IntEnum):
    """A frame's first byte. No frame from the board is one that a host may send."""

    HELLO = 0x01
    SYNC = 0x02
    REQUESTS = 0x03
    HOLD = 0x04  # this and RELEASE are for datagrams only
    RELEASE = 0x05
    STATUS = 0x81
    RESULTS = 0x83


IDENTITY = data.StructLayout(
    {
        "window": unsigned(8),
        "frame_bytes": unsigned(16),
        "inputs": unsigned(16),
        "categories": unsigned(16),
        "opcodes": unsigned(16),  # the capabilities: bit k is set if the core knows opcode k
        "L_numerator": unsigned(56),
        "L_denominator": unsigned(56),
        "classes": unsigned(16),
        "replacement": unsigned(8),
    }
)


@dataclass(frozen=True)
class Format:
    """How frames differ between a serial line and datagrams."""

    word_bytes: int  # each part of a frame is padded to whole words
    number_bytes: int
    least_result_bytes: int
    is_shared: bool  # other hosts can reach the board, so one has to hold it

    @property
    def prefix_bytes(self) -> int:
        """A kind, and a sequence number."""
        return 1 + self.number_bytes

    @cached_property
    def status(self) -> data.StructLayout:
        return data.StructLayout(
            {
                "kind": unsigned(8),
                "version": unsigned(8),
                "token": unsigned(8 * TOKEN_BYTES),  # goes first, so what follows is as recent
                "expected": unsigned(8 * self.number_bytes),  # of the next REQUESTS frame
                "greeted": unsigned(8),  # 0 from a reset until this host's HELLO
                "identity": IDENTITY,
                "stamp": unsigned(8 * STAMP_BYTES * self.is_shared),
                "held": unsigned(8 * self.word_bytes * self.is_shared),
            }
        )

    def padded(self, bits: int) -> int:
        """The bytes of the whole words that hold `bits`."""
        return -(-bits // (8 * self.word_bytes)) * self.word_bytes


SERIAL = Format(word_bytes=1, number_bytes=1, least_result_bytes=1, is_shared=False)
# A datagram may come late. At a gigabit a second, these numbers last for over three minutes.
# LiteEth fails to pad every other Ethernet frame of 58 bytes, which one word of results would make.
DATAGRAMS = Format(word_bytes=4, number_bytes=3, least_result_bytes=8, is_shared=True)

PREFIX_BYTES = SERIAL.prefix_bytes


@dataclass(frozen=True)
class Records:
    """How a core's port words are cut up for frames."""

    core: CoreParameters
    format: Format = SERIAL

    @cached_property
    def data_bits(self) -> int:
        """What differs between the requests of one frame. It leads the request word."""
        return request_layout(self.core)["data"].width

    @cached_property
    def control_bits(self) -> int:
        """The rest of a request word, which a frame carries once."""
        return request_layout(self.core).size - self.data_bits

    @cached_property
    def header(self) -> data.StructLayout:
        """What comes between the prefix of a REQUESTS frame and its records."""
        return data.StructLayout(
            {
                "count": unsigned(8),
                "taught": unsigned(8),  # 1 if each record begins with a class of its own
                "record_bytes": unsigned(16),  # for each request; the rest of its data is zero
                "control": unsigned(8 * self.format.padded(self.control_bits)),
            }
        )

    def header_bytes(self, taught: bool, record_bytes: int, control: int, count: int) -> bytes:
        values = {
            "count": count,
            "taught": taught,
            "record_bytes": record_bytes,
            "control": control,
        }
        return b"".join(values[name].to_bytes(f.width // 8, "little") for name, f in self.header)

    def position(self, field: str) -> int:
        """Of the first byte of a field of the header, in the frame."""
        return self.format.prefix_bytes + self.header[field].offset // 8

    @cached_property
    def class_bytes(self) -> int:
        return self.format.padded(self.core.class_shape.width)

    @cached_property
    def longest_bytes(self) -> int:
        """The longest record with a class."""
        return self.class_bytes + self.data_bytes

    @cached_property
    def data_bytes(self) -> int:
        """The longest without. Results overwrite records, so a short result must fit in it."""
        return max(self.format.padded(self.data_bits), self.short_result_bytes)

    @cached_property
    def short_result_bytes(self) -> int:
        """A result up to its prototype, which is all that any request but a READ gets."""
        bits = result_layout(self.core)["prototype"].offset
        return max(self.format.padded(bits), self.format.least_result_bytes)

    @cached_property
    def long_result_bytes(self) -> int:
        return max(self.format.padded(result_layout(self.core).size), self.short_result_bytes)

    @cached_property
    def most_requests(self) -> int:
        """In one frame."""
        return min(
            2 ** self.header["count"].width - 1, RESULT_SLOT_BYTES // self.short_result_bytes
        )

    @cached_property
    def overhead_bytes(self) -> int:
        """All of a REQUESTS frame but its records."""
        run_bytes = RUN_BYTES * self.format.is_shared
        return run_bytes + self.format.prefix_bytes + byte_count(self.header) + CRC_BYTES


@dataclass(frozen=True)
class LinkParameters:
    """A serial link's memory is a ring of slots. Each holds a frame, and then its results."""

    core: CoreParameters
    memory_bytes: int  # a power of two

    def __post_init__(self) -> None:
        if self.core.L.numerator >> IDENTITY["L_numerator"].width:
            raise InputError(f"a board cannot report an L with so many digits as {self.core.L}")
        if self.slots < 2:
            raise InputError(f"{self.core.inputs} inputs are too many for this board's link")

    @property
    def records(self) -> Records:
        return Records(self.core)

    @property
    def frame_bytes(self) -> int:
        """The size of a slot, and so of the longest frame, CRC included."""
        longest = max(self.records.longest_bytes, self.records.long_result_bytes)
        return max(_LEAST_FRAME_BYTES, 2 ** ceil_log2(self.records.overhead_bytes + longest))

    @property
    def slots(self) -> int:
        return min(_MOST_SLOTS, self.memory_bytes // self.frame_bytes)

    @property
    def window(self) -> int:
        """Frames that may be unanswered. One slot is for whatever is arriving, however damaged."""
        return self.slots - 1

    @property
    def identity(self) -> data.Const:
        return IDENTITY.const(
            {
                "window": self.window,
                "frame_bytes": self.frame_bytes,
                "inputs": self.core.inputs,
                "categories": self.core.categories,
                "opcodes": sum(1 << opcode.value for opcode in Opcode),
                "L_numerator": self.core.L.numerator,
                "L_denominator": self.core.L.denominator,
                "classes": self.core.classes,
                "replacement": self.core.replacement,
            }
        )


class DatagramParameters(LinkParameters):
    """Requests wait in a queue of `memory_bytes`, and results in a ring of slots of their own."""

    @property
    def records(self) -> Records:
        return Records(self.core, DATAGRAMS)

    @property
    def frame_bytes(self) -> int:
        return _DATAGRAM_BYTES

    @property
    def slots(self) -> int:
        return 2 ** ceil_log2(self.window + 1)

    @property
    def window(self) -> int:
        return self.memory_bytes // self.frame_bytes
