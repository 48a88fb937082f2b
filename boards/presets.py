"""Boards with a core size, a clock and a placer seed that are known to meet timing."""

from dataclasses import dataclass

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


PRESETS: dict[str, Preset] = {
    "icebreaker": Preset(
        "icebreaker", CoreParameters(128, 256, lanes=2), clock_mhz=36, synthesis_options=("-dsp",)
    ),
    "hx8k": Preset("ice40-hx8k-b-evn", CoreParameters(128, 256, lanes=2), clock_mhz=60),
    "ulx3s-12f": Preset("ulx3s-12f", CoreParameters(128, 256, lanes=8), clock_mhz=80),
    "ulx3s-85f": Preset("ulx3s-85f", CoreParameters(128, 256, lanes=64), clock_mhz=105),
    "ulx3s-85f-wide": Preset("ulx3s-85f", CoreParameters(1024, 1024, lanes=24), clock_mhz=100),
}
