"""A core as memory-mapped registers: the one register map, whatever the bus."""

from enum import IntEnum, IntFlag
from zlib import crc32

from amaranth.hdl import Cat, Module, ResetInserter, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.fifo import SyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from art1.rtl.buses.startup import add_guarded_core
from art1.rtl.ports import Core, StatusCode, request_layout, result_layout

__all__ = [
    "ADDRESS_BITS",
    "IDENTITY",
    "QUEUE_WORDS",
    "WORD_BITS",
    "Flag",
    "Peripheral",
    "Register",
]

WORD_BITS = 32
ADDRESS_BITS = 5  # of a byte
IDENTITY = int.from_bytes(b"ART1")
QUEUE_WORDS = 256  # one block RAM deep, and more than the widest request
_MOST_IN_CORE = 255


class Register(IntEnum):
    """Byte offsets. Any other access reads zero or is ignored."""

    IDENTITY = 0x00
    SIGNATURE = 0x04
    FLAGS = 0x08
    INTERRUPTS = 0x0C
    FLUSH = 0x10
    REQUEST = 0x14
    RESULT = 0x18


class Flag(IntFlag):
    """The bits of FLAGS, and of INTERRUPTS, which chooses those that raise the interrupt."""

    RESULT = 1  # a whole result can be read
    ROOM = 2  # a whole request can be written
    IDLE = 4  # every request has been answered, and every result read
    ERROR = 8  # a word was lost or missing, and requests are ignored until a flush


class Peripheral(wiring.Component):
    """Requests and results pass through two queues, a word at a time, least significant first.

    A result ends after `short_result_words`, before the prototype, unless its status is DONE.

    A bus adapter pulses `write` or `read` once for each access, and no access ever waits.
    `read_data` follows `read_address` within the cycle. Reads must be at least two cycles apart, so
    that the rest of a result is always there in time.
    """

    write: Signal
    write_address: Signal
    write_data: Signal
    write_bytes: Signal  # which of them are written
    read: Signal
    read_address: Signal
    read_data: Signal
    interrupt: Signal

    def __init__(self, core: Core) -> None:
        self.core = core
        request, result = request_layout(core.parameters), result_layout(core.parameters)
        self.request_words, self.result_words = _words(request.size), _words(result.size)
        self.short_result_words = _words(result["prototype"].offset)
        self.layout_signature = _signature(core, request, result)
        super().__init__(
            {
                "write": In(1),
                "write_address": In(ADDRESS_BITS),
                "write_data": In(WORD_BITS),
                "write_bytes": In(WORD_BITS // 8),
                "read": In(1),
                "read_address": In(ADDRESS_BITS),
                "read_data": Out(WORD_BITS),
                "interrupt": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        requests, results = add_guarded_core(m, self.core)
        flushing = Signal()
        request_queue = SyncFIFOBuffered(width=WORD_BITS, depth=QUEUE_WORDS + 1)
        result_queue = SyncFIFOBuffered(width=WORD_BITS, depth=QUEUE_WORDS + 1)
        m.submodules.request_queue = ResetInserter(flushing)(request_queue)
        m.submodules.result_queue = ResetInserter(flushing)(result_queue)

        # Words to a request. A whole one is held until the core takes it, even through a flush.
        request = Signal(WORD_BITS * self.request_words, reset_less=True)
        gathered = Signal(range(self.request_words + 1))
        in_core = Signal(range(_MOST_IN_CORE + 1))
        whole = gathered == self.request_words
        m.d.comb += [
            requests.payload.eq(request),
            requests.valid.eq(whole & (in_core != _MOST_IN_CORE)),
            request_queue.r_en.eq(~whole),
        ]
        taken, answered = requests.valid & requests.ready, results.valid & results.ready
        with m.If(taken | flushing & ~whole):
            m.d.sync += gathered.eq(0)
        with m.Elif(request_queue.r_rdy & ~whole):
            m.d.sync += request.eq(Cat(request[WORD_BITS:], request_queue.r_data))
            m.d.sync += gathered.eq(gathered + 1)
        m.d.sync += in_core.eq(in_core + taken - answered)

        # A result to words.
        index = Signal(range(self.result_words))
        is_short = results.payload.status != StatusCode.DONE
        last = (index == self.result_words - 1) | is_short & (index == self.short_result_words - 1)
        m.d.comb += [
            result_queue.w_data.eq(results.payload.as_value().word_select(index, WORD_BITS)),
            result_queue.w_en.eq(results.valid),
            results.ready.eq(result_queue.w_rdy & last),
        ]
        with m.If(answered):
            m.d.sync += index.eq(0)
        with m.Elif(results.valid & result_queue.w_rdy):
            m.d.sync += index.eq(index + 1)

        drained = (gathered == 0) & (in_core == 0)
        with m.If(drained):
            m.d.sync += flushing.eq(0)
        self._add_registers(m, request_queue, result_queue, flushing, drained)
        return m

    def _add_registers(
        self,
        m: Module,
        request_queue: SyncFIFOBuffered,
        result_queue: SyncFIFOBuffered,
        flushing: Signal,
        drained: Value,
    ) -> None:
        error = Signal()
        accepting = ~error & ~flushing
        conditions = {
            Flag.RESULT: result_queue.r_rdy & ~flushing,
            Flag.ROOM: accepting & (request_queue.w_level <= QUEUE_WORDS - self.request_words),
            Flag.IDLE: drained
            & ~flushing
            & (request_queue.w_level == 0)
            & (result_queue.w_level == 0),
            Flag.ERROR: error,
        }
        flags = Signal(len(Flag))
        interrupts = Signal(len(Flag))
        m.d.comb += flags.eq(Cat(conditions[flag] for flag in Flag))
        m.d.sync += self.interrupt.eq((flags & interrupts).any())

        with m.Switch(self.read_address & ~3):
            for register, value in (
                (Register.IDENTITY, IDENTITY),
                (Register.SIGNATURE, self.layout_signature),
                (Register.FLAGS, flags),
                (Register.INTERRUPTS, interrupts),
            ):
                with m.Case(register):
                    m.d.comb += self.read_data.eq(value)
            with m.Case(Register.RESULT), m.If(conditions[Flag.RESULT]):
                m.d.comb += self.read_data.eq(result_queue.r_data), result_queue.r_en.eq(self.read)
        with m.If(
            self.read & (self.read_address & ~3 == Register.RESULT) & ~conditions[Flag.RESULT]
        ):
            m.d.sync += error.eq(1)

        m.d.comb += request_queue.w_data.eq(self.write_data)
        with m.If(self.write & self.write_bytes.any()), m.Switch(self.write_address & ~3):
            with m.Case(Register.INTERRUPTS), m.If(self.write_bytes[0]):
                m.d.sync += interrupts.eq(self.write_data)
            with m.Case(Register.FLUSH):
                m.d.sync += flushing.eq(1), error.eq(0)
            with m.Case(Register.REQUEST):
                # After a lost word, later ones would be framed wrongly and learned as nonsense.
                with m.If(accepting & request_queue.w_rdy & self.write_bytes.all()):
                    m.d.comb += request_queue.w_en.eq(1)
                with m.Else():
                    m.d.sync += error.eq(1)


def _words(bits: int) -> int:
    return -(-bits // WORD_BITS)


def _signature(core: Core, *layouts: data.StructLayout) -> int:
    """Equal for two cores only if one driver serves both."""
    parameters = core.parameters
    fields = [(name, field.offset, field.width) for layout in layouts for name, field in layout]
    return crc32(repr((parameters.categories, parameters.classes, fields)).encode())
