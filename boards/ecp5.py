"""The ECP5's PLL."""

import re
from dataclasses import dataclass
from fractions import Fraction
from math import ceil

from amaranth.hdl import ClockSignal, Const, Instance, Module, Signal
from amaranth.lib import io

from art1.golden.errors import ToolError

__all__ = ["Ecp5Pll"]

_LEAST_PHASE_DETECTOR_MHZ = 10  # it locks below this, but its jitter is no longer specified
_VCO_MHZ, _OUTPUT_MHZ = (400, 800), (10, 400)
_DIVIDERS = range(1, 129)
_DIVIDER_BITS = 7


@dataclass(frozen=True)
class Ecp5Pll:
    """One setting of the PLL.

    Its primary output closes the loop and clocks the link. So the link's clock does not depend on
    `vco_multiple` and `core_divider`, and those two can still be changed after routing.
    """

    input_mhz: Fraction
    input_divider: int
    feedback_divider: int
    vco_multiple: int  # of the link's clock
    core_divider: int

    @classmethod
    def settings(cls, input_mhz: Fraction, least_link_mhz: Fraction) -> list[Ecp5Pll]:
        """All within the data sheet's limits that give the link the slowest clock that will do."""
        link_mhz, divider, feedback = min(
            (input_mhz / divider * feedback, divider, feedback)
            for divider in _DIVIDERS
            if divider == 1 or input_mhz / divider >= _LEAST_PHASE_DETECTOR_MHZ
            for feedback in [ceil(least_link_mhz * divider / input_mhz)]
        )
        return [
            cls(input_mhz, divider, feedback, multiple, core_divider)
            for multiple in _DIVIDERS
            if _VCO_MHZ[0] <= (vco := link_mhz * multiple) <= _VCO_MHZ[1]
            for core_divider in _DIVIDERS
            if _OUTPUT_MHZ[0] * core_divider <= vco <= _OUTPUT_MHZ[1] * core_divider
        ]

    @property
    def link_mhz(self) -> Fraction:
        return self.input_mhz / self.input_divider * self.feedback_divider

    @property
    def core_mhz(self) -> Fraction:
        return self.link_mhz * self.vco_multiple / self.core_divider

    def drive(self, oscillator: io.PortLike, locked: Signal, core_clock: Signal) -> Module:
        m = Module()
        m.submodules.pin = pin = io.Buffer(io.Direction.Input, oscillator)
        unused = "RST STDBY PHASESEL0 PHASESEL1 PHASEDIR PHASESTEP PLLWAKESYNC ENCLKOP ENCLKOS"
        m.submodules.pll = Instance(
            "EHXPLLL",
            *(("i", name, Const(0)) for name in unused.split()),
            *(("p", f"{output}_ENABLE", "ENABLED") for output in self._dividers),
            *(("p", f"{output}_DIV", value) for output, value in self._dividers.items()),
            *(("p", f"{output}_CPHASE", value - 1) for output, value in self._dividers.items()),
            # The loop filter that Project Trellis's ecppll sets.
            a_ICP_CURRENT="12",
            a_LPF_RESISTOR="8",
            a_MFG_ENABLE_FILTEROPAMP="1",
            a_MFG_GMCREF_SEL="2",
            p_FEEDBK_PATH="CLKOP",
            p_CLKI_DIV=self.input_divider,
            p_CLKFB_DIV=self.feedback_divider,
            i_CLKI=pin.i,
            i_CLKFB=ClockSignal(),
            o_CLKOP=ClockSignal(),
            o_CLKOS=core_clock,
            o_LOCK=locked,
        )
        return m

    def set_in(self, configuration: str) -> str:
        """nextpnr's text for a routed design with the same link clock, changed to this setting."""
        for output, divider in self._dividers.items():
            for word in f"{output}_DIV", f"{output}_CPHASE":
                line = f"word: {word} {divider - 1:0{_DIVIDER_BITS}b}"
                configuration, count = re.subn(f"(?m)^word: {word} [01]+$", line, configuration)
                if count != 1:
                    raise ToolError(f"nextpnr wrote the PLL's {word} {count} times, and not once")
        return configuration

    @property
    def _dividers(self) -> dict[str, int]:
        return {"CLKOP": self.vco_multiple, "CLKOS": self.core_divider}
