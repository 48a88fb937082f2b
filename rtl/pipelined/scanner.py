"""The walk of each pattern over the committed rows."""

from amaranth.hdl import Module, Mux, Signal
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
        following = (pointer + 1)[: len(pointer)]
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

        waits = Mux(
            rescan,
            head != self.scannable,
            Mux(scans.finishes, following != self.scannable, pointer != self.scannable),
        )
        m.d.sync += steps.valid.eq(waits & ~scans.throttle)
        moves = steps.valid & steps.ready
        m.d.comb += [
            steps.payload.scan.eq(steps.valid),
            steps.payload.slot.eq(pointer),
            steps.payload.row.eq(row),
            steps.payload.fold.eq(fold),
            scans.slot.eq(pointer),
            scans.starts.eq(moves & first_row),
            scans.finishes.eq(moves & last_fold & last_row),
        ]

        with m.If(moves):
            m.d.sync += fold.eq(Mux(last_fold, 0, fold + 1))
            with m.If(last_fold):
                m.d.sync += [
                    row.eq(row + 1),
                    first_row.eq(0),
                    final_row.eq(~below(through_next, committed)),
                    through_next.eq(through_next + geometry.lanes),
                ]
        with m.If(scans.finishes | rescan):
            m.d.sync += [
                pointer.eq(Mux(rescan, head, following)),
                row.eq(0),
                fold.eq(0),
                first_row.eq(1),
                through_next.eq(through_next.init),
            ]
        return m
