"""The pins of a board's Ethernet PHY."""

from copy import deepcopy
from typing import Any

from amaranth.build import Platform
from amaranth.hdl import Module, ResetSignal
from amaranth.lib import io, wiring

from art1.boards.ethernet.stack import RGMII
from art1.boards.platforms import request_pins
from art1.boards.presets import Ethernet

__all__ = ["RGMII_MHZ", "Phy"]

RGMII_MHZ = 125

_RESOURCE = "eth_rgmii"


class Phy:
    """The board's first PHY. It runs as its straps set it up, and its MDIO bus is not used."""

    def __init__(self, platform: Platform, ethernet: Ethernet) -> None:
        self._resets = ethernet.resets_phy
        if self._resets:
            # The PHY then reads its mode from these pins: all high means RGMII at every speed.
            resource: Any = deepcopy(platform.lookup(_RESOURCE))
            platform.resources[_RESOURCE, 0] = resource
            [straps] = [pins for pins in resource.ios if pins.name == "rx_data"]
            straps.attrs["PULLMODE"] = "UP"
        self._pins = request_pins(platform, _RESOURCE)
        platform.add_clock_constraint(self._pins.rx_clk.io, RGMII_MHZ * 1e6)

    def connect(self, m: Module, system: wiring.Component) -> None:
        pins = {name.replace("ctrl", "ctl"): port for name, port in vars(self._pins).items()}
        for name, member in RGMII.items():
            is_input, signal = member.flow is wiring.In, getattr(system, name)
            direction = io.Direction.Input if is_input else io.Direction.Output
            m.submodules[name] = pin = io.Buffer(direction, pins[name])
            m.d.comb += signal.eq(pin.i) if is_input else pin.o.eq(signal)
        m.submodules.phy_reset = reset = io.Buffer(io.Direction.Output, pins["rst"])
        m.d.comb += reset.o.eq(ResetSignal() & self._resets)
