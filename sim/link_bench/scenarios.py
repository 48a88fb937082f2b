"""What the link must do, one script for each kind of traffic. The short ones come first."""

from collections.abc import Callable
from fractions import Fraction
from zlib import crc32

from art1.boards.client.frames import FLAG_BYTE, escaped, frame
from art1.rtl.link.protocol import CRC_BYTES, ESCAPE, PREFIX_BYTES, Kind
from art1.rtl.ports import Opcode
from art1.sim.link_bench.script import SEQUENCES, Script
from art1.sim.link_bench.scripted_link import CLOCKS_PER_BIT, LINK

__all__ = ["SCENARIOS", "write_script"]

_RECORDS = LINK.records
_ROOM = LINK.frame_bytes - _RECORDS.overhead_bytes
_CRC_POLYNOMIAL = 0xEDB88320  # reflected, as zlib has it
_BYTE_CLOCKS = int(10 * CLOCKS_PER_BIT)

Scenario = Callable[[Script], None]


def write_script(scenario: Scenario, seed: int) -> bytes:
    scenario(script := Script(seed))
    return bytes(script)


def plain_traffic(script: Script) -> None:
    _greet(script)
    for count in 1, 3, 0, 1, 1, 5, 1, 1, 2, 1:
        script.requests(count)
        script.rest()


def before_a_greeting(script: Script) -> None:
    script.send(frame(script.draft(1)[0]))
    script.query(Kind.SYNC)
    script.rest()
    script.send(frame(script.draft(1)[0]))
    _greet(script)
    script.requests(1)


def a_full_window(script: Script) -> None:
    """One frame too many is dropped, and the results of the others can all be had again."""
    _greet(script)
    for _ in range(LINK.slots + 1):
        first = script.expected
        script.hold_core(True)
        for _ in range(LINK.window):
            script.requests(2)
        script.send(frame(script.draft(2)[0]))
        script.line(1, _BYTE_CLOCKS)
        script.hold_core(False)
        script.rest()
        script.query(Kind.SYNC, first + script.random.randint(0, LINK.window))
        script.rest()


def damaged_frames(script: Script) -> None:
    _greet(script)
    for bit in range(8):
        content = script.draft(1)[0]
        script.send(frame(bytes([content[0], content[1] ^ 1 << bit]) + content[2:]))
        for kind in {kind ^ 1 << bit for kind in (Kind.HELLO, Kind.SYNC, Kind.REQUESTS)}:
            if kind not in (Kind.HELLO, Kind.SYNC, Kind.REQUESTS):
                script.send(frame(bytes([kind]) + content[1:]))
    for bit in range(8 * CRC_BYTES):
        script.send(_nearly_intact(bytes([Kind.HELLO]), bit))
    for content in script.draft(1)[0], bytes([Kind.SYNC, 1]):
        script.send(_nearly_intact(content, 0))
        script.send(frame(content)[:-1] + bytes([ESCAPE]) + FLAG_BYTE)
    script.requests(1)
    script.send(FLAG_BYTE * 3)


def malformed_frames(script: Script) -> None:
    """Each is answered with no results, and gives the core nothing."""
    _greet(script)
    least = _RECORDS.short_result_bytes
    whole = script.draft(2, taught=0, record_bytes=least)[0]
    wrap = -(-2 * LINK.frame_bytes // least)
    surplus = wrap * least - 2 * LINK.frame_bytes

    def changed(field: str, byte: int, value: int) -> bytes:
        content = bytearray(whole)
        content[_RECORDS.position(field) + byte] = value
        return bytes(content)

    contents = [
        *(script.draft(2**k, record_bytes=least - 1)[0] for k in range(1, 7)),
        script.draft(128, record_bytes=1)[0],
        script.draft(2, record_bytes=0)[0],
        script.draft(2, opcode=Opcode.READ.value)[0],
        *(script.draft(1, taught=0, record_bytes=size)[0] for size in _sizes_above(False)),
        *(script.draft(1, taught=1, record_bytes=size)[0] for size in _sizes_above(True)),
        *(changed("taught", 0, 2**k) for k in range(1, 8)),
        *(changed("record_bytes", 1, 2**k) for k in range(8)),
        *(changed("count", 0, 2 ^ 2**k) for k in range(8)),
        # This one has the length that it promises, but for the carry out of a counter.
        script.draft(2 + wrap, taught=0, record_bytes=least)[0][: len(whole) + surplus],
        *(whole[:length] for length in range(PREFIX_BYTES, len(whole))),
        *(whole + bytes(2**k) for k in range(8)),
    ]
    for index, content in enumerate(contents):
        script.serve(content[:1] + bytes([script.expected]) + content[PREFIX_BYTES:], [])
        if index % 8 == 0:
            script.requests(2)
        script.rest()
    for taught, size in enumerate([_RECORDS.data_bytes, _RECORDS.longest_bytes]):
        script.requests(2, taught=taught, record_bytes=size)


def long_frames(script: Script) -> None:
    """The longest is served, and longer ones are dropped. A SYNC waits for the frame in hand."""
    _greet(script)
    for extra in 1, 2, LINK.frame_bytes:
        content = script.draft(1)[0]
        script.send(frame(content.ljust(LINK.frame_bytes - CRC_BYTES + extra)))
    size = _RECORDS.short_result_bytes
    script.serve(script.draft(1)[0].ljust(LINK.frame_bytes - CRC_BYTES), [])  # fits, and is refused
    script.rest()
    script.requests(_ROOM // size, record_bytes=size)
    script.requests(2, answered=False)
    script.line(1, 100 * _BYTE_CLOCKS)
    script.query(Kind.SYNC, 0)
    script.send(frame(bytes([Kind.REQUESTS, 0x55])))  # while the SYNC still waits for the line


def a_rough_line(script: Script) -> None:
    """A host that is 2% fast or slow, pulses too short for a start bit, and a break."""
    for error in Fraction(-2, 100), Fraction(2, 100):
        script.clocks_per_bit = CLOCKS_PER_BIT * (1 + error)
        script.line(0, 3 * _BYTE_CLOCKS)
        script.line(1, 3)
        script.send(FLAG_BYTE)
        _greet(script)
        for gap in range(12):
            script.line(0, 1 + gap % 3)
            script.line(1, 10 + gap)
            script.requests(4)
        script.rest()


def every_sequence_number(script: Script) -> None:
    _greet(script)
    for sent in range(SEQUENCES + 2 * LINK.slots):
        script.requests(sent % 2)
        if sent % 32 == 31:
            script.rest()
            # A host that is ahead of the board gets no results.
            script.query(Kind.SYNC, script.expected + 2 ** (sent // 32) - 1, rewinds=False)
            script.rest()
            script.query(Kind.SYNC, script.expected - script.random.randint(1, LINK.window))
            script.rest()


def resets_in_any_state(script: Script) -> None:
    for _ in range(24):
        script.query(Kind.HELLO)
        for _ in range(2):
            script.requests(2)
        script.reset(after=script.random.randrange(-20 * _BYTE_CLOCKS, 30 * _BYTE_CLOCKS))
        script.random.choice([before_a_greeting, _greet])(script)
        script.rest()
        script.reset()


def resets_at_every_clock(script: Script) -> None:
    """While a frame is served or refused, a query is taken, and a frame of results ends."""
    seed = script.random.random()
    for well_formed, afters in (True, range(-30, 110)), (False, range(-10, 30)):
        for after in afters:
            script.random.seed(seed)  # the same bytes each time, or the sweep would skip cycles
            script.query(Kind.HELLO)
            content, words = script.draft(1, opcode=Opcode.PRESENT.value)
            script.serve(*((content, words) if well_formed else (content + b"\0", [])))
            script.reset(after)
            script.query(Kind.HELLO)  # whatever outlived the reset must have time to show
            script.requests(1)
            script.rest()
            script.reset()
    for after in range(-15, 15):
        script.query(Kind.SYNC, 1, rewinds=False)
        script.reset(after)
        script.query(Kind.HELLO)
        script.requests(1)
        script.rest()
        script.reset()
    for after in [*range(20)] * 4:  # the clock of the end varies by one or two
        script.query(Kind.HELLO)
        script.requests(1)
        script.wait_until_due(2 + CRC_BYTES + 1)  # the outbox is about to hand over its last byte
        script.reset(after)
    plain_traffic(script)


SCENARIOS = (
    plain_traffic,
    before_a_greeting,
    a_full_window,
    a_rough_line,
    damaged_frames,
    malformed_frames,
    long_frames,
    resets_in_any_state,
    every_sequence_number,
    resets_at_every_clock,
)


def _greet(script: Script) -> None:
    script.query(Kind.HELLO)
    script.rest()


def _sizes_above(taught: bool) -> list[int]:
    longest = _RECORDS.longest_bytes if taught else _RECORDS.data_bytes
    return [longest + 1, *(2**k for k in range(8) if 2**k > longest)]


def _nearly_intact(content: bytes, bit: int) -> bytes:
    """A frame that leaves the receiver's CRC register wrong in just this bit."""
    error = 1 << bit
    for _ in range(8 * CRC_BYTES):  # the register's steps over the trailer, backwards
        error = (error ^ _CRC_POLYNOMIAL) << 1 | 1 if error >> 31 else error << 1
    return escaped(content + (crc32(content) ^ error).to_bytes(CRC_BYTES, "little")) + FLAG_BYTE
