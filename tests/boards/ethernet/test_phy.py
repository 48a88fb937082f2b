"""What a build gives the PHY's pins, against the values in litex-boards."""

import re
from dataclasses import replace
from ipaddress import IPv4Address

import pytest

from art1.boards.ethernet.stack import MODULE
from art1.boards.presets import PRESETS
from art1.boards.synthesis import NAME
from art1.boards.top import Top
from art1.rtl.parameters import CoreParameters

PINS = "rst", "tx_clk", "rx_clk", "rx_ctl", "rx_data", "tx_ctl", "tx_data"


@pytest.mark.parametrize(
    ("name", "sites", "tx_taps", "rx_taps", "pulled_up"),
    [
        ("colorlight", "P5 M2 M1 N6 N1 M5 N5 M6 M3 L1 L3 P2 L4", 0, 80, 0),
        ("ecpix5", "C13 A12 E11 A11 B11 A10 B10 A9 C9 D8 C8 B8 A8", 80, 0, 4),
    ],
)
def test_pins_delays_and_address(name, sites, tx_taps, rx_taps, pulled_up):
    preset = PRESETS[name]
    ethernet = replace(preset.ethernet, ip=IPv4Address("10.1.2.3"))
    top = Top(replace(preset, parameters=CoreParameters(1, 1), core="textbook", ethernet=ethernet))
    files = top.platform.prepare(top, NAME, emit_src=False).files
    pins, verilog = files[f"{NAME}.lpf"].replace("ctrl", "ctl"), files[f"{MODULE}.v"]

    found = [re.findall(rf'"eth_rgmii_0__{pin}__io\S*" SITE "(\w+)"', pins) for pin in PINS]
    assert " ".join(site for group in found for site in group) == sites
    assert len(re.findall(r"rx_data.*PULLMODE=UP", pins)) == pulled_up
    assert 'FREQUENCY PORT "eth_rgmii_0__rx_clk__io" 125000000' in pins

    def taps(pin):  # of 25 ps each
        cells = re.findall(r"(?s)DELAYG #\(.*?\);", verilog)
        return {int(re.search(r"DEL_VALUE +\(\d+'d(\d+)", c)[1]) for c in cells if f"({pin}" in c}

    assert list(map(taps, ["tx_clk", "tx_data", "rx_data"])) == [{tx_taps}, {0}, {rx_taps}]
    assert f"ip_address 32'{0x0A010203:032b}" in files[f"{NAME}.il"]
