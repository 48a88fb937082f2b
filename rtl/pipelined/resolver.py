"""Decisions, strictly in order, and what each does to the patterns behind it."""

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import Feedback, Flow, Learning, Network
from art1.rtl.pipelined.stages import register
from art1.rtl.ports import StatusCode

__all__ = ["Resolver"]


class Resolver(wiring.Component):
    """Turns the oldest pattern's verdict into an answer and a change, a cycle later.

    A change makes the patterns behind it stale. With recent lanes they are replayed through the
    arbiter, and without, the array scans them again.

    A pattern is itself scanned again if its winner is `unknown`, or is of the wrong class. No
    change can come in between, so the first never happens twice running, and the second raises the
    least overlap each time. The answer REPLACED waits until the updater has chosen the victim.
    """

    verdicts: Flow
    network: Network
    feedback: Feedback
    learning: Learning
    answers: Flow

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        super().__init__(
            {
                "verdicts": In(Flow.of(payloads.verdict(geometry))),
                "network": In(Network.of(geometry)),
                "feedback": Out(Feedback.of(geometry)),
                "learning": Out(Learning.of(geometry)),
                "answers": Out(Flow.of(payloads.answer(geometry))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        feedback, arrives, verdict = self.feedback, self.verdicts.valid, self.verdicts.payload
        winner, wishes = verdict.winner, verdict.details.wishes

        passes = winner.score[-1] & ~verdict.empty
        is_unknown = winner.unknown & ~verdict.empty
        tracks = passes & winner.wrong_class & ~winner.covers
        resonates = passes & ~winner.wrong_class & ~winner.unknown
        learns = resonates & wishes.refine & winner.shrinks
        commits = resonates & winner.uncommitted
        evicts = ~winner.score[-1] & ~verdict.empty & wishes.commit & self.network.may_evict

        retries = arrives & (is_unknown | tracks)
        decides = arrives & ~is_unknown & ~tracks
        changes = arrives & (learns | commits | evicts)
        m.d.sync += [
            feedback.decided.eq(decides),
            feedback.changed.eq(changes),
            feedback.committed.eq(arrives & commits),
            feedback.flush.eq(changes | retries),
            feedback.rescan.eq(retries if self._geometry.recent_lanes else changes | retries),
        ]
        with m.If(decides):
            m.d.sync += feedback.head.eq(feedback.head + 1)
        if self._geometry.parameters.classes:
            with m.If(arrives):
                m.d.sync += feedback.tracking.eq(tracks)
                m.d.sync += feedback.least_overlap.eq(winner.overlap + 1)

        status = Signal(StatusCode)
        with m.If(verdict.empty):
            m.d.comb += status.eq(StatusCode.EMPTY)
        with m.Elif(~passes):
            refusal = Mux(wishes.commit, StatusCode.FULL, StatusCode.NO_MATCH)
            m.d.comb += status.eq(Mux(evicts, StatusCode.REPLACED, refusal))
        with m.Elif(winner.wrong_class):
            m.d.comb += status.eq(StatusCode.CONFLICT)
        with m.Elif(winner.uncommitted):
            m.d.comb += status.eq(StatusCode.NEW)
        with m.Else():
            m.d.comb += status.eq(Mux(learns, StatusCode.LEARNED, StatusCode.MATCHED))

        overwrites = winner.uncommitted & winner.score[-1] | evicts
        self._order_change(m, overwrites, evicts)
        marks = (
            resonates & ~winner.uncommitted & wishes.commit & self.network.settings.replace.any()
        )
        m.d.sync += self.learning.mark.eq(arrives & marks)

        answer = self._answer(m, status.as_value(), resonates, commits | evicts)
        m.d.comb += self.answers.payload.eq(answer)
        awaits_victim = Signal()  # the updater may outlast a reset, and this does not
        with m.If(arrives & evicts):
            m.d.sync += awaits_victim.eq(1)
        with m.If(self.learning.evicts):
            m.d.sync += awaits_victim.eq(0), answer.category.eq(self.learning.victim)
        m.d.sync += self.answers.valid.eq(decides & ~evicts | self.learning.evicts & awaits_victim)
        return m

    def _order_change(self, m: Module, overwrites: Value, evicts: Value) -> None:
        winner, details = self.verdicts.payload.winner, self.verdicts.payload.details
        change = register(payloads.change(self._geometry), "change")
        m.d.sync += [
            change.entry.category.eq(winner.entry.category),
            change.entry.size.eq(Mux(overwrites, details.size, winner.overlap)),
            change.entry.class_.eq(Mux(overwrites, details.wishes.class_, winner.entry.class_)),
            change.slot.eq(self.feedback.head),
            change.overwrite.eq(overwrites),
            change.evict.eq(evicts),
        ]
        m.d.comb += self.learning.valid.eq(self.feedback.changed), self.learning.change.eq(change)

    def _answer(self, m: Module, status: Value, resonates: Value, is_new: Value) -> data.View:
        """It holds until the next verdict."""
        winner, details = self.verdicts.payload.winner, self.verdicts.payload.details
        answer = register(payloads.answer(self._geometry), "answer")
        class_ = Mux(is_new, details.wishes.class_, Mux(resonates, winner.entry.class_, 0))
        with m.If(self.verdicts.valid):
            m.d.sync += [
                answer.status.eq(status),
                answer.category.eq(Mux(resonates, winner.entry.category, 0)),
                answer.input_size.eq(details.size),
                answer.overlap.eq(Mux(resonates, winner.overlap, 0)),
                answer.prototype_size.eq(Mux(resonates, winner.entry.size, 0)),
                answer.class_.eq(class_),
                answer.tag.eq(details.wishes.tag),
            ]
        return answer
