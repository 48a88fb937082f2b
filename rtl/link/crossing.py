"""Joining a link to a core that has a clock of its own."""

from amaranth.hdl import Const, Module, Mux, ResetSignal, ShapeLike, Signal, Value
from amaranth.lib import memory, stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out, connect, flipped

from art1.rtl.parameters import CoreParameters
from art1.rtl.ports import request_layout, result_layout

__all__ = ["CORE_DOMAIN", "ClockCrossing"]

CORE_DOMAIN = "core"

_POINTER_BITS = 4  # an ECP5's LUT RAM is 16 deep, which also covers the pointers' round trip
_GRAY_CODES = [count ^ count >> 1 for count in range(2**_POINTER_BITS)]


class ClockCrossing(wiring.Component):
    """Carries requests from `sync` to the `core` domain, and results back.

    The clocks may be unrelated. Each way it moves one word in every cycle of the slower one.

    It also drives the `core` domain's reset from that of `sync`, which must last for at least five
    cycles of each clock. A reset drops all words in flight.
    """

    requests: stream.Interface
    results: stream.Interface
    core_requests: stream.Interface
    core_results: stream.Interface

    def __init__(self, parameters: CoreParameters) -> None:
        requests = stream.Signature(request_layout(parameters))
        results = stream.Signature(result_layout(parameters))
        super().__init__(
            {
                "requests": In(requests),
                "results": Out(results),
                "core_requests": Out(requests),
                "core_results": In(results),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # Clearing the write pointer makes old requests look new. The reset sets out a cycle
        # earlier through as many registers, so the core is in reset before it could take one.
        m.submodules.reset = FFSynchronizer(
            ResetSignal(), ResetSignal(CORE_DOMAIN), o_domain=CORE_DOMAIN, init=1
        )
        # Block RAM saves LUTs, but is too slow to read at the core's clock.
        inward = _Queue(self.requests.payload.shape(), "sync", CORE_DOMAIN, "distributed")
        outward = _Queue(self.results.payload.shape(), CORE_DOMAIN, "sync", "block")
        m.submodules.inward, m.submodules.outward = inward, outward
        connect(m, flipped(self.requests), inward.entry)
        connect(m, inward.exit, flipped(self.core_requests))
        connect(m, flipped(self.core_results), outward.entry)
        connect(m, outward.exit, flipped(self.results))
        return m


class _Queue(wiring.Component):
    """An asynchronous FIFO with a register on every output.

    Amaranth's own puts a comparison and an adder before the address of its RAM, which a port of a
    thousand bits cannot afford at a core's clock. Here the Gray-coded pointers are the addresses.
    """

    entry: stream.Interface
    exit: stream.Interface

    def __init__(self, shape: ShapeLike, entry_domain: str, exit_domain: str, ram: str) -> None:
        self._domains, self._ram = (entry_domain, exit_domain), ram
        super().__init__(
            {"entry": In(stream.Signature(shape)), "exit": Out(stream.Signature(shape))}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        entry_domain, exit_domain = self._domains
        tail = Signal(_POINTER_BITS)
        head = Signal(_POINTER_BITS)
        seen_tail = Signal(_POINTER_BITS)
        seen_head = Signal(_POINTER_BITS)
        m.submodules.tail = FFSynchronizer(tail, seen_tail, o_domain=exit_domain, reset_less=False)
        m.submodules.head = FFSynchronizer(head, seen_head, o_domain=entry_domain, reset_less=False)

        word = Value.cast(self.entry.payload)
        m.submodules.words = words = memory.Memory(
            shape=len(word), depth=len(_GRAY_CODES), init=[], attrs={"ram_style": self._ram}
        )
        writer, reader = words.write_port(domain=entry_domain), words.read_port(domain=exit_domain)

        # The slot at the tail is always free, so it is written in every cycle and needs no enable.
        m.d.comb += writer.addr.eq(tail), writer.data.eq(word), writer.en.eq(1)
        with m.If(self.entry.valid & self.entry.ready):
            m.d[entry_domain] += tail.eq(_advanced(tail, 1))
        m.d[entry_domain] += self.entry.ready.eq(
            (_advanced(tail, 1) != seen_head) & (_advanced(tail, 2) != seen_head)
        )

        moves = ~self.exit.valid | self.exit.ready
        m.d.comb += reader.addr.eq(head), reader.en.eq(moves), self.exit.payload.eq(reader.data)
        with m.If(moves):
            m.d[exit_domain] += self.exit.valid.eq(head != seen_tail)
            m.d[exit_domain] += head.eq(Mux(head != seen_tail, _advanced(head, 1), head))
        return m


def _advanced(pointer: Value, steps: int) -> Value:
    """As a table, which is one LUT for each bit."""
    later = _GRAY_CODES[steps:] + _GRAY_CODES[:steps]
    table = sum(to << _POINTER_BITS * code for code, to in zip(_GRAY_CODES, later, strict=True))
    return Const(table, _POINTER_BITS * len(_GRAY_CODES)).word_select(pointer, _POINTER_BITS)
