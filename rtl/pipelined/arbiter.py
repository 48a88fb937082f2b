"""The final round: which category wins a pattern, and whether that is certain."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.recent import RecentLanes, recent_clocks
from art1.rtl.pipelined.stages import delayed, look_up, register
from art1.rtl.pipelined.tournament import final, final_rounds
from art1.rtl.ports import Divisor

__all__ = ["Arbiter"]

_UNCOMMITTED_CLOCKS = 3  # the table, its register, the sum
_FINDING_CLOCKS = 2  # the table of sizes, its register


class Arbiter(wiring.Component):
    """Sets the array's finding against the uncommitted category and the recently changed ones.

    `details` and `pattern` come first, `finding` `finding_due` clocks later, and `winner` and
    `certain` after `latency`. No update may come in between.

    If the array's best has changed since its scan, only its recent lane speaks for it. The array's
    other categories are then unknown, but none beats that old score or exceeds the runner-up's. A
    winner that clears either mark is `certain`.
    """

    details: data.View
    pattern: Signal
    finding: data.View
    committed: Signal
    has_room: Signal
    divisor: Signal
    uncommitted_weight: Signal
    update: data.View
    word: Signal
    clear: Signal
    winner: data.View
    certain: Signal

    def __init__(self, geometry: Geometry, prototypes: Sequence[int]) -> None:
        self._geometry, self._prototypes = geometry, prototypes
        self._until_final = (
            recent_clocks(geometry) if geometry.recent_lanes else _UNCOMMITTED_CLOCKS
        )
        self._rounds = final_rounds(2 + geometry.recent_lanes)
        self.finding_due = self._until_final - _FINDING_CLOCKS
        self.latency = self._until_final + self._rounds
        super().__init__(
            {
                "details": In(geometry.details),
                "pattern": In(geometry.word),
                "finding": In(geometry.finding),
                "committed": In(geometry.parameters.category_shape),
                "has_room": In(1),
                "divisor": In(Divisor),
                "uncommitted_weight": In(geometry.tables.bits),
                "update": In(geometry.update),
                "word": In(geometry.word),
                "clear": In(1),
                "winner": Out(geometry.contender),
                "certain": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry = self._geometry
        finding = delayed(m, self.finding, 1, "finding")
        scanned = register(geometry.contender, "scanned")
        m.d.sync += [
            scanned.score.eq(finding.score),
            scanned.category.eq(finding.category),
            scanned.overlap.eq(finding.overlap),
            scanned.size.eq(self._size_of(m, self.finding.category)),
        ]
        contenders = [scanned, self._uncommitted(m)]
        if not geometry.recent_lanes:
            m.d.comb += self.winner.eq(final(m, contenders, lambda each: each.score))
            m.d.comb += self.certain.eq(1)
            return m

        m.submodules.recent = recent = RecentLanes(geometry)
        m.d.comb += [
            recent.update.eq(self.update),
            recent.word.eq(self.word),
            recent.clear.eq(self.clear),
            recent.pattern.eq(self.pattern),
            recent.least_overlap.eq(self.details.least_overlap),
            recent.probe.eq(finding.category),
        ]
        with m.If(recent.holds_probe):
            m.d.sync += scanned.score[-1].eq(0)
        contenders += [recent.contenders[number] for number in range(geometry.recent_lanes)]
        winner, finding = final(m, contenders, _rank), delayed(m, finding, 1 + self._rounds, "old")
        m.d.comb += [
            self.winner.eq(winner),
            self.certain.eq(
                ~finding.runner_up[-1]
                | (winner.score > finding.runner_up)
                | (_rank(winner) >= _rank(finding))
            ),
        ]
        return m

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
        return read.data

    def _uncommitted(self, m: Module) -> data.View:
        """Its prototype is all ones, so its overlap is |x| and it always passes vigilance."""
        tables = self._geometry.tables
        details = delayed(m, self.details, self._until_final - _UNCOMMITTED_CLOCKS, "details")
        logarithm = look_up(m, "logarithms", [tables.overlap], details.size)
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
