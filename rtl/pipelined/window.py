"""The patterns in flight, in a ring of slots."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.stages import delayed, delayed_pulse
from art1.rtl.pipelined.tally import Tally
from art1.rtl.ports import request_layout
from art1.rtl.vigilance import fraction_bits, round_up

__all__ = ["Window"]

_VIGILANCE_CLOCKS = 2  # a register on each side of the multiplier, so that it fits a DSP block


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
        self.latency = geometry.folds + _VIGILANCE_CLOCKS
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
        with m.If(enters != self.release):
            m.d.sync += held.eq(held + Mux(self.release, -1, 1))
        with m.If(enters):
            m.d.sync += self.tail.eq(self.tail + 1)
        with m.If(delayed_pulse(m, enters, _VIGILANCE_CLOCKS, "entering")):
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

        m.submodules.patterns = patterns = Memory(
            shape=geometry.word,
            depth=geometry.slots << len(fold),
            init=[],
            # Only the free slot at `tail` is written, so a read that meets a write is never used.
            # A deep ring in LUTs would put hundreds of loads on each address bit.
            attrs={"no_rw_check": 1} | ({"ram_style": "block"} if geometry.recent_lanes else {}),
        )
        write, read = patterns.write_port(), patterns.read_port()
        m.d.comb += [
            write.en.eq(
                has_room
            ),  # a free slot may hold anything, and this spares `load` the fan-out
            write.addr.eq(Cat(fold, self.tail)),
            write.data.eq(word),
            read.addr.eq(Cat(self.step.fold, self.step.slot)),
            self.word.eq(read.data),
        ]
        if geometry.recent_lanes:
            read = patterns.read_port()
            m.d.comb += read.addr.eq(self.slot_to_resolve), self.pattern.eq(read.data)
        self._keep_details(m)
        return m

    def _keep_details(self, m: Module) -> None:
        geometry, request = self._geometry, self.request
        m.submodules.details = details = Memory(
            shape=geometry.details, depth=geometry.slots, init=[]
        )
        write, judge, resolve = details.write_port(), details.read_port(), details.read_port()

        size = delayed(m, self.size, 1, "size")
        product = delayed(m, self.vigilance * size, 1, "product")
        clocks = geometry.tally_clocks + _VIGILANCE_CLOCKS
        m.d.comb += [
            write.en.eq(delayed_pulse(m, self.measured, _VIGILANCE_CLOCKS, "multiplying")),
            write.addr.eq(delayed(m, self.tail[:-1], clocks, "slot")),
            write.data.size.eq(delayed(m, size, 1, "multiplied_size")),
            write.data.least_overlap.eq(round_up(product, geometry.parameters.inputs)),
            write.data.commit.eq(delayed(m, request.commit, clocks, "commit")),
            write.data.refine.eq(delayed(m, request.refine, clocks, "refine")),
            write.data.tag.eq(delayed(m, request.tag, clocks, "tag")),
            judge.addr.eq(self.slot_to_judge),
            self.least_overlap.eq(judge.data.least_overlap),
            resolve.addr.eq(self.slot_to_resolve),
            self.details.eq(resolve.data),
        ]
