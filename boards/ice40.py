"""The iCE40's PLL, its single-port RAM, and a baud rate that can be set after routing."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from amaranth.hdl import Cat, ClockSignal, Const, Elaboratable, Instance, Module, Signal
from amaranth.lib import io

from art1.golden.errors import ToolError
from art1.rtl.link.memory import ByteMemory
from art1.rtl.link.uart import phase_bits, phase_step

__all__ = ["BitRateCells", "Ice40Pll", "Spram"]

_PHASE_DETECTOR_MHZ, _VCO_MHZ, _OUTPUT_MHZ = (10, 133), (533, 1066), (16, 275)
_FILTER_STEPS_MHZ = 17, 26, 44, 66, 101  # of the phase detector's input
_LEAST_PHASE_BITS = 16  # enough for 115200 baud, should the clock turn out too slow for more
_STEP_CELL = re.compile(r"\.step_bit(\d+)(_LC)?$")  # nextpnr's packer adds the suffix

Cells = dict[str, dict[str, Any]]
"""By name, as in the JSON netlists of Yosys and nextpnr."""


@dataclass(frozen=True)
class Ice40Pll:
    """One setting of the PLL, in its simple feedback mode."""

    input_mhz: Fraction
    input_divider: int
    multiplier: int
    output_shift: int

    @classmethod
    def settings(cls, input_mhz: Fraction) -> list[Ice40Pll]:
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
        m.submodules.pll = Instance(
            cell,
            reference,
            *(("p", name, value) for name, value in self._parameters.items()),
            p_FEEDBACK_PATH="SIMPLE",
            i_RESETB=Const(1),
            i_BYPASS=Const(0),
            o_PLLOUTGLOBAL=ClockSignal(),
            o_LOCK=locked,
        )
        return m

    def set_in(self, cells: Cells) -> None:
        [pll] = [cell["parameters"] for cell in cells.values() if "DIVF" in cell["parameters"]]
        pll |= {name: f"{value.value:0{len(value)}b}" for name, value in self._parameters.items()}

    @property
    def _parameters(self) -> dict[str, Const]:
        compared_mhz = self.input_mhz / self.input_divider
        return {
            "DIVR": Const(self.input_divider - 1, 4),
            "DIVF": Const(self.multiplier - 1, 7),
            "DIVQ": Const(self.output_shift, 3),
            "FILTER_RANGE": Const(1 + sum(compared_mhz >= step for step in _FILTER_STEPS_MHZ), 3),
        }


class BitRateCells(Elaboratable):
    """The UART's `step`, with each bit in a LUT of its own that synthesis must not fold away.

    The link shares the core's clock, which is chosen after routing. This lets its rate follow.
    """

    def __init__(self, clocks_per_bit: Fraction) -> None:
        self._clocks_per_bit = clocks_per_bit
        self.step = Signal(max(phase_bits(clocks_per_bit), _LEAST_PHASE_BITS))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        for bit, table in enumerate(self._tables(self._clocks_per_bit)):
            m.submodules[f"step_bit{bit}"] = Instance(
                "SB_LUT4",
                *(("i", f"I{index}", Const(0)) for index in range(4)),
                a_keep=1,
                p_LUT_INIT=Const(table, 16),
                o_O=self.step[bit],
            )
        return m

    def set_in(self, cells: Cells, clocks_per_bit: Fraction) -> None:
        found = {int(m[1]): cell for name, cell in cells.items() if (m := _STEP_CELL.search(name))}
        if len(found) != len(self.step):
            raise ToolError(f"the netlist has {len(found)} of the UART's {len(self.step)} cells")
        for bit, table in enumerate(self._tables(clocks_per_bit)):
            found[bit]["parameters"]["LUT_INIT"] = f"{table:016b}"

    def _tables(self, clocks_per_bit: Fraction) -> list[int]:
        step = phase_step(clocks_per_bit, len(self.step))
        return [0xFFFF * (step >> bit & 1) for bit in range(len(self.step))]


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
