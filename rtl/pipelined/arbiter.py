"""The final round: which category wins a pattern, and whether that can be known."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.recent import RecentLanes, recent_clocks
from art1.rtl.pipelined.stages import delayed, look_up, register
from art1.rtl.pipelined.tournament import FINAL_CLOCKS, final
from art1.rtl.ports import Divisor

__all__ = ["Arbiter"]

_UNCOMMITTED_CLOCKS = 3  # the table, its register, the sum


class Arbiter(wiring.Component):
    """Sets the array's finding against the uncommitted category and the recently changed ones.

    `details`, `pattern` and `missed` come first, `finding` `finding_due` clocks later, and `winner`
    after `latency`. No update may come in between.

    If the array's best has changed since its scan, only its recent lane speaks for it. Which of the
    array's other categories is best is then unknown, but none exceeds the runner-up's score. So
    that score competes too, as a contender marked `unknown`.
    """

    details: data.View
    pattern: Signal
    missed: Signal  # how many updates have come since the scan began
    finding: data.View
    committed: Signal
    has_room: Signal
    divisor: Signal
    uncommitted_weight: Signal
    update: data.View
    word: Signal
    clear: Signal
    winner: data.View

    def __init__(self, geometry: Geometry, prototypes: Sequence[int]) -> None:
        self._geometry, self._prototypes = geometry, prototypes
        self._until_final = (
            recent_clocks(geometry) if geometry.recent_lanes else _UNCOMMITTED_CLOCKS
        )
        # A fast core cannot use the winner's size straight from a block RAM.
        self._sizing_clocks = 2 if geometry.recent_lanes else 1
        self.finding_due = self._until_final - self._sizing_clocks - 1
        self.latency = self._until_final + FINAL_CLOCKS
        super().__init__(
            {
                "details": In(geometry.details),
                "pattern": In(geometry.word),
                "missed": In(geometry.slot_shape),
                "finding": In(geometry.finding),
                "committed": In(geometry.parameters.category_shape),
                "has_room": In(1),
                "divisor": In(Divisor),
                "uncommitted_weight": In(geometry.tables.bits),
                "update": In(geometry.update),
                "word": In(geometry.word),
                "clear": In(1),
                "winner": Out(geometry.contender),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry = self._geometry
        finding = delayed(m, self.finding, self._sizing_clocks, "finding")
        size = self._size_of(m, self.finding.category)
        scanned = register(geometry.contender, "scanned")
        m.d.sync += [
            scanned.score.eq(finding.score),
            scanned.category.eq(finding.category),
            scanned.overlap.eq(finding.overlap),
            scanned.size.eq(size),
            scanned.wears.eq(finding.overlap != size),
        ]
        contenders = [scanned, self._uncommitted(m)]
        if not geometry.recent_lanes:
            m.d.comb += self.winner.eq(final(m, contenders))
            return m

        m.submodules.recent = recent = RecentLanes(geometry)
        m.d.comb += [
            recent.update.eq(self.update),
            recent.word.eq(self.word),
            recent.clear.eq(self.clear),
            recent.pattern.eq(self.pattern),
            recent.least_overlap.eq(self.details.least_overlap),
            recent.probe.eq(self.finding.category),
        ]
        changed = delayed(m, recent.holds_probe, self._sizing_clocks, "changed")
        with m.If(changed):
            m.d.sync += scanned.score[-1].eq(0)
        contenders += [recent.contenders[number] for number in range(geometry.recent_lanes)]
        unknown = self._unknown(m, finding.runner_up, changed)
        m.d.comb += self.winner.eq(final(m, [unknown, *contenders], _rank))
        return m

    def _unknown(self, m: Module, runner_up: Value, changed: Value) -> data.View:
        """As category 0 and first in the final, it wins every tie."""
        missed = delayed(m, self.missed, self._until_final - 2, "missed")
        overrun = delayed(m, missed > self._geometry.recent_lanes, 1, "overrun")
        competes = runner_up[-1] & changed & delayed(m, missed.any(), 1, "missed_any")
        # After more updates than the recent lanes hold, any category may have any score.
        score = Cat(runner_up[:-1], competes) | overrun.replicate(len(runner_up))
        contender = Signal(self._geometry.contender, name="unknown")
        m.d.comb += [
            contender.score.eq(delayed(m, score, 1, "unknown_score")),
            contender.unknown.eq(contender.score[-1]),
        ]
        return contender

    def _size_of(self, m: Module, category: Value) -> Value:
        parameters = self._geometry.parameters
        m.submodules.sizes = sizes = Memory(
            shape=parameters.size_shape,
            depth=parameters.categories,
            init=[prototype.bit_count() for prototype in self._prototypes],
        )
        write, read = sizes.write_port(), sizes.read_port()
        m.d.comb += [
            write.en.eq(self.update.valid),
            write.addr.eq(self.update.category),
            write.data.eq(self.update.size),
            read.addr.eq(category),
            read.en.eq(~write.en),
        ]
        return delayed(m, read.data, self._sizing_clocks - 1, "size")

    def _uncommitted(self, m: Module) -> data.View:
        """Its prototype is all ones, so its overlap is |x| and it always passes vigilance."""
        tables = self._geometry.tables
        details = delayed(m, self.details, self._until_final - _UNCOMMITTED_CLOCKS, "details")
        [logarithm] = look_up(m, "logarithms", [tables.overlap], details.size)
        quotient = (delayed(m, logarithm, 1, "logarithm") + self.uncommitted_weight)[: tables.bits]
        competes = delayed(m, details.commit, _UNCOMMITTED_CLOCKS - 1, "commit") & self.has_room
        score = Cat(Mux(self.divisor == Divisor.LAST, Const(0), quotient), competes)

        contender = Signal(self._geometry.contender, name="uncommitted")
        m.d.comb += [
            contender.score.eq(delayed(m, score, 1, "uncommitted_score")),
            contender.category.eq(self.committed),
            contender.uncommitted.eq(1),
        ]
        return contender


def _rank(contender: data.View) -> Value:
    """The recent lanes are in no order, so the lower index must break a tie by itself."""
    return Cat(~contender.category, contender.score)
