"""The scanned patterns that wait for their decision."""

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import Candidates, Feedback, Flow, Scans, Updates
from art1.rtl.pipelined.memories import read_port, write_port
from art1.rtl.pipelined.schedule import RAM_CYCLES
from art1.rtl.pipelined.stages import Staged, delayed_pulse

__all__ = ["IssueQueue"]


class IssueQueue(wiring.Component):
    """Issues the scanned patterns to the arbiter in order, one a cycle, unless an update is on.

    After a flush it replays them from the oldest, with the findings that it has kept. After a
    rescan it waits for new ones. Without recent lanes every flush is a rescan, so no pattern ever
    waits, and nothing is kept.
    """

    scans: Scans
    findings: Flow
    feedback: Feedback
    updates: Updates
    candidates: Candidates

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        super().__init__(
            {
                "scans": In(Scans.of(geometry)),
                "findings": In(Flow.of(payloads.slot_finding(geometry))),
                "feedback": In(Feedback.of(geometry)),
                "updates": In(Updates.of(geometry)),
                "candidates": Out(Candidates.of(geometry)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, feedback, candidates = self._geometry, self.feedback, self.candidates

        scanned = Signal(geometry.pointer_shape)
        cycles = geometry.schedule.scan_to_issue - 1  # `scanned` takes one to count
        finishes = delayed_pulse(m, self.scans.finishes, "scanning", cycles, flush=feedback.rescan)
        with m.If(feedback.rescan):
            m.d.sync += scanned.eq(feedback.head)
        with m.Elif(finishes):
            m.d.sync += scanned.eq(scanned + 1)

        issued = Signal(geometry.pointer_shape)
        m.d.comb += [
            candidates.valid.eq((issued != scanned) & ~self.updates.busy),
            candidates.slot.eq(issued),
        ]
        with m.If(feedback.flush):
            m.d.sync += issued.eq(feedback.head)
        with m.Elif(candidates.valid):
            m.d.sync += issued.eq(issued + 1)

        if geometry.recent_lanes:
            self._keep_findings(m)
            self._count_missed_changes(m)
            self._throttle_scans(m)
        else:
            m.d.comb += candidates.finding.eq(self.findings.payload.finding)
        return m

    def _keep_findings(self, m: Module) -> None:
        geometry, found = self._geometry, self.findings.payload
        m.submodules.findings = findings = Memory(
            shape=payloads.finding(geometry).size, depth=geometry.slots, init=[]
        )
        write_port(m, findings, self.findings.valid, found.slot, found.finding)
        slot = Staged(m, "slot", self.candidates.slot, 0)
        kept = read_port(m, findings, slot.at(geometry.schedule.size_read - RAM_CYCLES))
        m.d.comb += self.candidates.finding.eq(kept)

    def _count_missed_changes(self, m: Module) -> None:
        geometry = self._geometry
        changes = Signal(geometry.slot_shape)  # may wrap: only the patterns in flight count
        with m.If(self.feedback.changed):
            m.d.sync += changes.eq(changes + 1)
        m.submodules.stamps = stamps = Memory(
            shape=geometry.slot_shape, depth=geometry.slots, init=[]
        )
        write_port(m, stamps, self.scans.starts, self.scans.slot, changes)
        m.d.comb += self.candidates.missed.eq(changes - read_port(m, stamps, self.candidates.slot))

    def _throttle_scans(self, m: Module) -> None:
        """While changes are frequent, scan no further ahead than the recent lanes can make good."""
        lanes, feedback, scans = self._geometry.recent_lanes, self.feedback, self.scans
        since_change = Signal(range(lanes + 1), init=lanes)  # decisions
        with m.If(feedback.changed):
            m.d.sync += since_change.eq(0)
        with m.Elif(feedback.decided & (since_change != lanes)):
            m.d.sync += since_change.eq(since_change + 1)
        ahead = (scans.slot - feedback.head)[: len(scans.slot)]
        m.d.sync += scans.throttle.eq((since_change != lanes) & (ahead > lanes) & ~feedback.rescan)
