"""Boards, each with a core that suits it."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from ipaddress import IPv4Address

from art1.rtl.parameters import CoreParameters

__all__ = [
    "DEFAULT_IP",
    "ETHERNET_LINK_MHZ",
    "PRESETS",
    "PRESET_BAUD",
    "STANDARD_BAUD",
    "Ethernet",
    "Preset",
]

PRESET_BAUD = 3_000_000
STANDARD_BAUD = 115_200  # every USB bridge manages this

DEFAULT_IP = IPv4Address("192.168.177.2")
ETHERNET_LINK_MHZ = Fraction(75, 2)  # a word a cycle is then a fifth faster than the line


@dataclass(frozen=True)
class Ethernet:
    """A link over the board's RGMII PHY. The delays are those that the FPGA has to add."""

    tx_delay_ps: int
    rx_delay_ps: int
    resets_phy: bool
    memory_bytes: int = 32768  # for requests, and as much again for results
    ip: IPv4Address = DEFAULT_IP


@dataclass(frozen=True)
class Preset:
    """Everything that decides a bitstream, but for the model that it starts with."""

    board: str  # as for `art1 build --board`
    parameters: CoreParameters
    clock_mhz: float | None = None  # the most for the core; None leaves it to the routed Fmax
    seed: int = 1
    core: str = "pipelined"
    baud: int = PRESET_BAUD
    baud_is_fixed: bool = False  # or else a design that is too slow for it gets STANDARD_BAUD
    uart_pins: tuple[str, str] | None = None  # receive and transmit, in place of the board's own
    ethernet: Ethernet | None = None  # in place of the UART

    @property
    def uart_baud(self) -> int | None:
        return None if self.ethernet else self.baud


_with_features = partial(CoreParameters, classes=255, replacement=True)
_ecpix5 = partial(Ethernet, tx_delay_ps=2000, rx_delay_ps=0, resets_phy=True)

PRESETS: dict[str, Preset] = {
    # The features would fill over 90% of it, and nextpnr then finds no placement.
    "icebreaker": Preset("icebreaker", CoreParameters(128, 256, lanes=2)),
    # A second lane would need the block RAM that the link has.
    "hx8k": Preset("ice40-hx8k-b-evn", _with_features(128, 256, lanes=1)),
    "ulx3s-12f": Preset("ulx3s-12f", _with_features(128, 256, lanes=8)),
    "ulx3s-85f": Preset("ulx3s-85f", _with_features(128, 256, lanes=64)),
    "ulx3s-85f-wide": Preset("ulx3s-85f", _with_features(1024, 1024, lanes=4, word=1024)),
    # The FPGA's clock may come from a PHY, and would then stop during that PHY's reset.
    "colorlight": Preset(
        "colorlight-5a75b-r7-0",
        _with_features(128, 256, lanes=8),
        ethernet=Ethernet(tx_delay_ps=0, rx_delay_ps=2000, resets_phy=False),
    ),
    "ecpix5": Preset(
        "ecpix5-85f", _with_features(128, 256, lanes=64), ethernet=_ecpix5(memory_bytes=65536)
    ),
    "ecpix5-wide": Preset(
        "ecpix5-85f", _with_features(1024, 1024, lanes=4, word=1024), ethernet=_ecpix5()
    ),
}
