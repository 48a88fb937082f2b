"""A board's clocks, and its reset."""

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
from art1.boards.parts import part_of
from art1.boards.platforms import request_pins
from art1.boards.presets import ETHERNET_LINK_MHZ
from art1.golden.errors import InputError
from art1.rtl.link.uart import LEAST_CLOCKS_PER_BIT

__all__ = ["ClockAndReset", "ClockSource", "choose_clock", "clock_choices", "highest_baud"]

_PACKAGES_WITHOUT_PLL = "VQ100", "CM36"
_RESET_MICROSECONDS = 15  # iCE40 block RAM reads as zero for some 3 µs after configuration
_ROUNDING_MHZ = Fraction(1, 100)  # so that 133.33 asks for 400/3
_LEAST_LINK_MHZ = Fraction(24)  # on an ECP5, where it is also the step of the PLL's oscillator


@dataclass(frozen=True)
class _Oscillator:
    """The board's own clock, for a part that has no PLL."""

    core_mhz: Fraction

    @property
    def link_mhz(self) -> Fraction:
        return self.core_mhz

    def drive(self, oscillator: io.PortLike, locked: Signal) -> Module:
        m = Module()
        m.submodules.pin = pin = io.Buffer(io.Direction.Input, oscillator)
        m.d.comb += ClockSignal().eq(pin.i), locked.eq(1)
        return m


ClockSource = Ice40Pll | Ecp5Pll | _Oscillator


def highest_baud(link_mhz: Fraction) -> int:
    return link_mhz * 10**6 // LEAST_CLOCKS_PER_BIT


def clock_choices(platform: Platform, baud: int | None) -> list[ClockSource]:
    """Those with least jitter come first. On an ECP5 all give the link a clock for `baud`.

    With no `baud`, the link is Ethernet.
    """
    input_mhz = Fraction(platform.default_clk_frequency) / 10**6
    if part_of(platform).family == "ecp5":
        needed_mhz = Fraction(LEAST_CLOCKS_PER_BIT * baud, 10**6) if baud else ETHERNET_LINK_MHZ
        if settings := Ecp5Pll.settings(input_mhz, max(needed_mhz, _LEAST_LINK_MHZ)):
            return [*settings]
        raise InputError(f"this board has no clock that is fast enough for {baud} baud")
    has_pll = getattr(platform, "package", "") not in _PACKAGES_WITHOUT_PLL
    return [*Ice40Pll.settings(input_mhz)] if has_pll else [_Oscillator(input_mhz)]


def choose_clock(platform: Platform, most_mhz: float | None, baud: int | None) -> ClockSource:
    """The fastest clock for the core that is not above `most_mhz`, or the part's usual one."""
    choices = clock_choices(platform, baud)
    most_mhz = most_mhz or part_of(platform).usual_mhz
    allowed = [choice for choice in choices if choice.core_mhz - _ROUNDING_MHZ <= most_mhz]
    if not allowed:
        slowest = float(min(choice.core_mhz for choice in choices))
        raise InputError(f"this board's slowest clock is {slowest:.2f} MHz, not {most_mhz:g}")
    clock = max(allowed, key=lambda choice: choice.core_mhz)
    if baud and baud > highest_baud(clock.link_mhz):
        raise InputError(
            f"a clock of {float(clock.link_mhz):.2f} MHz allows at most "
            f"{highest_baud(clock.link_mhz)} baud, not {baud}"
        )
    return clock


class ClockAndReset(Elaboratable):
    """Drives the clocks, and holds `sync` in reset until they have been steady for a while.

    The board's reset button, if it has one, starts that wait again.
    """

    def __init__(self, source: ClockSource, oscillator: io.SingleEndedPort) -> None:
        self._source, self._oscillator = source, oscillator
        self.core_clock = Signal()  # only an ECP5's PLL drives it

    def elaborate(self, platform: Platform) -> Module:
        m = Module()
        locked = Signal()
        if isinstance(self._source, Ecp5Pll):
            m.submodules.source = self._source.drive(self._oscillator, locked, self.core_clock)
        else:
            m.submodules.source = self._source.drive(self._oscillator, locked)

        may_run = locked
        if platform.default_rst:
            m.submodules.button = button = io.Buffer(
                io.Direction.Input, request_pins(platform, platform.default_rst)
            )
            may_run &= ~button.i
        steady = Signal()
        m.submodules.synchronizer = FFSynchronizer(may_run, steady)

        timer = Signal(
            ceil_log2(ceil(_RESET_MICROSECONDS * self._source.link_mhz)) + 1, reset_less=True
        )
        reset = Signal(init=1, reset_less=True)
        with m.If(~steady):
            m.d.sync += timer.eq(0)
        with m.Elif(~timer[-1]):
            m.d.sync += timer.eq(timer + 1)
        m.d.sync += reset.eq(~timer[-1])
        m.d.comb += ResetSignal().eq(reset)
        return m
