"""Every request that is not a pattern to learn or label."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.ports import Opcode, StatusCode, request_layout

__all__ = ["Commands"]


class Commands(wiring.Component):
    """Waits until the core is `drained`, carries out one request alone, and has it answered.

    The request stays on the core's port meanwhile, and is taken with the pulse on `replies`.
    """

    valid: Signal
    request: data.View
    drained: Signal
    idle: Signal
    allowed: Signal
    apply: Signal
    load: Signal
    loaded: Signal
    measured: Signal
    size: Signal
    tail: Signal
    start: Signal
    change: data.View
    replies: Signal
    status: Signal
    delivered: Signal

    STATES = 7
    """Each takes a clock, beside the time that it waits for the window or the updater."""

    def __init__(self, geometry: Geometry) -> None:
        super().__init__(
            {
                "valid": In(1),
                "request": In(request_layout(geometry.parameters)),
                "drained": In(1),
                "idle": Out(1, init=1),
                "allowed": In(1),
                "apply": Out(1),
                "load": Out(1),
                "loaded": In(1),
                "measured": In(1),
                "size": In(geometry.parameters.size_shape),
                "tail": In(geometry.slot_shape),
                "start": Out(1),
                "change": Out(geometry.change),
                "replies": Out(1),
                "status": Out(StatusCode),
                "delivered": In(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        opcode, change = self.request.opcode, self.change
        writes = Signal()
        m.d.sync += [
            change.slot.eq(self.tail),
            change.replace.eq(1),
            self.apply.eq(0),
            self.start.eq(0),
            self.replies.eq(0),
        ]
        with m.FSM():
            with m.State("WAKE"):  # the registers count the prototypes in this clock
                m.next = "IDLE"
            with m.State("IDLE"):
                m.d.sync += change.category.eq(self.request.category)
                with m.If(self.valid & (opcode != Opcode.PRESENT) & self.drained):
                    m.d.sync += self.idle.eq(0), self.apply.eq(1)
                    m.next = "APPLY"
            with m.State("APPLY"):
                m.d.sync += [
                    self.status.eq(Mux(self.allowed, StatusCode.DONE, StatusCode.REFUSED)),
                    change.read.eq(self.allowed & (opcode == Opcode.READ)),
                    writes.eq(self.allowed & (opcode == Opcode.WRITE)),
                ]
                m.next = "CHOOSE"
            with m.State("CHOOSE"):
                with m.If(writes):
                    m.d.sync += self.load.eq(1)
                    m.next = "MEASURE"
                with m.Else():
                    m.d.sync += self.start.eq(change.read)
                    m.next = "MOVE"
            with m.State("MEASURE"):
                m.d.sync += change.size.eq(self.size)
                with m.If(self.loaded):
                    m.d.sync += self.load.eq(0)
                with m.If(self.measured):
                    m.d.sync += self.start.eq(1)
                    m.next = "MOVE"
            with m.State("MOVE"):
                with m.If(~self.start & self.drained):
                    m.d.sync += self.replies.eq(1)
                    m.next = "ANSWER"
            with m.State("ANSWER"):
                with m.If(self.delivered):
                    m.d.sync += self.idle.eq(1), change.read.eq(0)
                    m.next = "IDLE"
        return m
