# amaranth: UnusedElaboratable=no
"""The request port: patterns go to the window, and every other request is carried out here."""

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.parameters import Preload
from art1.rtl.pipelined import payloads
from art1.rtl.pipelined.geometry import Geometry
from art1.rtl.pipelined.interfaces import Access, Feedback, Flow, Intake, Network, Updates
from art1.rtl.ports import Opcode, StatusCode, request_layout
from art1.rtl.registers import Registers

__all__ = ["Dispatcher"]


class Dispatcher(wiring.Component):
    """A command waits until the core has drained, and runs alone until its result is `delivered`.

    It stays on the port meanwhile, and is taken as its receipt is made. All that it changes is
    started in one cycle, so a reset never leaves a part of it done.
    """

    requests: stream.Interface
    intake: Intake
    network: Network
    feedback: Feedback
    updates: Updates
    access: Access
    class_read: Signal
    receipts: Flow
    delivered: Signal

    def __init__(self, geometry: Geometry, preload: Preload) -> None:
        self._registers = Registers(geometry.parameters, preload)
        super().__init__(
            {
                "requests": In(stream.Signature(request_layout(geometry.parameters))),
                "intake": Out(Intake.of(geometry)),
                "network": Out(Network.of(geometry)),
                "feedback": In(Feedback.of(geometry)),
                "updates": In(Updates.of(geometry)),
                "access": Out(Access.of(geometry)),
                "class_read": In(geometry.parameters.class_shape),
                "receipts": Out(Flow.of(payloads.answer(geometry))),
                "delivered": In(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.registers = registers = self._registers
        request, intake, network = self.requests.payload, self.intake, self.network
        m.d.comb += [
            registers.request.eq(request),
            registers.commit.eq(self.feedback.committed),
            network.settings.eq(registers.settings),
            network.committed.eq(registers.committed),
            network.has_room.eq(registers.has_room),
        ]
        m.d.sync += network.may_evict.eq(registers.settings.replace & registers.committed.any())

        nearest = request.opcode == Opcode.NEAREST
        is_pattern = (request.opcode == Opcode.PRESENT) | nearest
        idle, loads = self._run_commands(m, self.requests.valid & ~is_pattern)
        offers_pattern = self.requests.valid & is_pattern & idle
        m.d.comb += [
            # Kept clear of `loads`, as it may have to enable a whole request's registers.
            self.requests.ready.eq(offers_pattern & intake.ready | self.receipts.valid),
            intake.valid.eq(offers_pattern | loads),
            intake.pattern.eq(request.data.pattern),
            intake.nearest.eq(nearest),
            intake.wishes.commit.eq(request.commit & ~nearest),
            intake.wishes.refine.eq(request.refine & ~nearest),
            intake.wishes.class_.eq(Mux(nearest, 0, request.class_)),
            intake.wishes.tag.eq(request.tag),
            intake.enqueue.eq(idle),
            intake.freeze.eq(self.updates.busy | self.access.valid),
            intake.release.eq(self.delivered & idle),
        ]
        return m

    def _run_commands(self, m: Module, offered: Value) -> tuple[Value, Value]:
        """Gives whether no command is on, and whether a WRITE's prototype is being loaded."""
        request, registers, intake = self.requests.payload, self._registers, self.intake
        access, change, receipts = self.access, self.access.change, self.receipts
        idle = Signal(init=1)
        done = Signal()
        loads = Signal()
        writes = Signal()
        drained = intake.empty & ~self.updates.busy
        m.d.comb += [
            change.overwrite.eq(1),
            change.read.eq(access.reading),
            receipts.payload.status.eq(Mux(done, StatusCode.DONE, StatusCode.REFUSED)),
            receipts.payload.category.eq(registers.committed),
            receipts.payload.class_.eq(self.class_read),
            receipts.payload.tag.eq(request.tag),
        ]
        m.d.sync += change.slot.eq(intake.slot)
        m.d.sync += [pulse.eq(0) for pulse in (registers.apply, access.valid, access.clear)]
        m.d.sync += receipts.valid.eq(0)

        with m.FSM():
            with m.State("IDLE"):
                m.d.sync += [
                    change.entry.category.eq(request.category),
                    change.entry.class_.eq(request.class_),
                    change.marked.eq(request.marked),
                    change.at_hand.eq(request.at_hand),
                ]
                with m.If(offered & drained):
                    m.d.sync += idle.eq(0)
                    m.next = "CHECK"
            with m.State("CHECK"):
                m.d.sync += [
                    done.eq(registers.allowed),
                    access.reading.eq(registers.allowed & (request.opcode == Opcode.READ)),
                    writes.eq(registers.allowed & (request.opcode == Opcode.WRITE)),
                ]
                m.next = "CHOOSE"
            with m.State("CHOOSE"):
                with m.If(writes):
                    m.d.sync += loads.eq(1)
                    m.next = "MEASURE"
                with m.Else():
                    m.d.sync += [
                        registers.apply.eq(1),
                        access.valid.eq(access.reading),
                        access.clear.eq(request.opcode == Opcode.CLEAR),
                    ]
                    m.next = "APPLY"
            with m.State("MEASURE"):
                m.d.sync += change.entry.size.eq(intake.size)
                with m.If(intake.ready):
                    m.d.sync += loads.eq(0)
                with m.If(intake.measured):
                    m.d.sync += registers.apply.eq(1), access.valid.eq(1)
                    m.next = "APPLY"
            with m.State("APPLY"):
                with m.If(~access.valid & drained):
                    m.d.sync += receipts.valid.eq(1)
                    m.next = "ANSWER"
            with m.State("ANSWER"):
                with m.If(self.delivered):
                    m.d.sync += idle.eq(1), access.reading.eq(0)
                    m.next = "IDLE"
        return idle, loads
