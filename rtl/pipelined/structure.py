"""The design choices of a pipelined core, and the three sets of them that are built."""

from dataclasses import dataclass

from art1.rtl.parameters import CoreParameters
from art1.rtl.popcount import Staging

__all__ = ["MEDIUM", "NARROW", "WIDE", "Structure", "structure_for"]


@dataclass(frozen=True)
class Structure:
    """No choice changes an answer. Each trades area, clock rate and cycles."""

    slots: int
    """Patterns in flight: enough to keep the pipeline full."""

    group_lanes: int = 8
    """As many lanes as one register can feed across an FPGA in a cycle."""

    recent_lanes: int = 0
    """Lanes for the latest changes. With them a change costs a replay, and without, a rescan."""

    mirrors_prototypes: bool = False
    """The updater keeps a copy of the prototypes, and need not fetch one along the array."""

    serial_multiplier: bool = False
    """The vigilance threshold is found by shifts and adds, and needs no DSP block."""

    splits_comparisons: bool = False
    """No cycle of the array both compares scores and selects by the outcome."""

    popcount: Staging = Staging(levels=4, head_start=3)  # noqa: RUF009 (it is immutable)

    fan_out_cycles: int = 0
    """Registers between a pattern's source and the lanes that it feeds."""

    size_read_cycles: int = 1
    """To read a prototype's size. With two, no logic follows the slow output of a block RAM."""

    lanes_per_table: int = 1
    """Lanes that share a ROM of logarithms. Only a large FPGA's block RAMs have two read ports."""

    prototypes_in_lut_ram: bool = False
    """LUT RAM can be read while it is written. Block RAM would need extra logic for that."""

    window_in_block_ram: bool = False
    """A deep window in LUT RAM would put hundreds of loads on each address line."""


NARROW = Structure(
    slots=2,
    serial_multiplier=True,
    splits_comparisons=True,
    popcount=Staging(levels=3, head_start=2, span=32),  # its block RAMs lie far apart
)
"""A scan is long beside the pipeline, so more stages cost little and give a faster clock."""

MEDIUM = Structure(slots=8)

WIDE = Structure(
    slots=32,
    recent_lanes=8,
    mirrors_prototypes=True,
    fan_out_cycles=1,
    size_read_cycles=2,
    lanes_per_table=2,
    prototypes_in_lut_ram=True,
    window_in_block_ram=True,
)
"""A scan is short beside the pipeline, so a rescan at each change would set the rate."""

_MOST_NARROW_LANES = 4


def structure_for(parameters: CoreParameters) -> Structure:
    if parameters.built_lanes <= _MOST_NARROW_LANES:
        return NARROW
    if parameters.built_lanes <= MEDIUM.group_lanes or parameters.word < parameters.inputs:
        return MEDIUM
    return WIDE
