"""What is added to Yosys's own synthesis scripts."""

from collections.abc import Sequence
from typing import TypedDict

__all__ = ["NAME", "PAD_ICE40_RAMS", "synthesis_overrides"]

NAME = "art1"  # of the top module, and of every file of a build

# Yosys then proves that a read never meets a write, and adds no logic for when one does.
_BEFORE_SYNTHESIS = "memory_nordff"

PAD_ICE40_RAMS = "memory_libmap -lib +/ice40/brams.txt; setundef -zero -params t:$__ICE40_RAM4K_"
"""Yosys 0.71 reorders a block RAM's initial contents with XORs, so each undefined bit that pads a
row destroys a real one. Run before synth_ice40's `map_ram` step, this makes the padding zeros."""


class _Overrides(TypedDict):
    script_after_read: str
    synth_opts: str


def synthesis_overrides(family: str, options: Sequence[str]) -> _Overrides:
    """For an Amaranth platform: Yosys commands, and the options of the synth_FAMILY after them."""
    given = " ".join(options)
    if family != "ice40":
        return {"script_after_read": _BEFORE_SYNTHESIS, "synth_opts": given}
    first_half = f"synth_ice40 {given} -top {NAME} -run :map_ram"
    return {
        "script_after_read": f"{_BEFORE_SYNTHESIS}; {first_half}; {PAD_ICE40_RAMS}",
        "synth_opts": f"{given} -run map_ram:",
    }
