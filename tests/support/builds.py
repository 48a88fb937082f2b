"""Reading what a build left in its folder."""

import re
from pathlib import Path

import pytest


def check_timing(built):
    """`built` is the JSON of `art1 build`. nextpnr works the clock out from the PLL's dividers."""
    log = Path(built["log"]).read_text()
    [derived_mhz] = re.findall(
        r"(?m)Derived frequency constraint of (\S+) MHz for net \S*clk$", log
    )
    assert built["clock_mhz"] == pytest.approx(float(derived_mhz), abs=0.1)
    assert built["fmax_mhz"] >= built["clock_mhz"]
    assert Path(built["bitstream"]).stat().st_size > 10_000
