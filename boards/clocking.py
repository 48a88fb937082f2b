"""A board's one clock, and its reset."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil

from amaranth.build import Platform
from amaranth.hdl import ClockSignal, Elaboratable, Module, ResetSignal, Signal
from amaranth.lib import io
from amaranth.lib.cdc import FFSynchronizer
from amaranth.utils import ceil_log2

from art1.boards.ecp5 import Ecp5Pll
from art1.boards.ice40 import Ice40Pll
from art1.boards.parts import part_of, request_pins
from art1.golden.errors import InputError

__all__ = ["ClockAndReset", "ClockSource", "choose_clock"]

_PACKAGES_WITHOUT_PLL = "VQ100", "CM36"
_RESET_MICROSECONDS = 15  # iCE40 block RAM reads as zero for some 3 µs after configuration
_ROUNDING_MHZ = Fraction(1, 100)  # so that 133.33 asks for 400/3


@dataclass(frozen=True)
class _Oscillator:
    """The board's own clock, for a part that has no PLL."""

    output_mhz: Fraction

    def drive(self, oscillator: io.PortLike, clock: Signal, locked: Signal) -> Module:
        m = Module()
        m.submodules.pin = pin = io.Buffer(io.Direction.Input, oscillator)
        m.d.comb += clock.eq(pin.i), locked.eq(1)
        return m


ClockSource = Ice40Pll | Ecp5Pll | _Oscillator


def choose_clock(platform: Platform, most_mhz: float) -> ClockSource:
    """The fastest clock that the board can make without exceeding `most_mhz`."""
    input_mhz = Fraction(platform.default_clk_frequency) / 10**6
    pll = Ice40Pll if part_of(platform).family == "ice40" else Ecp5Pll
    has_pll = getattr(platform, "package", "") not in _PACKAGES_WITHOUT_PLL
    sources = pll.settings(input_mhz) if has_pll else [_Oscillator(input_mhz)]
    if allowed := [found for found in sources if found.output_mhz - _ROUNDING_MHZ <= most_mhz]:
        return max(allowed, key=lambda found: found.output_mhz)
    slowest = float(min(found.output_mhz for found in sources))
    raise InputError(f"this board's slowest clock is {slowest:.2f} MHz, not {most_mhz:g}")


class ClockAndReset(Elaboratable):
    """Drives the `sync` domain, which is in reset until the clock has been steady for a while.

    The board's reset button, if it has one, starts that wait again.
    """

    def __init__(self, source: ClockSource) -> None:
        self._source = source

    def elaborate(self, platform: Platform) -> Module:
        m = Module()
        clock = Signal()
        locked = Signal()
        oscillator = request_pins(platform, platform.default_clk)
        m.submodules.source = self._source.drive(oscillator, clock, locked)

        may_run = locked
        if platform.default_rst:
            m.submodules.button = button = io.Buffer(
                io.Direction.Input, request_pins(platform, platform.default_rst)
            )
            may_run &= ~button.i
        steady = Signal()
        m.submodules.synchronizer = FFSynchronizer(may_run, steady)

        timer = Signal(
            ceil_log2(ceil(_RESET_MICROSECONDS * self._source.output_mhz)) + 1, reset_less=True
        )
        reset = Signal(init=1, reset_less=True)
        with m.If(~steady):
            m.d.sync += timer.eq(0)
        with m.Elif(~timer[-1]):
            m.d.sync += timer.eq(timer + 1)
        m.d.sync += reset.eq(~timer[-1])
        m.d.comb += ClockSignal().eq(clock), ResetSignal().eq(reset)
        return m
