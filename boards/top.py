# amaranth: UnusedElaboratable=no
"""A board's top level: a portable system, and a thin shell that gives it pins and clocks."""

from contextlib import suppress
from fractions import Fraction

from amaranth.build import Platform
from amaranth.build.res import ResourceError
from amaranth.hdl import ClockDomain, ClockSignal, DomainRenamer, Elaboratable, Module, Signal
from amaranth.lib import data, io, wiring
from amaranth.lib.wiring import In, Out

from art1.boards.clocking import ClockAndReset, choose_clock
from art1.boards.ecp5 import Ecp5Pll
from art1.boards.ethernet.ethernet_link import EthernetLink
from art1.boards.ethernet.phy import Phy
from art1.boards.ethernet.stack import MODULE, stack_verilog
from art1.boards.ice40 import BitRateCells, Ice40Pll, Spram
from art1.boards.indicators import LIGHTS, Indicators
from art1.boards.parts import Part, part_of
from art1.boards.platforms import add_uart, find_platform, request_pins
from art1.boards.presets import Preset
from art1.golden.errors import InputError
from art1.rtl.cores import CORES
from art1.rtl.link import Link
from art1.rtl.link.crossing import CORE_DOMAIN, ClockCrossing
from art1.rtl.link.memory import ByteMemory
from art1.rtl.parameters import Preload

__all__ = ["System", "Top"]

_LINK_MEMORY_BYTES = {"ice40": 4096, "ecp5": 8192}  # eight and four block RAMs
_FLASH_SECONDS = Fraction(1, 25)


class System(wiring.Component):
    """The core, the link and the indicators: all that lies between a board's pins.

    It has the pins of its link, which are `rx` and `tx`, or those of an `EthernetLink`.
    On an ECP5 the core runs from the port `core_clock`. An iCE40 has no room for a clock crossing,
    and no such port. Without `vendor_cells`, plain logic stands in for the iCE40's own cells.
    """

    rx: Signal
    tx: Signal
    lights: data.View
    core_clock: Signal

    def __init__(
        self, preset: Preset, preload: Preload | None = None, *, vendor_cells: bool = False
    ) -> None:
        platform = find_platform(preset.board)
        self.clock = choose_clock(platform, preset.clock_mhz, preset.uart_baud)
        self.has_core_clock = isinstance(self.clock, Ecp5Pll)
        link_hz = self.clock.link_mhz * 10**6
        self.clocks_per_bit = link_hz / preset.baud
        settable = vendor_cells and isinstance(self.clock, Ice40Pll)
        self.bit_rate = BitRateCells(self.clocks_per_bit) if settable else None
        if preset.ethernet:
            self.link = EthernetLink(preset.parameters, preset.ethernet)
        else:
            rate = self.bit_rate.step if self.bit_rate else self.clocks_per_bit
            self.link = Link(preset.parameters, rate, _storage(part_of(platform), vendor_cells))
        self.core = CORES[preset.core](preset.parameters, preload)
        self._indicators = Indicators(round(link_hz * _FLASH_SECONDS))
        self._pins = {name: pin for name, pin in self.link.signature.members.items() if pin.is_port}
        ports = self._pins | {"lights": Out(LIGHTS)}
        super().__init__(ports | ({"core_clock": In(1)} if self.has_core_clock else {}))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.link = link = self.link
        m.submodules.indicators = indicators = self._indicators
        if self.bit_rate:
            m.submodules.bit_rate = self.bit_rate
        if self.has_core_clock:
            m.domains += ClockDomain(CORE_DOMAIN, local=True)
            m.d.comb += ClockSignal(CORE_DOMAIN).eq(self.core_clock)
            m.submodules.core = DomainRenamer(CORE_DOMAIN)(self.core)
            m.submodules.crossing = served = ClockCrossing(self.core.parameters)
            wiring.connect(m, served.core_requests, self.core.requests)
            wiring.connect(m, self.core.results, served.core_results)
        else:
            m.submodules.core = served = self.core
        wiring.connect(m, link.requests, served.requests)
        wiring.connect(m, served.results, link.results)
        wiring.connect(m, link.outcomes, indicators.outcomes)
        for name, pin in self._pins.items():
            outer, inner = getattr(self, name), getattr(link, name)
            m.d.comb += inner.eq(outer) if pin.flow is In else outer.eq(inner)
        m.d.comb += self.lights.eq(indicators.lights)
        return m


class Top(Elaboratable):
    """For `platform` to prepare. Lights take the first free LEDs, and share the last if need be."""

    def __init__(self, preset: Preset, preload: Preload | None = None) -> None:
        self.platform = find_platform(preset.board)
        self._oscillator = request_pins(self.platform, self.platform.default_clk)
        if preset.ethernet:
            self._pins = Phy(self.platform, preset.ethernet)
            self.platform.add_file(f"{MODULE}.v", stack_verilog(preset.ethernet))
            # Sources differ on the pin of the ECPIX-5's button, and a wrong one could float.
            self.platform.default_rst = None
        else:
            self._pins = _Uart(self.platform, preset)
        self.system = System(preset, preload, vendor_cells=True)

    def elaborate(self, platform: Platform) -> Module:
        m = Module()
        m.domains.sync = ClockDomain()
        m.submodules.clocking = clocking = ClockAndReset(self.system.clock, self._oscillator)
        m.submodules.system = system = self.system
        if system.has_core_clock:
            m.d.comb += system.core_clock.eq(clocking.core_clock)

        self._pins.connect(m, system)

        # A ULX3S before v3.1 may reboot unless this pin is high. From v3.1 on it is another pin
        # of the ESP32, which may drive it. So it gets only the pull-up that its resource names.
        if ("esp32", 0) in platform.resources:
            with suppress(ResourceError):
                gpio0 = request_pins(platform, "esp32").gpio0
                m.submodules.gpio0 = io.Buffer(io.Direction.Input, gpio0)

        lights = system.lights.as_value()
        leds = _request_leds(platform, len(lights))
        for index, port in enumerate(leds):
            m.submodules[f"led{index}"] = led = io.Buffer(io.Direction.Output, port)
            m.d.comb += led.o.eq(lights[index:].any() if port is leds[-1] else lights[index])
        return m


class _Uart:
    """Modem lines stay undriven, as no board's flow control is used."""

    def __init__(self, platform: Platform, preset: Preset) -> None:
        if preset.uart_pins:
            add_uart(platform, *preset.uart_pins)
        elif ("uart", 0) not in platform.resources:
            raise InputError(
                f"{preset.board} has no UART. Give --uart RX,TX with two pins that you have wired "
                f"to a 3.3 V USB serial adapter."
            )
        try:
            self._pins = request_pins(platform, "uart")
        except ResourceError:
            raise InputError("the board's clock already has one of the UART's pins") from None

    def connect(self, m: Module, system: System) -> None:
        m.submodules.rx = rx = io.Buffer(io.Direction.Input, self._pins.rx)
        m.submodules.tx = tx = io.Buffer(io.Direction.Output, self._pins.tx)
        m.d.comb += system.rx.eq(rx.i), tx.o.eq(system.tx)


def _storage(part: Part, vendor_cells: bool) -> ByteMemory:
    if part.has_spram:
        return Spram() if vendor_cells else ByteMemory(Spram.DEPTH)
    return ByteMemory(_LINK_MEMORY_BYTES[part.family])


def _request_leds(platform: Platform, most: int) -> list[io.PortLike]:
    numbers = [number for name, number in platform.resources if name == "led"]
    leds = []
    for number in numbers[:most]:
        with suppress(ResourceError):  # the UART has its pin
            leds.append(request_pins(platform, "led", number))
    if not numbers:
        with suppress(ResourceError):  # likewise, or there is none
            colours = request_pins(platform, "rgb_led")
            leds = [colours.b, colours.g, colours.r]
    return leds
