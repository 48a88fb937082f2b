"""The state that both cores keep beside the prototypes, and the rules for changing it."""

from amaranth.hdl import Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.compare import below, exceeds
from art1.rtl.parameters import CoreParameters, Preload
from art1.rtl.ports import Divisor, Opcode, request_layout, settings_fields, settings_layout

__all__ = ["Registers"]


class Registers(wiring.Component):
    """The settings and the count of committed categories.

    Hold any request but a PRESENT or a NEAREST on `request`. One cycle later `allowed` says whether
    it is DONE or REFUSED, and a pulse on `apply` then carries out its effect here, if it is
    allowed. Moving the prototype of a READ or a WRITE is the core's job.

    A reset restores the settings. With a built-in model it leaves `committed` alone, and a pulse
    in the same cycle still counts, as a write to a memory does.
    """

    request: data.View
    allowed: Signal
    apply: Signal
    commit: Signal  # pulse: a pattern took the next category
    settings: data.View
    committed: Signal
    has_room: Signal  # below the limit; one cycle behind `committed` and `settings`

    def __init__(self, parameters: CoreParameters, preload: Preload) -> None:
        self._parameters, self._preload = parameters, preload
        initial = settings_fields(parameters, preload.width, preload.rule)
        super().__init__(
            {
                "request": In(request_layout(parameters)),
                "allowed": Out(1),
                "apply": In(1),
                "commit": In(1),
                "settings": Out(settings_layout(parameters), init=initial),
                "committed": Out(parameters.category_shape),
                "has_room": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        capacity = self._parameters.categories
        category, wanted = self.request.category, self.request.data.settings

        built_in = len(self._preload.prototypes)
        count = Signal.like(self.committed, init=built_in, reset_less=self._preload.survives_reset)
        m.d.comb += self.committed.eq(count)
        m.d.sync += self.has_room.eq(below(self.committed, self.settings.limit))

        # Each check has a register of its own, to keep it apart from the wide enables that follow.
        opcode = self.request.opcode
        configures = Signal()
        clears = Signal()
        reads = Signal()
        replaces = Signal()
        appends = Signal()
        m.d.sync += [
            configures.eq((opcode == Opcode.CONFIGURE) & self._in_range(wanted)),
            clears.eq(opcode == Opcode.CLEAR),
            reads.eq((opcode == Opcode.READ) & below(category, self.committed)),
            replaces.eq((opcode == Opcode.WRITE) & below(category, self.committed)),
            appends.eq(
                (opcode == Opcode.WRITE) & (category == self.committed) & (category != capacity)
            ),
        ]
        m.d.comb += self.allowed.eq(configures | clears | reads | replaces | appends)
        with m.If(self.apply & configures):
            m.d.sync += self.settings.eq(wanted)
        with m.If(self.commit | self.apply & appends):
            m.d.sync += count.eq(count + 1)
        with m.If(self.apply & clears):
            m.d.sync += count.eq(0)
        return m

    def _in_range(self, settings: data.View) -> Value:
        n = self._parameters.inputs
        return (
            (settings.vigilance[-1] ^ settings.vigilance[:-1].any())  # above 0, and at most 1.0
            & ~exceeds(settings.limit, self._parameters.categories)
            & (settings.width != 0)
            & ~exceeds(settings.width, n)
            & settings.divisor.as_value().matches(*Divisor)
        )
