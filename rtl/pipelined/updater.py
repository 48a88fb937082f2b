"""Learning: the one place where prototypes are written, and read out."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.c_layer import CLayer
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.stages import delayed, delayed_pulse, look_up, register
from art1.rtl.ports import Divisor, settings_layout

__all__ = ["Updater"]

_DIVIDING_CLOCKS = 2  # from a category to its row, and then to its lane


class Updater(wiring.Component):
    """Carries out a `change`, which must hold from `start` until `busy` has risen and fallen.

    Meanwhile its `step` goes to the window and the array in place of the scanner's. Every
    word from the window passes through the C layer on its way to the array: untouched while no
    category is active, and ANDed with the winner's prototype to learn.
    """

    start: Signal
    change: data.View
    busy: Signal
    step: data.View
    pattern_word: Signal  # from the window, one clock after any step
    fetched: Signal
    word: Signal  # to the array, two clocks after any step
    update: data.View  # beside `word`; its weight holds until the next
    prototype: Signal  # after a read, while its `change` and `step` hold; zero without one
    settings: data.View
    uncommitted_weight: Signal  # from the same table, whenever it is free

    def __init__(self, geometry: Geometry, prototypes: Sequence[int]) -> None:
        self._geometry, self._prototypes = geometry, prototypes
        self._dividing = 0 if geometry.lanes.bit_count() == 1 else _DIVIDING_CLOCKS
        # The mirror has a head start.
        fetching = 0 if geometry.recent_lanes else 2 + geometry.groups
        self._wait = 1 + self._dividing + fetching
        self.latency = geometry.folds * self._wait + 2
        super().__init__(
            {
                "start": In(1),
                "change": In(geometry.change),
                "busy": Out(1),
                "step": Out(geometry.step),
                "pattern_word": In(geometry.word),
                "fetched": In(geometry.word),
                "word": Out(geometry.word),
                "update": Out(geometry.update),
                "prototype": Out(geometry.parameters.inputs),
                "settings": In(settings_layout(geometry.parameters)),
                "uncommitted_weight": Out(geometry.tables.bits),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, change = self._geometry, delayed(m, self.change, 1, "change")
        acts, last_fold = self._sequence(m, change)
        fetched = self._mirror(m) if geometry.recent_lanes else self.fetched

        m.submodules.c_layer = c_layer = CLayer(geometry.word)
        learns = delayed(m, acts & ~change.replace, 1, "learns")
        m.d.comb += [
            c_layer.x.eq(self.pattern_word),
            c_layer.t.eq(Mux(learns, fetched, 0)),
            c_layer.G1.eq(~learns),
            self.word.eq(c_layer.c),
        ]

        # The last word needs no register: it is fetched again at every clock.
        earlier = Signal((geometry.folds - 1) * geometry.word, reset_less=True)
        words = Cat(earlier, fetched)
        with m.If(delayed(m, acts & ~last_fold, 1, "next_word")):
            m.d.sync += earlier.eq(words[geometry.word :])
        m.d.comb += self.prototype.eq(Mux(change.read, words, 0))

        self._announce(m, change)
        return m

    def _sequence(self, m: Module, change: data.View) -> tuple[Value, Value]:
        """Hold each fold's step until its old word is fetched.

        Gives the clock that acts on it, and whether it is the last. That one's step stays.
        """
        geometry, step = self._geometry, self.step
        acts, fold = Signal(), Signal(range(geometry.folds))
        last_fold = fold == geometry.folds - 1
        m.d.comb += acts.eq(delayed_pulse(m, self.start | acts & ~last_fold, self._wait, "wait"))
        m.d.sync += self.busy.eq(self.start | self.busy & ~(acts & last_fold))
        with m.If(self.start):
            m.d.sync += fold.eq(0)
        with m.Elif(acts & ~last_fold):
            m.d.sync += fold.eq(fold + 1)

        clocks = self._dividing // 2
        row = delayed(m, geometry.row_of(change.category)[: len(step.row)], clocks, "row")
        lane = (change.category - row * geometry.lanes)[: len(step.lane)]
        m.d.comb += [
            step.slot.eq(change.slot),
            step.fold.eq(fold),
            step.row.eq(row),
            step.lane.eq(delayed(m, lane, clocks, "lane")),
            step.write.eq(acts & ~change.read),
        ]
        return acts, last_fold

    def _mirror(self, m: Module) -> Value:
        """A second copy of the prototypes, as fetching one along the chain would take too long."""
        geometry = self._geometry
        m.submodules.mirror = mirror = Memory(
            shape=geometry.word, depth=geometry.parameters.categories, init=self._prototypes
        )
        write, read = mirror.write_port(), mirror.read_port()
        m.d.comb += [
            write.en.eq(self.update.valid),
            write.addr.eq(self.update.category),
            write.data.eq(self.word),
            read.addr.eq(self.change.category),
            read.en.eq(~write.en),
        ]
        return delayed(m, read.data, 1, "mirrored")

    def _announce(self, m: Module, change: data.View) -> None:
        """Drive `update` and `uncommitted_weight`."""
        tables, settings, writes = self._geometry.tables, self.settings, self.step.write
        weights = list(dict.fromkeys([tables.weight, tables.lippmann_weight]))  # alike when L = 2
        [weight] = look_up(
            m,
            "weights",
            weights,
            Mux(writes, change.size, settings.width),
            table=~writes & (settings.divisor == Divisor.LIPPMANN),
        )
        writing = delayed_pulse(m, writes, 1, "writing")
        update = register(self._geometry.update, "update")
        with m.If(writing):
            m.d.sync += [
                update.category.eq(change.category),
                update.size.eq(change.size),
                update.weight.eq(weight),
            ]
        with m.Else():
            m.d.sync += self.uncommitted_weight.eq(weight)
        m.d.comb += [
            self.update.eq(update),
            self.update.coming.eq(writing),
            self.update.valid.eq(delayed_pulse(m, writing, 1, "written")),
        ]
