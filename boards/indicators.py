"""What the LEDs show."""

from math import log2

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from art1.rtl.link.executor import OUTCOME
from art1.rtl.ports import Opcode, StatusCode

__all__ = ["LIGHTS", "Indicators"]

LIGHTS = data.StructLayout({"activity": 1, "new_category": 1, "full": 1})

_STARTS_A_CATEGORY = StatusCode.NEW, StatusCode.REPLACED


class Indicators(wiring.Component):
    """`activity` flashes at each result and `new_category` at each NEW or REPLACED.

    A flash lasts about `flash_clocks`. `full` is lit from a FULL until a new category or a CLEAR.
    """

    outcomes: stream.Interface
    lights: data.View

    def __init__(self, flash_clocks: int) -> None:
        self._timer_bits = round(log2(flash_clocks))
        super().__init__(
            {"outcomes": In(stream.Signature(OUTCOME, always_ready=True)), "lights": Out(LIGHTS)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        outcome, valid = self.outcomes.payload, self.outcomes.valid
        answered = Signal()
        new = Signal()
        full = Signal()
        cleared = Signal()
        m.d.sync += [
            answered.eq(valid),
            new.eq(valid & outcome.status.as_value().matches(*_STARTS_A_CATEGORY)),
            full.eq(valid & (outcome.status == StatusCode.FULL)),
            cleared.eq(valid & (outcome.opcode == Opcode.CLEAR)),
            self.lights.full.eq(full | self.lights.full & ~new & ~cleared),
        ]

        # One timer serves both flashes: a light goes out after a whole period with no event.
        # It counts in two halves, as one long carry chain would limit the clock.
        fast = Signal(self._timer_bits // 2, reset_less=True)
        slow = Signal(self._timer_bits - len(fast), reset_less=True)
        carry = Signal()
        period_ends = Signal()
        m.d.sync += Cat(fast, carry).eq(fast + 1), Cat(slow, period_ends).eq(slow + carry)
        for name, event in ("activity", answered), ("new_category", new):
            recent = Signal(name=f"recent_{name}")
            with m.If(event):
                m.d.sync += self.lights[name].eq(1), recent.eq(1)
            with m.Elif(period_ends):
                m.d.sync += self.lights[name].eq(recent), recent.eq(0)
        return m
