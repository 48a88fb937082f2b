"""The ECP5's PLL."""

from dataclasses import dataclass
from fractions import Fraction

from amaranth.hdl import Const, Instance, Module, Signal
from amaranth.lib import io

__all__ = ["Ecp5Pll"]

_LEAST_PHASE_DETECTOR_MHZ = 10  # it locks below this, but its jitter is no longer specified
_VCO_MHZ, _OUTPUT_MHZ = (400, 800), (10, 400)
_DIVIDERS = range(1, 129)


@dataclass(frozen=True)
class Ecp5Pll:
    """One setting of the PLL.

    Its primary output only closes the loop. The clock is a second output with a divider of its
    own, which gives steps of about 1 MHz.
    """

    input_mhz: Fraction
    input_divider: int
    multiplier: int
    output_divider: int

    @classmethod
    def settings(cls, input_mhz: Fraction) -> list["Ecp5Pll"]:
        """All that are within the data sheet's limits, those with least jitter first."""
        return [
            cls(input_mhz, divider, multiplier, output_divider)
            for divider in _DIVIDERS
            if divider == 1 or input_mhz / divider >= _LEAST_PHASE_DETECTOR_MHZ
            for multiplier in _DIVIDERS
            if _VCO_MHZ[0] <= (vco := input_mhz / divider * multiplier) <= _VCO_MHZ[1]
            for output_divider in _DIVIDERS
            if _OUTPUT_MHZ[0] * output_divider <= vco <= _OUTPUT_MHZ[1] * output_divider
        ]

    @property
    def output_mhz(self) -> Fraction:
        return self.input_mhz / self.input_divider * self.multiplier / self.output_divider

    def drive(self, oscillator: io.PortLike, clock: Signal, locked: Signal) -> Module:
        m = Module()
        m.submodules.pin = pin = io.Buffer(io.Direction.Input, oscillator)
        feedback = Signal()
        unused = "RST STDBY PHASESEL0 PHASESEL1 PHASEDIR PHASESTEP PLLWAKESYNC ENCLKOP ENCLKOS"
        m.submodules.pll = Instance(
            "EHXPLLL",
            *(("i", name, Const(0)) for name in unused.split()),
            # The loop filter that Project Trellis's ecppll sets.
            a_ICP_CURRENT="12",
            a_LPF_RESISTOR="8",
            a_MFG_ENABLE_FILTEROPAMP="1",
            a_MFG_GMCREF_SEL="2",
            p_FEEDBK_PATH="CLKOP",
            p_CLKI_DIV=self.input_divider,
            p_CLKFB_DIV=1,
            p_CLKOP_ENABLE="ENABLED",
            p_CLKOP_DIV=self.multiplier,
            p_CLKOP_CPHASE=self.multiplier - 1,
            p_CLKOS_ENABLE="ENABLED",
            p_CLKOS_DIV=self.output_divider,
            p_CLKOS_CPHASE=self.output_divider - 1,
            i_CLKI=pin.i,
            i_CLKFB=feedback,
            o_CLKOP=feedback,
            o_CLKOS=clock,
            o_LOCK=locked,
        )
        return m
