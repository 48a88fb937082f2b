# amaranth: UnusedElaboratable=no
"""Learning: the one place where categories are written, and read out."""

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.c_layer import CLayer
from art1.rtl.parameters import Preload
from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import Access, Learning, Lookup, Network, Steps, Updates
from art1.rtl.pipelined.memories import look_up, read_port, write_port
from art1.rtl.pipelined.schedule import RAM_CYCLES
from art1.rtl.pipelined.stages import Staged, delayed, delayed_pulse, register
from art1.rtl.ports import Divisor
from art1.rtl.second_chance import SecondChance

__all__ = ["Updater"]


class Updater(wiring.Component):
    """Passes the scanner's steps on to the array, and stalls them to carry out a change.

    Every word from the window goes through the C layer on its way: untouched while no category is
    active, and ANDed with the winner's prototype to learn. An order may come only while it is not
    busy. In a core with a built-in model, a change that has started is finished despite a reset.
    """

    scanner_steps: stream.Interface
    words: Lookup
    steps: Steps
    learning: Learning
    access: Access
    network: Network
    updates: Updates
    readout: data.View

    def __init__(self, geometry: Geometry, preload: Preload) -> None:
        self._geometry, self._preload = geometry, preload
        # The last step is followed by its word, and the array's write.
        self.worst_cycles = geometry.folds * geometry.schedule.update.cycles + 2
        """From an order until the array holds its result."""
        self._second_chance = None
        if geometry.parameters.replacement:
            marks = SecondChance(geometry.parameters, preload, finishes_search=True)
            self.worst_cycles += 1 + marks.find_latency + marks.take_latency + 1
            self._second_chance = marks
        super().__init__(
            {
                "scanner_steps": In(stream.Signature(payloads.step(geometry))),
                "words": Out(Lookup.of(geometry.word_address_shape, geometry.word)),
                "steps": Out(Steps.of(geometry)),
                "learning": In(Learning.of(geometry)),
                "access": In(Access.of(geometry)),
                "network": In(Network.of(geometry)),
                "updates": Out(Updates.of(geometry)),
                "readout": Out(payloads.readout(geometry)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, access, learning = self._geometry, self.access, self.learning
        ordered, order = learning.valid | access.valid, Signal(payloads.change(geometry))
        m.d.comb += order.eq(Mux(access.valid | access.reading, access.change, learning.change))
        change = register(payloads.change(geometry), "change")
        with m.If(ordered):
            m.d.sync += change.eq(order)
        starts = ordered
        if self._second_chance:
            starts = self._keep_marks(m, self._second_chance, ordered, order, change)

        own_step = Signal(payloads.step(geometry))
        acts, last_fold = self._sequence(m, starts, change, own_step)
        busy = Signal(reset_less=self._preload.survives_reset)
        m.d.sync += busy.eq(ordered | busy & ~(acts & last_fold))
        # Being a cycle late, this also covers the step that the array loses after a write.
        stalls = self._later(m, ordered | busy | access.reading, "stalls")
        m.d.comb += [
            self.updates.busy.eq(busy),
            self.scanner_steps.ready.eq(~stalls),
            self.steps.step.eq(Mux(stalls, own_step, self.scanner_steps.payload)),
        ]

        fetched = self.steps.fetched
        if geometry.structure.mirrors_prototypes:
            fetched = self._mirror(m, ordered, order.entry.category)
        self._vote(m, fetched, learns=acts & ~change.overwrite)
        self._read_out(m, fetched, next_word=acts & ~last_fold)
        self._announce(m, change, own_step.write)
        return m

    def _later(self, m: Module, pulse: Value, name: str, cycles: int = 1) -> Value:
        return delayed_pulse(m, pulse, name, cycles, reset_less=self._preload.survives_reset)

    def _keep_marks(
        self, m: Module, marks: SecondChance, ordered: Value, order: data.View, change: data.View
    ) -> Value:
        """Gives the pulse that starts a write. For a replacement it follows the hand's move.

        The marks follow the orders a cycle late, as a deep LUT RAM has no time for logic before it.
        """
        m.submodules.second_chance = marks
        overwrites = ordered & order.overwrite & ~order.evict & ~order.read
        m.d.comb += [
            marks.committed.eq(self.network.committed),
            marks.category.eq(delayed(m, order.entry.category, "to_mark")),
            marks.store.eq(self._later(m, overwrites | self.learning.mark, "stores_mark")),
            marks.mark.eq(delayed(m, order.marked | self.learning.mark, "mark")),
            marks.point.eq(self._later(m, overwrites & order.at_hand, "points")),
            marks.clear.eq(self._later(m, self.access.clear, "clears")),
            marks.find.eq(self._later(m, ordered & order.evict, "finds")),
            marks.take.eq(marks.found),
            self.learning.evicts.eq(marks.found),
            self.learning.victim.eq(marks.victim),
            self.readout.marked.eq(self.access.reading & marks.stored),
            self.readout.at_hand.eq(self.access.reading & marks.at_hand),
        ]
        with m.If(marks.found):
            m.d.sync += change.entry.category.eq(marks.victim)
        return ordered & ~order.evict | self._later(m, marks.busy, "hand_moved") & ~marks.busy

    def _sequence(
        self, m: Module, starts: Value, change: data.View, step: data.View
    ) -> tuple[Value, Value]:
        """Hold each fold's step through the schedule's `update` stages.

        Gives the cycle that acts on it, and whether it is the last. That one's step stays.
        """
        geometry, stages = self._geometry, self._geometry.schedule.update
        acts = Signal()
        fold = Signal(range(geometry.folds), reset_less=self._preload.survives_reset)
        last_fold = fold == geometry.folds - 1
        m.d.comb += acts.eq(self._later(m, starts | acts & ~last_fold, "updating", stages.cycles))
        with m.If(starts):
            m.d.sync += fold.eq(0)
        with m.Elif(acts & ~last_fold):
            m.d.sync += fold.eq(fold + 1)

        category = change.entry.category
        row = Staged(m, "row", geometry.row_of(category)[: len(step.row)], stages.find_row.start)
        lane = (category - row.at(stages.find_lane.start) * geometry.lanes)[: len(step.lane)]
        m.d.comb += [
            step.slot.eq(change.slot),
            step.fold.eq(fold),
            step.row.eq(row.at(stages.find_lane.start)),
            step.lane.eq(Staged(m, "lane", lane, stages.find_lane.start).at(stages.find_lane.end)),
            step.write.eq(acts & ~change.read),
        ]
        return acts, last_fold

    def _mirror(self, m: Module, ordered: Value, category: Value) -> Value:
        """The prototype that was ordered, from two cycles later until the next order."""
        geometry, updates = self._geometry, self.updates
        m.submodules.mirror = mirror = Memory(
            shape=geometry.word,
            depth=geometry.parameters.categories,
            init=self._preload.as_integers(),
        )
        write_port(m, mirror, updates.valid, updates.entry.category, updates.word)
        return delayed(m, read_port(m, mirror, category, ordered & ~updates.valid), "mirrored")

    def _vote(self, m: Module, fetched: Value, *, learns: Value) -> None:
        step, stage = self.steps.step, self._geometry.schedule.scan.c_layer
        m.submodules.c_layer = c_layer = CLayer(self._geometry.word)
        learns = Staged(m, "learns", learns, 0).at(stage.start)
        m.d.comb += [
            self.words.address.eq(Cat(step.fold, step.slot)),
            c_layer.x.eq(Staged(m, "pattern", self.words.data, RAM_CYCLES).at(stage.start)),
            c_layer.t.eq(Mux(learns, fetched, 0)),
            c_layer.G1.eq(~learns),
            self.steps.word.eq(Staged(m, "word", c_layer.c, stage.start + 1).at(stage.end)),
            self.updates.word.eq(self.steps.word),
        ]

    def _read_out(self, m: Module, fetched: Value, *, next_word: Value) -> None:
        """The last word needs no register: it is fetched again in every cycle."""
        geometry = self._geometry
        earlier = Signal((geometry.folds - 1) * geometry.word, reset_less=True)
        words = Cat(earlier, fetched)
        shifts = Staged(m, "next_word", next_word, 0).at(geometry.schedule.scan.c_layer.start)
        with m.If(shifts):
            m.d.sync += earlier.eq(words[geometry.word :])
        m.d.comb += self.readout.prototype.eq(Mux(self.access.reading, words, 0))

    def _announce(self, m: Module, change: data.View, writes: Value) -> None:
        """One table gives a new prototype's weight, and at other times the uncommitted one's."""
        tables, settings, updates = self._geometry.tables, self.network.settings, self.updates
        weights = list(dict.fromkeys([tables.weight, tables.lippmann_weight]))  # alike when L = 2
        # So that the weight is loaded in step with the word.
        asks = self._later(m, writes, "writes", self._geometry.schedule.scan.c_layer.end - 2)
        [weight] = look_up(
            m,
            "weights",
            weights,
            Mux(asks, change.entry.size, settings.width),
            table=~asks & (settings.divisor == Divisor.LIPPMANN),
        )
        entry = register(payloads.entry(self._geometry), "entry")
        latest = Signal.like(weight, name="weight", reset_less=True)
        coming = self._later(m, asks, "coming")
        with m.If(coming):
            m.d.sync += entry.eq(change.entry), latest.eq(weight)
        with m.Else():
            m.d.sync += updates.uncommitted_weight.eq(weight)
        m.d.comb += [
            updates.coming.eq(coming),
            updates.valid.eq(self._later(m, coming, "written")),
            updates.entry.eq(entry),
            updates.weight.eq(latest),
            self.steps.weight.eq(latest),
        ]
