"""The patterns in flight, in a ring of slots."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.stages import delayed, delayed_pulse
from art1.rtl.pipelined.tally import Tally
from art1.rtl.pipelined.threshold import threshold, threshold_clocks
from art1.rtl.ports import request_layout
from art1.rtl.vigilance import fraction_bits

__all__ = ["Window"]


class Window(wiring.Component):
    """Takes a pattern a word a clock into the slot at `tail`, and measures it on the way.

    Hold `load` and `request` until `loaded`. With `enqueue` the pattern then keeps its slot until
    a `release`; without, it only lies there until the next load. Every read takes one clock.
    """

    request: data.View
    vigilance: Signal
    load: Signal
    enqueue: Signal
    freeze: Signal  # write to no slot: one that was released is still being read
    loaded: Signal
    measured: Signal  # pulse: `size` is that of a pattern loaded `tally_clocks` ago
    size: Signal
    release: Signal
    empty: Signal
    tail: Signal
    scannable: Signal  # follows `tail` so late that a scan finds the details written

    step: data.View
    word: Signal
    slot_to_judge: Signal
    least_overlap: Signal
    slot_to_resolve: Signal
    details: data.View
    pattern: Signal  # only with recent lanes

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        parameters = geometry.parameters
        self.latency = geometry.folds + threshold_clocks(geometry)
        super().__init__(
            {
                "request": In(request_layout(parameters)),
                "vigilance": In(fraction_bits(parameters.inputs) + 1),
                "load": In(1),
                "enqueue": In(1),
                "freeze": In(1),
                "loaded": Out(1),
                "measured": Out(1),
                "size": Out(parameters.size_shape),
                "release": In(1),
                "empty": Out(1),
                "tail": Out(geometry.pointer_shape),
                "scannable": Out(geometry.pointer_shape),
                "step": In(geometry.step),
                "word": Out(geometry.word),
                "slot_to_judge": In(geometry.slot_shape),
                "least_overlap": Out(parameters.size_shape),
                "slot_to_resolve": In(geometry.slot_shape),
                "details": Out(geometry.details),
                "pattern": Out(geometry.word),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry = self._geometry

        held = Signal(range(geometry.slots + 1))
        has_room = ~held[-1] & ~self.freeze  # the slots are a power of two
        moves, fold = self.load & has_room, Signal(range(geometry.folds))
        last_fold = fold == geometry.folds - 1
        with m.If(moves):
            m.d.sync += fold.eq(Mux(last_fold, 0, fold + 1))
        enters = self.loaded & self.enqueue
        staying = Signal.like(held)
        m.d.comb += staying.eq(held - self.release)
        m.d.sync += held.eq(Mux(enters, staying + 1, staying))
        with m.If(enters):
            m.d.sync += self.tail.eq(self.tail + 1)
        with m.If(delayed_pulse(m, enters, threshold_clocks(geometry) - 1, "entering")):
            m.d.sync += self.scannable.eq(self.scannable + 1)

        word = self.request.data.pattern.word_select(fold, geometry.word)
        m.submodules.tally = tally = Tally(geometry)
        m.d.comb += [
            self.loaded.eq(moves & last_fold),
            self.empty.eq(held == 0),
            tally.word.eq(Mux(has_room, word, 0) if geometry.folds > 1 else word),
            tally.first.eq(fold == 0),
            self.size.eq(tally.count),
            self.measured.eq(delayed_pulse(m, self.loaded, geometry.tally_clocks, "measuring")),
        ]

        # Only the free slot at `tail` is written, so a read that meets a write is never used.
        hints: dict[str, Any] = {"no_rw_check": 1}
        if geometry.recent_lanes:  # a deep ring in LUTs would put hundreds of loads on each address
            hints["ram_style"] = "block"
        m.submodules.patterns = patterns = Memory(
            shape=geometry.word, depth=geometry.slots << len(fold), init=[], attrs=hints
        )
        write, read = patterns.write_port(), patterns.read_port()
        m.d.comb += [
            # A free slot may hold anything, and this spares `load` the fan-out.
            write.en.eq(has_room),
            write.addr.eq(Cat(fold, self.tail)),
            write.data.eq(word),
            read.addr.eq(Cat(self.step.fold, self.step.slot)),
            self.word.eq(read.data),
        ]
        if geometry.recent_lanes:
            read = patterns.read_port()
            m.d.comb += read.addr.eq(self.slot_to_resolve), self.pattern.eq(read.data)
        self._keep_details(m, has_room)
        return m

    def _keep_details(self, m: Module, has_room: Value) -> None:
        """Each is stored as soon as it is known."""
        geometry, request = self._geometry, self.request
        measuring, multiplying = geometry.tally_clocks, threshold_clocks(geometry)
        loaded_slot = self.tail[:-1]
        measured_slot = delayed(m, loaded_slot, measuring, "measured_slot")

        def keep(name: str, value: Value, known: Value, slot: Value) -> Memory:
            m.submodules[name] = memory = Memory(shape=len(value), depth=geometry.slots, init=[])
            write = memory.write_port()
            m.d.comb += write.en.eq(known), write.addr.eq(slot), write.data.eq(value)
            return memory

        def read(memory: Memory, slot: Value) -> Value:
            port = memory.read_port()
            m.d.comb += port.addr.eq(slot)
            return port.data

        asked = Cat(request.commit, request.refine, request.tag)
        requests = keep("requests", asked, has_room, loaded_slot)
        sizes = keep("sizes", self.size, self.measured, measured_slot)
        thresholds = keep(
            "thresholds",
            threshold(m, geometry, self.vigilance, self.size),
            delayed_pulse(m, self.measured, multiplying, "multiplying"),
            delayed(m, measured_slot, multiplying, "multiplied_slot"),
        )
        details, resolved = self.details, self.slot_to_resolve
        m.d.comb += [
            self.least_overlap.eq(read(thresholds, self.slot_to_judge)),
            Cat(details.commit, details.refine, details.tag).eq(read(requests, resolved)),
            details.size.eq(read(sizes, resolved)),
            details.least_overlap.eq(read(thresholds, resolved)),
        ]
