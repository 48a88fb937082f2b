"""What is added to the scripts of Yosys, and to the options of nextpnr."""

from collections.abc import Sequence
from typing import TypedDict

__all__ = ["NAME", "NEXTPNR_OPTIONS", "PAD_ICE40_RAMS", "synthesis_overrides"]

NAME = "art1"  # of the top module, and of every file of a build

_SYNTHESIS_OPTIONS = {
    "ice40": "-dffe_min_ce_use 4",  # cells share a clock enable in eights
    "ecp5": "-nowidelut",  # wide LUTs take far more cells for the adder trees
}
NEXTPNR_OPTIONS = {
    "ice40": (
        "--no-promote-globals "  # a global buffer is 10 ns from the logic
        "--placer-heap-timingweight 30 "
        "--placer-heap-cell-placement-timeout 100"  # gives up in seconds, and not in many minutes
    ),
    "ecp5": "--placer static",  # its wires are a quarter shorter than the default's
}

# Yosys then proves that a read never meets a write, and adds no logic for when one does.
_BEFORE_SYNTHESIS = "memory_nordff"

PAD_ICE40_RAMS = "memory_libmap -lib +/ice40/brams.txt; setundef -zero -params t:$__ICE40_RAM4K_"
"""Yosys 0.71 reorders a block RAM's initial contents with XORs, so each undefined bit that pads a
row destroys a real one. Run before synth_ice40's `map_ram` step, this makes the padding zeros."""


class _Overrides(TypedDict):
    script_after_read: str
    synth_opts: str


def synthesis_overrides(family: str, more_options: Sequence[str] = ()) -> _Overrides:
    """For an Amaranth platform: Yosys commands, and the options of the synth_FAMILY after them."""
    given = " ".join([_SYNTHESIS_OPTIONS[family], *more_options])
    if family != "ice40":
        return {"script_after_read": _BEFORE_SYNTHESIS, "synth_opts": given}
    first_half = f"synth_ice40 {given} -top {NAME} -run :map_ram"
    return {
        "script_after_read": f"{_BEFORE_SYNTHESIS}; {first_half}; {PAD_ICE40_RAMS}",
        "synth_opts": f"{given} -run map_ram:",
    }
