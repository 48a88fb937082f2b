"""The walk of each pattern over the committed rows."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.compare import below, exceeds
from art1.rtl.pipelined.geometry import Geometry

__all__ = ["Scanner"]


class Scanner(wiring.Component):
    """Gives one `step` a clock, with no gap between patterns, until it reaches `scannable`.

    It starts one clock after `scannable` moves. `restart` abandons the scan and goes back to
    `head`. An empty network takes one row.
    """

    scannable: Signal
    committed: Signal
    pause: Signal
    restart: Signal
    head: Signal
    step: data.View
    finishes: Signal  # `step` is its pattern's last

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        super().__init__(
            {
                "scannable": In(geometry.pointer_shape),
                "committed": In(geometry.parameters.category_shape),
                "pause": In(1),
                "restart": In(1),
                "head": In(geometry.pointer_shape),
                "step": Out(geometry.step),
                "finishes": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, step = self._geometry, self.step
        pointer = Signal(geometry.pointer_shape)
        following = (pointer + 1)[: len(pointer)]
        row, fold = Signal(range(geometry.rows)), Signal(range(geometry.folds))
        last_fold = fold == geometry.folds - 1

        # Known a clock ahead. A category that comes during a scan is not that scan's concern.
        first_row = Signal(init=1)
        only_row = Signal()
        final_row = Signal()
        through_next = Signal(  # categories up to the end of the next row
            range((geometry.rows + 1) * geometry.lanes + 1), init=2 * geometry.lanes
        )
        m.d.sync += only_row.eq(~exceeds(self.committed, geometry.lanes))
        last_row = Mux(first_row, only_row, final_row)
        waiting = Signal()  # a pattern at `pointer`
        m.d.sync += waiting.eq(
            Mux(
                self.restart,
                self.head != self.scannable,
                Mux(self.finishes, following != self.scannable, pointer != self.scannable),
            )
        )
        m.d.comb += [
            step.scan.eq(waiting & ~self.pause),
            step.slot.eq(pointer),
            step.row.eq(row),
            step.fold.eq(fold),
            self.finishes.eq(step.scan & last_fold & last_row),
        ]

        with m.If(step.scan):
            m.d.sync += fold.eq(Mux(last_fold, 0, fold + 1))
            with m.If(last_fold):
                m.d.sync += [
                    row.eq(row + 1),
                    first_row.eq(0),
                    final_row.eq(~below(through_next, self.committed)),
                    through_next.eq(through_next + geometry.lanes),
                ]
        with m.If(self.finishes | self.restart):
            m.d.sync += [
                pointer.eq(Mux(self.restart, self.head, following)),
                row.eq(0),
                fold.eq(0),
                first_row.eq(1),
                through_next.eq(through_next.init),
            ]
        return m
