"""Boards with a core size, a clock and a placer seed that are known to meet timing."""

from dataclasses import dataclass
from functools import partial

from art1.rtl.parameters import CoreParameters

__all__ = ["PRESETS", "PRESET_BAUD", "STANDARD_BAUD", "Preset"]

PRESET_BAUD = 3_000_000
STANDARD_BAUD = 115_200  # every USB bridge manages this


@dataclass(frozen=True)
class Preset:
    """Everything that decides a bitstream, but for the model that it starts with."""

    board: str  # a platform of amaranth-boards, named as for `art1 build --board`
    parameters: CoreParameters
    clock_mhz: float  # the PLL gives the nearest clock that is not above this
    seed: int = 1
    core: str = "pipelined"
    baud: int = PRESET_BAUD
    synthesis_options: tuple[str, ...] = ()  # for Yosys's synth_ice40 or synth_ecp5
    nextpnr_options: tuple[str, ...] = ()


_ICE40 = partial(
    Preset,
    # Cells share a clock enable in eights, and a global buffer is 10 ns from the logic.
    synthesis_options=("-dffe_min_ce_use 4",),
    nextpnr_options=("--no-promote-globals", "--placer-heap-timingweight 30"),
)
_ECP5 = partial(
    Preset,
    synthesis_options=("-nowidelut",),  # wide LUTs take far more cells for the adder trees
    nextpnr_options=("--placer static",),  # its wires are a quarter shorter than the default's
)

PRESETS: dict[str, Preset] = {
    "icebreaker": _ICE40("icebreaker", CoreParameters(128, 256, lanes=2), 60),
    # A second lane would need the block RAM that the link has.
    "hx8k": _ICE40("ice40-hx8k-b-evn", CoreParameters(128, 256, lanes=1), 132, seed=2),
    "ulx3s-12f": _ECP5("ulx3s-12f", CoreParameters(128, 256, lanes=8), 115),
    "ulx3s-85f": _ECP5("ulx3s-85f", CoreParameters(128, 256, lanes=64), 108.34, seed=2),
    "ulx3s-85f-wide": _ECP5("ulx3s-85f", CoreParameters(1024, 1024, lanes=4, word=1024), 80),
}
