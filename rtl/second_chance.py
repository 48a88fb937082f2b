# amaranth: UnusedElaboratable=no
"""The marks and the hand, which choose the category that a full network replaces."""

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from art1.rtl.parameters import CoreParameters, Preload

__all__ = ["SecondChance"]

_READ_CYCLES = 2  # the memory, and a register after it


class SecondChance(wiring.Component):
    """One mark for each category, in a RAM, and the hand.

    In any cycle, `store` makes `mark` the mark of `category`, and `point` moves the hand there.
    `clear` moves the hand to 0. The marks need no clearing, since each new category stores its own.
    `stored` and `at_hand` describe `category` two cycles later.

    A replacement has two steps, so that a reset never leaves half of one:

    1. A pulse on `find` starts a search that changes nothing. It sees a `store` in the same cycle.
       `found` pulses 4 cycles later, plus one for each mark that the search passes, and `victim`
       then holds until the next `find`.
    2. A pulse on `take`, with `found` or later, moves the hand past the victim and unmarks all that
       it passes. `busy` is high from the next cycle, for one cycle plus one for each mark.

    From `find` until `busy` has fallen, `committed` must be steady and above 0, and no other input
    may pulse. A search may be dropped at `found`, by not taking its victim.

    Without a built-in model, a reset stops everything and returns the hand to 0. With one, the
    inputs of the same cycle take effect, and the hand finishes its move. A search is dropped,
    unless `finishes_search` is set, for a core that also finishes its replacement through a reset.
    """

    committed: Signal
    category: Signal
    store: Signal
    mark: Signal
    point: Signal
    clear: Signal
    stored: Signal
    at_hand: Signal
    find: Signal
    found: Signal
    victim: Signal
    take: Signal
    busy: Signal

    def __init__(
        self, parameters: CoreParameters, preload: Preload, *, finishes_search: bool = False
    ) -> None:
        self._capacity, self._kept = parameters.categories, preload.survives_reset
        self._finishes_search = finishes_search and self._kept
        address_bits = max(1, ceil_log2(self._capacity))
        self.marks = memory.Memory(
            shape=1, depth=2**address_bits, init=preload.state.marks.tolist()
        )
        self.hand = Signal(address_bits, init=preload.state.hand, reset_less=self._kept)
        super().__init__(
            {
                "committed": In(parameters.category_shape),
                "category": In(parameters.category_shape),
                "store": In(1),
                "mark": In(1),
                "point": In(1),
                "clear": In(1),
                "stored": Out(1),
                "at_hand": Out(1),
                "find": In(1),
                "found": Out(1),
                "victim": Out(parameters.category_shape),
                "take": In(1),
                "busy": Out(1),
            }
        )
        self._read, self._write = self.marks.read_port(), self.marks.write_port()

    @property
    def find_latency(self) -> int:
        """The most cycles from `find` to `found`."""
        return 1 + _READ_CYCLES + self._capacity + 1

    @property
    def take_latency(self) -> int:
        """The most cycles for which `busy` is high."""
        return self._capacity + 1

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.marks = self.marks
        last = Signal(len(self.hand), reset_less=True)  # where the hand wraps
        passed = Signal.like(self.committed, reset_less=True)  # marks between hand and victim
        stored, was_at_hand = Signal(reset_less=True), Signal()
        m.d.comb += self.stored.eq(stored)
        m.d.sync += [
            last.eq(self.committed - 1),
            stored.eq(self._read.data),
            was_at_hand.eq(self.category == self.hand),
            self.at_hand.eq(was_at_hand),
        ]
        self._search(m, last, passed)
        self._move_hand(m, last, passed)
        return m

    def _search(self, m: Module, last: Value, passed: Signal) -> None:
        """Read one mark a cycle from the hand on, up to a clear one or once round."""
        addressed, reading, judged = (
            Signal.like(last, name=name) for name in ("addressed", "reading", "judged")
        )
        # A bit for each of those stages that holds a category.
        stages = Signal(1 + _READ_CYCLES, reset_less=self._finishes_search)
        searching, judging = stages[0], stages[-1]
        found = Signal(reset_less=self._finishes_search)
        lapped = Signal(reset_less=True)
        m.d.comb += [
            self._read.addr.eq(Mux(searching, addressed, self.category)),
            self.found.eq(found),
            self.victim.eq(judged),
        ]
        m.d.sync += [
            addressed.eq(Mux(searching, _after(addressed, last), self.hand)),
            reading.eq(addressed),
            stages.eq(stages << 1 | searching | self.find),
            lapped.eq(judging & (passed == last)),
            found.eq(0),
        ]
        with m.If(judging & (~self.stored | lapped)):
            m.d.sync += stages.eq(0), found.eq(1)
        with m.Elif(searching):
            m.d.sync += judged.eq(reading), passed.eq(Mux(judging, passed + 1, 0))

    def _move_hand(self, m: Module, last: Value, passed: Signal) -> None:
        moving = Signal(reset_less=self._kept)
        m.d.comb += [
            self.busy.eq(moving),
            self._write.addr.eq(Mux(moving, self.hand, self.category)),
            self._write.data.eq(self.mark & ~moving),
            self._write.en.eq(self.store | moving),
        ]
        m.d.sync += moving.eq(self.take | moving & passed.any())
        with m.If(moving):
            m.d.sync += self.hand.eq(_after(self.hand, last)), passed.eq(passed - 1)
        with m.Elif(self.point):
            m.d.sync += self.hand.eq(self.category)
        with m.Elif(self.clear):
            m.d.sync += self.hand.eq(0)


def _after(category: Value, last: Value) -> Value:
    return Mux(category == last, 0, category + 1)
