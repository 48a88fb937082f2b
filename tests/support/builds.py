"""Reading what a build left in its folder."""

import re
from pathlib import Path

import pytest


def check_timing(built):
    """`built` is the JSON of an `art1 build` that chose its own clock."""
    assert 0.90 <= built["clock_mhz"] / built["fmax_mhz"] <= 0.97
    assert Path(built["bitstream"]).stat().st_size > 10_000
    log = Path(built["log"])
    derived = re.findall(
        r"Derived frequency constraint of (\S+) MHz for net (\S+)", log.read_text()
    )
    if built["bitstream"].endswith(".bit"):  # nextpnr worked out the link's clock, which stayed
        [link_mhz] = [float(mhz) for mhz, net in derived if "core" not in net]
        words = pll_words(log.parent)
        mhz = link_mhz * (int(words["CLKOP_DIV"], 2) + 1) / (int(words["CLKOS_DIV"], 2) + 1)
        assert built["clock_mhz"] == pytest.approx(mhz, abs=0.1)


def pll_words(folder):
    """All the settings of an ECP5's PLL, from the text that was packed."""
    groups = (folder / "art1.config").read_text().split("\n\n")
    [group] = [group for group in groups if "MODE EHXPLLL" in group]
    return dict(re.findall(r"(?m)^(?:word|enum): (\S+) (\S+)$", group))
