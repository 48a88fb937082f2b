"""Keeping each frame's results, so that they can be sent again."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import memory, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from art1.rtl.link.datagrams.unpacker import BATCH
from art1.rtl.link.datagrams.words import WORD_BITS, WORD_BYTES
from art1.rtl.link.executor import OUTCOME
from art1.rtl.link.protocol import RESULT_SLOT_BYTES, DatagramParameters
from art1.rtl.link.window import Execution, execution_port
from art1.rtl.ports import Opcode, result_layout

__all__ = ["ResultSlots", "SlotReader", "slot_reader_port"]

_SLOT_WORDS = RESULT_SLOT_BYTES // WORD_BYTES


class SlotReader(wiring.PureInterface):
    """Reads the results of one frame."""

    slot: Signal
    words: Signal  # how many it holds
    offset: Signal
    enable: Signal
    data: Signal  # in the cycle after `enable`, and until the next


def slot_reader_port(parameters: DatagramParameters) -> wiring.Signature:
    return wiring.Signature(
        {
            "slot": Out(range(parameters.slots)),
            "words": In(range(_SLOT_WORDS + 1)),
            "offset": Out(range(_SLOT_WORDS)),
            "enable": Out(1),
            "data": In(WORD_BITS),
        }
    )


class ResultSlots(wiring.Component):
    """Stores the results of each batch in the slot of its frame's number, at a word a cycle."""

    batches: stream.Interface
    results: stream.Interface
    outcomes: stream.Interface
    window: Execution
    reader: SlotReader

    def __init__(self, parameters: DatagramParameters) -> None:
        self._parameters = parameters
        super().__init__(
            {
                "batches": In(stream.Signature(BATCH)),
                "results": In(stream.Signature(result_layout(parameters.core))),
                "outcomes": Out(stream.Signature(OUTCOME, always_ready=True)),
                "window": Out(execution_port(parameters)),
                "reader": In(slot_reader_port(parameters)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        records, slots = self._parameters.records, self._parameters.slots
        batch, results, reader = self.batches.payload, self.results, self.reader
        m.submodules.words = words = memory.Memory(
            shape=WORD_BITS, depth=slots * _SLOT_WORDS, init=[]
        )
        m.submodules.sizes = sizes = memory.Memory(shape=len(reader.words), depth=slots, init=[])
        write_word, read_word = words.write_port(), words.read_port()
        write_size, read_size = sizes.write_port(), sizes.read_port(domain="comb")

        long, short = records.long_result_bytes, records.short_result_bytes
        index = Signal(range(long // WORD_BYTES))  # of the word in its result
        served = Signal.like(batch.count)
        size = Signal.like(reader.words)
        result_words = Mux(batch.opcode == Opcode.READ, long // WORD_BYTES, short // WORD_BYTES)
        with m.If(self.batches.valid & (served == batch.count)):
            m.d.comb += self.batches.ready.eq(1), self.window.done.eq(1), write_size.en.eq(1)
            m.d.sync += served.eq(0), size.eq(0)
        with m.Elif(self.batches.valid & results.valid):
            m.d.comb += write_word.en.eq(1)
            m.d.sync += size.eq(size + 1), index.eq(index + 1)
            with m.If(index + 1 == result_words):
                m.d.comb += results.ready.eq(1)
                m.d.sync += index.eq(0), served.eq(served + 1)

        slot = self.window.number[: exact_log2(slots)]
        m.d.comb += [
            write_word.addr.eq(Cat(size[: len(reader.offset)], slot)),
            write_word.data.eq(results.payload.as_value().word_select(index, WORD_BITS)),
            write_size.addr.eq(slot),
            write_size.data.eq(size),
            read_word.addr.eq(Cat(reader.offset, reader.slot)),
            read_word.en.eq(reader.enable),
            reader.data.eq(read_word.data),
            read_size.addr.eq(reader.slot),
            reader.words.eq(read_size.data),
            self.outcomes.valid.eq(results.ready),
            self.outcomes.payload.opcode.eq(batch.opcode),
            self.outcomes.payload.status.eq(results.payload.status),
        ]
        return m
