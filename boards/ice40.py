"""The iCE40's PLL and single-port RAM."""

from dataclasses import dataclass
from fractions import Fraction

from amaranth.hdl import Cat, ClockSignal, Const, Instance, Module, Signal
from amaranth.lib import io

from art1.rtl.link.memory import ByteMemory

__all__ = ["Ice40Pll", "Spram"]

_PHASE_DETECTOR_MHZ, _VCO_MHZ, _OUTPUT_MHZ = (10, 133), (533, 1066), (16, 275)
_FILTER_STEPS_MHZ = 17, 26, 44, 66, 101  # of the phase detector's input


@dataclass(frozen=True)
class Ice40Pll:
    """One setting of the PLL, in its simple feedback mode."""

    input_mhz: Fraction
    input_divider: int
    multiplier: int
    output_shift: int

    @classmethod
    def settings(cls, input_mhz: Fraction) -> list["Ice40Pll"]:
        """All that are within the data sheet's limits, those with least jitter first."""
        return [
            setting
            for divider in range(1, 17)
            if _PHASE_DETECTOR_MHZ[0] <= input_mhz / divider <= _PHASE_DETECTOR_MHZ[1]
            for multiplier in range(1, 129)
            if _VCO_MHZ[0] <= input_mhz / divider * multiplier <= _VCO_MHZ[1]
            for setting in (cls(input_mhz, divider, multiplier, shift) for shift in range(1, 7))
            if _OUTPUT_MHZ[0] <= setting.core_mhz <= _OUTPUT_MHZ[1]
        ]

    @property
    def core_mhz(self) -> Fraction:
        return self.input_mhz / self.input_divider * self.multiplier / 2**self.output_shift

    @property
    def link_mhz(self) -> Fraction:
        return self.core_mhz

    def drive(self, oscillator: io.SingleEndedPort, locked: Signal) -> Module:
        m = Module()
        # This pin of the UP5K belongs to its PLL, and cannot be an ordinary input beside it.
        if oscillator.io.metadata[0].name == "35":
            cell, reference = "SB_PLL40_PAD", ("i", "PACKAGEPIN", oscillator.io)
        else:
            m.submodules.pin = pin = io.Buffer(io.Direction.Input, oscillator)
            cell, reference = "SB_PLL40_CORE", ("i", "REFERENCECLK", pin.i)
        compared_mhz = self.input_mhz / self.input_divider
        m.submodules.pll = Instance(
            cell,
            reference,
            p_FEEDBACK_PATH="SIMPLE",
            p_DIVR=Const(self.input_divider - 1, 4),
            p_DIVF=Const(self.multiplier - 1, 7),
            p_DIVQ=Const(self.output_shift, 3),
            p_FILTER_RANGE=Const(1 + sum(compared_mhz >= step for step in _FILTER_STEPS_MHZ), 3),
            i_RESETB=Const(1),
            i_BYPASS=Const(0),
            o_PLLOUTGLOBAL=ClockSignal(),
            o_LOCK=locked,
        )
        return m


class Spram(ByteMemory):
    """The low bytes of one of the UP5K's SPRAMs, which the core has no use for."""

    DEPTH = 16384

    def __init__(self) -> None:
        super().__init__(self.DEPTH)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        word = Signal(16)
        m.submodules.cell = Instance(
            "SB_SPRAM256KA",
            i_CLOCK=ClockSignal(),
            i_ADDRESS=self.address,
            i_DATAIN=Cat(self.write_data, Const(0, 8)),
            i_MASKWREN=Const(0b1111),
            i_WREN=self.write,
            i_CHIPSELECT=Const(1),
            i_STANDBY=Const(0),
            i_SLEEP=Const(0),
            i_POWEROFF=Const(1),  # active low
            o_DATAOUT=word,
        )
        m.d.comb += self.read_data.eq(word[:8])
        return m
