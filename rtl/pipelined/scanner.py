"""The walk of each pattern over the committed rows."""

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.compare import below, exceeds
from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import Feedback, Network, Scans

__all__ = ["Scanner"]


class Scanner(wiring.Component):
    """Offers a step every cycle, with no gap between patterns, until it reaches `scannable`.

    It starts a cycle after `scannable` moves. A rescan withdraws the step on offer, and goes back
    to the oldest pattern. An empty network takes one row.

    With a batch, each of a scan's first steps may bring one more pattern, for the next seat.
    """

    scannable: Signal
    network: Network
    feedback: Feedback
    steps: stream.Interface
    scans: Scans

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        super().__init__(
            {
                "scannable": In(geometry.pointer_shape),
                "network": In(Network.of(geometry)),
                "feedback": In(Feedback.of(geometry)),
                "steps": Out(stream.Signature(payloads.step(geometry))),
                "scans": Out(Scans.of(geometry)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, steps, scans = self._geometry, self.steps, self.scans
        committed, rescan, head = self.network.committed, self.feedback.rescan, self.feedback.head
        pointer = Signal(geometry.pointer_shape)
        following = Signal.like(pointer, init=1)  # a register, as a comparison follows it
        row, fold = Signal(range(geometry.rows)), Signal(range(geometry.folds))
        last_fold = fold == geometry.folds - 1

        # Known a cycle ahead. A category that comes during a scan is not that scan's concern.
        first_row = Signal(init=1)
        only_row = Signal()
        final_row = Signal()
        through_next = Signal(  # categories up to the end of the next row
            range((geometry.rows + 1) * geometry.lanes + 1), init=2 * geometry.lanes
        )
        m.d.sync += only_row.eq(~exceeds(committed, geometry.lanes))
        last_row = Mux(first_row, only_row, final_row)

        moves = steps.valid & steps.ready
        ends = moves & last_fold & last_row
        goes_on = scans.starts if geometry.batch > 1 else ends  # to the following pattern
        waits = ~scans.throttle & Mux(
            rescan,
            head != self.scannable,
            Mux(goes_on, following != self.scannable, pointer != self.scannable),
        )
        m.d.comb += [
            steps.payload.scan.eq(steps.valid),
            steps.payload.slot.eq(pointer),
            steps.payload.row.eq(row),
            steps.payload.fold.eq(fold),
            scans.slot.eq(pointer),
        ]
        if geometry.batch > 1:
            begins = rescan | ends | first_row & ~moves
            m.d.sync += steps.valid.eq(waits | ~begins)
            self._fill_seats(m, begins=begins, follows=waits, last_row=last_row)
        else:
            m.d.sync += steps.valid.eq(waits)
            m.d.comb += scans.starts.eq(moves & first_row), scans.finishes.eq(ends)

        with m.If(goes_on | rescan):
            chosen = Mux(rescan, head, following)
            m.d.sync += pointer.eq(chosen), following.eq(chosen + 1)
        with m.If(moves):
            m.d.sync += fold.eq(Mux(last_fold, 0, fold + 1))
            with m.If(last_fold):
                m.d.sync += [
                    row.eq(row + 1),
                    first_row.eq(0),
                    final_row.eq(~below(through_next, committed)),
                    through_next.eq(through_next + geometry.lanes),
                ]
        with m.If(ends | rescan):
            m.d.sync += [
                row.eq(0),
                fold.eq(0),
                first_row.eq(1),
                through_next.eq(through_next.init),
            ]
        return m

    def _fill_seats(self, m: Module, *, begins: Value, follows: Value, last_row: Value) -> None:
        """Gives the steps their seats. In the next cycle a scan `begins`, or a pattern `follows`.

        A row reaches each seat a cycle after the one before, so a gap closes the batch.
        """
        steps, scans, batch = self.steps, self.scans, self._geometry.batch
        joins, seated = Signal(batch, init=1), Signal(batch)
        with m.If(begins):
            m.d.sync += joins.eq(1), seated.eq(0)
        with m.Elif(steps.ready):
            m.d.sync += joins.eq(Mux(follows, joins << 1, 0)), seated.eq(seated | joins)
        with m.Else():
            m.d.sync += joins.eq(0)

        finishing = Signal(batch - 1)  # by the cycles until the last row reaches their seats
        ended = finishing | Mux(steps.ready, steps.payload.ends, 0)
        m.d.sync += finishing.eq(Mux(self.feedback.rescan, 0, ended[1:]))
        m.d.comb += [
            steps.payload.joins.eq(joins),
            steps.payload.ends.eq(Mux(steps.valid & last_row, seated | joins, 0)),
            scans.starts.eq(steps.valid & steps.ready & joins.any()),
            scans.finishes.eq(ended[0]),
        ]
