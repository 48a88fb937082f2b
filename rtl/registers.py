"""The state that both cores keep beside the prototypes, and the rules for changing it."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.ports import Divisor, Opcode, request_layout, settings_fields, settings_layout
from art1.rtl.vigilance import fraction_bits

__all__ = ["Registers"]


class Registers(wiring.Component):
    """The settings and the count of committed categories.

    Hold any request but a PRESENT on `request`. One clock later `allowed` says whether it is DONE
    or REFUSED, and a pulse on `apply` then carries out its effect here, if it is allowed. Moving
    the prototype of a READ or a WRITE is the core's job. Every output is a register, and all are
    valid from the second clock after a reset.
    """

    request: data.View
    allowed: Signal
    apply: Signal
    commit: Signal  # pulse: a pattern took the next category
    learn: Signal  # pulse: a pattern changed a committed prototype
    settings: data.View
    committed: Signal
    has_room: Signal  # below the limit; one clock behind `committed` and `settings`

    def __init__(self, parameters: CoreParameters, preload: Preload) -> None:
        self._parameters, self._preload = parameters, preload
        initial = settings_fields(parameters, preload.width, preload.rule)
        super().__init__(
            {
                "request": In(request_layout(parameters)),
                "allowed": Out(1),
                "apply": In(1),
                "commit": In(1),
                "learn": In(1),
                "settings": Out(settings_layout(parameters), init=initial),
                "committed": Out(parameters.category_shape),
                "has_room": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        n, capacity = self._parameters.inputs, self._parameters.categories
        category, wanted = self.request.category, self.request.data.settings
        applies = self.apply & self.allowed

        # Outlives a reset, as the memory that it describes does.
        untouched = Signal(init=1, reset_less=True)
        starting = Signal(init=1)
        m.d.sync += starting.eq(0)
        with m.If(starting):
            m.d.sync += self.committed.eq(Mux(untouched, len(self._preload.prototypes), 0))
        with m.If(self.commit):
            m.d.sync += self.committed.eq(self.committed + 1)
        with m.If(self.commit | self.learn):
            m.d.sync += untouched.eq(0)
        m.d.sync += self.has_room.eq(self.committed < self.settings.limit)

        appends = Signal()
        m.d.sync += appends.eq(category == self.committed), self.allowed.eq(0)
        with m.Switch(self.request.opcode):
            with m.Case(Opcode.CONFIGURE):
                m.d.sync += self.allowed.eq(
                    (wanted.vigilance != 0)
                    & (wanted.vigilance <= 2 ** fraction_bits(n))
                    & (wanted.limit <= capacity)
                    & (wanted.width != 0)
                    & (wanted.width <= n)
                    & wanted.divisor.as_value().matches(*Divisor)
                )
                with m.If(applies):
                    m.d.sync += self.settings.eq(wanted)
            with m.Case(Opcode.CLEAR):
                m.d.sync += self.allowed.eq(1)
                with m.If(applies):
                    m.d.sync += self.committed.eq(0), untouched.eq(0)
            with m.Case(Opcode.READ):
                m.d.sync += self.allowed.eq(category < self.committed)
            with m.Case(Opcode.WRITE):
                m.d.sync += self.allowed.eq((category <= self.committed) & (category != capacity))
                with m.If(applies):
                    m.d.sync += self.committed.eq(self.committed + appends), untouched.eq(0)
        return m
