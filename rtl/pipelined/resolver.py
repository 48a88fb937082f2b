"""Decisions, strictly in order, and what each does to the patterns behind it."""

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.stages import delayed, delayed_pulse, register
from art1.rtl.ports import StatusCode, result_layout

__all__ = ["Resolver", "summary_layout"]

_STORING_CLOCKS = 2  # into a memory, and out again


def summary_layout(geometry: Geometry) -> data.StructLayout:
    """A result without its last and widest field, the prototype."""
    members = dict(result_layout(geometry.parameters).members)
    del members["prototype"]
    return data.StructLayout(members)


class Resolver(wiring.Component):
    """Sends each scanned pattern through the arbiter, and turns its winner into a result.

    A change makes the patterns behind it stale. With recent lanes they only pass the arbiter
    again, and the array scans them anew (`rescan`) only if the winner is `unknown`. Without, every
    change is a `rescan`. That scan is of an unchanging network, so a decision always follows it.
    """

    scan: data.View  # the scanner's step
    scan_finishes: Signal
    found: Signal
    found_slot: Signal
    found_finding: data.View
    pause: Signal
    slot: Signal  # asks the window for its `details`, one clock later
    details: data.View
    missed: Signal  # beside `details`: the changes since that pattern's scan began
    finding: data.View
    winner: data.View
    decided: Signal  # pulse: `summary` is the next result
    summary: data.View
    changes: Signal  # pulse: carry out `change`, which holds until the next decision
    change: data.View
    rescan: Signal
    crowded: Signal  # more patterns in flight would only go stale
    head: Signal  # the oldest undecided pattern

    def __init__(
        self, geometry: Geometry, *, array_clocks: int, finding_due: int, arbiter_clocks: int
    ) -> None:
        self._geometry = geometry
        self._finding_due, self._arbiter_clocks = finding_due, arbiter_clocks
        # A pattern sets out before its scan is over, to meet its finding as early as it can.
        storing = _STORING_CLOCKS if geometry.recent_lanes else 0
        self._head_start = array_clocks + storing - finding_due - 2
        self.latency = self._head_start + 1 + 1 + arbiter_clocks + 1
        super().__init__(
            {
                "scan": In(geometry.step),
                "scan_finishes": In(1),
                "found": In(1),
                "found_slot": In(geometry.slot_shape),
                "found_finding": In(geometry.finding),
                "pause": In(1),
                "slot": Out(geometry.slot_shape),
                "details": In(geometry.details),
                "missed": Out(geometry.slot_shape),
                "finding": Out(geometry.finding),
                "winner": In(geometry.contender),
                "decided": Out(1),
                "summary": Out(summary_layout(geometry)),
                "changes": Out(1),
                "change": Out(geometry.change),
                "rescan": Out(1),
                "crowded": Out(1),
                "head": Out(geometry.pointer_shape),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry = self._geometry
        pointer, scanned = Signal(geometry.pointer_shape), Signal(geometry.pointer_shape)
        stale = Signal()  # pulse: whatever is in the arbiter

        with m.If(self.rescan):
            m.d.sync += scanned.eq(self.head)
        finishes = delayed_pulse(m, self.scan_finishes, self._head_start, "scans", self.rescan)
        with m.If(finishes & ~self.rescan):
            m.d.sync += scanned.eq(scanned + 1)

        sets_out = (pointer != scanned) & ~self.pause
        with m.If(stale):
            m.d.sync += pointer.eq(self.head)
        with m.Elif(sets_out):
            m.d.sync += pointer.eq(pointer + 1)
        m.d.comb += self.slot.eq(pointer)

        arrives = (
            delayed_pulse(m, sets_out, 1 + self._arbiter_clocks, "arbitrating", stale) & ~stale
        )
        details = delayed(m, self.details, self._arbiter_clocks, "details")
        empty = delayed(
            m, delayed(m, self.details, self._arbiter_clocks - 1, "sized").size == 0, 1, "empty"
        )
        wins = self.winner.score[-1] & ~empty
        learns = details.refine & self.winner.wears
        decides = Signal()
        m.d.comb += decides.eq(arrives & (empty | ~self.winner.unknown))
        changes, doubts = decides & wins & (self.winner.uncommitted | learns), arrives & ~decides
        m.d.sync += [
            self.decided.eq(decides),
            self.changes.eq(changes),
            stale.eq(changes | doubts),
            self.rescan.eq(doubts if geometry.recent_lanes else changes),
        ]
        with m.If(decides):
            m.d.sync += self.head.eq(self.head + 1)
        self._report(m, details, empty=empty, wins=wins, learns=learns)
        self._order_change(m, details, arrives)
        if geometry.recent_lanes:
            self._keep_findings(m)
            self._count_missed(m)
            self._limit_crowding(m)
        else:  # no pattern ever waits between its scan and its decision
            m.d.comb += self.finding.eq(self.found_finding)
        return m

    def _keep_findings(self, m: Module) -> None:
        m.submodules.findings = findings = Memory(
            shape=self._geometry.finding, depth=self._geometry.slots, init=[]
        )
        write, read = findings.write_port(), findings.read_port()
        m.d.comb += [
            write.en.eq(self.found),
            write.addr.eq(self.found_slot),
            write.data.eq(self.found_finding),
            read.addr.eq(delayed(m, self.slot, self._finding_due, "slot")),
            self.finding.eq(read.data),
        ]

    def _count_missed(self, m: Module) -> None:
        geometry, scan = self._geometry, self.scan
        changes = Signal(geometry.slot_shape)  # may wrap: only the patterns in flight count
        with m.If(self.changes):
            m.d.sync += changes.eq(changes + 1)
        m.submodules.stamps = stamps = Memory(
            shape=geometry.slot_shape, depth=geometry.slots, init=[]
        )
        write, read = stamps.write_port(), stamps.read_port()
        m.d.comb += [
            write.en.eq(scan.scan & (scan.row == 0)),
            write.addr.eq(scan.slot),
            write.data.eq(changes),
            read.addr.eq(self.slot),
            self.missed.eq(changes - read.data),
        ]

    def _limit_crowding(self, m: Module) -> None:
        """While changes are frequent, scan no further ahead than the recent lanes can make good."""
        lanes = self._geometry.recent_lanes
        calm = Signal(range(lanes + 1), init=lanes)  # decisions since the last change
        with m.If(self.changes):
            m.d.sync += calm.eq(0)
        with m.Elif(self.decided & (calm != lanes)):
            m.d.sync += calm.eq(calm + 1)
        ahead = (self.scan.slot - self.head)[: len(self.scan.slot)]
        m.d.sync += self.crowded.eq((calm != lanes) & (ahead > lanes) & ~self.rescan)

    def _report(
        self, m: Module, details: data.View, *, empty: Value, wins: Value, learns: Value
    ) -> None:
        winner, summary = self.winner, register(summary_layout(self._geometry), "summary")
        with m.If(empty):
            m.d.sync += summary.status.eq(StatusCode.EMPTY)
        with m.Elif(~wins):
            m.d.sync += summary.status.eq(Mux(details.commit, StatusCode.FULL, StatusCode.NO_MATCH))
        with m.Elif(winner.uncommitted):
            m.d.sync += summary.status.eq(StatusCode.NEW)
        with m.Else():
            m.d.sync += summary.status.eq(Mux(learns, StatusCode.LEARNED, StatusCode.MATCHED))
        m.d.sync += [
            summary.category.eq(Mux(wins, winner.category, 0)),
            summary.input_size.eq(details.size),
            summary.overlap.eq(Mux(wins, winner.overlap, 0)),
            summary.prototype_size.eq(Mux(wins, winner.size, 0)),
            summary.tag.eq(details.tag),
        ]
        m.d.comb += self.summary.eq(summary)

    def _order_change(self, m: Module, details: data.View, arrives: Value) -> None:
        winner, change = self.winner, register(self._geometry.change, "change")
        with m.If(arrives):
            m.d.sync += [
                change.category.eq(winner.category),
                change.slot.eq(self.head),
                change.size.eq(Mux(winner.uncommitted, details.size, winner.overlap)),
                change.replace.eq(winner.uncommitted),
            ]
        m.d.comb += self.change.eq(change)
