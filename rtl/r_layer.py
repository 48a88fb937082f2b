# amaranth: UnusedElaboratable=no
"""The recognition layer (layer 2): the prototypes, and winner-take-all among them."""

from collections.abc import Sequence
from typing import cast

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, memory, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from art1.golden.errors import InputError
from art1.golden.parameters import simplest_choice
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.popcount import Popcount
from art1.rtl.ports import Divisor

__all__ = ["MOST_CATEGORIES", "RLayer", "textbook_lanes"]

MOST_CATEGORIES = 1024  # `y` and `inhibit` have a flip-flop for each, and a search can try them all


def textbook_lanes(parameters: CoreParameters) -> int:
    """Rounded down to a power of two, so that a category's index splits into row and lane."""
    return 1 << parameters.built_lanes.bit_length() - 1


class RLayer(wiring.Component):
    """The best category that is not inhibited wins, and sends its prototype down on `t`.

    While `compete` is held, one row of `lanes` categories is scored against `c` each cycle. The
    cycle after the last row, either the winner's bit of `y` is set or `exhausted` pulses. `t`
    follows `y` by one cycle. `reset` moves the bit from `y` to `inhibit`, and G2 = 0 clears both.
    `compete` may rise once G2 has been 1, and `y` has been 0, for a cycle.

    A pulse on `store` makes `c` the winner's prototype. While G2 = 0 the prototypes are open from
    outside instead: `stored` follows `address` by one cycle, and `store` writes `replacement`.

    A score is `overlap` / `divisor`, with each divisor multiplied by the denominator of `L` to make
    it an integer. Scores are compared by cross-multiplying, so nothing is rounded.
    """

    c: Signal
    G2: Signal
    reset: Signal
    compete: Signal
    committed: Signal  # categories in use
    may_commit: Signal  # the uncommitted category competes,
    divisor: Signal  # by this rule,
    width: Signal  # on data of this many bits
    y: Signal
    inhibit: Signal
    winner: Signal  # the index of the bit in `y`
    exhausted: Signal
    t: Signal
    store: Signal
    address: Signal
    replacement: Signal
    stored: data.View  # the prototype of the winner, or of `address`, and its size

    def __init__(self, parameters: CoreParameters, preload: Preload | None = None) -> None:
        n, capacity = parameters.inputs, parameters.categories
        if capacity > MOST_CATEGORIES:
            raise InputError(
                f"the textbook core holds at most {MOST_CATEGORIES} categories, not {capacity}"
            )
        self._entry = data.StructLayout({"prototype": n, "size": parameters.size_shape})
        super().__init__(
            {
                "c": In(n),
                "G2": In(1),
                "reset": In(1),
                "compete": In(1),
                "committed": In(parameters.category_shape),
                "may_commit": In(1),
                "divisor": In(Divisor),
                "width": In(parameters.size_shape),
                "y": Out(capacity),
                "inhibit": Out(capacity),
                "winner": Out(parameters.category_shape),
                "exhausted": Out(1),
                "t": Out(n),
                "store": In(1),
                "address": In(parameters.category_shape),
                "replacement": In(n),
                "stored": Out(self._entry),
            }
        )
        # A power of two, so that a category's index splits into its lane and its row.
        self._lane_bits = exact_log2(textbook_lanes(parameters))
        self.lanes = 2**self._lane_bits
        self.rows = -(-capacity // self.lanes)
        self._row = Signal(max(1, ceil_log2(self.rows)), name="row")
        entries = [
            self._entry.const({"prototype": w, "size": w.bit_count()})
            for w in (preload.as_integers() if preload else [])
        ]
        self.memories = [
            memory.Memory(
                shape=self._entry, depth=2 ** len(self._row), init=entries[k :: self.lanes]
            )
            for k in range(self.lanes)
        ]
        """One for each lane. Category `row * lanes + lane` is at address `row`."""
        self._ports = [(each.read_port(), each.write_port()) for each in self.memories]

        self.L = simplest_choice(parameters.L, n)
        self._contender = data.StructLayout(
            {
                "competes": 1,
                "category": parameters.category_shape,
                "overlap": parameters.size_shape,
                "divisor": range(self.L.numerator + self.L.denominator * n + 1),
            }
        )
        names = [*(f"lane{lane}" for lane in range(self.lanes)), "uncommitted"]
        self.contenders = [Signal(self._contender, name=name) for name in names]
        """The categories being scored in this cycle, lowest index first."""

    def entry(self, category: int) -> data.View:
        """A category's prototype and size in the memory, for Amaranth's simulator to read."""
        row, lane = divmod(category, self.lanes)
        return cast(data.View, self.memories[lane].data[row])

    def elaborate(self, platform: object) -> Module:
        m = Module()
        active, competing, last_row = Signal(), Signal(), Signal()
        m.d.comb += [
            active.eq(self.y.any()),
            competing.eq(self.compete & ~active & ~self.exhausted),
            last_row.eq((self._row + 1) << self._lane_bits >= self.committed),
        ]
        next_row = Mux(competing & ~last_row, self._row + 1, 0)
        m.d.sync += self._row.eq(next_row)

        c_size = self._hold_prototypes(m, next_row, scanning=self.G2 & ~active)
        self._score_committed(m, competing)
        self._score_uncommitted(m, c_size, competing & last_row)

        leader = Signal(self._contender)  # the best of the rows before this one
        best = self._best_of(m, [leader, *self.contenders])
        m.d.sync += leader.eq(Mux(competing & ~last_row, best, 0)), self.exhausted.eq(0)

        blank = Signal()  # the winner is uncommitted: its prototype is all ones
        with m.If(~self.G2):
            m.d.sync += self.y.eq(0), self.inhibit.eq(0)
        with m.Elif(self.reset):
            m.d.sync += self.y.eq(0), self.inhibit.eq(self.inhibit | self.y)
        with m.Elif(competing & last_row):
            m.d.sync += [
                self.y.eq(best.competes << best.category),
                self.winner.eq(best.category),
                self.exhausted.eq(~best.competes),
                blank.eq(best.category == self.committed),
            ]

        recalled = Signal()  # the winner's prototype has come out of the memory
        m.d.sync += recalled.eq(active & self.G2)
        with m.If(recalled & self.G2):
            m.d.comb += self.t.eq(Mux(blank, 2 ** len(self.t) - 1, self.stored.prototype))
        return m

    def _hold_prototypes(self, m: Module, next_row: Value, scanning: Value) -> Value:
        """Address the memories. Returns the size of what they would store: |c| while G2 = 1."""
        category = Signal.like(self.winner)
        m.d.comb += category.eq(Mux(self.G2, self.winner, self.address))
        chosen_lane, chosen_row = category[: self._lane_bits], category[self._lane_bits :]

        incoming = Signal(self._entry)
        m.submodules.incoming_size = size = Popcount(len(self.c))
        m.d.comb += [
            size.bits.eq(Mux(self.G2, self.c, self.replacement)),
            incoming.eq(Cat(size.bits, size.count)),
        ]

        for lane, (read, write) in enumerate(self._ports):
            m.submodules[f"prototypes{lane}"] = self.memories[lane]
            m.d.comb += [
                read.addr.eq(Mux(scanning, next_row, chosen_row)),
                write.addr.eq(chosen_row),
                write.data.eq(incoming),
            ]
            with m.If(chosen_lane == lane):
                m.d.comb += write.en.eq(self.store), self.stored.eq(read.data)
        return size.count

    def _score_committed(self, m: Module, competing: Value) -> None:
        inhibited = Signal(self.lanes)
        m.d.comb += inhibited.eq(self.inhibit.word_select(self._row, self.lanes))
        for lane, (read, _) in enumerate(self._ports):
            contender, category = self.contenders[lane], self._row << self._lane_bits | lane
            m.submodules[f"overlap{lane}"] = overlap = Popcount(len(self.c))
            m.d.comb += [
                overlap.bits.eq(self.c & read.data.prototype),
                contender.competes.eq(competing & (category < self.committed) & ~inhibited[lane]),
                contender.category.eq(category),
                contender.overlap.eq(overlap.count),
                contender.divisor.eq(self._normaliser(read.data.size)),
            ]

    def _score_uncommitted(self, m: Module, c_size: Value, its_turn: Value) -> None:
        """It is never inhibited, since a prototype of all ones resonates with every pattern."""
        contender = self.contenders[-1]
        m.d.comb += [
            contender.competes.eq(its_turn & self.may_commit),
            contender.category.eq(self.committed),
            contender.overlap.eq(c_size),
            contender.divisor.eq(self._normaliser(self.width)),
        ]
        with m.If(self.divisor == Divisor.LIPPMANN):
            m.d.comb += contender.divisor.eq(self.L.denominator * (1 + self.width))
        with m.If(self.divisor == Divisor.LAST):
            m.d.comb += contender.overlap.eq(0)  # and with the highest index it loses every tie

    def _normaliser(self, size: Value) -> Value:
        """L - 1 + `size`, times L's denominator."""
        p, q = self.L.as_integer_ratio()
        return Const(p - q) + q * size

    def _best_of(self, m: Module, contenders: Sequence[data.View]) -> data.View:
        """A knock-out tournament, in which the earlier of two equals goes through."""
        if len(contenders) == 1:
            return contenders[0]
        half = len(contenders) // 2
        early, late = self._best_of(m, contenders[:half]), self._best_of(m, contenders[half:])
        higher = late.overlap * early.divisor > early.overlap * late.divisor
        better = Signal(self._contender)
        m.d.comb += better.eq(Mux(late.competes & (higher | ~early.competes), late, early))
        return better
