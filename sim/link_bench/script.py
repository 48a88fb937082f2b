"""Scripts for `link_harness.sv`: what a host sends, and what the protocol says must come of it."""

import random
from enum import IntEnum
from fractions import Fraction

from art1.boards.client.frames import FLAG_BYTE, frame
from art1.rtl.codec import byte_count
from art1.rtl.link.executor import OUTCOME
from art1.rtl.link.protocol import ESCAPE, FLAG, SERIAL, TOKEN_BYTES, VERSION, Kind
from art1.rtl.ports import Opcode, request_layout, result_layout
from art1.sim.link_bench.scripted_link import CLOCKS_PER_BIT, LINK, OPERAND_BYTES

__all__ = ["SEQUENCES", "Script"]

SEQUENCES = 256

_RECORDS, _REQUEST, _RESULT = LINK.records, request_layout(LINK.core), result_layout(LINK.core)
_NEAR_RESERVED = [byte ^ flip for byte in (FLAG, ESCAPE) for flip in (0, *(2**k for k in range(8)))]


class _Command(IntEnum):
    HIGH = 0  # the line, for so many clocks
    LOW = 1
    BYTE = 2  # is due from the link
    REQUEST = 3  # is due, and gets this result
    HOLD = 4  # the core takes no request
    REST = 5  # until all is quiet, when nothing may be due
    RESET = 6  # for one clock, after which nothing is due
    UNTIL = 7  # only so many bytes are due


class Script:
    """Begins with a reset. What is due must come in the order in which it was written down."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.clocks_per_bit = CLOCKS_PER_BIT  # of the host
        self._commands: list[tuple[_Command, int]] = []
        self.reset()

    def __bytes__(self) -> bytes:
        return b"".join(
            bytes([command]) + operand.to_bytes(OPERAND_BYTES)
            for command, operand in [*self._commands, (_Command.REST, 0)]
        )

    def reset(self, after: int = 0) -> None:
        """So many clocks after what was last sent, or before its end if that is negative."""
        self.line(1, max(after, 0))
        while after < 0:
            command, clocks = self._commands.pop()
            if (after := after + clocks) > 0:
                self._commands.append((command, after))
        self._commands.append((_Command.RESET, 0))
        self.line(1, 10)
        self.expected, self.greeted, self._phase = 0, False, Fraction(0)
        self.results: dict[int, bytes] = {}

    def line(self, level: int, clocks: int) -> None:
        self._commands.append((_Command.HIGH if level else _Command.LOW, clocks))

    def rest(self) -> None:
        self._commands.append((_Command.REST, 0))

    def wait_until_due(self, count: int) -> None:
        self._commands.append((_Command.UNTIL, count))

    def hold_core(self, held: bool) -> None:
        self._commands.append((_Command.HOLD, held))

    def send(self, wire: bytes) -> None:
        for byte in wire:
            for bit in range(10):
                clocks, self._phase = divmod(self._phase + self.clocks_per_bit, 1)
                self.line((byte << 1 | 1 << 9) >> bit & 1, clocks)

    def expect(self, content: bytes) -> None:
        self._commands += [(_Command.BYTE, byte) for byte in FLAG_BYTE + frame(content)]

    def expect_results(self, first: int) -> None:
        """Those of every frame from `first` on."""
        for ahead in range((self.expected - first) % SEQUENCES):
            self.expect(self.results[(first + ahead) % SEQUENCES])

    def noise(self, count: int) -> bytes:
        """Random bytes, of which many need an escape or nearly do."""
        choose = self.random
        return bytes(
            choose.choice(_NEAR_RESERVED) if choose.random() < 0.25 else choose.randrange(256)
            for _ in range(count)
        )

    def query(self, kind: Kind, sequence: int = 0, *, rewinds: bool = True) -> None:
        """Send a HELLO or a SYNC. Without `rewinds`, the caller says which results follow."""
        token = self.noise(TOKEN_BYTES)
        self.greeted |= kind is Kind.HELLO
        status = SERIAL.status.const(
            {
                "kind": Kind.STATUS,
                "version": VERSION,
                "token": int.from_bytes(token, "little"),
                "expected": self.expected,
                "greeted": self.greeted,
                "identity": LINK.identity,
            }
        )
        self.expect(status.as_bits().to_bytes(byte_count(SERIAL.status), "little"))
        if kind is Kind.SYNC and rewinds:
            self.expect_results(sequence)
        self.send(frame(bytes([kind, sequence % SEQUENCES]) + token))

    def requests(self, count: int, *, answered: bool = True, **header: int) -> None:
        """Send the next frame, and have it served. Without `answered` its results are not due."""
        self.serve(*self.draft(count, **header), answered=answered)

    def serve(self, content: bytes, words: list[int], *, answered: bool = True) -> None:
        """Send a frame that is to be accepted, and to give the core these requests."""
        results = bytes([Kind.RESULTS, self.expected])
        for word in words:
            opcode = _REQUEST.from_bits(word)["opcode"]
            result = int.from_bytes(self.noise(_RECORDS.long_result_bytes)) % 2**_RESULT.size
            status = result % 2 ** OUTCOME["status"].width
            outcome = opcode.value | status << OUTCOME["status"].offset
            due = (word << OUTCOME.size | outcome) << _RESULT.size | result
            self._commands.append((_Command.REQUEST, due))
            whole = result.to_bytes(_RECORDS.long_result_bytes, "little")
            results += whole if opcode is Opcode.READ else whole[: _RECORDS.short_result_bytes]
        self.results[self.expected] = results
        self.expected = (self.expected + 1) % SEQUENCES
        if answered:
            self.expect(results)
        self.send(frame(content))

    def draft(self, count: int, **given: int) -> tuple[bytes, list[int]]:
        """The content of a frame that would come next, and its request words.

        Its `opcode`, `taught` and `record_bytes` are random and allowed, unless they are given.
        Results overwrite records, so only a lone request may have one that is shorter.
        """
        opcodes = [each.value for each in Opcode if count < 2 or each is not Opcode.READ]
        opcode = given.get("opcode", int(self.random.choice(opcodes)))
        taught = given.get("taught", self.random.randrange(2))
        class_bytes = _RECORDS.class_bytes if taught else 0
        shortest = _RECORDS.short_result_bytes if count > 1 else 0
        size = self.random.randint(shortest, class_bytes + _RECORDS.data_bytes)
        size = given.get("record_bytes", size)
        others = self.random.getrandbits(_RECORDS.control_bits - _REQUEST["opcode"].width)
        control = others << _REQUEST["opcode"].width | opcode
        header = _RECORDS.header.const(
            {"count": count, "taught": taught, "record_bytes": size, "control": control}
        ).as_bits()
        records = [self.noise(size) for _ in range(count)]
        content = bytes([Kind.REQUESTS, self.expected])
        content += header.to_bytes(byte_count(_RECORDS.header), "little") + b"".join(records)
        return content, [_request(control, record, class_bytes) for record in records]


def _request(control: int, record: bytes, class_bytes: int) -> int:
    data = int.from_bytes(record[class_bytes:], "little") % 2**_RECORDS.data_bits
    word, field = control << _RECORDS.data_bits | data, _REQUEST["class_"]
    if not class_bytes:
        return word
    mask = 2**field.width - 1
    class_ = int.from_bytes(record[:class_bytes], "little") & mask
    return word & ~(mask << field.offset) | class_ << field.offset
