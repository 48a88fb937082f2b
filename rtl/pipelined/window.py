"""The patterns in flight, in a ring of slots."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import Feedback, Intake, Lookup, Network
from art1.rtl.pipelined.memories import read_port, write_port
from art1.rtl.pipelined.stages import Staged, delayed, delayed_pulse
from art1.rtl.pipelined.tally import tally
from art1.rtl.pipelined.threshold import threshold

__all__ = ["Window"]


class Window(wiring.Component):
    """Takes a pattern into the next free slot, a word a cycle, and measures it on the way.

    `scannable` points just past the newest pattern that may be scanned.
    """

    intake: Intake
    network: Network
    feedback: Feedback
    scannable: Signal
    words: Lookup  # by fold and slot, for the array
    thresholds: Lookup  # by slot, for the array
    details: Lookup  # by slot, for the arbiter
    patterns: Lookup  # by slot, for the recent lanes

    def __init__(self, geometry: Geometry) -> None:
        self._geometry, slot = geometry, geometry.slot_shape
        super().__init__(
            {
                "intake": In(Intake.of(geometry)),
                "network": In(Network.of(geometry)),
                "feedback": In(Feedback.of(geometry)),
                "scannable": Out(geometry.pointer_shape),
                "words": In(Lookup.of(geometry.word_address_shape, geometry.word)),
                "thresholds": In(Lookup.of(slot, geometry.parameters.size_shape)),
                "details": In(Lookup.of(slot, payloads.details(geometry).size)),
                "patterns": In(Lookup.of(slot, geometry.word)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, intake = self._geometry, self.intake

        held = Signal(range(geometry.slots + 1))
        has_room = ~held[-1] & ~intake.freeze
        fold = Signal(range(geometry.folds))
        last_fold = fold == geometry.folds - 1
        with m.If(intake.valid & has_room):
            m.d.sync += fold.eq(Mux(last_fold, 0, fold + 1))
        m.d.comb += intake.ready.eq(has_room & last_fold), intake.empty.eq(held == 0)

        enters = intake.valid & intake.ready & intake.enqueue
        with m.If(enters != intake.release):
            m.d.sync += held.eq(Mux(intake.release, held - 1, held + 1))
        with m.If(enters):
            m.d.sync += intake.slot.eq(intake.slot + 1)
        # `scannable` takes a cycle to count, and the scanner another to notice.
        with m.If(delayed_pulse(m, enters, "entering", geometry.schedule.load_to_scan - 2)):
            m.d.sync += self.scannable.eq(self.scannable + 1)

        word = intake.pattern.word_select(fold, geometry.word)
        self._keep_pattern(m, word, fold, has_room)
        counted = Mux(has_room, word, 0) if geometry.folds > 1 else word
        self._keep_details(m, counted, fold == 0, has_room)
        return m

    def _keep_pattern(self, m: Module, word: Value, fold: Value, has_room: Value) -> None:
        geometry = self._geometry
        # Only the free slot is written, so a read that meets a write is never used.
        hints: dict[str, Any] = {"no_rw_check": 1}
        if geometry.structure.window_in_block_ram:
            hints["ram_style"] = "block"
        m.submodules.patterns = patterns = Memory(
            shape=geometry.word, depth=geometry.slots << len(fold), init=[], attrs=hints
        )
        # A free slot may hold anything, and writing it always spares `valid` the fan-out.
        write_port(m, patterns, has_room, Cat(fold, self.intake.slot), word)
        m.d.comb += self.words.data.eq(read_port(m, patterns, self.words.address))
        if geometry.recent_lanes:
            m.d.comb += self.patterns.data.eq(read_port(m, patterns, self.patterns.address))

    def _keep_details(self, m: Module, word: Value, first: Value, has_room: Value) -> None:
        """Each is stored as soon as it is known."""
        geometry, intake, stages = self._geometry, self.intake, self._geometry.schedule.intake
        counting, measured, storing = stages.count.start, stages.multiply.start, stages.store.start
        slot, nearest = Staged(m, "slot", intake.slot, 0), Staged(m, "nearest", intake.nearest, 0)
        word = Staged(m, "word", word, 0).at(counting)
        first = Staged(m, "loads_first", first, 0).at(counting)
        size = tally(m, geometry, word, first, counting).at(measured)
        m.d.comb += [
            intake.size.eq(size),
            intake.measured.eq(delayed_pulse(m, intake.valid & intake.ready, "counting", measured)),
        ]
        # Any vigilance asks an overlap of 1 from a pattern of size 1.
        factor = Mux(nearest.at(measured), 1, size)
        least_overlap = threshold(m, geometry, self.network.settings.vigilance, factor)
        least_overlap = Staged(m, "least_overlap", least_overlap, stages.multiply.end).at(storing)
        multiplied = delayed_pulse(m, intake.measured, "multiplying", storing - measured)

        def keep(name: str, value: Value, known: Value, cycle: int) -> Memory:
            m.submodules[name] = memory = Memory(shape=len(value), depth=geometry.slots, init=[])
            write_port(m, memory, known, slot.at(cycle), value)
            return memory

        wishes = keep("wishes", intake.wishes.as_value(), has_room, 0)
        sizes = keep("sizes", size, intake.measured, measured)
        thresholds = keep("thresholds", least_overlap, multiplied, storing)

        details, asked = data.View(payloads.details(geometry), self.details.data), self.details
        m.d.comb += [
            self.thresholds.data.eq(self._threshold(m, thresholds, self.thresholds, "scan")),
            details.wishes.eq(read_port(m, wishes, asked.address)),
            details.size.eq(read_port(m, sizes, asked.address)),
        ]
        if geometry.recent_lanes:
            m.d.comb += details.least_overlap.eq(self._threshold(m, thresholds, asked, "decision"))

    def _threshold(self, m: Module, thresholds: Memory, port: Lookup, name: str) -> Value:
        """Only the oldest pattern's can have been raised, so that one is kept in a register."""
        feedback = self.feedback
        raised = feedback.tracking & (port.address == feedback.head[:-1])
        stored = read_port(m, thresholds, port.address)
        return Mux(delayed(m, raised, f"raised_for_{name}"), feedback.least_overlap, stored)
