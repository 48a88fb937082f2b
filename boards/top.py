"""A board's top level: a portable system, and a thin shell that gives it pins and a clock."""

from fractions import Fraction

from amaranth.build import Platform
from amaranth.hdl import ClockDomain, Elaboratable, Module, Signal
from amaranth.lib import data, io, wiring
from amaranth.lib.wiring import In, Out

from art1.boards.clocking import ClockAndReset, choose_clock
from art1.boards.ice40 import Spram
from art1.boards.indicators import LIGHTS, Indicators
from art1.boards.parts import find_platform, part_of, request_pins
from art1.boards.presets import Preset
from art1.golden.errors import InputError
from art1.rtl.cores import CORES
from art1.rtl.link import Link
from art1.rtl.link.memory import ByteMemory
from art1.rtl.link.uart import LEAST_CLOCKS_PER_BIT
from art1.rtl.parameters import Preload

__all__ = ["System", "Top"]

_LINK_MEMORY_BYTES = {"ice40": 4096, "ecp5": 8192}  # eight and four block RAMs
_FLASH_SECONDS = Fraction(1, 25)


class System(wiring.Component):
    """The core, the link and the indicators: all that lies between a board's pins.

    Without `vendor_cells`, a plain memory of the same size stands in for an SPRAM.
    """

    rx: Signal
    tx: Signal
    lights: data.View

    def __init__(
        self, preset: Preset, preload: Preload | None = None, *, vendor_cells: bool = False
    ) -> None:
        platform = find_platform(preset.board)
        self.clock = choose_clock(platform, preset.clock_mhz)
        clock_hz = self.clock.output_mhz * 10**6
        self.clocks_per_bit = clock_hz / preset.baud
        if self.clocks_per_bit < LEAST_CLOCKS_PER_BIT:
            raise InputError(
                f"a clock of {float(self.clock.output_mhz):.2f} MHz allows at most "
                f"{clock_hz // LEAST_CLOCKS_PER_BIT} baud, not {preset.baud}"
            )
        part = part_of(platform)
        if part.has_spram:
            storage = Spram() if vendor_cells else ByteMemory(Spram.DEPTH)
        else:
            storage = ByteMemory(_LINK_MEMORY_BYTES[part.family])
        self.link = Link(preset.parameters, self.clocks_per_bit, storage)
        self.core = CORES[preset.core](preset.parameters, preload)
        self._indicators = Indicators(round(clock_hz * _FLASH_SECONDS))
        super().__init__({"rx": In(1, init=1), "tx": Out(1, init=1), "lights": Out(LIGHTS)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.link = link = self.link
        m.submodules.core = core = self.core
        m.submodules.indicators = indicators = self._indicators
        wiring.connect(m, link.requests, core.requests)
        wiring.connect(m, core.results, link.results)
        wiring.connect(m, link.outcomes, indicators.outcomes)
        m.d.comb += link.rx.eq(self.rx), self.tx.eq(link.tx), self.lights.eq(indicators.lights)
        return m


class Top(Elaboratable):
    """Lights take the first LEDs in order. Those that find none share the last."""

    def __init__(self, preset: Preset, preload: Preload | None = None) -> None:
        self.system = System(preset, preload, vendor_cells=True)

    def elaborate(self, platform: Platform) -> Module:
        m = Module()
        m.domains.sync = ClockDomain()
        m.submodules.clocking = ClockAndReset(self.system.clock)
        m.submodules.system = system = self.system

        # Modem lines stay undriven, as no board's flow control is used.
        uart = request_pins(platform, "uart")
        m.submodules.rx = rx = io.Buffer(io.Direction.Input, uart.rx)
        m.submodules.tx = tx = io.Buffer(io.Direction.Output, uart.tx)
        m.d.comb += system.rx.eq(rx.i), tx.o.eq(system.tx)

        if ("esp32", 0) in platform.resources:  # a ULX3S may reboot unless this pin is held high
            m.submodules.gpio0 = gpio0 = io.Buffer(
                io.Direction.Output, request_pins(platform, "esp32").gpio0
            )
            m.d.comb += gpio0.o.eq(1)

        lights = system.lights.as_value()
        leds = _request_leds(platform, len(lights))
        for index, port in enumerate(leds):
            m.submodules[f"led{index}"] = led = io.Buffer(io.Direction.Output, port)
            m.d.comb += led.o.eq(lights[index:].any() if port is leds[-1] else lights[index])
        return m


def _request_leds(platform: Platform, most: int) -> list[io.PortLike]:
    numbers = [number for name, number in platform.resources if name == "led"]
    if not numbers and ("rgb_led", 0) in platform.resources:
        colours = request_pins(platform, "rgb_led")
        return [colours.b, colours.g, colours.r]
    return [request_pins(platform, "led", number) for number in numbers[:most]]
