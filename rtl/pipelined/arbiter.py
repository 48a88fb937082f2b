"""The final round: which category wins a pattern, and whether that can be known."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.category_table import CategoryTable
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import (
    Access,
    Candidates,
    Feedback,
    Flow,
    Lookup,
    Network,
    Updates,
)
from art1.rtl.pipelined.memories import look_up
from art1.rtl.pipelined.recent import RecentLanes
from art1.rtl.pipelined.schedule import RAM_CYCLES
from art1.rtl.pipelined.stages import Staged, delayed, delayed_pulse, register
from art1.rtl.pipelined.tournament import all_against_all
from art1.rtl.ports import Divisor

__all__ = ["Arbiter"]


class Arbiter(wiring.Component):
    """Sets the array's finding against the uncommitted category and the recently changed ones.

    It takes a candidate every cycle through the schedule's `decision` stages, up to `resolve`.

    If the array's best has changed since its scan, only its recent lane speaks for it. Which of the
    array's other categories is best is then unknown, but none exceeds the runner-up's score. So
    that score competes too, as a contender marked `unknown`.
    """

    candidates: Candidates
    details: Lookup
    patterns: Lookup
    entries: Lookup
    network: Network
    updates: Updates
    access: Access
    feedback: Feedback
    verdicts: Flow

    def __init__(self, geometry: Geometry) -> None:
        self._geometry, slot = geometry, geometry.slot_shape
        super().__init__(
            {
                "candidates": In(Candidates.of(geometry)),
                "details": Out(Lookup.of(slot, payloads.details(geometry).size)),
                "patterns": Out(Lookup.of(slot, geometry.word)),
                "entries": Out(CategoryTable.lookup(geometry)),
                "network": In(Network.of(geometry)),
                "updates": In(Updates.of(geometry)),
                "access": In(Access.of(geometry)),
                "feedback": In(Feedback.of(geometry)),
                "verdicts": Out(Flow.of(payloads.verdict(geometry))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, schedule, candidates = self._geometry, self._geometry.schedule, self.candidates
        final, resolving = schedule.decision.final.start, schedule.decision.resolve.start
        m.d.comb += self.details.address.eq(candidates.slot)
        fetched = data.View(payloads.details(geometry), self.details.data)
        details = Staged(m, "details", fetched, RAM_CYCLES)
        finding = Staged(m, "finding", candidates.finding, schedule.size_read)

        if geometry.recent_lanes:
            recent = self._recent_lanes(m, details)
            changed = Staged(m, "changed", recent.holds_probe, schedule.size_read).at(final - 1)
            first = [self._unknown(m, finding.at(final - 1).runner_up, changed)]
            rivals = [self._scanned(m, finding, changed), *recent.contenders]
        else:
            first, rivals = [], [self._scanned(m, finding, Const(0))]
        contenders = [
            *first,
            *(self._judged(m, rival, details.at(final), n) for n, rival in enumerate(rivals)),
            self._uncommitted(m, details),
        ]
        rank = _score_then_lowest_index if geometry.recent_lanes else _score
        winner = all_against_all(m, contenders, final, schedule.final, rank)

        flush, verdict = self.feedback.flush, self.verdicts.payload
        arrives = delayed_pulse(m, candidates.valid, "deciding", resolving, flush=flush)
        m.d.comb += [
            self.verdicts.valid.eq(arrives & ~flush),
            verdict.details.eq(details.at(resolving)),
            verdict.empty.eq(delayed(m, details.at(resolving - 1).size == 0, "empty")),
            verdict.winner.eq(winner.at(resolving)),
        ]
        return m

    def _scanned(self, m: Module, finding: Staged[data.View], changed: Value) -> data.View:
        """The array's best, which drops out if it has `changed`."""
        schedule = self._geometry.schedule
        before_final = schedule.decision.final.start - 1
        m.d.comb += self.entries.address.eq(self.candidates.finding.category)
        entry = Staged(m, "entry", self.entries.data, schedule.size_read + RAM_CYCLES)

        best, scanned = (
            finding.at(before_final),
            register(payloads.contender(self._geometry), "scanned"),
        )
        m.d.sync += [
            scanned.score.eq(Cat(best.score[:-1], best.score[-1] & ~changed)),
            scanned.entry.eq(Cat(best.category, entry.at(before_final))),
            scanned.overlap.eq(best.overlap),
        ]
        return scanned

    def _recent_lanes(self, m: Module, details: Staged[data.View]) -> RecentLanes:
        schedule = self._geometry.schedule
        scoring = schedule.decision.final.start - schedule.lane.cycles
        m.submodules.recent = recent = RecentLanes(self._geometry)
        connect(m, flipped(self.updates), recent.updates)
        m.d.comb += [
            self.patterns.address.eq(self.candidates.slot),
            recent.clear.eq(self.access.clear),
            recent.pattern.eq(Staged(m, "pattern", self.patterns.data, RAM_CYCLES).at(scoring)),
            recent.least_overlap.eq(details.at(scoring).least_overlap),
            recent.probe.eq(self.candidates.finding.category),
        ]
        return recent

    def _unknown(self, m: Module, runner_up: Value, changed: Value) -> data.View:
        """As category 0 and the first in the final, it wins every tie."""
        geometry, final = self._geometry, self._geometry.schedule.decision.final.start
        missed = Staged(m, "missed", self.candidates.missed, RAM_CYCLES).at(final - 2)
        competes = runner_up[-1] & changed & delayed(m, missed.any(), "missed_any")
        # After more changes than the recent lanes hold, any category may have any score.
        overrun = delayed(m, missed > geometry.recent_lanes, "overrun")
        score = Cat(runner_up[:-1], competes) | overrun.replicate(len(runner_up))
        contender = Signal(payloads.contender(geometry), name="unknown")
        m.d.comb += [
            contender.score.eq(delayed(m, score, "unknown_score")),
            contender.unknown.eq(contender.score[-1]),
        ]
        return contender

    def _uncommitted(self, m: Module, details: Staged[data.View]) -> data.View:
        """Its prototype is all ones, so its overlap is |x| and it always passes vigilance.

        Its score goes through a lane's stages from `look_up` on, and ends as the final starts.
        """
        geometry, tables, network = self._geometry, self._geometry.tables, self.network
        lane, final = geometry.schedule.lane, geometry.schedule.decision.final.start
        looking_up, adding = (final - lane.cycles + each.start for each in (lane.look_up, lane.add))
        [logarithm] = look_up(m, "logarithms", [tables.overlap], details.at(looking_up).size)
        logarithm = Staged(m, "logarithm", logarithm, looking_up + RAM_CYCLES).at(adding)
        quotient = (logarithm + self.updates.uncommitted_weight)[: tables.bits]
        competes = details.at(adding).wishes.commit & network.has_room
        score = Cat(Mux(network.settings.divisor == Divisor.LAST, 0, quotient), competes)

        contender = Signal(payloads.contender(geometry), name="uncommitted")
        m.d.comb += [
            contender.score.eq(Staged(m, "uncommitted_score", score, adding).at(final)),
            contender.entry.category.eq(network.committed),
            contender.uncommitted.eq(1),
        ]
        return contender

    def _judged(self, m: Module, rival: data.View, details: data.View, number: int) -> data.View:
        """What would follow if it won. Finding that for all spares the resolver the comparisons."""
        contender = Signal(payloads.contender(self._geometry), name=f"contender{number}")
        taught = details.wishes.class_
        m.d.comb += contender.eq(rival), contender.shrinks.eq(rival.overlap != rival.entry.size)
        if self._geometry.parameters.classes:
            m.d.comb += [
                contender.covers.eq(rival.overlap == details.size),
                contender.wrong_class.eq(taught.any() & (taught != rival.entry.class_)),
            ]
        return contender


def _score(contender: data.View) -> Value:
    return contender.score


def _score_then_lowest_index(contender: data.View) -> Value:
    """The recent lanes are in no order, so their places in the final cannot break a tie."""
    return Cat(~contender.entry.category, contender.score)
